package gpmw

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// An expertLearner is a full-feedback no-regret learner whose gains are the upper confidence bounds.
type expertLearner interface {
	computeStrategy(awake *tape.Value) *tape.Value
	// update takes the bounds, the mask of awake choices (those that may be feasible), and the strategy played.
	update(upperBounds learn.Outcome, awake, played *tape.Value)
}

func (r Rule) newExpertLearner(seat learn.Seat) (expertLearner, error) {
	if r.Variant == Constrained {
		zero := seat.Start.Batch().Number(0)
		return adaNormal{seat.Start, seat.Set.Var(zero).Named("regrets"), seat.Set.Var(zero).Named("sizes"), seat.Set.Crowd.Var(1, zero).Named("unit")}, nil
	}
	h, err := regret.Hedge{Step: r.Step}.Start(seat)
	return hedge{h}, err
}

// hedge is the expertLearner for choices that are always available.
type hedge struct{ learn.Learner }

func (h hedge) computeStrategy(*tape.Value) *tape.Value            { return h.Strategy() }
func (h hedge) update(upperBounds learn.Outcome, _, _ *tape.Value) { h.Learn(nil, upperBounds) }

// adaNormal is AdaNormalHedge (Luo and Schapire, 2015), whose regret against each choice is small over
// the rounds in which it is awake. With R the sum of those regrets, and C that of their sizes:
//
//	weight = exp([R+1]₊² / 3(C+1)) - exp([R-1]₊² / 3(C+1))
//
// The unit is the largest regret of a round so far.
type adaNormal struct {
	prior                          *tape.Value
	regrets, absoluteRegrets, unit *tape.Var
}

func (a adaNormal) computeStrategy(awake *tape.Value) *tape.Value {
	const minPrior = 1e-12   // keeps a choice reachable if the start gives it probability 0
	const potentialScale = 3 // the constant of Luo and Schapire's potential, which their bound needs
	unit := a.unit.Get().MaxScalar(space.MinDivisor)
	exponent := func(shift float64) *tape.Value {
		return a.regrets.Get().Div(unit).Plus(shift).MaxScalar(0).Square().Div(a.absoluteRegrets.Get().Div(unit).Plus(1).Times(potentialScale)).Mul(awake)
	}
	high, low := exponent(1), exponent(-1)
	maxExponent, prior := high.MaxComponent(), a.prior.MaxScalar(minPrior).Mul(awake).Repeat(high.Size)
	weights := high.Sub(maxExponent).Exp().Sub(low.Sub(maxExponent).Exp()).MaxScalar(0).Mul(prior)
	weights = tape.Where(weights.SumComponents(), weights, prior)
	return weights.Div(weights.SumComponents())
}

func (a adaNormal) update(upperBounds learn.Outcome, awake, played *tape.Value) {
	regrets := upperBounds.Signal.Sub(upperBounds.Signal.Dot(played)).Mul(awake).Mul(upperBounds.RecordImportanceWeight())
	a.regrets.Add(regrets)
	a.absoluteRegrets.Add(regrets.Abs())
	a.unit.Set(a.unit.Get().Max(regrets.Abs().MaxComponent()))
}
