package report

import (
	"math"
	"slices"

	settle "example.com/settle.git"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/rundata"
)

// band is the time series of a metric over the replicates: its median with the 10% and 90% quantiles, or
// its mean with a confidence interval.
type band struct {
	rounds            []int
	middle, low, high []float64
}

// computeReplicateBand extends a replicate that stopped early with its last value, so that later rounds are not
// biased towards the slowest replicates.
func computeReplicateBand(run *results.Run, metric int, mean bool) band {
	if len(run.ReplicateResults) == 0 {
		return band{}
	}
	longest := slices.MaxFunc(run.ReplicateResults, func(a, b rundata.Replicate) int { return a.Rounds - b.Rounds })
	b, width := band{rounds: longest.Trace.Rounds}, len(run.MetricNames)
	replicateCount := len(run.ReplicateResults)
	valuesByRound := make([]float64, len(b.rounds)*replicateCount)
	for i := range run.ReplicateResults {
		trace, row := &run.ReplicateResults[i].Trace, 0
		for j, round := range b.rounds {
			for row+1 < len(trace.Rounds) && trace.Rounds[row+1] <= round {
				row++
			}
			valuesByRound[j*replicateCount+i] = trace.Values[row*width+metric]
		}
	}
	for values := range slices.Chunk(valuesByRound, replicateCount) {
		s := settle.ComputeSpread(values)
		middle, low, high := s.Median, s.Low, s.High
		if mean {
			middle, low, high = selectStatistic(results.Spread{Mean: results.Number(s.Mean), Interval: results.ComputeConfidenceInterval(values)}, true)
		}
		b.middle, b.low, b.high = append(b.middle, middle), append(b.low, low), append(b.high, high)
	}
	return b
}

func selectStatistic(s results.Spread, mean bool) (middle, low, high float64) {
	switch {
	case !mean:
		return float64(s.Median), float64(s.Low), float64(s.High)
	case s.CILow == nil || s.CIHigh == nil:
		return float64(s.Mean), math.NaN(), math.NaN()
	}
	return float64(s.Mean), float64(*s.CILow), float64(*s.CIHigh)
}
