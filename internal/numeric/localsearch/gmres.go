package localsearch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A gmresSolver solves linear systems by GMRES, which needs only products with the matrix. A family that
// interacts through a few sums needs a few products, whatever its size.
type gmresSolver struct {
	basis [][]float64 // kept from one system to the next
}

// solveLinearSystem adds to x a correction that reduces the norm of residual, which it overwrites, to
// target. It returns false if multiply fails, or if the first cycle makes no progress.
func (k *gmresSolver) solveLinearSystem(x, residual []float64, target float64, multiply func(dst, v []float64) bool) bool {
	const maxBasisEntries, minSteps, maxSteps, restarts = 8 << 20, 24, 600, 4
	const maxResidualRatio = 0.7 // a cycle that reduces the residual by less has stagnated
	steps := min(max(maxBasisEntries/len(x), minSteps), maxSteps, len(x))
	for restart := range restarts {
		norm := computeNorm(residual)
		if norm <= target {
			break
		}
		floats.ScaleTo(k.getBasisVector(0, len(x)), 1/norm, residual)
		problem := leastSquares{rightHandSide: []float64{norm}}
		for j := 0; j < steps && problem.residualNorm() > target; j++ {
			next, column := k.getBasisVector(j+1, len(x)), make([]float64, j+2)
			if !multiply(next, k.basis[j]) {
				return false
			}
			for i, v := range k.basis[:j+1] {
				column[i] = floats.Dot(v, next)
				floats.AddScaled(next, -column[i], v)
			}
			if column[j+1] = computeNorm(next); column[j+1] > 0 {
				floats.Scale(1/column[j+1], next)
			}
			if !problem.appendColumn(column) {
				break
			}
		}
		for i, weight := range problem.computeSolution() {
			floats.AddScaled(x, weight, k.basis[i])
		}
		if problem.residualNorm() <= target {
			break
		} else if problem.residualNorm() > maxResidualRatio*norm {
			return restart > 0
		}
		clear(residual)
		for i, weight := range problem.computeResidual() {
			floats.AddScaled(residual, weight, k.basis[i])
		}
	}
	return true
}

func (k *gmresSolver) getBasisVector(i, size int) []float64 {
	if i == len(k.basis) {
		k.basis = append(k.basis, make([]float64, size))
	}
	return k.basis[i]
}

// A leastSquares is a Hessenberg system that rotations keep triangular as it grows.
type leastSquares struct {
	columns       [][]float64
	rotations     []givensRotation
	rightHandSide []float64
}

type givensRotation struct{ cos, sin float64 }

func (r givensRotation) rotateVector(v []float64) {
	v[0], v[1] = r.cos*v[0]+r.sin*v[1], r.cos*v[1]-r.sin*v[0]
}

func (l *leastSquares) residualNorm() float64 {
	return math.Abs(l.rightHandSide[len(l.rightHandSide)-1])
}

// appendColumn adds a column, unless it would make the system singular.
func (l *leastSquares) appendColumn(column []float64) bool {
	for i, r := range l.rotations {
		r.rotateVector(column[i:])
	}
	j := len(l.columns)
	size := math.Hypot(column[j], column[j+1])
	if !(size > 0) {
		return false
	}
	r := givensRotation{column[j] / size, column[j+1] / size}
	l.columns, l.rotations, l.rightHandSide = append(l.columns, column), append(l.rotations, r), append(l.rightHandSide, 0)
	r.rotateVector(column[j:])
	r.rotateVector(l.rightHandSide[j:])
	return true
}

func (l *leastSquares) computeSolution() []float64 {
	weights := slices.Clone(l.rightHandSide[:len(l.columns)])
	for j, column := range slices.Backward(l.columns) {
		weights[j] /= column[j]
		floats.AddScaled(weights[:j], -weights[j], column[:j])
	}
	return weights
}

func (l *leastSquares) computeResidual() []float64 {
	weights := make([]float64, len(l.rightHandSide))
	weights[len(l.columns)] = l.rightHandSide[len(l.columns)]
	for j, r := range slices.Backward(l.rotations) {
		givensRotation{r.cos, -r.sin}.rotateVector(weights[j:])
	}
	return weights
}

func computeNorm(v []float64) float64 { return math.Sqrt(floats.Dot(v, v)) }
