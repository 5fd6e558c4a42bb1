package formula

import (
	"slices"

	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/output/plot"
)

var figureBuilders = []plot.Builder{{Section: plot.SectionOverview, Build: buildResponseCurveFigures}}

var tableStyles = []plot.TableStyle{
	{Name: formula.StrategyTable},
	{Name: formula.ResponseCurveTable, Visibility: plot.FiguresOnly, ReplacesProfileFigures: true, HidesProfile: true},
}

// buildResponseCurveFigures plots each action against each private value, as a bid function is.
func buildResponseCurveFigures(in plot.Input) (figures []plot.Figure) {
	const maxFigures = 6
	curves, found := in.FindTable(formula.ResponseCurveTable, "group", "player", "private", "action", "value", "mean", "low", "high")
	if !found {
		return nil
	}
	actions, byAction := curves.GroupBy("action")
	for i, action := range actions {
		privateValues, byPrivateValue := byAction[i].GroupBy("private")
		for j, private := range privateValues {
			figures = append(figures, plot.Figure{
				Name: "strategy-" + action + "-" + private, Title: "Strategies: " + action + " by " + private,
				Caption: "Each type's mean action, in a band from the 10% to the 90% quantile of its mixed strategy. Players with equal strategies share a line.",
				X:       plot.Axis{Label: private}, Y: plot.Axis{Label: action}, Panels: plot.SinglePanel(buildCurveMarks(byPrivateValue[j])...),
			})
		}
	}
	return figures[:min(len(figures), maxFigures)]
}

// buildCurveMarks returns a line for each player, or one for a group whose players have the same.
func buildCurveMarks(curves plot.Frame) (marks []plot.Mark) {
	const maxLines, maxDottedPoints = 8, 12
	groups, byGroup := curves.GroupBy("group")
	for i, group := range groups {
		var lines []plot.Mark
		players, byPlayer := byGroup[i].GroupBy("player")
		for j, f := range byPlayer {
			lines = append(lines, plot.Mark{
				Series: players[j], X: f.GetNumbers("value"), Y: f.GetNumbers("mean"), Low: f.GetNumbers("low"), High: f.GetNumbers("high"), Dotted: len(f.Rows) <= maxDottedPoints,
			})
		}
		if !slices.ContainsFunc(lines, func(m plot.Mark) bool { return !slices.Equal(m.X, lines[0].X) || !slices.Equal(m.Y, lines[0].Y) }) {
			lines, lines[0].Series = lines[:1], group
		}
		marks = append(marks, lines...)
	}
	return marks[:min(len(marks), maxLines)]
}
