// Package bandit holds the learners that choose continuous actions from payoff feedback alone.
package bandit

import (
	"errors"
	"fmt"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gradient"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Estimator wraps a gradient learner, and estimates the gradient from payoffs, as in "Learning Equilibria with
// Bandit Feedback" (Kamgarpour, 2024). It perturbs the learner's action, the centre, by a random direction z:
//
//	action   ← nearest(centre + width × z)
//	gradient ← (payoff - baseline) × z / (width × E z²)
//
// The one-point baseline is a running mean of earlier payoffs. The two-point baseline is the payoff from a second
// query, in which every player is at its centre. In a budget or a simplex, the estimate corrects a running mean of
// the earlier ones.
type Estimator struct {
	TwoPoint bool
	// Gaussian draws z from the standard normal distribution, instead of the unit sphere.
	Gaussian bool
	// Orthogonal draws nothing: players who share a clock perturb along the columns of a Hadamard matrix,
	// so that the effects of the others' perturbations cancel.
	Orthogonal bool
	// Width follows the learner's own uncertainty if it is not given.
	Width learn.Schedule
	// Learner is eager ROGD, with a step that adapts, if it is nil; with Orthogonal, it is optimistic.
	Learner learn.Rule

	// The textbook forms: Raw uses no baseline with one point, and Infeasible does not project.
	Raw, Infeasible bool
}

// Name implements [learn.Rule].
func (r Estimator) Name() string {
	if r.TwoPoint {
		return "two-point"
	}
	return "one-point"
}

// Needs implements [learn.Rule].
func (r Estimator) Needs() learn.Needs {
	needs := r.innerRule().Needs()
	needs.Feedback = feedback.Payoff
	return needs
}

// StepSchedule implements [learn.StepScheduler].
func (r Estimator) StepSchedule() learn.Schedule { return learn.GetStepSchedule(r.Learner) }

func (r Estimator) innerRule() learn.Rule {
	switch {
	case r.Learner != nil:
		return r.Learner
	case r.Orthogonal:
		return gradient.Optimistic{}
	}
	return gradient.OGD{Reweight: gradient.KnownReception, Eager: true}
}

// Start implements [learn.Rule].
func (r Estimator) Start(seat learn.Seat) (learn.Learner, error) {
	if err := r.Width.Validate(); err != nil {
		return nil, fmt.Errorf("width: %w", err)
	}
	if needs := r.innerRule().Needs(); needs.Feedback != feedback.Full && needs.Feedback != learn.AnyFeedback || needs.ImmediateFeedback {
		return nil, fmt.Errorf("%s cannot learn from one gradient estimate per round; use rogd or optimistic", r.innerRule().Name())
	}
	if r.Infeasible && seat.SamplesChoice {
		return nil, errors.New("a mixed strategy must stay feasible")
	}
	if r.Orthogonal {
		return startOrthogonalEstimator(r, seat)
	}
	inner, err := startInnerLearner(r, seat, true)
	if err != nil {
		return nil, err
	}
	l, zero := &estimator{Estimator: r, innerLearner: inner, set: seat.Set, widthFactor: exactWidthFactor}, seat.Start.Batch().Number(0)
	if seat.Noisy || seat.SamplesChoice {
		l.widthFactor = noisyWidthFactor
	}
	seat.Start.Batch().AddMigration(func(saved tape.SavedState) { // format 1 set a minimum width from these
		saved.Delete("recent surprise")
		saved.Delete("loudest surprise")
	})
	if !r.Raw && !r.Infeasible {
		l.gradientMean = newGradientMean(l.set)
	}
	if r.TwoPoint {
		return twoPoint{l}, nil
	}
	if !r.Raw {
		l.baseline, l.hasBaseline = l.set.Crowd.Var(1, zero).Named("baseline"), l.set.Crowd.Var(1, zero).Named("heard")
	}
	return l, nil
}

const (
	// The default width is a factor times the random-walk distance of the centre's recent moves. A wider
	// one has more bias, and a narrower one more variance, above all under noise.
	exactWidthFactor = 0.6
	noisyWidthFactor = 0.8
	// maxWidthShare is the first width, as a share of the set's. It falls by n^-maxWidthDecay at least,
	// so that the bias vanishes however the centre moves.
	maxWidthShare = 0.25
	maxWidthDecay = 0.1
	// boundaryMargin is the distance, in widths, that an action keeps from a singular bound. A logarithm
	// then changes by about 1.5 between the two sides of a perturbation.
	boundaryMargin = 0.25
	// baselineDecay is the weight that the running mean keeps at each payoff. A longer memory would have less
	// variance, and would lag behind the other players.
	baselineDecay = 0.85
)

type estimator struct {
	Estimator
	*innerLearner
	set                   *space.Set
	widthFactor           float64
	gradientMean          *gradientMean
	baseline, hasBaseline *tape.Var
	centre                *tape.Value // of the round being recorded
}

func (l *estimator) Decide() learn.Decision {
	d, b := l.gradientLearner.Decide(), l.set.Crowd.Batch()
	width := l.computePerturbationWidth(l.widthFactor, l.set.Width().Mul(b.Round().PowScalar(-maxWidthDecay).Times(maxWidthShare)))
	z, variance := l.sampleDirection()
	action := d.Action.Add(z.Mul(width))
	if l.centre = d.Action; !l.Infeasible {
		action = l.projectAction(action, width)
	}
	if l.seat.StaysInterior {
		l.centre = l.projectAction(l.centre, width)
	}
	if l.gradientMean != nil {
		d.Memo = append(d.Memo, action.Sub(l.centre))
	}
	return learn.Decision{Action: action, Memo: append(d.Memo, z.Mul(width.Times(variance).MaxScalar(space.MinDivisor).Reciprocal()))}
}

// projectAction records the nearest point that may be played.
func (l *estimator) projectAction(point, width *tape.Value) *tape.Value {
	if !l.seat.StaysInterior {
		return l.set.Nearest(point)
	}
	share := width.Mul(l.set.Width().MaxScalar(space.MinDivisor).Reciprocal().Times(2 * boundaryMargin))
	return l.set.NearestInside(point, share.Min(width.Batch().Number(2*boundaryMargin*maxWidthShare)))
}

// sampleDirection draws z within the set's affine hull, and returns the variance of a component.
func (l *estimator) sampleDirection() (z *tape.Value, variance float64) {
	size := l.set.Size()
	switch draws := l.set.Crowd.Draws("direction", size); {
	case l.Gaussian:
		return l.set.ProjectTangent(draws.Normal()), 1
	case size == 1:
		return l.set.ProjectTangent(draws.Bernoulli(l.set.Crowd.Batch().Number(0.5)).Times(2).Plus(-1)), 1
	default:
		z = draws.Normal()
		return l.set.ProjectTangent(z.Mul(z.Dot(z).MaxScalar(space.MinDivisor).Sqrt().Reciprocal())), 1 / float64(size)
	}
}

func (l *estimator) Learn(memo []*tape.Value, o learn.Outcome) {
	last := len(memo) - 1
	direction, decayFactor := memo[last], learn.ComputeDecayFactor(o, l.seat.ComputeMemoryLength(o))
	if l.gradientMean != nil {
		last--
		o.Signal = o.Signal.Sub(l.gradientMean.predictPayoffChange(memo[last]))
	}
	if o.Signal = l.subtractBaseline(o).Mul(direction); l.gradientMean != nil {
		o.Signal = l.gradientMean.applyCorrection(o.Signal, decayFactor)
	}
	l.learnGradient(memo[:last], o, decayFactor)
}

// subtractBaseline records the payoff minus its baseline. The first payoff only initialises the running mean.
func (l *estimator) subtractBaseline(o learn.Outcome) *tape.Value {
	switch {
	case l.TwoPoint:
		return o.Signal.Sub(o.ProbeSignal)
	case l.Raw:
		return o.Signal
	}
	residual, hasBaseline := o.Signal.Sub(l.baseline.Get()), l.hasBaseline.Get()
	if o.Arrived.IsLiteral(1) { // hasBaseline then depends on the round alone, and needs no per-player state
		hasBaseline = hasBaseline.Batch().Round().Plus(-1).Positive()
	} else {
		l.hasBaseline.Set(hasBaseline.Max(o.Arrived))
	}
	l.baseline.Add(residual.Mul(o.Arrived.Mul(hasBaseline.Times(-baselineDecay).Plus(1))))
	return residual.Mul(hasBaseline)
}

func (l *estimator) SignalSum() *tape.Var { return l.baseline }

type twoPoint struct{ *estimator }

func (l twoPoint) Probe(learn.Decision, learn.Outcome) *tape.Value { return l.centre }
