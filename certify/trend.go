package certify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Status is how a run ended.
type Status string

// The statuses, from the best to the worst.
const (
	Converged   Status = "converged"
	Improving   Status = "improving"
	Stalled     Status = "stalled"
	Cycling     Status = "cycling"
	Diverged    Status = "diverged"
	Interrupted Status = "interrupted"
)

// GapSample is the state of play after a round. Checkpoints store its fields by name.
type GapSample struct {
	Round int
	Gap   float64
	// Position is a fixed linear combination of the actions, each as a fraction of its range. It reverses
	// direction when they do.
	Position float64
}

// GapHistory is a run's samples in order, at rounds spaced about evenly on a log scale.
type GapHistory []GapSample

// Basis names the evidence for a status.
type Basis string

// The kinds of evidence.
const (
	// BasisGap is a comparison of the late gaps with earlier ones.
	BasisGap Basis = ""
	// BasisMovement is the movement of the actions, where the tangent bound is too loose to show progress.
	BasisMovement Basis = "movement"
	// BasisInconclusive says that the run is too short or too noisy to show a stall or a cycle.
	BasisInconclusive Basis = "inconclusive"
	// BasisStability says that the run ended because no greedy action had changed for long.
	BasisStability Basis = "stability"
)

// Trend compares the trimmed mean gap in the last half of a run with that a few halvings earlier. Archives
// store its fields by name, and the tags keep the names of format 1.
type Trend struct {
	Status     Status
	EarlyGap   float64 `cbor:"Before"`
	LateGap    float64 `cbor:"Late"`
	LastGap    float64 `cbor:"Last"`  // the gap of the last sample
	EarlyRound int     `cbor:"Since"` // the round that EarlyGap belongs to
	Basis      Basis
	// IsNegligible is true if the gap missed its target, but passes the [ConvergenceTest].
	IsNegligible bool
}

// The windows of a history, each given by the ratio of the last round to the window's first round.
const (
	lateSpan   = 2
	recentSpan = 8
	// The early window runs from earlySpan to earlyEndSpan, a full doubling before the late one.
	earlySpan, earlyEndSpan = 16, 4
	// cycleSpan is long enough to hold the reversals of an oscillation whose period grows with the round.
	cycleSpan = 64
	// Averaged noise is compared over three longer windows, which start at these ratios.
	noisyLateSpan, noisyMiddleSpan, noisyEarlySpan = 4, 32, 256
)

// Thresholds of the classification.
const (
	// maxProgressRatio is the ratio of the late gap to the early one below which the gap has decreased.
	// The windows are about 6 times apart, so this is a decay of about round^-0.2.
	maxProgressRatio = 0.7
	// maxReboundRatio bounds the last gap, as a multiple of the early one. It detects a final increase
	// that the trimmed mean discards.
	maxReboundRatio = 4
	// minDivergenceRatio is the factor by which the late gap must exceed both the early and the first gap,
	// so that neither a temporary minimum nor a start near equilibrium alone implies divergence.
	minDivergenceRatio = 2
	// maxCycleDecay is the largest factor by which the gap and the amplitude of a cycle may shrink between
	// windows. The windows sample different phases, so some decay appears even in an exact cycle.
	maxCycleDecay = 3
	// minCycleReversals is one full period.
	minCycleReversals = 2
	// minCycleAmplitude separates an oscillation from the rounding error of the position.
	minCycleAmplitude = 1e-12
	// Under averaged noise, the late gap must be below these multiples of the early and the middle one.
	// The second test rejects a gap that decreased early and then reached a floor.
	maxNoisyEarlyRatio, maxNoisyMiddleRatio = 0.6, 0.95
)

// ComputeTrend classifies the history. The status is [Converged] only if the last gap is at most target,
// which may be 0. A [ConvergenceTest] assesses any other small gap.
func (c GapHistory) ComputeTrend(target float64) Trend {
	last := c[len(c)-1]
	late, before := c.selectRounds(last.Round/lateSpan, last.Round), c.selectRounds(last.Round/earlySpan, last.Round/earlyEndSpan)
	t := Trend{LastGap: last.Gap, LateGap: late.computeTrimmedMean(), EarlyGap: before.computeTrimmedMean(), EarlyRound: before[len(before)/2].Round}
	peak := c.PeakGap()
	recent, long := c.selectRounds(last.Round/recentSpan, last.Round), c.selectRounds(last.Round/cycleSpan, last.Round)
	lowest := slices.MinFunc(c.selectRounds(1, last.Round/earlyEndSpan), func(a, b GapSample) int { return sign(a.Gap - b.Gap) }).Gap
	hasDecreased := t.LateGap < maxProgressRatio*t.EarlyGap && last.Gap < maxReboundRatio*t.EarlyGap
	switch {
	case last.Gap <= target:
		t.Status = Converged
	case hasDecreased && t.LateGap < lowest: // a cycle would return to earlier gaps
		t.Status = Improving
	case t.LateGap > cycleGapFraction*peak && t.LateGap > t.EarlyGap/maxCycleDecay &&
		long.countReversals() >= minCycleReversals && recent.computeAmplitude() > max(long.computeAmplitude()/maxCycleDecay, minCycleAmplitude):
		t.Status = Cycling
	case hasDecreased:
		t.Status = Improving
	case t.LateGap > minDivergenceRatio*t.EarlyGap && t.LateGap > minDivergenceRatio*c[0].Gap:
		t.Status = Diverged
	case recent.isDecreasing():
		t.Status = Improving
	default:
		t.Status = Stalled
	}
	return t
}

// ComputeNoisyTrend is [GapHistory.ComputeTrend] for learners that average noise. Their gap decreases slowly
// with a large variance, so it often appears constant for a few doublings of the rounds. Longer windows show
// the decrease.
func (c GapHistory) ComputeNoisyTrend(target float64) Trend {
	t, round := c.ComputeTrend(target), c[len(c)-1].Round
	if t.Status != Stalled && t.Status != Cycling {
		return t
	}
	late, middle, early := c.selectRounds(round/noisyLateSpan, round), c.selectRounds(round/noisyMiddleSpan, round/noisyLateSpan),
		c.selectRounds(round/noisyEarlySpan, round/noisyMiddleSpan)
	if late.computeTrimmedMean() < maxNoisyEarlyRatio*early.computeTrimmedMean() && late.computeTrimmedMean() < maxNoisyMiddleRatio*middle.computeTrimmedMean() {
		return Trend{Status: Improving, EarlyGap: early.computeTrimmedMean(), LateGap: late.computeTrimmedMean(), LastGap: t.LastGap, EarlyRound: early[len(early)/2].Round}
	}
	return t
}

// ComputeSearchedTrend is [GapHistory.ComputeTrend] for a gap that a local search finds, which may miss
// every gain in one sample. If target is 0, only a gap that stays at zero is convergence.
func (c GapHistory) ComputeSearchedTrend(target float64) Trend {
	const unreachableTarget = -1
	if t := c.ComputeTrend(unreachableTarget); target == 0 && t.LateGap > 0 {
		return t
	}
	return c.ComputeTrend(target)
}

// PeakGap returns the largest finite gap of the history, or 0.
func (c GapHistory) PeakGap() (peak float64) {
	for _, s := range c {
		if s.Gap > peak && !math.IsInf(s.Gap, 1) {
			peak = s.Gap
		}
	}
	return peak
}

// selectRounds returns the samples whose rounds are in [from, to], and at least one sample.
func (c GapHistory) selectRounds(from, to int) GapHistory {
	find := func(round int) int {
		i, _ := slices.BinarySearchFunc(c, round, func(s GapSample, round int) int { return s.Round - round })
		return i
	}
	end := max(find(to+1), 1)
	return c[min(find(from), end-1):end]
}

// computeTrimmedMean returns the mean gap without the extremes, so that outliers do not affect it.
func (c GapHistory) computeTrimmedMean() float64 {
	gaps := make([]float64, len(c))
	for i, s := range c {
		gaps[i] = s.Gap
	}
	slices.Sort(gaps)
	const trimDivisor = 8 // one in this many samples is dropped at each end
	trimmed := len(gaps) / trimDivisor
	return stat.Mean(gaps[trimmed:len(gaps)-trimmed], nil)
}

// isDecreasing reports whether the gap decreased at three quarters of the samples, however slowly.
func (c GapHistory) isDecreasing() bool {
	const maxTotalRatio = 0.99 // of the last gap to the first; a gap that approaches a positive limit exceeds it
	decreaseCount := 0
	for i := 1; i < len(c); i++ {
		if c[i].Gap < c[i-1].Gap {
			decreaseCount++
		}
	}
	return len(c) > 1 && decreaseCount >= (len(c)-1)*3/4 && c[len(c)-1].Gap < maxTotalRatio*c[0].Gap
}

// computeAmplitude returns the difference between the largest and the smallest position.
func (c GapHistory) computeAmplitude() float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range c {
		low, high = min(low, s.Position), max(high, s.Position)
	}
	return high - low
}

// countReversals counts the times that the position reversed direction by more than jitter.
func (c GapHistory) countReversals() int {
	const jitterDivisor = 3 // a move below the amplitude over this is no reversal
	amplitude := c.computeAmplitude()
	reversalCount, direction, extremum := -1, 0, c[0].Position
	for _, s := range c {
		move := s.Position - extremum
		if sign(move) != direction && math.Abs(move) > amplitude/jitterDivisor {
			reversalCount, direction = reversalCount+1, sign(move)
		}
		if sign(move) == direction {
			extremum = s.Position
		}
	}
	return reversalCount
}

func sign(x float64) int {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return 0
}
