package finite

import (
	"math"

	"example.com/settle.git/game"
)

// ProveProperties implements [game.Prover], for the game of mixed strategies.
func (t *Table) ProveProperties(p game.Property, _ bool) game.Proof {
	switch p {
	case game.ZeroSum:
		return game.Proof{Holds: t.IsConstantSum(), Reason: "the payoffs have the same sum in every profile"}
	case game.Monotone:
		return game.Proof{Holds: t.hasSeparablePairwiseSums(1), Reason: "any two players' choices affect each other's payoffs in opposite ways"}
	case game.Potential:
		return game.Proof{Holds: t.hasSeparablePairwiseSums(-1), Reason: "the deviation gains sum to 0 around every two-player cycle"}
	case game.Affine:
		return game.Proof{Holds: len(t.Players) <= 2}
	}
	return game.Proof{Holds: p == game.Smooth || p == game.Stationary}
}

// hasSeparablePairwiseSums reports whether, for every two players i and j, the payoff of i plus sign times that of
// j is the sum of a term independent of i's action and a term independent of j's.
func (t *Table) hasSeparablePairwiseSums(sign float64) bool {
	sizes, strides := t.ActionCounts(), t.Strides()
	for i := range sizes {
		for j := range i {
			for cell := range t.Payoffs[i] {
				offsetI, offsetJ := cell/strides[i]%sizes[i]*strides[i], cell/strides[j]%sizes[j]*strides[j]
				sum, magnitude := 0.0, 0.0
				for k, corner := range [...]int{cell, cell - offsetI, cell - offsetI - offsetJ, cell - offsetJ} {
					own, other := t.Payoffs[i][corner], t.Payoffs[j][corner]
					sum, magnitude = sum+float64(1-k%2*2)*(own+sign*other), magnitude+math.Abs(own)+math.Abs(other)
				}
				if !(math.Abs(sum) <= payoffTolerance*magnitude) {
					return false
				}
			}
		}
	}
	return true
}
