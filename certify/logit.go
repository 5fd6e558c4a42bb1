package certify

import (
	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// LogitArena makes a [Meter] measure the gap from a logit equilibrium of a finite or a Markov game: the maximum over the
// players of temperature × KL(strategy ‖ softmax(action values / temperature)). That is the gain from a best response
// if payoffs include temperature × entropy. In a Markov game each state counts by the discounted time spent in it.
type LogitArena struct {
	game.Arena
	Temperatures []float64 // by group; positive
}

func (a LogitArena) recordGap(profile game.Profile, replies []game.Reply) *tape.Value {
	gap := profile[0].Batch().Number(0)
	for i, set := range a.Sets() {
		var gain *tape.Value
		if policy, isPolicy := set.Factors[0].(*space.Policy); isPolicy {
			occupancy := policy.Unflatten(replies[i].Metric)
			actionValues := policy.Unflatten(replies[i].Gradient).Div(occupancy.MaxScalar(space.MinDivisor))
			byState := recordLogitGain(policy.States, policy.Unflatten(profile[i]), actionValues, a.Temperatures[i])
			gain = policy.States.Crowd.SumOverPlayers(byState.Mul(occupancy.MaxComponent()))
		} else {
			gain = set.Crowd.MaxOverPlayers(recordLogitGain(set, profile[i], replies[i].Gradient, a.Temperatures[i]))
		}
		gap = gap.Max(gain)
	}
	return gap
}

// recordLogitGain records temperature × KL(strategy ‖ softmax(actionValues / temperature)) on a simplex.
func recordLogitGain(set *space.Set, strategy, actionValues *tape.Value, temperature float64) *tape.Value {
	b := strategy.Batch()
	_, available := set.Bounds()
	available = available.Repeat(set.Size())
	logits := actionValues.Sub(set.MaxLinearGain(actionValues, b.Number(0))).Mul(available).Times(1 / temperature)
	logResponse := logits.Sub(logits.Exp().Dot(available).Log())
	return strategy.Dot(strategy.MaxScalar(space.MinDivisor).Log().Sub(logResponse)).MaxScalar(0).Times(temperature)
}
