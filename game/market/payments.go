package market

import (
	"math"

	"example.com/settle.git/internal/numeric/dispatch"
)

// clipPrice keeps a price within ±PriceCap, beyond which loop flows can take it.
func (g *Game) clipPrice(price float64) float64 {
	switch {
	case g.PriceCap == 0:
	case price > g.PriceCap*(1-capMargin):
		return g.PriceCap
	case price < -g.PriceCap:
		return -g.PriceCap
	}
	return price
}

// computeBusPrices returns the marginal price at each bus, within the cap.
func (g *Game) computeBusPrices(binding []dispatch.Binding) []float64 {
	rows := make([]float64, g.model.ConstraintCount())
	for _, b := range binding {
		rows[b.Row] += b.Price
	}
	prices := g.model.ComputeBusPrices(rows)
	for bus, price := range prices {
		prices[bus] = g.clipPrice(price)
	}
	return prices
}

// computePaidPrice returns the price of an offer's output, under a rule that has prices.
func (c *clearing) computePaidPrice(offer int) float64 {
	if c.Rule == Uniform {
		return c.uniformPrices[c.Island[c.offers[offer].Bus]]
	}
	return c.clipPrice(c.ComputeOfferPrice(offer))
}

// computeBidCost returns what a firm's output costs as bid, without fixed costs.
func (c *clearing) computeBidCost(firm int, b *bid) float64 {
	if b.isAtCap {
		return c.maxOfferPrice * c.sumFirmOutputs(firm)
	}
	return b.markup*c.computeVariableCost(firm, c.Outputs) + b.adder*c.sumFirmOutputs(firm)
}

// computeRevenue returns a firm's revenue under any rule but VCG.
func (c *clearing) computeRevenue(firm int) (revenue float64) {
	if c.Rule == PayAsBid {
		return c.computeBidCost(firm, c.bids[firm])
	}
	for j := c.firms[firm].first; j < c.firms[firm].end; j++ {
		if x := c.Outputs[j]; x != 0 {
			revenue += x * c.computePaidPrice(j)
		}
	}
	return revenue
}

// An acceptedOffer can set the uniform price of its zone.
type acceptedOffer struct {
	offer int
	price float64
}

// isCongested reports whether the highest accepted bid may differ from the island's marginal price.
func (c *clearing) isCongested() bool { return len(c.Prices) > c.IslandCount || len(c.DCLines) > 0 }

// findAcceptedPrice returns the marginal bid of an offer that is accepted beyond its minimum output, or else -Inf.
func (c *clearing) findAcceptedPrice(offer int) float64 {
	o, x := &c.submitted[offer], c.Outputs[offer]
	minOutput := o.MinOutput
	if offer >= c.firstElasticOffer && offer < c.firstTransfer {
		minOutput = 0
	}
	if x > minOutput+c.Tolerance() && !o.IsTransfer() {
		return o.MarginalPriceAt(x)
	}
	return math.Inf(-1)
}

// raiseUniformPrice raises the price of an offer's zone to its accepted price.
func (c *clearing) raiseUniformPrice(offer int) {
	if price, zone := c.findAcceptedPrice(offer), c.findZone(c.offers[offer].Bus); price > c.uniformPrices[zone] {
		c.uniformPrices[zone] = price
	}
}

func (c *clearing) acceptAllOffers() {
	for offer := range c.offers {
		c.raiseUniformPrice(offer)
	}
}

// setUniformPrices takes the highest bid that is accepted beyond its minimum output, which acceptOffers finds. With no
// congestion that is the nodal price. Islands that DC lines connect share one price.
func (c *clearing) setUniformPrices(acceptOffers func()) {
	for island := range c.uniformPrices {
		c.uniformPrices[island] = math.Inf(-1)
	}
	if c.isCongested() {
		acceptOffers()
	}
	for island, zone := range c.zones {
		price := c.uniformPrices[zone]
		if math.IsInf(price, -1) {
			price = c.Prices[island].Price
		}
		c.uniformPrices[island] = c.clipPrice(price)
	}
}
