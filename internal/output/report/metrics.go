package report

import (
	"math"
	"slices"

	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/internal/output/results"
)

// selectHeadlineMetrics returns up to maxCount metrics, other than the gap, by which a study compares its cells.
func selectHeadlineMetrics(all []string) []string {
	const maxCount = 3
	names := slices.DeleteFunc(slices.Clone(all[1:]), func(name string) bool {
		return metricDefinitions.IsMinor(name, all) || metricDefinitions.Get(name).Role != metric.Headline
	})
	return names[:min(len(names), maxCount)]
}

// buildMetricTable has a row for each metric. Baselines get a column instead.
func (r layoutLimits) buildMetricTable(run *results.Run) textTable {
	t := textTable{Title: "Metrics at the end", Columns: []string{"metric", "value"}}
	if run.Replicates > 1 {
		t.Title, t.Columns = "Metrics at the end, over the replicates", []string{"metric", "mean", "median", "10%", "90%"}
	}
	columnCount, scale := len(t.Columns), computePayoffScale(run)
	for _, name := range run.MetricNames {
		d := metricDefinitions.Get(name)
		if d.BaselineOf != "" || r.compact && metricDefinitions.IsMinor(name, run.MetricNames) {
			continue
		}
		s, row := run.Metrics[name], []any{name}
		for _, x := range []results.Number{s.Mean, s.Median, s.Low, s.High}[:columnCount-1] {
			if d.IsPayoffSum {
				x = results.Number(zeroRoundingError(float64(x), scale))
			}
			row = append(row, float64(x))
		}
		t.addRow(row...)
	}
	t.addBaselineColumn(func(name string) (float64, bool) {
		s, ok := run.Metrics[name]
		return float64(s.Mean), ok
	})
	return t
}

// addBaselineColumn adds the baseline of each row's metric, if getValue has any baseline.
func (t *textTable) addBaselineColumn(getValue func(name string) (float64, bool)) {
	label, baselines := "", map[string]string{}
	for _, d := range metricDefinitions {
		if d.BaselineOf == "" {
			continue
		}
		if x, ok := getValue(d.Name); ok {
			label, baselines[d.BaselineOf] = d.BaselineLabel, formatNumber(x)
		}
	}
	if len(baselines) == 0 {
		return
	}
	t.Columns = append(t.Columns, label)
	for i, row := range t.Rows {
		t.Rows[i] = append(row, tableCell{baselines[row[0].text], true})
	}
}

// computePayoffScale returns the magnitude of a run's payoffs, which bounds the rounding error of their
// sum.
func computePayoffScale(run *results.Run) (scale float64) {
	// The first gap and the mean payoffs may come from a pole, so the cap keeps values above 1e-10 from being zeroed.
	const maxScale = 1e4
	for _, p := range run.Players {
		scale = maxFiniteMagnitude(scale, float64(p.Payoff))
	}
	if run.Gap != nil && run.Gap.Measure == "nash" && len(run.ReplicateResults) > 0 && len(run.ReplicateResults[0].Trace.Values) > 0 {
		scale = maxFiniteMagnitude(scale, run.ReplicateResults[0].Trace.Values[0])
	}
	return min(scale, maxScale)
}

// maxFiniteMagnitude returns max(scale, |x|), or scale if x is non-finite.
func maxFiniteMagnitude(scale, x float64) float64 {
	if size := math.Abs(x); size > scale && size <= math.MaxFloat64 {
		return size
	}
	return scale
}

// zeroRoundingError returns 0 if x is within the rounding error of values of magnitude scale, and
// otherwise x.
func zeroRoundingError(x, scale float64) float64 {
	if math.Abs(x) < 1e-14*scale {
		return 0
	}
	return x
}
