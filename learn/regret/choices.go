// Package regret holds the no-regret learners, which mix finitely many choices.
//
// None needs the horizon or the range of the payoffs, and all are invariant to their scale and offset unless a
// step is given. An outcome that arrives counts 1/reception times. The start is a prior: it is played until there
// is a reason to leave it.
package regret

import (
	"errors"
	"fmt"
	"math"

	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A choiceSet holds the choices of a crowd's players, and maps totals to mixed strategies over them.
type choiceSet struct {
	*tape.Batch
	seat        learn.Seat
	set         *space.Set
	available   *tape.Value // 0 for an index that holds no choice
	choiceCount *tape.Value // of the available choices
	prior       *tape.Value // a mixed strategy with full support
	step        learn.Schedule

	forgetting   Forgetting
	outcomeCount *tape.Var // nil unless forgetting has a power
	variables    *[]stateVariable
}

func newChoiceSet(seat learn.Seat, step learn.Schedule, forgetting Forgetting) (choiceSet, error) {
	const minPrior = 1e-12 // keeps a choice reachable if the start gives it probability 0
	simplex, ok := seat.Set.Factors[0].(space.Simplex)
	if !ok || len(seat.Set.Factors) > 1 {
		return choiceSet{}, errors.New("it mixes a list of choices, and this player has none; give its actions points, or use a gradient learner")
	}
	if err := step.Validate(); err != nil {
		return choiceSet{}, fmt.Errorf("step: %w", err)
	}
	if err := forgetting.Validate(); err != nil {
		return choiceSet{}, fmt.Errorf("forgetting: %w", err)
	}
	m := choiceSet{Batch: seat.Set.Crowd.Batch(), seat: seat, set: seat.Set, available: simplex.Available, step: step, forgetting: forgetting, variables: new([]stateVariable)}
	if forgetting.Power > 0 {
		m.outcomeCount = m.newScalar("forgetting outcomes", 0, noDecay)
	}
	m.choiceCount = m.available.Repeat(simplex.Choices).SumComponents()
	prior := seat.Start.MaxScalar(minPrior).Mul(m.available)
	m.prior = prior.Div(prior.Repeat(simplex.Choices).SumComponents())
	return m, nil
}

// AveragesPlay implements [learn.Averager] for the learners that embed a choiceSet.
func (choiceSet) AveragesPlay() {}

// newVectorSum and newScalarSum return sums that start at zero.
func (m choiceSet) newVectorSum(name string) *tape.Var { return m.newVector(name, linearDecay) }
func (m choiceSet) newScalarSum(name string) *tape.Var { return m.newScalar(name, 0, linearDecay) }

func (m choiceSet) logChoiceCount() *tape.Value { return m.choiceCount.MaxScalar(2).Log() }

// computeLearningRate records the given step, or else stepFactor / scale.
func (m choiceSet) computeLearningRate(stepFactor, scale *tape.Value) *tape.Value {
	if m.step.IsSet() {
		return m.step.CurrentValue(m.seat)
	}
	return stepFactor.Div(scale.MaxScalar(space.MinDivisor))
}

// maskUnavailable returns v with minus infinity where there is no choice.
func (m choiceSet) maskUnavailable(v *tape.Value) *tape.Value {
	return tape.Where(m.available, v, m.Number(math.Inf(-1)))
}

// subtractMax records totals minus their maximum (the lags), and that maximum (the lead). Totals are stored as
// lags, so they stay small, and a choice that is added later starts equal to the best.
func (m choiceSet) subtractMax(totals *tape.Value) (lag, lead *tape.Value) {
	lead = m.maskUnavailable(totals).MaxComponent()
	return totals.Sub(lead).Mul(m.available), lead
}

// addGains adds gains to totals that are kept as lags, and returns how far the lead moved. No total passes
// the former lead by more than maxLead, unless that is nil.
func (m choiceSet) addGains(lags *tape.Var, gains, maxLead *tape.Value) *tape.Value {
	totals := lags.Get().Add(gains)
	if maxLead != nil {
		totals = totals.Min(maxLead)
	}
	lag, lead := m.subtractMax(totals)
	lags.Set(lag)
	return lead
}

// computeWeights returns prior × exp(rate × lag).
func (m choiceSet) computeWeights(lag, rate *tape.Value) *tape.Value {
	return lag.Mul(rate).Add(m.prior.Log()).Exp()
}

// computeSoftmax maximises ⟨strategy, lag⟩ minus the relative entropy from the prior, divided by the rate.
func (m choiceSet) computeSoftmax(lag, rate *tape.Value) *tape.Value {
	return normaliseWeights(m.computeWeights(lag, rate))
}

// computeTsallisStrategy is softmax with the Tsallis entropy of order ½: each probability is 1/(z + distance)²,
// for the z that makes them add up to 1. Newton's method finds it from below, on the total to the power -½, which
// is nearly linear in z.
func (m choiceSet) computeTsallisStrategy(lag, rate *tape.Value) *tape.Value {
	const iterations = 5 // convergence is quadratic, and what error remains is normalised away
	level := lag.Mul(rate.Times(0.5)).Sub(m.prior.Sqrt().Reciprocal())
	distance, z := level.MaxComponent().Sub(level), m.Number(1)
	for range iterations {
		root := distance.Add(z).Reciprocal()
		total := root.Dot(root)
		z = z.Add(total.Sqrt().Plus(-1).Mul(total).Div(root.Square().Dot(root)))
	}
	return normaliseWeights(distance.Add(z).Reciprocal().Square())
}

// mixUniform mixes in a share of uniform play.
func (m choiceSet) mixUniform(strategy, share *tape.Value) *tape.Value {
	if share.IsLiteral(0) {
		return strategy
	}
	return strategy.Mul(share.Not()).Add(m.available.Mul(share.Div(m.choiceCount)))
}

func normaliseWeights(weights *tape.Value) *tape.Value {
	return weights.Mul(weights.SumComponents().Reciprocal())
}
