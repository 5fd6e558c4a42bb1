// Package hmarl learns dynamic games in few episodes, by planning in a model of their dynamics.
package hmarl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/settle.git/learn"
	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// Rule is H-MARL (Sessa, Kamgarpour and Krause, 2022). Before each episode the players fit a Gaussian process to
// the dynamics that they have seen. Player i's optimistic value of a joint policy is the maximum return in the
// dynamics
//
//	next ← expected + mean + confidence × sd × offset + noise
//
// over its own choice of offset, a function of the state with values in [-1, 1]. The players run online gradient
// ascent on these values, and play a draw from the later iterates: an approximate coarse correlated equilibrium.
type Rule struct {
	Model      Model
	Confidence float64 // in standard deviations
	Iterations int     // of gradient ascent, before each episode
	Anchors    int     // of each Gaussian process
	// Step and Width are those of a [rollout.SearchScale], by episode.
	Step, Width learn.Schedule
}

// Model selects the dynamics that the players plan with.
type Model string

// The default is Optimistic, and the others are baselines for comparison.
const (
	Optimistic Model = "optimistic"
	Mean       Model = "mean"     // the posterior mean
	Thompson   Model = "thompson" // a draw from the posterior, for each episode
	Known      Model = "known"    // the true dynamics
)

// Defaults holds the values that replace the zero settings of a [Rule].
var Defaults = Rule{
	Model: Optimistic, Confidence: 1, Iterations: 48, Anchors: 32,
	Step: learn.Schedule{Initial: 0.15, Decay: 0.5}, Width: learn.Schedule{Initial: 0.1, Decay: 0.3},
}

// Limits of the settings, and of the game.
const (
	MaxIterations        = 100_000
	MaxAnchors           = 1024
	maxUnknownComponents = 16 // components of the state; each has a Gaussian process
)

// Name implements [learn.Rule].
func (Rule) Name() string { return "hmarl" }

// Needs implements [learn.Rule].
func (Rule) Needs() learn.Needs { return learn.Needs{Feedback: learn.AnyFeedback} }

// NeedsTrueDynamics implements [learn.Team].
func (r Rule) NeedsTrueDynamics() bool { return r.Model == Known }

// Start implements [learn.Rule].
func (Rule) Start(learn.Seat) (learn.Learner, error) {
	return nil, errors.New("it plans with the other players in a dynamic game, and cannot play alone")
}

// NewBatchRule implements [learn.Team].
func (r Rule) NewBatchRule(known rollout.Environment) learn.Rule {
	d := Defaults
	return &team{known: known, Rule: Rule{
		cmp.Or(r.Model, d.Model), cmp.Or(r.Confidence, d.Confidence), cmp.Or(r.Iterations, d.Iterations), cmp.Or(r.Anchors, d.Anchors),
		cmp.Or(r.Step, d.Step), cmp.Or(r.Width, d.Width),
	}}
}

func (r Rule) validate() error {
	switch {
	case !slices.Contains([]Model{Optimistic, Mean, Thompson, Known}, r.Model):
		return fmt.Errorf("there is no model %q", r.Model)
	case !(r.Confidence > 0 && tape.IsFinite(r.Confidence)):
		return errors.New("the confidence must be positive")
	case r.Iterations < 1 || r.Iterations > MaxIterations || r.Anchors < 1 || r.Anchors > MaxAnchors:
		return fmt.Errorf("iterations must be from 1 to %d, and anchors from 1 to %d", MaxIterations, MaxAnchors)
	}
	return cmp.Or(r.Step.Validate(), r.Width.Validate())
}
