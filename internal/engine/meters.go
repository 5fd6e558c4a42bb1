package engine

import (
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// profileMeasurer measures the learners' strategies between rounds.
type profileMeasurer struct {
	main      *certify.Meter   // its last metric is the position of a [certify.GapSample]
	auxiliary []*certify.Meter // see [stage.Measurement]
	profile   game.Profile     // the answer

	// snapshot sets profileArrays, and lastPlayArrays if a dense path needs them beside an average.
	snapshot                      *tape.Program
	profileArrays, lastPlayArrays []tape.Array
}

func newProfileMeasurer(state *stage.State, stages []stage.Stage, actionSums []*tape.Var) *profileMeasurer {
	p := recordProfiles(state, stages, actionSums)
	measurement := &stage.Measurement{Profile: p.last, OtherProfile: p.average, IsAverage: isAnswerAverage(state), Position: p.position}
	if measurement.IsAverage {
		measurement.Profile, measurement.OtherProfile = p.average, p.last
	}
	for _, s := range stages {
		s.AddMetrics(measurement)
	}
	profile, metrics := measurement.Profile, measurement.Metrics
	if state.Reference.IsSet() {
		metrics = append(metrics, game.Metric{Name: game.DistanceMetric, Value: certify.RecordDistance(state.Arena, profile, p.reference)})
		if len(p.scores) == len(profile) {
			metrics = append(metrics, game.Metric{Name: game.EnergyMetric, Value: certify.RecordEnergy(state.Arena, p.scores, profile, p.reference)})
		}
	}
	arena := state.Arena
	for _, s := range stages {
		arena = s.WrapArena(arena)
	}
	newMeter := certify.NewGapMeter
	if !state.HasFullFeedback() {
		newMeter = certify.NewPayoffMeter
	}
	m := &profileMeasurer{auxiliary: measurement.AuxiliaryMeters, profile: profile}
	m.main = newMeter(state.Groups, arena, profile, append(metrics, game.Metric{Value: measurement.Position})...)
	m.snapshot = state.Batch.Record(func() {
		for _, s := range stages {
			s.RecordSnapshot(profile)
		}
		inputs := profile
		if hasDensePath(state) && measurement.IsAverage {
			inputs = slices.Concat(profile, p.last)
		}
		state.Batch.Apply(inputs, nil, func(_ int, in, _ []tape.Array) error {
			m.profileArrays, m.lastPlayArrays = in[:len(profile):len(profile)], in[len(profile):]
			return nil
		})
	})
	return m
}

// profiles holds the recorded inputs of a measurement.
type profiles struct {
	last, average, reference game.Profile
	scores                   game.Profile // of the groups whose learner is a [learn.Scorer]
	position                 *tape.Value  // a fixed random projection of the last strategies
}

func recordProfiles(state *stage.State, stages []stage.Stage, actionSums []*tape.Var) profiles {
	p, isAverage := profiles{position: state.Batch.Number(0)}, isAnswerAverage(state)
	for i, g := range state.GroupStates {
		crowd, size := g.Set.Crowd, g.Set.Size()
		strategy := recordStrategy(state, stages, i)
		p.last, p.reference = append(p.last, strategy), append(p.reference, state.Reference.RecordForCrowd(crowd, state.PlayerCount, size))
		if actionSums != nil {
			p.average = append(p.average, actionSums[i].Get().Div(state.Batch.Round()))
		}
		if scorer := g.Capabilities.Scorer; scorer != nil && !isAverage {
			p.scores = append(p.scores, scorer.Score())
		}
		if sum := getSignalSum(g); sum != nil { // makes the position NaN if the sum is not finite
			p.position = p.position.Add(crowd.SumOverPlayers(sum.Get()).SumComponents().Times(0))
		}
		if g.Capabilities.ChangeTracker != nil { // its strategy jumps, and projecting every lane's would cost more than its rounds
			continue
		}
		weights := crowd.Draws("position", size).FixedPerReplicate().Uniform().Plus(0.5)
		p.position = p.position.Add(crowd.SumOverPlayers(strategy.Dot(weights.Div(g.Set.Width().MaxScalar(space.MinDivisor)).Mul(g.Set.Width().Positive()))))
	}
	for _, s := range stages {
		p.last = s.AdjustLastProfile(p.last)
	}
	return p
}

// isAnswerAverage reports whether the answer is the average play, and not the last.
func isAnswerAverage(state *stage.State) bool {
	return slices.ContainsFunc(state.GroupStates, func(g *stage.GroupState) bool {
		return g.Capabilities.Averager != nil
	})
}

// measureRound takes the measurements after round.
func (m *profileMeasurer) measureRound(round int) error {
	for _, meter := range m.auxiliary {
		if err := meter.Measure(round); err != nil {
			return err
		}
	}
	return m.main.Measure(round)
}

// metricNames names the values of a trace's row.
func (m *profileMeasurer) metricNames() []string { return m.main.Names[:len(m.main.Names)-1] }

// readProfile returns each group's part of the answer. The arrays are valid until the next program is run.
func (m *profileMeasurer) readProfile(round int) ([]tape.Array, error) {
	err := m.snapshot.Run(round, 1)
	return m.profileArrays, err
}
