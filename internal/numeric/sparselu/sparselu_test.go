package sparselu

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// The matrices are a scaled permutation plus noise, so most diagonal entries are zero and their pivots are delayed.
func TestSolutionAndSignMatchDenseLU(t *testing.T) {
	for seed := range uint64(60) {
		rng, size := rand.New(rand.NewPCG(seed, 0)), 1+2*int(seed)
		var pattern []Entry
		var values, rightHandSide []float64
		dense, blockStarts := mat.NewDense(size, size, nil), []int32{0}
		for row, column := range rng.Perm(size) {
			for i, column := range []int{column, rng.IntN(size), max(row-1, 0)} {
				value := float64(2*rng.IntN(2)-1) * []float64{3, rng.Float64(), 1e-9}[i]
				pattern, values = append(pattern, Entry{int32(row), int32(column)}), append(values, value)
				dense.Set(row, column, dense.At(row, column)+value)
			}
			if rightHandSide = append(rightHandSide, rng.NormFloat64()); row == size-1 || rng.IntN(2) == 0 {
				blockStarts = append(blockStarts, int32(row+1))
			}
		}
		var expected mat.VecDense
		s := New(t.Context(), blockStarts, pattern, 1e9)
		if err := expected.SolveVec(dense, mat.NewVecDense(size, rightHandSide)); err != nil || !s.Factorize(t.Context(), values) {
			t.Fatalf("seed %d: the matrix is singular: %v", seed, err)
		}
		if s.HasPositiveDeterminant() != (mat.Det(dense) > 0) {
			t.Errorf("seed %d: the sign differs from that of %v", seed, mat.Det(dense))
		}
		if s.Solve(rightHandSide); !floats.EqualApprox(rightHandSide, expected.RawVector().Data, 1e-9) {
			t.Errorf("seed %d: the solution is %v, expected %v", seed, rightHandSide, expected.RawVector().Data)
		}
	}
}

func TestSingularMatrixAndExcessiveWorkAreReported(t *testing.T) {
	blockStarts, pattern := []int32{0, 1, 2}, []Entry{{0, 0}, {0, 1}, {1, 0}, {1, 1}}
	if New(t.Context(), blockStarts, pattern, 1e9).Factorize(t.Context(), []float64{1, 2, 2, 4}) {
		t.Error("Factorize accepted a singular matrix")
	}
	if New(t.Context(), blockStarts, pattern, 1) != nil {
		t.Error("New accepted more work than maxWork")
	}
}
