package markov

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
)

// ConstrainedEvaluator measures profiles of a [Constrained] game. It is not safe for concurrent use.
type ConstrainedEvaluator struct {
	game   *Constrained
	joint  *Evaluator
	models []*ownModel // by player
}

// NewConstrainedEvaluator returns an evaluator of the game.
func (c *Constrained) NewConstrainedEvaluator() *ConstrainedEvaluator {
	e := &ConstrainedEvaluator{game: c, joint: c.NewEvaluator()}
	for player := range c.groups {
		e.models = append(e.models, c.newOwnModel(player))
	}
	return e
}

// ConstrainedEvaluation is the result of comparing a profile with each player's best feasible deviation.
type ConstrainedEvaluation struct {
	Payoffs []float64 // by player, from the start distribution
	Excess  []float64 // by constraint; it is met where that is not positive
	// Gap is the maximum gain of one player from a deviation that keeps the constraints. For a player who has no such
	// deviation, those count that increase no violation.
	Gap       float64
	Violation float64 // the maximum excess, or 0

	deviations [][]float64 // each player's best policy
	gains      []float64
}

// Evaluate returns the payoffs, gap and violation of profile.
func (e *ConstrainedEvaluator) Evaluate(profile [][]float64) ConstrainedEvaluation {
	v := ConstrainedEvaluation{Excess: e.ComputeExcess(profile)}
	for player, m := range e.models {
		m.loadStatistics(m.computeStatistics(profile))
		d, policy := m.findBestDeviation(profile[player], 0, false), slices.Clone(profile[player])
		m.mixPolicy(policy, d, 1)
		v.Payoffs, v.deviations, v.gains = append(v.Payoffs, d.current.value), append(v.deviations, policy), append(v.gains, max(d.target.value-d.current.value, 0))
	}
	v.Gap, v.Violation = slices.Max(v.gains), max(slices.Max(v.Excess), 0)
	return v
}

// ComputeExcess returns by how much profile exceeds each constraint.
func (e *ConstrainedEvaluator) ComputeExcess(profile [][]float64) []float64 {
	c, excess := e.game, make([]float64, len(e.game.values))
	for state, visits := range e.joint.ComputeStartOccupancy(profile) {
		from, end := c.firstOutcome[state], c.firstOutcome[state+1]
		for k, values := range c.values {
			excess[k] += c.coupling.Weight * visits * floats.Dot(e.joint.outcomeProbabilities[from:end], values[from:end])
		}
	}
	floats.Sub(excess, c.coupling.Limits)
	return excess
}

// ComputeStartOccupancy returns the discounted number of visits to each state from the start distribution, with the first
// player's discount.
func (e *Evaluator) ComputeStartOccupancy(profile [][]float64) []float64 {
	e.setProfile(profile)
	return e.computeOccupancy()
}

// ComputeAdvantages returns, for each component of the policy of player, its action value less the value of its state.
// values has the player's values under profile.
func (e *Evaluator) ComputeAdvantages(profile [][]float64, player int, values []float64) []float64 {
	advantages := make([]float64, e.PolicySize(player))
	e.computeActionValues(profile, player, values, advantages)
	for state, value := range values {
		floats.AddConst(-value, e.SliceState(advantages, player, state))
	}
	return advantages
}

// ImprovePolicy moves profile[player] as [game.OwnModel.ImprovePolicy] does, with the exact model and no margin.
func (e *ConstrainedEvaluator) ImprovePolicy(profile [][]float64, player int, step float64) {
	m := e.models[player]
	m.ImprovePolicy(m.computeStatistics(profile), profile[player], step, 0)
}

// BuildTables returns the tables of [Game.BuildTables], with the best feasible deviations as the best responses, and
// one of the constraints. v is the evaluation of profile.
func (e *ConstrainedEvaluator) BuildTables(profile [][]float64, v ConstrainedEvaluation) []game.Table {
	byState := Evaluation{Values: e.joint.ComputeValues(profile)}
	for player, policy := range v.deviations {
		deviated := slices.Clone(profile)
		deviated[player] = policy
		byState.BestResponseValues = append(byState.BestResponseValues, e.joint.ComputeValues(deviated)[player])
	}
	constraints := game.Table{Name: "constraints", Columns: []string{"constraint", "excess"}}
	for k, name := range e.game.coupling.Names {
		constraints.Rows = append(constraints.Rows, []any{name, v.Excess[k]})
	}
	return append(e.game.BuildTables(profile, byState), constraints)
}

// FindViolation implements [certify.ViolationFinder].
func (c *Constrained) FindViolation(profile [][]float64) (violation float64, name string) {
	excess := c.NewConstrainedEvaluator().ComputeExcess(profile)
	worst := floats.MaxIdx(excess)
	if excess[worst] > feasibilityTolerance*c.coupling.ValueRanges[worst] {
		name = c.coupling.Names[worst]
	}
	return max(excess[worst], 0), name
}
