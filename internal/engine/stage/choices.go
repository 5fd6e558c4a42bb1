package stage

import (
	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// sampledChoices makes each player of a finite game take one choice, sampled from its mixed strategy.
type sampledChoices struct {
	noOpStage
	equivalentChoices []*tape.Value // of the first query; see [game.EquivalenceSource]
}

func newChoiceSamplingStage(state *State) Stage {
	if !state.SamplesChoices() {
		return nil
	}
	return &sampledChoices{noOpStage: noOpStage{state}}
}

// PrepareQuery samples the choices.
func (s *sampledChoices) PrepareQuery(q *Query) {
	const queriesPerTurn = 2 // the actions and the probes
	q.Actions = nil
	for i, g := range s.GroupStates {
		choice := g.Set.SampleChoice(q.Strategies[i], q.Turn*queriesPerTurn+q.Index)
		q.Choices, q.Actions = append(q.Choices, choice), append(q.Actions, choice.OneHot(g.Set.Size()))
	}
}

// AnswerQuery plays the choices.
func (s *sampledChoices) AnswerQuery(q *Query) bool {
	q.Replies = s.Capabilities.Finite.PlayChoices(q.Choices)
	return true
}

// FilterReplies asks which other choices would have paid the same.
func (s *sampledChoices) FilterReplies(q *Query) {
	if source := s.Capabilities.EquivalenceSource; source != nil {
		if equivalentChoices := source.EquivalentChoices(q.Choices); q.Index == 0 {
			s.equivalentChoices = equivalentChoices
		}
	}
}

// CompleteOutcome tells a group its choices and their probabilities, unless it only samples for the others' sake.
func (s *sampledChoices) CompleteOutcome(group int, q *Query) {
	if s.ReceivesGradient(group) && !s.HasFullFeedback() {
		return
	}
	o, strategy := &s.GroupStates[group].Outcome, q.Strategies[group]
	o.Choice, o.Probability = q.Choices[group], strategy.Dot(q.Actions[group])
	if s.equivalentChoices != nil && !s.Rule(group).Needs().RawOutcome {
		o.EquivalentChoices, o.Probability = s.equivalentChoices[group], strategy.Dot(s.equivalentChoices[group])
	}
}

// PrepareRegretAccumulation makes a round that represents others count the expected payoffs of the mixed strategies,
// since the variance of its own samples would swamp a small regret.
func (s *sampledChoices) PrepareRegretAccumulation(q *Query, count *Count) {
	exactRounds := s.CountExactRounds()
	if exactRounds >= s.RoundLimit() {
		return
	}
	isExact := s.Batch.Round().LessEqual(s.Batch.Number(float64(exactRounds)))
	actions, replies := make(game.Profile, len(q.Strategies)), s.Arena.Play(q.Strategies)
	for i, sampled := range count.Replies {
		if s.Traits.CounterfactualCost > 0 { // Play would only sample the others' choices again
			replies[i] = game.Reply{Payoff: sampled.Gradient.Dot(q.Strategies[i]), Gradient: sampled.Gradient}
		}
		actions[i] = tape.Where(isExact, count.Actions[i], q.Strategies[i])
		replies[i].Payoff = tape.Where(isExact, sampled.Payoff, replies[i].Payoff)
		replies[i].Gradient = tape.Where(isExact, sampled.Gradient, replies[i].Gradient)
	}
	*count = Count{actions, replies}
}
