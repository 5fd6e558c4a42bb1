package market

import (
	"slices"

	"example.com/settle.git/internal/numeric/dispatch"
)

// demandCurves holds the points through which the linear demand curves pass, if demand is elastic.
type demandCurves struct {
	referencePrices [][]float64 // by period and bus: the competitive price of inelastic demand
	fallbackPrice   float64     // sets the slope where that price is not positive
}

// addElasticOffers appends an offer for each bus that has a demand in some period. They have no range until
// [Game.setDemandCurves].
func (g *Game) addElasticOffers() {
	for bus := range g.Buses {
		if g.Elasticity > 0 && slices.ContainsFunc(g.Demand, func(loads []float64) bool { return loads[bus] > 0 }) {
			g.offers = append(g.offers, dispatch.Offer{Bus: bus})
		}
	}
}

// setDemandCurves anchors the curves at the competitive prices, which therefore do not change.
func (g *Game) setDemandCurves() {
	var value, power float64
	for period, rows := range g.competitivePrices {
		prices := g.computeBusPrices(rows)
		for bus, price := range prices {
			if demand := g.Demand[period][bus]; demand > 0 && g.isPositivePrice(price) {
				value, power = value+demand*price, power+demand
			}
		}
		g.referencePrices = append(g.referencePrices, prices)
	}
	if g.fallbackPrice = g.maxMarginalCost; power > 0 {
		g.fallbackPrice = value / power
	}
}

func (g *Game) isPositivePrice(price float64) bool {
	const relativeTolerance = 1e-7 // well above the tilt that breaks ties
	return price > relativeTolerance*g.maxMarginalCost
}

// buildElasticOffer returns the offer to reduce the demand at a bus, whose cost is the consumers' lost benefit. A
// negative output is more demand, by as much as a price that falls from a positive reference to zero would add.
func (g *Game) buildElasticOffer(period, bus int) dispatch.Offer {
	demand := g.Demand[period][bus]
	if g.referencePrices == nil || demand <= 0 {
		return dispatch.Offer{Bus: bus}
	}
	price, scale := g.referencePrices[period][bus], g.fallbackPrice
	if g.isPositivePrice(price) {
		scale = price
	}
	o := dispatch.Offer{Bus: bus, MinOutput: -g.Elasticity * demand, MaxOutput: demand, Price: price, Slope: scale / (g.Elasticity * demand)}
	if g.PriceCap > 0 {
		o.MaxOutput = min(demand, (g.PriceCap-price)/o.Slope)
	}
	return o
}
