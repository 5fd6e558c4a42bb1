package rollout

import (
	"slices"

	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// An episodeState holds an episode in each lane, and records all of a step but the dynamics.
type episodeState struct {
	*Rules
	batch    *tape.Batch
	networks []*network

	step                               *tape.Var
	state, controls, returns, outcomes []*tape.Var
	beginProgram, endProgram           *tape.Program
}

func newEpisodeState(r *Rules) *episodeState {
	b := r.newBatch()
	c := &episodeState{
		Rules: r, batch: b, step: b.Var(1, b.Number(0)),
		state: newScalars(b, len(r.State)), controls: newScalars(b, r.controlCount()), returns: newScalars(b, len(r.Players)), outcomes: newScalars(b, len(r.Outcomes)),
	}
	for _, p := range r.Players {
		c.networks = append(c.networks, newNetwork(b, p.Policy))
	}
	c.beginProgram = b.Record(func() {
		c.setState(r.InitialState(b))
		c.step.Set(b.Number(1))
		setValues(c.returns, slices.Repeat([]*tape.Value{b.Number(0)}, len(c.returns)))
	})
	c.endProgram = b.Record(func() {
		if len(c.outcomes) > 0 {
			setValues(c.outcomes, r.FinalOutcomes(StepContext{Step: c.step.Get(), State: getValues(c.state)}))
		}
	})
	return c
}

// newBatch returns a batch of one thread, which needs no closing.
func (r *Rules) newBatch() *tape.Batch {
	return tape.NewBatch(tape.Options{Seed: r.Seed, Replicates: Lanes})
}

// readStepContext reads a [StepContext] from variables. controls lists all players' controls in order.
func (r *Rules) readStepContext(step *tape.Var, state, controls []*tape.Var) StepContext {
	m, rest := StepContext{Step: step.Get(), State: getValues(state)}, getValues(controls)
	for _, p := range r.Players {
		m.Controls, rest = append(m.Controls, rest[:len(p.Controls)]), rest[len(p.Controls):]
	}
	return m
}

// recordControls records evaluating the policies, and returns the step with their controls.
func (c *episodeState) recordControls() StepContext {
	before := StepContext{Step: c.step.Get(), State: getValues(c.state)}
	m := before
	for i, n := range c.networks {
		m.Controls = append(m.Controls, n.computeControls(c.Observation(before, i)))
	}
	setValues(c.controls, slices.Concat(m.Controls...))
	return m
}

// recordTransition records the move from m to the state next, and its rewards.
func (c *episodeState) recordTransition(m StepContext, next []*tape.Value) {
	c.setState(next)
	for i, reward := range c.Reward(m, getValues(c.state)) {
		c.returns[i].Add(reward)
	}
	c.step.Add(c.batch.Number(1))
}

func (c *episodeState) setState(state []*tape.Value) {
	for k, v := range state {
		c.state[k].Set(c.State[k].clip(v))
	}
}

func (c *episodeState) loadPolicies(policies JointPolicy) {
	for i, n := range c.networks {
		n.setWeights(policies[i])
	}
}

// finishFirstLane ends the episodes, and returns the statistics of the first lane.
func (c *episodeState) finishFirstLane(key random.Key) EpisodeStats {
	runProgram(c.endProgram, key, c.Horizon+1, 1)
	return EpisodeStats{appendFirstLanes(nil, c.returns), appendFirstLanes(nil, c.outcomes)}
}

// runProgram runs p for steps steps from the index step, with the random draws of the episodes that key
// identifies.
func runProgram(p *tape.Program, key random.Key, step, steps int) {
	const spareBits = 14                         // the round number must be exact as a float64
	_ = p.Run(int(key>>spareBits)+1+step, steps) // an environment's calls return no errors
}

func newScalars(b *tape.Batch, count int) []*tape.Var {
	vars := make([]*tape.Var, count)
	for i := range vars {
		vars[i] = b.Var(1, b.Number(0))
	}
	return vars
}

func getValues(vars []*tape.Var) []*tape.Value {
	values := make([]*tape.Value, len(vars))
	for i, v := range vars {
		values[i] = v.Get()
	}
	return values
}

func setValues(vars []*tape.Var, values []*tape.Value) {
	for i, v := range vars {
		v.Set(values[i])
	}
}

func getLanes(v *tape.Var) []float64 { return v.Array().Data[:Lanes] }

// appendFirstLanes appends each variable's first lane.
func appendFirstLanes(dst []float64, vars []*tape.Var) []float64 {
	for _, v := range vars {
		dst = append(dst, getLanes(v)[0])
	}
	return dst
}
