package policy

import (
	"errors"

	"example.com/settle.git/feedback"
	"example.com/settle.git/internal/numeric/linear"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/bandit"
	"example.com/settle.git/learn/gradient"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

const (
	// policyIterationStep turns the Gauss-Newton direction 2H⁻¹E into one step of policy iteration.
	policyIterationStep = 0.5
	// Under noise the step is multiplied by (1 + noisyDecayRate × n)^-noisyStepDecay. It starts to fall after
	// about 20 rounds. An exponent between ½ and 1 makes the squared steps summable, but not the steps.
	noisyDecayRate, noisyStepDecay = 0.05, 0.75
	// maxNoisyMove limits one move, as a fraction of the change in the gain that keeps the system stable.
	maxNoisyMove = 0.5
)

// An ascentFunc records the direction in which to move a gain, and the step of policy iteration along it, or a
// shorter one. covariance is S, the state's second moment summed over time, and curvature is H = R + BᵀPB. The
// three are those of "Global Convergence of Policy Gradient Methods for the Linear Quadratic Regulator" (Fazel,
// Ge, Kakade and Mesbahi, 2018).
type ascentFunc func(gradient, covariance, curvature linear.Matrix) (direction linear.Matrix, step *tape.Value)

func computePlainAscent(gradient, covariance, curvature linear.Matrix) (linear.Matrix, *tape.Value) {
	return gradient, gradient.Batch().Number(policyIterationStep).Div(curvature.SquaredNorm().Mul(covariance.SquaredNorm()).Sqrt())
}

func computeNaturalAscent(gradient, covariance, curvature linear.Matrix) (linear.Matrix, *tape.Value) {
	return gradient.SolveRight(covariance), gradient.Batch().Number(policyIterationStep).Div(curvature.SquaredNorm().Sqrt())
}

func computeGaussNewtonAscent(gradient, covariance, curvature linear.Matrix) (linear.Matrix, *tape.Value) {
	return curvature.Solve(gradient.SolveRight(covariance)), gradient.Batch().Number(policyIterationStep)
}

func (r Gradient) startOnControllerGains(seat learn.Seat) (learn.Learner, error) {
	if r.Softmax || r.Explore.IsSet() {
		return nil, errMarkovOnlySettings
	}
	if _, isGain := seat.Set.Factors[0].(space.ControllerGain); isGain && seat.FeedbackKind != feedback.Full {
		return bandit.Estimator{TwoPoint: true, Learner: gradient.OGD{Step: r.Step, Eager: true}}.Start(seat)
	}
	return startGainLearner(seat, r.Step, computePlainAscent)
}

func (r Natural) startOnControllerGains(seat learn.Seat) (learn.Learner, error) {
	switch {
	case r.Temperature.IsSet() || r.Explore.IsSet():
		return nil, errMarkovOnlySettings
	case r.GaussNewton:
		return startGainLearner(seat, r.Step, computeGaussNewtonAscent)
	}
	return startGainLearner(seat, r.Step, computeNaturalAscent)
}

var errMarkovOnlySettings = errors.New("softmax, temperature and explore are for Markov games")

// A gainLearner learns the gain of a linear-quadratic game. It does not compensate for lost feedback by longer
// steps, which could leave the gains that stabilise the system.
type gainLearner struct {
	learn.Seat
	shape  space.ControllerGain
	step   learn.Schedule
	ascent ascentFunc
	gain   *tape.Var
}

func startGainLearner(seat learn.Seat, step learn.Schedule, ascent ascentFunc) (learn.Learner, error) {
	shape, isGain := seat.Set.Factors[0].(space.ControllerGain)
	if !isGain {
		return nil, errNoStates
	}
	if seat.FeedbackKind != feedback.Full {
		return nil, errors.New("payoff feedback does not give the state covariance; use policy-gradient, or set feedback.kind to full")
	}
	return &gainLearner{seat, shape, step, ascent, seat.Set.Var(seat.Start)}, validateSchedule("step", step)
}

func (c *gainLearner) Decide() learn.Decision { return learn.Decision{Action: c.gain.Get()} }

func (c *gainLearner) Strategy() *tape.Value { return c.gain.Get() }

func (c *gainLearner) Learn(_ []*tape.Value, o learn.Outcome) {
	covariance, curvature, share := c.shape.UnpackMetric(o.Metric)
	direction, step := c.ascent(linear.Matrix{Value: o.Signal, Columns: c.shape.Columns},
		linear.Matrix{Value: covariance, Columns: c.shape.Columns}, linear.Matrix{Value: curvature, Columns: c.shape.RowCount()})
	b := step.Batch()
	switch step = step.Mul(share).Div(c.Delay.Plus(1)); {
	case c.step.IsSet():
		step = c.step.CurrentValue(c.Seat)
	case c.Noisy: // the step decays, and is clipped so that one noisy gradient cannot destabilise the system
		decayFactor := b.Round().Times(noisyDecayRate).Plus(1).PowScalar(-noisyStepDecay)
		step = step.Min(c.shape.Scale.Mul(share).Times(maxNoisyMove).Div(direction.SquaredNorm().Sqrt())).Mul(decayFactor)
	}
	c.gain.SetWhere(o.Arrived, c.gain.Get().Add(direction.Mul(step)))
}
