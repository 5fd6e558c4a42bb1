package report

import (
	"math"
	"slices"
	"strings"

	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/plotdata"
	"example.com/settle.git/internal/output/results"
)

// A view is one panel's projection of profiles on a plane.
type view struct {
	title      string
	background []plot.Mark
	project    func(entries []float64) (x, y float64)
}

// listPortraitViews returns the axes and the views of a phase portrait: the simplices of the players with three choices, or
// else the plane of two entries. It returns no view of a profile that has one degree of freedom.
func (in figureInput) listPortraitViews() (f plot.Figure, views []view) {
	const maxEntries = 8
	if views = in.listSimplexViews(maxEntries); views != nil {
		return newSimplexFigure(), views
	}
	players, labels := in.ListFirstPlayers(maxEntries), in.listEntryLabels(maxEntries)
	freeCount, second := in.countEntries(), 1
	for _, p := range players {
		for _, action := range p.Actions {
			freeCount -= min(len(action.Choices), 1)
		}
	}
	if freeCount < 2 {
		return f, nil
	}
	if len(players) > 1 {
		second = players[0].ComponentCount()
	} else if first := players[0].Actions[0]; len(first.Choices) == 2 {
		second = first.Size
	}
	f = plot.Figure{X: plot.Axis{Label: labels[0]}, Y: plot.Axis{Label: labels[second]}}
	if freeCount > 2 {
		f.Caption = "The profile is projected on two of its entries. "
	}
	plane := view{project: func(entries []float64) (x, y float64) { return entries[0], entries[second] }}
	if field, found := in.FindTable("field", "x", "y", "dx", "dy"); found {
		plane.background = []plot.Mark{buildFieldArrows(field)}
	}
	return f, []view{plane}
}

// buildPortraits draws the orbits and the basins of attraction of a run from random starts.
func buildPortraits(in figureInput) (figures []plot.Figure) {
	for _, portrait := range []struct {
		table, title, caption string
		buildMarks            func(plot.Frame, view, []string) []plot.Mark
	}{
		{plotdata.OrbitTable, "Phase portrait", "The last play of the first replicates, from a small dot at each random start to a large one.", buildOrbitMarks},
		{plotdata.BasinTable, "Basins of attraction", "Each dot is the start of a replicate, marked by the point that it reached.", buildBasinMarks},
	} {
		table, found := in.FindTable(portrait.table, "replicate", "round", "cluster")
		if !found || in.run == nil || len(table.Columns) != plotdata.FirstEntryColumn+in.countEntries() {
			continue
		}
		f, views := in.listPortraitViews()
		f.Name, f.Title, f.Caption = portrait.table, portrait.title, f.Caption+portrait.caption
		for _, v := range views {
			f.Panels = append(f.Panels, plot.Panel{Title: v.title, Marks: slices.Concat(v.background, portrait.buildMarks(table, v, in.listClusterSeries()))})
		}
		if views != nil {
			figures = append(figures, f)
		}
	}
	return figures
}

// otherClusters is the series of the clusters that have no colour of their own.
const otherClusters = "other"

// listClusterSeries returns the labels of the largest clusters, and then otherClusters. Without clusters it returns one empty name.
func (in figureInput) listClusterSeries() (names []string) {
	for _, cluster := range in.run.Clusters[:min(len(in.run.Clusters), maxColours-1)] {
		names = append(names, cluster.Label)
	}
	if names == nil {
		return []string{""}
	}
	return append(names, otherClusters)
}

// findRowSeries returns the index in series of a row of the orbits or the basins.
func findRowSeries(row []any, series []string) int {
	if i := slices.Index(series, plot.ToString(row[plotdata.FirstEntryColumn-1])); i >= 0 {
		return i
	}
	return len(series) - 1
}

// projectRows returns a mark with a point for each of the rows of the orbits or the basins.
func projectRows(rows [][]any, v view) (m plot.Mark) {
	var entries []float64
	for _, row := range rows {
		entries = entries[:0]
		for _, cell := range row[plotdata.FirstEntryColumn:] {
			entries = append(entries, plot.ToNumber(cell))
		}
		m.AddPoint(v.project(entries))
	}
	return m
}

// removeEmptyMarks keeps series that have no points out of the legend.
func removeEmptyMarks(marks []plot.Mark) []plot.Mark {
	return slices.DeleteFunc(marks, func(m plot.Mark) bool { return len(m.X) == 0 })
}

func buildBasinMarks(basins plot.Frame, v view, series []string) (marks []plot.Mark) {
	const maxLargeDots = 1000
	rows := make([][][]any, len(series))
	for _, row := range basins.Rows {
		i := findRowSeries(row, series)
		rows[i] = append(rows[i], row)
	}
	for i, name := range series {
		m := projectRows(rows[i], v)
		m.Kind, m.Series, m.Thin = plot.Points, name, len(basins.Rows) > maxLargeDots
		marks = append(marks, m)
	}
	return removeEmptyMarks(marks)
}

func buildOrbitMarks(table plot.Frame, v view, series []string) []plot.Mark {
	lines, dots, ends := make([]plot.Mark, len(series)), make([]plot.Mark, len(series)), make([]plot.Mark, len(series))
	for i, name := range series {
		lines[i], dots[i], ends[i] = plot.Mark{Series: name, Thin: true}, plot.Mark{Kind: plot.Points, Series: name, Thin: true}, plot.Mark{Kind: plot.Points, Series: name}
	}
	_, orbits := table.GroupBy("replicate")
	for _, orbit := range orbits {
		i, points := findRowSeries(orbit.Rows[0], series), projectRows(orbit.Rows, v)
		var rounds []int
		for _, round := range orbit.GetNumbers("round") {
			rounds = append(rounds, int(round))
		}
		parts, last := buildPathMarks(series[i], rounds, points.X, points.Y), len(rounds)-1
		lines[i].X, lines[i].Y = append(append(lines[i].X, parts[0].X...), math.NaN()), append(append(lines[i].Y, parts[0].Y...), math.NaN())
		dots[i].AddPoint(points.X[0], points.Y[0])
		ends[i].AddPoint(points.X[last], points.Y[last])
	}
	return removeEmptyMarks(slices.Concat(lines, dots, ends))
}

// PortraitTables names the tables of a study's cells that [StudyDigest.AddCell] reads.
var PortraitTables = []string{plotdata.OrbitTable, plotdata.BasinTable, "field"}

// addPortraits adds the panels of a cell's portraits to those of the earlier cells that have the same axes.
func (d *StudyDigest) addPortraits(c *results.Cell) {
	if !slices.Contains(c.TableNames, plotdata.OrbitTable) {
		return
	}
	var titles []string
	for _, key := range listKeysByPriority(d.Grid) {
		label := formatValueLabel(d.Grid, key, d.Grid.ValueIndex(c.Index, key))
		titles = append(titles, strings.TrimPrefix(shortenKeyPath(d.Grid, key)+" "+label, "learner "))
	}
	for _, f := range buildPortraits(newFigureInput(c.Run)) {
		for i := range f.Panels {
			f.Panels[i].Title = strings.TrimSuffix(strings.Join(titles, ", ")+": "+f.Panels[i].Title, ": ")
		}
		i := slices.IndexFunc(d.portraits, func(other plot.Figure) bool {
			return other.Name == f.Name && other.X.Label == f.X.Label && other.Y.Label == f.Y.Label && len(other.Panels)+len(f.Panels) <= maxPanels
		})
		if i < 0 {
			d.portraits = append(d.portraits, f)
		} else {
			d.portraits[i].Panels = append(d.portraits[i].Panels, f.Panels...)
		}
	}
}
