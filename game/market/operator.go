package market

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/numeric/dispatch"
)

// operatorOffers indexes the offers that belong to no firm and are never marked up. They follow the
// plants' pieces: first the dispatchable loads, then the elastic demand, then the transfers with their fixed losses.
type operatorOffers struct {
	loadRanges []offerRange // by dispatchable load
	// transferRanges has DC line i at len(Lines) + i, and by their own index the lines with zero reactance
	// whose flow the network does not determine.
	transferRanges map[int]offerRange

	firstElasticOffer, firstTransfer, firstSheddingOffer int

	constantCost     float64   // the part of their cost that does not depend on the outputs
	forcedWithdrawal []float64 // by bus: the power that they draw whatever the price
	forcedInjection  []float64 // by bus: the power that they deliver whatever the price
	zones            []int     // by island: the lowest island that DC lines connect it to
}

// An offerRange is the half-open range of the offers that are the pieces of one device.
type offerRange struct{ first, end int }

func (r offerRange) sum(outputs []float64) float64 { return floats.Sum(outputs[r.first:r.end]) }

func (l Line) hasZeroReactance() bool { return math.IsInf(l.Susceptance, 0) }

// buildNetworkLines returns the lines for the power flow. A phase shifter with zero reactance is modelled
// exactly by two devices: a line whose flow is held at zero, which fixes the difference of the angles,
// and a lossless transfer, which carries the power.
func (g Grid) buildNetworkLines() []dispatch.Line {
	// Any susceptance gives the same dispatch. One of the grid's own magnitude keeps it well conditioned.
	var susceptances []float64
	for _, l := range g.Lines {
		if !l.hasZeroReactance() {
			susceptances = append(susceptances, math.Abs(l.Susceptance))
		}
	}
	median := 1.0
	if slices.Sort(susceptances); len(susceptances) > 0 {
		median = susceptances[len(susceptances)/2]
	}
	lines := make([]dispatch.Line, len(g.Lines))
	for i, l := range g.Lines {
		lines[i] = dispatch.Line{From: l.From, To: l.To, Susceptance: l.Susceptance, Offset: l.Offset, MinFlow: l.MinFlow, MaxFlow: l.MaxFlow}
		if l.hasZeroReactance() && l.AngleShift != 0 {
			lines[i] = dispatch.Line{From: l.From, To: l.To, Susceptance: median, Offset: -median * l.AngleShift}
		}
	}
	return lines
}

// addOperatorOffers appends the operator's offers to the plants'. Infinite flow limits become ±bound.
func (g *Game) addOperatorOffers(bound float64) {
	g.forcedWithdrawal, g.forcedInjection = make([]float64, len(g.Buses)), make([]float64, len(g.Buses))
	for _, load := range g.DispatchableLoads {
		g.loadRanges = append(g.loadRanges, g.addPieces(load))
		g.addForcedPower(load.Bus, load.MaxOutput)
	}
	g.firstElasticOffer = len(g.offers)
	g.addElasticOffers()
	g.firstTransfer, g.transferRanges = len(g.offers), map[int]offerRange{}
	for i, l := range g.DCLines {
		g.transferRanges[len(g.Lines)+i] = g.addTransfer(l, bound)
	}
	for i, l := range g.Lines {
		if l.hasZeroReactance() && !g.network.IsTie(i) {
			g.transferRanges[i] = g.addTransfer(DCLine{From: l.From, To: l.To, MinFlow: l.MinFlow, MaxFlow: l.MaxFlow}, bound)
		}
	}
	g.firstSheddingOffer = len(g.offers)
}

func (g *Game) addPieces(p Plant) offerRange {
	first := len(g.offers)
	g.offers = append(g.offers, p.splitIntoOffers()...)
	if p.Kinks == nil {
		g.constantCost += p.Fixed
	} else {
		g.constantCost += p.evaluate(p.MinOutput) - computeOfferCost(&g.offers[first], p.MinOutput)
	}
	return offerRange{first, len(g.offers)}
}

func (g *Game) addTransfer(l DCLine, bound float64) offerRange {
	flow := Plant{Bus: l.To, MinOutput: max(l.MinFlow, -bound), MaxOutput: min(l.MaxFlow, bound), Cost: l.Cost}
	pieces, efficiency := g.addPieces(flow), 1-l.LossFactor
	for j := pieces.first; j < pieces.end; j++ {
		g.offers[j].Source, g.offers[j].Efficiency = l.From, efficiency
	}
	if l.FixedLoss != 0 {
		g.offers = append(g.offers, dispatch.Offer{Bus: l.To, MinOutput: -l.FixedLoss, MaxOutput: -l.FixedLoss})
	}
	forcedFlow := min(max(flow.MinOutput, 0), flow.MaxOutput)
	g.addForcedPower(l.From, -forcedFlow)
	g.addForcedPower(l.To, efficiency*forcedFlow-l.FixedLoss)
	return pieces
}

func (g *Game) addForcedPower(bus int, injection float64) {
	g.forcedWithdrawal[bus] += max(-injection, 0)
	g.forcedInjection[bus] += max(injection, 0)
}

// joinIslands sets the zones.
func (g *Game) joinIslands() {
	g.zones = make([]int, g.network.IslandCount)
	for island := range g.zones {
		g.zones[island] = island
	}
	for _, l := range g.DCLines {
		from, to := g.findZone(l.From), g.findZone(l.To)
		for island, zone := range g.zones {
			if zone == max(from, to) {
				g.zones[island] = min(from, to)
			}
		}
	}
}

func (g *Game) findZone(bus int) int { return g.zones[g.network.Island[bus]] }

// sumOperatorCosts returns the cost of the operator's offers, without constantCost.
func (c *clearing) sumOperatorCosts() (cost float64) {
	for j := len(c.pieces); j < c.firstSheddingOffer; j++ {
		cost += computeOfferCost(&c.periodOffers[j], c.Outputs[j])
	}
	return cost
}

// computeShadowPrice returns the value of 1 MW more of a transfer's limit, which is 0 unless it binds.
func (c *clearing) computeShadowPrice(r offerRange) float64 {
	const relativeTolerance = 1e-7 // well above the tilt that breaks ties
	first, last := &c.offers[r.first], &c.offers[r.end-1]
	value := c.ComputeOfferPrice(r.first)
	shadowPrice := max(value-last.MarginalPriceAt(last.MaxOutput), first.MarginalPriceAt(first.MinOutput)-value)
	if shadowPrice <= relativeTolerance*max(math.Abs(c.Prices[c.Island[first.Bus]].Price), 1) {
		return 0
	}
	return shadowPrice
}
