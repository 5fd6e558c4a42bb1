package diagnosis

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/rundata"
)

// clampRegretsToPayoffRange replaces each regret that exceeds the range of its payoffs, as one along steep tangents
// may, by an estimate: the highest payoff that was found, less the mean payoff.
func (a *Assessor) clampRegretsToPayoffRange(round int, ended []*Tracker) error {
	// The sample count keeps the cost to a small part of that of the rounds.
	const minSamples, maxSamples, roundsPerSample = 16, 256, 16
	sampleCount := min(max(round/roundsPerSample, minSamples), maxSamples)
	pending := slices.Clone(ended)
	for sample := 1; ; sample++ {
		pending = slices.DeleteFunc(pending, func(t *Tracker) bool {
			return slices.EqualFunc(t.PayoffStats, a.computeClampedPayoffStats(t), func(x, y rundata.PayoffStats) bool { return x.Regret == y.Regret })
		})
		if len(pending) == 0 || sample > sampleCount {
			break
		}
		if err := a.scale.SampleDistantProfile(round, sample); err != nil {
			return err
		}
	}
	for _, t := range pending {
		t.PayoffStats = a.computeClampedPayoffStats(t)
	}
	return nil
}

// computeClampedPayoffStats returns a replicate's payoff statistics with each regret within the payoffs seen so far.
func (a *Assessor) computeClampedPayoffStats(t *Tracker) []rundata.PayoffStats {
	const rounding = 1e-9
	stats := slices.Clone(t.PayoffStats)
	for group := range stats {
		e := &stats[group]
		low, high := a.scale.PayoffRange(group, t.Lane)
		if low, high = min(low, e.Payoff), max(high, e.Payoff); math.Abs(e.Regret) > (high-low)*(1+rounding) {
			e.Regret, e.RegretKind = min(max(e.Regret, low-high), high-e.Payoff), game.Estimate
		}
	}
	return stats
}
