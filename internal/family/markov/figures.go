package markov

import (
	"math"
	"slices"

	"example.com/settle.git/game/markov"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/internal/output/plot"
)

var metricDefinitions = metric.Definitions{
	{Name: markov.PathGapMetric, Description: "The path gap is the maximum gain of one player from deviating, over the states that play keeps visiting."},
	{Name: markov.CycleLengthMetric, Role: metric.Secondary, Description: "The cycle length counts the states that play keeps visiting."},
	{Name: markov.DeterrenceMetric, Description: "Deterrence is the share of the periods in which a one-period deviation to the static best response does not pay."},
	{Name: markov.ProfitGainMetric, Description: "The profit gain is 0 at the competitive reward and 1 at the collusive one."},
}

var figureBuilders = []plot.Builder{
	{Section: plot.SectionOverview, Build: buildImpulseFigures},
	{Section: plot.SectionDetail, Build: buildPolicyHeatMaps},
	{Section: plot.SectionDetail, Build: buildStateValueFigures},
}

var tableStyles = []plot.TableStyle{
	{Name: "policies", Visibility: plot.PageOnly, ReplacesProfileFigures: true},
	{Name: "q_values", Visibility: plot.PageOnly},
	{Name: "impulse", Visibility: plot.PageOnly, HidesProfile: true},
}

const maxStates, maxPlayers = 60, 6

func buildImpulseFigures(in plot.Input) []plot.Figure {
	const maxSeries = 8
	impulse, found := in.FindTable("impulse", "period")
	if !found {
		return nil
	}
	var marks []plot.Mark
	for _, column := range impulse.Columns[1:min(len(impulse.Columns), 1+maxSeries)] {
		marks = append(marks, plot.Mark{Kind: plot.Line, Dotted: true, Series: column, X: impulse.GetNumbers("period"), Y: impulse.GetNumbers(column)})
	}
	return []plot.Figure{{
		Name: "impulse", Title: "Response to a deviation", X: plot.Axis{Label: "period"}, Y: plot.Axis{Label: "mean action"}, Panels: plot.SinglePanel(marks...),
		Caption: "In period 1 the first player is forced to take its static best response. Means over the limit cycle and the replicates.",
	}}
}

func buildPolicyHeatMaps(in plot.Input) []plot.Figure {
	const maxActions = 30
	policies, found := in.FindTable("policies", "player", "state", "action", "probability")
	if !found {
		return nil
	}
	states, ys := plot.EncodeCategories(policies.GetStrings("state"))
	actions, xs := plot.EncodeCategories(policies.GetStrings("action"))
	players, panels := plot.EncodeCategories(policies.GetStrings("player"))
	if len(actions) > maxActions {
		return nil
	}
	f := plot.Figure{Name: "policies", Title: "Policies", Caption: "The probability of each action in each state.", ColourAxis: plot.ProbabilityAxis}
	if len(states) > maxStates {
		states, f.Caption = states[:maxStates], "The probability of each action in the first "+plot.FormatCount(maxStates, "state")+"."
	}
	f.X, f.Y = plot.Axis{Label: "action", Categories: actions}, plot.Axis{Label: "state", Categories: states}
	probabilities := policies.GetNumbers("probability")
	for panel, player := range players[:min(len(players), maxPlayers)] {
		cells := plot.Mark{Kind: plot.Cells}
		for i, probability := range probabilities {
			if int(panels[i]) == panel && ys[i] < maxStates {
				cells.AddPoint(xs[i], ys[i])
				cells.Value = append(cells.Value, probability)
			}
		}
		f.Panels = append(f.Panels, plot.Panel{Title: player, Marks: []plot.Mark{plot.AddProbabilityLabels(cells)}})
	}
	return []plot.Figure{f}
}

func buildStateValueFigures(in plot.Input) []plot.Figure {
	values, found := in.FindTable("values", "player", "state", "value")
	if !found {
		return nil
	}
	players, parts := values.GroupBy("player")
	states := parts[0].GetStrings("state")
	if len(states) < 2 {
		return nil
	}
	f := plot.Figure{Name: "values", Title: "Values", Caption: "What each player expects from each state on.", Y: plot.Axis{Label: "value"}}
	if len(states) > maxStates {
		states, f.Caption = states[:maxStates], "What each player expects from each of the first "+plot.FormatCount(maxStates, "state")+" on."
	}
	var marks []plot.Mark
	for i, player := range players[:min(len(players), maxPlayers)] {
		ys := slices.Concat(parts[i].GetNumbers("value"), slices.Repeat([]float64{math.NaN()}, len(states)))
		marks = append(marks, plot.Mark{Kind: plot.Points, Series: player, X: plot.ToFloats(plot.SampleIndices(len(states), len(states))), Y: ys[:len(states)]})
	}
	f.X, f.Panels = plot.Axis{Label: "state", Categories: states}, plot.SinglePanel(marks...)
	return []plot.Figure{f}
}
