package lp

import (
	"github.com/tphakala/simd/f64"
	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/base/parallel"
	"example.com/settle.git/internal/memory"
)

// Matrix is a linear map, which need not store its entries. Its input vectors are mostly zero, so an
// implementation should skip their zero entries.
type Matrix interface {
	Size() (rows, columns int)
	// Apply sets dst to Ax.
	Apply(dst, x []float64)
	// ApplyTransposed sets dst to Aᵀy.
	ApplyTransposed(dst, y []float64)
}

// Dense is a [Matrix] that is stored twice, by row and by column, so that both products skip zeros.
type Dense struct {
	// Threads is the maximum number of threads for a large product. The result does not depend on it.
	Threads int

	byRow, byColumn [][]float64
}

// NewDense returns a rows × columns matrix. It calls fill with each row, which is initially zero.
func NewDense(rows, columns int, fill func(i int, row []float64)) *Dense {
	d := &Dense{1, allocateMatrix(rows, columns), allocateMatrix(columns, rows)}
	const band = 8 // rows transposed together, which fill a cache line of each column
	for first := 0; first < rows; first += band {
		filled := d.byRow[first:min(first+band, rows)]
		for i, row := range filled {
			fill(first+i, row)
		}
		for j, column := range d.byColumn {
			for i, row := range filled {
				column[first+i] = row[j]
			}
		}
	}
	return d
}

// Transposed returns Aᵀ, which shares A's entries.
func (d *Dense) Transposed() *Dense { return &Dense{d.Threads, d.byColumn, d.byRow} }

// Size implements [Matrix].
func (d *Dense) Size() (rows, columns int) { return len(d.byRow), len(d.byColumn) }

// Apply implements [Matrix].
func (d *Dense) Apply(dst, x []float64) { d.combineVectorsInParallel(dst, x, d.byColumn) }

// ApplyTransposed implements [Matrix].
func (d *Dense) ApplyTransposed(dst, y []float64) { d.combineVectorsInParallel(dst, y, d.byRow) }

// combineVectorsInParallel is combineVectors with a chunk of dst for each thread.
func (d *Dense) combineVectorsInParallel(dst, weights []float64, vectors [][]float64) {
	const minEntriesPerThread = 1 << 18 // fewer do not repay starting a goroutine
	parts := 1
	if d.Threads > 1 && len(dst)*len(weights) >= 2*minEntriesPerThread {
		parts = min(d.Threads, len(dst)*floats.Count(func(w float64) bool { return w != 0 }, weights)/minEntriesPerThread)
	}
	clear(dst)
	if parts <= 1 {
		accumulateVectors(dst, weights, vectors, 0)
		return
	}
	chunkSize := roundUpToCacheLine((len(dst) + parts - 1) / parts)
	parallel.For((len(dst)+chunkSize-1)/chunkSize, parts, func(chunk int) {
		from := chunk * chunkSize
		accumulateVectors(dst[from:min(from+chunkSize, len(dst))], weights, vectors, from)
	})
}

// combineVectors sets dst to a weighted sum of vectors.
func combineVectors(dst, weights []float64, vectors [][]float64) {
	clear(dst)
	accumulateVectors(dst, weights, vectors, 0)
}

// accumulateVectors adds a weighted sum of vectors to dst, which corresponds to their entries from offset on.
func accumulateVectors(dst, weights []float64, vectors [][]float64, offset int) {
	for i, weight := range weights {
		if weight != 0 {
			f64.AddScaled(dst, weight, vectors[i][offset:])
		}
	}
}

// allocateMatrix returns a zero matrix whose row stride is a multiple of the cache line size.
func allocateMatrix(rows, columns int) [][]float64 {
	stride := roundUpToCacheLine(columns)
	cells, g := memory.MakeFloats(rows*stride), make([][]float64, rows)
	for i := range g {
		g[i] = cells[i*stride : i*stride+columns : (i+1)*stride]
	}
	return g
}

// roundUpToCacheLine rounds a number of entries up to fill cache lines.
func roundUpToCacheLine(entries int) int { return (entries + 7) &^ 7 }
