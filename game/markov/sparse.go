package markov

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/kernel/vec"
	"example.com/settle.git/tape"
)

// boolToInt compiles to branch-free code.
func boolToInt(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// appendPadding returns list with zeros beyond its length, which the unrolled kernels of [vec.Sparse] read.
func appendPadding[T any](list []T) []T {
	return append(list, make([]T, vec.SparseUnroll)...)[:len(list)]
}

// transposePattern returns the pattern of the transpose of the square matrix m, and for each of its entries the
// index in m.
func transposePattern(m vec.Sparse) (t vec.Sparse, sources []int32) {
	next := make([]int32, len(m.RowOffsets)+1)
	for _, column := range m.Columns {
		next[column+2]++
	}
	for row := range len(next) - 1 {
		next[row+1] += next[row]
	}
	t, sources = vec.Sparse{RowOffsets: next[:len(m.RowOffsets)], Columns: appendPadding(make([]int32, len(m.Columns)))}, make([]int32, len(m.Columns))
	for row, end := range m.RowOffsets[1:] {
		for index := m.RowOffsets[row]; index < end; index++ {
			cursor := &next[m.Columns[index]+1]
			t.Columns[*cursor], sources[*cursor] = int32(row), index
			*cursor++
		}
	}
	return t, sources
}

// zeroFilter is the reusable storage for a matrix with its zero entries removed.
type zeroFilter struct{ nonzeros vec.Sparse }

// removeZeros returns m without its zero entries. The result is valid until the next call.
func (s *zeroFilter) removeZeros(m vec.Sparse) vec.Sparse {
	if s.nonzeros.RowOffsets == nil {
		s.nonzeros = vec.Sparse{RowOffsets: make([]int32, len(m.RowOffsets)), Columns: appendPadding(make([]int32, len(m.Columns))), Entries: appendPadding(make([]float64, len(m.Columns)))}
	}
	columns, entries, n := s.nonzeros.Columns, s.nonzeros.Entries[:len(s.nonzeros.Columns)], 0
	for row, end := range m.RowOffsets[1:] {
		from := m.Columns[m.RowOffsets[row]:end]
		for k, entry := range m.Entries[m.RowOffsets[row]:][:len(from)] {
			columns[n], entries[n] = from[k], entry
			n += boolToInt(math.Float64bits(entry) != 0)
		}
		s.nonzeros.RowOffsets[row+1] = int32(n)
	}
	return s.nonzeros
}

// A linearSystem is x = b + discount × Px.
type linearSystem struct {
	vec.Sparse
	discount float64
	// reverseOrder sweeps from the last state to the first. One sweep then solves a game of finite horizon.
	reverseOrder bool
}

// runGaussSeidelSweep applies one Gauss-Seidel sweep to x.
func (s *linearSystem) runGaussSeidelSweep(x, b []float64) {
	sweep := vec.Sweep{Scale: s.discount, Sparse: s.Sparse, Dst: x, Base: b, X: x, Step: 1}
	if s.reverseOrder {
		sweep.Row, sweep.Step = len(x)-1, -1
	}
	sweep.Run(vec.Best)
}

// iterativeSolver solves a linearSystem. Gauss-Seidel sweeps always converge, but need about one horizon of sweeps
// per digit. BiCGSTAB (van der Vorst, 1992) on the sweep's residual is much faster but may break down, so its
// result is kept only if it lowers the residual.
type iterativeSolver struct{ zero, trial, residual, shadow, direction, directionImage, residualImage []float64 }

func newIterativeSolver(n int) *iterativeSolver {
	zeros := func() []float64 { return make([]float64, n) }
	return &iterativeSolver{zeros(), zeros(), zeros(), zeros(), zeros(), zeros(), zeros()}
}

// computeMaxNorm returns the maximum magnitude in x. It is NaN if any entry is, since a NaN's bits exceed those of
// every number.
func computeMaxNorm(x []float64) float64 {
	var maxBits uint64
	for _, entry := range x {
		maxBits = max(maxBits, math.Float64bits(entry)&math.MaxInt64)
	}
	return math.Float64frombits(maxBits)
}

// solveSystem improves the estimate x until a sweep would change it by at most tolerance times its maximum norm.
func (it *iterativeSolver) solveSystem(s *linearSystem, b, x []float64, tolerance float64) {
	const (
		maxKrylovSteps   = 50                 // before BiCGSTAB restarts
		fallbackSweeps   = 4 * maxKrylovSteps // when BiCGSTAB fails to halve the residual
		krylovMargin     = 0.9                // BiCGSTAB's recurrence may underestimate the true residual
		stagnationFactor = 1e3                // a residual that stagnates within this multiple of tolerance is rounding error
	)
	if computeMaxNorm(b) == 0 || !tape.IsFinite(computeMaxNorm(x)) {
		clear(x)
	}
	s.runGaussSeidelSweep(x, b)
	for residualNorm := it.computeResidual(s, b, x); residualNorm > tolerance*computeMaxNorm(x); {
		previous := residualNorm
		copy(it.trial, x)
		it.runBiCGSTAB(s, maxKrylovSteps, tolerance*krylovMargin)
		if residualNorm = it.computeResidual(s, b, it.trial); residualNorm < previous {
			copy(x, it.trial)
		}
		if !(residualNorm < previous/2) {
			for range fallbackSweeps {
				s.runGaussSeidelSweep(x, b)
			}
			if residualNorm = it.computeResidual(s, b, x); residualNorm >= previous && residualNorm < stagnationFactor*tolerance*computeMaxNorm(x) {
				return
			}
		}
	}
}

// computeResidual sets it.residual to the change that a sweep would make to x, and returns its maximum norm.
func (it *iterativeSolver) computeResidual(s *linearSystem, b, x []float64) float64 {
	copy(it.residual, x)
	s.runGaussSeidelSweep(it.residual, b)
	floats.Sub(it.residual, x)
	return computeMaxNorm(it.residual)
}

// runBiCGSTAB improves it.trial for at most steps iterations. it.residual must hold its residual.
func (it *iterativeSolver) runBiCGSTAB(s *linearSystem, steps int, tolerance float64) {
	apply := func(dst, v []float64) {
		copy(dst, v)
		s.runGaussSeidelSweep(dst, it.zero)
		floats.SubTo(dst, v, dst)
	}
	copy(it.shadow, it.residual)
	copy(it.direction, it.residual)
	rho := floats.Dot(it.shadow, it.residual)
	for range steps {
		apply(it.directionImage, it.direction)
		alpha := rho / floats.Dot(it.shadow, it.directionImage)
		floats.AddScaled(it.trial, alpha, it.direction)
		floats.AddScaled(it.residual, -alpha, it.directionImage)
		if !(computeMaxNorm(it.residual) > tolerance*computeMaxNorm(it.trial)) {
			return
		}
		apply(it.residualImage, it.residual)
		omega := floats.Dot(it.residualImage, it.residual) / floats.Dot(it.residualImage, it.residualImage)
		floats.AddScaled(it.trial, omega, it.residual)
		floats.AddScaled(it.residual, -omega, it.residualImage)
		if !(computeMaxNorm(it.residual) > tolerance*computeMaxNorm(it.trial)) {
			return
		}
		previous := rho
		rho = floats.Dot(it.shadow, it.residual)
		floats.AddScaled(it.direction, -omega, it.directionImage)
		floats.AddScaledTo(it.direction, it.residual, rho/previous*alpha/omega, it.direction)
	}
}
