package rollout

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// Lanes is the number of episodes that a simulator plays in parallel.
const Lanes = 64

// JointPolicy holds the weights of every player's policy.
type JointPolicy [][]float64

// Clone returns a copy that shares no memory.
func (j JointPolicy) Clone() JointPolicy {
	clone := make(JointPolicy, len(j))
	for i, weights := range j {
		clone[i] = slices.Clone(weights)
	}
	return clone
}

// Simulator plays episodes of an [Environment]. Their random draws are a pure function of the key argument. It is
// not safe for concurrent use.
type Simulator struct {
	*episodeState
	stepProgram *tape.Program
}

// NewSimulator compiles the environment w.
func NewSimulator(w *Environment) *Simulator {
	c := newEpisodeState(&w.Rules)
	return &Simulator{c, c.batch.Record(func() {
		m := c.recordControls()
		next := slices.Clone(w.KnownDynamics(m))
		for i, residual := range w.UnknownDynamics(m) {
			next[w.UnknownComponents[i]] = next[w.UnknownComponents[i]].Add(residual)
		}
		c.recordTransition(m, next)
	})}
}

// runEpisodes plays one episode in each lane, with the weights that are loaded.
func (s *Simulator) runEpisodes(key random.Key) {
	runProgram(s.beginProgram, key, 0, 1)
	runProgram(s.stepProgram, key, 1, s.Horizon)
}

// EpisodeStats holds means over episodes.
type EpisodeStats struct {
	Rewards  []float64 // by player
	Outcomes []float64
}

// Evaluate plays batches of [Lanes] episodes, with the joint policies of a mixture in turn.
func (s *Simulator) Evaluate(mixture []JointPolicy, batchCount int, key random.Key) EpisodeStats {
	stats := EpisodeStats{make([]float64, len(s.returns)), make([]float64, len(s.outcomes))}
	add := func(means []float64, vars []*tape.Var) {
		for i, v := range vars {
			means[i] += floats.Sum(getLanes(v)) / float64(batchCount*Lanes)
		}
	}
	for i := range batchCount {
		if i < 1 || len(mixture) > 1 {
			s.loadPolicies(mixture[i%len(mixture)])
		}
		s.runEpisodes(key.With(uint64(i)))
		runProgram(s.endProgram, key.With(uint64(i)), s.Horizon+1, 1)
		add(stats.Rewards, s.returns)
		add(stats.Outcomes, s.outcomes)
	}
	return stats
}

// TraceEpisode plays one episode, and returns its trajectory and statistics.
func (s *Simulator) TraceEpisode(policies JointPolicy, key random.Key) (Trajectory, EpisodeStats) {
	s.loadPolicies(policies)
	runProgram(s.beginProgram, key, 0, 1)
	r := Trajectory{States: appendFirstLanes(nil, s.state)}
	for step := 1; step <= s.Horizon; step++ {
		runProgram(s.stepProgram, key, step, 1)
		r.States, r.Controls = appendFirstLanes(r.States, s.state), appendFirstLanes(r.Controls, s.controls)
	}
	return r, s.finishFirstLane(key)
}
