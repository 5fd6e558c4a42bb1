package certify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// A maxCurvature is the maximum of ⟨v, J v⟩ over the unit vectors v of a subspace, where J is the
// Jacobian of the players' gradients at some profile.
type maxCurvature struct {
	value float64
	// relative has the same sign, and is near 1 in size unless it is below the rounding error of J.
	relative   float64
	direction  []float64
	isComplete bool // the entire subspace was searched, and J was finite
}

// A subspace is given by a projection on it, which may work in place.
type subspace func(v []float64) []float64

func (c *checker) projectOnAffineHull(v []float64) []float64 { return c.ProjectTangent(v, v) }

// computeTangentGradient returns the players' gradients along their sets, with no prices.
func (c *checker) computeTangentGradient(z []float64) []float64 {
	gradient := c.ComputeGradient(c.NewVector(), z)
	clear(gradient[c.ActionCount:])
	return c.projectOnAffineHull(gradient)
}

// moveAlongDirection returns z moved in direction by fraction of the sets' widths, and the multiple of direction that
// it added.
func (c *checker) moveAlongDirection(z, direction []float64, fraction float64) (moved []float64, step float64) {
	maxRelativeComponent := math.SmallestNonzeroFloat64
	for i, width := range c.Width {
		if width > 0 {
			maxRelativeComponent = max(maxRelativeComponent, math.Abs(direction[i])/width)
		}
	}
	return floats.AddScaledTo(c.NewVector(), z, fraction/maxRelativeComponent, direction), fraction / maxRelativeComponent
}

// computeMaxCurvature takes finite differences over fraction of the widths. It searches the entire subspace
// if there are at most maxDenseSize entries. Otherwise it builds a Krylov subspace from the direction in
// which all entries move together, which suffices for a family that interacts through a few sums.
func (c *checker) computeMaxCurvature(z []float64, project subspace, fraction float64, maxDenseSize int) maxCurvature {
	const krylovSteps = 16
	const minResidual = 1e-8 // of a vector's norm; a smaller remainder after orthogonalisation is rounding error
	var basis, products [][]float64
	extend := func(v []float64) bool {
		before := floats.Norm(v, 2)
		v = project(v)
		for range 2 {
			for _, u := range basis {
				floats.AddScaled(v, -floats.Dot(u, v), u)
			}
		}
		size := floats.Norm(v, 2)
		if !(size > minResidual*before) {
			return false
		}
		floats.Scale(1/size, v)
		forward, step := c.moveAlongDirection(z, v, fraction)
		product := floats.SubTo(forward, c.computeTangentGradient(forward), c.computeTangentGradient(floats.AddScaledTo(c.NewVector(), z, -step, v)))
		basis, products = append(basis, v), append(products, floats.ScaleTo(product, 0.5/step, product))
		return true
	}
	isComplete := c.ActionCount <= maxDenseSize
	for i := 0; isComplete && i < c.ActionCount; i++ {
		v := c.NewVector()
		v[i] = 1
		extend(v)
	}
	for i, isExtended := 0, !isComplete && extend(slices.Clone(c.Width)); !isComplete && i < krylovSteps; i++ {
		if isExtended = isExtended && i != krylovSteps/2 && extend(slices.Clone(products[len(products)-1])); !isExtended {
			isExtended = extend(floats.SubTo(c.NewVector(), c.sampleProfile(), c.Centre))
		}
	}
	return c.solveCurvatureEigenproblem(basis, products, isComplete)
}

func (c *checker) solveCurvatureEigenproblem(basis, products [][]float64, isComplete bool) maxCurvature {
	n := len(basis)
	if n == 0 {
		return maxCurvature{value: math.Inf(-1), relative: -1, direction: c.NewVector(), isComplete: isComplete}
	}
	jacobian, scale := mat.NewDense(n, n, nil), slices.Repeat([]float64{math.SmallestNonzeroFloat64}, n)
	for i, u := range basis {
		for j, product := range products {
			jacobian.Set(i, j, floats.Dot(u, product))
			size := math.Abs(jacobian.At(i, j))
			scale[i], scale[j] = max(scale[i], size), max(scale[j], size)
		}
	}
	plain, scaled := mat.NewSymDense(n, nil), mat.NewSymDense(n, nil)
	for i := range n {
		scale[i] = math.Sqrt(scale[i])
		for j := range i + 1 {
			plain.SetSym(i, j, (jacobian.At(i, j)+jacobian.At(j, i))/2)
			scaled.SetSym(i, j, plain.At(i, j)/scale[i]/scale[j])
		}
	}
	var plainEigen, scaledEigen mat.EigenSym
	if !tape.IsFinite(floats.Sum(scale)) || !plainEigen.Factorize(plain, false) || !scaledEigen.Factorize(scaled, true) {
		return maxCurvature{value: math.NaN(), relative: math.NaN(), direction: c.NewVector()}
	}
	b := maxCurvature{value: plainEigen.Values(nil)[n-1], relative: scaledEigen.Values(nil)[n-1], direction: c.NewVector(), isComplete: isComplete}
	var vectors mat.Dense
	scaledEigen.VectorsTo(&vectors)
	for i, u := range basis {
		floats.AddScaled(b.direction, vectors.At(i, n-1)/scale[i]*slices.Min(scale), u)
	}
	return b
}

// assessConstantJacobian decides monotonicity from the eigenvalues of a Jacobian that is proved constant.
func (c *checker) assessConstantJacobian() {
	const maxDenseSize, rounding, minRelativeCurvature = 400, 1e-13, 1e-8
	if c.ActionCount > maxDenseSize || !game.ProveProperties(c.game, game.Affine, true).Holds {
		return
	}
	// A large constant term in F can absorb the difference over one width, and a large step can lose
	// a cancellation of higher powers. So both step sizes must show the property.
	const largeStep = 0x1p40
	b, far := c.computeMaxCurvature(c.Centre, c.projectOnAffineHull, 1, maxDenseSize), c.computeMaxCurvature(c.Centre, c.projectOnAffineHull, largeStep, maxDenseSize)
	b.isComplete, b.relative, b.value = b.isComplete && far.isComplete, max(b.relative, far.relative), max(b.value, far.value)
	if b.isComplete && b.relative < -minRelativeCurvature && b.value < 0 && tape.IsFinite(b.value) {
		const reason = "the Jacobian is constant, and negative definite along the sets"
		c.assessments[game.StronglyMonotone] = Assessment{Verdict: Proved, Reason: reason, Modulus: -b.value}
	}
	c.markProvedIf(game.Monotone, b.isComplete && b.relative <= rounding, "the Jacobian is constant, and negative semidefinite along the sets")
	c.compareProfilePairsAround(c.Centre, b.direction, c.testMonotonePair)
}
