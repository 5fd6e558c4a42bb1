package markov

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/internal/kernel/vec"
)

// maxDenseStates is the maximum state count for which LU factorisation is faster than iteration.
const maxDenseStates = 96

// minVectorLength is the row length from which a SIMD call is faster than a scalar loop.
const minVectorLength = 16

// transitionPattern is the sparsity pattern of the transition matrix: the state pairs that are possible under some
// profile.
type transitionPattern struct {
	entryOfTransition []int32 // the matrix entry that each transition adds to
	// The remaining fields are empty up to maxDenseStates states, where the matrix is dense.
	forward, backward vec.Sparse
	forwardEntries    []int32 // for each entry of backward, its index in forward
}

func (g *Game) buildTransitionPattern() *transitionPattern {
	states := g.StateCount()
	pattern, entryOfNextState := &transitionPattern{entryOfTransition: make([]int32, len(g.nextStates)), forward: vec.Sparse{RowOffsets: []int32{0}}}, slices.Repeat([]int32{-1}, states)
	for state := range states {
		for transition := g.firstTransition[g.firstOutcome[state]]; transition < g.firstTransition[g.firstOutcome[state+1]]; transition++ {
			next := g.nextStates[transition]
			if states <= maxDenseStates {
				entryOfNextState[next] = int32(state*states) + next
			} else if entryOfNextState[next] < pattern.forward.RowOffsets[state] {
				entryOfNextState[next], pattern.forward.Columns = int32(len(pattern.forward.Columns)), append(pattern.forward.Columns, next)
			}
			pattern.entryOfTransition[transition] = entryOfNextState[next]
		}
		pattern.forward.RowOffsets = append(pattern.forward.RowOffsets, int32(len(pattern.forward.Columns)))
	}
	pattern.forward.Columns = appendPadding(pattern.forward.Columns)
	pattern.backward, pattern.forwardEntries = transposePattern(pattern.forward)
	return pattern
}

// markovChain holds the transition matrix P of a profile, and solves x = b + discount × Px.
type markovChain struct {
	*Game
	*transitionPattern
	entries []float64
	// factors holds L and U of I - discount × P, up to maxDenseStates states. The matrix is diagonally dominant,
	// so it needs no pivoting.
	factors          []float64
	factoredDiscount float64 // the discount of factors, or NaN
	iterativeSolver  *iterativeSolver
	// forwardMatrix is P above maxDenseStates states. If dropsZeros is set, its zero entries are removed.
	forwardMatrix   vec.Sparse
	dropsZeros      bool
	backwardEntries []float64
	zeroFilters     [2]zeroFilter
}

func newMarkovChain(g *Game) *markovChain {
	c, states := &markovChain{Game: g, transitionPattern: g.getPattern()}, g.StateCount()
	if states <= maxDenseStates {
		c.entries, c.factors = make([]float64, states*states), make([]float64, states*states)
	} else {
		c.entries, c.iterativeSolver = appendPadding(make([]float64, len(c.forwardEntries))), newIterativeSolver(states)
	}
	return c
}

// setTransitionMatrix sets P from weights, the probability of each outcome.
func (c *markovChain) setTransitionMatrix(weights []float64) {
	clear(c.entries)
	c.factoredDiscount = math.NaN()
	usedCount := accumulateTransitions(c.entries, weights, c.probabilities, c.firstTransition, c.entryOfTransition)
	if c.iterativeSolver != nil {
		c.dropsZeros = usedCount < len(c.entries)*3/4 // otherwise filtering costs more than it saves
		c.forwardMatrix = c.attachMatrixEntries(c.forward, c.entries, &c.zeroFilters[0])
	}
}

// accumulateTransitions adds each outcome's weighted transitions to entries, and returns the number of transitions
// with a nonzero weight.
func accumulateTransitions(entries, weights, probabilities []float64, firstTransition, entryIndices []int32) (usedCount int) {
	entryIndices, ends, transition := entryIndices[:len(probabilities)], firstTransition[1:][:len(weights)], uint(0)
	for outcome, weight := range weights {
		end := uint(ends[outcome])
		if weight != 0 {
			for usedCount += int(end - transition); transition < end; transition++ {
				entries[entryIndices[transition]] += weight * probabilities[transition]
			}
		}
		transition = end
	}
	return usedCount
}

func (c *markovChain) attachMatrixEntries(pattern vec.Sparse, entries []float64, s *zeroFilter) vec.Sparse {
	if pattern.Entries = entries; c.dropsZeros {
		return s.removeZeros(pattern)
	}
	return pattern
}

// solveDiscountedSystem replaces the initial estimate x by the solution. If transposed, the solution is the
// discounted state occupancy from the start distribution b. tolerance is as in [iterativeSolver.solveSystem].
func (c *markovChain) solveDiscountedSystem(discount float64, b, x []float64, transposed bool, tolerance float64) {
	switch {
	case c.iterativeSolver == nil:
		c.factoriseLU(discount)
		copy(x, b)
		c.substituteLU(x, transposed)
	case transposed:
		if c.backwardEntries == nil {
			c.backwardEntries = appendPadding(make([]float64, len(c.forwardEntries)))
		}
		entries, backward := c.entries, c.backwardEntries[:len(c.forwardEntries)]
		for k, entryIndex := range c.forwardEntries {
			backward[k] = entries[entryIndex]
		}
		c.iterativeSolver.solveSystem(&linearSystem{c.attachMatrixEntries(c.backward, backward, &c.zeroFilters[1]), discount, false}, b, x, tolerance)
	default:
		c.iterativeSolver.solveSystem(&linearSystem{c.forwardMatrix, discount, true}, b, x, tolerance)
	}
}

// factoriseLU factorises I - discount × P into c.factors, with the reciprocals of the pivots on the diagonal.
func (c *markovChain) factoriseLU(discount float64) {
	if c.factoredDiscount == discount {
		return
	}
	n, lu := c.StateCount(), c.factors
	c.factoredDiscount = discount
	f64.Scale(lu, c.entries, -discount)
	for k := range n {
		pivot := 1 / (1 + lu[k*n+k])
		lu[k*n+k] = pivot
		rest := lu[k*n+k+1 : (k+1)*n]
		for offset := (k+1)*n + k; offset < len(lu); offset += n {
			if lu[offset] *= pivot; lu[offset] == 0 {
				continue
			}
			multiple, row := lu[offset], lu[offset+1:][:len(rest)]
			if len(rest) >= minVectorLength {
				f64.AddScaled(row, -multiple, rest)
				continue
			}
			for j, entry := range rest {
				row[j] -= multiple * entry
			}
		}
	}
}

func (c *markovChain) substituteLU(b []float64, transposed bool) {
	n, lu := len(b), c.factors
	rowStride, columnStride := n, 1
	if transposed {
		rowStride, columnStride = 1, n
	}
	for k := range n {
		if transposed {
			b[k] *= lu[k*n+k]
		}
		for i, known := k+1, b[k]; i < n; i++ {
			b[i] -= lu[i*rowStride+k*columnStride] * known
		}
	}
	for k := n - 1; k >= 0; k-- {
		if !transposed {
			b[k] *= lu[k*n+k]
		}
		for i, known := k-1, b[k]; i >= 0; i-- {
			b[i] -= lu[i*rowStride+k*columnStride] * known
		}
	}
}
