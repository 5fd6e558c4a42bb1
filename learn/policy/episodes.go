package policy

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// readEpisodes fills n from the sampled steps of o. The action value of a choice is its temporal-difference error,
// divided by its probability.
func (c *critic) readEpisodes(n *stateOutcome, o learn.Outcome) {
	steps := float64(o.Signal.Size)
	// The values start at the discounted sum of the first mean reward, so that an offset in the rewards has no
	// effect.
	continuation := o.NextState.Less(c.Number(float64(c.Set.Crowd.PlayerCount()))).SumComponents().Times(c.Discount / steps)
	initialValue := o.Signal.SumComponents().Times(1 / steps).Div(continuation.Not().MaxScalar(1 / c.Horizon))
	values := c.values.SetWhere(o.Arrived.Mul(c.hasEpisode.Get().Not()), initialValue)
	c.hasEpisode.Set(c.hasEpisode.Get().Max(o.Arrived))

	n.counts, n.targets = c.aggregateSteps(o, values)
	n.visits = n.counts.SumComponents()
	n.Arrived = n.visits.Positive()
	inverseVisits := n.visits.MaxScalar(1).Reciprocal()
	advantageSums := n.targets.Sub(n.counts.Mul(values)).Div(n.played.MaxScalar(space.MinDivisor))
	n.value, n.actionValues, n.gradient = n.targets.SumComponents().Mul(inverseVisits), advantageSums.Mul(inverseVisits), advantageSums.Times(c.Horizon/steps)
}

// aggregateSteps records counting the steps that arrived by state and choice, and adding up their targets.
func (c *critic) aggregateSteps(o learn.Outcome, values *tape.Value) (counts, targets *tape.Value) {
	states, shape := c.Set.Crowd.PlayerCount(), c.Set.Crowd.Shape(c.Set.Size())
	discountedValues := make([]float64, states+1) // the terminal state has the value 0
	stepTargets := make([]stepTarget, o.Choice.Size)
	inputs := []*tape.Value{o.Arrived, values, o.Choice, o.Signal, o.NextState}
	sums := c.Apply(inputs, []tape.Shape{shape, shape}, func(_ int, in, out []tape.Array) error {
		width, steps := in[2].Width, in[2].Size*in[2].Width
		clear(out[0].Data)
		clear(out[1].Data)
		for r, arrived := range in[0].Data[:c.ReplicateCount()] {
			if arrived == 0 {
				continue
			}
			for state, values := 0, in[1].Data[r:]; state < states; state++ {
				discountedValues[state] = c.Discount * values[state*width]
			}
			computeStepTargets(stepTargets, c.policy.StateIndices, discountedValues, in[2].Data[r:steps], in[3].Data[r:], in[4].Data[r:], width)
			tallyStepTargets(out[0].Data[r:], out[1].Data[r:], stepTargets)
		}
		return nil
	})
	return sums[0], sums[1]
}

// A stepTarget is what a step adds to the sum of targets at index.
type stepTarget struct {
	index  int
	target float64
}

// computeStepTargets fills steps for one replicate, whose entries lie width apart. Inlined, it runs out of registers.
//
//go:noinline
func computeStepTargets(steps []stepTarget, indices []int, discountedValues, choices, rewards, next []float64, width int) {
	rewards, next = rewards[:len(choices)], next[:len(choices)]
	for i := range steps {
		at := i * width
		steps[i] = stepTarget{indices[int(choices[at])], rewards[at] + discountedValues[int(next[at])]}
	}
}

// tallyStepTargets is a separate pass, since a load may wait until the addresses of all earlier stores are known.
//
//go:noinline
func tallyStepTargets(counts, targets []float64, steps []stepTarget) {
	targets = targets[:len(counts)]
	for _, step := range steps {
		counts[step.index]++
		targets[step.index] += step.target
	}
}
