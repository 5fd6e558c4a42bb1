// Package lp solves linear programs by the simplex method, and exposes its pivoting to other algorithms.
//
// It suits programs with at most a few thousand binding constraints, whatever their total number. It does no
// scaling: entries, bounds and objective should be of order 1.
package lp

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
)

// defaultTolerance suits data of order 1: it is well above the rounding error of a long sequence of pivots.
const defaultTolerance = 1e-9

// Problem is to maximise Objective·x, with x within Columns and Matrix·x within Rows.
type Problem struct {
	Matrix        Matrix
	Objective     []float64
	Columns, Rows []Range
	// Tolerance is the maximum violation of a bound or of the sign of a dual price. Zero means 1e-9.
	Tolerance float64
	// WarmStart is an estimate of the optimal basis. Any value is safe.
	WarmStart WarmStart
}

// Range is a closed interval, whose bounds may be equal or infinite.
type Range struct{ Low, High float64 }

// AtLeast returns the range [low, +∞).
func AtLeast(low float64) Range { return Range{low, math.Inf(1)} }

// AtMost returns the range (-∞, high].
func AtMost(high float64) Range { return Range{math.Inf(-1), high} }

// WarmStart lists the columns that lie between their bounds, and the rows that lie on one.
type WarmStart struct{ Columns, Rows []int }

// Solution is an optimal vertex.
type Solution struct {
	X []float64
	// Prices has the dual prices: the increase in the objective per unit increase of each row's bounds.
	Prices []float64
	// Basis is a warm start for a similar problem.
	Basis  WarmStart
	Pivots int
}

// Errors of [Problem.Solve].
var (
	ErrInfeasible = errors.New("the constraints are infeasible")
	ErrUnbounded  = errors.New("the objective is unbounded")
	ErrStalled    = errors.New("rounding errors stalled the simplex method")
)

// Solve returns an optimum. With an error, which may be that of ctx, it returns the vertex at which it stopped,
// which need not be feasible.
func (p Problem) Solve(ctx context.Context) (Solution, error) {
	s := newSimplex(p, cmp.Or(p.Tolerance, defaultTolerance))
	n := len(p.Columns)
	tight := slices.Clone(p.WarmStart.Rows)
	for i := range tight {
		tight[i] += n
	}
	s.basis.applyWarmStart(ctx, p.WarmStart.Columns, tight)
	err := s.runPhases(ctx)
	if err != nil && ctx.Err() == nil && len(tight) > 0 {
		p.WarmStart = WarmStart{}
		return p.Solve(ctx)
	}

	s.removePerturbations()
	found := Solution{X: s.value[:n], Prices: s.reducedCost[n:], Basis: WarmStart{s.basis.columns, s.basis.tight}, Pivots: s.pivots}
	for i := range found.Basis.Rows {
		found.Basis.Rows[i] -= n
	}
	return found, err
}
