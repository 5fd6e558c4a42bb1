package market

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// ListCappedFirms returns the names of the firms for which the highest bid is a best choice against strategies, and
// which would gain by a slightly higher one. Their profits then depend on the list of bids, and not on their rivals.
func (g *Game) ListCappedFirms(ctx context.Context, strategies [][]float64) (names []string, err error) {
	const (
		increase       = 0.02 // of the highest bid and of the competitive price
		scenarioCount  = 4
		relativeMargin = 1e-3 // of a profit
	)
	highestChoice := g.HighestChoice()
	highest := g.choiceBids[highestChoice]
	if len(g.choiceBids) == 1 || highest.isAtCap || g.Rule == VCG {
		return nil, nil
	}
	price := g.competitive.computePrice()
	if !g.isPositivePrice(price) {
		price = g.maxMarginalCost
	}
	higher := &bid{markup: highest.markup * (1 + increase), adder: highest.adder + increase*price, withheld: highest.withheld}
	extended := *g
	extended.setChoiceBids(append(slices.Clone(g.choiceBids), higher))
	scenarios, _ := g.buildScenarios(strategies, g.countAffordableClearings(1<<18/g.countDeviations(), scenarioCount, 64))
	profits, err := extended.computeMeanPayoffs(ctx, scenarios)
	if err != nil {
		return nil, err
	}
	for firm, own := range profits {
		best := floats.Max(own[:len(g.choiceBids)])
		if margin := relativeMargin * max(math.Abs(best), math.Abs(own[len(g.choiceBids)])); own[highestChoice] >= best-margin && own[len(g.choiceBids)] > best+margin {
			names = append(names, g.firms[firm].name)
		}
	}
	return names, nil
}

// ComputeMeanOutcome returns the metric price, and each firm's profit, under strategies.
func (g *Game) ComputeMeanOutcome(strategies [][]float64) (price float64, profits []float64, err error) {
	var totals outcomeTotals
	c, profits := g.newMarketClearing(), make([]float64, len(g.firms))
	err = c.forEachScenario(g.buildOutcomeScenarios(strategies, nil), func(weight float64) error {
		totals.add(weight, c.computeTotals())
		for firm := range profits {
			profits[firm] += weight * c.computeProfit(firm)
		}
		return nil
	})
	return totals.computePrice(), profits, err
}
