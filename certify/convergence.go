package certify

import "math"

// ConvergenceTest decides whether a gap is small on the game's own scale near the answer. The scale
// does not depend on the trajectory of play, so a huge early gap does not loosen the test.
//
// A player's scale is what a move of its action's own size is worth at the slope found near the
// answer. See [ScaleMeter].
type ConvergenceTest struct {
	// RelativeTolerance is the largest gain that counts as converged, as a fraction of the scale.
	RelativeTolerance float64
	// roundingTolerance is the fraction of a payoff, or of an action, that rounding may change. A
	// gain that this explains counts as converged at any scale.
	roundingTolerance float64
	// probeRadius is the distance from the answer at which slopes are measured, as a fraction of
	// each action's size. At the answer itself the slope may be 0.
	probeRadius float64
	// UnitSize is the lower limit of an action's size, so that an action of 0 has a neighbourhood.
	// The scale is also at most max(UnitSize, |payoff|), so that a penalty cannot inflate it.
	UnitSize float64
	// searchThreshold is the tangent bound, as a fraction of the scale, below which the true gain
	// may meet RelativeTolerance. The gain falls like the square of the bound.
	searchThreshold float64
	// wideRangeRatio is the width of a range, as a multiple of the action's size, above which the
	// tangent bound is too loose to report. The bound grows with the width.
	wideRangeRatio float64
}

// NewConvergenceTest returns the test that assesses a run with no target. In a smooth game it accepts
// actions that are within about 1e-5 of their size from a best response.
func NewConvergenceTest() ConvergenceTest {
	return ConvergenceTest{
		RelativeTolerance: 1e-8, roundingTolerance: 0x1p-48, probeRadius: 0.01, UnitSize: 1,
		searchThreshold: 1e-3, wideRangeRatio: 100,
	}
}

// ComputeTolerance returns the largest converged gap of a game that measures its own gap, and so
// has no slopes to probe. payoff is a payoff at the answer, and peakGap the largest gap of the run,
// which counts only up to the payoff's size.
func (t ConvergenceTest) ComputeTolerance(payoff, peakGap float64) float64 {
	// A run that starts at an equilibrium has no peak. Its payoff may be mostly a constant, so only
	// this fraction of it counts as scale.
	const payoffFraction = 1e-4
	size := math.Abs(payoff)
	scale := min(max(peakGap, payoffFraction*size), max(t.UnitSize, size))
	return max(t.RelativeTolerance*scale, t.roundingTolerance*t.UnitSize)
}
