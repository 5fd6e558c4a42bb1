package report

import (
	"slices"
	"strings"

	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/rundata"
)

var roundAxis = plot.Axis{Label: "round", Scale: plot.Log, Include: []float64{10}}

// buildConvergenceFigures draws the metrics against the round, the gap first, and then the first actions.
func buildConvergenceFigures(run *results.Run) (all []plot.Figure) {
	const maxFigures = 8
	if run == nil || run.Rounds < 2 {
		return nil
	}
	for _, request := range groupRelatedMetrics(run.MetricNames) {
		if len(all) == maxFigures {
			break
		}
		if f, err := buildRunChart(run, request); err == nil && (all == nil || hasVaryingValues(f)) {
			all = append(all, f)
		}
	}
	if path := run.Path; len(path.Names) > 0 && len(path.Rounds) > 1 {
		var lines []plot.Mark
		for i, name := range path.Names {
			if !strings.HasSuffix(name, rundata.LastPlaySuffix) {
				lines = append(lines, plot.Mark{Series: name, X: plot.ToFloats(path.Rounds), Y: path.Column(i)})
			}
		}
		all = append(all, plot.Figure{
			Name: "actions", Title: "Actions", X: roundAxis, Y: plot.Axis{Label: "action"}, Panels: plot.SinglePanel(lines...),
			Caption: "The first entries of the profile, in the first replicate.",
		})
	}
	return all
}

// groupRelatedMetrics returns a request for each distinct [metric.Definition.Figure] of metrics. For example,
// mean_cost and late_cost share the figure of cost.
func groupRelatedMetrics(metrics []string) (figures []spec.Figure) {
	for _, name := range metrics {
		d := metricDefinitions.Get(name)
		if d.IsFinalOnly {
			continue
		}
		i := slices.IndexFunc(figures, func(f spec.Figure) bool { return f.Name == d.Figure })
		if i < 0 {
			figures = append(figures, spec.Figure{Name: d.Figure, Metrics: []string{name}})
			continue
		}
		f := &figures[i]
		f.Metrics, f.Title, f.YAxis.Label = append(f.Metrics, name), capitalize(formatSnakeCaseAsWords(d.Figure)), formatSnakeCaseAsWords(d.AxisLabel)
	}
	return figures
}

func hasVaryingValues(f plot.Figure) bool {
	return slices.ContainsFunc(f.Panels[0].Marks, func(m plot.Mark) bool {
		values := slices.Concat(m.Y, m.Low, m.High)
		return len(values) > 0 && slices.Max(values) != slices.Min(values)
	})
}

// formatSnakeCaseAsWords converts a snake_case name to words.
func formatSnakeCaseAsWords(metricName string) string {
	words := strings.Split(metricName, "_")
	for i, word := range words {
		if word == "ce" || word == "cce" {
			words[i] = strings.ToUpper(word)
		}
	}
	return strings.Join(words, " ")
}
