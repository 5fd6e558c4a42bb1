package tape

import (
	"example.com/settle.git/internal/kernel/jit"
	"example.com/settle.git/internal/kernel/vec"
	"example.com/settle.git/internal/memory"
)

// Matrix is a constant matrix of finite numbers.
type Matrix struct {
	rows, columns int
	entries       []float64
	stride        int
}

// NewMatrix returns a matrix whose entry in row j and column i is entries[first(j) + i×step].
func NewMatrix(rows, columns int, entries []float64, first func(row int) int, step int) *Matrix {
	const cacheLineLength = 8 // numbers in a cache line
	stride := columns
	if columns > cacheLineLength {
		stride = (columns + cacheLineLength - 1) / cacheLineLength * cacheLineLength
	}
	data := memory.MakeFloats(vec.RoundUpToBlocks(rows*stride) + vec.Block)
	for j := 0; step == 1 && j < rows; j++ {
		copy(data[j*stride:], entries[first(j):][:columns])
	}
	// Adjacent rows often share their source cache lines, so they are copied together.
	for top := 0; step != 1 && top < rows; top += cacheLineLength {
		var starts [cacheLineLength]int
		height := min(cacheLineLength, rows-top)
		for j := range height {
			starts[j] = first(top + j)
		}
		for i := range columns {
			for j, start := range starts[:height] {
				data[(top+j)*stride+i] = entries[start+i*step]
			}
		}
	}
	return &Matrix{rows, columns, data, stride}
}

// MulMatrix returns the sum of the matrix's rows, each times its component of v, which belongs to no
// crowd. A batch of one replicate skips the rows of a large matrix whose weight is zero.
func (v *Value) MulMatrix(m *Matrix) *Value {
	return v.batch.appendValue(Value{kind: vectorMatrixProduct, Size: m.columns, variability: v.nonTabulatedVariability(), args: []*Value{v.broadcastTo(Shape{Size: m.rows})}, matrix: m})
}

// nonTabulatedVariability returns the variability of an operation on v that a [roundTable] cannot compute.
func (v *Value) nonTabulatedVariability() variability {
	if v.IsConstant() {
		return constant
	}
	return dynamic
}

// isLong reports whether a product is quicker in the kernel that streams the rows and skips those of weight zero.
func (m *Matrix) isLong(b *Batch) bool {
	const maxFusedEntries = 1024
	return b.width == 1 && m.rows*m.columns > maxFusedEntries
}

func (m *Matrix) multiplyLong(weights, product Array) {
	p := vec.Product{Dst: product.Data, A: weights.Data, B: m.entries, AStride: 1, BStride: m.stride, Rows: m.rows, Columns: m.columns}
	p.Run(vec.Best)
}

func (l *lowering) recordVecMatMul(t *task) {
	m := t.matrix
	loadWeight := func(row jit.Position) jit.Value { return l.load(t.inputs[0], row) }
	locateEntry := func(row, column jit.Position) jit.Address {
		return l.Offset(l.Offset(l.Buffer(m.entries), row, m.stride), column, 1)
	}
	if l.width > 1 {
		l.recordContraction(contraction{
			m.columns, m.rows, loadWeight,
			func(column, row jit.Position) jit.Value { return l.Broadcast(locateEntry(row, column)) },
			func(column jit.Position, sum jit.Value) { l.store(t, column, sum) },
		})
		return
	}
	l.forEachChunk(m.columns, true, m.rows, func(column jit.Position) {
		l.recordContraction(contraction{
			1, m.rows, loadWeight,
			func(_, row jit.Position) jit.Value { return l.Load(locateEntry(row, column), l.parts) },
			func(_ jit.Position, sum jit.Value) { l.Store(l.locate(t, column), sum, l.parts) },
		})
	})
}
