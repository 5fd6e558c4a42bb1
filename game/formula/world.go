package formula

import (
	"slices"

	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// buildEnvironment returns the rules together with the functions that record the dynamics.
func (u *dynamicGame) buildEnvironment() *rollout.Environment {
	step := u.graph.InternLeaf(symbolic.Node{Op: symbolic.Round, Size: 1, Family: symbolic.Shared, Dependencies: symbolic.OnRound})
	record := func(nodes []*symbolic.Node) rollout.Dynamics {
		return func(m rollout.StepContext) []*tape.Value {
			s := u.newArena(m.Step.Batch()).newEvaluator(nil)
			s.values[step] = m.Step
			s.bindActions(u.state, m.State)
			for i, controls := range m.Controls {
				s.bindActions(u.players[i], controls)
			}
			values := make([]*tape.Value, len(nodes))
			for i, n := range nodes {
				values[i] = s.recordNode(n)
			}
			return values
		}
	}
	var rewards []*symbolic.Node
	for _, p := range u.players {
		rewards = append(rewards, p.reward.payoff)
	}
	w := &rollout.Environment{Rules: u.Rules, UnknownDynamics: record(u.unknownParts)}
	w.Seed, w.KnownDynamics, w.FinalOutcomes = u.seed, record(u.known), record(u.outcomeConditions)
	w.InitialState = func(b *tape.Batch) []*tape.Value { return record(u.start)(rollout.StepContext{Step: b.Number(1)}) }
	w.Reward = func(m rollout.StepContext, _ []*tape.Value) []*tape.Value { return record(rewards)(m) }

	time := func(m rollout.StepContext) *tape.Value { return m.Step.Times(2 / float64(w.Horizon)).Plus(-1) }
	w.Observation = func(m rollout.StepContext, _ int) []*tape.Value {
		return append(normaliseQuantities(m.State, w.State), time(m), m.Step.Batch().Number(1))
	}
	w.Features = func(m rollout.StepContext) []*tape.Value {
		features := normaliseQuantities(m.State, w.State)
		for i, controls := range m.Controls {
			features = slices.Concat(features, normaliseQuantities(controls, w.Players[i].Controls))
		}
		if u.isTimeDependent {
			features = append(features, time(m))
		}
		return features
	}
	return w
}

// bindActions sets the values of p's actions to components, which may be empty.
func (s *evaluator) bindActions(p *group, components []*tape.Value) {
	for i := 0; len(components) > 0; i++ {
		action := p.actions[i].node
		s.values[action], components = tape.Concat(components[:action.Size]...), components[action.Size:]
	}
}

// normaliseQuantities maps each quantity's range to [-1, 1].
func normaliseQuantities(values []*tape.Value, quantities []rollout.Variable) (all []*tape.Value) {
	for k, q := range quantities {
		all = append(all, values[k].Plus(-(q.Low+q.High)/2).Times(2/(q.High-q.Low)))
	}
	return all
}
