// Package policy holds the learners of dynamic games, whose action is a policy.
//
// In a Markov game each learns state by state, from exact feedback or from sampled episodes alone. With no step
// given, each is invariant to the scale of the rewards.
package policy

import (
	"errors"

	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gradient"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Gradient is independent policy gradient. In a Markov game it is ROGD in each state,
//
//	policy ← nearest(policy + step × gradient / reception)
//
// and from episodes a critic estimates the gradient. Two timescales are two rules with different steps.
type Gradient struct {
	// Step adapts if it is not given.
	Step learn.Schedule
	// Softmax takes the steps in the logarithms of the probabilities, in a Markov game.
	Softmax bool
	// Explore is the share of uniform play in a Markov game's episodes. It falls if it is not given.
	Explore learn.Schedule
}

// Name implements [learn.Rule].
func (Gradient) Name() string { return "policy-gradient" }

// Needs implements [learn.Rule].
func (Gradient) Needs() learn.Needs { return learn.Needs{Feedback: learn.AnyFeedback, Metric: true} }

// StepSchedule implements [learn.StepScheduler].
func (r Gradient) StepSchedule() learn.Schedule { return r.Step }

// Start implements [learn.Rule].
func (r Gradient) Start(seat learn.Seat) (learn.Learner, error) {
	if !isTabular(seat) {
		return r.startOnControllerGains(seat)
	}
	var inner learn.Rule = gradient.OGD{Reweight: gradient.KnownReception, Step: r.Step, Eager: true}
	if r.Softmax {
		inner = gradient.MirrorDescent{Step: r.Step}
	}
	return actorCritic{actor: inner, explore: r.Explore, signal: func(n stateOutcome, policy *tape.Value) *tape.Value {
		if r.Softmax {
			return policy.Mul(n.gradient.Sub(n.gradient.Dot(policy)))
		}
		return n.gradient
	}}.startLearner(seat)
}

// Natural is natural policy gradient, which divides the gradient by the metric that the game offers. In a Markov
// game that leaves the action values, and the step is mirror descent in each state:
//
//	policy ∝ policy^(1 - step × temperature) × exp(step × action value)
type Natural struct {
	// Step adapts if it is not given.
	Step learn.Schedule
	// Temperature weighs the entropy of a Markov policy. If it is constant, play converges to a logit equilibrium.
	Temperature learn.Schedule
	// GaussNewton also divides by the curvature of the cost, in a linear-quadratic game.
	GaussNewton bool
	// Explore is as in [Gradient].
	Explore learn.Schedule
}

// Name implements [learn.Rule].
func (Natural) Name() string { return "natural-policy-gradient" }

// Needs implements [learn.Rule].
func (Natural) Needs() learn.Needs { return learn.Needs{Feedback: learn.AnyFeedback, Metric: true} }

// StepSchedule implements [learn.StepScheduler].
func (r Natural) StepSchedule() learn.Schedule { return r.Step }

// Traits implements [learn.TraitSource].
func (r Natural) Traits() learn.Traits {
	return learn.Traits{LogitTemperature: r.Temperature.ConstantValue()}
}

// Start implements [learn.Rule].
func (r Natural) Start(seat learn.Seat) (learn.Learner, error) {
	if !isTabular(seat) {
		return r.startOnControllerGains(seat)
	}
	if r.GaussNewton {
		return nil, errors.New("gauss-newton steps are for linear-quadratic games")
	}
	if err := validateSchedule("temperature", r.Temperature); err != nil {
		return nil, err
	}
	return actorCritic{actor: gradient.MirrorDescent{Step: r.Step}, explore: r.Explore, signal: func(n stateOutcome, policy *tape.Value) *tape.Value {
		if !r.Temperature.IsSet() {
			return n.actionValues
		}
		return n.actionValues.Sub(policy.MaxScalar(space.MinDivisor).Log().Mul(r.Temperature.CurrentValue(seat)))
	}}.startLearner(seat)
}
