package lq

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/tape"
)

// maxJacobianSize is the maximum number of profile entries for which a Jacobian is computed.
const maxJacobianSize = 400

// residualRounding is the norm below which a residual is rounding error.
const residualRounding = 1e-15

// Finder searches for equilibria and classifies their stability under gradient play. Close it after use.
type Finder struct {
	field   *field.Field
	game    *Game
	scales  []float64 // for each entry, the change that moves the closed loop by about 1
	moves   *tape.Var
	program *tape.Program
}

// NewEquilibriumFinder returns a finder, which is not safe for concurrent use.
func (g *Game) NewEquilibriumFinder() *Finder {
	opened, _ := field.Open(g, 0, 1, 1) // opening this game cannot fail
	f, a := &Finder{field: opened, game: g}, opened.Arena.(*arena)
	f.moves = a.batch.Var(f.field.ActionCount, a.batch.Number(0))
	f.program = a.batch.Record(func() {
		var moves []*tape.Value
		for _, c := range a.computeControls(f.field.LoadProfile(f.field.NewVector())) {
			moves, f.scales = append(moves, c.computeNewtonStep().Times(-1/c.computeGainScale(1))), append(f.scales, slices.Repeat([]float64{c.computeGainScale(1)}, c.size())...)
		}
		f.moves.Set(a.replaceIfUnstable(tape.Concat(moves...), math.NaN()))
	})
	return f
}

// Close releases the finder's resources.
func (f *Finder) Close() { f.field.Close() }

// computeResidual fills dst with the policy iteration step at z, in units of f.scales. It is zero at an
// equilibrium, and NaN where the system is unstable.
func (f *Finder) computeResidual(dst, z []float64) []float64 {
	f.field.LoadProfile(z)
	_ = f.program.Run(1, 1) // its calls return no error
	return f.moves.Array().ReadPlayer(dst, 0, 0)
}

// addScaled returns z + step × direction, with direction in units of f.scales.
func (f *Finder) addScaled(z []float64, step float64, direction []float64) []float64 {
	return floats.AddScaledTo(f.field.NewVector(), z, step, floats.MulTo(f.field.NewVector(), direction, f.scales))
}

// computeJacobian returns the central differences of a vector field at z, per unit of f.scales.
func (f *Finder) computeJacobian(of func(dst, z []float64) []float64, z []float64) *mat.Dense {
	jacobian := mat.NewDense(len(z), len(z), nil)
	// The step is a fraction of the stability margin, near the cube root of the rounding error.
	const relativeStep, minMargin = 1e-5, 1e-6
	step := relativeStep * max(1-f.game.SpectralRadius(f.field.SplitByPlayer(z)), minMargin)
	for k := range z {
		axis := f.field.NewVector()
		axis[k] = 1
		change := floats.SubTo(f.field.NewVector(), of(f.field.NewVector(), f.addScaled(z, step, axis)), of(f.field.NewVector(), f.addScaled(z, -step, axis)))
		jacobian.SetCol(k, floats.ScaleTo(change, 0.5/step, change))
	}
	return jacobian
}

// IteratePolicies runs damped simultaneous policy iteration from gains. It is cheap, and converges only to
// equilibria that are stable under it.
func (f *Finder) IteratePolicies(ctx context.Context, gains [][]float64) [][]float64 {
	const maxSteps, maxStalledSteps = 5000, 100
	z := f.field.Flatten(gains)
	best, minResidual, step := z, math.Inf(1), 1.0
	if len(gains) > 1 {
		step = 0.5 // simultaneous full steps may overshoot
	}
	move := f.computeResidual(f.field.NewVector(), z)
	for n, stalledSteps := 0, 0; n < maxSteps && stalledSteps < maxStalledSteps && minResidual > residualRounding && ctx.Err() == nil; n, stalledSteps = n+1, stalledSteps+1 {
		if size := floats.Norm(move, 2); size < minResidual {
			best, minResidual, stalledSteps = z, size, 0
		}
		next := f.addScaled(z, step, move)
		if nextMove := f.computeResidual(f.field.NewVector(), next); floats.HasNaN(nextMove) {
			step /= 2
		} else {
			z, move = next, nextMove
		}
	}
	return f.field.SplitByPlayer(best)
}

// RefineByNewton applies Newton's method to the coupled Riccati equations, which also finds equilibria that
// repel. It reports whether the gains that it returns solve them.
func (f *Finder) RefineByNewton(ctx context.Context, gains [][]float64) (refined [][]float64, solved bool) {
	const maxSteps, minLineSearchStep, tolerance = 60, 1e-3, 1e-9
	z := f.field.Flatten(gains)
	residual := f.computeResidual(f.field.NewVector(), z)
	size := floats.Norm(residual, 2)
	for n, moved := 0, true; moved && n < maxSteps && size > residualRounding && len(z) <= maxJacobianSize && ctx.Err() == nil; n++ {
		direction := mat.NewVecDense(len(z), nil)
		_ = direction.SolveVec(f.computeJacobian(f.computeResidual, z), mat.NewVecDense(len(z), residual)) // the line search rejects a bad direction
		moved = false
		for step := 1.0; step > minLineSearchStep && !moved; step /= 2 {
			next := f.addScaled(z, -step, direction.RawVector().Data)
			if nextResidual := f.computeResidual(f.field.NewVector(), next); floats.Norm(nextResidual, 2) < size {
				z, residual, size, moved = next, nextResidual, floats.Norm(nextResidual, 2), true
			}
		}
	}
	// Very large gains that cancel have a residual that falls like their inverse, but are not a solution.
	length, scale := 1+floats.Norm(floats.DivTo(f.field.NewVector(), z, f.scales), 2), 1+mat.Norm(f.game.a, 2)
	return f.field.SplitByPlayer(z), (size+residualRounding*length)*length <= tolerance*scale*scale
}

// IsSameProfile reports whether two profiles differ by no more than the error of a solution.
func (f *Finder) IsSameProfile(a, b [][]float64) bool {
	const tolerance = 1e-6 // in units of f.scales
	difference := floats.SubTo(f.field.NewVector(), f.field.Flatten(a), f.field.Flatten(b))
	return floats.Norm(floats.DivTo(difference, difference, f.scales), 2) < tolerance
}
