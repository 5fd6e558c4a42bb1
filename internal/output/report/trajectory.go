package report

import (
	"math"
	"slices"
	"strings"

	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/rundata"
)

const averagePlay = "average play"

// findPathSeries returns the first column and the name of each kind of play in a row of the path.
func (in figureInput) findPathSeries() (starts []int, names []string) {
	if in.run == nil || len(in.run.Path.Rounds) < 2 {
		return nil, nil
	}
	if last := slices.IndexFunc(in.run.Path.Names, func(name string) bool { return strings.HasSuffix(name, rundata.LastPlaySuffix) }); 2*last == len(in.run.Path.Names) {
		return []int{last, 0}, []string{"last play", averagePlay}
	}
	return []int{0}, []string{map[bool]string{true: averagePlay, false: "play"}[in.run.ProfileIs == "average"]}
}

// buildPathMarks draws a path. Non-consecutive rounds are connected only if they are close, since a
// straight line would cut across a cycle.
func buildPathMarks(series string, rounds []int, xs, ys []float64) []plot.Mark {
	const maxRelativeJump = 0.15
	width, height := slices.Max(xs)-slices.Min(xs), slices.Max(ys)-slices.Min(ys)
	line, dots := plot.Mark{Series: series}, plot.Mark{Kind: plot.Points, Series: series}
	isConnected := func(i int) bool {
		return i > 0 && i < len(xs) && (rounds[i] == rounds[i-1]+1 || math.Abs(xs[i]-xs[i-1]) <= maxRelativeJump*width && math.Abs(ys[i]-ys[i-1]) <= maxRelativeJump*height)
	}
	for i := range xs {
		switch {
		case !isConnected(i) && !isConnected(i+1):
			dots.AddPoint(xs[i], ys[i])
			continue
		case !isConnected(i) && i > 0:
			line.AddPoint(math.NaN(), math.NaN())
		}
		line.AddPoint(xs[i], ys[i])
	}
	line.Thin, dots.Thin = series != averagePlay, true
	return []plot.Mark{line, dots}
}

// buildTrajectoryMarks draws each kind of play, its first and last points, and a solution's equilibria.
// project maps the entries of a profile to coordinates.
func (in figureInput) buildTrajectoryMarks(project func(entries []float64) (x, y float64)) (marks []plot.Mark) {
	starts, names := in.findPathSeries()
	var m plot.Mark
	for k, start := range starts {
		m = plot.Mark{}
		for row := range in.run.Path.Rounds {
			m.AddPoint(project(in.run.Path.Row(row)[start:]))
		}
		marks = append(marks, buildPathMarks(names[k], in.run.Path.Rounds, m.X, m.Y)...)
	}
	if last := len(m.X) - 1; last > 0 {
		marks = append(marks, plot.Mark{Kind: plot.Points, Series: "after round 1", X: m.X[:1], Y: m.Y[:1]},
			plot.Mark{Kind: plot.Points, Series: "end", X: m.X[last:], Y: m.Y[last:]})
	}
	if len(in.equilibria) > 0 {
		found := plot.Mark{Kind: plot.Points, Series: "equilibrium"}
		for _, profile := range in.equilibria {
			if entries := slices.Concat(profile[:min(len(profile), 8)]...); len(entries) >= min(in.countEntries(), 8) {
				found.AddPoint(project(entries))
			}
		}
		marks = append(marks, found)
	}
	return marks
}

// buildPhasePlane draws the path over the vector field, if the profile has two degrees of freedom.
func buildPhasePlane(in figureInput) []plot.Figure {
	labels, second := in.listEntryLabels(4), 1
	if players := in.ListFirstPlayers(3); len(players) == 2 && len(players[0].GetChoices()) == 2 && len(players[1].GetChoices()) == 2 {
		second = 2
	} else if in.countEntries() != 2 || len(players[0].GetChoices()) > 0 {
		return nil
	}
	if in.run != nil && len(in.run.Path.Names) < in.countEntries() {
		return nil
	}
	f := plot.Figure{Name: "trajectory", Title: "Trajectory", X: plot.Axis{Label: labels[0]}, Y: plot.Axis{Label: labels[second]}}
	marks := in.buildTrajectoryMarks(func(entries []float64) (x, y float64) { return entries[0], entries[second] })
	if in.run == nil {
		f.Title = "Vector field"
	} else {
		f.Caption = "The first replicate. "
	}
	if field, found := in.FindTable("field", "x", "y", "dx", "dy"); found {
		marks = slices.Insert(marks, 0, buildFieldArrows(field))
		f.Caption += "Arrows point the way that each reward rises, and are longer where it rises faster."
	} else if in.run == nil || marks == nil {
		return nil
	}
	f.Panels = plot.SinglePanel(marks...)
	return []plot.Figure{f}
}

// buildFieldArrows scales each gradient to fit its grid cell. Length grows as the square root of the
// magnitude, so that small gradients stay visible.
func buildFieldArrows(field plot.Frame) plot.Mark {
	xs, ys, dxs, dys := field.GetNumbers("x"), field.GetNumbers("y"), field.GetNumbers("dx"), field.GetNumbers("dy")
	width, height := slices.Max(xs)-slices.Min(xs), slices.Max(ys)-slices.Min(ys)
	magnitudes := make([]float64, len(xs))
	for i := range magnitudes {
		magnitudes[i] = math.Hypot(dxs[i]/width, dys[i]/height)
	}
	m, maxMagnitude := plot.Mark{Kind: plot.Arrows, Background: true}, slices.Max(magnitudes)
	for i, magnitude := range magnitudes {
		half := (0.12 + 0.33*math.Sqrt(magnitude/maxMagnitude)) / math.Sqrt(float64(len(xs))) / magnitude
		m.AddPoint(xs[i]-half*dxs[i], ys[i]-half*dys[i])
		m.ToX, m.ToY = append(m.ToX, xs[i]+half*dxs[i]), append(m.ToY, ys[i]+half*dys[i])
	}
	return m
}

// newSimplexFigure returns a figure for the views of [figureInput.listSimplexViews].
func newSimplexFigure() plot.Figure {
	return plot.Figure{
		Caption: "A corner is one choice taken for certain. ", EqualAspect: true,
		X: plot.Axis{Hidden: true, Include: []float64{-0.2, 1.2}}, Y: plot.Axis{Hidden: true},
	}
}

// listSimplexViews returns a view of each player who has three choices, among the first entryCount entries of the profile.
func (in figureInput) listSimplexViews(entryCount int) (views []view) {
	top, end := math.Sqrt(3)/2, 0
	for _, p := range in.ListFirstPlayers(entryCount) {
		first := end
		if end += p.ComponentCount(); len(p.GetChoices()) != 3 || end > entryCount {
			continue
		}
		views = append(views, view{p.Name, []plot.Mark{
			{Background: true, X: []float64{0, 1, 0.5, 0}, Y: []float64{0, 0, top, 0}},
			{Kind: plot.Text, Background: true, X: []float64{0, 1, 0.5}, Y: []float64{-0.05, -0.05, top + 0.05}, Labels: p.GetChoices()},
		}, func(probabilities []float64) (x, y float64) {
			return probabilities[first+1] + probabilities[first+2]/2, top * probabilities[first+2]
		}})
	}
	return views
}

// buildSimplexPaths draws the mixed strategies of the first players who have three choices.
func buildSimplexPaths(in figureInput) []plot.Figure {
	starts, _ := in.findPathSeries()
	if starts == nil {
		return nil
	}
	f := newSimplexFigure()
	f.Name, f.Title, f.Caption = "simplex", "Mixed strategies", "The first replicate. "+strings.TrimSpace(f.Caption)
	for _, v := range in.listSimplexViews(len(in.run.Path.Names) - starts[0]) {
		f.Panels = append(f.Panels, plot.Panel{Title: v.title, Marks: append(v.background, in.buildTrajectoryMarks(v.project)...)})
	}
	if f.Panels == nil {
		return nil
	}
	return []plot.Figure{f}
}
