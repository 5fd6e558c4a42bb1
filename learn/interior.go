package learn

import "example.com/settle.git/tape"

const (
	// maxBoundaryShare is the share of the distance to the boundary that one step may cover, together
	// with the steps whose signals are in transit. Near a pole, a gradient holds for about that far.
	maxBoundaryShare = 0.5
	// A component stops approaching its bound at minRelativeDistance times its own magnitude, before
	// rounding lands on the bound, plus minWidthDistance times the set's width, before underflow does.
	minRelativeDistance = 0x1p-52
	minWidthDistance    = 1e-30
)

// ProjectStep records the point nearest to target that a step from origin may reach. That is the
// projection on the set, or with StaysInterior on the set shrunk towards origin, so that the step
// approaches the boundary geometrically and never lands on it.
func (s Seat) ProjectStep(target, origin *tape.Value, o Outcome) *tape.Value {
	return s.projectTowards(target, origin, s.ComputePendingUpdateCount(o).Plus(1))
}

// ProjectOffset is [Seat.ProjectStep] for an offset from origin that does not add up over the rounds.
func (s Seat) ProjectOffset(target, origin *tape.Value) *tape.Value {
	return s.projectTowards(target, origin, origin.Batch().Number(1))
}

func (s Seat) projectTowards(target, origin, stepCount *tape.Value) *tape.Value {
	if !s.StaysInterior {
		return s.Set.Nearest(target)
	}
	magnification := stepCount.Times(1 / maxBoundaryShare)
	step := s.Set.Nearest(origin.Add(target.Sub(origin).Mul(magnification))).Sub(origin)
	return tape.Where(step.Abs().LessEqual(s.computeMinDistance(origin)), origin, origin.Add(step.Mul(magnification.Reciprocal())))
}

// SnapToBounds records moving to their bounds the components that [Seat.ProjectStep] stopped just short of them.
func (s Seat) SnapToBounds(point *tape.Value) *tape.Value {
	if !s.StaysInterior {
		return point
	}
	low, high := s.Set.Bounds()
	distance := s.computeMinDistance(point)
	return tape.Where(point.Sub(low).LessEqual(distance), low, tape.Where(high.Sub(point).LessEqual(distance), high, point))
}

func (s Seat) computeMinDistance(point *tape.Value) *tape.Value {
	return point.Abs().Times(minRelativeDistance).Add(s.Set.Width().Times(minWidthDistance))
}
