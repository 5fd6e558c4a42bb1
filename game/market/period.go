package market

import (
	"slices"

	"example.com/settle.git/internal/numeric/dispatch"
)

// A piece is the part of a plant's output that one offer covers.
type piece struct {
	plant int
	start float64 // the plant's output at which the offer's output is 0
}

// computeAvailableOutput returns the most that a plant can produce in a period.
func (p *Plant) computeAvailableOutput(period int) float64 {
	if p.Availability == nil {
		return p.MaxOutput
	}
	return min(p.MaxOutput, p.Availability[period])
}

// splitOverPeriods splits a plant into offers that cover its outputs in every period.
func (p Plant) splitOverPeriods() []dispatch.Offer {
	if p.Availability != nil {
		p.MinOutput = min(p.MinOutput, slices.Min(p.Availability))
	}
	return p.splitIntoOffers()
}

// fillPeriodOffers sets offers to the game's, at their true costs, with the limits of a period.
func (g *Game) fillPeriodOffers(offers []dispatch.Offer, period int) {
	copy(offers, g.offers)
	for _, j := range g.variablePieces {
		plant, o := &g.Plants[g.pieces[j].plant], &offers[j]
		clampToPiece := func(output float64) float64 { return min(max(output-g.pieces[j].start, o.MinOutput), o.MaxOutput) }
		available := plant.computeAvailableOutput(period)
		o.MinOutput, o.MaxOutput = clampToPiece(min(plant.MinOutput, available)), clampToPiece(available)
	}
	for j := g.firstElasticOffer; j < g.firstTransfer; j++ {
		offers[j] = g.buildElasticOffer(period, offers[j].Bus)
	}
	for j := g.firstSheddingOffer; j < len(offers); j++ {
		if o := &offers[j]; o.MaxOutput > 0 { // no more can be shed than the demand that remains at the cap
			o.MaxOutput = max(g.Demand[period][o.Bus], 0) - g.buildElasticOffer(period, o.Bus).MaxOutput + g.forcedWithdrawal[o.Bus]
		}
	}
}

// computeNetDemands returns each period's demand, less the output of the plants that have an availability.
func (g *Game) computeNetDemands() []float64 {
	demands := slices.Clone(g.totalDemands)
	for i := range g.Plants {
		for period := range g.Plants[i].Availability {
			demands[period] -= g.Plants[i].computeAvailableOutput(period)
		}
	}
	return demands
}
