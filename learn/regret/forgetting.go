package regret

import (
	"errors"
	"fmt"

	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// Forgetting makes a learner follow payoffs that drift. The zero value forgets nothing.
type Forgetting struct {
	// Rate is the share of its past that the learner discounts at each outcome. It remembers about
	// 1 / Rate outcomes.
	Rate float64
	// Power replaces Rate by one that falls, so that the n-th outcome has a weight of about n^Power. Regret still vanishes.
	Power float64
	// Adaptive forgets only when a test detects a change, so it costs little while there is none.
	Adaptive bool
}

// maxForgettingRate leaves a memory of two outcomes. A larger value is most likely a discount factor.
const maxForgettingRate = 0.5

// maxForgettingPower leaves a memory of about a hundredth of the outcomes.
const maxForgettingPower = 100

// Validate returns an error if the rate or the power is out of range.
func (f Forgetting) Validate() error {
	switch {
	case !(f.Power >= 0 && f.Power <= maxForgettingPower):
		return fmt.Errorf("the power must be from 0 to %v, not %v", maxForgettingPower, f.Power)
	case f.Power > 0 && f.Rate > 0:
		return errors.New("give a rate or a power, not both")
	case f.Rate > maxForgettingRate && f.Rate <= 1:
		return fmt.Errorf("%v is the share forgotten at each outcome, and the limit is %v; for a discount factor of %[1]v, give %.6[3]g", f.Rate, maxForgettingRate, 1-f.Rate)
	case !(f.Rate >= 0 && f.Rate <= maxForgettingRate):
		return fmt.Errorf("must be from 0 to %v, not %v; a rate of 1/n remembers about n outcomes", maxForgettingRate, f.Rate)
	}
	return nil
}

// A decay is the power of 1 - [Forgetting.Rate] that multiplies a variable at each outcome.
type decay float64

const (
	noDecay      decay = 0 // for a variable that is not a sum
	linearDecay  decay = 1 // for a sum
	squaredDecay decay = 2 // for a sum of the squares of discounted terms
)

// A stateVariable is a learner's variable, with what is needed to forget it.
type stateVariable struct {
	*tape.Var
	initial     float64
	decay       decay
	isPerChoice bool
}

func (m choiceSet) newScalar(name string, initial float64, d decay) *tape.Var {
	v := m.set.Crowd.Var(1, m.Number(initial)).Named(name)
	*m.variables = append(*m.variables, stateVariable{Var: v, initial: initial, decay: d})
	return v
}

// newVector returns a variable that starts at zero for each choice.
func (m choiceSet) newVector(name string, d decay) *tape.Var {
	v := m.set.Var(m.Number(0)).Named(name)
	*m.variables = append(*m.variables, stateVariable{Var: v, decay: d, isPerChoice: true})
	return v
}

// discountState records the discounting that comes before learning from an outcome.
func (m choiceSet) discountState(o learn.Outcome) {
	if m.forgetting.Rate == 0 && m.outcomeCount == nil {
		return
	}
	retention := o.Arrived.Times(m.forgetting.Rate).Not()
	if power := m.forgetting.Power; m.outcomeCount != nil {
		retention = o.Arrived.Times(power).Div(m.outcomeCount.Get().Plus(power + 1)).Not()
		m.outcomeCount.Add(o.Arrived)
	}
	for _, v := range *m.variables {
		if v.decay != noDecay {
			v.Set(v.Get().Mul(retention.PowScalar(float64(v.decay))))
		}
	}
}

// resetState records a restart of the learner where the condition holds.
func (m choiceSet) resetState(condition *tape.Value) {
	for _, v := range *m.variables {
		v.SetWhere(condition, m.Number(v.initial))
	}
}

// resetChoices records forgetting all about the marked choices. Their totals are then level with the best.
func (m choiceSet) resetChoices(isMarked *tape.Value) {
	for _, v := range *m.variables {
		if v.isPerChoice {
			v.SetWhere(isMarked, m.Number(v.initial))
		}
	}
}
