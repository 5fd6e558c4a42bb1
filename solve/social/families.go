package social

import (
	"context"

	"example.com/settle.git/game"
	"example.com/settle.git/game/dynamic"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/game/lq"
	"example.com/settle.git/game/market"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/game/rebalancing"
	"example.com/settle.git/game/routing"
)

// Each function in this file returns nil if welfare is constant or not finite, or if it or the players'
// constraints are hidden.

// MeasureFormulaEfficiency compares an outcome of a formula game with its social optimum.
func MeasureFormulaEfficiency(ctx context.Context, g *formula.Game, outcome Outcome, o Options) *Efficiency {
	return measureEfficiency(ctx, outcome, o, func(m *measurer) { m.measureFormulaGame(ctx, g) })
}

// MeasureTableEfficiency compares an outcome of a payoff table with its social optimum.
func MeasureTableEfficiency(ctx context.Context, g *finite.Table, outcome Outcome, o Options) *Efficiency {
	return measureEfficiency(ctx, outcome, o, func(m *measurer) { m.measureTable(ctx, g) })
}

// MeasureRoutingEfficiency compares an outcome of a nonatomic routing game with its social optimum.
func MeasureRoutingEfficiency(ctx context.Context, g *routing.Game, outcome Outcome, o Options) *Efficiency {
	return measureEfficiency(ctx, outcome, o, func(m *measurer) { m.measureRoutingGame(ctx, g) })
}

// MeasureAtomicRoutingEfficiency compares an outcome of an atomic routing game with its social optimum.
func MeasureAtomicRoutingEfficiency(ctx context.Context, g *routing.Atomic, outcome Outcome, o Options) *Efficiency {
	return measureEfficiency(ctx, outcome, o, func(m *measurer) { m.measureAtomicRoutingGame(ctx, g) })
}

// MeasureRebalancingEfficiency compares an outcome of a rebalancing game with its social optimum.
func MeasureRebalancingEfficiency(ctx context.Context, g *rebalancing.Game, outcome Outcome, o Options) *Efficiency {
	return measureEfficiency(ctx, outcome, o, func(m *measurer) { m.measureRebalancingGame(g, outcome.Round) })
}

// MeasureMarkovEfficiency compares an outcome of a Markov game with its social optimum.
func MeasureMarkovEfficiency(ctx context.Context, g *markov.Game, outcome Outcome, o Options) *Efficiency {
	return measureEfficiency(ctx, outcome, o, func(m *measurer) { m.measureMarkovGame(g) })
}

// MeasureLQEfficiency compares an outcome of a linear-quadratic game with its social optimum.
func MeasureLQEfficiency(ctx context.Context, g *lq.Game, outcome Outcome, o Options) *Efficiency {
	return measureEfficiency(ctx, outcome, o, func(m *measurer) { m.measureLinearQuadraticGame(ctx, g) })
}

// MeasureDynamicEfficiency compares an outcome of a dynamic game with its social optimum.
func MeasureDynamicEfficiency(ctx context.Context, g *dynamic.Game, outcome Outcome, o Options) *Efficiency {
	return measureEfficiency(ctx, outcome, o, func(m *measurer) { m.measureDynamicGame(g) })
}

// MeasureMarketEfficiency compares an outcome of a market with its social optimum.
func MeasureMarketEfficiency(ctx context.Context, _ *market.Game, outcome Outcome, o Options) *Efficiency {
	return measureEfficiency(ctx, outcome, o, func(m *measurer) {
		if cost, known := m.Metrics["competitive_cost"]; known && m.readWelfare(-1, game.TotalCostMetric) {
			m.setOptimum(-cost, game.Exact, "the dispatch at true costs")
		}
	})
}
