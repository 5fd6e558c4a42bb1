package sparselu

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"
)

// pivotThreshold is the least magnitude of a pivot, relative to the largest entry of its column. A column with no
// such pivot is delayed to the parent front, where more rows are complete.
const pivotThreshold = 1e-4

// minVectorLength is the length from which a vector kernel is faster than a loop, despite its call.
const minVectorLength = 12

// Solver factorizes matrices with one pattern. It is not safe for concurrent use.
type Solver struct {
	fronts []front // in postorder

	factors []factor // by front
	// These hold the factors' indices and numbers, and the numbers of the submatrices in pending.
	indices          []int32
	numbers, updates []float64
	pending          []int // the fronts whose submatrices await their parent

	// Scratch.
	dense, solution               []float64
	rowPositions, columnPositions []int32 // by variable, in the current front
	positions                     []int32
}

// A factor is a front after elimination. Its first pivotCount rows and columns are eliminated.
type factor struct {
	rows, columns []int32
	pivotCount    int
	delayedCount  int // of the rows and columns that follow the pivots
	// offset is the index in numbers of the pivots' complete rows, which the multipliers of the other rows follow,
	// by column.
	offset int
}

func newSolver(fronts []front, pattern []Entry, variableCount int) *Solver {
	s := &Solver{
		fronts: fronts, factors: make([]factor, len(fronts)), solution: make([]float64, variableCount),
		rowPositions: make([]int32, variableCount), columnPositions: make([]int32, variableCount),
	}
	frontOf, counts, storage := make([]int32, variableCount), make([]int, len(fronts)), make([]indexedEntry, len(pattern))
	numberCount := 0
	for i, f := range fronts {
		for _, v := range f.pivots {
			frontOf[v] = int32(i)
		}
		numberCount += len(f.pivots) * (f.size() + len(f.boundary))
	}
	s.numbers = make([]float64, 0, numberCount+numberCount/2) // with room for delayed pivots
	for _, e := range pattern {
		counts[min(frontOf[e.Row], frontOf[e.Column])]++
	}
	for i, count := range counts {
		fronts[i].entries, storage = storage[:0:count], storage[count:]
	}
	for index, e := range pattern {
		f := &fronts[min(frontOf[e.Row], frontOf[e.Column])]
		f.entries = append(f.entries, indexedEntry{e, int32(index)})
	}
	return s
}

// Factorize factorizes the matrix with a value for each entry of the pattern. It returns false if the matrix is
// singular, or if ctx ends.
func (s *Solver) Factorize(ctx context.Context, values []float64) bool {
	s.indices, s.numbers, s.updates, s.pending = s.indices[:0], s.numbers[:0], s.updates[:0], s.pending[:0]
	for i := range s.fronts {
		f, result := &s.fronts[i], &s.factors[i]
		s.assembleFront(f, result, values)
		s.eliminatePivots(ctx, result, len(result.rows)-len(f.boundary))
		if len(f.boundary) == 0 && result.delayedCount > 0 || ctx.Err() != nil {
			return false
		}
		s.storeFront(result)
		s.pending = append(s.pending, i)
	}
	return true
}

// storeFront appends the eliminated part of s.dense to s.numbers, and the rest to s.updates.
func (s *Solver) storeFront(f *factor) {
	dense, size, pivotCount := s.dense, len(f.rows), f.pivotCount
	f.offset = len(s.numbers)
	numbers, updates := append(s.numbers, dense[:pivotCount*size]...), s.updates //nolint:gocritic // assigned below
	for start := pivotCount * size; start < len(dense); start += size {
		updates = append(updates, dense[start+pivotCount:start+size]...)
	}
	first := len(numbers)
	numbers = slices.Grow(numbers, pivotCount*(size-pivotCount))[:first+pivotCount*(size-pivotCount)]
	for column := range pivotCount {
		multipliers := numbers[first+column*(size-pivotCount):][:size-pivotCount]
		for i := range multipliers {
			multipliers[i] = dense[(pivotCount+i)*size+column]
		}
	}
	s.numbers, s.updates = numbers, updates
}

// assembleFront sets result's indices, and s.dense to the sum of f's entries and its children's submatrices.
func (s *Solver) assembleFront(f *front, result *factor, values []float64) {
	children := s.pending[len(s.pending)-len(f.children):]
	s.pending = s.pending[:len(s.pending)-len(children)]
	listIndices := func(positions []int32, getIndices func(*factor) []int32) []int32 {
		first := len(s.indices)
		s.indices = append(s.indices, f.pivots...)
		for _, child := range children {
			c := &s.factors[child]
			s.indices = append(s.indices, getIndices(c)[c.pivotCount:][:c.delayedCount]...)
		}
		s.indices = append(s.indices, f.boundary...)
		for position, v := range s.indices[first:] {
			positions[v] = int32(position)
		}
		return s.indices[first:]
	}
	result.rows = listIndices(s.rowPositions, func(c *factor) []int32 { return c.rows })
	result.columns = listIndices(s.columnPositions, func(c *factor) []int32 { return c.columns })
	size := len(result.rows)
	dense := slices.Grow(s.dense[:0], size*size)[:size*size]
	clear(dense)
	for _, e := range f.entries {
		dense[int(s.rowPositions[e.Row])*size+int(s.columnPositions[e.Column])] += values[e.index]
	}
	for _, child := range slices.Backward(children) {
		c, positions := &s.factors[child], s.positions[:0]
		for _, v := range c.columns[c.pivotCount:] {
			positions = append(positions, s.columnPositions[v])
		}
		update := s.updates[len(s.updates)-len(positions)*len(positions):]
		s.updates, s.positions = s.updates[:len(s.updates)-len(update)], positions
		for i, v := range c.rows[c.pivotCount:] {
			row := dense[int(s.rowPositions[v])*size:][:size]
			for j, x := range update[i*len(positions):][:len(positions)] {
				row[positions[j]] += x
			}
		}
	}
	s.dense = dense
}

// eliminatePivots eliminates as many as it can of the first completeCount rows and columns of s.dense.
func (s *Solver) eliminatePivots(ctx context.Context, f *factor, completeCount int) {
	const minPolledSize = 256 // a smaller front takes a few milliseconds at most
	dense, size, k := s.dense, len(f.rows), 0
	for candidateCount := completeCount; k < candidateCount && (size < minPolledSize || ctx.Err() == nil); {
		pivotRow := findPivotRow(dense[k:], size, k, completeCount)
		if pivotRow < 0 {
			candidateCount--
			f.columns[k], f.columns[candidateCount] = f.columns[candidateCount], f.columns[k]
			for row := 0; row < len(dense); row += size {
				dense[row+k], dense[row+candidateCount] = dense[row+candidateCount], dense[row+k]
			}
			continue
		}
		pivot := dense[k*size:][:size]
		if pivotRow != k {
			f.rows[k], f.rows[pivotRow] = f.rows[pivotRow], f.rows[k]
			for j, other := 0, dense[pivotRow*size:][:size]; j < len(pivot); j++ {
				pivot[j], other[j] = other[j], pivot[j]
			}
		}
		reciprocal, rest := 1/pivot[k], pivot[k+1:]
		for index := (k+1)*size + k; index < len(dense); index += size {
			if dense[index] != 0 {
				dense[index] *= reciprocal
				if row, multiplier := dense[index+1:][:len(rest)], dense[index]; len(rest) >= minVectorLength {
					f64.AddScaled(row, -multiplier, rest)
				} else {
					for j, x := range rest {
						row[j] -= multiplier * x
					}
				}
			}
		}
		k++
	}
	f.pivotCount, f.delayedCount = k, completeCount-k
}

// findPivotRow returns the row from first to before end with the largest entry of a column, whose entries are stride
// apart. It returns -1 if that is zero, or below the threshold of a later row's entry.
func findPivotRow(column []float64, stride, first, end int) int {
	pivotRow, magnitude := -1, 0.0
	for row := first; row < end; row++ {
		if x := math.Abs(column[row*stride]); x > magnitude {
			pivotRow, magnitude = row, x
		}
	}
	for index, limit := end*stride, magnitude/pivotThreshold; index < len(column); index += stride {
		if math.Abs(column[index]) > limit {
			return -1
		}
	}
	return pivotRow
}

// Solve replaces the right-hand side x by the solution, for the matrix that was last factorized.
func (s *Solver) Solve(x []float64) {
	for i := range s.factors {
		s.substituteForward(&s.factors[i], x)
	}
	for i := len(s.factors) - 1; i >= 0; i-- {
		s.substituteBackward(&s.factors[i], x)
	}
	copy(x, s.solution)
}

// substituteForward applies a front's part of the inverse of L to x.
func (s *Solver) substituteForward(f *factor, x []float64) {
	numbers, size := s.numbers[f.offset:], len(f.rows)
	local, changes := s.dense[:f.pivotCount], s.dense[f.pivotCount:size]
	clear(changes)
	for k, v := range f.rows[:f.pivotCount] {
		y := x[v]
		for j, multiplier := range numbers[k*size:][:k] {
			y -= multiplier * local[j]
		}
		local[k], x[v] = y, y
		for i, multiplier := range numbers[f.pivotCount*size+k*len(changes):][:len(changes)] {
			changes[i] += multiplier * y
		}
	}
	for i, v := range f.rows[f.pivotCount:] {
		x[v] -= changes[i]
	}
}

// substituteBackward sets the entries of s.solution for a front's pivots, given those of the later fronts.
func (s *Solver) substituteBackward(f *factor, x []float64) {
	numbers, size := s.numbers[f.offset:], len(f.rows)
	local := s.dense[:size]
	for k := f.pivotCount; k < size; k++ {
		local[k] = s.solution[f.columns[k]]
	}
	for k := f.pivotCount - 1; k >= 0; k-- {
		row, y := numbers[k*size:][:size], x[f.rows[k]]
		for j := size - 1; j > k; j-- { // the latest result comes last, so that the rows overlap in the processor
			y -= row[j] * local[j]
		}
		local[k] = y / row[k]
		s.solution[f.columns[k]] = local[k]
	}
}

// HasPositiveDeterminant reports the sign of the determinant of the matrix that was last factorized.
func (s *Solver) HasPositiveDeterminant() bool {
	isPositive, permutation := true, s.rowPositions
	for _, f := range s.factors {
		for k, row := range f.rows[:f.pivotCount] {
			permutation[row], isPositive = f.columns[k], isPositive != (s.numbers[f.offset+k*len(f.rows)+k] < 0)
		}
	}
	for i := range permutation {
		for j := permutation[i]; int(j) != i; j = permutation[i] {
			permutation[i], permutation[j], isPositive = permutation[j], j, !isPositive
		}
	}
	return isPositive
}
