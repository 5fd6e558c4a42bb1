package social

import (
	"context"

	"example.com/settle.git/game/formula"
)

// MeasureAuctionEfficiency compares the value of an auction's allocation with that of the best one. It returns nil
// for any other game with private values.
func MeasureAuctionEfficiency(ctx context.Context, g *formula.Bayesian, outcome Outcome, o Options) *Efficiency {
	return measureEfficiency(ctx, outcome, o, func(m *measurer) {
		if optimum, kind := g.ComputeOptimalWelfare(); kind != "" && m.readWelfare(1, formula.WelfareMetric) {
			m.setOptimum(optimum, kind, "the best allocation for each draw of the values")
		}
	})
}
