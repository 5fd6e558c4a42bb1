package tree

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Parameters of the path-following method. Distances are the largest change in the logarithm of a plan or the barrier.
const (
	initialStepSize, minStepSize, maxStepSize = 1, 1e-9, 3
	maxCorrectorSteps                         = 8
	maxDistanceFactor                         = 3    // a first correction above this multiple of the target suggests another branch
	correctionTolerance                       = 1e-4 // at which the corrector ends
	minTangentCosine                          = 0.8  // of the angle between consecutive tangents
	maxPathSteps                              = 20_000
	// The primal-dual method tries to finish when the sum of the products falls below finishingProductSum, and again
	// after each fall by finishingFactor.
	finishingProductSum, finishingFactor = 1e-2, 10
)

// path follows the points at which plan × slack = barrier × weight, from a large barrier to 0. For almost all weights
// they form a smooth curve, on which the barrier need not fall monotonically.
type path struct {
	*system
	weights        []float64
	targetDistance float64 // of a prediction from the path
	stepSize       float64
	position       pathPosition
	// orientation is the sign of the determinant where the barrier falls along the path.
	orientation bool
}

// pathPosition is a point with its barrier and its tangent, whose entries for the values are 0.
type pathPosition struct {
	point, tangent           []float64
	logBarrier, barrierSlope float64
}

// followPath follows the path for weights until the solver is done or the path is lost.
func (s *solver) followPath(ctx context.Context, weights []float64, targetDistance float64) {
	const barrierPerPlayer = 4 // makes the barrier dominate the utilities, so that the start is unique
	barrier := float64(barrierPerPlayer * len(s.Players))
	p := &path{system: s.system, weights: weights, targetDistance: targetDistance, stepSize: initialStepSize}
	p.position = pathPosition{point: p.computeCentre(weights, barrier), tangent: p.newVector(), logBarrier: math.Log(barrier), barrierSlope: -1}
	if _, isOnPath := p.correctPosition(ctx, &p.position, math.Inf(1)); !isOnPath {
		return
	}
	p.orientation = p.lu.HasPositiveDeterminant()
	p.position.orientTangent(true)
	nextFinish := finishingProductSum
	for step := 0; step < maxPathSteps && !s.isDone(ctx) && p.advancePosition(ctx); step++ {
		current := math.Exp(p.position.logBarrier)
		productSum := current * floats.Sum(weights)
		if productSum < minProductSum || current > 2*barrier {
			return
		}
		if productSum < nextFinish {
			slacks := p.computeSlacks(p.position.point, weights, current)
			s.offerPoint(p.position.point, slacks)
			s.iteratePrimalDual(ctx, p.position.point, slacks, weights)
			if nextFinish = productSum / finishingFactor; s.hasConverged() {
				return
			}
		}
	}
}

// advancePosition takes a step along the path, halving the step size as needed, and reports whether it succeeded.
func (p *path) advancePosition(ctx context.Context) bool {
	previous := p.position
	for ; p.stepSize > minStepSize && ctx.Err() == nil; p.stepSize /= 2 {
		next := previous
		next.point, next.tangent = slices.Clone(previous.point), slices.Clone(previous.tangent)
		p.movePosition(&next, previous.tangent, previous.barrierSlope, p.stepSize)
		predictorError, isOnPath := p.correctPosition(ctx, &next, maxDistanceFactor*p.targetDistance)
		if !isOnPath {
			continue
		}
		next.orientTangent(p.lu.HasPositiveDeterminant() == p.orientation)
		if next.multiplyTangent(previous.tangent, previous.barrierSlope) > minTangentCosine*next.computeTangentLength()*previous.computeTangentLength() {
			p.position, p.stepSize = next, min(p.stepSize*min(math.Sqrt(p.targetDistance/predictorError), 2), maxStepSize)
			return true
		}
	}
	return false
}

func (p *path) movePosition(position *pathPosition, step []float64, barrierStep, length float64) {
	for _, infoset := range p.infosets {
		for k := infoset.first; k < infoset.value; k++ {
			position.point[k] *= math.Exp(length * step[k])
		}
		position.point[infoset.value] += length * step[infoset.value]
	}
	position.logBarrier += length * barrierStep
}

// correctPosition moves position to the path by Newton's method, orthogonally to its tangent, and then sets the tangent
// to the derivative by the logarithm of the barrier. It fails unless each correction is at most half the previous one.
func (p *path) correctPosition(ctx context.Context, position *pathPosition, maxDistance float64) (firstDistance float64, isOnPath bool) {
	correction, derivative := p.newVector(), p.newVector()
	for iteration := range maxCorrectorSteps {
		slacks := p.computeSlacks(position.point, p.weights, math.Exp(position.logBarrier))
		if !p.linearize(ctx, position.point, slacks) || !p.solveStep(correction, slacks, 1) || !p.solveStep(derivative, slacks, 0) {
			return 0, false
		}
		barrierStep := -position.multiplyTangent(correction, 0) / position.multiplyTangent(derivative, 1)
		floats.AddScaled(correction, barrierStep, derivative)
		distance := math.Abs(barrierStep)
		for _, k := range p.sequences {
			distance = max(distance, math.Abs(correction[k]))
		}
		if !(distance <= max(maxDistance, correctionTolerance)) {
			return 0, false
		}
		if p.movePosition(position, correction, barrierStep, 1); iteration == 0 {
			firstDistance = distance
		}
		if maxDistance = distance / 2; distance <= correctionTolerance {
			for _, k := range p.sequences {
				position.tangent[k] = derivative[k]
			}
			position.barrierSlope = 1
			return firstDistance, true
		}
	}
	return 0, false
}

// orientTangent scales the tangent that correctPosition has set to a largest entry of 1, in the direction of travel.
func (p *pathPosition) orientTangent(isBarrierFalling bool) {
	if p.barrierSlope = 1 / max(floats.Norm(p.tangent, math.Inf(1)), 1); isBarrierFalling {
		p.barrierSlope = -p.barrierSlope
	}
	floats.Scale(p.barrierSlope, p.tangent)
}

// multiplyTangent returns the inner product of the tangent and a step.
func (p *pathPosition) multiplyTangent(step []float64, barrierStep float64) float64 {
	return floats.Dot(p.tangent, step) + p.barrierSlope*barrierStep
}

func (p *pathPosition) computeTangentLength() float64 {
	return math.Sqrt(p.multiplyTangent(p.tangent, p.barrierSlope))
}
