package extensive

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"example.com/settle.git/internal/kernel/jit"
	"example.com/settle.git/random"
)

const (
	// sliceHeight is the number of rows that are multiplied together, in vector lanes.
	sliceHeight = jit.MaxLanes
	// minSliceFill is the mean number of entries in a column of a slice, below which a plain loop is faster.
	minSliceFill = 1.5
	// minSlicedEntries is the size of the smallest matrix that repays the call of a kernel.
	minSlicedEntries = 128
)

// payoffMatrix maps the other player's realization plan to the utility of each of a player's sequences.
//
// Sequences that differ only in the player's private information meet the same sequences of the other player, so the
// matrix has many small dense blocks. It is stored in slices of rows from one block. Each column of a slice is a vector
// of coefficients, which multiplies one entry of the plan.
type payoffMatrix struct {
	classes []sliceClass
	// columns lists the columns of each slice, and offsets has the bits of each slice's offset in coefficients.
	columns []int32
	offsets []float64
	// coefficients holds the numbers of each distinct slice once, by column, so that they stay in the cache.
	coefficients []float64
	// positions has, for each row, its index among the rows of the slices. The first slice is zero.
	positions []int32
	// scattered lists the entries of the rows that are in no slice.
	scattered []matrixEntry
}

// sliceClass is a run of slices with the same number of columns.
type sliceClass struct{ sliceCount, length int }

type matrixEntry struct {
	row, column int32
	value       float64
}

// buildPayoffMatrices returns the matrix of each of two players.
func (g *Game) buildPayoffMatrices() []*payoffMatrix {
	matrices := make([]*payoffMatrix, 2)
	for player := range matrices {
		matrices[player] = newPayoffMatrix(g.listMatrixRows(player), g.treeplexes[1-player].PackedSize(), g.TerminalCount() >= minSlicedEntries)
	}
	return matrices
}

// listMatrixRows returns the non-zero entries of a player's matrix by row. A row may repeat a column.
func (g *Game) listMatrixRows(player int) [][]matrixEntry {
	t := &g.terminals
	rows, lengths := make([][]matrixEntry, g.treeplexes[player].PackedSize()), make([]int, g.treeplexes[player].PackedSize())
	for _, row := range t.sequences[player] {
		lengths[row]++
	}
	storage := make([]matrixEntry, g.TerminalCount())
	for row, length := range lengths {
		rows[row], storage = storage[:0:length], storage[length:]
	}
	for terminal, row := range t.sequences[player] {
		if value := t.probabilities[terminal] * t.payoffs[player][terminal]; value != 0 {
			rows[row] = append(rows[row], matrixEntry{row, t.sequences[1-player][terminal], value})
		}
	}
	return rows
}

// groupRows divides the rows that have entries into groups of at most sliceHeight. A connected component of the
// matrix is split only if it has more.
func groupRows(rows [][]matrixEntry, columnCount int) (groups [][]int32) {
	parents, order := make([]int32, columnCount), []int32(nil)
	for column := range parents {
		parents[column] = int32(column)
	}
	findComponent := func(column int32) int32 {
		for parents[column] != column {
			parents[column], column = parents[parents[column]], parents[parents[column]]
		}
		return column
	}
	for row, entries := range rows {
		for _, e := range entries {
			parents[findComponent(e.column)] = findComponent(entries[0].column)
		}
		if len(entries) > 0 {
			order = append(order, int32(row))
		}
	}
	keys := make([]int64, len(rows))
	for _, row := range order {
		keys[row] = int64(findComponent(rows[row][0].column))<<32 | int64(rows[row][0].column)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), int(a-b)) })
	for len(order) > 0 {
		count := 1
		for count < min(len(order), sliceHeight) && keys[order[count]]>>32 == keys[order[0]]>>32 {
			count++
		}
		groups, order = append(groups, order[:count]), order[count:]
	}
	return groups
}

// matrixSlice is a group of rows with its columns, and its offset in [payoffMatrix.coefficients].
type matrixSlice struct {
	rows, columns []int32
	offset        int
}

func newPayoffMatrix(rows [][]matrixEntry, columnCount int, usesSlices bool) *payoffMatrix {
	m, offsets := &payoffMatrix{positions: make([]int32, len(rows))}, map[uint64]int{}
	indices := make([]int, columnCount) // of each column in the current slice, from 1
	var all []matrixSlice
	for _, group := range groupRows(rows, columnCount) {
		s, entryCount := matrixSlice{rows: group, columns: make([]int32, 0, len(rows[group[0]]))}, 0
		for _, row := range group {
			for _, e := range rows[row] {
				if entryCount++; indices[e.column] == 0 {
					s.columns = append(s.columns, e.column)
					indices[e.column] = len(s.columns)
				}
			}
		}
		if usesSlices && float64(entryCount) >= minSliceFill*float64(len(s.columns)) {
			first := len(m.coefficients)
			m.coefficients = append(m.coefficients, make([]float64, sliceHeight*roundUpLength(len(s.columns)))...)
			for lane, row := range group {
				for _, e := range rows[row] {
					m.coefficients[first+(indices[e.column]-1)*sliceHeight+lane] += e.value
				}
			}
			s.offset = m.internCoefficients(offsets, first)
			all = append(all, s)
		} else {
			for _, row := range group {
				m.scattered = append(m.scattered, rows[row]...)
			}
		}
		for _, column := range s.columns {
			indices[column] = 0
		}
	}
	m.appendSlices(all)
	return m
}

// roundUpLength keeps four significant bits, which limits the classes and so the size of the kernel.
func roundUpLength(length int) int {
	const significantBits = 4
	unit := 1 << max(bits.Len(uint(length))-significantBits, 0)
	return (length + unit - 1) / unit * unit
}

// internCoefficients returns the offset of the coefficients from first on, and drops them if equal ones precede them.
// offsets has the earlier offsets by a hash of their coefficients.
func (m *payoffMatrix) internCoefficients(offsets map[uint64]int, first int) int {
	added, hash := m.coefficients[first:], random.Key(0)
	for _, x := range added {
		hash = hash.With(math.Float64bits(x) + random.Increment)
	}
	if offset, isKnown := offsets[uint64(hash)]; isKnown && offset+len(added) <= first && slices.Equal(m.coefficients[offset:][:len(added)], added) {
		m.coefficients = m.coefficients[:first]
		return offset
	}
	offsets[uint64(hash)] = first
	return first
}

func (m *payoffMatrix) appendSlices(all []matrixSlice) {
	slices.SortStableFunc(all, func(a, b matrixSlice) int { return len(a.columns) - len(b.columns) })
	for i, s := range all {
		length := roundUpLength(len(s.columns))
		if i == 0 || length != m.classes[len(m.classes)-1].length {
			m.classes = append(m.classes, sliceClass{length: length})
		}
		m.classes[len(m.classes)-1].sliceCount++
		m.columns = append(append(m.columns, s.columns...), make([]int32, length-len(s.columns))...)
		m.offsets = append(m.offsets, math.Float64frombits(uint64(s.offset)))
		for lane, row := range s.rows {
			m.positions[row] = int32((i+1)*sliceHeight + lane)
		}
	}
	m.offsets = slices.Grow(m.offsets, jit.MaxLanes) // the kernel loads whole vectors
}

// matrixMultiplier is a payoffMatrix with a kernel and its buffers. It is not safe for concurrent use.
type matrixMultiplier struct {
	*payoffMatrix
	kernel            *jit.Kernel // nil if there are no slices
	factors, products []float64   // the plan at each of columns, and the result for each row of the slices
}

func (m *payoffMatrix) newMultiplier() *matrixMultiplier {
	p := &matrixMultiplier{payoffMatrix: m, factors: make([]float64, len(m.columns)), products: make([]float64, (len(m.offsets)+1)*sliceHeight)}
	if len(m.classes) > 0 {
		p.kernel = jit.Build(jit.Best, func(b *jit.Builder, _ jit.Position) { p.recordProducts(b) })
	}
	return p
}

func (p *matrixMultiplier) recordProducts(b *jit.Builder) {
	factors, offsets, products := b.Buffer(p.factors), b.Buffer(p.offsets), b.Buffer(p.products).Plus(sliceHeight)
	for _, class := range p.classes {
		// Several slices share each load of offsets, whose latency is that of a whole slice.
		b.For(class.sliceCount, b.Lanes(), instructionsPerColumn*class.length*b.Lanes(), func(first jit.Position, count int) {
			laneOffsets := b.StoreOffsets(b.Load(b.Offset(offsets, first, 1), 1))
			for lane := range count {
				coefficients, slice := b.OffsetByLane(b.Buffer(p.coefficients), laneOffsets, lane), first.Plus(lane)
				recordSliceProduct(b, b.Offset(products, slice, sliceHeight), coefficients, b.Offset(factors, slice, class.length), class.length)
			}
		})
		factors, offsets, products = factors.Plus(class.sliceCount*class.length), offsets.Plus(class.sliceCount), products.Plus(class.sliceCount*sliceHeight)
	}
}

const instructionsPerColumn = 5

func recordSliceProduct(b *jit.Builder, products, coefficients, factors jit.Address, length int) {
	const columnsPerStep = 16
	total, partCount := b.Temporary(sliceHeight), sliceHeight/b.Lanes()
	b.Store(total, jit.Constant(0), partCount)
	b.For(length, columnsPerStep, instructionsPerColumn*columnsPerStep, func(column jit.Position, count int) {
		coefficient, factor, sum := b.Offset(coefficients, column, sliceHeight), b.Offset(factors, column, 1), b.Load(total, partCount)
		for k := range count {
			sum = b.Load(coefficient.Plus(k*sliceHeight), partCount).MulAdd(b.Broadcast(factor.Plus(k)), sum)
		}
		b.Store(total, sum, partCount)
	})
	b.Store(products, b.Load(total, partCount), partCount)
}

// multiplyPlan sets utilities to the matrix times plan.
func (p *matrixMultiplier) multiplyPlan(utilities, plan []float64) {
	if p.kernel == nil {
		clear(utilities)
	} else {
		gatherEntries(p.factors, plan, p.columns)
		p.kernel.Run(0, 1)
		gatherEntries(utilities, p.products, p.positions)
	}
	for _, e := range p.scattered {
		utilities[e.row] += float64(e.value * plan[e.column])
	}
}

// gatherEntries sets destination[i] to source[indices[i]]. Unrolling it halves its time.
func gatherEntries(destination, source []float64, indices []int32) {
	i := 0
	for ; i+4 <= len(indices); i += 4 {
		from, to := (*[4]int32)(indices[i:i+4]), (*[4]float64)(destination[i:i+4])
		to[0], to[1], to[2], to[3] = source[from[0]], source[from[1]], source[from[2]], source[from[3]]
	}
	for ; i < len(indices); i++ {
		destination[i] = source[indices[i]]
	}
}
