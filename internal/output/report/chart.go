package report

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/numeric/sweep"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

// chart plots metrics by round or by swept keys. It receives a study's cells one at a time, and retains
// only the plotted values. A plain run is a study of one cell.
type chart struct {
	spec.Figure
	chartPlan
	marks             map[[2]int]*plot.Mark // by panel and series
	foundMetrics      map[string]bool       // the metrics that some cell had
	availableMetrics  []string              // the metrics of the first cell
	replicates        int
	hasUndefinedCells bool
}

func newChart(f spec.Figure, grid sweep.Grid) (*chart, error) {
	if f.Metrics == nil {
		f.Metrics = []string{game.GapMetric}
	}
	p, err := newChartPlan(f, grid)
	c := &chart{Figure: f, chartPlan: p, marks: map[[2]int]*plot.Mark{}, foundMetrics: map[string]bool{}}
	return c, cmp.Or(err, c.checkRateSettings())
}

func (c *chart) addCell(cell int, run *results.Run) {
	if !c.includesCell(cell) {
		return
	}
	if c.replicates = max(c.replicates, run.Replicates); c.availableMetrics == nil {
		c.availableMetrics = c.listMetrics(run)
	}
	for i, metricName := range c.Metrics {
		markKey := [2]int{c.panels.findLabelIndex(cell, i), c.colour.findLabelIndex(cell, i)}
		m := cmp.Or(c.marks[markKey], &plot.Mark{})
		if c.isByRound() && c.addTimeSeries(m, run, metricName) || !c.isByRound() && c.addFinalValue(m, cell, run, metricName) {
			c.marks[markKey], c.foundMetrics[metricName] = m, true
		}
	}
}

func (c *chart) isByRound() bool { return c.x.shown == nil }

func (c *chart) listMetrics(run *results.Run) []string {
	if c.isByRound() {
		return run.MetricNames
	}
	var names []string
	for name := range iterateFinalValues(run) {
		names = append(names, name)
	}
	return slices.Sorted(slices.Values(names))
}

func (c *chart) addTimeSeries(m *plot.Mark, run *results.Run, metricName string) bool {
	i := slices.Index(run.MetricNames, metricName)
	if i < 0 {
		return false
	}
	b := computeReplicateBand(run, i, c.UsesMean)
	if m.X, m.Y = plot.ToFloats(b.rounds), b.middle; run.Replicates > 1 {
		m.Low, m.High = b.low, b.high
	}
	return true
}

// iterateFinalValues yields the spread of each metric in a summary. For payoffs and regrets the summary
// has only the mean.
func iterateFinalValues(run *results.Run) iter.Seq2[string, results.Spread] {
	return func(yield func(string, results.Spread) bool) {
		more := true
		for name, spread := range run.Metrics {
			more = more && yield(name, spread)
		}
		for _, p := range run.Players {
			only := func(x results.Number) results.Spread { return results.Spread{Mean: x, Median: x, Low: x, High: x} }
			more = more && yield(metric.PayoffPrefix+p.Name, only(p.Payoff)) && yield(metric.RegretPrefix+p.Name, only(p.Regret))
		}
	}
}

func (c *chart) addFinalValue(m *plot.Mark, cell int, run *results.Run, metricName string) bool {
	for name, spread := range iterateFinalValues(run) {
		if name != metricName {
			continue
		}
		middle, low, high := selectStatistic(spread, c.UsesMean)
		if math.IsNaN(middle) || math.IsInf(middle, 0) { // both are null in a stored summary
			middle, low, high, c.hasUndefinedCells = math.NaN(), math.NaN(), math.NaN(), true
		} else if math.IsNaN(high) && !c.UsesMean {
			high = math.Inf(1)
		}
		if x := c.x.findLabelIndex(cell, 0); c.y.shown != nil {
			m.AddPoint(float64(x), float64(c.y.findLabelIndex(cell, 0)))
			m.Value = append(m.Value, middle)
		} else {
			m.AddPoint(c.x.getCoordinate(x), middle)
			m.Low, m.High = append(m.Low, low), append(m.High, high)
		}
		return true
	}
	return false
}

// buildFigure returns the accumulated figure, or an error if no cell had one of the metrics.
func (c *chart) buildFigure() (plot.Figure, error) {
	for _, metricName := range c.Metrics {
		if !c.foundMetrics[metricName] {
			return plot.Figure{}, c.Errorf("metric", "there is no metric %s to draw here; there are %s", source.QuoteTruncated(metricName), strings.Join(c.availableMetrics, ", "))
		}
	}
	var names []string
	for _, metricName := range c.Metrics {
		names = append(names, formatSnakeCaseAsWords(metricName))
	}
	values := plot.Axis{Label: strings.Join(names, ", "), Scale: plot.Auto}
	f := plot.Figure{Title: capitalize(values.Label), X: roundAxis, Y: values, Caption: c.buildCaption()}
	if len(names) > 1 {
		f.Y.Label, f.IndependentY = "value", c.panels.grid == nil && c.panels.labels != nil && c.y.shown == nil
	}
	switch {
	case c.y.shown != nil:
		f.Title += " by " + c.x.name + " and " + c.y.name
		f.X, f.Y, f.ColourAxis = plot.Axis{Label: c.x.name, Categories: c.x.labels}, plot.Axis{Label: c.y.name, Categories: c.y.labels}, f.Y
	case !c.isByRound():
		f.Title, f.X = f.Title+" by "+c.x.name, c.x.buildAxis()
	}
	for panel := range max(len(c.panels.labels), 1) {
		p := plot.Panel{Title: c.panels.formatTitle(panel)}
		for series := range max(len(c.colour.labels), 1) {
			if m := c.marks[[2]int{panel, series}]; m != nil {
				p.Marks = append(p.Marks, c.finishMark(*m, c.colour.formatTitle(series)))
			}
		}
		f.Panels = append(f.Panels, p)
	}
	c.addRateLines(&f)
	return applyStyle(f, c.Figure), nil
}

func (c *chart) finishMark(m plot.Mark, series string) plot.Mark {
	const maxDottedPoints = 20
	if m.Series = series; c.replicates == 1 {
		m.Low, m.High = nil, nil
	}
	switch {
	case c.y.shown != nil:
		m.Kind = plot.Cells
		for _, value := range m.Value {
			m.Labels = append(m.Labels, formatCellLabel(value))
		}
	case !c.isByRound() && c.x.numbers == nil:
		m.Kind = plot.Points
	case !c.isByRound():
		m = sortByX(m)
		m.Dotted = len(m.X) <= maxDottedPoints
	}
	return m
}

func sortByX(m plot.Mark) plot.Mark {
	order := plot.SampleIndices(len(m.X), len(m.X))
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(m.X[i], m.X[j]) })
	for _, values := range []*[]float64{&m.X, &m.Y, &m.Low, &m.High} {
		var sorted []float64
		for _, i := range order[:len(*values)] {
			sorted = append(sorted, (*values)[i])
		}
		*values = sorted
	}
	return m
}

func (c *chart) buildCaption() string {
	var parts []string
	middle, spread := "Median of ", ", with the 10% and 90% quantiles."
	if c.UsesMean {
		middle, spread = "Mean of ", ", with its 95% confidence interval."
	}
	if c.y.shown != nil {
		spread = "."
	}
	if c.replicates > 1 {
		parts = append(parts, middle+plot.FormatCount(c.replicates, "replicate")+spread)
	}
	for _, d := range metricDefinitions {
		if d.Description != "" && slices.Contains(c.Metrics, d.Name) {
			parts = append(parts, d.Description)
		}
	}
	if c.hasUndefinedCells {
		parts = append(parts, "Cells with no finite value are blank.")
	}
	return strings.Join(append(parts, c.notes...), " ")
}

// applyStyle returns f with the name, title, palette and axis settings of request.
func applyStyle(f plot.Figure, request spec.Figure) plot.Figure {
	f.Name, f.Title, f.Palette = request.Name, cmp.Or(request.Title, f.Title), request.Palette
	for axis, requested := range map[*plot.Axis]plot.Axis{&f.X: request.XAxis, &f.Y: request.YAxis, &f.ColourAxis: request.ColourAxis} {
		if axis.Label, axis.Scale = cmp.Or(requested.Label, axis.Label), cmp.Or(requested.Scale, axis.Scale); requested.Limits != nil {
			if axis.Limits = requested.Limits; requested.Limits[0] <= 0 {
				axis.Scale = plot.Linear
			}
		}
	}
	return f
}
