package tree

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Parameters of the primal-dual method.
const (
	maxIterations        = 150
	maxStalledIterations = 12 // in which the sum of plan × slack does not halve
	// A step goes a share of the way to the boundary, which grows as the predictor makes more progress.
	minStepShare, maxStepShare = 0.9, 0.999
)

// primalDual is Mehrotra's predictor-corrector method. It converges in a two-player constant-sum game, whose conditions
// are those of a linear program. In another game it is a fast heuristic.
type primalDual struct {
	*system
	point, slacks, weights []float64
	// step is the system's. slackSteps has the relative changes of the slacks.
	step, slackSteps, shifts []float64
}

// iteratePrimalDual improves a copy of point and slacks until the solver is done or the method stalls.
func (s *solver) iteratePrimalDual(ctx context.Context, point, slacks, weights []float64) {
	m := &primalDual{s.system, slices.Clone(point), slices.Clone(slacks), weights, s.system.newVector(), s.system.newVector(), s.system.newVector()}
	referenceProduct := math.Inf(1)
	for iteration, stalledCount := 0, 0; iteration < maxIterations && !s.isDone(ctx); iteration++ {
		isStalled := stalledCount >= maxStalledIterations && (!m.isLinearProgram || s.hasConverged())
		if isStalled || !m.takeStep(ctx) {
			return
		}
		product := m.sumProducts(stepLengths{})
		if stalledCount++; product < referenceProduct/2 {
			referenceProduct, stalledCount = product, 0
		}
		if s.offerPoint(m.point, m.slacks); product < minProductSum {
			return
		}
	}
}

// stepLengths has the length for the first player's plans with the others' slacks and values, and that for the rest.
// In a game of two players, each equation has only the variables of one of these.
type stepLengths [2]float64

// selectLengths returns the lengths for the plan and the slack at an index.
func (m *primalDual) selectLengths(lengths stepLengths, index int32) (plan, slack float64) {
	if index < m.secondPlayerIndex {
		return lengths[0], lengths[1]
	}
	return lengths[1], lengths[0]
}

// sumProducts returns the sum of plan × slack after a step.
func (m *primalDual) sumProducts(lengths stepLengths) (sum float64) {
	for _, k := range m.sequences {
		plan, slack := m.selectLengths(lengths, k)
		sum += m.point[k] * m.slacks[k] * (1 + plan*m.step[k]) * (1 + slack*m.slackSteps[k])
	}
	return sum
}

// solveDirection sets the steps for m.shifts, and returns the lengths, up to 1, that go the given share of the way to
// where a plan or a slack would be 0. They are 0 if the steps are not finite.
func (m *primalDual) solveDirection(share float64) (lengths stepLengths) {
	if !m.solveStep(m.step, m.shifts, 1) {
		return lengths
	}
	maxDecreases := [2]float64{share, share}
	for _, k := range m.sequences {
		m.slackSteps[k] = m.shifts[k]/m.slacks[k] - 1 - m.step[k]
		own := 1
		if k < m.secondPlayerIndex {
			own = 0
		}
		if -m.step[k] > maxDecreases[own] {
			maxDecreases[own] = -m.step[k]
		}
		if -m.slackSteps[k] > maxDecreases[1-own] {
			maxDecreases[1-own] = -m.slackSteps[k]
		}
	}
	if !m.isLinearProgram {
		maxDecreases[0] = max(maxDecreases[0], maxDecreases[1])
		maxDecreases[1] = maxDecreases[0]
	}
	return stepLengths{share / maxDecreases[0], share / maxDecreases[1]}
}

// takeStep reports whether it could take a step.
func (m *primalDual) takeStep(ctx context.Context) bool {
	if !m.linearize(ctx, m.point, m.slacks) {
		return false
	}
	clear(m.shifts)
	predicted, sum := m.solveDirection(1), m.sumProducts(stepLengths{})
	ratio := min(m.sumProducts(predicted)/sum, 1)
	barrier := ratio * ratio * ratio * sum / floats.Sum(m.weights)
	for _, k := range m.sequences {
		m.shifts[k] = barrier*m.weights[k]/m.point[k] - m.slacks[k]*m.step[k]*m.slackSteps[k]
	}
	lengths := m.solveDirection(min(max(1-ratio, minStepShare), maxStepShare))
	for _, infoset := range m.infosets {
		plan, slack := m.selectLengths(lengths, infoset.first)
		for k := infoset.first; k < infoset.value; k++ {
			m.point[k] *= 1 + plan*m.step[k]
			m.slacks[k] *= 1 + slack*m.slackSteps[k]
		}
		m.point[infoset.value] += slack * m.step[infoset.value]
	}
	return lengths[0] > 0
}
