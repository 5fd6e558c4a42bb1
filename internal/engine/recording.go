package engine

import (
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/diagnosis"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// recording holds the programs of a batch, and the parts that read their results.
type recording struct {
	state     *stage.State
	stages    []stage.Stage
	generator game.ColumnGenerator // nil if the action sets are fixed

	// countedRound is uncountedRound plus adding to payoffs and regret. The latter is nil if every round counts.
	uncountedRound, countedRound *tape.Program
	backlog                      *tape.Program // nil unless messages wait in a queue; see [delivery.recordLearningFromBacklog]
	checkpointState              tape.CheckpointState
	delayedValueCount            int // that a replicate sends with a delay in each round

	detector *nonFiniteDetector
	regret   *regretAccumulator
	meters   *profileMeasurer
	assessor *diagnosis.Assessor

	strategies strategyReader
	starts     []tape.Array // by group; nil unless they are random
}

// recordBatchPrograms starts the stages and the learners in state.Arena, and records the round and its measurement.
func recordBatchPrograms(state *stage.State, buffers delayBuffers, isDiagnosticReplay bool) (*recording, error) {
	r, b := &recording{state: state, generator: state.Capabilities.ColumnGenerator}, state.Batch
	if err := r.checkGivenProfiles(); err != nil {
		return nil, err
	}
	r.stages = stage.Build(state)
	if err := r.startLearners(isDiagnosticReplay); err != nil {
		return nil, err
	}
	actionSums := newActionSums(state)
	for _, s := range r.stages {
		if err := s.Initialize(); err != nil {
			return nil, err
		}
	}
	r.detector = newNonFiniteDetector(state, isDiagnosticReplay)

	b.BeginRecording()
	round := &roundRecorder{state, r.stages, r.detector, &delivery{groups: state.GroupStates, buffers: buffers, maySumSignals: !state.IsBlackBox}, actionSums}
	count := round.recordRound()
	if state.Rounds == 0 || state.Rounds > state.CountExactRounds() {
		r.uncountedRound = b.Compile()
	}
	r.regret = newRegretAccumulator(state, r.stages, r.detector, count)
	r.countedRound, r.delayedValueCount = b.Compile(), round.delivery.valueCount
	if buffers.hasQueue() {
		r.backlog = b.Record(round.delivery.recordLearningFromBacklog)
	}

	b.BeginRecording()
	r.meters = newProfileMeasurer(state, r.stages, actionSums)
	r.checkpointState, r.strategies = b.CheckpointState(), strategyReader{state: state, stages: r.stages}
	r.assessor = &diagnosis.Assessor{
		Setup: state.Setup, Arena: state.Arena, Profile: r.meters.profile, Meter: r.meters.main,
		HasPrices: state.Prices != nil, HasPolicyGap: state.HasPolicyGap,
	}
	return r, nil
}

// checkGivenProfiles refuses a start or a reference where the players' choices are not known in advance.
func (r *recording) checkGivenProfiles() error {
	const cause = "cannot be given in this game, whose players find their choices as they play"
	switch {
	case r.generator != nil && (r.state.Start.IsSet() || r.state.RandomStart):
		return game.NewInputError("start", cause)
	case r.generator != nil && r.state.Reference.IsSet():
		return game.NewInputError("reference", cause)
	}
	return nil
}

// startLearners fills in the state's GroupStates.
func (r *recording) startLearners(isDiagnosticReplay bool) error {
	state := r.state
	var lipschitz *tape.Value
	firstComponent := 0
	for i, set := range state.Arena.Sets() {
		group, rule := state.Groups[i], state.Rule(i)
		needs, channel := rule.Needs(), state.Feedback.ForGroup(i)
		seat := learn.NewSeat(set, state.PlayerCount, state.Start, channel)
		if state.RandomStart {
			if !set.IsBounded() {
				return game.NewInputError("start", "random needs a bounded set, and the gains of %q have no bounds", group.Name)
			}
			seat.Start = set.Crowd.Broadcast(set.SampleUniform("start"), set.Size())
			r.starts = append(r.starts, seat.Start.Array())
		}
		if starter := state.Capabilities.WarmStarter; starter != nil {
			if action, gradientScale := starter.RecordWarmStart(i); action != nil {
				seat.Start, seat.GradientScale = action, gradientScale
			}
		}
		if needs.Lipschitz && lipschitz == nil {
			lipschitz = certify.EstimateLipschitz(state.Arena)
		}
		seat.Lipschitz, seat.SamplesChoice, seat.Growing = lipschitz, state.SamplesChoices(), r.generator != nil
		if state.ReceivesGradient(i) && !state.HasFullFeedback() && !state.Traits.Nonatomic { // it sees the others' exploration as noise
			seat.SamplesChoice, seat.Noisy, seat.ReportsAverage = false, true, set.IsContinuous()
		}
		seat.ChecksValues = isDiagnosticReplay || state.IsBlackBox
		for _, s := range r.stages {
			rule = s.ConfigureLearner(i, &seat, rule)
		}
		if set.IsContinuous() {
			configureContinuousSeat(state, &seat, firstComponent)
		}
		learner, err := learn.StartLearner(rule, seat, group.Name)
		if err != nil {
			return err
		}
		groupChannel := channel.Open(set.Crowd, state.PlayerCount)
		groupChannel.TurnCount = countTurns(state.Setup, i)
		state.GroupStates = append(state.GroupStates, &stage.GroupState{
			Group: group, Learner: learner, Capabilities: learn.ResolveCapabilities(learner), Set: set,
			Channel: groupChannel, UsesFeedback: needs.Feedback != "",
		})
		firstComponent += group.Players * group.ComponentCount()
	}
	return nil
}

// configureContinuousSeat adds what a group with continuous actions knows. Its first player's action
// starts at index firstComponent of the profile.
func configureContinuousSeat(state *stage.State, seat *learn.Seat, firstComponent int) {
	if state.Traits.Stochastic {
		seat.Noisy, seat.ReportsAverage = true, true
	}
	size := seat.Set.Size()
	seat.Clock = &learn.Clock{
		ComponentCount: state.EntryCount, Channel: state.Feedback,
		FirstComponent: seat.Set.Crowd.Table(1, func(player, _ int) float64 { return float64(firstComponent + player*size) }),
	}
}

// newActionSums returns a variable for the sum of each group's actions, or nil if the average play is
// not measured.
func newActionSums(state *stage.State) (sums []*tape.Var) {
	if state.Traits.Finite || isAnswerAverage(state) {
		for _, g := range state.GroupStates {
			sums = append(sums, g.Set.Var(state.Batch.Number(0)))
		}
	}
	return sums
}
