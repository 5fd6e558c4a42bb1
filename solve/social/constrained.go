package social

import (
	"context"

	"example.com/settle.git/game"
	"example.com/settle.git/game/markov"
)

// MeasureConstrainedMarkovEfficiency compares an outcome of a constrained Markov game with a bound on its social optimum.
// It returns nil if welfare is constant.
func MeasureConstrainedMarkovEfficiency(ctx context.Context, g *markov.Constrained, outcome Outcome, o Options) *Efficiency {
	return measureEfficiency(ctx, outcome, o, func(m *measurer) {
		if game.ProveProperties(g, game.ZeroSum, false).Holds || !m.readWelfare(1, game.WelfareMetric) {
			return
		}
		kind := game.UpperBound
		if len(g.Groups()) == 1 {
			kind = game.Exact
		}
		m.Method = "no policies keep the constraints"
		if bound, isFeasible := g.ComputeWelfareBound(); isFeasible {
			m.setOptimum(bound, kind, "the best policy that keeps the constraints, if the players could correlate their choices")
		}
	})
}
