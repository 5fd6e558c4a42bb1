package certify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// NoiseModel says what a run's learners do with noise, which decides what is evidence of a trend.
type NoiseModel int

// The noise models.
const (
	NoNoise         NoiseModel = iota
	AveragedNoise              // the step decays or adapts, so the gap should decrease, slowly and unevenly
	PersistentNoise            // the step is constant or freezes, so the gap should reach a floor
)

// Thresholds of evidence. Slopes are those of log gap against log round.
const (
	// minTrendRounds is the length below which a gap that moves shows no stall or cycle.
	minTrendRounds = 16
	// minProgressSlope is the slowest decrease that counts as progress. One-point feedback with its textbook
	// schedule has -1/6.
	minProgressSlope = -0.1
	// confidenceFactor is the half-width of a slope's confidence interval, in standard errors.
	confidenceFactor = 2.5
	// longSpan and shortSpan are ratios of the last round to the first of a fit. Averaged noise is
	// correlated over several doublings of the rounds. A floor must be distinguished from the descent to it.
	longSpan, shortSpan = 256, 16
	// cycleGapFraction is the fraction of its peak that the gap of a cycle retains. A smaller oscillation is the
	// remainder of a decrease.
	cycleGapFraction = 0.15
)

// DowngradeUnsupportedStatus returns t with the status that the history supports. A run is stalled, cycling or diverged
// only if slow progress is ruled out, and a run with persistent noise is improving only if the decrease is
// statistically significant.
func (c GapHistory) DowngradeUnsupportedStatus(t Trend, noise NoiseModel) Trend {
	round := c[len(c)-1].Round
	switch {
	case t.Status == Converged || t.Status == Interrupted || t.Basis != BasisGap || t.IsNegligible:
		return t
	case t.Status == Improving:
		if noise == PersistentNoise && round >= longSpan && !c.selectRounds(round/recentSpan, round).isDecreasing() {
			if slope, margin := c.fitLogLogSlope(shortSpan); slope+margin > 0 {
				t.Status = Stalled
			}
		}
		return t
	case round > 1 && !slices.ContainsFunc(c.selectRounds(round/earlyEndSpan, round), func(s GapSample) bool { return s.Gap != t.LastGap }):
		return t // the gap is exactly constant
	case round < minTrendRounds && t.Status != Diverged:
		t.Status, t.Basis = Improving, BasisInconclusive
		return t
	case noise != AveragedNoise:
		return t
	}
	slope, margin := c.fitLogLogSlope(longSpan)
	if t.Status == Diverged && slope-margin <= 0 {
		t.Status = Stalled
	}
	isWide := t.LateGap > cycleGapFraction*c.PeakGap() && c.selectRounds(round/recentSpan, round).computeAmplitude() > c.computeAmplitude()/maxCycleDecay
	if !isWide && slope-margin < minProgressSlope {
		early := c.selectRounds(round/(earlyEndSpan*longSpan), round/(earlyEndSpan*shortSpan))
		t.Status, t.EarlyGap, t.EarlyRound = Improving, early.computeTrimmedMean(), early[len(early)/2].Round
		if t.LateGap >= t.EarlyGap {
			t.Basis = BasisInconclusive
		}
	}
	return t
}

// fitLogLogSlope regresses log gap on log round from round last/span on, and returns the slope and the
// half-width of its confidence interval, which allows for the autocorrelation of the residuals.
func (c GapHistory) fitLogLogSlope(span int) (slope, margin float64) {
	const blocksPerDoubling, maxCorrelation = 2, 0.9
	last := c[len(c)-1].Round
	findBlock := func(s GapSample) int { return int(blocksPerDoubling * math.Log2(float64(last)/float64(s.Round))) }
	var logRounds, logGaps []float64
	for rest := c.selectRounds(last/span+1, last); len(rest) > 0; { // equal blocks, since samples are denser late
		block, count, logRound, gap := findBlock(rest[0]), 0.0, 0.0, 0.0
		for ; len(rest) > 0 && findBlock(rest[0]) == block; rest = rest[1:] {
			count, logRound, gap = count+1, logRound+math.Log(float64(rest[0].Round)), gap+rest[0].Gap
		}
		logRounds, logGaps = append(logRounds, logRound/count), append(logGaps, math.Log(max(gap/count, math.SmallestNonzeroFloat64)))
	}
	count := float64(len(logRounds))
	if count < 3 {
		return 0, math.Inf(1)
	}
	intercept, slope := stat.LinearRegression(logRounds, logGaps, nil, false)
	squares, products, previous := 0.0, 0.0, 0.0
	for i, logRound := range logRounds {
		residual := logGaps[i] - intercept - slope*logRound
		squares, products, previous = squares+residual*residual, products+residual*previous, residual
	}
	if squares == 0 {
		return slope, 0
	}
	correlation := min(max(products/squares, 0), maxCorrelation)
	variance := squares / (count - 2) / ((count - 1) * stat.Variance(logRounds, nil))
	return slope, confidenceFactor * math.Sqrt(variance*(1+correlation)/(1-correlation))
}

// ClassifyByMovement returns the trend of a history whose tangent bound is uninformative, as near a kink,
// where it is the same at any distance. distance estimates how far the answer is from a best response, as a
// fraction of the ranges.
func (c GapHistory) ClassifyByMovement(t Trend, distance float64) Trend {
	const (
		minMovement = 0.01 // of the distance; slower play would not arrive
		contraction = 0.7  // of an oscillation over a few doublings of the rounds, which noise seldom produces
	)
	round := c[len(c)-1].Round
	late, before := c.selectRounds(round/lateSpan, round), c.selectRounds(round/earlySpan, round/earlyEndSpan)
	isContracting := late.computeAmplitude() < contraction*before.computeAmplitude()
	isDrifting := c.selectRounds(round/recentSpan, round).countReversals() <= 0
	t.Status, t.Basis = Stalled, BasisMovement
	if round < minTrendRounds {
		t.Status, t.Basis = Improving, BasisInconclusive
	} else if late.computeAmplitude() > minMovement*distance && (isContracting || isDrifting) {
		t.Status = Improving
	}
	return t
}
