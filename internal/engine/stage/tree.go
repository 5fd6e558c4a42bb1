package stage

import (
	"cmp"

	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// treeFeedback gives the players of a game tree counterfactual values or one episode as their feedback.
type treeFeedback struct {
	noOpStage
	arena   game.Tree
	episode []game.Episode // of the round being recorded, by group, if some group has payoff feedback
}

func newTreeStage(state *State) Stage {
	if state.Capabilities.Tree == nil {
		return nil
	}
	return &treeFeedback{noOpStage: noOpStage{state}, arena: state.Capabilities.Tree}
}

// ConfigureLearner tells a player the bounds of its payoff, and its index among those who learn from episodes.
func (s *treeFeedback) ConfigureLearner(group int, seat *learn.Seat, rule learn.Rule) learn.Rule {
	seat.Tree = &learn.TreeSeat{}
	seat.Tree.MinPayoff, seat.Tree.MaxPayoff = s.arena.PayoffBounds(group)
	for other := range s.Groups {
		if other == group {
			seat.Tree.Turn = seat.Tree.TurnCount
		}
		if !s.ReceivesGradient(other) && s.Rule(other).Needs().Feedback != "" {
			seat.Tree.TurnCount++
		}
	}
	return rule
}

// AfterFirstQuery records the round's episode. There is only one, also if the updates alternate.
func (s *treeFeedback) AfterFirstQuery(q *Query) {
	if s.HasFullFeedback() {
		return
	}
	var exploration []*tape.Value
	for _, g := range s.GroupStates {
		exploration = append(exploration, cmp.Or(g.Decision.Exploration, s.Batch.Number(0)))
	}
	s.episode = s.arena.SampleEpisode(q.Strategies, exploration)
}

// SelectSignal returns the counterfactual values, or the episode's payoff.
func (s *treeFeedback) SelectSignal(group int, q *Query, _ *game.Reply) *tape.Value {
	g := s.GroupStates[group]
	if s.ReceivesGradient(group) {
		return g.Channel.AddNoise(s.arena.ComputeCounterfactualValues(q.Strategies, group), g.Set.Size(), q.Index)
	}
	g.Outcome.Choice, g.Outcome.Probability = s.episode[group].LastAction, s.episode[group].Probability
	return g.Channel.AddNoise(s.episode[group].Payoff, 1, q.Index)
}
