package finite

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/solve/matrix"
)

// buildLogitPathFigure shows each player's probabilities along the principal branch of logit equilibria.
func buildLogitPathFigure(in plot.Input) []plot.Figure {
	const maxPlayers, maxActions = 6, 8
	path, found := in.FindTable(matrix.LogitPathTable, "lambda", "player", "action", "probability")
	if !found || slices.Max(path.GetNumbers("lambda")) == 0 {
		return nil
	}
	f := plot.Figure{
		Name: "logit-path", Title: "Logit equilibria", Caption: "The principal branch, which starts at uniform play for lambda 0.",
		X: plot.Axis{Label: "lambda", Scale: plot.Log}, Y: plot.ProbabilityAxis,
	}
	players, rowsByPlayer := path.GroupBy("player")
	isTruncated := len(players) > maxPlayers
	for i, rows := range rowsByPlayer[:min(len(players), maxPlayers)] {
		var lines []plot.Mark
		actions, rowsByAction := rows.GroupBy("action")
		for k, points := range rowsByAction { // a logarithmic axis omits the first point
			lines = append(lines, plot.Mark{Kind: plot.Line, Series: actions[k], X: points.GetNumbers("lambda")[1:], Y: points.GetNumbers("probability")[1:]})
		}
		if len(lines) > maxActions {
			slices.SortStableFunc(lines, func(a, b plot.Mark) int { return cmp.Compare(b.Y[len(b.Y)-1], a.Y[len(a.Y)-1]) })
			lines, isTruncated = lines[:maxActions], true
		}
		f.Panels = append(f.Panels, plot.Panel{Title: players[i], Marks: lines})
	}
	if isTruncated {
		f.Caption += fmt.Sprintf(" At most %d players are drawn, each with the %d actions that are most likely at the end.", maxPlayers, maxActions)
	}
	return []plot.Figure{f}
}
