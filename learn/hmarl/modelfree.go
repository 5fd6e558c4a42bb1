package hmarl

import (
	"cmp"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// ModelFree is the baseline that has no model: policy gradient that explores in the weights (Sehnke and others,
// 2010), and learns from the payoff of each episode alone. With z standard normal,
//
//	action ← centre + width × z
//	centre ← centre + step × z × (payoff - baseline) / sd
//
// where baseline and sd are the running mean and standard deviation of the payoffs. Step and width are in
// twentieths of the set's width, which is 1 for the weights of a network.
type ModelFree struct{ Step, Width learn.Schedule }

// ModelFreeDefaults holds the values that replace the zero settings of a [ModelFree].
var ModelFreeDefaults = ModelFree{Step: learn.Schedule{Initial: 0.004}, Width: learn.Schedule{Initial: 0.05}}

// Name implements [learn.Rule].
func (ModelFree) Name() string { return "hmarl without a model" }

// Needs implements [learn.Rule].
func (ModelFree) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Payoff} }

// Start implements [learn.Rule].
func (r ModelFree) Start(seat learn.Seat) (learn.Learner, error) {
	r = ModelFree{cmp.Or(r.Step, ModelFreeDefaults.Step), cmp.Or(r.Width, ModelFreeDefaults.Width)}
	newScalar := func() *tape.Var { return seat.Set.Crowd.Var(1, seat.Start.Batch().Number(0)) }
	l := &modelFreeLearner{step: r.Step.CurrentValue(seat), width: r.Width.CurrentValue(seat), set: seat.Set, centre: seat.Set.Var(seat.Start), sampleCount: newScalar(), baseline: newScalar(), variance: newScalar()}
	return l, cmp.Or(r.Step.Validate(), r.Width.Validate())
}

// relativeUnit is the unit of Step and Width over the set's width. Network weights lie in [-10, 10].
const relativeUnit = 1.0 / 20

type modelFreeLearner struct {
	step, width                             *tape.Value
	set                                     *space.Set
	centre, sampleCount, baseline, variance *tape.Var
}

func (l *modelFreeLearner) Decide() learn.Decision {
	perturbation := l.set.Crowd.Draws("explore", l.set.Size()).Normal().Mul(l.set.Width().Times(relativeUnit))
	action := l.centre.Get().Add(perturbation.Mul(l.width))
	return learn.Decision{Action: l.set.Nearest(action), Memo: []*tape.Value{perturbation}}
}

func (l *modelFreeLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	const memoryLength = 10 // episodes
	b, deviation := o.Signal.Batch(), o.Signal.Sub(l.baseline.Get())
	advantage := deviation.Mul(l.sampleCount.Get().Positive()).Mul(o.Arrived) // the first payoff only sets the baseline
	share := o.Arrived.Div(l.sampleCount.Add(o.Arrived).Clip(b.Number(1), b.Number(memoryLength)))
	l.baseline.Add(deviation.Mul(share))
	sd := l.variance.Add(advantage.Square().Sub(l.variance.Get()).Mul(share)).Sqrt().MaxScalar(space.MinDivisor)
	l.centre.SetWhere(o.Arrived, l.set.Nearest(l.centre.Get().Add(memo[0].Mul(advantage.Div(sd).Mul(l.step)))))
}

func (l *modelFreeLearner) Strategy() *tape.Value { return l.centre.Get() }
