package market

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// maxPeriodPriceCount limits the periods times the buses of the table period_prices, to about what a spreadsheet opens.
const maxPeriodPriceCount = 1 << 20

// An outcomeDetails holds the means of an outcome in detail.
type outcomeDetails struct {
	prices, loads            []float64 // by bus
	outputs                  []float64 // by plant
	flows, congested, shadow []float64 // by line, and then by DC line
	consumption              []float64 // by dispatchable load
	firms                    []firmDetails
	periods                  []outcomeTotals
	periodPrices             []float64 // by period, then bus; nil if there is one period, or too many
}

type firmDetails struct{ markup, adder, withheld, output, revenue, profit float64 }

func (g *Game) computeOutcomeDetails(scenarios []scenario) (*outcomeDetails, error) {
	zeros := func(n int) []float64 { return make([]float64, n) }
	lineCount := len(g.Lines) + len(g.DCLines)
	d := &outcomeDetails{
		prices: zeros(len(g.Buses)), loads: zeros(len(g.Buses)), outputs: zeros(len(g.Plants)), congested: zeros(lineCount), shadow: zeros(lineCount),
		firms: make([]firmDetails, len(g.firms)), periods: make([]outcomeTotals, len(g.Demand)),
	}
	if count := len(g.Demand) * len(g.Buses); len(g.Demand) > 1 && count <= maxPeriodPriceCount {
		d.periodPrices = zeros(count)
	}
	c, offerOutputs := g.newMarketClearing(), zeros(len(g.offers))
	err := c.forEachScenario(scenarios, func(weight float64) error {
		floats.AddScaled(offerOutputs, weight, c.Outputs)
		d.addPrices(c, weight)
		d.addCongestion(c, weight)
		d.addFirms(c, weight)
		d.periods[c.period].add(weight*float64(len(g.Demand)), c.computeTotals())
		return nil
	})
	d.setPower(g, offerOutputs)
	return d, err
}

func (d *outcomeDetails) addPrices(c *clearing, weight float64) {
	prices := c.computeBusPrices(c.Prices)
	for bus := 0; c.Rule == Uniform && bus < len(prices); bus++ {
		prices[bus] = c.uniformPrices[c.Island[bus]]
	}
	if floats.AddScaled(d.prices, weight, prices); d.periodPrices != nil {
		floats.AddScaled(d.periodPrices[c.period*len(prices):][:len(prices)], weight*float64(len(c.Demand)), prices)
	}
}

func (d *outcomeDetails) addCongestion(c *clearing, weight float64) {
	for _, b := range c.Prices[c.IslandCount:] {
		line := c.MonitoredLines()[b.Row-c.IslandCount]
		if _, isTransfer := c.transferRanges[line]; !isTransfer {
			d.congested[line], d.shadow[line] = d.congested[line]+weight, d.shadow[line]+weight*math.Abs(b.Price)
		}
	}
	for line, pieces := range c.transferRanges {
		if price := c.computeShadowPrice(pieces); price > 0 {
			d.congested[line], d.shadow[line] = d.congested[line]+weight, d.shadow[line]+weight*price
		}
	}
}

func (d *outcomeDetails) addFirms(c *clearing, weight float64) {
	for i, b := range c.bids {
		f, adder := &d.firms[i], b.adder
		if b.isAtCap {
			adder = c.PriceCap
		}
		f.markup, f.adder, f.withheld = f.markup+weight*b.getNominalMarkup(), f.adder+weight*adder, f.withheld+weight*b.withheld
		f.output, f.revenue, f.profit = f.output+weight*c.sumFirmOutputs(i), f.revenue+weight*c.revenues[i], f.profit+weight*c.computeProfit(i)
	}
}

// setPower sets the loads, outputs and flows from the mean output of each offer.
func (d *outcomeDetails) setPower(g *Game, offerOutputs []float64) {
	for _, loads := range g.Demand {
		floats.AddScaled(d.loads, 1/float64(len(g.Demand)), loads)
	}
	injections := floats.ScaleTo(make([]float64, len(g.Buses)), -1, d.loads)
	for j, o := range g.offers {
		o.Inject(injections, offerOutputs[j])
	}
	for i, load := range g.DispatchableLoads {
		d.consumption = append(d.consumption, math.Abs(g.loadRanges[i].sum(offerOutputs)))
		d.loads[load.Bus] += d.consumption[i]
	}
	for j := g.firstElasticOffer; j < g.firstTransfer; j++ {
		d.loads[g.offers[j].Bus] -= offerOutputs[j]
	}
	for j, piece := range g.pieces {
		d.outputs[piece.plant] += offerOutputs[j]
	}
	d.flows = append(g.network.ComputeFlows(injections), make([]float64, len(g.DCLines))...)
	for line, pieces := range g.transferRanges {
		d.flows[line] = pieces.sum(offerOutputs)
	}
}
