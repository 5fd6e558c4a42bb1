package social

import (
	"context"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/traffic"
)

func (m *measurer) measureRoutingGame(ctx context.Context, g *routing.Game) {
	const (
		smallGameSize = 256  // origins × arcs up to which the solve is negligible
		rounds        = 60   // the approximate cost of the solve
		targetGap     = 1e-8 // more digits than a ratio shows
	)
	if ratio, reason := g.ComputeEfficiencyBound(); ratio > 0 {
		m.Bound = &Bound{ratio, game.Exact, reason}
	}
	if !m.readWelfare(-1, game.TotalCostMetric) || !m.checkSearchBudget(len(g.Origins)*len(g.Arcs) <= smallGameSize, rounds) {
		return
	}
	found, err := traffic.Solve(ctx, g.WithMarginalTolls(), solve.Options{Until: targetGap, Threads: m.Threads})
	if err != nil {
		return
	}
	m.setOptimum(max(-found.Metrics[game.TotalCostMetric], m.Welfare), classifyOptimum(found), "the equilibrium under marginal-cost tolls")
}

// classifyOptimum returns the kind of an optimum that was computed as the equilibrium s.
func classifyOptimum(s *solve.Solution) game.Kind {
	if s.Status == certify.Converged {
		return game.Exact
	}
	return game.Estimate
}

func (m *measurer) measureAtomicRoutingGame(ctx context.Context, g *routing.Atomic) {
	const (
		roundsPerContext = 10      // the approximate cost of the local search
		smallGameSize    = 1 << 12 // entries × contexts up to which it is negligible
	)
	if ratio, reason := g.ComputeEfficiencyBound(); ratio > 0 {
		m.Bound = &Bound{ratio, game.Exact, reason}
	}
	if _, entries := game.CountPlayersAndEntries(g.Groups()); m.readWelfare(-1, "late_total_cost") && m.checkSearchBudget(entries*g.ContextCount() <= smallGameSize, roundsPerContext*g.ContextCount()) {
		m.setOptimum(-g.EstimateMinCost(ctx), game.Estimate, "the best routes found by changing one pair's route at a time")
	}
}
