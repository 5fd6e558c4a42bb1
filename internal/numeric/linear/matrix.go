// Package linear records the algebra of small matrices on a tape.
package linear

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/tape"
)

// Matrix is a recorded value that belongs to no crowd, in row-major order.
type Matrix struct {
	*tape.Value
	Columns int
}

// NewConstant records a matrix that never changes.
func NewConstant(b *tape.Batch, m mat.Matrix) Matrix {
	dense := mat.DenseCopyOf(m).RawMatrix()
	return Matrix{b.Vector(dense.Data), dense.Cols}
}

func (m Matrix) rowCount() int { return m.Size / m.Columns }

// WithEntries returns a matrix of m's shape with the entries v.
func (m Matrix) WithEntries(v *tape.Value) Matrix { return Matrix{v, m.Columns} }

// AddMatrix returns m + other.
func (m Matrix) AddMatrix(other Matrix) Matrix { return m.WithEntries(m.Add(other.Value)) }

// SubMatrix returns m - other.
func (m Matrix) SubMatrix(other Matrix) Matrix { return m.WithEntries(m.Sub(other.Value)) }

// Entry returns the number in row i and column j.
func (m Matrix) Entry(i, j int) *tape.Value { return m.Slice(i*m.Columns+j, 1) }

// SquaredNorm returns the sum of the squares of the entries.
func (m Matrix) SquaredNorm() *tape.Value { return m.Dot(m.Value) }

// MatMul returns the matrix product m × other.
func (m Matrix) MatMul(other Matrix) Matrix {
	return other.WithEntries(tape.MatMul(m.Value, other.Value, m.Columns))
}

// gatherEntries returns the matrix whose entry (i, j) is m's component at(i, j).
func (m Matrix) gatherEntries(rows, columns int, at func(i, j int) int) Matrix {
	order := make([]int, rows*columns)
	for k := range order {
		order[k] = at(k/columns, k%columns)
	}
	return Matrix{m.Gather(order), columns}
}

// Transpose returns mᵀ.
func (m Matrix) Transpose() Matrix {
	return m.gatherEntries(m.Columns, m.rowCount(), func(i, j int) int { return j*m.Columns + i })
}

// SelectColumns returns the selected columns of m.
func (m Matrix) SelectColumns(selected []int) Matrix {
	return m.gatherEntries(m.rowCount(), len(selected), func(i, j int) int { return i*m.Columns + selected[j] })
}

// ScatterColumns is the inverse of [Matrix.SelectColumns], with zeros in the other columns.
func (m Matrix) ScatterColumns(selected []int, columns int) Matrix {
	if len(selected) == columns {
		return m
	}
	return m.WithEntries(tape.Concat(m.Value, m.Batch().Number(0))).gatherEntries(m.rowCount(), columns, func(i, j int) int {
		if index, found := slices.BinarySearch(selected, j); found {
			return i*m.Columns + index
		}
		return m.Size
	})
}

// Solve returns m⁻¹ × right by Gauss-Jordan elimination, which needs no pivoting as m is positive definite.
func (m Matrix) Solve(right Matrix) Matrix {
	n := m.Columns
	if n == 1 {
		return right.WithEntries(right.Div(m.Value))
	}
	for k := range n {
		pivot := m.Entry(k, k)
		factors := m.SelectColumns([]int{k}).Div(pivot)
		unitVector := m.Batch().Number(float64(k)).OneHot(n)
		eliminate := func(x Matrix) Matrix {
			row := x.Slice(k*x.Columns, x.Columns)
			return x.WithEntries(x.Sub(tape.OuterProduct(factors, row)).Add(tape.OuterProduct(unitVector, row.Div(pivot))))
		}
		m, right = eliminate(m), eliminate(right)
	}
	return right
}

// IsPositiveDefinite returns 1 if the symmetric matrix m is positive definite, which is when every pivot of Gaussian
// elimination is positive, and otherwise 0.
func (m Matrix) IsPositiveDefinite() *tape.Value {
	isDefinite := m.Entry(0, 0).Positive()
	for k := range m.Columns - 1 {
		factors := m.SelectColumns([]int{k}).Div(tape.Where(isDefinite, m.Entry(k, k), m.Batch().Number(1)))
		m = m.WithEntries(m.Sub(tape.OuterProduct(factors, m.Slice(k*m.Columns, m.Columns))))
		isDefinite = isDefinite.Mul(m.Entry(k+1, k+1).Positive())
	}
	return isDefinite
}

// SolveRight returns m × divisor⁻¹, for a positive definite divisor.
func (m Matrix) SolveRight(divisor Matrix) Matrix { return divisor.Solve(m.Transpose()).Transpose() }
