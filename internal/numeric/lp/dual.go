package lp

import "math"

// startDualPhase makes the basis dual feasible, by perturbing the reduced costs so that no nonbasic variable
// improves the objective.
func (s *simplex) startDualPhase(perturbation float64) {
	for v, reducedCost := range s.reducedCost {
		if s.basis.isBasic(v) {
			continue
		}
		switch up, down := s.canMove(v, 1), s.canMove(v, -1); {
		case up && down:
			s.reducedCost[v] = 0
		case up:
			s.reducedCost[v] = -math.Abs(reducedCost) - s.drawPerturbation(perturbation)
		case down:
			s.reducedCost[v] = math.Abs(reducedCost) + s.drawPerturbation(perturbation)
		}
	}
}

// takeDualStep pivots an infeasible basic variable to its bound, and keeps the basis dual feasible.
func (s *simplex) takeDualStep() (done bool, err error) {
	leaving := s.selectLeavingVariable()
	if leaving < 0 {
		return true, nil
	}
	bound := min(max(s.value[leaving], s.bounds[leaving].Low), s.bounds[leaving].High)
	change := bound - s.value[leaving]
	s.computePivotRow(leaving)
	slacks := s.scratch
	for v, rate := range s.row {
		slacks[v] = math.Inf(1)
		if direction := rate * change; rate != 0 && s.canMove(v, direction) {
			if slacks[v] = 0; s.reducedCost[v]*direction < 0 {
				slacks[v] = math.Abs(s.reducedCost[v])
			}
		}
	}
	entering, step := s.runRatioTest(s.row, slacks)
	if entering < 0 {
		return false, ErrInfeasible
	}
	if s.computePivotColumn(entering); !s.isPivotConsistent(leaving, entering) {
		return false, errInaccurateInverse
	}
	if step == 0 {
		s.reducedCost[entering] = 0 // a sign that is wrong by rounding error must not reverse the step
	}
	s.updateRowWeights(leaving, entering)
	s.applyPivot(leaving, entering, bound)
	return false, nil
}

// selectLeavingVariable returns the variable with the maximum bound violation relative to its weight, or -1.
func (s *simplex) selectLeavingVariable() int {
	worst, score := -1, 0.0
	for v, value := range s.value {
		excess := s.bounds[v].Low - value
		if excess < 0 {
			excess = value - s.bounds[v].High
		}
		if excess > s.tolerance && excess*excess > score*s.weight[v] {
			worst, score = v, excess*excess/s.weight[v]
		}
	}
	return worst
}

// updateRowWeights is Forrest and Goldfarb's update of the dual steepest-edge weights, which are the squared norms
// of the rows of the full basis inverse.
func (s *simplex) updateRowWeights(leaving, entering int) {
	const minWeightFactor = 1e-4 // keeps a weight positive despite cancellation
	slopes, length := s.basis.computeSlopes(leaving), 0.0
	for _, slope := range slopes {
		length += slope * slope
	}
	if leaving >= s.basis.n {
		length++
	}
	innerProducts := s.scratch
	clear(innerProducts)
	s.basis.applyRowChanges(innerProducts, slopes)
	pivot := s.column[leaving]
	for v, rate := range s.column {
		if ratio := rate / pivot; ratio != 0 {
			s.weight[v] = max(s.weight[v]+ratio*(ratio*length-2*innerProducts[v]), minWeightFactor*(1+ratio*ratio))
		}
	}
	s.weight[entering] = length / (pivot * pivot)
}
