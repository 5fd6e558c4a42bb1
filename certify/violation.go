package certify

import (
	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// AddViolation returns the gap of a profile that violates shared constraints by the given excesses. As
// in a run, each violation counts at its typical price, so an infeasible profile never has a gap of zero.
func (gap Gap) AddViolation(arena game.Arena, excesses []float64) (Gap, error) {
	b := arena.Sets()[0].Crowd.Batch()
	prices := b.Var(len(excesses), b.Number(0))
	if err := b.Record(func() { prices.Set(EstimatePriceScales(arena)) }).Run(1, 1); err != nil {
		return gap, err
	}
	for k, price := range prices.Array().Vector(0, 0) {
		if !tape.IsFinite(price) {
			price = 1 // a sampled gradient was not finite, so the constraint's own unit serves
		}
		gap.Value += price * max(excesses[k], 0)
	}
	if gap.Kind == game.Exact {
		gap.Kind = game.UpperBound
	}
	return gap, nil
}
