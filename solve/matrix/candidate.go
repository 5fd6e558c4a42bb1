package matrix

import (
	"math/big"
	"slices"

	"github.com/tphakala/simd/f64"
)

// candidate is a mixed profile whose gap is not yet measured. A joint distribution is a candidate with a single
// vector.
type candidate struct {
	profile   [][]float64
	fractions [][]string // nil unless it was found in exact arithmetic
}

func newExactCandidate(found ...[]*big.Rat) candidate {
	c := candidate{make([][]float64, len(found)), make([][]string, len(found))}
	for player, strategy := range found {
		for _, probability := range strategy {
			rounded, _ := probability.Float64()
			c.profile[player], c.fractions[player] = append(c.profile[player], rounded), append(c.fractions[player], probability.RatString())
		}
	}
	return c
}

// newPureCandidate returns the profile in which each player takes one action.
func newPureCandidate(sizes, actions []int) candidate {
	c := candidate{make([][]float64, len(sizes)), make([][]string, len(sizes))}
	for player, action := range actions {
		c.profile[player], c.fractions[player] = make([]float64, sizes[player]), slices.Repeat([]string{"0"}, sizes[player])
		c.profile[player][action], c.fractions[player][action] = 1, "1"
	}
	return c
}

// normaliseWeights returns probabilities proportional to weights, with those at the level of rounding error set to
// zero. If none is positive, the result is uniform.
func normaliseWeights(weights []float64) []float64 {
	const relativeRoundingError = 1e-15
	probabilities, threshold := make([]float64, len(weights)), relativeRoundingError*f64.MaxAbs(weights)
	for i, weight := range weights {
		if weight > threshold {
			probabilities[i] = weight
		}
	}
	total := f64.Sum(probabilities)
	if total == 0 {
		return newUniformStrategy(len(weights))
	}
	for i := range probabilities {
		probabilities[i] /= total
	}
	return probabilities
}

func newUniformStrategy(size int) []float64 { return slices.Repeat([]float64{1 / float64(size)}, size) }
