// Package space describes the convex sets that players choose their actions from.
package space

import (
	"fmt"
	"slices"

	"example.com/settle.git/tape"
)

// A Factor is the set of one named action, for each player of a crowd. Its methods record their
// work on the tape, and take and return vectors of its size unless they say otherwise.
type Factor interface {
	Size() int
	// Project returns the nearest point of the set. normalized is point translated along the directions that
	// the projection ignores, so that a score that accumulates indefinitely stays bounded.
	Project(point *tape.Value) (nearest, normalized *tape.Value)
	// ProjectionDerivative returns the directional derivative of the projection at point.
	ProjectionDerivative(point, direction *tape.Value) *tape.Value
	// MaxLinearGain returns the maximum of ⟨direction, y - from⟩ over the set's points y: a scalar.
	MaxLinearGain(direction, from *tape.Value) *tape.Value
	// ProjectTangent removes the part of a direction that leaves the set's affine hull.
	ProjectTangent(direction *tape.Value) *tape.Value
	// SumCoupledComponents sums v over the components that the projection couples, which must share a step size.
	// It returns a scalar if that is all of them.
	SumCoupledComponents(v *tape.Value) *tape.Value
	// Width is the set's extent in each group of coupled components, to within a small factor.
	Width() *tape.Value
	// Bounds returns the smallest box around the set.
	Bounds() (low, high *tape.Value)
	// Centre returns a point well inside the set.
	Centre() *tape.Value
}

// Set is the action set of each player of a crowd: a product of factors, whose components are concatenated. It
// is itself a [Factor].
type Set struct {
	Crowd   *tape.Crowd
	Factors []Factor
}

// Product returns the set of a crowd whose players each choose a point of every factor.
func Product(c *tape.Crowd, factors ...Factor) *Set { return &Set{c, factors} }

// Size returns the number of components of an action.
func (s *Set) Size() int {
	size := 0
	for _, f := range s.Factors {
		size += f.Size()
	}
	return size
}

// IsContinuous reports whether the set holds bounded numbers alone, and no mixed strategy, policy or gain.
func (s *Set) IsContinuous() bool {
	for _, f := range s.Factors {
		switch f.(type) {
		case Simplex, *ByType, *Policy, *Behavior, ControllerGain:
			return false
		}
	}
	return true
}

// IsBounded reports whether the set holds no gain.
func (s *Set) IsBounded() bool {
	return !slices.ContainsFunc(s.Factors, func(f Factor) bool {
		_, isGain := f.(ControllerGain)
		return isGain
	})
}

// NearestInside projects point on the set shrunk towards its centre by shrinkFraction, which is below 1 and
// has a component for each group of coupled components.
func (s *Set) NearestInside(point, shrinkFraction *tape.Value) *tape.Value {
	centre, scale := s.Centre(), shrinkFraction.Not()
	return centre.Add(s.Nearest(centre.Add(point.Sub(centre).Div(scale))).Sub(centre).Mul(scale))
}

// Var returns a variable that holds an action for each player.
func (s *Set) Var(initial *tape.Value) *tape.Var { return s.Crowd.Var(s.Size(), initial) }

// SampleChoice records the index of a choice, drawn from a mixed strategy. The queries of a round are independent.
func (s *Set) SampleChoice(strategy *tape.Value, query int) *tape.Value {
	return strategy.SampleIndex(s.Crowd.Draws(fmt.Sprint("choice ", query), 1).Uniform())
}

// SplitByFactor returns each factor's part of v.
func (s *Set) SplitByFactor(v *tape.Value) []*tape.Value {
	parts, from := make([]*tape.Value, len(s.Factors)), 0
	v = v.Repeat(s.Size())
	for i, f := range s.Factors {
		parts[i] = v.Slice(from, f.Size())
		from += f.Size()
	}
	return parts
}

// JoinFactors concatenates a part for each factor. A single factor's part may stay a scalar.
func (s *Set) JoinFactors(part func(i int, f Factor) *tape.Value) *tape.Value {
	if len(s.Factors) == 1 {
		return part(0, s.Factors[0])
	}
	parts := make([]*tape.Value, len(s.Factors))
	for i, f := range s.Factors {
		parts[i] = part(i, f).Repeat(f.Size())
	}
	return tape.Concat(parts...)
}

// MapFactors applies a function to each factor and its part of v, and joins the results.
func (s *Set) MapFactors(v *tape.Value, apply func(f Factor, part *tape.Value) *tape.Value) *tape.Value {
	parts := s.SplitByFactor(v)
	return s.JoinFactors(func(i int, f Factor) *tape.Value { return apply(f, parts[i]) })
}

// Nearest returns the point of the set nearest to the given one.
func (s *Set) Nearest(point *tape.Value) *tape.Value {
	nearest, _ := s.Project(point)
	return nearest
}

// Project implements [Factor].
func (s *Set) Project(point *tape.Value) (nearest, normalized *tape.Value) {
	parts := s.SplitByFactor(point)
	nearest = s.JoinFactors(func(i int, f Factor) (part *tape.Value) {
		part, parts[i] = f.Project(parts[i])
		return part
	})
	return nearest, tape.Concat(parts...)
}

// MaxLinearGain implements [Factor].
func (s *Set) MaxLinearGain(direction, from *tape.Value) *tape.Value {
	gain, directions, origins := direction.Batch().Number(0), s.SplitByFactor(direction), s.SplitByFactor(from)
	for i, f := range s.Factors {
		gain = gain.Add(f.MaxLinearGain(directions[i], origins[i]))
	}
	return gain
}

// ProjectTangent implements [Factor].
func (s *Set) ProjectTangent(direction *tape.Value) *tape.Value {
	return s.MapFactors(direction, Factor.ProjectTangent)
}

// SumCoupledComponents implements [Factor].
func (s *Set) SumCoupledComponents(v *tape.Value) *tape.Value {
	return s.MapFactors(v, Factor.SumCoupledComponents)
}

// Width implements [Factor].
func (s *Set) Width() *tape.Value {
	return s.JoinFactors(func(_ int, f Factor) *tape.Value { return f.Width() })
}

// Centre implements [Factor].
func (s *Set) Centre() *tape.Value {
	return s.JoinFactors(func(_ int, f Factor) *tape.Value { return f.Centre() })
}

// Bounds implements [Factor].
func (s *Set) Bounds() (low, high *tape.Value) {
	highs := make([]*tape.Value, len(s.Factors))
	low = s.JoinFactors(func(i int, f Factor) (low *tape.Value) {
		low, highs[i] = f.Bounds()
		return low
	})
	return low, s.JoinFactors(func(i int, _ Factor) *tape.Value { return highs[i] })
}
