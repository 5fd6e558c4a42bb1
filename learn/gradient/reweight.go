package gradient

import (
	"cmp"

	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Reweighting selects how a learner compensates for lost gradients.
type Reweighting int

// The estimate of reception in round n is (1 + gradients received before) / n.
const (
	Unweighted Reweighting = iota
	KnownReception
	EstimatedReception
)

// A weightFunc records the weight of an outcome: zero where it did not arrive.
type weightFunc func(o learn.Outcome) *tape.Value

func (r Reweighting) newWeightFunc(set *space.Set) weightFunc {
	b := set.Crowd.Batch()
	switch r {
	case KnownReception:
		return learn.Outcome.RecordImportanceWeight
	case EstimatedReception:
		received := set.Crowd.Var(1, b.Number(1)).Named("received")
		return func(o learn.Outcome) *tape.Value {
			weight := o.Arrived.Mul(b.Round().Div(received.Get()))
			received.Add(cmp.Or(o.SignalCount, o.Arrived))
			return weight
		}
	}
	return func(o learn.Outcome) *tape.Value { return o.Arrived }
}
