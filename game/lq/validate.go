package lq

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// A specValidator converts the parts of a [Spec], and stores the first error.
type specValidator struct{ err error }

func (r *specValidator) recordError(key, format string, args ...any) {
	if r.err == nil {
		r.err = game.NewInputError("game."+key, format, args...)
	}
}

func (r *specValidator) readPlayer(i int, from Player, states int) *player {
	key := func(name string) string { return fmt.Sprintf("%s[%d]", name, i) }
	p := &player{inputCount: 1, observed: slices.Clone(from.ObservedStates)}
	if len(from.B) > 0 {
		p.inputCount = max(len(from.B[0]), 1)
	}
	if p.inputCount > maxStates {
		r.recordError(key("B"), "has %d columns, and the limit is %d", p.inputCount, maxStates)
	}
	if p.b = r.readMatrix(key("B"), from.B, states, p.inputCount); r.err == nil && mat.Norm(p.b, 1) == 0 {
		r.recordError(key("B"), "is zero, so the player cannot move the state")
	}
	p.q = r.readSymmetricMatrix(key("Q"), from.Q, states)
	if from.ObservedStates == nil {
		p.observed = listIndices(states)
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(p.observed)))
	if len(sorted) == 0 || !slices.Equal(sorted, p.observed) || sorted[0] < 0 || sorted[len(sorted)-1] >= states {
		r.recordError(key("sees"), "must list components of the state in increasing order, from 0 to %d", states-1)
	}
	return p
}

func (r *specValidator) readMatrix(key string, entries [][]float64, rows, columns int) *mat.Dense {
	if len(entries) != rows {
		r.recordError(key, "must be %d×%d, and its number of rows is %d", rows, columns, len(entries))
	}
	for i, row := range entries {
		if len(row) != columns {
			r.recordError(key, "must be %d×%d, and the length of row %d is %d", rows, columns, i+1, len(row))
		} else if slices.ContainsFunc(row, func(x float64) bool { return !tape.IsFinite(x) }) {
			r.recordError(key, "row %d has a number that is not finite", i+1)
		}
	}
	if r.err != nil {
		return nil
	}
	return mat.NewDense(rows, columns, slices.Concat(entries...))
}

// definitenessTolerance is the rounding error of an entry or an eigenvalue of a matrix with a unit diagonal.
const definitenessTolerance = 1e-12

// computeDiagonalScale returns the factor of row and column i that gives m a unit diagonal, so that a test of m is
// independent of units.
func computeDiagonalScale(m mat.Matrix, i int) float64 {
	return math.Sqrt(max(math.Abs(m.At(i, i)), 1e-150))
}

func (r *specValidator) readSymmetricMatrix(key string, entries [][]float64, size int) *mat.Dense {
	m := r.readMatrix(key, entries, size, size)
	for i := 0; i < size && r.err == nil; i++ {
		for j := range i {
			upper, lower := m.At(j, i), m.At(i, j)
			if math.Abs(upper-lower) > definitenessTolerance*max(computeDiagonalScale(m, i)*computeDiagonalScale(m, j), math.Abs(lower)) {
				r.recordError(key, "must be symmetric, and has %g in row %d, column %d against %g in row %d, column %d", upper, j+1, i+1, lower, i+1, j+1)
			}
		}
	}
	return m
}

func (r *specValidator) requireDefinite(key, requirement string, m *mat.Dense) {
	if r.err == nil && computeMinScaledEigenvalue(m) < definitenessTolerance {
		r.recordError(key, "%s, or else the best gain is not determined; if it is only singular, add a small number to its diagonal", requirement)
	}
}

// computeMinScaledEigenvalue returns the minimum eigenvalue of the symmetric matrix m, scaled to a unit diagonal.
func computeMinScaledEigenvalue(m *mat.Dense) float64 {
	size, _ := m.Dims()
	unit := mat.NewSymDense(size, nil)
	for i := range size {
		for j := range i + 1 {
			unit.SetSym(i, j, m.At(i, j)/computeDiagonalScale(m, i)/computeDiagonalScale(m, j))
		}
	}
	var eigen mat.EigenSym
	if !(mat.Norm(unit, 1) < maxEigenNorm) || !eigen.Factorize(unit, false) {
		return math.Inf(-1)
	}
	return eigen.Values(nil)[0]
}
