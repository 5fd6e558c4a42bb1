package lp

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/random"
)

// Limits and tolerances of the simplex method, for data of order 1.
const (
	maxPhases           = 40
	failedPhasePenalty  = 6    // extra phases counted for one that ends with an inaccurate inverse
	initialPerturbation = 1e-6 // well above the tolerance, so that it breaks ties
	perturbationDecay   = 30   // the divisor after each phase, down to a tenth of the tolerance
	// A phase with more steps than baseSteps + stepsPerVariable × variables is assumed to cycle.
	baseSteps, stepsPerVariable = 1000, 20
	// A rate below either threshold is rounding error, and must not become a pivot.
	minRelativePivot, minAbsolutePivot = 1e-14, 1e-12
	// The relative difference allowed between a pivot's row and column values. A fresh inverse cannot be improved by
	// refactorising, so it gets a looser tolerance.
	pivotTolerance, freshPivotTolerance = 1e-8, 0.1
)

// simplex is the state of the simplex method. Its slices have an entry for each variable.
type simplex struct {
	basis          *Basis
	objective      []float64
	tolerance      float64
	originalBounds []Range
	bounds         []Range // originalBounds, or relaxed for a phase

	value       []float64
	reducedCost []float64 // the increase in the objective per unit increase of a nonbasic variable
	weight      []float64 // the squared length of each candidate's edge, for steepest-edge pricing
	row, column []float64 // of the pivot
	scratch     []float64

	pivots         int
	isInverseFresh bool // there has been no pivot since the inverse was computed
	usesRefinement bool // the inverse has been inaccurate before, so rows and columns are refined
	key            random.Key
}

// errInaccurateInverse reports that the inverse has lost too much accuracy.
var errInaccurateInverse = errors.New("inaccurate basis inverse")

func newSimplex(p Problem, tolerance float64) *simplex {
	s := &simplex{basis: NewBasis(p.Matrix), objective: p.Objective, tolerance: tolerance, isInverseFresh: true}
	s.originalBounds = slices.Concat(p.Columns, p.Rows)
	s.bounds = slices.Clone(s.originalBounds)
	vectors := allocateMatrix(6, len(s.originalBounds))
	s.value, s.reducedCost, s.weight, s.row, s.column, s.scratch = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4], vectors[5]
	return s
}

// runPhases alternates two phases. The dual phase reaches feasibility, under reduced costs perturbed to make its
// start dual feasible. The primal phase reaches optimality, under relaxed bounds. Both perturbations are random,
// which breaks the ties that could make a phase cycle, and they shrink after each phase.
func (s *simplex) runPhases(ctx context.Context) error {
	perturbation := initialPerturbation
	for phases := 0; phases < maxPhases; phases++ {
		s.removePerturbations()
		for v := range s.weight {
			s.weight[v] = 1
		}
		var err error
		switch {
		case s.selectLeavingVariable() >= 0:
			err = s.runPhase(ctx, s.takeDualStep, s.startDualPhase, perturbation)
		case s.selectEnteringVariable() >= 0:
			err = s.runPhase(ctx, s.takePrimalStep, s.startPrimalPhase, perturbation)
		default:
			return ctx.Err()
		}
		switch {
		case errors.Is(err, errInaccurateInverse):
			phases += failedPhasePenalty
		case err != nil:
			return err
		default:
			perturbation = max(perturbation/perturbationDecay, s.tolerance/10)
		}
	}
	return ErrStalled
}

// runPhase calls start, and then step until it reports done. It returns a step's error only if the inverse is
// fresh, and otherwise refactorises and retries.
func (s *simplex) runPhase(ctx context.Context, step func() (done bool, err error), start func(float64), perturbation float64) error {
	start(perturbation)
	for range baseSteps + stepsPerVariable*len(s.value) {
		if err := ctx.Err(); err != nil {
			return err
		}
		done, err := step()
		if done || err != nil && s.isInverseFresh {
			return err
		}
		if err != nil {
			s.usesRefinement = true
			if s.isInverseFresh = true; !s.basis.Refactorise(ctx) {
				break
			}
			s.computeValues()
		}
	}
	return errInaccurateInverse
}

// removePerturbations restores the original bounds, and recomputes the values and reduced costs.
func (s *simplex) removePerturbations() {
	copy(s.bounds, s.originalBounds)
	s.basis.computeReducedCosts(s.reducedCost, s.objective)
	for v, bounds := range s.bounds {
		if !s.basis.isBasic(v) {
			s.value[v] = bounds.findNearestBound(s.value[v])
		}
	}
	s.computeValues()
}

// computeValues recomputes the basic variables from zero, since an inaccurate inverse may have made them huge.
func (s *simplex) computeValues() {
	for _, column := range s.basis.columns {
		s.value[column] = 0
	}
	s.basis.SolveBasicVariables(s.value)
	s.basis.SolveBasicVariables(s.value)
}

// findNearestBound returns the finite bound nearest to x, or 0 if there is none.
func (r Range) findNearestBound(x float64) float64 {
	switch {
	case math.IsInf(r.Low, -1) && math.IsInf(r.High, 1):
		return 0
	case math.Abs(x-r.Low) <= math.Abs(r.High-x):
		return r.Low
	}
	return r.High
}

// selectBound returns High if direction is positive, and otherwise Low.
func (r Range) selectBound(direction float64) float64 {
	if direction > 0 {
		return r.High
	}
	return r.Low
}

// canMove reports whether the nonbasic variable v is not at its bound in direction.
func (s *simplex) canMove(v int, direction float64) bool {
	return s.value[v] != s.bounds[v].selectBound(direction)
}

// drawPerturbation returns a uniform draw between size and 2 × size.
func (s *simplex) drawPerturbation(size float64) float64 {
	s.key = s.key.With(random.Increment)
	return size * (1 + s.key.Uniform())
}

// runRatioTest is Harris's ratio test. Among the variables whose slacks reach zero at their rates within the
// tolerance of the first, it returns the one with the maximum rate, which is the most stable pivot. It returns -1
// if no variable blocks.
func (s *simplex) runRatioTest(rates, slacks []float64) (blocking int, step float64) {
	threshold := max(minRelativePivot*f64.MaxAbs(rates), minAbsolutePivot)
	maxStep := math.Inf(1)
	for v, rate := range rates {
		if rate = math.Abs(rate); rate > threshold && slacks[v]+s.tolerance/2 < maxStep*rate {
			maxStep = (slacks[v] + s.tolerance/2) / rate
		}
	}
	blocking, step = -1, math.Inf(1)
	if math.IsInf(maxStep, 1) {
		return blocking, step
	}
	maxRate := threshold
	for v, rate := range rates {
		if rate = math.Abs(rate); rate > maxRate && slacks[v] <= maxStep*rate {
			blocking, maxRate, step = v, rate, slacks[v]/rate
		}
	}
	return blocking, step
}

func (s *simplex) computePivotRow(leaving int) {
	if s.usesRefinement {
		s.basis.computeRefinedRow(s.row, leaving)
	} else {
		s.basis.computeRow(s.row, leaving)
	}
}

func (s *simplex) computePivotColumn(entering int) {
	if s.basis.ComputeColumn(s.column, entering); s.usesRefinement {
		s.basis.SolveBasicVariables(s.column)
	}
}

// isPivotConsistent reports whether the pivot is the same in its row and in its column.
func (s *simplex) isPivotConsistent(leaving, entering int) bool {
	tolerance := pivotTolerance
	if s.isInverseFresh {
		tolerance = freshPivotTolerance
	}
	return math.Abs(s.row[entering]-s.column[leaving]) <= tolerance*math.Abs(s.row[entering])
}

// applyPivot moves the entering variable until the leaving one reaches bound, and exchanges them.
func (s *simplex) applyPivot(leaving, entering int, bound float64) {
	f64.AddScaled(s.value, (bound-s.value[leaving])/s.column[leaving], s.column)
	price := s.reducedCost[entering] / s.row[entering]
	f64.AddScaled(s.reducedCost, -price, s.row)
	s.value[leaving], s.reducedCost[leaving], s.reducedCost[entering] = bound, price, 0
	s.basis.Pivot(leaving, entering, s.column)
	s.pivots, s.isInverseFresh = s.pivots+1, false
}
