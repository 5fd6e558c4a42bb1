package markov

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/numeric/lp"
)

// A player's best feasible deviation is a linear program in its occupancy measure, with a row for each state. Column
// generation solves it with a row for each constraint alone: the vertices of the occupancy measures are the pure
// policies, and policy iteration finds the best of them at the current prices.

// Tolerances, as fractions of the range of the rewards or of a constraint's values.
const (
	// feasibilityTolerance is the excess that counts as rounding error.
	feasibilityTolerance = 1e-12
	// improvementTolerance is the least gain for which a column is added, or a policy changed.
	improvementTolerance = 1e-14
)

// A column is an occupancy measure with what it earns.
type column struct {
	occupancy []float64 // by component of the policy: the discounted number of times that it is chosen
	value     float64
	excess    []float64 // by constraint, as a fraction of the range of its values
}

// A deviation compares a policy with the best that keeps the constraints.
type deviation struct {
	current, target column
	// isFeasible is false if no policy keeps them.
	isFeasible bool
	// isImprovement says that target earns more than current, or violates the constraints less.
	isImprovement bool
}

// computeOccupancy returns the discounted number of visits to each state from the start distribution, under the profile
// last given to setProfile and the first player's discount.
func (e *Evaluator) computeOccupancy() []float64 {
	visits := make([]float64, e.StateCount())
	e.chain.solveDiscountedSystem(e.discounts[0], e.start, visits, true, certificateTolerance)
	return visits
}

func (m *ownModel) evaluatePolicy(policy []float64) column {
	m.evaluator.setProfile([][]float64{policy})
	occupancy := slices.Clone(policy)
	for state, visits := range m.evaluator.computeOccupancy() {
		floats.Scale(max(visits, 0), m.structure.SliceState(occupancy, 0, state))
	}
	return m.evaluateOccupancy(occupancy)
}

func (m *ownModel) evaluateOccupancy(occupancy []float64) column {
	c, excess := m.constrained, make([]float64, len(m.values))
	for k, values := range m.values {
		excess[k] = (c.coupling.Weight*floats.Dot(occupancy, values) - c.coupling.Limits[k]) / c.coupling.ValueRanges[k]
	}
	return column{occupancy, floats.Dot(occupancy, m.rewards), excess}
}

// findBestDeviation returns the best deviation from policy whose every excess is at most -margin. If there is none, the
// target is the best of those with the least total violation if minimisesViolation, and otherwise the best of those that
// increase no violation.
func (m *ownModel) findBestDeviation(policy []float64, margin float64, minimisesViolation bool) deviation {
	d := deviation{current: m.evaluatePolicy(policy), isFeasible: true}
	search := columnSearch{ownModel: m, columns: []column{d.current}, limits: slices.Repeat([]float64{-margin}, len(m.values)), stateValues: make([]float64, m.structure.StateCount())}
	sumViolations := func(c column) (total float64) {
		for _, excess := range c.excess {
			total += max(excess+margin, 0)
		}
		return total
	}
	reference := d.current
	if sumViolations(reference) > feasibilityTolerance {
		nearest := search.generateColumns(reference, 0)
		if d.isFeasible = sumViolations(nearest) <= feasibilityTolerance; d.isFeasible || minimisesViolation {
			reference = nearest
		}
	}
	for k, excess := range reference.excess {
		search.limits[k] = max(excess, -margin)
	}
	valueWeight := m.constrained.coupling.Weight / m.constrained.rewardRange
	d.target = search.generateColumns(reference, valueWeight)
	d.isImprovement = valueWeight*(d.target.value-d.current.value) > improvementTolerance || sumViolations(d.current)-sumViolations(reference) > improvementTolerance
	return d
}

// A columnSearch holds the pure policies found so far.
type columnSearch struct {
	*ownModel
	columns     []column
	limits      []float64 // on each excess
	stateValues []float64 // of the last column, which start the next policy iteration
}

// generateColumns returns the occupancy measure that maximises the value within the limits, which feasible must keep.
// valueWeight scales values to about 1. If it is 0, the measure minimises the total violation of the limits instead.
func (s *columnSearch) generateColumns(feasible column, valueWeight float64) column {
	const maxColumnsPerConstraint = 200 // far above the tens that are needed; it ends a cycle of rounding errors
	var master lp.Solution
	for range maxColumnsPerConstraint * len(s.limits) {
		solution, err := s.solveMasterProgram(valueWeight)
		if err != nil {
			break
		}
		master = solution
		prices := master.Prices[:len(s.limits)]
		computePricedValue := func(c column) float64 { return valueWeight*(c.value-feasible.value) - floats.Dot(prices, c.excess) }
		best := math.Inf(-1)
		for _, c := range s.columns {
			best = max(best, computePricedValue(c))
		}
		candidate := s.findBestColumn(valueWeight, prices)
		if !(computePricedValue(candidate) > best+improvementTolerance*(1+floats.Sum(prices))) {
			break
		}
		s.columns = append(s.columns, candidate)
	}
	if master.X == nil {
		return feasible
	}
	weights, occupancy := master.X[len(s.limits):], make([]float64, len(s.rewards))
	for j := range weights {
		weights[j] = max(weights[j], 0)
	}
	for j, weight := range weights {
		floats.AddScaled(occupancy, weight/floats.Sum(weights), s.columns[j].occupancy)
	}
	return s.evaluateOccupancy(occupancy)
}

// solveMasterProgram finds the best mixture of the columns. Its variables are the violation of each limit, which is 0
// unless valueWeight is, and then the weight of each column. Its last row makes the weights sum to 1.
func (s *columnSearch) solveMasterProgram(valueWeight float64) (lp.Solution, error) {
	constraintCount := len(s.limits)
	problem := lp.Problem{Tolerance: feasibilityTolerance}
	for _, limit := range s.limits {
		violation := lp.Range{}
		if valueWeight == 0 {
			violation = lp.AtLeast(0)
		}
		problem.Objective, problem.Columns, problem.Rows = append(problem.Objective, -1), append(problem.Columns, violation), append(problem.Rows, lp.AtMost(limit))
	}
	for _, c := range s.columns {
		problem.Objective, problem.Columns = append(problem.Objective, valueWeight*(c.value-s.columns[0].value)), append(problem.Columns, lp.AtLeast(0))
	}
	problem.Rows = append(problem.Rows, lp.Range{Low: 1, High: 1})
	problem.Matrix = lp.NewDense(len(problem.Rows), len(problem.Columns), func(k int, row []float64) {
		if k == constraintCount {
			floats.AddConst(1, row[constraintCount:])
			return
		}
		row[k] = -1
		for j, c := range s.columns {
			row[constraintCount+j] = c.excess[k]
		}
	})
	solution, err := problem.Solve(context.Background())
	if err != nil { // nearly equal columns may need the default tolerance
		problem.Tolerance = 0
		return problem.Solve(context.Background())
	}
	return solution, nil
}

// findBestColumn returns the pure policy that maximises valueWeight × value less each price times its excess.
func (s *columnSearch) findBestColumn(valueWeight float64, prices []float64) column {
	rewards := floats.ScaleTo(s.evaluator.rewards[0], valueWeight, s.rewards)
	for k, price := range prices {
		floats.AddScaled(rewards, -price*s.constrained.coupling.Weight/s.constrained.coupling.ValueRanges[k], s.values[k])
	}
	profile := [][]float64{nil}
	s.stateValues = s.evaluator.SolveBestResponse(profile, 0, s.stateValues)
	return s.evaluatePolicy(profile[0])
}
