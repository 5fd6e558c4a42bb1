package rollout

import (
	"math"
	"slices"

	"example.com/settle.git/tape"
)

// Transition is one sample of the unknown dynamics: the features of a step, and its residual.
type Transition struct{ Features, Residual []float64 }

// TransitionReader extracts transitions from trajectories. Its lanes are the steps of an episode.
type TransitionReader struct {
	rules                            *Rules
	step                             *tape.Var
	state, controls, clues, expected []*tape.Var
	program                          *tape.Program
}

// NewTransitionReader compiles the rules.
func NewTransitionReader(r *Rules) *TransitionReader {
	b := r.newBatch()
	reader := &TransitionReader{rules: r, step: b.Var(1, b.Number(0)), state: newScalars(b, len(r.State)), controls: newScalars(b, r.controlCount())}
	m := r.readStepContext(reader.step, reader.state, reader.controls)
	features := r.Features(m)
	reader.clues, reader.expected = newScalars(b, len(features)), newScalars(b, len(r.State))
	setValues(reader.clues, features)
	setValues(reader.expected, r.KnownDynamics(m))
	reader.program = b.Compile()
	return reader
}

// FeatureCount returns the number of features in a transition.
func (r *TransitionReader) FeatureCount() int { return len(r.clues) }

// ReadTransitions returns a transition for each step, except those in which the state had diverged. observed holds
// the states and then the controls, concatenated.
func (r *TransitionReader) ReadTransitions(observed []float64) (transitions []Transition) {
	size, horizon := len(r.state), r.rules.Horizon
	states, controls := observed[:(horizon+1)*size], observed[(horizon+1)*size:]
	for first := 0; first < horizon; first += Lanes {
		steps := min(Lanes, horizon-first)
		for l := range steps {
			getLanes(r.step)[l] = float64(first + l + 1)
			for k, v := range r.state {
				getLanes(v)[l] = states[(first+l)*size+k]
			}
			for k, v := range r.controls {
				getLanes(v)[l] = controls[(first+l)*len(r.controls)+k]
			}
		}
		runProgram(r.program, 0, 0, 1)
		for l := range steps {
			var transition Transition
			for _, v := range r.clues {
				transition.Features = append(transition.Features, getLanes(v)[l])
			}
			for _, k := range r.rules.UnknownComponents {
				transition.Residual = append(transition.Residual, states[(first+l+1)*size+k]-getLanes(r.expected[k])[l])
			}
			transitions = append(transitions, transition)
		}
	}
	return slices.DeleteFunc(transitions, Transition.isDiverged)
}

// isDiverged reports whether the transition is so large that it would dominate a model's fit.
func (l Transition) isDiverged() bool {
	// Features are of magnitude about 1, and a Gaussian process rejects a larger residual.
	const maxFeature, maxResidual = 1e3, 1e100
	exceeds := func(limit float64) func(float64) bool { return func(x float64) bool { return !(math.Abs(x) < limit) } }
	return slices.ContainsFunc(l.Features, exceeds(maxFeature)) || slices.ContainsFunc(l.Residual, exceeds(maxResidual))
}
