package engine

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// roundRecorder records the one round that every experiment plays.
type roundRecorder struct {
	*stage.State
	stages     []stage.Stage
	detector   *nonFiniteDetector
	delivery   *delivery
	actionSums []*tape.Var // by group, or nil
}

// recordRound records a round, and returns what it adds to payoffs and regret.
func (r *roundRecorder) recordRound() stage.Count {
	// Decide and query.
	q := r.recordGameEvaluation(&stage.Query{Strategies: r.recordDecisions()})

	// Stages.
	for _, s := range r.stages {
		s.AfterFirstQuery(q)
	}
	lossRates := r.recordLossRates(q.Actions)
	r.chargeConstraintPrices(q)

	// Channel and learning.
	if r.Alternates {
		r.recordAlternatingUpdates(q, lossRates)
	} else {
		r.recordSimultaneousUpdates(q, lossRates)
	}

	// Accumulate.
	return r.recordStageStatistics(q)
}

// recordSimultaneousUpdates records the channel and the learning of all players from the round's first query.
func (r *roundRecorder) recordSimultaneousUpdates(q *stage.Query, lossRates []*tape.Value) {
	for group, g := range r.GroupStates {
		r.recordOutcome(group, q)
		g.Outcome.Arrived, g.Outcome.Reception = g.Channel.ApplyLoss(lossRates[group])
	}
	for _, s := range r.stages {
		s.AddObservations(q)
	}
	r.recordProbes(q.Strategies)
	for _, s := range r.stages {
		s.FilterFeedbackArrivals()
	}
	for group := range r.GroupStates {
		r.delivery.recordGroupLearning(turn{group: group}, r.Feedback.Delay.IsEnabled())
	}
}

// recordDecisions records each learner's decision, and returns the profile to play.
func (r *roundRecorder) recordDecisions() (actions game.Profile) {
	for i, g := range r.GroupStates {
		g.Decision = g.Learner.Decide()
		actions = append(actions, r.recordAction(i, g.Decision))
		if r.actionSums != nil {
			r.actionSums[i].Add(actions[i])
		}
	}
	return actions
}

// recordAction records what a group plays, given its decision.
func (r *roundRecorder) recordAction(group int, decision learn.Decision) *tape.Value {
	set, action := r.GroupStates[group].Set, decision.Action
	for _, s := range r.stages {
		action = s.SelectAction(group, action)
	}
	return set.Crowd.Broadcast(action, set.Size())
}

// recordGameEvaluation records one evaluation of the game at q.Strategies, and returns q with its replies.
func (r *roundRecorder) recordGameEvaluation(q *stage.Query) *stage.Query {
	q.Actions = q.Strategies
	for _, s := range r.stages {
		s.PrepareQuery(q)
	}
	r.recordNoiseLevels(q.Actions)
	if !slices.ContainsFunc(r.stages, func(s stage.Stage) bool { return s.AnswerQuery(q) }) {
		q.Replies = r.Arena.Play(q.Actions)
	}
	for _, s := range r.stages {
		s.FilterReplies(q)
	}
	return q
}

// chargeConstraintPrices sets q.NetReplies.
func (r *roundRecorder) chargeConstraintPrices(q *stage.Query) {
	q.NetReplies = q.Replies
	for _, s := range r.stages {
		s.ChargeConstraintPrices(q)
	}
}

// recordLossRates records each group's loss probability by the channel's formula. Without a formula the
// entries are nil.
func (r *roundRecorder) recordLossRates(actions game.Profile) []*tape.Value {
	const rounding = 1e-12
	if r.Feedback.Loss.Formula == nil {
		return make([]*tape.Value, len(r.Groups))
	}
	b, rates := r.Batch, r.Feedback.Loss.Formula(r.Arena, actions)
	for i, rate := range rates {
		rates[i] = rate.Clip(b.Number(0), b.Number(1))
		isValid := rate.Sub(rates[i]).Abs().LessEqual(b.Number(rounding))
		r.detector.watchValue(i, lossQuantity, tape.Where(isValid, b.Number(0), b.Number(math.NaN())), actions)
	}
	return rates
}

// recordNoiseLevels gives each group's channel the standard deviation of its noise, if that is a formula.
func (r *roundRecorder) recordNoiseLevels(actions game.Profile) {
	if r.Feedback.Noise.Formula == nil {
		return
	}
	for i, sd := range r.Feedback.Noise.Formula(r.Arena, actions) {
		r.detector.watchValue(i, noiseQuantity, sd, actions)
		r.GroupStates[i].Channel.SetNoiseSD(sd)
	}
}

// recordOutcome records what a group is sent of a query, before the channel applies loss.
func (r *roundRecorder) recordOutcome(group int, q *stage.Query) {
	g, reply := r.GroupStates[group], q.NetReplies[group]
	g.Outcome.Signal = r.recordSignal(group, q, &reply)
	if r.Rule(group).Needs().Metric && r.ReceivesGradient(group) {
		g.Outcome.Metric = reply.Metric
	}
	for _, s := range r.stages {
		s.CompleteOutcome(group, q)
	}
}

// recordSignal records a group's signal: a stage's, or else the reply's gradient or payoff with noise.
func (r *roundRecorder) recordSignal(group int, q *stage.Query, reply *game.Reply) *tape.Value {
	for _, s := range r.stages {
		if signal := s.SelectSignal(group, q, reply); signal != nil {
			return signal
		}
	}
	g := r.GroupStates[group]
	// A signal that is not finite otherwise shows in the learner's sum or in the regret, which profileMeasurer checks.
	isWatched := getSignalSum(g) == nil && !r.Traits.Finite || r.detector.capturesValues
	if !r.ReceivesGradient(group) {
		if isWatched {
			r.detector.watchValue(group, rewardQuantity, reply.Payoff, q.Actions)
		}
		return g.Channel.AddNoise(reply.Payoff, 1, q.Index)
	}
	gradient := reply.Gradient.Repeat(g.Set.Size())
	if g.UsesFeedback && isWatched {
		r.detector.watchValue(group, gradientQuantity, gradient, q.Actions)
	}
	if r.Feedback.Delay.IsEnabled() && (!r.Rule(group).Needs().RawOutcome || r.Capabilities.ColumnGenerator != nil) {
		gradient = g.Set.ProjectTangent(gradient) // so that zero is neutral for a choice added during the delay
	}
	return g.Channel.AddNoise(gradient, g.Set.Size(), q.Index)
}

// getSignalSum returns the running sum that a group's learner keeps of its signals, or nil.
func getSignalSum(g *stage.GroupState) *tape.Var {
	if accumulator := g.Capabilities.SignalAccumulator; accumulator != nil {
		return accumulator.SignalSum()
	}
	return nil
}

// recordProbes records the second query, if any learner makes one. The others repeat their actions.
func (r *roundRecorder) recordProbes(actions game.Profile) {
	probes := slices.Clone(actions)
	var probingGroups []int
	for i, g := range r.GroupStates {
		if g.Capabilities.Prober != nil {
			probes[i], probingGroups = recordProbeAction(g), append(probingGroups, i)
		}
	}
	if probingGroups != nil {
		r.recordProbeSignals(&stage.Query{Index: 1, Strategies: probes}, probingGroups)
	}
}

// recordProbeAction records what a group whose learner is a [learn.Prober] plays in its second query.
func recordProbeAction(g *stage.GroupState) *tape.Value {
	return g.Set.Crowd.Broadcast(g.Capabilities.Prober.Probe(g.Decision, g.Outcome), g.Set.Size())
}

// recordProbeSignals records the query q, and adds its signals to the outcomes of probingGroups.
func (r *roundRecorder) recordProbeSignals(q *stage.Query, probingGroups []int) {
	r.chargeConstraintPrices(r.recordGameEvaluation(q))
	for _, i := range probingGroups {
		r.GroupStates[i].Outcome.ProbeSignal = r.recordSignal(i, q, new(q.NetReplies[i]))
	}
}

// recordStageStatistics records the stages' statistics of the first query.
func (r *roundRecorder) recordStageStatistics(q *stage.Query) stage.Count {
	for i := range q.Replies {
		q.Replies[i].Gradient = q.NetReplies[i].Gradient // regret is net of the prices, and payoff is not
	}
	for _, s := range r.stages {
		s.AfterLearning(q)
	}
	for _, s := range r.stages {
		s.AccumulateActions(q)
	}
	count := stage.Count{Actions: q.Actions, Replies: q.Replies}
	for _, s := range r.stages {
		s.PrepareRegretAccumulation(q, &count)
	}
	return count
}
