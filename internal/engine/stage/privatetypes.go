package stage

import (
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/rundata"
	"example.com/settle.git/tape"
)

// privateTypes gives each type of a [game.Bayesian] player a learner. Full feedback is each type's interim
// payoffs. Any other is the payoff of one choice of the type that is drawn.
type privateTypes struct {
	noOpStage
	arena         game.Bayesian
	types         game.Profile  // nil if all feedback is full
	probabilities []*tape.Value // of the sampled choices, by group
}

func newPrivateTypeStage(state *State) Stage {
	arena := state.Capabilities.Bayesian
	if arena == nil {
		return nil
	}
	s := &privateTypes{noOpStage: noOpStage{state}, arena: arena}
	if !state.HasFullFeedback() {
		s.types = arena.DrawTypes()
	}
	return s
}

// ConfigureLearner wraps the rule.
func (s *privateTypes) ConfigureLearner(group int, seat *learn.Seat, rule learn.Rule) learn.Rule {
	spec := learn.TypeSpec{HasUniformStart: !s.Start.IsSet() && !s.RandomStart}
	if s.types != nil {
		spec.Types, seat.SamplesChoice = s.types[group], !s.ReceivesGradient(group)
	}
	spec.IsSymmetric = spec.HasUniformStart && s.ReceivesGradient(group) && !s.Alternates && s.arena.IsSymmetric(group) && isSameForAllPlayers(s.Feedback)
	return s.WrapByType(rule, spec)
}

// isSameForAllPlayers reports whether a channel delivers equal messages to all players in the same round.
func isSameForAllPlayers(c feedback.Channel) bool {
	_, maxLoss := c.Loss.Rate.Range()
	minDelay, maxDelay := c.Delay.Mean.Range()
	return maxLoss == 0 && c.Loss.Formula == nil && c.Loss.Trace == nil && !c.Noise.IsEnabled() && !c.Delay.IsRandom() && minDelay == maxDelay
}

// Initialize refuses alternating updates from drawn types.
func (s *privateTypes) Initialize() error {
	if s.Alternates && s.types != nil {
		return game.NewInputError("updates", "all the players learn from the same draw of types; set updates to simultaneous, or feedback.kind to full")
	}
	return nil
}

// AnswerQuery plays one choice of each drawn type, unless all feedback is full.
func (s *privateTypes) AnswerQuery(q *Query) bool {
	if s.types == nil {
		return false
	}
	for _, g := range s.GroupStates {
		choice, probability := g.Learner.(learn.ChoiceSampler).SampleChoice()
		q.Choices, s.probabilities = append(q.Choices, choice), append(s.probabilities, probability)
	}
	for _, payoff := range s.arena.PlayDrawnTypes(q.Choices) {
		q.Replies = append(q.Replies, game.Reply{Payoff: payoff})
	}
	return true
}

// SelectSignal returns the interim payoffs of a group with full feedback.
func (s *privateTypes) SelectSignal(group int, q *Query, _ *game.Reply) *tape.Value {
	if !s.ReceivesGradient(group) {
		return nil
	}
	payoffs := s.arena.TypeSets()[group].Flatten(s.arena.ComputeInterimPayoffs(q.Strategies, group))
	return s.GroupStates[group].Channel.AddNoise(payoffs, payoffs.Size, q.Index)
}

// CompleteOutcome tells a group its sampled choices and their probabilities.
func (s *privateTypes) CompleteOutcome(group int, q *Query) {
	if o := &s.GroupStates[group].Outcome; !s.ReceivesGradient(group) {
		o.Choice, o.Probability = q.Choices[group], s.probabilities[group]
	}
}

// PrepareRegretAccumulation counts the expected payoffs of the strategies, since the variance of the draws would
// swamp a small regret.
func (s *privateTypes) PrepareRegretAccumulation(q *Query, count *Count) {
	if s.types != nil {
		count.Replies = s.Arena.Play(q.Strategies)
	}
}

// AddMetrics projects the strategies by type, which is several times faster than the general projection.
func (s *privateTypes) AddMetrics(m *Measurement) {
	m.Position = s.Batch.Number(0)
	for group, set := range s.arena.TypeSets() {
		lanes := set.Types.Crowd
		choiceWeights, laneWeights := s.Batch.Draws("position", set.Types.Size()).FixedPerReplicate(), lanes.Draws("position", 1).FixedPerReplicate()
		projection := set.UnflattenChoices(m.Profile[group]).Dot(choiceWeights.Uniform()).Mul(laneWeights.Uniform().Plus(0.5))
		m.Position = m.Position.Add(lanes.SumOverPlayers(projection))
	}
}

// AdjustPayoffStats labels the expected payoffs that stand for those of the drawn types.
func (s *privateTypes) AdjustPayoffStats(stats *rundata.PayoffStats, _, _ int) {
	if s.types != nil {
		stats.PayoffKind, stats.RegretKind = game.Estimate, game.Estimate
	}
}
