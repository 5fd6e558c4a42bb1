package lp

import (
	"context"
	"math"

	"github.com/tphakala/simd/f64"
)

// A tableau expresses the variable of each row as a linear function of the variables of the columns.

// pivotTableau solves row for the variable of column, which exchanges the two variables.
func pivotTableau(tableau [][]float64, row, column int) {
	pivotRow := tableau[row]
	pivot := pivotRow[column]
	pivotRow[column] = -1
	f64.Scale(pivotRow, pivotRow, -1/pivot)
	for i, other := range tableau {
		if weight := other[column]; i != row && weight != 0 {
			other[column] = 0
			f64.AddScaled(other, weight, pivotRow)
		}
	}
}

// Invert pivots each row of tableau with a column, in place, and returns those columns. A row gets -1 if
// eliminating the earlier rows leaves at most rankTolerance of its magnitude, or if ctx is cancelled.
//
// For a regular matrix A, entry (i, pivotColumns[j]) becomes entry (pivotColumns[i], j) of A⁻¹.
func Invert(ctx context.Context, tableau [][]float64, rankTolerance float64) (pivotColumns []int) {
	if len(tableau) == 0 {
		return nil
	}
	const panel = 16 // rows pivoted together, so that each other row is loaded once per panel
	pivotColumns, threshold := make([]int, len(tableau)), make([]float64, len(tableau))
	for i, row := range tableau {
		pivotColumns[i], threshold[i] = -1, rankTolerance*f64.MaxAbs(row)
	}
	isUsed := make([]bool, len(tableau[0]))
	for first := 0; first < len(tableau) && ctx.Err() == nil; first += panel {
		end := min(first+panel, len(tableau))
		for i := first; i < end; i++ {
			maxMagnitude := threshold[i]
			for j, entry := range tableau[i] {
				if math.Abs(entry) > maxMagnitude && !isUsed[j] {
					pivotColumns[i], maxMagnitude = j, math.Abs(entry)
				}
			}
			if pivotColumns[i] >= 0 {
				isUsed[pivotColumns[i]] = true
				pivotTableau(tableau[first:end], i-first, pivotColumns[i])
			}
		}
		var weights [panel]float64
		for i, row := range tableau {
			if first <= i && i < end {
				continue
			}
			for k, column := range pivotColumns[first:end] {
				if column >= 0 {
					weights[k], row[column] = row[column], 0
				}
			}
			accumulateVectors(row, weights[:end-first], tableau[first:end], 0)
		}
	}
	return pivotColumns
}
