// Package regretstats measures all the rounds of a run against what the players could have done: their
// regrets, their joint play, and their best policies. It uses the game alone.
package regretstats

import (
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// RecordGains records what each choice would have added to the payoff of a strategy, in a finite game.
// A component that holds no choice has the minimum gain, and so is never the best.
func RecordGains(set *space.Set, strategy, payoffs *tape.Value) *tape.Value {
	_, isOpen := set.Bounds()
	gains := payoffs.Sub(payoffs.Dot(strategy)).Repeat(set.Size())
	return tape.Where(isOpen, gains, gains.Times(-1).MaxComponent().Times(-1))
}

// A Regret records what each player would have gained so far by playing otherwise.
type Regret func() *tape.Value

// AccumulateExternalRegret records adding a round's gains to the regret for the best fixed choice. That is
// negative for a player who did better than any.
func AccumulateExternalRegret(set *space.Set, gains *tape.Value) Regret {
	gainSums := set.Var(gains.Batch().Number(0))
	gainSums.Add(gains)
	// The total is there to carry a NaN, which the maximum may overlook.
	return func() *tape.Value { return gainSums.Get().MaxComponent().Add(gainSums.Get().SumComponents().Times(0)) }
}

// AccumulateSwapRegret records adding a round's gains to the regret for the best replacement of each choice. It
// keeps a number for each pair of choices.
func AccumulateSwapRegret(set *space.Set, strategy, gains *tape.Value) Regret {
	swapSums := make([]*tape.Var, set.Size()) // by the choice taken, and then the one that it replaces
	for k := range swapSums {
		swapSums[k] = set.Var(gains.Batch().Number(0))
		swapSums[k].Add(strategy.Mul(gains.Slice(k, 1)))
	}
	return func() *tape.Value {
		best := swapSums[0].Get()
		for _, totals := range swapSums[1:] {
			best = best.Max(totals.Get())
		}
		return best.SumComponents().MaxScalar(0)
	}
}
