package report

import (
	"cmp"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/numeric/sweep"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

// chooseStudyFigures chooses the figures of a study, from its sweep and its first cell.
func chooseStudyFigures(grid sweep.Grid, first *results.Run) (figures []spec.Figure) {
	const maxOtherMetrics, minHeatMapValues = 3, 3
	finalMetrics := []string{first.MetricNames[0], metric.Rate}
	if first.Until > 0 {
		finalMetrics = []string{metric.RoundsToGap, metric.Rate}
	}
	headlineMetrics := selectHeadlineMetrics(first.MetricNames)
	if slices.Equal(headlineMetrics, []string{game.WelfareMetric}) { // the game has no metrics of its own
		finalMetrics = append(finalMetrics, headlineMetrics...)
	} else {
		finalMetrics = append(slices.Clone(headlineMetrics), finalMetrics...)
	}
	keys := listKeysByPriority(grid)
	learner := grid.FindKey("learner", "learner.type")
	slices.SortStableFunc(keys, func(a, b int) int {
		return cmp.Or(cmp.Compare(boolToInt(a == learner), boolToInt(b == learner)), len(grid[b].Values)-len(grid[a].Values))
	})
	figures = []spec.Figure{{Name: first.MetricNames[0], Metrics: first.MetricNames[:1]}}
	x := grid[keys[0]].Path
	for _, metricName := range finalMetrics {
		if len(keys) > 1 && len(grid[keys[1]].Values) >= minHeatMapValues && (keys[1] != learner || len(grid[learner].Values) > maxColours) {
			figures = append(figures, spec.Figure{Name: metricName + "-map", Metrics: []string{metricName}, X: x, Y: grid[keys[1]].Path})
		}
		figures = append(figures, spec.Figure{Name: metricName + "-by-" + shortenKeyPath(grid, keys[0]), Metrics: []string{metricName}, X: x})
	}
	others := slices.DeleteFunc(slices.Clone(first.MetricNames[1:]), func(name string) bool { return metricDefinitions.IsMinor(name, first.MetricNames) })
	if grid.CellCount() > maxColours*maxPanels { // their curves would be a small sample
		return figures
	}
	for _, metricName := range others[:min(len(others), maxOtherMetrics)] {
		figures = append(figures, spec.Figure{Name: metricName, Metrics: []string{metricName}})
	}
	return figures
}

func boolToInt(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// addToCharts passes a cell to the charts.
func (d *StudyDigest) addToCharts(c *results.Cell) {
	if d.defaultCharts == nil {
		for _, f := range chooseStudyFigures(d.Grid, c.Run) {
			if defaults, err := newChart(f, d.Grid); err == nil {
				d.defaultCharts = append(d.defaultCharts, defaults)
			}
		}
	}
	for _, charts := range [][]*chart{d.customCharts, d.defaultCharts} {
		for _, each := range charts {
			each.addCell(c.Index, c.Run)
		}
	}
}

func (d *StudyDigest) buildDefaultFigures() (all []plot.Figure) {
	for _, c := range d.defaultCharts {
		if f, err := c.buildFigure(); err == nil { // no cell may have had a rate
			all = append(all, f)
		}
	}
	return assignFileNames(slices.Insert(all, min(len(all), 1), d.portraits...))
}
