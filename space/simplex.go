package space

import (
	"math"

	"example.com/settle.git/tape"
)

// Simplex is the set of probability distributions over a player's choices.
//
// Available is 1 for a choice that the player has and 0 for an unused slot, so that players may have different
// numbers of choices. Between rounds, a game may enable a slot, or disable one whose probability is zero.
type Simplex struct {
	Choices   int
	Available *tape.Value
}

// Size implements [Factor].
func (s Simplex) Size() int { return s.Choices }

// unavailableScore lies below every score, and stays finite in a sum.
const unavailableScore = -1e290

// Project implements [Factor]. The score of an unavailable slot is normalized to the threshold at which a
// choice starts to get positive probability, which is its score when it becomes available.
func (s Simplex) Project(point *tape.Value) (nearest, normalized *tape.Value) {
	zero, one := point.Batch().Number(0), point.Batch().Number(1)
	shift := tape.SimplexShift(tape.Where(s.Available, point, point.Batch().Number(unavailableScore)).Repeat(s.Choices), one)
	normalized = point.Sub(shift).Mul(s.Available)
	return normalized.Clip(zero, one), normalized
}

// MaxLinearGain implements [Factor].
func (s Simplex) MaxLinearGain(direction, from *tape.Value) *tape.Value {
	best := tape.Where(s.Available, direction, direction.Batch().Number(math.Inf(-1))).MaxComponent()
	// Subtracting first keeps small gains accurate; what is left is zero if from is in the set.
	return best.Sub(direction).Dot(from).Add(best.Mul(from.SumComponents().Not()))
}

// ProjectTangent implements [Factor].
func (s Simplex) ProjectTangent(direction *tape.Value) *tape.Value {
	return subtractMaskedMean(direction, s.Available)
}

// SumCoupledComponents implements [Factor].
func (s Simplex) SumCoupledComponents(v *tape.Value) *tape.Value { return v.SumComponents() }

// Width implements [Factor].
func (s Simplex) Width() *tape.Value { return s.Available.Batch().Number(1) }

// Bounds implements [Factor].
func (s Simplex) Bounds() (low, high *tape.Value) { return s.Available.Batch().Number(0), s.Available }

// Centre implements [Factor].
func (s Simplex) Centre() *tape.Value {
	return s.Available.Div(s.Available.Repeat(s.Choices).SumComponents())
}

// MixedStrategies returns the set of a crowd whose players each mix the given number of choices, all available.
func MixedStrategies(c *tape.Crowd, choices int) *Set {
	return Product(c, Simplex{Choices: choices, Available: c.Batch().Number(1)})
}
