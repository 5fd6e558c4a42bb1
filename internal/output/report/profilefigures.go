package report

import (
	"fmt"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

// buildProfileFigures plots the parts of the profile that are too long to read in a table.
func buildProfileFigures(in figureInput) (all []plot.Figure) {
	const maxFigures, maxTabulatedEntries = 4, 5
	if slices.ContainsFunc(in.Tables, func(t game.Table) bool { return len(t.Rows) > 0 && getTableStyle(t.Name).ReplacesProfileFigures }) {
		return nil
	}
	first := 0
	for _, g := range in.groups {
		members, from := clampSlice(in.profile, first, g.Count), 0
		for _, action := range g.Actions {
			var values [][]float64
			for _, member := range plot.SampleEvenly(members, 400) {
				values = append(values, clampSlice(member, from, action.Size))
			}
			isComplete := !slices.ContainsFunc(values, func(v []float64) bool { return len(v) < action.Size })
			if isComplete && len(values) > 0 && action.Size > 0 && max(len(values), action.Size) > maxTabulatedEntries && len(all) < maxFigures {
				f := buildActionFigure(g, action, values)
				f.Name, f.Title = fmt.Sprint("profile-", len(all)+1), "Where "+formatGroupName(g)+" ended up"
				all = append(all, f)
			}
			from += action.Size
		}
		first += len(members)
	}
	return all
}

// buildActionFigure plots one action of g. values has a row for each of some evenly spaced members.
func buildActionFigure(g results.Group, action results.Action, values [][]float64) plot.Figure {
	const maxLines, maxEntries, maxBars = 8, 200, 60
	f := plot.Figure{X: plot.Axis{Label: "component"}, Y: plot.Axis{Label: action.Name}}
	if action.Size == 1 {
		points := plot.Mark{Kind: plot.Points}
		for i, member := range plot.SampleIndices(g.Count, len(values)) {
			points.AddPoint(float64(member+1), values[i][0])
		}
		if f.X.Label, f.Panels = g.Name, plot.SinglePanel(points); len(values) < g.Count {
			f.Caption = plot.FormatInteger(len(values)) + " evenly spaced members of the family."
		}
		return f
	}
	shown := plot.SampleIndices(action.Size, maxEntries)
	if action.Choices != nil {
		f.X, f.Y = plot.Axis{Label: action.Name, Categories: action.Choices}, plot.ProbabilityAxis
		shown = plot.SampleIndices(action.Size, action.Size)
	}
	var marks []plot.Mark
	members := plot.SampleIndices(g.Count, len(values))
	for _, i := range plot.SampleIndices(len(values), maxLines) {
		m := plot.Mark{X: plot.ToFloats(shown)}
		if g.Count > 1 {
			m.Series = formatMemberName(g, members[i])
		}
		if action.Choices != nil && (g.Count == 1 || g.Count*action.Size <= maxBars) {
			m.Kind = plot.Bars
		}
		for _, k := range shown {
			m.Y = append(m.Y, values[i][k])
		}
		marks = append(marks, m)
	}
	if f.Panels = plot.SinglePanel(marks...); len(marks) < g.Count {
		f.Caption = plot.FormatInteger(len(marks)) + " evenly spaced members of the family. "
	}
	if len(shown) < action.Size {
		f.Caption += plot.FormatInteger(len(shown)) + " evenly spaced components."
	}
	return f
}
