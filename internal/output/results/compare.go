package results

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/sweep"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/tape"
)

// Comparison is the difference between two cells that differ only in the learner. It is paired by
// replicate, since both have the same losses, delays and noise.
type Comparison struct {
	Against string `json:"against"` // the other cell's value of the key that [findComparedKey] gives
	Metric  string `json:"metric"`
	// Difference is the mean of this cell's value minus the other's, so a negative one favours this cell.
	Difference Number `json:"difference"`
	Interval
	// Wins is the fraction of replicates in which this cell's value is lower. A tie counts half.
	Wins       float64 `json:"wins"`
	Replicates int     `json:"replicates"`
}

// findComparedKey returns the index of the swept key whose values are compared: the learner, or else its
// first swept setting, or else -1.
func findComparedKey(grid sweep.Grid) int {
	if key := grid.FindKey("learner", "learner.type"); key >= 0 {
		return key
	}
	return slices.IndexFunc(grid.Paths(), func(path string) bool { return strings.HasPrefix(path, "learner") })
}

// cellComparer receives cells in order, and retains the baselines that later cells are compared with.
type cellComparer struct {
	grid      sweep.Grid
	keyIndex  int
	baselines map[int][]metricSamples // by cell index
}

func (c *cellComparer) compareCell(cell int, samples []metricSamples) (comparisons []Comparison) {
	const maxPairwiseValues = 8 // with more values, each is compared only with the first
	if c.keyIndex < 0 {
		return nil
	}
	key, position, stride := c.grid[c.keyIndex], c.grid.ValueIndex(cell, c.keyIndex), c.grid.Stride(c.keyIndex)
	baselineCount := 1
	if len(key.Values) <= maxPairwiseValues {
		baselineCount = len(key.Values) - 1
	}
	current := selectComparedMetrics(samples)
	for earlier := range min(position, baselineCount) {
		other := cell - (position-earlier)*stride
		for _, baseline := range c.baselines[other] {
			if i := slices.IndexFunc(current, func(m metricSamples) bool { return m.name == baseline.name }); i >= 0 {
				comparisons = append(comparisons, computePairedDifference(key.Label(earlier), current[i], baseline))
			}
		}
		if position == len(key.Values)-1 {
			delete(c.baselines, other)
		}
	}
	if position < baselineCount {
		c.baselines[cell] = current
	}
	return comparisons
}

// selectComparedMetrics returns the samples of the metrics for which lower is better.
func selectComparedMetrics(samples []metricSamples) (selected []metricSamples) {
	for _, m := range samples {
		if metric.General.Get(m.name).LowerIsBetter || strings.HasPrefix(m.name, metric.RegretPrefix) {
			selected = append(selected, m)
		}
		if m.name == game.GapMetric && slices.Min(m.values) > 0 {
			logs := metricSamples{metric.LogGap, slices.Clone(m.values)}
			for i, gap := range m.values {
				logs.values[i] = math.Log10(gap)
			}
			selected = append(selected, logs)
		}
	}
	return selected
}

func computePairedDifference(against string, current, baseline metricSamples) Comparison {
	c := Comparison{Against: against, Metric: current.name, Replicates: min(len(current.values), len(baseline.values))}
	differences := make([]float64, c.Replicates)
	for i := range differences {
		a, b := current.values[i], baseline.values[i]
		if differences[i] = a - b; a < b {
			c.Wins++
		} else if !(a > b) {
			c.Wins += 0.5
		}
	}
	c.Wins /= float64(c.Replicates)
	if c.Difference, c.Interval = Number(stat.Mean(differences, nil)), ComputeConfidenceInterval(differences); !tape.IsFinite(float64(c.Difference)) {
		c.Difference = Number(math.NaN())
	}
	return c
}
