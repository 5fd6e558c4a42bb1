package engine

import (
	"math"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/diagnosis"
	"example.com/settle.git/internal/engine/setup"
)

// The minimum numbers of rounds before a run of no fixed length is abandoned.
const (
	// minStalledRounds applies if the gap has stopped falling.
	minStalledRounds = 20_000
	// minStalledMarkovRounds replaces it under full feedback in a Markov game of up to maxMarkovEntries,
	// whose gap may oscillate for long before it drops.
	minStalledMarkovRounds = 200_000
	maxMarkovEntries       = 1000
	// minSlowRounds applies if noise makes the gap fall too slowly to reach Until.
	minSlowRounds = 1_000_000
)

// maxExtensionRatio limits a run under coupling constraints, as a multiple of its rounds so far. There a falling step
// turns a cycle into a gap that decreases for ever at about 1/√n, and each round solves a linear program.
const maxExtensionRatio = 100

// shouldStop reports whether a replicate ends at the latest sample of its history.
func shouldStop(s *setup.Setup, history certify.GapHistory) bool {
	minRounds := minStalledRounds
	if s.Traits.Markov && s.EntryCount <= maxMarkovEntries && s.HasFullFeedback() {
		minRounds = minStalledMarkovRounds
	}
	latest := history[len(history)-1]
	switch {
	case slices.ContainsFunc(s.ChangeRounds(), func(round int) bool { return round > latest.Round }):
		return latest.Round == s.Rounds
	case s.Until > 0 && latest.Gap <= s.Until:
		return true
	case s.Rounds > 0:
		return latest.Round == s.Rounds
	}
	recent := diagnosis.SelectSinceChange(s, history)
	if recent[len(recent)-1].Round < minRounds {
		return false
	}
	trend := recent.ComputeTrend(s.Until)
	if s.Traits.ViolationWeight > 0 && extrapolateGap(trend, latest.Round, maxExtensionRatio) > s.Until {
		return true
	}
	if isReachable := trend.LateGap*math.Sqrt(float64(latest.Round)/setup.MaxRounds) <= s.Until; isReachable {
		trend = diagnosis.ComputeTrend(s, history) // noise that is averaged away falls like 1/√n
	} else if s.Feedback.Noise.IsEnabled() && latest.Round >= minSlowRounds && trend.LateGap > trend.EarlyGap/4 {
		return true // and it falls no faster than that
	}
	return trend.Status != certify.Improving || latest.Round == setup.MaxRounds
}

// extrapolateGap returns the gap after ratio × round rounds, by the power law through the trend's early and late gaps.
func extrapolateGap(trend certify.Trend, round int, ratio float64) float64 {
	exponent := math.Log(trend.LateGap/trend.EarlyGap) / math.Log(float64(round)/float64(trend.EarlyRound))
	return trend.LateGap * math.Pow(ratio, exponent)
}
