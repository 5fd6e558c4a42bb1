package traffic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// newtonSystem holds the equations of a Newton step for all segment pairs that have flow on both segments.
type newtonSystem struct {
	pairs    []*segmentPair
	savings  []float64 // of moving a trip from the first segment to the second
	diagonal []float64
	// damping is added to the diagonal. It is inversely proportional to the movable flow, so that few steps are
	// truncated for lack of flow.
	damping []float64
	slopes  []float64 // by arc
	change  arcFlows
}

// takeJointStep shifts flow on all segment pairs simultaneously. Where pairs share steep arcs, each alone can
// shift little, and only a joint step finds the shifts that cancel on those arcs.
func (a *assignment) takeJointStep() {
	const minIterations = 20 // fewer achieve no more than a pass over the pairs
	maxIterations := a.limitJointIterations()
	if maxIterations < minIterations {
		return
	}
	s := a.buildNewtonSystem()
	if s == nil {
		return
	}
	steps := s.solveSteps(maxIterations)
	clear(s.change)
	for i, pair := range s.pairs {
		from, to := pair.orientSegments(steps[i])
		s.change.shiftFlow(from, to, a.shiftOriginFlows(pair.origins, from, to, math.Abs(steps[i])))
	}
	floats.Add(a.flows, s.change)
	a.recomputeCosts()
}

// limitJointIterations returns the number of conjugate-gradient iterations that take about as long as the searches of
// a sweep, or a negligible time.
func (a *assignment) limitJointIterations() int {
	const maxIterations, negligibleArcCount = 300, 1 << 23
	arcCount := 1
	for _, pair := range a.segmentPairs.all {
		arcCount += len(pair.first) + len(pair.second)
	}
	return min(max(len(a.origins)*len(a.Arcs), negligibleArcCount)/arcCount, maxIterations)
}

// adjustDamping is called after each sweep. A truncated joint step may increase the gap, so the damping grows
// while sweeps do not lower it. That leaves the single-pair steps, which always make progress.
func (a *assignment) adjustDamping(gapDecreased bool) {
	const (
		minDamping, maxDamping = 0.1, 1e12
		dampingGrowth          = 8 // faster than it decays, so that a harmful step is soon suppressed
	)
	if gapDecreased {
		a.dampingFactor = max(a.dampingFactor/2, minDamping)
	} else {
		a.dampingFactor = min(a.dampingFactor*dampingGrowth, maxDamping)
	}
}

// buildNewtonSystem returns the system of the current flows, or nil if no pair has a cost difference.
func (a *assignment) buildNewtonSystem() *newtonSystem {
	s := &newtonSystem{slopes: a.slopes, change: make(arcFlows, len(a.Arcs))}
	var squares, totalMovableFlow float64
	for _, pair := range a.segmentPairs.all {
		first, _ := a.sumAvailableFlow(pair.origins, pair.first, math.Inf(1))
		second, _ := a.sumAvailableFlow(pair.origins, pair.second, first)
		if movableFlow := min(first, second); movableFlow > a.flowTolerance {
			saving, slope := a.compareSegments(pair.first, pair.second, pair.offset)
			s.pairs, s.savings, s.diagonal, s.damping = append(s.pairs, pair), append(s.savings, saving), append(s.diagonal, slope), append(s.damping, 1/movableFlow)
			squares, totalMovableFlow = squares+movableFlow*saving*saving, totalMovableFlow+movableFlow
		}
	}
	if squares == 0 {
		return nil
	}
	floats.Scale(a.dampingFactor*math.Sqrt(squares/totalMovableFlow), s.damping)
	floats.Add(s.diagonal, s.damping)
	return s
}

// solveSteps returns the step of each pair, by conjugate gradients with a diagonal preconditioner.
func (s *newtonSystem) solveSteps(maxIterations int) []float64 {
	const tolerance = 1e-2 // on the squared residual; an inexact Newton step suffices
	n := len(s.pairs)
	steps, direction, product, residual := make([]float64, n), make([]float64, n), make([]float64, n), slices.Clone(s.savings)
	floats.DivTo(direction, residual, s.diagonal)
	squaredNorm := floats.Dot(residual, direction)
	for i, threshold := 0, tolerance*squaredNorm; i < maxIterations && squaredNorm > threshold; i++ {
		s.applyMatrix(product, direction)
		length := squaredNorm / floats.Dot(direction, product)
		if !(length > 0 && length < math.Inf(1)) {
			break
		}
		floats.AddScaled(steps, length, direction)
		floats.AddScaled(residual, -length, product)
		scaled, previousNorm := floats.DivTo(product, residual, s.diagonal), squaredNorm
		squaredNorm = floats.Dot(residual, scaled)
		floats.AddScaledTo(direction, scaled, squaredNorm/previousNorm, direction)
	}
	return steps
}

// applyMatrix sets product to the decrease in each pair's saving that steps cause.
func (s *newtonSystem) applyMatrix(product, steps []float64) {
	clear(s.change)
	for i, pair := range s.pairs {
		s.change.shiftFlow(pair.first, pair.second, steps[i])
	}
	floats.Mul(s.change, s.slopes)
	for i, pair := range s.pairs {
		product[i] = s.damping[i]*steps[i] + s.change.sumSegment(pair.second) - s.change.sumSegment(pair.first)
	}
}
