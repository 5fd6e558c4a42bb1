package stage

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// comparisons lets a learner ask what an alternative action would have paid, in a game whose rewards
// may jump.
type comparisons struct{ noOpStage }

func newPayoffComparisonStage(state *State) Stage {
	if state.Capabilities.Piecewise == nil || state.Traits.Finite {
		return nil
	}
	return comparisons{noOpStage{state}}
}

// ConfigureLearner tells a learner that it may compare, and whether the result has noise.
func (s comparisons) ConfigureLearner(_ int, seat *learn.Seat, rule learn.Rule) learn.Rule {
	seat.Comparison = learn.ExactComparison
	if s.Feedback.Noise.IsEnabled() || s.Traits.Stochastic {
		seat.Comparison = learn.NoisyComparison
	}
	return rule
}

// SelectSignal tells each player of a group how much more it would have earned in this round, net of
// prices, if it alone had played its alternative.
func (s comparisons) SelectSignal(group int, q *Query, reply *game.Reply) *tape.Value {
	b, g := s.Batch, s.GroupStates[group]
	if q.Index > 0 || g.Decision.Alternative == nil {
		return nil
	}
	arena, constrained, isDeviating := s.Arena, s.Capabilities.Constrained, b.Number(1)
	if isolated := s.Capabilities.Deviator.IsolateDeviations(group, q.Actions); isolated != nil {
		arena, constrained = isolated, game.ResolveCapabilities(isolated).Constrained
	} else { // the players cannot deviate simultaneously, so they take turns by round
		turn := b.Round().Add(g.Set.Crowd.Table(1, func(player, _ int) float64 { return float64(player) })).Div(b.Number(float64(g.Players)))
		isDeviating = turn.Equal(turn.Floor())
	}
	deviated := slices.Clone(q.Actions)
	deviated[group] = tape.Where(isDeviating, g.Decision.Alternative, q.Actions[group])
	payoff := arena.Play(deviated)[group].Payoff
	if s.Prices != nil {
		payoff = payoff.Sub(constrained.ChargeConstraintPrices(deviated, s.Prices)[group].Payoff)
	}
	// An alternative at which the reward is not finite was not played, so it is no failure of the run.
	gain := payoff.Sub(reply.Payoff)
	return g.Channel.AddNoise(tape.Where(gain.Times(0).Equal(b.Number(0)).Mul(isDeviating), gain, b.Number(0)), 1, 0)
}
