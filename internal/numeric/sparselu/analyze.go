// Package sparselu solves sparse square linear systems by multifrontal LU factorization with threshold pivoting.
//
// It suits a sequence of systems with one pattern that is nearly symmetric, as in an interior-point method. It does
// no scaling: the rows should have entries of similar maximum magnitude.
package sparselu

import (
	"context"
	"slices"
)

// Entry is the position of a number in the matrix. The numbers of repeated positions are added.
type Entry struct{ Row, Column int32 }

// indexedEntry is an entry with its index in the pattern.
type indexedEntry struct {
	Entry
	index int32
}

// A front is a dense submatrix in which some variables are eliminated.
type front struct {
	pivots   []int32        // the variables to eliminate
	boundary []int32        // the later variables that they interact with
	children []int32        // the fronts whose boundaries it receives
	entries  []indexedEntry // of the matrix, which it receives
	// zeroCount is the number of structural zeros in the pivots' rows, which merging fronts has introduced.
	zeroCount int
}

func (f *front) size() int { return len(f.pivots) + len(f.boundary) }

// analysis orders blocks of variables by minimum degree. Eliminating block b creates fronts[b].
type analysis struct {
	blockStarts []int32
	blockOf     []int32   // by variable
	neighbors   [][]int32 // by block: the variables that share an entry with it
	fronts      []front
	// adjacentFronts lists, by block, the fronts whose boundaries have one of its variables.
	adjacentFronts           [][]int32
	isEliminated, isAbsorbed []bool // by block, and by front

	// A block's key is a lower bound on its degree, which is computed only when that is the least. A bucket lists
	// the blocks with one key, and may have stale entries.
	keys    []int
	buckets [][]int32
	minKey  int

	marks []int // by variable: the last stamp with which it was listed
	stamp int
}

// New returns a solver of matrices with the given pattern. The variables from blockStarts[b] to
// before blockStarts[b+1] are eliminated together. It returns nil if a factorization would take more than about
// maxWork multiplications, or if ctx ends.
func New(ctx context.Context, blockStarts []int32, pattern []Entry, maxWork float64) *Solver {
	a := newAnalysis(blockStarts, pattern)
	var roots, boundary []int32
	work := 0.0
	for remaining := len(a.fronts); remaining > 0; {
		block := a.popBlock()
		if boundary = a.listBoundary(boundary[:0], block); len(boundary) > a.keys[block] {
			a.setKey(block, len(boundary))
			continue
		}
		// Passing on the boundary's submatrix costs as much as several vectorized eliminations.
		const assemblyCost = 4
		pivotCount := float64(blockStarts[block+1] - blockStarts[block])
		if work += (pivotCount+assemblyCost)*float64(len(boundary))*(float64(len(boundary))+pivotCount) + pivotCount*pivotCount*pivotCount/3; work > maxWork || ctx.Err() != nil {
			return nil
		}
		a.eliminateBlock(block, slices.Clone(boundary))
		if remaining--; len(boundary) == 0 {
			roots = append(roots, block)
		}
	}
	return newSolver(a.listFronts(roots), pattern, len(a.blockOf))
}

func newAnalysis(blockStarts []int32, pattern []Entry) *analysis {
	blockCount := len(blockStarts) - 1
	variableCount := blockStarts[blockCount]
	a := &analysis{
		blockStarts: blockStarts, blockOf: make([]int32, variableCount), neighbors: make([][]int32, blockCount), fronts: make([]front, blockCount),
		adjacentFronts: make([][]int32, blockCount), isEliminated: make([]bool, blockCount), isAbsorbed: make([]bool, blockCount),
		keys: make([]int, blockCount), buckets: make([][]int32, variableCount+1), marks: make([]int, variableCount),
	}
	for block := range int32(blockCount) {
		for v := blockStarts[block]; v < blockStarts[block+1]; v++ {
			a.blockOf[v] = block
		}
		a.setKey(block, 0)
	}
	counts, storage := make([]int, blockCount), make([]int32, 2*len(pattern))
	for _, e := range pattern {
		counts[a.blockOf[e.Row]]++
		counts[a.blockOf[e.Column]]++
	}
	for block, count := range counts {
		a.neighbors[block], storage = storage[:0:count], storage[count:]
	}
	for _, e := range pattern {
		if row, column := a.blockOf[e.Row], a.blockOf[e.Column]; row != column {
			a.neighbors[row], a.neighbors[column] = append(a.neighbors[row], e.Column), append(a.neighbors[column], e.Row)
		}
	}
	return a
}

func (a *analysis) setKey(block int32, key int) {
	a.keys[block], a.buckets[key], a.minKey = key, append(a.buckets[key], block), min(a.minKey, key)
}

// popBlock removes and returns a block with the least key.
func (a *analysis) popBlock() int32 {
	for {
		bucket := a.buckets[a.minKey]
		if len(bucket) == 0 {
			a.minKey++
			continue
		}
		block := bucket[len(bucket)-1]
		if a.buckets[a.minKey] = bucket[:len(bucket)-1]; !a.isEliminated[block] && a.keys[block] == a.minKey {
			return block
		}
	}
}

// listBoundary appends the variables that eliminating block would couple, and prunes the block's lists.
func (a *analysis) listBoundary(boundary []int32, block int32) []int32 {
	a.stamp++
	for v := a.blockStarts[block]; v < a.blockStarts[block+1]; v++ {
		a.marks[v] = a.stamp
	}
	appendNew := func(variables []int32) {
		for _, v := range variables {
			if a.marks[v] != a.stamp && !a.isEliminated[a.blockOf[v]] {
				a.marks[v], boundary = a.stamp, append(boundary, v)
			}
		}
	}
	a.adjacentFronts[block] = slices.DeleteFunc(a.adjacentFronts[block], func(f int32) bool { return a.isAbsorbed[f] })
	for _, f := range a.adjacentFronts[block] {
		appendNew(a.fronts[f].boundary)
	}
	coveredCount := len(boundary)
	appendNew(a.neighbors[block])
	a.neighbors[block] = append(a.neighbors[block][:0], boundary[coveredCount:]...)
	return boundary
}

func (a *analysis) eliminateBlock(block int32, boundary []int32) {
	f, size := &a.fronts[block], int(a.blockStarts[block+1]-a.blockStarts[block])
	a.isEliminated[block], f.boundary = true, boundary
	for v := a.blockStarts[block]; v < a.blockStarts[block+1]; v++ {
		f.pivots = append(f.pivots, v)
	}
	for _, child := range slices.Backward(a.adjacentFronts[block]) {
		if a.isAbsorbed[child] = true; !f.mergeChild(&a.fronts[child]) {
			f.children = append(f.children, child)
		}
	}
	for _, v := range boundary {
		neighbor := a.blockOf[v]
		if adjacent := a.adjacentFronts[neighbor]; len(adjacent) == 0 || adjacent[len(adjacent)-1] != block {
			a.adjacentFronts[neighbor] = append(adjacent, block)
			a.setKey(neighbor, max(len(boundary)-int(a.blockStarts[neighbor+1]-a.blockStarts[neighbor]), a.keys[neighbor]-size, 0))
		}
	}
}

// mergeChild makes f eliminate the pivots of child too, if that adds few zeros, and reports whether it did.
func (f *front) mergeChild(child *front) bool {
	const maxZeroShare = 0.15 // of the pivots' rows; zeros cost less than passing a submatrix on
	zeroCount := f.zeroCount + child.zeroCount + len(child.pivots)*(f.size()-len(child.boundary))
	if pivotCount := len(f.pivots) + len(child.pivots); float64(zeroCount) > maxZeroShare*float64(pivotCount*(pivotCount+len(f.boundary))) {
		return false
	}
	f.pivots, f.children, f.zeroCount = append(child.pivots, f.pivots...), append(f.children, child.children...), zeroCount
	*child = front{}
	return true
}

// listFronts returns the fronts in a postorder of their tree.
func (a *analysis) listFronts(roots []int32) (ordered []front) {
	for pending := roots; len(pending) > 0; {
		f := a.fronts[pending[len(pending)-1]]
		ordered, pending = append(ordered, f), append(pending[:len(pending)-1], f.children...)
	}
	slices.Reverse(ordered)
	return ordered
}
