package market

import (
	"math"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/game"
)

// outcomeTotals holds the totals of a clearing, or their mean over several.
type outcomeTotals [totalCount]float64

const (
	totalCost = iota // what the dispatch truly costs, less the consumers' benefit beyond that of the given demand
	bidCost          // each firm's cost as bid
	payment          // by consumers
	profit           // of all firms
	congestionRent
	served
	unserved
	spilled // output that is dumped, and availability that is not dispatched
	produced
	markupWeightedOutput // each firm's output times its markup
	totalCount
)

func (f *outcomeTotals) add(weight float64, more outcomeTotals) {
	for i, x := range more {
		f[i] += weight * x
	}
}

// computePrice returns what consumers pay for a MW.
func (f outcomeTotals) computePrice() float64 {
	if f[served] <= 0 {
		return 0
	}
	return f[payment] / f[served]
}

// computeMeanMarkup returns that of the mean MW.
func (f outcomeTotals) computeMeanMarkup() float64 {
	if f[produced] <= 0 {
		return 1
	}
	return f[markupWeightedOutput] / f[produced]
}

// computeTotals needs the clearing to have been paid.
func (c *clearing) computeTotals() (f outcomeTotals) {
	revenue := f64.Sum(c.revenues)
	f[profit], f[served] = revenue, c.totalDemands[c.period]
	for i, b := range c.bids {
		cost, markup := c.computeVariableCost(i, c.Outputs), b.getNominalMarkup()
		for _, x := range c.Outputs[c.firms[i].first:c.firms[i].end] {
			if x > 0 {
				f[produced], f[markupWeightedOutput] = f[produced]+x, f[markupWeightedOutput]+x*markup
			}
		}
		f[profit] -= cost
		f[totalCost] += cost + c.firms[i].fixedCost
		f[bidCost] += c.computeBidCost(i, b) + c.firms[i].fixedCost*markup
	}
	for _, j := range c.variablePieces {
		f[spilled] += c.periodOffers[j].MaxOutput - c.Outputs[j]
	}
	operatorCost := c.sumOperatorCosts() + c.constantCost
	f[totalCost], f[bidCost] = f[totalCost]+operatorCost, f[bidCost]+operatorCost
	c.addConsumerTotals(&f, revenue)
	return f
}

// addConsumerTotals sets what consumers take and pay. They pay nothing for output that is dumped, and for a MW no more than the cap.
func (c *clearing) addConsumerTotals(f *outcomeTotals, revenue float64) {
	var reductionValue, dumpedValue float64
	for j := len(c.pieces); j < c.firstTransfer; j++ {
		f[served], reductionValue = f[served]-c.Outputs[j], reductionValue+c.Outputs[j]*c.computePaidPrice(j)
	}
	for j := c.firstSheddingOffer; j < len(c.offers); j++ {
		if x := c.Outputs[j]; x > 0 {
			f[unserved], f[served], reductionValue = f[unserved]+x, f[served]-x, reductionValue+x*c.computePaidPrice(j)
		} else if x < 0 {
			f[spilled], dumpedValue = f[spilled]-x, dumpedValue+x*c.computePaidPrice(j)
		}
	}
	if f[payment] = revenue; c.Rule == Nodal || c.Rule == Uniform {
		f[payment] += dumpedValue
	}
	if c.Rule == Nodal {
		const relativeTolerance = 1e-9 // of a rent that is rounding error
		if rent := c.computeLoadValue() - reductionValue - f[payment]; math.Abs(rent) > relativeTolerance*math.Abs(revenue) {
			f[congestionRent], f[payment] = rent, f[payment]+rent
		}
	}
	if limit := c.PriceCap * f[served]; limit > 0 {
		f[payment] = min(max(f[payment], -limit), limit)
	}
}

// computeLoadValue returns the value of the period's demand at the prices of its buses.
func (c *clearing) computeLoadValue() float64 {
	if c.PriceCap > 0 && c.ComputePriceBound() > c.PriceCap*(1-capMargin) {
		return f64.DotProduct(c.computeBusPrices(c.Prices), c.Demand[c.period])
	}
	return c.ComputeLoadPayment()
}

// A metricDefinition is a metric with the name that users see.
type metricDefinition struct {
	name    string
	compute func(outcomeTotals) float64
}

func newTotalMetric(name string, figure int) metricDefinition {
	return metricDefinition{name, func(f outcomeTotals) float64 { return f[figure] }}
}

// listMetricDefinitions lists the metrics of an outcome, each followed by its value under truthful bids.
func (g *Game) listMetricDefinitions() (all []metricDefinition) {
	compared := [][2]metricDefinition{
		{newTotalMetric(game.TotalCostMetric, totalCost), {name: CompetitiveCostMetric}},
		{{PriceMetric, func(f outcomeTotals) float64 { return g.clipPrice(f.computePrice()) }}, {name: CompetitivePriceMetric}},
		{newTotalMetric(ConsumerPaymentMetric, payment), {name: CompetitivePaymentMetric}},
		{newTotalMetric(ProfitMetric, profit), {name: CompetitiveProfitMetric}},
		{newTotalMetric(UnservedMetric, unserved), {name: CompetitiveUnservedMetric}},
		{newTotalMetric(SpilledMetric, spilled), {name: CompetitiveSpilledMetric}},
	}
	if g.Rule == Nodal && len(g.Lines)+len(g.DCLines) > 0 {
		compared = append(compared, [2]metricDefinition{newTotalMetric(CongestionRentMetric, congestionRent), {name: CompetitiveRentMetric}})
	}
	for _, pair := range compared {
		all = append(all, pair[0], metricDefinition{pair[1].name, func(outcomeTotals) float64 { return pair[0].compute(g.competitive) }})
	}
	return append(all, newTotalMetric(BidCostMetric, bidCost), metricDefinition{MarkupMetric, outcomeTotals.computeMeanMarkup})
}
