package routing

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// MaxClasses limits the driver classes of a game, each of which needs its own shortest-path searches.
const MaxClasses = 64

// ClassSpec describes drivers who have the same size of vehicle and the same costs.
type ClassSpec struct {
	Name   string
	Demand Demand
	// Share multiplies the demand. At 0 the class keeps its players, who add no traffic.
	Share float64
	// PCE is the passenger-car equivalent of one vehicle. Zero means 1.
	PCE float64
	// TollFactor and DistanceFactor replace the network's, unless they are nil. Fixed tolls, which are in units of
	// cost, are scaled by the ratio of TollFactor to the network's, or by TollFactor itself if that is 0.
	TollFactor, DistanceFactor *float64
}

// Class is a group of players: the pairs of Origins[First:End].
type Class struct {
	First, End int
	// Offsets has, by arc, what the class pays in addition to the arc's cost function. It is nil if all are 0.
	Offsets []float64

	name               string // empty in a game without classes
	firstPair, endPair int
	pce, tollWeight    float64
	travelOffsets      []float64 // Offsets without the fixed tolls
	unreachableTrips   float64   // that are left out
}

// ApplyOffsets returns the class's cost of each arc: costs itself, or else buffer, which it overwrites.
func (c *Class) ApplyOffsets(buffer, costs []float64) []float64 {
	if c.Offsets == nil {
		return costs
	}
	for a, offset := range c.Offsets {
		buffer[a] = max(costs[a]+offset, 0) // the sum may round to less than 0
	}
	return buffer
}

func (g *Game) hasClasses() bool { return g.Classes[0].name != "" }

func (g *Game) hasOffsets() bool {
	return slices.ContainsFunc(g.Classes, func(c Class) bool { return c.Offsets != nil })
}

// validateClasses returns an error for a number or a name that no game can have.
func validateClasses(n Network, specs []ClassSpec) error {
	if len(specs) == 0 || len(specs) > MaxClasses {
		return game.NewInputError("game.classes", "there must be from 1 to %d classes, not %d", MaxClasses, len(specs))
	}
	var err error
	requireNonNegative := func(key string, x *float64) {
		if x != nil && !(*x >= 0 && tape.IsFinite(*x)) && err == nil {
			err = game.NewInputError(key, "must be 0 or more, not %g", *x)
		}
	}
	requireNonNegative("game.toll_factor", &n.TollFactor)
	requireNonNegative("game.distance_factor", &n.DistanceFactor)
	for i, s := range specs {
		prefix := fmt.Sprintf("game.classes[%d].", i)
		if len(specs) > 1 && (s.Name == "" || slices.ContainsFunc(specs[:i], func(other ClassSpec) bool { return other.Name == s.Name })) {
			return game.NewInputError(prefix+"name", "each class needs a name of its own")
		}
		requireNonNegative(prefix+"share", &s.Share)
		requireNonNegative(prefix+"pce", &s.PCE)
		requireNonNegative(prefix+"toll_factor", s.TollFactor)
		requireNonNegative(prefix+"distance_factor", s.DistanceFactor)
	}
	return err
}

// newClass returns the class of spec, without its pairs. maxFlow is the total demand.
func (g *Game) newClass(n Network, spec ClassSpec, maxFlow float64) (Class, error) {
	c, own := Class{name: spec.Name, pce: cmp.Or(spec.PCE, 1), tollWeight: 1}, n
	if spec.TollFactor != nil {
		own.TollFactor, c.tollWeight = *spec.TollFactor, *spec.TollFactor/cmp.Or(n.TollFactor, 1)
	}
	if spec.DistanceFactor != nil {
		own.DistanceFactor = *spec.DistanceFactor
	}
	if own.TollFactor == n.TollFactor && own.DistanceFactor == n.DistanceFactor {
		return c, nil
	}
	offsets := make([]float64, len(g.Arcs))
	for a, i := range g.linkOf {
		costFunction, err := own.buildCostFunction(n.Links[i], maxFlow)
		if err != nil {
			return c, err
		}
		if offsets[a] = costFunction.Fixed - g.travelCosts[a].Fixed; offsets[a] != 0 {
			c.travelOffsets, c.Offsets = offsets, offsets
		}
	}
	return c, nil
}

// setFixedTolls sets the toll of each arc, or removes all if tolls is nil. g.CostFunctions must not be shared. It
// returns an arc whose cost is then negative for some class, or [NoArc].
func (g *Game) setFixedTolls(tolls []float64) (negativeArc int) {
	g.fixedTolls, g.Classes, negativeArc = tolls, slices.Clone(g.Classes), NoArc
	for a, toll := range tolls {
		g.CostFunctions[a].Fixed = g.travelCosts[a].Fixed + toll
	}
	for k := range g.Classes {
		c := &g.Classes[k]
		if c.Offsets = c.travelOffsets; tolls != nil && c.tollWeight != 1 {
			c.Offsets = make([]float64, len(tolls))
			copy(c.Offsets, c.travelOffsets)
			for a, toll := range tolls {
				c.Offsets[a] += float64((c.tollWeight - 1) * toll)
			}
		}
		for a, toll := range tolls {
			if toll < 0 && g.CostFunctions[a].Fixed+getOrZero(c.Offsets, a) < 0 {
				negativeArc = a
			}
		}
	}
	return negativeArc
}

// getOrZero returns values[index], or 0 if values is nil.
func getOrZero(values []float64, index int) float64 {
	if values == nil {
		return 0
	}
	return values[index]
}
