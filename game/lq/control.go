package lq

import (
	"math"
	"slices"

	"example.com/settle.git/internal/numeric/linear"
	"example.com/settle.git/tape"
)

type matrix = linear.Matrix

// A control holds one player's matrices under the closed loop F. The notation is that of "Global Convergence of
// Policy Gradient Methods for the Linear Quadratic Regulator" (Fazel, Ge, Kakade and Mesbahi, 2018).
type control struct {
	*player
	stageCost
	closed          matrix // F
	value           matrix // P: the cost from a state x is xᵀPx
	covariance      matrix // S, the sum over time of the mean of xxᵀ
	naturalGradient matrix // E = RK - Nᵀ - BᵀPF
	curvature       matrix // H = R + BᵀPB
	cost            *tape.Value
}

// A stageCost is the cost xᵀQx + uᵀRu + 2xᵀNu of a step to a player with the input u, with the other players' gains
// folded into Q and N. It is the zero value in a game without cross terms, where those gains do not enter it.
type stageCost struct{ stateWeight, crossWeight matrix } // Q and Nᵀ

// recordStageCosts records each player's stage cost under the gains in actions.
func (g *Game) recordStageCosts(actions []*tape.Value) []stageCost {
	costs := make([]stageCost, len(g.players))
	if !g.hasCrossTerms() {
		return costs
	}
	b, rows := actions[0].Batch(), []*tape.Value{linear.NewConstant(actions[0].Batch(), newIdentity(g.stateCount)).Value}
	for i, p := range g.players {
		rows = append(rows, g.expandGainToAllStates(p, actions[i]).Times(-1))
	}
	for i, p := range g.players {
		others := slices.Clone(rows)
		others[1+i] = b.Number(0).Repeat(rows[1+i].Size)
		stateAndInputs := matrix{Value: tape.Concat(others...), Columns: g.stateCount} // z = stateAndInputs × x, at u = 0
		weighted := linear.NewConstant(b, p.jointCost).MatMul(stateAndInputs)
		ownRows := weighted.Slice((g.stateCount+p.firstInput)*g.stateCount, p.inputCount*g.stateCount)
		costs[i] = stageCost{stateAndInputs.Transpose().MatMul(weighted), weighted.WithEntries(ownRows)}
	}
	return costs
}

// recordWeight records the matrix of the cost of a step under gain, and half its derivative in the gain, RK - Nᵀ.
func (s stageCost) recordWeight(p *player, gain matrix) (weight, derivative matrix) {
	derivative = linear.NewConstant(gain.Batch(), p.r).MatMul(gain)
	if p.jointCost == nil {
		return linear.NewConstant(gain.Batch(), p.q).AddMatrix(gain.Transpose().MatMul(derivative)), derivative
	}
	derivative = derivative.SubMatrix(s.crossWeight)
	return s.stateWeight.AddMatrix(gain.Transpose().MatMul(derivative)).SubMatrix(s.crossWeight.Transpose().MatMul(gain)), derivative
}

// expandGainToAllStates returns an action as a matrix with a column for every state.
func (g *Game) expandGainToAllStates(p *player, action *tape.Value) matrix {
	return matrix{Value: action.Repeat(p.size()), Columns: len(p.observed)}.ScatterColumns(p.observed, g.stateCount)
}

// computeFeedbackTerm records BK, the term that a player's action subtracts from the closed loop.
func (g *Game) computeFeedbackTerm(p *player, action *tape.Value) matrix {
	return linear.NewConstant(action.Batch(), p.b).MatMul(g.expandGainToAllStates(p, action))
}

// recordClosedLoop records the feedback of players, with the given stage costs and actions, on the system matrix open.
func (g *Game) recordClosedLoop(open matrix, players []*player, costs []stageCost, actions []*tape.Value) (controls []control, stable *tape.Value) {
	b, closed := open.Batch(), open
	weightedGains, weights := make([]matrix, len(players)), make([]matrix, len(players))
	for i, p := range players {
		closed = closed.SubMatrix(g.computeFeedbackTerm(p, actions[i]))
		weights[i], weightedGains[i] = costs[i].recordWeight(p, g.expandGainToAllStates(p, actions[i]))
	}
	start := linear.NewConstant(b, g.startCovariance)
	values, covariance, stable := solveLyapunov(closed, start, weights)
	for i, p := range players {
		weightedInput := linear.NewConstant(b, p.b.T()).MatMul(values[i])
		controls = append(controls, control{
			player: p, stageCost: costs[i], closed: closed, value: values[i], covariance: covariance, cost: values[i].Dot(start.Value),
			naturalGradient: weightedGains[i].SubMatrix(weightedInput.MatMul(closed)), curvature: linear.NewConstant(b, p.r).AddMatrix(weightedInput.MatMul(linear.NewConstant(b, p.b))),
		})
	}
	return controls, stable
}

// computeHalfGradient records ES, restricted to the columns that the player observes.
func (c control) computeHalfGradient() matrix {
	return c.naturalGradient.MatMul(c.covariance.SelectColumns(c.observed))
}

func (c control) computeObservedCovariance() matrix {
	return c.covariance.SelectColumns(c.observed).Transpose().SelectColumns(c.observed)
}

// computeNaturalGradient records the half gradient times the inverse of the observed state covariance.
func (c control) computeNaturalGradient() matrix {
	if len(c.observed) == c.closed.Columns {
		return c.naturalGradient
	}
	return c.computeHalfGradient().SolveRight(c.computeObservedCovariance())
}

// computeDefiniteCurvature records H, or ‖H‖ × the identity + R where H is not positive definite, so that a step
// that divides by it always descends.
func (c control) computeDefiniteCurvature() matrix {
	if !c.isIndefinite() {
		return c.curvature
	}
	b := c.curvature.Batch()
	substitute := linear.NewConstant(b, newIdentity(c.inputCount)).Mul(c.curvature.SquaredNorm().Sqrt()).Add(linear.NewConstant(b, c.r).Value)
	return c.curvature.WithEntries(tape.Where(c.curvature.IsPositiveDefinite(), c.curvature.Value, substitute))
}

// computeNewtonStep records H⁻¹E, which policy iteration subtracts from the gain.
func (c control) computeNewtonStep() matrix {
	return c.computeDefiniteCurvature().Solve(c.computeNaturalGradient())
}

// computeBestResponse records a player's optimal gain with the other gains fixed, and its cost, by policy
// iteration. With full observation that is Newton's method on the Riccati equation, and every step lowers the
// cost. With partial observation, a step that does not lower it is halved.
//
// An indefinite cost may have no minimum, and is then -∞. With full observation, a minimum makes H positive definite
// and the next step stabilising at all stabilising gains, so a failure of either shows that there is none.
func (g *Game) computeBestResponse(c control, action *tape.Value) (best, cost *tape.Value) {
	const maxSteps, rounding = 500, 1e-15
	// A smaller relative decrease may destabilise by rounding alone, when the minimum is on the stability boundary.
	const minUnboundedDecrease = 1e-6
	open, newtonStep := c.closed.AddMatrix(g.computeFeedbackTerm(c.player, action)), c.computeNewtonStep()
	first := []*tape.Value{c.cost, action.Repeat(c.size()), newtonStep.Value, newtonStep.Dot(c.computeHalfGradient().Value), open.Value}
	if g.hasCrossTerms() {
		first = append(first, c.stateWeight.Value, c.crossWeight.Value)
	}
	detectsUnbounded := c.isIndefinite() && len(c.observed) == g.stateCount
	last := tape.Iterate(first, maxSteps, func(state []*tape.Value) ([]*tape.Value, *tape.Value) {
		cost, gain, move, predictedDecrease := state[0], state[1], state[2], state[3]
		trial, costs := gain.Sub(move), make([]stageCost, 1)
		if g.hasCrossTerms() {
			costs[0] = stageCost{open.WithEntries(state[5]), open.WithEntries(state[6])}
		}
		controls, stable := g.recordClosedLoop(open.WithEntries(state[4]), []*player{c.player}, costs, []*tape.Value{trial})
		candidate := controls[0]
		isBetter, newtonStep := stable.Mul(candidate.cost.Less(cost)), candidate.computeNewtonStep()
		cost = tape.Where(isBetter, candidate.cost, cost)
		if detectsUnbounded {
			isLargeStep := c.computeCostMagnitude(cost).Times(minUnboundedDecrease).Less(predictedDecrease)
			isUnbounded := tape.Where(stable, candidate.curvature.IsPositiveDefinite().Not(), isLargeStep)
			cost = tape.Where(isUnbounded, cost.Batch().Number(math.Inf(-1)), cost)
		}
		predictedDecrease = tape.Where(isBetter, newtonStep.Dot(candidate.computeHalfGradient().Value), predictedDecrease.Times(0.5))
		next := []*tape.Value{cost, tape.Where(isBetter, trial, gain), tape.Where(isBetter, newtonStep.Value, move.Times(0.5)), predictedDecrease}
		return append(next, state[4:]...), c.computeCostMagnitude(cost).Times(rounding).Less(predictedDecrease)
	})
	if detectsUnbounded {
		return last[1], tape.Where(c.curvature.IsPositiveDefinite(), last[0], last[0].Batch().Number(math.Inf(-1)))
	}
	return last[1], last[0]
}

// computeCostMagnitude records the magnitude to which the rounding error of cost is proportional.
func (p *player) computeCostMagnitude(cost *tape.Value) *tape.Value {
	return cost.Abs().Plus(p.indefiniteScale)
}
