package certify

import (
	"fmt"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// PricedArena is an arena with a price on each of its shared constraints. A [Meter] measures it against
// the deviations that keep the constraints.
type PricedArena struct {
	game.Arena
	Prices *tape.Value
	// PriceScales is the minimum weight of a unit of violation in the gap. See [EstimatePriceScales].
	PriceScales *tape.Value
}

// chargePrices subtracts the price terms from the replies' gradients. It returns what that adds to the bound on
// a player's gain, and the largest violation.
//
// For convex constraints g, a deviation y that keeps them gains at most ⟨∇r, y - x⟩, which is at most
// ⟨∇r - λ∇g, y - x⟩ + λ|g(x)| for any prices λ ≥ 0.
func (p PricedArena) chargePrices(profile game.Profile, replies []game.Reply) (slack, violation *tape.Value) {
	constrained := p.Arena.(game.Constrained)
	for i, charge := range constrained.ChargeConstraintPrices(profile, p.Prices) {
		replies[i].Gradient = replies[i].Gradient.Sub(charge.Gradient)
	}
	excess := constrained.ConstraintExcess(profile)
	return p.Prices.Max(p.PriceScales.Mul(excess.Positive())).Dot(excess.Abs()), excess.MaxComponent().MaxScalar(0)
}

// EstimatePriceScales returns, for each shared constraint, a price at which its gradient is about as large
// as those of the rewards. It uses a few random profiles, and only sets a scale.
func EstimatePriceScales(arena game.Arena) *tape.Value {
	const samples = 4
	const minChargeRatio = 1e-200 // keeps the quotient finite for a constraint with no gradient
	constrained, b := arena.(game.Constrained), arena.Sets()[0].Crowd.Batch()
	size, profiles := len(constrained.Constraints()), make([]game.Profile, samples)
	for i := range profiles {
		profiles[i] = SampleProfile(arena, fmt.Sprint("prices ", i))
	}
	squaredChange := b.Number(0)
	for i, profile := range profiles {
		squaredChange = squaredChange.Add(constrained.ConstraintExcess(profile).Sub(constrained.ConstraintExcess(profiles[(i+1)%samples])).Square())
	}
	unit := tape.Where(squaredChange.Positive(), squaredChange.Sqrt().Reciprocal(), b.Number(1)) // normalises the constraints' units
	rewards, charges := b.Number(space.MinDivisor), b.Number(space.MinDivisor)
	for i, profile := range profiles {
		trial := unit.Mul(b.Draws(fmt.Sprint("trial prices ", i), size).FixedPerRun().Uniform().Plus(0.5))
		replies := game.RecordExpectedReplies(arena, profile, b.Number(0))
		for group, charge := range constrained.ChargeConstraintPrices(profile, trial) {
			set := arena.Sets()[group]
			recordSquaredNorm := func(gradient *tape.Value) *tape.Value {
				return set.Crowd.SumOverPlayers(set.ProjectTangent(gradient).Mul(set.Width()).Square().SumComponents())
			}
			rewards, charges = rewards.Add(recordSquaredNorm(replies[group].Gradient)), charges.Add(recordSquaredNorm(charge.Gradient))
		}
	}
	return b.Var(size, unit.Mul(rewards.Div(charges.Max(rewards.Times(minChargeRatio))).Sqrt())).Get()
}
