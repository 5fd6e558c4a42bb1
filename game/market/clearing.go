package market

import (
	"slices"

	"example.com/settle.git/internal/numeric/dispatch"
)

// A clearing is the dispatch and the payments for one profile of bids. It always starts from the competitive
// prices, or from a base clearing, so that not even its rounding depends on what was cleared before.
type clearing struct {
	*Game
	*dispatch.Solver
	period        int
	periodOffers  []dispatch.Offer // at their true costs
	bids          []*bid           // by firm
	submitted     []dispatch.Offer // as bid
	revenues      []float64        // by firm
	uniformPrices []float64        // by island, under that rule: its price

	// These serve the trials that start from this clearing.
	version        int // counts its dispatches
	isPrepared     bool
	acceptedOffers []acceptedOffer // under the uniform rule, from the highest bid down
	trials         []*trial        // by worker
}

func (g *Game) newMarketClearing() *clearing {
	return &clearing{
		Game: g, Solver: g.model.NewSolver(), period: -1, bids: make([]*bid, len(g.firms)), submitted: make([]dispatch.Offer, len(g.offers)),
		revenues: make([]float64, len(g.firms)), uniformPrices: make([]float64, g.network.IslandCount),
	}
}

// setBids sets the period and the submitted offers, and returns the mean markup.
func (c *clearing) setBids(period int, bids []*bid) (meanMarkup float64) {
	if c.period != period {
		if c.period = period; c.periodOffers == nil {
			c.periodOffers = make([]dispatch.Offer, len(c.offers))
		}
		c.fillPeriodOffers(c.periodOffers, period)
		copy(c.submitted[len(c.pieces):], c.periodOffers[len(c.pieces):])
	}
	c.version, c.isPrepared = c.version+1, false
	for i, b := range bids {
		c.bids[i], meanMarkup = b, meanMarkup+b.getNominalMarkup()
		for j := c.firms[i].first; j < c.firms[i].end; j++ {
			c.submitted[j] = c.buildBidOffer(j, b)
		}
	}
	return meanMarkup / float64(len(bids))
}

// clearMarket finds the dispatch.
func (c *clearing) clearMarket(period int, bids []*bid) error {
	meanMarkup := c.setBids(period, bids)
	c.Start(period, c.submitted, c.competitivePrices[period], meanMarkup)
	return c.Solve()
}

// clearAndPay also computes every firm's revenue.
func (c *clearing) clearAndPay(period int, bids []*bid) error {
	if err := c.clearMarket(period, bids); err != nil {
		return err
	}
	if c.Rule == VCG {
		return c.forEachTrial(func(t *trial, firm int) (err error) {
			c.revenues[firm] = 0
			if f := &c.firms[firm]; slices.ContainsFunc(c.Outputs[f.first:f.end], func(x float64) bool { return x != 0 }) {
				t.restart(firm)
				err = t.clearWithBid(withdrawnBid)
				c.revenues[firm] = t.computeOthersCostChange()
			}
			return err
		})
	}
	if c.Rule == Uniform {
		c.setUniformPrices(c.acceptAllOffers)
	}
	for firm := range c.firms {
		c.revenues[firm] = c.computeRevenue(firm)
	}
	return nil
}

// computeVariableCost returns what a firm's outputs cost it, beyond its fixed costs.
func (g *Game) computeVariableCost(firm int, outputs []float64) float64 {
	f := &g.firms[firm]
	cost := f.minOutputCost
	for j := f.first; j < f.end; j++ {
		cost += computeOfferCost(&g.offers[j], outputs[j])
	}
	return cost
}

func (c *clearing) sumFirmOutputs(firm int) (total float64) {
	for _, x := range c.Outputs[c.firms[firm].first:c.firms[firm].end] {
		total += x
	}
	return total
}

func (c *clearing) computeProfit(firm int) float64 {
	return c.revenues[firm] - c.computeVariableCost(firm, c.Outputs)
}
