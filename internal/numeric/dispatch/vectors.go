package dispatch

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/internal/memory"
)

// minVectorLength is the length below which a vector kernel costs more to call than it saves.
const minVectorLength = 12

func dot(a, b []float64) (sum float64) {
	if len(a) >= minVectorLength {
		return f64.DotProduct(a, b)
	}
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func addScaled(to []float64, scale float64, from []float64) {
	if scale == 0 {
		return
	}
	if len(to) >= minVectorLength {
		f64.AddScaled(to, scale, from)
		return
	}
	for i, x := range from {
		to[i] += scale * x
	}
}

func findMaxMagnitude(values []float64) (magnitude float64) {
	if len(values) >= minVectorLength {
		return f64.MaxAbs(values)
	}
	for _, x := range values {
		if math.Abs(x) > magnitude {
			magnitude = math.Abs(x)
		}
	}
	return magnitude
}

// swapRemove replaces the element at an index by the last one.
func swapRemove[T any](values []T, index int) []T {
	last := len(values) - 1
	values[index] = values[last]
	return values[:last]
}

// A matrix gains and loses rows and columns. It keeps the memory of removed rows beyond its length.
type matrix [][]float64

// resize sets the shape, and leaves the entries undefined.
func (m *matrix) resize(rowCount, columnCount int) {
	*m = (*m)[:0]
	for range rowCount {
		m.appendRow(columnCount)
	}
}

// appendRow returns the new row, whose entries are undefined.
func (m *matrix) appendRow(length int) []float64 {
	last := len(*m)
	if last == cap(*m) {
		*m = slices.Grow(*m, 1)
	}
	*m = (*m)[:last+1]
	(*m)[last] = memory.ResizeBuffer((*m)[last], length)
	return (*m)[last]
}

// removeRow replaces the row at an index by the last one.
func (m *matrix) removeRow(index int) {
	last := len(*m) - 1
	(*m)[index], (*m)[last] = (*m)[last], (*m)[index]
	*m = (*m)[:last]
}

// removeColumn replaces the column at an index by the last one.
func (m matrix) removeColumn(index int) {
	for i, row := range m {
		m[i] = swapRemove(row, index)
	}
}

func (m *matrix) copyFrom(from matrix) {
	*m = (*m)[:0]
	for _, row := range from {
		copy(m.appendRow(len(row)), row)
	}
}

// pivot applies the row operations that turn column into the unit vector at an index.
func (m matrix) pivot(index int, column []float64) {
	own, scale := m[index], 1/column[index]
	if len(own) == 0 {
		return
	}
	for i := range own {
		own[i] *= scale
	}
	for i, row := range m {
		if i != index {
			addScaled(row, -column[i], own)
		}
	}
}

// combineRows sets sum to the rows times their weights.
func (m matrix) combineRows(sum, weights []float64) {
	clear(sum)
	for i, weight := range weights {
		addScaled(sum, weight, m[i])
	}
}
