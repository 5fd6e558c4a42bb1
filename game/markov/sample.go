package markov

import (
	"math/bits"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/kernel/vec"
	"example.com/settle.git/tape"
)

// aliasTables holds a table per outcome for sampling the next state in constant time, by Walker's alias method.
// Termination is one extra state.
type aliasTables struct {
	spans   vec.Spans // by outcome
	entries []vec.AliasEntry
}

func (g *Game) countStateBits() int { return bits.Len(uint(g.StateCount())) }

func (g *Game) buildAliasTables() *aliasTables {
	tables, first := &aliasTables{}, []int{0}
	var transitions []Transition
	var underfull, overfull, aliases []int
	for outcome := range g.OutcomeCount() {
		transitions, underfull, overfull, aliases = transitions[:0], underfull[:0], overfull[:0], aliases[:0]
		g.ForEachTransition(0, outcome, func(m Transition) { transitions = append(transitions, m) })
		if terminalProbability := 1 - g.computeContinuationProbability(outcome); terminalProbability > probabilityTolerance/2 {
			transitions = append(transitions, Transition{g.StateCount(), terminalProbability})
		}
		for k := range transitions {
			aliases = append(aliases, transitions[k].State)
			if transitions[k].Probability *= float64(len(transitions)); transitions[k].Probability < 1 {
				underfull = append(underfull, k)
			} else {
				overfull = append(overfull, k)
			}
		}
		for k, donorIndex := 0, 0; k < len(underfull) && donorIndex < len(overfull); k++ {
			donor := &transitions[overfull[donorIndex]]
			aliases[underfull[k]] = donor.State
			if donor.Probability -= 1 - transitions[underfull[k]].Probability; donor.Probability < 1 {
				underfull, donorIndex = append(underfull, overfull[donorIndex]), donorIndex+1
			}
		}
		for k, m := range transitions {
			tables.entries = append(tables.entries, vec.NewAliasEntry(m.Probability, m.State, aliases[k], g.countStateBits()))
		}
		first = append(first, len(tables.entries))
	}
	tables.spans = vec.NewSpans(first)
	return tables
}

// TransitionCount implements [game.Episodic].
func (a *arena) TransitionCount() int { return a.episodes * a.steps }

// SampleEpisodes implements [game.Episodic].
func (a *arena) SampleEpisodes(policies game.Profile) []game.Steps {
	shape, draws := tape.Shape{Size: a.TransitionCount()}, a.batch.Draws("episodes", a.TransitionCount())
	inputs, shapes := []*tape.Value{draws.For("start").Uniform(), draws.For("move").Uniform()}, []tape.Shape{shape}
	for i, policy := range a.policies {
		byState := policy.States.Crowd.Broadcast(policy.Unflatten(policies[i]), policy.States.Size())
		inputs, shapes = append(inputs, byState, a.sets[i].Crowd.Draws("choices", shape.Size).Uniform()), append(shapes, shape, shape)
	}
	var sampler *vec.EpisodeSampler
	outputs := a.batch.Apply(inputs, shapes, func(_ int, in, out []tape.Array) error {
		if sampler == nil {
			sampler = a.newEpisodeSampler(out[0].Width)
		}
		sampler.StartDraws, sampler.TransitionDraws, sampler.NextStates = in[0].Data, in[1].Data, out[0].Data
		for i := range sampler.Players {
			p, policy := &sampler.Players[i], &in[2+2*i]
			p.Policy, p.Rows, p.Stride = policy.Data, policy.Size, policy.Stride
			p.Draws, p.SampledChoices, p.SampledRewards = in[3+2*i].Data, out[1+2*i].Data, out[2+2*i].Data
		}
		sampler.Run(vec.Best)
		return nil
	})
	steps := make([]game.Steps, len(policies))
	for i := range steps {
		steps[i] = game.Steps{Choice: outputs[1+2*i], Reward: outputs[2+2*i], Next: outputs[0]}
	}
	return steps
}

// newEpisodeSampler returns a sampler with a lane for each episode of each of width replicates.
func (g *Game) newEpisodeSampler(width int) *vec.EpisodeSampler {
	lanes, tables := g.episodes*width, g.getAliasTables()
	sampler := &vec.EpisodeSampler{
		StateCount: float64(g.StateCount()), Width: float64(width), Lanes: lanes, Steps: g.steps,
		Outcomes: vec.NewSpans(g.firstOutcome), Transitions: tables.spans, AliasTable: tables.entries, StateBits: uint64(g.countStateBits()),
		CurrentStates: make([]float64, vec.RoundUpToBlocks(lanes)), Scratch: make([]float64, vec.EpisodeScratchRows*vec.RoundUpToBlocks(lanes)),
	}
	for lane := range sampler.CurrentStates {
		sampler.ReplicateOffsets = append(sampler.ReplicateOffsets, float64(lane%width))
	}
	for i, first := range g.firstChoice {
		sampler.Players = append(sampler.Players, vec.EpisodePlayer{Choices: vec.NewSpans(first), Rewards: g.rewards[i]})
	}
	return sampler
}
