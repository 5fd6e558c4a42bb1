package rollout

import (
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// StepFunc is an external simulator, such as the user's own program. It takes the step index, from 1, the state
// and all players' controls in order, and returns the complete next state.
type StepFunc func(step int, state, controls []float64) (next []float64, err error)

// EpisodeRunner plays one episode at a time with a [StepFunc]. It is not safe for concurrent use.
type EpisodeRunner struct {
	*episodeState
	next                              []*tape.Var
	controlProgram, transitionProgram *tape.Program
}

// NewEpisodeRunner compiles the rules.
func NewEpisodeRunner(r *Rules) *EpisodeRunner {
	c := newEpisodeState(r)
	p := &EpisodeRunner{episodeState: c, next: newScalars(c.batch, len(r.State))}
	p.controlProgram = c.batch.Record(func() { c.recordControls() })
	p.transitionProgram = c.batch.Record(func() { c.recordTransition(r.readStepContext(c.step, c.state, c.controls), getValues(p.next)) })
	return p
}

// RunEpisode plays one episode from initialState, or from a sampled state if that is nil. It returns the first
// error of stepFunc.
func (p *EpisodeRunner) RunEpisode(policies JointPolicy, initialState []float64, stepFunc StepFunc, key random.Key) (Trajectory, EpisodeStats, error) {
	p.loadPolicies(policies)
	runProgram(p.beginProgram, key, 0, 1)
	setFirstLanes(p.state, initialState)
	r := Trajectory{States: appendFirstLanes(nil, p.state)}
	for step := 1; step <= p.Horizon; step++ {
		runProgram(p.controlProgram, key, step, 1)
		r.Controls = appendFirstLanes(r.Controls, p.controls)
		next, err := stepFunc(step, r.States[(step-1)*len(p.state):], r.Controls[(step-1)*len(p.controls):])
		if err != nil {
			return Trajectory{}, EpisodeStats{}, err
		}
		setFirstLanes(p.next, next)
		runProgram(p.transitionProgram, key, step, 1)
		r.States = appendFirstLanes(r.States, p.state)
	}
	return r, p.finishFirstLane(key), nil
}

func setFirstLanes(vars []*tape.Var, numbers []float64) {
	for i, x := range numbers {
		getLanes(vars[i])[0] = x
	}
}
