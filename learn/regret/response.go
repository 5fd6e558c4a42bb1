package regret

import (
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// ComputeSmoothedResponse records the smoothed best response on a simplex: the strategy that maximises its
// expected payoff plus its entropy / rate. The entropy is Shannon's, or else Tsallis's of order ½.
func ComputeSmoothedResponse(set *space.Set, payoffs, rate *tape.Value, tsallis bool) *tape.Value {
	_, available := set.Bounds()
	m := choiceSet{Batch: payoffs.Batch(), set: set, available: available, prior: set.Centre()}
	lag, _ := m.subtractMax(payoffs)
	if tsallis {
		return m.computeTsallisStrategy(lag, rate)
	}
	return m.computeSoftmax(lag, rate)
}
