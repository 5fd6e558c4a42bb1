package bayesian

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A pathTracer follows logit equilibria from uniform play towards infinite precision, where they are Bayes–Nash
// equilibria. It steps along the path's arc length, so it passes the turns at which the precision falls.
type pathTracer struct {
	*logitSystem
	targetGap, initialPrecision float64
	maxEvaluations              int

	best    *point
	bestGap float64
}

// tracePath follows the path of the system's prior until the gap meets its target, or the path is lost.
func (t *pathTracer) tracePath(ctx context.Context) {
	const (
		initialStep, minStep = 0.5, 1e-7
		// A step may multiply the precision by at most 1 + maxGrowth, and divide it by at most 2.
		maxGrowth = 3
		// minCosine limits the turn of the tangent in one step, so that the step does not jump to another path.
		minCosine = 0.7
	)
	tangent := direction{t.newVector(), 1}
	current, _ := t.correctPoint(t.newPoint(slices.Clone(t.prior), t.initialPrecision), tangent)
	if current == nil {
		return
	}
	tangent, _ = t.computeTangent(current, tangent)
	for step := initialStep; step > minStep && t.bestGap > t.targetGap && t.evaluationCount < t.maxEvaluations && ctx.Err() == nil; {
		step = min(step, max(maxGrowth/tangent.precision, -0.5/tangent.precision))
		next, iterationCount := t.correctPoint(t.movePoint(current, tangent, step), tangent)
		if next == nil {
			step /= 2
			continue
		}
		nextTangent, cosine := t.computeTangent(next, tangent)
		if !(cosine >= minCosine) {
			step /= 2
			continue
		}
		if current, tangent = next, nextTangent; current.precision < t.initialPrecision/2 { // it has jumped to the way back
			return
		}
		step *= [...]float64{2, 2, 1.5, 1.1, 0.7}[min(iterationCount, 4)]
	}
}

func (t *pathTracer) movePoint(p *point, d direction, step float64) *point {
	return t.newPoint(floats.AddScaledTo(t.newVector(), p.scores, step, d.scores), p.precision*(1+step*d.precision))
}

// computeTangent returns the unit tangent at p that continues previous, and the cosine of the angle between the two.
func (t *pathTracer) computeTangent(p *point, previous direction) (tangent direction, cosine float64) {
	tangent, isSolved := t.linearize(p).solveDirection(t.newVector(), previous, 1)
	if !isSolved {
		return previous, 0
	}
	norm := math.Sqrt(t.computeInnerProduct(p, tangent, tangent))
	floats.Scale(1/norm, tangent.scores)
	tangent.precision /= norm
	return tangent, 1 / norm / math.Sqrt(t.computeInnerProduct(p, previous, previous))
}

// correctPoint returns the solution that Newton's method reaches from p at right angles to tangent, or nil.
func (t *pathTracer) correctPoint(p *point, tangent direction) (solution *point, iterationCount int) {
	const tolerance, maxIterations, maxContraction = 1e-3, 8, 0.8
	for maxLength := 1.0; iterationCount < maxIterations; iterationCount++ {
		if gap := t.computeGap(p); gap < t.bestGap {
			t.best, t.bestGap = p, gap
		}
		if t.computeResidual(p) <= tolerance {
			return p, iterationCount
		}
		d, isSolved := t.linearize(p).solveDirection(floats.SubTo(t.newVector(), p.targets, p.scores), tangent, 0)
		length := math.Sqrt(t.computeInnerProduct(p, d, d))
		if !isSolved || !(length <= maxLength) {
			break
		}
		p, maxLength = t.movePoint(p, d, 1), max(maxContraction*length, tolerance)
	}
	return nil, iterationCount
}
