package gradient

import (
	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// Extragradient is Korpelevich's method. It queries the game twice a round:
//
//	probe  ← nearest(action + step × gradient at the action)
//	action ← nearest(action + step × reception × gradient at the probe)
//
// A player whose feedback is lost neither probes nor moves. The others then miss its look ahead, so
// the move is scaled down by the reception; without that, loss above a half makes play spiral out.
type Extragradient struct {
	// Step adapts if it is not given.
	Step learn.Schedule
}

// Name implements [learn.Rule].
func (Extragradient) Name() string { return "extragradient" }

// Traits implements [learn.TraitSource].
func (Extragradient) Traits() learn.Traits { return learn.Traits{LookAheadOnly: true} }

// Needs implements [learn.Rule].
func (Extragradient) Needs() learn.Needs {
	return learn.Needs{Feedback: feedback.Full, ImmediateFeedback: true}
}

// StepSchedule implements [learn.StepScheduler].
func (r Extragradient) StepSchedule() learn.Schedule { return r.Step }

// Start implements [learn.Rule].
func (r Extragradient) Start(seat learn.Seat) (learn.Learner, error) {
	seat.StaysInterior = seat.StaysInterior && seat.Noisy // only full probes show AdaGrad that the step is too long
	seat.AdaptsEveryUpdate = true
	step, err := newStepper(seat, r.Step, func() *adaptiveStep { return newAdaptiveStep(seat, seat.Set.Width().Times(probeWidthShare)) })
	if err != nil {
		return nil, err
	}
	l := &extragradient{stepper: step, action: seat.Set.Var(seat.Start).Named("action")}
	if l.followsProbes = l.adaptive != nil && !seat.Noisy; l.followsProbes {
		l.corrections = learn.NewMoveHistory(seat.Set, "corrections")
	}
	return l, nil
}

const (
	// The step grows while the distance from the probe to the next action is below minCorrection times that
	// from the action to the probe. The ratio is about step × Lipschitz constant, whose limit is 1, and reads
	// lower where the other players lose their feedback.
	minCorrection = 0.01
	// probeWidthShare shortens the AdaGrad step, which alone can rest where step × Lipschitz constant is near 1.
	probeWidthShare = 0.5
	// A probe that moves less than this share of its step has met the boundary, and shows nothing.
	minProbeShare = 0.9
)

type extragradient struct {
	stepper
	action *tape.Var
	// followsProbes is true if the step grows by minCorrection alone, since one that is too long makes the moves
	// vanish and not oscillate. The step's own history then holds the moves to the probes.
	followsProbes          bool
	corrections            learn.MoveHistory
	step, probeStep, probe *tape.Value // of the round being recorded
}

func (l *extragradient) Decide() learn.Decision { return learn.Decision{Action: l.action.Get()} }

func (l *extragradient) Probe(d learn.Decision, first learn.Outcome) *tape.Value {
	gradient := l.Set.ProjectTangent(first.Signal)
	l.step = l.computeStep(gradient, first.Arrived, d.Action)
	l.probeStep = l.step.Mul(gradient)
	l.probe = tape.Where(first.Arrived, l.ProjectStep(d.Action.Add(l.probeStep), d.Action, first), d.Action)
	return l.probe
}

func (l *extragradient) Learn(_ []*tape.Value, o learn.Outcome) {
	gradient, before := l.Set.ProjectTangent(o.ProbeSignal), l.action.Get()
	if l.adaptive != nil {
		l.adaptive.addChanges(l.adaptive.addGradient(gradient, o.Arrived)) // the change from action to probe limits the next step too
	}
	l.action.SetWhere(o.Arrived, l.ProjectStep(before.Add(l.step.Mul(o.Reception).Mul(gradient)), before, o))
	if !l.followsProbes {
		l.recordMove(l.action.Get().Sub(before), o)
		return
	}
	memoryLength, probes := l.ComputeMemoryLength(o), l.adaptive.history
	decayFactor, probeMove := learn.ComputeDecayFactor(o, memoryLength), l.probe.Sub(before).Mul(o.Arrived)
	probes.AddMove(probeMove, decayFactor)
	l.corrections.AddMove(l.ProjectStep(before.Add(l.step.Mul(gradient)), before, o).Sub(l.probe).Mul(o.Arrived), decayFactor)
	corrections, squaredMove := l.corrections.SumOfSquares(), l.Set.SumCoupledComponents(probeMove.Square())
	isTooShort := corrections.Less(probes.SumOfSquares().Times(minCorrection * minCorrection))
	isUnobstructed := l.Set.SumCoupledComponents(l.probeStep.Square()).Times(minProbeShare * minProbeShare).Less(squaredMove)
	l.adaptive.scaleGain(isTooShort.Mul(isUnobstructed).Div(memoryLength), before.Batch().Number(1))
}

func (l *extragradient) Strategy() *tape.Value { return l.computeStrategy(l.action.Get()) }
