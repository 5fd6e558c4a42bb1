package gradient

import (
	"math"

	"example.com/settle.git/feedback"
	"example.com/settle.git/internal/kernel/lanewise"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// MirrorDescent is ROGD with an entropy in place of the squared distance:
//
//	score  ← score + step × gradient / reception
//	action ← mirror(score)
//
// The mirror is the logistic function on a range, and the exponential, scaled to the total, on a
// simplex or a budget. So play stays inside the set. On a ball it is the projection.
type MirrorDescent struct {
	// Step adapts if it is not given.
	Step learn.Schedule
}

// Name implements [learn.Rule].
func (MirrorDescent) Name() string { return "mirror-descent" }

// Traits implements [learn.TraitSource].
func (MirrorDescent) Traits() learn.Traits { return learn.Traits{PlainAscent: true} }

// Needs implements [learn.Rule].
func (MirrorDescent) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Full} }

// StepSchedule implements [learn.StepScheduler].
func (r MirrorDescent) StepSchedule() learn.Schedule { return r.Step }

// Start implements [learn.Rule].
func (r MirrorDescent) Start(seat learn.Seat) (learn.Learner, error) {
	set := seat.Set
	seat.StaysInterior = false // the mirror stays inside the set by itself
	step, err := newStepper(seat, r.Step, func() *adaptiveStep {
		return newAscentStep(seat, set.JoinFactors(func(_ int, f space.Factor) *tape.Value {
			if _, isBall := f.(space.Ball); isBall {
				return f.Width()
			}
			return seat.Start.Batch().Number(scoreWidth)
		}))
	})
	if err != nil {
		return nil, err
	}
	l := &mirrorDescent{stepper: step, action: set.Var(seat.Start).Named("action")}
	l.score = set.Var(set.MapFactors(seat.Start, func(f space.Factor, x *tape.Value) *tape.Value { return newMirrorMap(f).toScore(x) })).Named("score")
	return l, nil
}

// scoreWidth is a difference of scores that spans most of the set.
const scoreWidth = 4

type mirrorDescent struct {
	stepper
	score, action *tape.Var
}

func (l *mirrorDescent) Decide() learn.Decision { return learn.Decision{Action: l.action.Get()} }

func (l *mirrorDescent) Learn(_ []*tape.Value, o learn.Outcome) {
	gradient, weight, before := l.Set.ProjectTangent(o.Signal), o.RecordImportanceWeight(), l.action.Get()
	scores := l.Set.SplitByFactor(l.score.Get().Add(weight.Mul(l.computeStep(gradient, weight, l.score.Get())).Mul(gradient)))
	l.action.SetWhere(o.Arrived, l.Set.JoinFactors(func(i int, f space.Factor) (action *tape.Value) {
		action, scores[i] = newMirrorMap(f).toAction(scores[i])
		return action
	}))
	l.score.SetWhere(o.Arrived, tape.Concat(scores...))
	l.recordMove(l.action.Get().Sub(before), o)
}

func (l *mirrorDescent) Strategy() *tape.Value { return l.computeStrategy(l.action.Get()) }

// A mirrorMap maps scores to actions and back. Like a projection, it may also normalise the score.
type mirrorMap struct {
	toAction func(score *tape.Value) (action, normalisedScore *tape.Value)
	toScore  func(action *tape.Value) *tape.Value
}

// boundaryOffset is the fraction of its range by which a start on the boundary moves inside, since its score would
// be infinite.
const boundaryOffset = 1e-4

func newMirrorMap(factor space.Factor) mirrorMap {
	logarithm := func(x, width *tape.Value) *tape.Value {
		return tape.Where(x.Positive(), x, width.Times(boundaryOffset)).MaxScalar(space.MinDivisor).Log()
	}
	switch f := factor.(type) {
	case space.Box:
		return mirrorMap{
			func(y *tape.Value) (_, _ *tape.Value) {
				return f.Low.Add(f.Width().Div(y.Times(-1).Exp().Plus(1))).Min(f.High), y
			},
			func(x *tape.Value) *tape.Value {
				return logarithm(x.Sub(f.Low), f.Width()).Sub(logarithm(f.High.Sub(x), f.Width()))
			},
		}
	case space.Simplex:
		return mirrorMap{
			func(y *tape.Value) (_, _ *tape.Value) {
				y = y.Sub(tape.Where(f.Available, y, y.Batch().Number(math.Inf(-1))).MaxComponent())
				weights := tape.Where(f.Available, y.Exp(), f.Available)
				return weights.Div(weights.SumComponents()), tape.Where(f.Available, y, y.Batch().Number(boundaryOffset).Log())
			},
			func(x *tape.Value) *tape.Value { return logarithm(x, f.Width()) },
		}
	case space.Budget:
		return mirrorMap{
			func(y *tape.Value) (_, _ *tape.Value) { return f.Low.Add(projectEntropic(f, y)), y },
			func(x *tape.Value) *tape.Value { return logarithm(x.Sub(f.Low), f.Width()) },
		}
	}
	return mirrorMap{factor.Project, func(x *tape.Value) *tape.Value { return x }}
}

// projectEntropic returns the amounts above the budget's low bounds that are nearest in relative entropy to the
// exponentials of the scores: those times one factor, each clipped to its capacity.
func projectEntropic(f space.Budget, scores *tape.Value) *tape.Value {
	floor := f.Low.Repeat(f.Size()).SumComponents()
	minTotal, maxTotal := f.MinSum.Sub(floor), f.MaxSum.Sub(floor)
	if f.Low.Add(maxTotal).LessEqual(f.High).IsAlwaysTrue() { // no capacity binds, so the factor has a closed form
		maxScore := scores.MaxComponent()
		weights := scores.Sub(maxScore).Exp()
		inverseSum := weights.SumComponents().Reciprocal()
		return weights.Mul(maxScore.Exp().Clip(minTotal.Mul(inverseSum), maxTotal.Mul(inverseSum)))
	}
	inputs := []*tape.Value{scores, f.Box.Width().Repeat(f.Size()), minTotal, maxTotal, scores.Exp()}
	return f.Crowd.PerPlayer(inputs, f.Size(), func() func([][]float64, []float64) {
		isSaturated := make([]bool, f.Size())
		return func(in [][]float64, amounts []float64) {
			scores, capacities, sum := in[0], in[1], 0.0
			for k := range amounts {
				amounts[k], isSaturated[k] = min(in[4][k], capacities[k]), false
				sum += amounts[k]
			}
			if total := min(max(sum, in[2][0]), in[3][0]); total != sum {
				distributeTotal(amounts, scores, capacities, isSaturated, total)
			}
		}
	})
}

// distributeTotal divides total among the components that are not saturated, in proportion to the exponentials of
// their scores. Those that exceed their capacity are saturated, and the remainder is divided again.
func distributeTotal(amounts, scores, capacities []float64, isSaturated []bool, total float64) {
	maxScore, normaliser, remaining := math.Inf(-1), 0.0, total
	for k, score := range scores {
		if !isSaturated[k] {
			maxScore = max(maxScore, score)
		}
	}
	for k, score := range scores {
		if !isSaturated[k] {
			amounts[k] = score - maxScore
		}
	}
	lanewise.ExpInPlace(amounts)
	for k := range amounts {
		if isSaturated[k] {
			amounts[k] = capacities[k]
		} else {
			normaliser += amounts[k]
		}
	}
	overflows := false
	for k := range amounts {
		if isSaturated[k] {
			continue
		}
		if amounts[k] *= total / normaliser; amounts[k] > capacities[k] {
			amounts[k], isSaturated[k], remaining, overflows = capacities[k], true, remaining-capacities[k], true
		}
	}
	if overflows {
		distributeTotal(amounts, scores, capacities, isSaturated, remaining)
	}
}
