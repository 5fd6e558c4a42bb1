// Package routing implements traffic routing games on a road network.
//
// The trips between an origin and a destination are one player, which splits them over routes and observes each
// route's cost. Traffic is nonatomic: no single trip changes a cost, so the equilibrium is Wardrop's, in which
// every used route is a shortest one.
package routing

import (
	"fmt"
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
)

// Network is a set of one-way links. At a given flow a link costs
//
//	FreeFlowTime × (1 + B × (flow/Capacity)^Power) + TollFactor × Toll + DistanceFactor × Length.
type Network struct {
	Links []Link
	// A route may start or end at a node numbered below FirstThruNode, but not pass through it.
	FirstThruNode              int
	TollFactor, DistanceFactor float64
	// Centroids has further nodes that a route may not pass through, and Zones the nodes of each zone. Both may be nil.
	Centroids map[int]bool
	Zones     map[int][]int
	// IsModelTable says that the file is a table of GMNS or AequilibraE, whose node table completes it.
	IsModelTable bool
	// SkipsUnreachable leaves out the trips that have no route, which are otherwise an error.
	SkipsUnreachable bool
	Coordinates      []NodeCoordinates // for a map; it may be empty
	File             string            // for errors; it may be empty
	// Notices lists the input that the reader ignored or found suspect.
	Notices []string
}

// Link is a road in one direction. It is closed if its time is infinite, or if it has no capacity
// and B is positive.
type Link struct {
	From, To                                       int
	Capacity, Length, FreeFlowTime, B, Power, Toll float64
	Line                                           int // in the network's file
	// ID is the link_id of a GMNS or AequilibraE table. IsReversed marks the direction opposite to that of its row.
	ID         string
	IsReversed bool
}

// Demand is a table of trips.
type Demand struct {
	Trips []Trips
	// ByZone says that the trips name zones instead of nodes, if the network has zones.
	ByZone bool
	File   string // for errors; it may be empty
	// Notices lists the input that the reader ignored or found suspect.
	Notices []string
}

// Trips is the flow from one node to another. Trips that end where they start use no link.
type Trips struct {
	From, To int
	Flow     float64
	Line     int // in the demand's file
}

func (l Link) isClosed() bool { return math.IsInf(l.FreeFlowTime, 1) || l.Capacity == 0 && l.B > 0 }

func (n Network) newLinkError(l Link, format string, args ...any) error {
	return newInputError("game.network", n.File, l.Line, "the link from %d to %d %s", l.From, l.To, fmt.Sprintf(format, args...))
}

func (d Demand) newTripsError(t Trips, format string, args ...any) error {
	return newInputError("game.trips", d.File, t.Line, "the trips from %d to %d %s", t.From, t.To, fmt.Sprintf(format, args...))
}

// newInputError returns an error at line of file or, if file is empty, at the experiment key.
func newInputError(key, file string, line int, format string, args ...any) error {
	if file == "" {
		return game.NewInputError(key, format, args...)
	}
	return source.Position{File: file, Line: line}.Errorf(format, args...)
}

// maxCost limits a link's cost. Learners sum the squares of route costs, which must not overflow.
const maxCost = 1e140

// buildCostFunction returns the cost function of the open link l, which must stay finite up to maxFlow.
func (n Network) buildCostFunction(l Link, maxFlow float64) (CostFunction, error) {
	for i, x := range []float64{l.Capacity, l.Length, l.FreeFlowTime, l.B, l.Power} {
		if !(x >= 0) {
			return CostFunction{}, n.newLinkError(l, "has a %s of %g, which must be 0 or more", linkColumns[2+i], x)
		}
	}
	c := CostFunction{Fixed: l.FreeFlowTime, Power: 1}
	for _, part := range [][2]float64{{n.TollFactor, l.Toll}, {n.DistanceFactor, l.Length}} {
		if part[0] != 0 {
			c.Fixed += part[0] * part[1]
		}
	}
	if coefficient := l.FreeFlowTime * l.B; l.Power == 0 {
		c.Fixed += coefficient
	} else if coefficient != 0 {
		c.Coefficient, c.InverseCapacity, c.Power = coefficient, 1/l.Capacity, l.Power
	}
	if c.Fixed < 0 {
		return c, n.newLinkError(l, "costs %g at zero flow; a cost must be 0 or more", c.Fixed)
	} else if cost := c.Cost(maxFlow); !(cost*max(maxFlow, 1) < maxCost) {
		return c, n.newLinkError(l, "would cost %g if all %g trips took it, which would overflow the computation", cost, maxFlow)
	}
	return c, nil
}

// explainUnreachable returns the likely reason why t has no route, as the suffix of an error message.
func (n Network) explainUnreachable(t Trips) string {
	for _, l := range n.Links {
		if l.isClosed() && (l.From == t.From || l.To == t.To) {
			return fmt.Sprintf("; the link from %d to %d is closed, because it has an infinite time or no capacity", l.From, l.To)
		}
	}
	if n.FirstThruNode > 1 {
		return fmt.Sprintf("; links go one way, and routes may not pass through nodes below the first thru node, %d", n.FirstThruNode)
	}
	if len(n.Centroids) > 0 {
		return "; links go one way, and routes may not pass through centroids unless first_thru_node is 0"
	}
	return "; links go one way"
}
