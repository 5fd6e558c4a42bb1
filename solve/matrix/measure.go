package matrix

import (
	"cmp"
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/numeric/regretstats"
	"example.com/settle.git/solve"
	"example.com/settle.git/tape"
)

// maxPayoff allows payoffs to be added and subtracted without overflow.
const maxPayoff = 1e300

// The default target gap is relativeGapTolerance times the payoff range, plus payoffRoundingError times the maximum
// magnitude, which covers the rounding of the payoffs themselves.
const relativeGapTolerance, payoffRoundingError = 1e-9, 4e-15

// An evaluator measures candidates on the game's own arena.
type evaluator struct {
	table *finite.Table
	// gapTolerance is the default target gap.
	gapTolerance float64
	// temperatures, if set before the first measurement, make the gap that of a logit equilibrium.
	temperatures []float64

	batch      *tape.Batch
	arena      game.Arena
	strategies []*tape.Var
	meter      *certify.Meter // measures strategies; nil until first used
}

func newEvaluator(t *finite.Table) (*evaluator, error) {
	maxMagnitude := 0.0
	for _, payoffs := range t.Payoffs {
		maxMagnitude = max(maxMagnitude, f64.MaxAbs(payoffs))
	}
	if maxMagnitude > maxPayoff {
		return nil, game.NewInputError("", "a payoff of magnitude %g exceeds the limit of %g", maxMagnitude, maxPayoff)
	}
	ev := &evaluator{table: t, batch: tape.NewBatch(tape.Options{Replicates: 1})}
	var err error
	if ev.arena, err = t.Open(ev.batch); err != nil {
		ev.close()
		return nil, err
	}
	ev.gapTolerance = relativeGapTolerance*ev.arena.(game.Finite).PayoffRange() + payoffRoundingError*maxMagnitude
	return ev, nil
}

func (ev *evaluator) close() { ev.batch.Close() }

// measureProfile returns a profile with its Nash gap and payoffs.
func (ev *evaluator) measureProfile(c candidate) (solve.Equilibrium, error) {
	if ev.meter == nil {
		var profile game.Profile
		for player, set := range ev.arena.Sets() {
			ev.strategies = append(ev.strategies, set.Var(ev.batch.Number(0)))
			profile = append(profile, ev.strategies[player].Get())
		}
		var payoffs []game.Metric
		for player, reply := range ev.arena.Play(profile) {
			payoffs = append(payoffs, game.Metric{Value: ev.arena.Sets()[player].Crowd.SumOverPlayers(reply.Payoff)})
		}
		arena := ev.arena
		if ev.temperatures != nil {
			arena = certify.LogitArena{Arena: arena, Temperatures: ev.temperatures}
		}
		ev.meter = certify.NewGapMeter(ev.table.Groups(), arena, profile, payoffs...)
	}
	for player, strategy := range ev.strategies {
		strategy.Edit(func(a tape.Array) { a.WritePlayer(c.profile[player], 0, 0) })
	}
	err := ev.meter.Measure(1)
	values := ev.meter.AppendMetrics(nil, 0)
	payoffs := values[len(values)-len(c.profile):]
	return solve.Equilibrium{Profile: c.profile, Exact: c.fractions, Gap: ev.meter.LabelGap(values[0]), Payoffs: payoffs}, err
}

// measureJoint returns a joint distribution with its gap, payoffs and welfare. The gap is the maximum regret of a
// sequence in which each profile is one round, weighted by its probability.
func (ev *evaluator) measureJoint(c candidate, concept solve.Concept) (solve.Equilibrium, error) {
	b, sets, sizes := ev.batch, ev.arena.Sets(), ev.table.ActionCounts()
	b.BeginRecording()
	weight, gap := b.Var(1, b.Number(0)), b.Var(1, b.Number(0))
	choices, profile := make([]*tape.Var, len(sets)), make(game.Profile, len(sets))
	for player := range sets {
		choices[player] = b.Var(1, b.Number(0))
		profile[player] = choices[player].Get()
	}
	regrets := make([]regretstats.Regret, len(sets))
	for player, reply := range ev.arena.(game.Finite).PlayChoices(profile) {
		set, taken := sets[player], profile[player].OneHot(sizes[player])
		if gains := regretstats.RecordGains(set, taken, reply.Gradient).Mul(weight.Get()); concept == solve.Correlated {
			regrets[player] = regretstats.AccumulateSwapRegret(set, taken, gains)
		} else {
			regrets[player] = regretstats.AccumulateExternalRegret(set, gains)
		}
	}
	round := b.Compile()

	e := solve.Equilibrium{Payoffs: make([]float64, len(sets))}
	assign := func(v *tape.Var, x float64) { v.Edit(func(a tape.Array) { a.WritePlayer([]float64{x}, 0, 0) }) }
	for index, probability := range c.profile[0] {
		if probability == 0 {
			continue
		}
		outcome := solve.Outcome{Actions: decodeProfile(sizes, index), Probability: probability}
		for player, action := range outcome.Actions {
			outcome.Choices = append(outcome.Choices, ev.table.Actions[player][action])
			e.Payoffs[player] += probability * ev.table.Payoffs[player][index]
			assign(choices[player], float64(action))
		}
		if c.fractions != nil {
			outcome.Exact = c.fractions[0][index]
		}
		e.Joint = append(e.Joint, outcome)
		assign(weight, probability)
		if err := round.Run(1, 1); err != nil {
			return e, err
		}
	}
	slices.SortStableFunc(e.Joint, func(a, b solve.Outcome) int { return cmp.Compare(b.Probability, a.Probability) })

	b.BeginRecording()
	for _, regret := range regrets {
		gap.Set(gap.Get().Max(regret()))
	}
	err := b.Compile().Run(1, 1)
	e.Gap = certify.Gap{Value: gap.Array().Data[0], Measure: string(concept), Kind: game.Exact}
	e.Metrics = map[string]float64{game.WelfareMetric: f64.Sum(e.Payoffs)}
	return e, err
}
