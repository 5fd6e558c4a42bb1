package market

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/dispatch"
)

// prepareDispatchModel builds the model, and clears each period under truthful bids.
func (g *Game) prepareDispatchModel() error {
	for _, o := range g.offers {
		g.maxMarginalCost = max(g.maxMarginalCost, math.Abs(o.MarginalPriceAt(o.MinOutput)), math.Abs(o.MarginalPriceAt(o.MaxOutput)))
	}
	g.maxMarginalCost, g.maxOfferPrice = cmp.Or(g.maxMarginalCost, 1), g.PriceCap
	if g.PriceCap == 0 {
		if err := g.findCompetitivePrices(); err != nil {
			return err
		}
		if g.maxOfferPrice = g.computeImpliedCap(); g.Rule == VCG || slices.Contains(g.Adders, CapAdder) || slices.ContainsFunc(g.Withhold, func(share float64) bool { return share > 0 }) {
			g.PriceCap = g.maxOfferPrice
		}
	}
	if g.PriceCap > 0 {
		g.offers = append(g.offers, g.buildSheddingOffers()...)
		if err := g.findCompetitivePrices(); err != nil {
			return err
		}
	}
	if g.Elasticity > 0 {
		g.setDemandCurves()
	}
	g.setChoiceBids(g.listBids())
	c := g.newMarketClearing()
	return c.forEachScenario(g.buildPeriodScenarios(g.buildTruthfulBids()), func(weight float64) error {
		g.competitive.add(weight, c.computeTotals())
		return nil
	})
}

// findCompetitivePrices builds a model of the present offers, and clears each period from the prices of the one before.
func (g *Game) findCompetitivePrices() error {
	g.model, g.competitivePrices = dispatch.NewModel(g.network, g.buildWidestOffers(), g.Demand), make([][]dispatch.Binding, len(g.Demand))
	c, truth := g.newMarketClearing(), g.buildTruthfulBids()
	for period := range g.Demand {
		if period > 0 {
			g.competitivePrices[period] = g.competitivePrices[period-1]
		}
		if err := c.clearMarket(period, truth); err != nil {
			return g.explainInfeasibility(period, err)
		}
		g.competitivePrices[period] = slices.Clone(c.Prices)
	}
	return nil
}

// buildWidestOffers returns the offers with ranges that cover every period, and a firm's withdrawal.
func (g *Game) buildWidestOffers() []dispatch.Offer {
	offers := slices.Clone(g.offers)
	for j := range g.pieces {
		offers[j].MinOutput, offers[j].MaxOutput = min(offers[j].MinOutput, 0), max(offers[j].MaxOutput, 0)
	}
	for j := g.firstElasticOffer; j < g.firstTransfer; j++ {
		o := &offers[j]
		for _, loads := range g.Demand {
			o.MaxOutput = max(o.MaxOutput, loads[o.Bus])
		}
		o.MinOutput = -g.Elasticity * o.MaxOutput
	}
	return offers
}

func (g *Game) buildTruthfulBids() []*bid { return slices.Repeat([]*bid{truthfulBid}, len(g.firms)) }

// computeImpliedCap returns a multiple of the highest bid on any marginal cost or competitive price.
func (g *Game) computeImpliedCap() float64 {
	const capToMaxBidRatio = 10
	price, maxAdder := g.maxMarginalCost, 0.0
	for _, rows := range g.competitivePrices {
		price = max(price, f64.MaxAbs(g.computeBusPrices(rows)))
	}
	for _, adder := range g.Adders {
		if adder != CapAdder {
			maxAdder = max(maxAdder, adder)
		}
	}
	return capToMaxBidRatio*max(slices.Max(g.Markups), 1)*price + capToMaxBidRatio*maxAdder
}

// buildSheddingOffers returns offers, at the price cap, to shed each load and to spill what cannot be turned down.
func (g *Game) buildSheddingOffers() (offers []dispatch.Offer) {
	shed, spilled := make([]float64, len(g.Buses)), make([]float64, len(g.Buses))
	for _, loads := range g.Demand {
		for bus, load := range loads {
			shed[bus], spilled[bus] = max(shed[bus], load), min(spilled[bus], load)
		}
	}
	for _, p := range g.Plants {
		spilled[p.Bus] -= max(p.MinOutput, 0)
	}
	for bus := range g.Buses {
		shed[bus], spilled[bus] = shed[bus]+g.forcedWithdrawal[bus], spilled[bus]-g.forcedInjection[bus]
		if shed[bus] > 0 {
			offers = append(offers, dispatch.Offer{Bus: bus, MaxOutput: shed[bus], Price: g.PriceCap})
		}
		if spilled[bus] < 0 {
			offers = append(offers, dispatch.Offer{Bus: bus, MinOutput: spilled[bus], Price: -g.PriceCap})
		}
	}
	return offers
}

// explainInfeasibility returns an error that says why period cannot be cleared.
func (g *Game) explainInfeasibility(period int, err error) error {
	when := ""
	if len(g.Demand) > 1 {
		when = fmt.Sprintf("in period %d, ", period+1)
	}
	if !errors.Is(err, dispatch.ErrInfeasible) {
		return game.NewInputError("game", "%s%w", when, err)
	}
	cause, remedy := "the plants could meet the demand, but the lines cannot carry it", "; with a game.price_cap, what cannot be met is shed or spilled at that price"
	islands := make([]struct{ demand, minOutput, maxOutput float64 }, g.network.IslandCount)
	for bus, load := range g.Demand[period] {
		islands[g.findZone(bus)].demand += load
	}
	for _, p := range slices.Concat(g.Plants, g.DispatchableLoads) {
		island, available := &islands[g.findZone(p.Bus)], p.computeAvailableOutput(period)
		island.minOutput, island.maxOutput = island.minOutput+min(p.MinOutput, available), island.maxOutput+available
	}
	for i, island := range slices.Backward(islands) {
		where := ""
		if slices.Max(g.zones) > 0 {
			where = " on the island of bus " + source.QuoteTruncated(g.Buses[slices.Index(g.network.Island, i)])
		}
		if island.demand > island.maxOutput {
			cause = fmt.Sprintf("the demand of %.8g MW%s is above the capacity of %.8g MW", island.demand, where, island.maxOutput)
		} else if island.demand < island.minOutput {
			cause = fmt.Sprintf("the demand of %.8g MW%s is below the plants' minimum output of %.8g MW", island.demand, where, island.minOutput)
			remedy = "; with game.commitment: relaxed, plants may run below it, and with a game.price_cap the surplus is spilled"
		}
	}
	if g.PriceCap > 0 {
		cause, remedy = "no flows are within the lines' limits, whatever is shed", ""
	}
	return game.NewInputError("game", "the market is infeasible: %s%s%s", when, cause, remedy)
}

// findPeakPeriod returns the period of the highest net demand.
func (g *Game) findPeakPeriod() int { return slices.Index(g.netDemands, slices.Max(g.netDemands)) }
