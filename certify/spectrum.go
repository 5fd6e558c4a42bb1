package certify

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// Spectrum describes the eigenvalues of the Jacobian of the players' gradients at one profile. It is an
// estimate, for choosing a learner.
type Spectrum struct {
	// Rotation is the largest ratio of an eigenvalue's imaginary part to its real part: 0 in a potential
	// game, and infinite in a bilinear one.
	Rotation float64
	// Condition is the ratio of the largest modulus to the smallest that is not zero.
	Condition float64
}

// MaxDenseSpectrumSize is the number of entries up to which all eigenvalues are computed. In a larger
// game, the extreme ones come from a Krylov subspace.
const MaxDenseSpectrumSize = 64

const (
	krylovDimension = 12
	// spectrumDifferenceStep is the step of a finite difference, as a fraction of the scale of an action. Its
	// error is about that fraction of the largest eigenvalue, so those below zeroEigenvalueFraction count as
	// zero.
	spectrumDifferenceStep = 1e-6
	zeroEigenvalueFraction = 1e-4
	// minScaleFraction of the set's width is the scale of an action near 0.
	minScaleFraction = 1e-3
)

// MeasureSpectrum measures at a profile, or at the centre if that is nil. It returns zero where the
// gradients are not finite.
func MeasureSpectrum(g game.Game, seed uint64, profile [][]float64) Spectrum {
	f, err := field.Open(g, seed, 1, 1)
	if err != nil {
		return Spectrum{}
	}
	defer f.Close()
	point := slices.Clone(f.Centre)
	if profile != nil {
		point = f.Flatten(profile)
	}
	computeGradient := func(z []float64) []float64 {
		gradient := f.ComputeGradient(f.NewVector(), z)
		return f.ProjectTangent(gradient, gradient)[:f.ActionCount]
	}
	base := computeGradient(point)
	// multiply returns the Jacobian times a direction, by a difference along the sets' affine hulls.
	multiply := func(direction []float64) []float64 {
		tangent, maxFraction := f.NewVector(), math.SmallestNonzeroFloat64
		copy(tangent, direction)
		for i, x := range f.ProjectTangent(tangent, tangent)[:f.ActionCount] {
			if scale := max(math.Abs(point[i]), minScaleFraction*f.Width[i]); scale > 0 {
				maxFraction = max(maxFraction, math.Abs(x)/scale)
			}
		}
		step := min(spectrumDifferenceStep/maxFraction, math.MaxFloat64)
		change := computeGradient(floats.AddScaledTo(f.NewVector(), point, step, tangent))
		floats.Sub(change, base)
		return floats.ScaleTo(change, 1/step, change)
	}
	var matrix *mat.Dense
	if f.ActionCount <= MaxDenseSpectrumSize {
		matrix = buildScaledJacobian(f.ActionCount, multiply)
	} else {
		matrix = projectOnKrylovSubspace(f.ActionCount, multiply, random.Seed(seed).For("spectrum"))
	}
	var eigen mat.Eigen
	if f.Err != nil || !tape.IsFinite(mat.Sum(matrix)) || !eigen.Factorize(matrix, mat.EigenNone) {
		return Spectrum{}
	}
	return summariseEigenvalues(eigen.Values(nil))
}

// buildScaledJacobian divides each row by its norm, as the players' adaptive steps roughly do.
func buildScaledJacobian(size int, multiply func([]float64) []float64) *mat.Dense {
	jacobian := mat.NewDense(size, size, nil)
	for j := range size {
		unit := make([]float64, size)
		unit[j] = 1
		jacobian.SetCol(j, multiply(unit))
	}
	for i := range size {
		if row := jacobian.RawRowView(i); floats.Norm(row, 2) > 0 {
			floats.Scale(1/floats.Norm(row, 2), row)
		}
	}
	return jacobian
}

// projectOnKrylovSubspace returns the Hessenberg matrix of Arnoldi's method.
func projectOnKrylovSubspace(size int, multiply func([]float64) []float64, key random.Key) *mat.Dense {
	hessenberg, next := mat.NewDense(krylovDimension, krylovDimension, nil), make([]float64, size)
	for i := range next {
		next[i] = key.With(uint64(i)).Uniform() - 0.5
	}
	var basis [][]float64
	for j, norm := 0, floats.Norm(next, 2); j < krylovDimension; j++ {
		basis = append(basis, floats.ScaleTo(next, 1/norm, next))
		next = multiply(next)
		productNorm := floats.Norm(next, 2)
		for i, vector := range basis {
			hessenberg.Set(i, j, floats.Dot(vector, next))
			floats.AddScaled(next, -hessenberg.At(i, j), vector)
		}
		if norm = floats.Norm(next, 2); j+1 == krylovDimension || !(norm > zeroEigenvalueFraction*productNorm) {
			break
		}
		hessenberg.Set(j+1, j, norm)
	}
	return hessenberg
}

func summariseEigenvalues(eigenvalues []complex128) (s Spectrum) {
	maxModulus := 0.0
	for _, eigenvalue := range eigenvalues {
		maxModulus = max(maxModulus, cmplx.Abs(eigenvalue))
	}
	for _, eigenvalue := range eigenvalues {
		if modulus := cmplx.Abs(eigenvalue); modulus > zeroEigenvalueFraction*maxModulus {
			s.Rotation, s.Condition = max(s.Rotation, math.Abs(imag(eigenvalue)/real(eigenvalue))), max(s.Condition, maxModulus/modulus)
		}
	}
	return s
}
