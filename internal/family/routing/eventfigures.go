package routing

import (
	"slices"

	"example.com/settle.git/internal/output/plot"
)

func buildTimelineFigure(in plot.Input) []plot.Figure {
	timeline, found := in.FindTable("timeline", "round", "total_cost")
	phases, hasPhases := in.FindTable("recovery", "first_round", "rounds_to_recover")
	if !found || !hasPhases {
		return nil
	}
	const minRoundsShown = 50 // after the last change
	rounds, costs := timeline.GetNumbers("round"), timeline.GetNumbers("total_cost")
	last := len(phases.Rows) - 1
	// A recovery that has not happened takes infinitely long, and then no round is cut off.
	lastRound := phases.GetNumbers("first_round")[last] + max(3*phases.GetNumbers("rounds_to_recover")[last], minRoundsShown)
	if end := slices.IndexFunc(rounds, func(round float64) bool { return round > lastRound }); end >= 0 {
		rounds, costs = rounds[:end], costs[:end]
	}
	return []plot.Figure{{
		Name: "timeline", Title: "Total cost through the events", Caption: "The cost of all trips in each round of the first replicate.",
		X: plot.Axis{Label: "round"}, Y: plot.Axis{Label: "total cost"}, Panels: plot.SinglePanel(plot.Mark{Kind: plot.Line, X: rounds, Y: costs}),
	}}
}

// buildMapSeries draws the congestion before the first change, on its first round, and at some later rounds.
func buildMapSeries(in plot.Input) []plot.Figure {
	const maxPanels, maxPanelLinks = 6, 1500
	snapshots, found := in.FindTable("flows_by_round", "round", "from", "to", "flow", "cost")
	m, hasMap := newRoadMap(in)
	if !found || !hasMap {
		return nil
	}
	rounds, frames := snapshots.GroupBy("round")
	f := m.newFigure("map-by-round", "Congestion over time", maxPanelLinks)
	panelCount := min(len(frames), maxPanels)
	for panel := range panelCount {
		i := panel
		if panel > 1 {
			i = 1 + (panel-1)*(len(frames)-2)/(panelCount-2)
		}
		if len(frames[i].Rows) == len(m.roads) {
			f.Panels = append(f.Panels, plot.Panel{Title: "round " + rounds[i], Marks: m.buildMarks(frames[i], maxPanelLinks)[:1]})
		}
	}
	if f.Panels == nil {
		return nil
	}
	return []plot.Figure{f}
}
