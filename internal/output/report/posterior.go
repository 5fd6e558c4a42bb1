package report

import (
	"math"
	"slices"
	"strconv"

	"example.com/settle.git/internal/output/plot"
)

const maxPosteriorFigures = 4

func buildPosteriorFigures(in plot.Input) []plot.Figure {
	table, found := in.FindTable("posterior", "player", "choice", "mean", "low", "high", "truth")
	if !found {
		return nil
	}
	var all []plot.Figure
	players, parts := table.GroupBy("player")
	for i, part := range parts[:min(len(parts), maxPosteriorFigures)] {
		x, positions := buildChoiceAxis(part.GetStrings("choice"))
		kind := plot.Line
		if x.Categories != nil {
			kind = plot.Points
		}
		all = append(all, plot.Figure{
			Name: "posterior-" + strconv.Itoa(i+1), Title: "Payoff as modelled by " + players[i],
			Caption: "What each choice would have paid in the last round of the first replicate, with the model's 95% band.",
			X:       x, Y: plot.Axis{Label: "payoff"},
			Panels: plot.SinglePanel(
				plot.Mark{Kind: kind, Series: "posterior mean", X: positions, Y: part.GetNumbers("mean"), Low: part.GetNumbers("low"), High: part.GetNumbers("high")},
				plot.Mark{Kind: plot.Points, Series: "truth", Thin: true, X: positions, Y: part.GetNumbers("truth")},
			),
		})
	}
	return all
}

// buildContextPolicyFigures plots the first player's choices against a scalar context.
func buildContextPolicyFigures(in plot.Input) []plot.Figure {
	table, found := in.FindTable("policy", "context", "player", "choice", "share")
	if !found {
		return nil
	}
	players, parts := table.GroupBy("player")
	rows := parts[0]
	y, positions := buildChoiceAxis(rows.GetStrings("choice"))
	contexts := rows.GetNumbers("context")
	if y.Categories != nil || slices.ContainsFunc(contexts, math.IsNaN) {
		return nil
	}
	return []plot.Figure{{
		Name: "policy", Title: "Choices of " + players[0] + " in each context",
		Caption: "The size of a point is its share of that context's rounds, in the first replicate.",
		X:       plot.Axis{Label: "context"}, Y: y,
		Panels: plot.SinglePanel(plot.Mark{Kind: plot.Points, X: contexts, Y: positions, Size: rows.GetNumbers("share")}),
	}}
}

// buildChoiceAxis returns a numeric axis if all choice names are numbers, and otherwise a categorical one,
// with each choice's coordinate.
func buildChoiceAxis(choices []string) (plot.Axis, []float64) {
	positions := make([]float64, len(choices))
	for i, choice := range choices {
		var err error
		if positions[i], err = strconv.ParseFloat(choice, 64); err != nil {
			names, positions := plot.EncodeCategories(choices)
			return plot.Axis{Label: "choice", Categories: names}, positions
		}
	}
	return plot.Axis{Label: "choice"}, positions
}
