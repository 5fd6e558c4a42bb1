// Package market is an electricity auction, in which firms choose by how much to raise their offers above their costs.
//
// An operator takes the cheapest bids that meet the demand within the limits of the lines, in the DC
// approximation, and pays for them by one of four rules. Power is in MW, and money is by the hour.
package market

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/numeric/dispatch"
)

// Grid is a power system.
type Grid struct {
	Buses  []string
	Lines  []Line
	Plants []Plant
	// DispatchableLoads are consumers that respond to the price. Each has an output that is not
	// positive, and a cost that is minus its benefit. They belong to no firm, and bid truthfully.
	DispatchableLoads []Plant
	DCLines           []DCLine
	// Demand has the load at each bus, in each of the periods through which the rounds cycle.
	Demand [][]float64
	// Periods names them, or is nil.
	Periods []string
	// Notices lists what the reader ignored in the tables, or found suspect.
	Notices []string

	// The remaining fields pass from one reader to the next.
	busRegions    []string  // by bus; nil if there are none
	regionWeights []float64 // by bus: in proportion to its share of its region's demand
	idlePlants    []Plant   // a case's generators with a status of 0, which an availability puts in service
	retiredPlants []string  // the names of a table's plants that are out of service
	// Demand is the part of tablePeriodCount periods that starts at firstPeriod, after [Grid.SelectPeriods].
	firstPeriod, tablePeriodCount int
}

// Line carries Susceptance × (the angle at From - the angle at To) + Offset. An infinite Susceptance is a
// zero reactance: the difference of the angles is then AngleShift, with any flow within the limits.
type Line struct {
	From, To            int // buses
	Susceptance, Offset float64
	MinFlow, MaxFlow    float64 // of that flow; they may be infinite
	AngleShift          float64 // in radians; read only if Susceptance is infinite
}

// DCLine is a link whose flow the operator chooses. A flow is drawn at From, and reaches To less
// FixedLoss + LossFactor × the flow.
type DCLine struct {
	From, To              int     // buses
	MinFlow, MaxFlow      float64 // they may be infinite
	FixedLoss, LossFactor float64
	Cost                  // of the flow
}

// Plant produces from MinOutput to MaxOutput, at a convex cost.
type Plant struct {
	Name, Firm           string
	Bus                  int
	MinOutput, MaxOutput float64
	Cost
	// Label is a second name, from a case's gen_name.
	Label string
	// Availability is nil, or limits the output in each period. It also lowers a MinOutput above it.
	Availability []float64
	caseRow      int
}

// Cost is Fixed + Linear × the output + Quadratic × its square, or else piecewise linear.
type Cost struct {
	Fixed, Linear, Quadratic float64
	Kinks                    []Kink // in increasing order
}

// Kink is an output from which the cost of one more MW is Linear.
type Kink struct{ At, Linear float64 }

// evaluate returns the cost of an output.
func (c Cost) evaluate(output float64) float64 {
	cost, linear := c.Fixed+output*(c.Linear+c.Quadratic*output), c.Linear
	for _, k := range c.Kinks {
		cost, linear = cost+(k.Linear-linear)*max(output-k.At, 0), k.Linear
	}
	return cost
}

// splitIntoOffers splits a plant at its kinks. The first piece includes the minimum output, and the others start at 0.
func (p Plant) splitIntoOffers() []dispatch.Offer {
	pieces, from := []dispatch.Offer{{Bus: p.Bus, MinOutput: p.MinOutput, MaxOutput: p.MaxOutput, Price: p.Linear, Slope: 2 * p.Quadratic}}, 0.0
	for _, k := range p.Kinks {
		if last := &pieces[len(pieces)-1]; k.At <= p.MinOutput {
			last.Price = k.Linear
		} else if k.At < p.MaxOutput && k.Linear != last.Price {
			last.MaxOutput, from = k.At-from, k.At
			pieces = append(pieces, dispatch.Offer{Bus: p.Bus, MaxOutput: p.MaxOutput - k.At, Price: k.Linear})
		}
	}
	return pieces
}

// computeOfferCost returns the cost of an output from an offer.
func computeOfferCost(o *dispatch.Offer, output float64) float64 {
	return output * (o.Price + o.Slope/2*output)
}

// computePowerBound returns more power than the grid's demand and finite limits could take or give. It
// replaces infinite limits.
func (g Grid) computePowerBound() float64 {
	bound := 1.0
	for _, loads := range g.Demand {
		bound = max(bound, floats.Norm(loads, 1))
	}
	addFinite := func(limits ...float64) {
		for _, limit := range limits {
			if !math.IsInf(limit, 0) {
				bound += math.Abs(limit)
			}
		}
	}
	for _, p := range slices.Concat(g.Plants, g.DispatchableLoads) {
		addFinite(p.MinOutput, p.MaxOutput)
	}
	for _, l := range g.DCLines {
		addFinite(l.MinFlow, l.MaxFlow, l.FixedLoss)
	}
	for _, l := range g.Lines {
		addFinite(l.Offset) // a phase shifter drives a loop flow
	}
	return 2 * bound
}

// clampLimits returns a copy of plants whose limits are within ±bound.
func clampLimits(plants []Plant, bound float64) []Plant {
	plants = slices.Clone(plants)
	for i, p := range plants {
		plants[i].MinOutput, plants[i].MaxOutput = max(p.MinOutput, -bound), min(p.MaxOutput, bound)
	}
	return plants
}
