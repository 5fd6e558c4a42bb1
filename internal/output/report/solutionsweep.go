package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

// collectSweptMetrics returns the names of the main metrics other than the gap, and each one's value by cell, or NaN.
func collectSweptMetrics(s *results.SolutionSweep) (names []string, values map[string][]float64) {
	values = map[string][]float64{}
	for i := range s.Cells {
		for _, m := range s.Cells[i].ListMetrics() {
			if values[m.Name] == nil {
				names, values[m.Name] = append(names, m.Name), slices.Repeat([]float64{math.NaN()}, len(s.Cells))
			}
			values[m.Name][i] = m.Value
		}
	}
	allNames := slices.Clone(names)
	return slices.DeleteFunc(names, func(name string) bool { return name == game.GapMetric || metricDefinitions.IsMinor(name, allNames) }), values
}

func (r layoutLimits) buildSolutionSweepPage(s *results.SolutionSweep) page {
	p := newSolverPage(s.Name, s.Status, s.Reason)
	p.Facts = []fact{{"took", formatDuration(s.Seconds)}}
	names, values := collectSweptMetrics(s)
	names = names[:min(len(names), r.maxRows/4)]
	t := textTable{Title: "Cells"}
	for key := range s.Grid {
		t.Columns = append(t.Columns, shortenKeyPath(s.Grid, key))
	}
	t.Columns = slices.Concat(t.Columns, names, []string{"gap", "status"})
	for i, cell := range s.Cells[:min(len(s.Cells), 2*r.maxRows)] {
		var row []any
		for _, label := range s.Grid.Labels(i) {
			row = append(row, label)
		}
		for _, name := range names {
			row = append(row, toDisplayCell(results.Number(values[name][i])))
		}
		t.addRow(append(row, formatWithAccuracyKind(cell.Gap.Value, cell.Gap.Kind), string(cell.Status))...)
	}
	t.noteOmittedRows(len(s.Cells)-len(t.Rows), "the JSON summary")
	p.Tables = []textTable{t}
	if s.TableNames != nil {
		p.Tables = append(p.Tables, textTable{Title: "More tables", Note: "cells.csv, " + strings.Join(s.TableNames, ".csv, ") + ".csv"})
	}
	return p
}

// buildSolutionSweepFigures draws each main metric against the swept key with the most values. The other keys have a line
// for each of their first combinations.
func buildSolutionSweepFigures(s *results.SolutionSweep) (figures []plot.Figure) {
	const maxFigures = 8
	key := 0
	for i := range s.Grid {
		if len(s.Grid[i].Values) > len(s.Grid[key].Values) {
			key = i
		}
	}
	axis, positions := buildSweptAxis(s, key)
	seriesByCell := make([]string, len(s.Cells))
	for cell := range seriesByCell {
		var settings []string
		for other, label := range s.Grid.Labels(cell) {
			if s.Grid[other].Axis != s.Grid[key].Axis {
				settings = append(settings, shortenKeyPath(s.Grid, other)+" = "+label)
			}
		}
		seriesByCell[cell] = strings.Join(settings, ", ")
	}
	series, seriesIndices := plot.EncodeCategories(seriesByCell)
	order := plot.SampleIndices(len(s.Cells), len(s.Cells))
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Compare(positions[s.Grid.ValueIndex(i, key)], positions[s.Grid.ValueIndex(j, key)])
	})
	names, values := collectSweptMetrics(s)
	for _, name := range names[:min(len(names), maxFigures)] {
		lines := make([]plot.Mark, min(len(series), maxColours))
		for _, cell := range order {
			if i := int(seriesIndices[cell]); i < len(lines) {
				lines[i].Series, lines[i].Dotted = series[i], true
				lines[i].AddPoint(positions[s.Grid.ValueIndex(cell, key)], values[name][cell])
			}
		}
		label := formatSnakeCaseAsWords(name)
		f := plot.Figure{Name: name + "-by-" + axis.Label, Title: capitalize(label) + " by " + axis.Label, Caption: "At the solver's answer in each cell.", X: axis, Y: plot.Axis{Label: label}}
		if f.Panels = plot.SinglePanel(lines...); len(lines) < len(series) {
			f.Caption += " Only the first " + plot.FormatCount(len(lines), "line") + " are drawn."
		}
		figures = append(figures, f)
	}
	return figures
}

// buildSweptAxis returns the axis of a swept key, and the position of each of its values.
func buildSweptAxis(s *results.SolutionSweep, key int) (axis plot.Axis, positions []float64) {
	var labels []string
	for i := range s.Grid[key].Values {
		labels = append(labels, s.Grid[key].Label(i))
		if x, err := strconv.ParseFloat(labels[i], 64); err == nil {
			positions = append(positions, x)
		}
	}
	if axis.Label = shortenKeyPath(s.Grid, key); len(positions) < len(labels) {
		axis.Categories, positions = plot.EncodeCategories(labels)
	}
	return axis, positions
}
