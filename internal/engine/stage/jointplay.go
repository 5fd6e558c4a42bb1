package stage

import (
	"math"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/regretstats"
	"example.com/settle.git/random"
	"example.com/settle.git/rundata"
	"example.com/settle.git/tape"
)

// jointPlay measures the joint play of a finite game. Its gaps are regrets, so they need neither the
// payoff table nor the joint distribution.
type jointPlay struct {
	noOpStage
	totals         *Totals
	external, swap []regretstats.Regret           // by group, as means over the rounds; swap is nil in a large game
	swapRegrets    []*tape.Var                    // summed over a group's players, and set with totals.Regrets
	distribution   *regretstats.JointDistribution // of the experiment's first replicate
	profile        game.Profile                   // the answer
}

func newJointPlayStage(state *State) Stage {
	if !state.Traits.Finite || state.IsBlackBox {
		return nil
	}
	return &jointPlay{noOpStage: noOpStage{state}}
}

// averageRegret returns total divided by roundCount.
func averageRegret(total regretstats.Regret, roundCount func() *tape.Value) regretstats.Regret {
	return func() *tape.Value { return total().Div(roundCount()) }
}

// PrepareRegretAccumulation adds every round to the external regret, if the game computes every choice's payoff
// anyway. That costs little, and a sample of the rounds would overstate the regret several times.
func (s *jointPlay) PrepareRegretAccumulation(_ *Query, count *Count) {
	if s.SamplesChoices() {
		return
	}
	for i, g := range s.GroupStates {
		gains := regretstats.RecordGains(g.Set, count.Actions[i], count.Replies[i].Gradient)
		s.external = append(s.external, averageRegret(regretstats.AccumulateExternalRegret(g.Set, gains), s.Batch.Round))
	}
}

// AccumulateRegret adds a counted round to the other regrets, and to the joint distribution.
func (s *jointPlay) AccumulateRegret(totals *Totals, count Count) func() {
	s.totals = totals
	samplesChoices, countsSwapRegret := s.SamplesChoices(), s.CountsSwapRegret()
	for i, g := range s.GroupStates {
		gains := regretstats.RecordGains(g.Set, count.Actions[i], count.Replies[i].Gradient).Mul(totals.Weight)
		if samplesChoices {
			s.external = append(s.external, averageRegret(regretstats.AccumulateExternalRegret(g.Set, gains), totals.TotalWeight.Get))
		}
		if countsSwapRegret {
			// To replace every choice by the same one is a swap too, which a sample may miss.
			swap := averageRegret(regretstats.AccumulateSwapRegret(g.Set, count.Actions[i], gains), totals.TotalWeight.Get)
			s.swap = append(s.swap, func() *tape.Value { return swap().Max(s.external[i]()) })
			s.swapRegrets = append(s.swapRegrets, s.Batch.Var(1, s.Batch.Number(0)))
		}
	}
	if s.HasFirstReplicate() {
		s.distribution = regretstats.NewJointDistribution(s.Groups)
		s.Batch.Remember(s.distribution)
		key := random.Seed(s.Seed).For("joint")
		s.Batch.Apply(append(game.Profile{totals.Weight}, count.Actions...), nil, func(round int, in, _ []tape.Array) error {
			s.distribution.Add(in[1:], in[0].Data[0], key.With(uint64(round)))
			return nil
		})
	}
	return s.recordRegrets
}

func (s *jointPlay) recordRegrets() {
	for i, g := range s.GroupStates {
		s.totals.Regrets[i].Set(g.Set.Crowd.SumOverPlayers(s.external[i]()))
		if s.swap != nil {
			s.swapRegrets[i].Set(g.Set.Crowd.SumOverPlayers(s.swap[i]()))
		}
	}
}

// AddMetrics puts the Nash gaps and the metrics of the joint play before all others.
func (s *jointPlay) AddMetrics(m *Measurement) {
	s.profile = m.Profile
	for i, regret := range s.external {
		m.Position = m.Position.Add(s.GroupStates[i].Set.Crowd.SumOverPlayers(regret()).Times(0))
	}
	m.Metrics = slices.Concat(s.recordNashGaps(m), s.recordJointMetrics(), m.Metrics)
}

// recordNashGaps records those of the last and the average play. Players who follow a context have
// neither. The one with a nil Value is the run's own gap.
func (s *jointPlay) recordNashGaps(m *Measurement) []game.Metric {
	if s.HasPolicyGap {
		return nil
	}
	meter := certify.NewGapMeter(s.Groups, s.Arena, m.OtherProfile)
	m.AuxiliaryMeters = append(m.AuxiliaryMeters, meter)
	lastGap, averageGap := (*tape.Value)(nil), meter.RecordLatestGap()
	if m.IsAverage {
		lastGap, averageGap = averageGap, lastGap
	}
	return []game.Metric{{Name: game.LastGapMetric, Value: lastGap}, {Name: game.AverageGapMetric, Value: averageGap}}
}

// recordJointMetrics records the maximum regrets, which are the gaps of the joint play, and its welfare.
func (s *jointPlay) recordJointMetrics() []game.Metric {
	recordMaximum := func(regrets []regretstats.Regret) *tape.Value {
		gap := s.Batch.Number(math.Inf(-1))
		for i, regret := range regrets {
			gap = gap.Max(s.GroupStates[i].Set.Crowd.MaxOverPlayers(regret()))
		}
		return gap
	}
	metrics := []game.Metric{{Name: game.CCEGapMetric, Value: recordMaximum(s.external)}}
	if s.swap != nil {
		metrics = append(metrics, game.Metric{Name: game.CEGapMetric, Value: recordMaximum(s.swap)})
	}
	welfare := s.Batch.Number(0)
	for _, payoff := range s.totals.Payoffs {
		welfare = welfare.Add(payoff.Get())
	}
	return append(metrics, game.Metric{Name: game.JointWelfareMetric, Value: welfare.Div(s.totals.TotalWeight.Get())})
}

// AdjustPayoffStats sets a group's external and swap regret.
func (s *jointPlay) AdjustPayoffStats(stats *rundata.PayoffStats, group, lane int) {
	computeMean := func(sum *tape.Var) float64 { return sum.Array().Data[lane] / float64(s.Groups[group].Players) }
	if stats.Regret = computeMean(s.totals.Regrets[group]); s.swap != nil {
		stats.SwapRegret = new(computeMean(s.swapRegrets[group]))
	}
	if s.SamplesChoices() {
		return
	}
	stats.RegretKind = game.Exact
	if sampler := s.Capabilities.ExpectationSampler; sampler != nil && sampler.SampleCount() > 1 {
		stats.PayoffKind, stats.RegretKind = game.Estimate, game.Estimate // the game samples what mixed strategies earn
	}
}

// AddToFinalAnswer adds the joint table, and the tolerance within which play counts as an equilibrium.
func (s *jointPlay) AddToFinalAnswer(answer *Answer, round int) error {
	answer.Tables = append(answer.Tables, s.distribution.BuildTable())
	if s.HasPolicyGap {
		return nil
	}
	tolerance, err := s.computeTolerance(round)
	answer.Reached = &rundata.EquilibriumSummary{Tolerance: tolerance}
	return err
}

// computeTolerance returns the Tolerance of a [rundata.EquilibriumSummary].
func (s *jointPlay) computeTolerance(round int) (float64, error) {
	const (
		rangeFraction   = 0.01  // of the range of payoffs
		uniformFraction = 0.1   // of the gap of uniform play, which must clearly miss the tolerance
		rounding        = 1e-14 // of the range; uniform play with a smaller gap is an equilibrium
		// minShare is the probability, relative to uniform, below which the answer has dropped a choice.
		minShare = 0.01
	)
	if s.Until > 0 {
		return s.Until, nil
	}
	// A few huge penalties inflate both the range and the gap of uniform play. So uniform play over
	// the choices that the answer keeps is measured too.
	b, payoffRange := s.Batch, s.Capabilities.Finite.PayoffRange()
	b.BeginRecording()
	threshold := b.Var(1, b.Number(0))
	var uniform game.Profile
	for i, set := range s.Arena.Sets() {
		isOpen := set.Centre().Positive()
		isKept := set.Centre().Mul(threshold.Get()).LessEqual(s.profile[i]).Mul(isOpen)
		uniform = append(uniform, isKept.Div(isKept.SumComponents()))
	}
	meter, tolerance := certify.NewGapMeter(s.Groups, s.Arena, uniform), rangeFraction*payoffRange
	for _, share := range []float64{-1, minShare} {
		threshold.Edit(func(a tape.Array) { a.Data[0] = share })
		if err := meter.Measure(round); err != nil {
			return 0, err
		}
		if gap := meter.AppendMetrics(nil, 0)[0]; gap > rounding*payoffRange {
			tolerance = min(tolerance, uniformFraction*gap)
		}
	}
	return tolerance, nil
}
