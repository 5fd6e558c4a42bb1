package market

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/dispatch"
	"example.com/settle.git/tape"
)

// CapAdder is the adder that offers a firm's whole output at the price cap, whatever the markup.
const CapAdder = math.MaxFloat64

// capMargin is the share of the price cap below it within which offers at the cap lie. They are then accepted before
// load is shed, and in the order of their costs. Settlement rounds such a price to the cap.
const capMargin = 1e-6

// A bid is how a firm offers all its plants.
type bid struct {
	markup, adder float64 // the offer price is markup × the marginal cost + adder
	withheld      float64 // the share of each plant's available capacity that is not offered
	isAtCap       bool    // markup and adder then only place the offers within capMargin
}

var (
	truthfulBid  = &bid{markup: 1}
	withdrawnBid = &bid{markup: 1, withheld: math.Inf(1)} // not even the minimum output is offered
)

// getNominalMarkup returns the markup that results report.
func (b *bid) getNominalMarkup() float64 {
	if b.isAtCap {
		return 1
	}
	return b.markup
}

// compareBids orders bids so that neighbours usually lead to similar dispatches.
func compareBids(a, b *bid) int {
	return cmp.Or(cmp.Compare(a.withheld, b.withheld), cmp.Compare(a.adder, b.adder), cmp.Compare(a.markup, b.markup))
}

func (b *bid) formatLabel() string {
	format := func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
	label := format(b.markup)
	switch {
	case b.isAtCap:
		label = "cap"
	case b.adder > 0:
		label += "+" + format(b.adder)
	case b.adder < 0:
		label += format(b.adder)
	}
	if b.withheld > 0 {
		label += fmt.Sprint(" withhold ", format(b.withheld))
	}
	return label
}

func (s Spec) validateBids() error {
	hasDuplicates := func(values []float64) bool {
		return len(slices.Compact(slices.Sorted(slices.Values(values)))) < len(values)
	}
	switch count := len(s.Markups) * max(len(s.Adders), 1) * max(len(s.Withhold), 1); {
	case len(s.Markups) == 0 || len(s.Markups) > maxChoiceCount:
		return newInputError("markups", "there must be from 1 to %d", maxChoiceCount)
	case count > maxChoiceCount:
		return game.NewInputError("game", "markups, adders and withhold have %d combinations, and the limit is %d", count, maxChoiceCount)
	case !(slices.Min(s.Markups) > 0 && tape.IsFinite(slices.Max(s.Markups))):
		return newInputError("markups", "each is a positive multiple of the cost: 1 is the truth, and 1.2 adds 20%%")
	case slices.ContainsFunc(s.Adders, func(adder float64) bool { return !tape.IsFinite(adder) }):
		return newInputError("adders", "each is a finite amount for a MWh, or cap")
	case slices.ContainsFunc(s.Withhold, func(share float64) bool { return !(share >= 0 && share <= 1) }):
		return newInputError("withhold", "each is a share of capacity from 0 to 1: 0.2 withholds 20%%")
	case hasDuplicates(s.Markups):
		return newInputError("markups", "one is listed twice")
	case hasDuplicates(s.Adders):
		return newInputError("adders", "one is listed twice")
	case hasDuplicates(s.Withhold):
		return newInputError("withhold", "one is listed twice")
	}
	return nil
}

// listBids returns every combination of a share withheld, an adder and a markup, which varies fastest.
func (g *Game) listBids() (bids []*bid) {
	orZero := func(values []float64) []float64 {
		if len(values) == 0 {
			return []float64{0}
		}
		return values
	}
	for _, withheld := range orZero(g.Withhold) {
		for _, adder := range orZero(g.Adders) {
			if adder == CapAdder {
				bids = append(bids, g.newCapBid(withheld))
				continue
			}
			for _, markup := range g.Markups {
				bids = append(bids, &bid{markup: markup, adder: adder, withheld: withheld})
			}
		}
	}
	return bids
}

func (g *Game) newCapBid(withheld float64) *bid {
	const spread = 0.45 * capMargin // of costs of either sign, which leaves room for the tilt
	return &bid{markup: spread * g.maxOfferPrice / g.maxMarginalCost, adder: g.maxOfferPrice * (1 - capMargin/2), withheld: withheld, isAtCap: true}
}

// setChoiceBids sets the bids among which the firms choose.
func (g *Game) setChoiceBids(bids []*bid) {
	g.choiceBids, g.sortedChoices = bids, make([]int, len(bids))
	for choice := range bids {
		g.sortedChoices[choice] = choice
	}
	slices.SortFunc(g.sortedChoices, func(a, b int) int { return compareBids(bids[a], bids[b]) })
}

// ChoiceCount returns the number of bids among which each firm chooses.
func (g *Game) ChoiceCount() int { return len(g.choiceBids) }

// ChoiceLabels names those bids.
func (g *Game) ChoiceLabels() (labels []string) {
	for _, b := range g.choiceBids {
		labels = append(labels, b.formatLabel())
	}
	return labels
}

// TruthfulChoice returns the index of the bid that is nearest to the truth.
func (g *Game) TruthfulChoice() int {
	return slices.Index(g.choiceBids, slices.MinFunc(g.choiceBids, func(a, b *bid) int {
		return cmp.Or(cmp.Compare(a.withheld, b.withheld), cmp.Compare(math.Abs(a.adder), math.Abs(b.adder)), cmp.Compare(math.Abs(a.markup-1), math.Abs(b.markup-1)))
	}))
}

// HighestChoice returns the index of the bid with the highest price, among those that withhold least.
func (g *Game) HighestChoice() int {
	return slices.Index(g.choiceBids, slices.MaxFunc(g.choiceBids, func(a, b *bid) int {
		return cmp.Or(cmp.Compare(b.withheld, a.withheld), compareBids(a, b))
	}))
}

// buildBidOffer returns the offer that a bid makes of a plant's piece, in the clearing's period.
func (c *clearing) buildBidOffer(piece int, b *bid) dispatch.Offer {
	o := c.periodOffers[piece]
	o.Price, o.Slope = b.markup*o.Price+b.adder, b.markup*o.Slope
	switch {
	case b == withdrawnBid:
		o.MinOutput, o.MaxOutput = 0, 0
	case b.withheld > 0:
		available := c.Plants[c.pieces[piece].plant].computeAvailableOutput(c.period)
		o.MaxOutput = min(max(available*(1-b.withheld)-c.pieces[piece].start, o.MinOutput), o.MaxOutput)
	}
	return o
}
