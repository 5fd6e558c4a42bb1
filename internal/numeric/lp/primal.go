package lp

import (
	"math"

	"github.com/tphakala/simd/f64"
)

// startPrimalPhase relaxes the bounds of the basic variables by a random perturbation, so that none lies on a
// bound.
func (s *simplex) startPrimalPhase(perturbation float64) {
	for v, bounds := range s.bounds {
		if s.basis.isBasic(v) && bounds.Low < bounds.High {
			s.bounds[v] = Range{bounds.Low - s.drawPerturbation(perturbation), bounds.High + s.drawPerturbation(perturbation)}
		}
	}
}

// takePrimalStep moves an improving nonbasic variable as far as all variables stay within their bounds.
func (s *simplex) takePrimalStep() (done bool, err error) {
	entering := s.selectEnteringVariable()
	if entering < 0 {
		return true, nil
	}
	direction := math.Copysign(1, s.reducedCost[entering])
	s.computePivotColumn(entering)
	slacks := s.scratch
	for v, rate := range s.column {
		sign := math.Copysign(1, rate*direction)
		slacks[v] = max(sign*(s.bounds[v].selectBound(sign)-s.value[v]), 0)
	}
	leaving, step := s.runRatioTest(s.column, slacks)
	if leaving < 0 {
		return false, ErrUnbounded
	}
	bound := s.bounds[leaving].selectBound(s.column[leaving] * direction)
	if leaving == entering { // a bound flip, which leaves the basis unchanged
		f64.AddScaled(s.value, direction*step, s.column)
		s.value[entering] = bound
		return false, nil
	}
	if s.computePivotRow(leaving); !s.isPivotConsistent(leaving, entering) {
		return false, errInaccurateInverse
	}
	s.updateColumnWeights(leaving, entering)
	s.applyPivot(leaving, entering, bound)
	return false, nil
}

// selectEnteringVariable returns the improving nonbasic variable with the maximum reduced cost relative to its
// weight, or -1.
func (s *simplex) selectEnteringVariable() int {
	best, score := -1, 0.0
	for v, reducedCost := range s.reducedCost {
		if math.Abs(reducedCost) > s.tolerance && reducedCost*reducedCost > score*s.weight[v] && s.canMove(v, reducedCost) {
			best, score = v, reducedCost*reducedCost/s.weight[v]
		}
	}
	return best
}

// updateColumnWeights is Harris's Devex estimate of the squared lengths of the edges.
func (s *simplex) updateColumnWeights(leaving, entering int) {
	scale := s.weight[entering] / (s.row[entering] * s.row[entering])
	for v, rate := range s.row {
		s.weight[v] = max(s.weight[v], rate*rate*scale)
	}
	s.weight[leaving] = max(scale, 1)
}
