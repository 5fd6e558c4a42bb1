// Package gradient holds the learners that observe the gradient of their own payoff.
package gradient

import (
	"errors"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// OGD is online gradient ascent under lost feedback, from "Learning in Games with Lossy Feedback"
// (Zhou, Mertikopoulos, Athey, Bambos, Glynn and Ye, 2018). When a gradient arrives,
//
//	score  ← score + step × gradient / reception
//	action ← the point of the set nearest to score
//
// and when it is lost, nothing changes. The reweighting makes it OGD, ROGD or EROGD.
type OGD struct {
	Reweight Reweighting
	// Step adapts if it is not given.
	Step learn.Schedule
	// Eager replaces the score by the action after each step. The paper's form is lazy: it does not.
	Eager bool
	// Momentum adds a move along the learner's steady drift, which speeds up an ill-conditioned game and amplifies
	// a rotation. It needs the adaptive step, and has no effect under noise.
	Momentum bool
}

// Name implements [learn.Rule].
func (r OGD) Name() string {
	return map[Reweighting]string{Unweighted: "ogd", KnownReception: "rogd", EstimatedReception: "erogd"}[r.Reweight]
}

// Traits implements [learn.TraitSource].
func (r OGD) Traits() learn.Traits {
	return learn.Traits{PlainAscent: true, IgnoresLossModel: r.Reweight != KnownReception}
}

// Needs implements [learn.Rule].
func (OGD) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Full} }

// StepSchedule implements [learn.StepScheduler].
func (r OGD) StepSchedule() learn.Schedule { return r.Step }

// Start implements [learn.Rule].
func (r OGD) Start(seat learn.Seat) (learn.Learner, error) {
	if r.Momentum && r.Step.IsSet() {
		return nil, errors.New("momentum needs the adaptive step; leave step out")
	}
	seat.AdaptsEveryUpdate = seat.AdaptsEveryUpdate || r.Momentum // which follows the drift
	step, err := newStepper(seat, r.Step, func() *adaptiveStep { return newAscentStep(seat, seat.Set.Width()) })
	if err != nil {
		return nil, err
	}
	l := &ogd{stepper: step, weight: r.Reweight.newWeightFunc(seat.Set), action: seat.Set.Var(seat.Start).Named("action")}
	l.hasMomentum, l.scoreDecays = r.Momentum && !seat.Noisy, !r.Step.IsSet() && !r.Eager
	if l.score = l.action; !r.Eager {
		l.score = seat.Set.Var(seat.Start).Named("score")
	}
	return l, nil
}

type ogd struct {
	stepper
	weight        weightFunc
	score, action *tape.Var // one variable, if eager
	hasMomentum   bool
	// scoreDecays lets a lazy score that lies outside the set return over the memory length. The large first steps
	// of an adaptive rule would otherwise leave it there.
	scoreDecays bool
}

func (l *ogd) Decide() learn.Decision { return learn.Decision{Action: l.action.Get()} }

func (l *ogd) Learn(_ []*tape.Value, o learn.Outcome) {
	gradient, weight, before := l.Set.ProjectTangent(o.Signal), l.weight(o), l.action.Get()
	if o.SignalCount != nil {
		weight = weight.Mul(o.SignalCount)
	}
	target := l.score.Get().Add(weight.Mul(l.computeStep(gradient, weight, before)).Mul(gradient))
	if l.hasMomentum {
		target = target.Add(l.adaptive.computeMomentum(o))
	}
	action, score := l.Set.Project(target)
	if l.StaysInterior {
		action = l.ProjectStep(target, before, o)
	}
	if l.score != l.action {
		l.storeWhereFeedbackArrived(o, l.score, score)
	}
	l.storeWhereFeedbackArrived(o, l.action, action)
	l.recordMove(l.action.Get().Sub(before), o)
	if l.scoreDecays {
		l.adaptive.atPeriodEnd(func() {
			l.score.SetWhere(o.Arrived, action.Add(score.Sub(action).Mul(l.adaptive.period.decayFactor.Square())))
		})
	}
}

// MergesSignals implements [learn.SignalMerger].
func (l *ogd) MergesSignals() bool { return l.adaptive != nil && l.adaptive.periodState != nil }

// storeWhereFeedbackArrived stores a projected point where an outcome arrived. Elsewhere the step was zero, and the
// projection gave back the old point: exactly so for a finite step in a box, which therefore needs no conditional
// store.
func (l *ogd) storeWhereFeedbackArrived(o learn.Outcome, v *tape.Var, next *tape.Value) {
	isExact := !l.StaysInterior
	for _, factor := range l.Set.Factors {
		_, isBox := factor.(space.Box)
		isExact = isExact && isBox
	}
	switch {
	case !isExact:
		v.SetWhere(o.Arrived, next)
	case l.adaptive != nil:
		v.Set(tape.ChooseByPeriod(tape.Where(o.Arrived, next, v.Get()), next))
	default:
		v.Set(next)
	}
}

func (l *ogd) Strategy() *tape.Value { return l.computeStrategy(l.action.Get()) }

func (l *ogd) Score() *tape.Value { return l.score.Get() }

func (l *ogd) SignalSum() *tape.Var {
	if l.score == l.action || l.scoreDecays {
		return nil
	}
	return l.score
}
