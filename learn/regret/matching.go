package regret

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// Matching is regret matching (Hart and Mas-Colell, 2000):
//
//	regret of a choice ← regret + its payoff - the payoff of the strategy played
//	probability of a choice ∝ max(regret, 0)
//
// It plays the prior while it has no regret.
type Matching struct {
	fullFeedback
	// Plus forgets negative regret at once, as in CFR+ (Tammelin, 2014).
	Plus       bool
	Forgetting Forgetting
}

// Name implements [learn.Rule].
func (r Matching) Name() string {
	if r.Plus {
		return "regret-matching+"
	}
	return "regret-matching"
}

// Start implements [learn.Rule].
func (r Matching) Start(seat learn.Seat) (learn.Learner, error) {
	return startLearner(seat, learn.Schedule{}, r.Forgetting, func(m choiceSet) funcLearner {
		regrets := m.newVectorSum("regrets")
		return funcLearner{
			strategy: func() *tape.Value {
				positiveRegrets := regrets.Get().Mul(m.available)
				if !r.Plus {
					positiveRegrets = positiveRegrets.MaxScalar(0)
				}
				return tape.Where(positiveRegrets.SumComponents(), positiveRegrets.Div(positiveRegrets.SumComponents()), m.prior)
			},
			update: func(played *tape.Value, o learn.Outcome) {
				gains := o.Signal.Mul(o.RecordImportanceWeight())
				next := regrets.Get().Add(gains).Sub(gains.Dot(played)).Mul(m.available)
				if r.Plus {
					next = next.MaxScalar(0)
				}
				regrets.Set(next)
			},
		}
	})
}
