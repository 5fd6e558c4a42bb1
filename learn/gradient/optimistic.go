package gradient

import (
	"cmp"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// Optimistic is optimistic gradient ascent, which converges in games that are merely monotone, where OGD cycles.
// It plays one step ahead of its base, as if the last gradient would come again. When a gradient arrives,
//
//	base   ← nearest(base + step × gradient + pull × (anchor - base))
//	action ← nearest(base + step × gradient + pull × (anchor - base))
//
// A lost gradient changes nothing, and none is reweighted: a step of 1/reception times the size would exceed the
// look ahead, which is what damps the cycling.
type Optimistic struct {
	// Step adapts if it is not given.
	Step learn.Schedule
	// Anchored turns the pull on. With a given step the anchor is the start, and the pull after k gradients is
	// 1/(k+1), as in Cai and Zheng's accelerated optimistic gradient. Otherwise anchor and base pull on each
	// other, which damps slow cycles and leaves no bias towards the start.
	Anchored bool
	// LookAhead is the number of steps by which the action leads the base. The default is 1.
	LookAhead float64
}

// Name implements [learn.Rule].
func (r Optimistic) Name() string {
	if r.Anchored {
		return "anchored"
	}
	return "optimistic"
}

// Traits implements [learn.TraitSource].
func (r Optimistic) Traits() learn.Traits { return learn.Traits{LookAheadOnly: !r.Anchored} }

// Needs implements [learn.Rule].
func (Optimistic) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Full} }

// StepSchedule implements [learn.StepScheduler].
func (r Optimistic) StepSchedule() learn.Schedule { return r.Step }

// Start implements [learn.Rule].
func (r Optimistic) Start(seat learn.Seat) (learn.Learner, error) {
	set := seat.Set
	if seat.PeerLag != nil { // a rotation is as slow as its slowest player, and a faster one must not speed it up
		seat.Delay = seat.Delay.Add(seat.PeerLag)
	}
	seat.AdaptsEveryUpdate = true // a held step takes two to seven times as many rounds to damp a rotation under loss
	step, err := newStepper(seat, r.Step, func() *adaptiveStep { return newAdaptiveStep(seat, set.Width()) })
	if err != nil {
		return nil, err
	}
	l := &optimistic{Optimistic: r, stepper: step, base: set.Var(seat.Start).Named("base"), action: set.Var(seat.Start).Named("action")}
	if r.Anchored {
		l.anchor, l.received = set.Var(seat.Start).Named("anchor"), set.Crowd.Var(1, seat.Start.Batch().Number(0)).Named("received")
	}
	return l, nil
}

const (
	// lookAheadPerPendingUpdate sets how far an adaptive learner with exact gradients looks ahead under
	// delay. One step for each pending update only cancels the delay; the rest damps the rotation.
	lookAheadPerPendingUpdate = 3
	// The adaptive pull after k gradients is pullFactor / √(k + pullOffset). It damps the rotations that
	// take a memory length, which are those that the adaptive step leaves.
	pullFactor = 0.5
	pullOffset = 10
)

type optimistic struct {
	Optimistic
	stepper
	base, action     *tape.Var
	anchor, received *tape.Var
}

func (l *optimistic) Decide() learn.Decision { return learn.Decision{Action: l.action.Get()} }

func (l *optimistic) Learn(_ []*tape.Value, o learn.Outcome) {
	gradient, before := l.Set.ProjectTangent(o.Signal), l.base.Get()
	moveShare := o.Arrived.Batch().Number(1)
	if l.adaptive != nil && !l.Noisy {
		moveShare = l.ComputePendingUpdateCount(o).Times(lookAheadPerPendingUpdate).Plus(1).Reciprocal()
		l.adaptive.moveShare = moveShare
	}
	ascent := l.computeStep(gradient, o.Arrived, before).Mul(gradient)
	first, pullToAnchor := before, func(base *tape.Value) *tape.Value { return base }
	switch {
	case l.Anchored && l.Step.IsSet():
		pull := l.received.Add(o.Arrived).Plus(1).Reciprocal()
		pullToAnchor = func(base *tape.Value) *tape.Value { return base.Add(l.anchor.Get().Sub(base).Mul(pull)) }
		first = pullToAnchor(first)
	case l.Anchored:
		pull := l.anchor.Get().Sub(first).Mul(o.Arrived.Times(pullFactor).Div(l.received.Add(o.Arrived).Plus(pullOffset).Sqrt()))
		l.anchor.Set(l.anchor.Get().Sub(pull))
		first = first.Add(pull)
	}
	base := l.ProjectStep(first.Add(ascent.Mul(moveShare)), before, o)
	l.recordMove(l.base.SetWhere(o.Arrived, base).Sub(before), o)
	l.action.SetWhere(o.Arrived, l.ProjectOffset(pullToAnchor(base).Add(ascent.Times(cmp.Or(l.LookAhead, 1))), base))
}

func (l *optimistic) Strategy() *tape.Value {
	if l.IsAveraged() {
		return l.computeStrategy(l.base.Get())
	}
	return l.computeStrategy(l.action.Get())
}
