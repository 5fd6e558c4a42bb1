// Package stage holds the parts of a round that only some games and learners have.
//
// The engine records a round once, and at fixed points calls a hook of every [Stage] in turn. A stage
// therefore costs nothing at run time beyond the arithmetic that it records.
package stage

import (
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/rundata"
	"example.com/settle.git/tape"
)

// builders lists the stages in the order in which each hook is called. A builder runs before the learners
// start, and returns nil if the run has no use for its stage.
//
// The order fixes that of the metrics and tables. It also fixes the order of recording, which a
// checkpoint's signature hashes.
var builders = []func(*State) Stage{
	newBlackBoxStage, // first, since later builders read State.IsBlackBox
	newEpisodeStage,
	newCouplingStage,
	newTreeStage,
	newSharedConstraintStage,
	newRolloutStage,
	newDivergenceGuard,
	newBoundaryGuard,
	newChoiceSamplingStage,
	newPrivateTypeStage,
	newNonatomicExploration,
	newPayoffComparisonStage,
	newTeamStage,
	newLearnerMetricsStage,
	newDriftStage, // before the stages that measure regret themselves
	newJointPlayStage,
	newArenaRegretStage,
	newContextStage,
	newProfileMetricsStage,
	newOutcomeMetricsStage,
	newRoundMetricsStage,
	newObservationStage,
	newActionValueStage,
	newStabilityStage,
	newLogitStage,
}

// Build returns the stages that a batch needs, in order.
func Build(state *State) (stages []Stage) {
	for _, build := range builders {
		if stage := build(state); stage != nil {
			stages = append(stages, stage)
		}
	}
	return stages
}

// Stage lists the hooks in the order in which the engine calls them. An implementation embeds [noOpStage],
// whose hooks do nothing, and overrides those that it needs.
type Stage interface {
	startHooks
	queryHooks
	feedbackHooks
	accumulationHooks
	measurementHooks
	resultHooks
}

type startHooks interface {
	// ConfigureLearner adds to a group's seat, and returns the rule to start in it.
	ConfigureLearner(group int, seat *learn.Seat, rule learn.Rule) learn.Rule
	// Initialize creates the stage's variables, once State.GroupStates is filled in.
	Initialize() error
}

type queryHooks interface {
	// SelectAction returns what a group plays, given the action that it decided on.
	SelectAction(group int, action *tape.Value) *tape.Value
	// PrepareQuery may change what is played.
	PrepareQuery(q *Query)
	// AnswerQuery sets q.Replies instead of the arena's Play, and reports whether it did. The first stage
	// that does is the last to be called.
	AnswerQuery(q *Query) bool
	// FilterReplies may change q.Replies.
	FilterReplies(q *Query)
	// AfterFirstQuery records what happens once a round, whatever the number of queries.
	AfterFirstQuery(q *Query)
	// ChargeConstraintPrices may replace q.NetReplies.
	ChargeConstraintPrices(q *Query)
}

type feedbackHooks interface {
	// SelectSignal returns a group's signal instead of its gradient or payoff, or nil. The first stage
	// that returns one is the last to be called. It may change reply, which is the group's own copy.
	SelectSignal(group int, q *Query, reply *game.Reply) *tape.Value
	// CompleteOutcome adds to a group's outcome, before the channel applies loss.
	CompleteOutcome(group int, q *Query)
	// AddObservations adds to the outcomes of all groups, after the channel has applied loss.
	AddObservations(q *Query)
	// FilterFeedbackArrivals may mark more outcomes as lost, after the last query of the round.
	FilterFeedbackArrivals()
}

type accumulationHooks interface {
	// AfterLearning records what the stage keeps of the round's replies and outcomes.
	AfterLearning(q *Query)
	// AccumulateActions records statistics of the actions played.
	AccumulateActions(q *Query)
	// PrepareRegretAccumulation may change what counts towards payoffs and regret. It is part of every round.
	PrepareRegretAccumulation(q *Query, count *Count)
	// AccumulateRegret records adding a counted round to the stage's own measure of regret, and returns the
	// function that records setting totals.Regrets, or nil. The first stage that returns one is the last
	// to be called.
	AccumulateRegret(totals *Totals, count Count) (recordRegrets func())
}

type measurementHooks interface {
	// SelectStrategy returns a group's last strategy, given its learner's.
	SelectStrategy(group int, strategy *tape.Value) *tape.Value
	// AdjustLastProfile returns the profile to measure, given that of the last strategies.
	AdjustLastProfile(profile game.Profile) game.Profile
	// AddMetrics adds to m.
	AddMetrics(m *Measurement)
	// WrapArena returns the arena in which to measure the gap.
	WrapArena(arena game.Arena) game.Arena
	// RecordSnapshot records saving what AddToFinalAnswer will read.
	RecordSnapshot(profile game.Profile)
}

type resultHooks interface {
	// AddToFinalAnswer adds to the answer of the experiment's first replicate, which ended in round.
	AddToFinalAnswer(answer *Answer, round int) error
	// AdjustPayoffStats corrects a group's statistics in the replicate in lane.
	AdjustPayoffStats(stats *rundata.PayoffStats, group, lane int)
	// AdjustReplicateResult corrects the complete record of the replicate in lane.
	AdjustReplicateResult(replicate *rundata.Replicate, lane int, metricNames []string)
}

// noOpStage is a [Stage] that does nothing.
type noOpStage struct{ *State }

func (noOpStage) ConfigureLearner(_ int, _ *learn.Seat, rule learn.Rule) learn.Rule { return rule }

func (noOpStage) Initialize() error                                       { return nil }
func (noOpStage) SelectAction(_ int, action *tape.Value) *tape.Value      { return action }
func (noOpStage) PrepareQuery(*Query)                                     {}
func (noOpStage) AnswerQuery(*Query) bool                                 { return false }
func (noOpStage) FilterReplies(*Query)                                    {}
func (noOpStage) AfterFirstQuery(*Query)                                  {}
func (noOpStage) ChargeConstraintPrices(*Query)                           {}
func (noOpStage) SelectSignal(int, *Query, *game.Reply) *tape.Value       { return nil }
func (noOpStage) CompleteOutcome(int, *Query)                             {}
func (noOpStage) AddObservations(*Query)                                  {}
func (noOpStage) FilterFeedbackArrivals()                                 {}
func (noOpStage) AfterLearning(*Query)                                    {}
func (noOpStage) AccumulateActions(*Query)                                {}
func (noOpStage) PrepareRegretAccumulation(*Query, *Count)                {}
func (noOpStage) AccumulateRegret(*Totals, Count) func()                  { return nil }
func (noOpStage) SelectStrategy(_ int, strategy *tape.Value) *tape.Value  { return strategy }
func (noOpStage) AdjustLastProfile(profile game.Profile) game.Profile     { return profile }
func (noOpStage) AddMetrics(*Measurement)                                 {}
func (noOpStage) WrapArena(arena game.Arena) game.Arena                   { return arena }
func (noOpStage) RecordSnapshot(game.Profile)                             {}
func (noOpStage) AddToFinalAnswer(*Answer, int) error                     { return nil }
func (noOpStage) AdjustPayoffStats(*rundata.PayoffStats, int, int)        {}
func (noOpStage) AdjustReplicateResult(*rundata.Replicate, int, []string) {}
