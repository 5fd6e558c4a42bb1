package report

import (
	"math"
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

// StudyDigest accumulates what a report needs of a study's cells, in bounded memory.
type StudyDigest struct {
	*results.Study
	cells, comparisons          textTable // only their first rows
	comparisonCount             int       // including omitted rows
	headlineMetrics             []string
	customCharts, defaultCharts []*chart
	portraits                   []plot.Figure
	minGap, maxGap              cellGap
}

// cellGap is a cell index with its median gap.
type cellGap struct {
	cell int
	gap  float64
}

// NewStudyDigest returns an empty digest, which also accumulates the data of the requested figures.
func NewStudyDigest(s *results.Study, requests []spec.Figure) (*StudyDigest, error) {
	d := &StudyDigest{Study: s, minGap: cellGap{gap: math.Inf(1)}, maxGap: cellGap{gap: math.Inf(-1)}}
	for _, f := range requests {
		c, err := newChart(f, s.Grid)
		if err != nil {
			return nil, err
		}
		d.customCharts = append(d.customCharts, c)
	}
	d.cells = textTable{Title: "Cells (medians over the replicates)"}
	d.comparisons = textTable{
		Title:   "Ratio of gaps, under the same draws (geometric mean)",
		Columns: append(s.Grid.Paths(), "against", "ratio", "95% interval"),
	}
	return d, nil
}

// AddCell accumulates the next cell.
func (d *StudyDigest) AddCell(c *results.Cell) {
	d.addToCharts(c)
	d.addPortraits(c)
	if gap, known := getMedian(c, game.GapMetric).(float64); known {
		if gap < d.minGap.gap {
			d.minGap = cellGap{c.Index, gap}
		}
		if gap > d.maxGap.gap {
			d.maxGap = cellGap{c.Index, gap}
		}
	}
	row := func(t *textTable, values ...any) {
		if len(t.Rows) < htmlLimits.maxRows {
			var keys []any
			for _, label := range d.Grid.Labels(c.Index) {
				keys = append(keys, simplifyLabel(label))
			}
			t.addRow(append(keys, values...)...)
		}
	}
	if d.cells.Rows == nil { // the first metricName is the gap, or its substitute
		d.headlineMetrics = selectHeadlineMetrics(c.MetricNames)
		d.cells.Columns = slices.Concat(d.Grid.Paths(), []string{"status"}, d.headlineMetrics, []string{c.MetricNames[0], formatSnakeCaseAsWords(metric.Rate)})
	}
	values, scale := []any{string(c.Status)}, computePayoffScale(c.Run)
	for _, name := range d.headlineMetrics {
		value := getMedian(c, name)
		if x, known := value.(float64); known && name == game.WelfareMetric {
			value = zeroRoundingError(x, scale)
		}
		values = append(values, value)
	}
	values = append(values, getMedian(c, c.MetricNames[0]), getMedian(c, metric.Rate))
	if c.Until > 0 {
		d.cells.Columns = append(d.cells.Columns[:len(d.Grid)+len(values)], formatSnakeCaseAsWords(metric.RoundsToGap))
		values = append(values, getMedian(c, metric.RoundsToGap))
	}
	row(&d.cells, values...)
	for _, each := range c.Comparisons {
		if ratio := func(n results.Number) float64 { return math.Pow(10, float64(n)) }; each.Metric == metric.LogGap {
			interval := ""
			if each.CILow != nil {
				interval = formatNumber(ratio(*each.CILow)) + " to " + formatNumber(ratio(*each.CIHigh))
			}
			row(&d.comparisons, simplifyLabel(each.Against), ratio(each.Difference), interval)
			d.comparisonCount++
		}
	}
}

// getMedian returns the median of a metric as a float64, or nil if it is missing or non-finite.
func getMedian(c *results.Cell, metricName string) any {
	if spread, ok := c.Metrics[metricName]; ok && math.Abs(float64(spread.Median)) <= math.MaxFloat64 {
		return float64(spread.Median)
	}
	return nil
}

func (r layoutLimits) buildStudyPage(d *StudyDigest) page {
	p := page{Name: d.Name, Status: d.Status, Verdict: verdictByStatus[d.Status], Reason: appendFinalPeriod(d.Reason)}
	if len(d.Statuses) > 1 && p.Verdict != verdictByStatus["interrupted"] {
		p.Verdict = "Mixed"
	}
	p.Facts = []fact{{"played", plot.FormatCount(d.CountPlayedCells(), "cell") + " of " + plot.FormatCount(d.Replicates, "replicate") + " in " + formatDuration(d.Seconds)}}
	if d.Reused > 0 {
		p.Facts = append(p.Facts, fact{"reused", plot.FormatCount(d.Reused, "replicate") + " from earlier work"})
	}
	if d.minGap.gap < d.maxGap.gap {
		p.Facts = append(p.Facts, fact{"min gap", d.describeCellGap(d.minGap)}, fact{"max gap", d.describeCellGap(d.maxGap)})
	}
	add := func(t textTable, rows int, file string) {
		t.Rows = slices.Clone(t.Rows[:min(len(t.Rows), r.maxRows)])
		if t.noteOmittedRows(rows-len(t.Rows), file); rows > 0 {
			p.Tables = append(p.Tables, t)
		}
	}
	add(d.cells, d.CountPlayedCells(), "cells.csv")
	add(d.comparisons, d.comparisonCount, "comparisons.csv")
	return p
}

func (d *StudyDigest) describeCellGap(e cellGap) string {
	var settings []string
	for key, label := range d.Grid.Labels(e.cell) {
		settings = append(settings, shortenKeyPath(d.Grid, key)+" "+simplifyLabel(label))
	}
	return formatNumber(e.gap) + " in the median, with " + strings.Join(settings, ", ")
}
