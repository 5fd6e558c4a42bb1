package matrix

import (
	"math"
	"slices"

	"example.com/settle.git/solve"
)

// isPrecise reports whether the gap of e is small relative to the typical payoff difference or to the payoffs that
// are played. A few huge payoffs can widen the range until any profile meets gapTolerance.
func (ev *evaluator) isPrecise(e solve.Equilibrium) bool {
	const playedPayoffTolerance = 1e-11 // allows for the rounding error of an expectation over those payoffs
	if !(e.Gap.Value <= ev.gapTolerance) {
		return false
	}
	return slices.ContainsFunc(ev.table.Payoffs, func(payoffs []float64) bool {
		return e.Gap.Value <= relativeGapTolerance*estimatePayoffStep(payoffs) || e.Gap.Value <= playedPayoffTolerance*computeMeanAbsPayoff(payoffs, e.Profile)
	})
}

// estimatePayoffStep returns the median nonzero difference in a sample of adjacent payoffs.
func estimatePayoffStep(payoffs []float64) float64 {
	const sampleCount = 200
	var steps []float64
	for index := 1; index < len(payoffs); index += len(payoffs)/sampleCount | 1 {
		if step := math.Abs(payoffs[index] - payoffs[index-1]); step > 0 {
			steps = append(steps, step)
		}
	}
	if slices.Sort(steps); len(steps) == 0 {
		return 0
	}
	return steps[(len(steps)-1)/2]
}

// computeMeanAbsPayoff returns the expected absolute payoff.
func computeMeanAbsPayoff(payoffs []float64, profile [][]float64) float64 {
	if len(profile) == 0 {
		return math.Abs(payoffs[0])
	}
	mean, rest := 0.0, len(payoffs)/len(profile[0])
	for action, probability := range profile[0] {
		if probability > 0 {
			mean += probability * computeMeanAbsPayoff(payoffs[action*rest:][:rest], profile[1:])
		}
	}
	return mean
}
