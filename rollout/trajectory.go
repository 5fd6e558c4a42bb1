package rollout

import (
	"math"

	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// Trajectory holds the states and controls of an episode, step by step. There is one more state than there are
// steps.
type Trajectory struct{ States, Controls []float64 }

// EpisodeKey records a number that identifies the episode of each round and replicate; see [ConvertDrawToKey].
func EpisodeKey(b *tape.Batch) *tape.Value { return b.Draws("episode", 1).Uniform() }

// ConvertDrawToKey turns a draw into a key.
func ConvertDrawToKey(draw float64) random.Key { return random.Seed(math.Float64bits(draw)) }

// ReadJointPolicy reads a replicate's policies from an array for each player.
func ReadJointPolicy(profile []tape.Array, replicate int) JointPolicy {
	policies := make(JointPolicy, len(profile))
	for i, a := range profile {
		policies[i] = a.Vector(0, replicate)
	}
	return policies
}

// ObserveEpisode records playing a round's episode with some policies, and returns the parts of its [Trajectory].
func (w *Environment) ObserveEpisode(policies []*tape.Value) (states, controls *tape.Value) {
	b, s := policies[0].Batch(), NewSimulator(w)
	shapes := []tape.Shape{{Size: (w.Horizon + 1) * len(w.State)}, {Size: w.Horizon * w.controlCount()}}
	observed := b.Apply(append([]*tape.Value{EpisodeKey(b)}, policies...), shapes, func(_ int, in, out []tape.Array) error {
		for r := range b.ReplicateCount() {
			trajectory, _ := s.TraceEpisode(ReadJointPolicy(in[1:], r), ConvertDrawToKey(in[0].At(0, 0, r)))
			out[0].WritePlayer(trajectory.States, 0, r)
			out[1].WritePlayer(trajectory.Controls, 0, r)
		}
		return nil
	})
	return observed[0], observed[1]
}
