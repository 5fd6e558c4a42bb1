package gp

import (
	"sync"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/internal/kernel/vec"
	"example.com/settle.git/internal/memory"
)

// A matrix is stored in row-major order, with padding after the last row for the vector kernels to overrun.
type matrix struct {
	Data   []float64
	Stride int
}

func (m matrix) row(i int) []float64 { return m.Data[i*m.Stride:] }

// submatrix returns the part of the matrix that starts at a row and a column.
func (m matrix) submatrix(row, column int) matrix {
	return matrix{m.Data[min(row*m.Stride+column, len(m.Data)):], m.Stride}
}

// reshape resizes the matrix to rows × stride, and leaves the entries undefined.
func (m *matrix) reshape(rows, stride int) matrix {
	size := rows*stride + vec.Block
	m.Data, m.Stride = memory.ResizeBuffer(m.Data, size), stride
	return *m
}

// enlarge returns a copy with more rows and columns, which are zero.
func (m matrix) enlarge(rows, columns int) matrix {
	const padding = 8 // a stride that is a power of two would map the rows to a few cache sets
	larger := matrix{memory.MakeFloats(rows*(columns+padding) + vec.Block), columns + padding}
	for i := 0; m.Stride > 0 && (i+1)*m.Stride+vec.Block <= len(m.Data); i++ {
		copy(larger.row(i), m.row(i)[:m.Stride])
	}
	return larger
}

// multiplyTransposed sets dst to the transpose of b, times a. Both have the given rows, and b the given columns.
// The stride of a, which dst shares, is 1 or a multiple of vec.Block.
func multiplyTransposed(dst []float64, a, b matrix, rows, columns int) {
	if rows == 0 || columns == 0 {
		clear(dst[:columns*a.Stride])
		return
	}
	product := vec.Product{Dst: dst, A: a.Data, B: b.Data, AStride: a.Stride, BStride: b.Stride, Rows: rows, Columns: columns}
	product.Run(vec.Best)
}

// dotColumns sets dst to the inner product of each column of a with that of b.
func dotColumns(dst []float64, a, b matrix, rows int) {
	dst = dst[:a.Stride]
	clear(dst)
	for i := range rows {
		f64.FMA(dst, a.row(i), b.row(i), dst)
	}
}

// A choleskyFactor is the Cholesky factor L of a matrix that grows by a row and a column at a time.
type choleskyFactor struct {
	Size    int
	Lower   []float64 // its rows, concatenated
	Inverse matrix    // the transpose of L⁻¹
}

// solveLower replaces x by L⁻¹x. Substitution stays accurate where a product with the inverse would not.
func (f *choleskyFactor) solveLower(x []float64) {
	row := f.Lower
	for i := range f.Size {
		x[i], row = (x[i]-vec.Dot(row[:i], x[:i]))/row[i], row[i+1:]
	}
}

// appendRow adds a row to the factor. Inverse must have the capacity for it.
func (f *choleskyFactor) appendRow(row []float64, diagonal float64) {
	n := f.Size
	for j := range n {
		above := f.Inverse.row(j)
		above[n] = -vec.Dot(above[j:n], row[j:n]) / diagonal
	}
	f.Inverse.row(n)[n] = 1 / diagonal
	f.Lower, f.Size = append(append(f.Lower, row[:n]...), diagonal), n+1
}

// multiplyInverse sets dst to L⁻¹x, for many columns at once.
func (f *choleskyFactor) multiplyInverse(dst, x matrix) {
	const blockRows = 32 // each block of rows skips the zeros beyond its diagonal
	for first := 0; first < f.Size; first += blockRows {
		end := min(first+blockRows, f.Size)
		multiplyTransposed(dst.row(first), x, f.Inverse.submatrix(0, first), end, end-first)
	}
}

// A workspace is working memory. Models share it, since a game may have thousands of them.
type workspace struct {
	queries, covariances, features, product, sums matrix
	freeList                                      []*matrix
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// acquireBuffer returns a buffer of size values, which is valid until releaseBuffer.
func (w *workspace) acquireBuffer(size int) *matrix {
	if len(w.freeList) == 0 {
		w.releaseBuffer(new(matrix))
	}
	m := w.freeList[len(w.freeList)-1]
	w.freeList = w.freeList[:len(w.freeList)-1]
	m.reshape(size, 1)
	return m
}

func (w *workspace) releaseBuffer(m *matrix) { w.freeList = append(w.freeList, m) }
