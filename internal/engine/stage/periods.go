package stage

import (
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/rundata"
)

// periods makes each round one period of a Markov game's unending episode. It replaces [episodes].
type periods struct {
	*episodes
	arena  game.Continuing
	totals *Totals
}

// ConfigureLearner also shows a player the current state.
func (s *periods) ConfigureLearner(group int, seat *learn.Seat, rule learn.Rule) learn.Rule {
	seat.Period = &learn.Period{State: s.arena.CurrentState(), Selection: s.Selection}
	return s.episodes.ConfigureLearner(group, seat, rule)
}

// AnswerQuery plays the period. A player's payoff is its reward.
func (s *periods) AnswerQuery(q *Query) bool {
	choices := make(game.Profile, len(q.Strategies))
	for i, g := range s.GroupStates {
		if choices[i] = g.Decision.Choice; choices[i] == nil {
			choices[i] = s.arena.SampleChoice(i, q.Strategies[i])
		}
	}
	s.steps = s.arena.PlayPeriod(choices)
	for _, step := range s.steps {
		q.Replies = append(q.Replies, game.Reply{Payoff: step.Reward, Gradient: s.Batch.Number(0)})
	}
	return true
}

// AfterFirstQuery samples no episodes.
func (*periods) AfterFirstQuery(*Query) {}

// AddMetrics adds no count of transitions, which would be the round.
func (*periods) AddMetrics(*Measurement) {}

// AccumulateRegret measures none: one period says nothing about what another policy would have earned.
func (s *periods) AccumulateRegret(totals *Totals, _ Count) func() {
	s.totals = totals
	return func() {}
}

// AdjustPayoffStats marks the regret as unknown.
func (*periods) AdjustPayoffStats(stats *rundata.PayoffStats, _, _ int) {
	stats.Regret, stats.RegretKind = math.Inf(1), game.UpperBound
}
