// Package localsearch moves one profile of a continuous game towards an equilibrium, by Newton steps on
// the gradients or by comparing payoffs on a lattice. It does not certify the result.
package localsearch

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// The initial proximal weights; see [NewtonSolver.FindStationaryPoint].
const (
	StrongProximalWeight = 3
	WeakProximalWeight   = 1e-9
)

// A NewtonSolver finds stationary points: those where no gradient points into the sets.
//
// It is the proximal point method, which converges in every monotone game. Each round penalises the
// distance from an anchor with a weight w, and solves that easier game by semismooth Newton steps on the normal map
//
//	(1 + w)(y - z) + w (z - anchor) - unit² F(z) = 0,  where z is the projection of y.
//
// The weight decreases after each success, so the last rounds are plain Newton steps.
type NewtonSolver struct {
	*field.Field
	gmresSolver
	isAffine bool
	// excessScales estimates the largest absolute value of each excess.
	excessScales []float64
	// Target, if positive, is a gain at which the search stops.
	Target float64
	// EvaluationsLeft is the remaining budget of evaluations of the game.
	EvaluationsLeft int
	// widthFraction is the fraction of the sets' widths that sets the scale of differences and tolerances.
	widthFraction float64

	proximalWeight float64
	anchor         []float64
	unit           []float64 // a length for each entry, in which its gradient changes at a rate near 1
	anchorNorm     float64   // in those units
	current, next  iterate
	step           []float64
	a, b, c        []float64 // scratch vectors
}

// An iterate is a point y, with its projection z, the gradient there, and the normal map in units.
type iterate struct {
	y, z, gradient, residual []float64
	norm                     float64
}

// NewNewtonSolver returns a solver for g, whose field is f.
func NewNewtonSolver(g game.Game, f *field.Field) *NewtonSolver {
	n := &NewtonSolver{
		Field: f, isAffine: len(f.Constraints) == 0 && game.ProveProperties(g, game.Affine, false).Holds, widthFraction: 1,
		excessScales: make([]float64, len(f.Constraints)),
		anchor:       f.NewVector(), unit: f.NewVector(), step: f.NewVector(), a: f.NewVector(), b: f.NewVector(), c: f.NewVector(),
	}
	for _, s := range []*iterate{&n.current, &n.next} {
		*s = iterate{y: f.NewVector(), z: f.NewVector(), gradient: f.NewVector(), residual: f.NewVector()}
	}
	for i := range uint64(2) {
		for k, excess := range f.ComputeGradient(n.a, f.SamplePoint(random.Seed(i)))[f.ActionCount:] {
			n.excessScales[k] = max(n.excessScales[k], math.Abs(excess))
		}
	}
	return n
}

// FindStationaryPoint moves z towards a stationary point, and reports whether it reached one to within
// rounding. A large proximalWeight follows the gradients at first, and a small one may find unstable points
// too. It stops early if it meets Target.
func (n *NewtonSolver) FindStationaryPoint(ctx context.Context, z []float64, proximalWeight float64) bool {
	const rounds, minWeight, maxWeight = 400, 1e-13, 1e5
	const rounding, noise = 0x1p-52, 1e-10
	defer func() { copy(z, n.anchor) }()
	n.proximalWeight = proximalWeight
	copy(n.anchor, z)
	normal := n.NewVector() // the part of the gradient that is normal to the sets
	for round, moved := 0, true; round < rounds && n.proximalWeight < maxWeight && n.EvaluationsLeft > 0 && ctx.Err() == nil; round++ {
		if round == 0 || moved && !n.isAffine {
			n.chooseScalingUnits(n.anchor)
		}
		n.updateAnchorNorm(n.anchor)
		for i, u := range n.unit {
			n.current.y[i] = n.anchor[i] + normal[i]*u*u/(1+n.proximalWeight)
		}
		n.evaluateNormalMap(&n.current)
		start, size := n.current.norm, n.anchorNorm+n.computeScaledNorm(floats.SubTo(n.a, n.current.y, n.current.z))
		if !tape.IsFinite(start) || n.MeetsTarget(n.anchor, n.current.gradient) {
			return false
		} else if start <= rounding*size {
			return true
		}
		if moved = n.solveSubproblem(ctx, max(start/20, rounding*size)); !moved {
			if start <= noise*size {
				return true
			}
			n.proximalWeight *= 8
			continue
		}
		for i, u := range n.unit {
			normal[i] = (n.current.y[i] - n.current.z[i]) * (1 + n.proximalWeight) / (u * u)
		}
		copy(n.anchor, n.current.z)
		n.proximalWeight = max(n.proximalWeight/10, minWeight)
	}
	return false
}

func (n *NewtonSolver) evaluateNormalMap(s *iterate) {
	n.EvaluationsLeft--
	n.ComputeGradient(s.gradient, n.Project(s.z, s.y))
	for i, u := range n.unit {
		s.residual[i] = ((1+n.proximalWeight)*(s.y[i]-s.z[i])+n.proximalWeight*(s.z[i]-n.anchor[i]))/u - u*s.gradient[i]
	}
	s.norm = computeNorm(s.residual)
}

// solveSubproblem takes Newton steps until the residual is at most target. A few steps may increase it,
// since one that changes the active bounds often must.
func (n *NewtonSolver) solveSubproblem(ctx context.Context, target float64) bool {
	const steps, halvings, maxIncreases = 16, 12, 5
	lowest, increaseCount := n.current.norm, 0
	for range steps {
		clear(n.step)
		if !n.solveLinearSystem(n.step, floats.ScaleTo(n.next.residual, -1, n.current.residual), min(n.current.norm/100, target/2), n.multiplyJacobian) || ctx.Err() != nil {
			return false
		}
		floats.Mul(n.step, n.unit)
		for halved := 0; ; halved++ {
			floats.AddScaledTo(n.next.y, n.current.y, math.Ldexp(1, -halved), n.step)
			if n.evaluateNormalMap(&n.next); n.next.norm < n.current.norm || increaseCount < maxIncreases && tape.IsFinite(n.next.norm) {
				break
			} else if halved == halvings {
				return false
			}
		}
		if n.current, n.next = n.next, n.current; n.current.norm <= target {
			return true
		} else if n.current.norm >= lowest {
			increaseCount++
		}
		lowest = min(lowest, n.current.norm)
	}
	return false
}

// multiplyJacobian applies the derivative of the normal map. The game's part is a finite difference.
func (n *NewtonSolver) multiplyJacobian(dst, v []float64) bool {
	direction := floats.MulTo(n.a, v, n.unit)
	move := n.DifferentiateProjection(n.b, n.current.y, direction)
	h := n.anchorNorm / max(n.computeScaledNorm(move), 1e-100)
	if !n.isAffine {
		h *= 1e-7
	}
	for range 4 {
		n.EvaluationsLeft--
		n.ComputeGradient(n.c, floats.AddScaledTo(n.c, n.current.z, h, move))
		for i, u := range n.unit {
			dst[i] = ((1+n.proximalWeight)*direction[i]-move[i])/u - u*(n.c[i]-n.current.gradient[i])/h
		}
		if tape.IsFinite(floats.Sum(dst)) {
			return n.EvaluationsLeft > 0
		}
		h /= 100 // it left the domain
	}
	return false
}

func (n *NewtonSolver) computeScaledNorm(v []float64) float64 {
	squares := 0.0
	for i, u := range n.unit {
		squares += (v[i] / u) * (v[i] / u)
	}
	return math.Sqrt(squares)
}

// chooseScalingUnits perturbs the actions at z, and sets each unit from the change in the gradients and the
// excesses.
func (n *NewtonSolver) chooseScalingUnits(z []float64) {
	const perturbationCount, relativeStep, minCurvature = 4, 1e-7, 1e-2
	gradient, squares := n.ComputeGradient(n.next.gradient, z), n.next.residual
	perturb := func(scales []float64, stepSize float64) {
		clear(squares)
		for index := range uint64(perturbationCount) {
			copy(n.a, z)
			// Opposite perturbations come in pairs, so that an action on a bound moves in one of them.
			for i, key, sign := 0, random.Seed(index/2), float64(index%2)*2-1; i < n.ActionCount; i++ {
				u := key.With(uint64(i)).Uniform() - 0.5
				n.a[i] += sign * stepSize * scales[i] * (u + math.Copysign(0.75, u))
			}
			change := n.ProjectTangent(n.b, floats.SubTo(n.b, n.ComputeGradient(n.b, n.Project(n.a, n.a)), gradient))
			for i, x := range change {
				if tape.IsFinite(x) {
					squares[i] += (x / stepSize) * (x / stepSize) / perturbationCount
				}
			}
		}
	}
	perturb(n.Width, relativeStep*n.widthFraction)
	for i, x := range n.ProjectTangent(n.b, gradient)[:n.ActionCount] {
		squares[i] += (minCurvature * x / n.widthFraction) * (minCurvature * x / n.widthFraction)
	}
	n.SumStepGroups(squares, squares)
	pooled, widest := n.SumStepGroups(n.b, slices.Repeat([]float64{1}, len(z))), 0.0
	for i, width := range n.Width[:n.ActionCount] {
		n.unit[i] = replaceInvalidScale(math.Sqrt(width / math.Sqrt(squares[i]/pooled[i])))
		widest = max(widest, n.widthFraction*width/n.unit[i])
	}
	if len(n.Constraints) > 0 {
		perturb(n.unit, relativeStep*replaceInvalidScale(widest))
		for i := n.ActionCount; i < len(z); i++ {
			n.unit[i] = replaceInvalidScale(1 / math.Sqrt(squares[i]))
		}
	}
}

// updateAnchorNorm sets anchorNorm from z. Near zero it is a small fraction of the widths.
func (n *NewtonSolver) updateAnchorNorm(z []float64) {
	for i, width := range n.Width {
		n.c[i] = math.Abs(z[i]) + 1e-6*n.widthFraction*width
	}
	n.anchorNorm = replaceInvalidScale(n.computeScaledNorm(n.c))
}

// replaceInvalidScale returns scale if it is positive and finite, and otherwise 1.
func replaceInvalidScale(scale float64) float64 {
	if scale > 0 && tape.IsFinite(scale) {
		return scale
	}
	return 1
}
