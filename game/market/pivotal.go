package market

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/numeric/dispatch"
)

// A supplyMargin describes the period in which the others' capacity exceeds the demand least.
type supplyMargin struct {
	period         int
	othersCapacity float64
}

// findTightestPeriods returns each firm's margin.
func (g *Game) findTightestPeriods() []supplyMargin {
	margins := slices.Repeat([]supplyMargin{{othersCapacity: math.Inf(1)}}, len(g.firms))
	offers, capacities := make([]dispatch.Offer, len(g.offers)), make([]float64, len(g.firms))
	for period, demand := range g.totalDemands {
		g.fillPeriodOffers(offers, period)
		g.sumCapacities(capacities, offers)
		total := floats.Sum(capacities)
		for i, margin := range margins {
			if others := total - capacities[i]; others-demand < margin.othersCapacity-g.totalDemands[margin.period] {
				margins[i] = supplyMargin{period, others}
			}
		}
	}
	return margins
}

// sumCapacities sets each firm's capacity among offers.
func (g *Game) sumCapacities(capacities []float64, offers []dispatch.Offer) {
	for i, f := range g.firms {
		capacities[i] = 0
		for _, o := range offers[f.first:f.end] {
			capacities[i] += o.MaxOutput
		}
	}
}

// markPivotalFirms marks the firms without which the demand of their tightest period cannot be met.
func (g *Game) markPivotalFirms() []bool {
	margins, periods := g.findTightestPeriods(), map[int]bool{}
	for _, margin := range margins {
		periods[margin.period] = true
	}
	c, isPivotal := g.newMarketClearing(), make([]bool, len(g.firms))
	for _, period := range slices.Sorted(maps.Keys(periods)) {
		c.setBids(period, g.buildTruthfulBids())
		for j := range c.submitted {
			if o := &c.submitted[j]; j >= g.firstElasticOffer && j < g.firstTransfer || j >= g.firstSheddingOffer && o.MaxOutput > 0 {
				o.MinOutput, o.MaxOutput = 0, 0
			}
		}
		c.Start(period, c.submitted, g.competitivePrices[period], 1)
		isShort := c.Solve() != nil
		if !isShort {
			c.prepareTrials(1)
		}
		for i, f := range g.firms {
			if margins[i].period != period || f.first == f.end {
				continue
			}
			if isPivotal[i] = isShort; !isShort && slices.ContainsFunc(c.Outputs[f.first:f.end], func(x float64) bool { return x != 0 }) {
				c.trials[0].restart(i)
				isPivotal[i] = c.trials[0].clearWithBid(withdrawnBid) != nil
			}
		}
	}
	return isPivotal
}
