package dynamic

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/rollout"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

type arena struct {
	*Game
	batch    *tape.Batch
	sets     []*space.Set
	searches []*rollout.PolicySearch // for each player, in the true environment

	regrets []float64 // dynamic, summed over the rounds
	best    *tape.Var // the payoffs plus those regrets
	episodeLog
}

func (a *arena) Sets() []*space.Set { return a.sets }

// recordCall records a call of f, which maps profile and the key of the round's episode to size values.
func (a *arena) recordCall(profile game.Profile, size int, f func(policies rollout.JointPolicy, key random.Key) []float64) *tape.Value {
	return a.batch.Transform(append(game.Profile{rollout.EpisodeKey(a.batch)}, profile...), tape.Shape{Size: size}, func(in []tape.Array, out tape.Array) {
		out.WritePlayer(f(rollout.ReadJointPolicy(in[1:], 0), rollout.ConvertDrawToKey(in[0].Data[0])), 0, 0)
	})
}

// Play implements [game.Arena]. There is no exact gradient, so full feedback is estimated from simulated episodes.
func (a *arena) Play(actions game.Profile) []game.Reply {
	const smoothing = 0.05 // the perturbation width, in units of the policy
	payoffs := a.recordCall(actions, len(actions), func(policies rollout.JointPolicy, key random.Key) []float64 {
		_, stats := a.searches[0].TraceEpisode(policies, key)
		return stats.Rewards
	})
	replies := make([]game.Reply, len(actions))
	for i, set := range a.sets {
		replies[i] = game.Reply{Payoff: payoffs.Slice(i, 1), Gradient: a.recordCall(actions, set.Size(), func(policies rollout.JointPolicy, key random.Key) []float64 {
			return a.searches[i].EstimateGradient(policies, smoothing, key.For("gradient"))
		})}
	}
	return replies
}

// estimateGains estimates each player's gain from a best response. It also searches from zero weights, since the
// gradient vanishes where the controls are saturated.
func (a *arena) estimateGains(policies rollout.JointPolicy, key random.Key) []float64 {
	gains := make([]float64, len(policies))
	a.batch.ParallelFor(len(gains), func(_, i int) {
		zeroed := policies.Clone()
		clear(zeroed[i])
		for _, start := range []rollout.JointPolicy{policies, zeroed} {
			_, gain := a.searches[i].FindBestResponse([]rollout.JointPolicy{policies}, start, rollout.RegretSteps, key.For("regret"))
			gains[i] = max(gains[i], gain)
		}
	})
	return gains
}

// EvaluateGap implements [game.GapEvaluator], on fresh episodes.
func (a *arena) EvaluateGap(profile game.Profile) (game.Gap, []game.Metric) {
	const batchCount = 1024 / rollout.Lanes // a rate over 1,024 episodes has a standard error below 2%
	names := []string{game.RewardMetric}
	for _, outcome := range a.environment.Outcomes {
		names = append(names, outcome+"_rate")
	}
	names = append(names, "dynamic_regret_estimate")
	values := a.recordCall(profile, 1+len(names), func(policies rollout.JointPolicy, key random.Key) []float64 {
		stats := a.searches[0].Evaluate([]rollout.JointPolicy{policies}, batchCount, key.For("fresh"))
		gap, reward := slices.Max(a.estimateGains(policies, key)), stat.Mean(stats.Rewards, nil)
		return slices.Concat([]float64{gap, reward}, stats.Outcomes, []float64{slices.Max(a.regrets)})
	})
	metrics := make([]game.Metric, len(names))
	for i, name := range names {
		metrics[i] = game.Metric{Name: name, Value: values.Slice(1+i, 1)}
	}
	return game.Gap{Value: values.Slice(0, 1), Measure: "nash", Kind: game.Estimate}, metrics
}

// AccumulateRegret implements [game.RegretAccumulator]. Its regret is dynamic: against each round's best response.
func (a *arena) AccumulateRegret(actions game.Profile, weight *tape.Value) {
	b, size := a.batch, len(actions)
	inputs := append(game.Profile{weight, rollout.EpisodeKey(b)}, actions...)
	best := b.Apply(inputs, []tape.Shape{{Size: size}}, func(round int, in, out []tape.Array) error {
		policies, key := rollout.ReadJointPolicy(in[2:], 0), rollout.ConvertDrawToKey(in[1].Data[0])
		gains := a.estimateGains(policies, key)
		trajectory, stats := a.searches[0].TraceEpisode(policies, key)
		for i, gain := range gains {
			a.regrets[i] += in[0].Data[0] * gain
			out[0].Data[i] = stats.Rewards[i] + gain
		}
		a.addEpisode(Episode{round, trajectory}, stats, gains)
		return nil
	})[0]
	a.best = b.Var(size, b.Number(0))
	a.best.Add(best.Mul(weight))
}

// BestFixedPayoffs implements [game.RegretAccumulator].
func (a *arena) BestFixedPayoffs() []*tape.Value {
	best := make([]*tape.Value, len(a.sets))
	for i := range best {
		best[i] = a.best.Get().Slice(i, 1)
	}
	return best
}
