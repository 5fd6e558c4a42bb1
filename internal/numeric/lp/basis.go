package lp

import (
	"context"
	"slices"

	"github.com/tphakala/simd/f64"
)

// Basis partitions the variables of r = Ax into nonbasic ones, which are independent, and basic ones, which depend
// on them. With n columns, variable j is xⱼ and variable n+i is rᵢ.
//
// It stores only the dependence of the basic columns on the nonbasic, or tight, rows. So its memory and its time
// per pivot depend on the number of binding constraints, and not on the slack ones.
type Basis struct {
	matrix   Matrix
	n        int
	columns  []int       // the variable of each row of inverse
	tight    []int       // the variable of each column of inverse
	inverse  [][]float64 // of the tight rows' entries in the basic columns
	position []int       // each variable's index in columns or tight, or -1

	// slopes caches the derivatives of the basic variable slopesVariable by the tight rows, unless slopesVariable
	// is -1.
	slopes         []float64
	slopesVariable int

	unit, full        []float64 // scratch with an entry for each variable; unit is zero between calls
	gathered, product []float64 // scratch with an entry for each tight row
}

// NewBasis returns the basis in which the rows are basic and the columns are not.
func NewBasis(matrix Matrix) *Basis {
	rows, n := matrix.Size()
	maxRank := min(rows, n) + 1
	return &Basis{
		matrix: matrix, n: n, position: slices.Repeat([]int{-1}, n+rows), slopesVariable: -1,
		unit: make([]float64, n+rows), full: make([]float64, n),
		slopes: make([]float64, maxRank), gathered: make([]float64, maxRank), product: make([]float64, maxRank),
	}
}

// isBasic reports whether variable is basic.
func (b *Basis) isBasic(variable int) bool { return (b.position[variable] >= 0) == (variable < b.n) }

// Reset makes the rows basic again.
func (b *Basis) Reset() { b.selectBasis(context.Background(), nil, nil, 0) }

// selectBasis makes a maximal linearly independent subset of columns basic, and of the rows in tight nonbasic.
// Earlier rows are preferred. rankTolerance is as in [Invert].
func (b *Basis) selectBasis(ctx context.Context, columns, tight []int, rankTolerance float64) {
	square := allocateMatrix(len(tight), len(columns))
	for i, variable := range tight {
		gatherEntries(square[i], b.loadMatrixRow(variable), columns)
	}
	pivotColumns := Invert(ctx, square, rankTolerance)
	for _, variable := range slices.Concat(b.columns, b.tight) {
		b.position[variable] = -1
	}
	b.columns, b.tight, b.inverse, b.slopesVariable = nil, nil, nil, -1
	var kept []int
	for i, j := range pivotColumns {
		if j >= 0 {
			b.position[columns[j]], b.position[tight[i]] = len(kept), len(kept)
			b.columns, b.tight = append(b.columns, columns[j]), append(b.tight, tight[i])
			b.inverse, kept = append(b.inverse, square[i]), append(kept, j)
		}
	}
	for i, row := range b.inverse {
		b.inverse[i] = append(row[:0], gatherEntries(b.gathered, row, kept)...)
	}
}

// Refactorise recomputes the inverse, which removes the rounding errors of earlier pivots. It returns false if the
// basis is singular, and then leaves a smaller one.
func (b *Basis) Refactorise(ctx context.Context) bool {
	const rankTolerance = 1e-13 // only rows that are dependent up to rounding error are dropped
	rank := len(b.tight)
	b.selectBasis(ctx, b.columns, b.tight, rankTolerance)
	return len(b.tight) == rank
}

// applyWarmStart is selectBasis for an optional initial basis, which it discards if it is ill-conditioned.
func (b *Basis) applyWarmStart(ctx context.Context, columns, tight []int) {
	const maxInverseEntry = 1e6 // a larger inverse would cost more accuracy than a warm start is worth
	b.selectBasis(ctx, columns, tight, 10/maxInverseEntry)
	if slices.ContainsFunc(b.inverse, func(row []float64) bool { return f64.MaxAbs(row) > maxInverseEntry }) {
		b.Reset()
	}
}

// ComputeColumn sets dst to the change in every variable per unit increase of the nonbasic variable entering.
func (b *Basis) ComputeColumn(dst []float64, entering int) {
	clear(dst)
	if entering < b.n {
		dst[entering] = 1
		b.matrix.Apply(dst[b.n:], dst[:b.n])
		changes := gatherEntries(b.gathered, dst, b.tight)
		f64.Neg(changes, changes)
		b.applyRowChanges(dst, changes)
	} else {
		for i, column := range b.columns {
			dst[column] = b.inverse[i][b.position[entering]]
		}
		b.matrix.Apply(dst[b.n:], dst[:b.n])
	}
	for _, variable := range b.tight {
		dst[variable] = 0
	}
	dst[entering] = 1
}

// applyRowChanges updates the basic columns in values so that the tight rows change by changes, and recomputes all
// rows.
func (b *Basis) applyRowChanges(values, changes []float64) {
	f64.DotProductBatch(b.product, b.inverse, changes)
	for i, column := range b.columns {
		values[column] += b.product[i]
	}
	b.matrix.Apply(values[b.n:], values[:b.n])
}

// SolveBasicVariables computes the basic variables in values from the nonbasic ones. It corrects the current basic
// columns, so a second call refines the result.
func (b *Basis) SolveBasicVariables(values []float64) {
	targets := gatherEntries(make([]float64, len(b.tight)), values, b.tight)
	b.matrix.Apply(values[b.n:], values[:b.n])
	changes := gatherEntries(b.gathered, values, b.tight)
	f64.Sub(changes, targets, changes)
	b.applyRowChanges(values, changes)
	for i, variable := range b.tight {
		values[variable] = targets[i]
	}
}

// computeRow sets dst to the change in the basic variable leaving per unit increase of each nonbasic variable.
func (b *Basis) computeRow(dst []float64, leaving int) {
	slopes := b.computeSlopes(leaving)
	clear(dst[b.n:])
	for i, variable := range b.tight {
		dst[variable] = slopes[i]
	}
	if leaving >= b.n {
		dst[leaving] = -1
	}
	b.matrix.ApplyTransposed(dst[:b.n], dst[b.n:])
	f64.Neg(dst[:b.n], dst[:b.n])
	dst[leaving] = 0
	for _, column := range b.columns {
		dst[column] = 0
	}
}

// computeRefinedRow is computeRow with iterative refinement at twice the cost, for a nearly singular basis.
func (b *Basis) computeRefinedRow(dst []float64, leaving int) {
	objective := b.full[:b.n]
	if leaving < b.n {
		clear(objective)
		objective[leaving] = 1
	} else {
		objective = b.loadMatrixRow(leaving)
	}
	b.computeReducedCosts(dst, objective)
	gatherEntries(b.slopes, dst, b.tight)
	b.slopesVariable = leaving
}

// computeReducedCosts sets dst to the change in objective·x per unit increase of each nonbasic variable.
func (b *Basis) computeReducedCosts(dst, objective []float64) {
	clear(dst[b.n:])
	copy(dst, objective)
	for range 2 { // the second pass refines the rounding error left on the basic columns
		prices := b.product[:len(b.tight)]
		combineVectors(prices, gatherEntries(b.gathered, dst, b.columns), b.inverse)
		for i, variable := range b.tight {
			dst[variable] += prices[i]
		}
		b.matrix.ApplyTransposed(dst[:b.n], dst[b.n:])
		f64.Sub(dst[:b.n], objective, dst[:b.n])
	}
	for _, column := range b.columns {
		dst[column] = 0
	}
}

// computeSlopes returns the change in the variable basic per unit increase of each tight row.
func (b *Basis) computeSlopes(basic int) []float64 {
	slopes := b.slopes[:len(b.tight)]
	switch {
	case basic == b.slopesVariable:
	case basic < b.n:
		copy(slopes, b.inverse[b.position[basic]])
	default:
		combineVectors(slopes, gatherEntries(b.gathered, b.loadMatrixRow(basic), b.columns), b.inverse)
	}
	b.slopesVariable = basic
	return slopes
}

// loadMatrixRow returns the matrix row that defines variable. The result is valid until the next call.
func (b *Basis) loadMatrixRow(variable int) []float64 {
	b.unit[variable] = 1
	b.matrix.ApplyTransposed(b.full[:b.n], b.unit[b.n:])
	b.unit[variable] = 0
	return b.full[:b.n]
}

// Pivot exchanges the basic variable leaving for the nonbasic variable entering. column is the result of
// [Basis.ComputeColumn] for entering.
//
// It borders the inverse with whichever of the two it lacks, exchanges them, and then drops any that is not a
// basic column or a tight row.
func (b *Basis) Pivot(leaving, entering int, column []float64) {
	if leaving >= b.n {
		b.position[leaving] = len(b.columns)
		b.inverse = append(b.inverse, append(make([]float64, 0, len(b.tight)+8), b.computeSlopes(leaving)...))
		b.columns = append(b.columns, leaving)
	}
	if entering < b.n {
		b.position[entering] = len(b.tight)
		b.tight = append(b.tight, entering)
		for i, variable := range b.columns {
			b.inverse[i] = append(b.inverse[i], column[variable])
		}
	}
	i, j := b.position[leaving], b.position[entering]
	pivotTableau(b.inverse, i, j)
	b.columns[i], b.tight[j], b.slopesVariable = entering, leaving, -1
	b.position[entering], b.position[leaving] = i, j
	if entering >= b.n {
		b.columns, b.inverse = b.removeVariable(b.columns, i), swapRemove(b.inverse, i)
	}
	if leaving < b.n {
		b.tight = b.removeVariable(b.tight, j)
		for k, row := range b.inverse {
			b.inverse[k] = swapRemove(row, j)
		}
	}
}

// removeVariable removes variables[index], and moves the last variable to that index.
func (b *Basis) removeVariable(variables []int, index int) []int {
	b.position[variables[len(variables)-1]] = index
	b.position[variables[index]] = -1
	return swapRemove(variables, index)
}

func swapRemove[T any](list []T, index int) []T {
	list[index] = list[len(list)-1]
	return list[:len(list)-1]
}

func gatherEntries(dst, source []float64, indices []int) []float64 {
	for i, index := range indices {
		dst[i] = source[index]
	}
	return dst[:len(indices)]
}
