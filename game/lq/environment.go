package lq

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/internal/numeric/linear"
	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// Environment implements [rollout.Game], with A and every B as the unknown dynamics. A policy is the gain itself,
// and an episode is the first steps of the infinite horizon.
func (g *Game) Environment() *rollout.Environment {
	const steps = 30
	w := &rollout.Environment{Horizon: steps, UnknownComponents: listIndices(g.stateCount)}
	standardDeviations := make([]float64, g.stateCount)
	for k := range standardDeviations {
		w.State, standardDeviations[k] = append(w.State, rollout.NewUnboundedVariable(fmt.Sprintf("x[%d]", k))), math.Sqrt(g.startCovariance.At(k, k))
	}
	typical := slices.Max(standardDeviations)
	for i, p := range g.players {
		policy := rollout.Policy{Inputs: len(p.observed), Unit: p.computeGainScale(g.margin) / math.Sqrt(float64(p.size()))}
		for k := range p.inputCount {
			policy.Controls = append(policy.Controls, rollout.NewUnboundedVariable(fmt.Sprintf("u[%d]", k)))
		}
		w.Players = append(w.Players, rollout.Player{Name: g.Groups()[i].Name, Policy: policy})
	}
	w.InitialState = func(b *tape.Batch) []*tape.Value { return splitComponents(g.sampleInitialStates(b, 1).Value) }
	w.Observation = func(m rollout.StepContext, player int) (observation []*tape.Value) {
		for _, k := range g.players[player].observed {
			observation = append(observation, m.State[k].Times(-1))
		}
		return observation
	}
	w.KnownDynamics = func(m rollout.StepContext) []*tape.Value {
		return slices.Repeat([]*tape.Value{m.Step.Batch().Number(0)}, g.stateCount)
	}
	w.Features = func(m rollout.StepContext) (features []*tape.Value) {
		for k, x := range m.State {
			features = append(features, x.Times(1/standardDeviations[k]))
		}
		for i, p := range g.players {
			for _, u := range m.Controls[i] {
				features = append(features, u.Times(1/p.computeGainScale(typical)))
			}
		}
		return features
	}
	w.UnknownDynamics = func(m rollout.StepContext) []*tape.Value {
		next := multiplyVector(g.a, m.State)
		for i, p := range g.players {
			next = next.Add(multiplyVector(p.b, m.Controls[i]))
		}
		if g.discount < 1 {
			next = next.Times(1 / math.Sqrt(g.discount))
		}
		return splitComponents(next)
	}
	w.Reward = func(m rollout.StepContext, _ []*tape.Value) (rewards []*tape.Value) {
		for i, p := range g.players {
			cost := computeQuadraticForm(p.q, m.State).Add(computeQuadraticForm(p.r, m.Controls[i]))
			if g.hasCrossTerms() {
				cost = computeQuadraticForm(p.jointCost, slices.Concat(m.State, slices.Concat(m.Controls...)))
			}
			if g.discount < 1 {
				cost = cost.Mul(m.Step.Plus(-1).Times(math.Log(g.discount)).Exp())
			}
			rewards = append(rewards, cost.Times(-1))
		}
		return rewards
	}
	return w
}

func multiplyVector(a *mat.Dense, x []*tape.Value) *tape.Value {
	return linear.NewConstant(x[0].Batch(), a).MatMul(matrix{Value: tape.Concat(x...), Columns: 1}).Value
}

func computeQuadraticForm(a *mat.Dense, x []*tape.Value) *tape.Value {
	return multiplyVector(a, x).Dot(tape.Concat(x...))
}

func splitComponents(v *tape.Value) []*tape.Value {
	parts := make([]*tape.Value, v.Size)
	for k := range parts {
		parts[k] = v.Slice(k, 1)
	}
	return parts
}
