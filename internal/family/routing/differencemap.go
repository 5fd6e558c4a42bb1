package routing

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/internal/output/plot"
)

// The colours of links that gained and lost flow, which differ without hue too.
const increaseColour, decreaseColour plot.Colour = 0xffd55e00, 0xff0072b2

// buildDifferenceMap shows which links gained and lost flow between two results.
func buildDifferenceMap(in plot.Input) []plot.Figure {
	const maxLinks, maxLabels = 6000, 30
	const minRelativeChange = 0.01 // of the largest change; a smaller one is drawn in grey
	flows, found := in.FindTable("flows", "from", "to", "flow"+plot.BeforeSuffix, "flow"+plot.AfterSuffix)
	if !found || !slices.Contains([]string{"from", "link"}, flows.Columns[0]) { // a sweep's keys come first
		return nil
	}
	geometry, changes := newMapGeometry(in, flows), flows.GetChanges("flow")
	nodes, roads, xs, ys := geometry.nodes, geometry.roads, geometry.xs, geometry.ys
	shown := plot.SampleIndices(len(roads), len(roads))
	slices.SortStableFunc(shown, func(i, j int) int { return cmp.Compare(math.Abs(changes[j]), math.Abs(changes[i])) })
	maxChange := math.Abs(changes[shown[0]])
	f := plot.Figure{
		Name: "map", Title: "Change in flow", EqualAspect: true, X: plot.Axis{Hidden: true}, Y: plot.Axis{Hidden: true}, Palette: []plot.Colour{increaseColour, decreaseColour},
		Caption: fmt.Sprintf("Wider links changed more, by up to %.6g, and grey ones by under 1%% of that. Traffic keeps to the right.", maxChange),
	}
	if geometry.isLaidOut {
		f.Caption += layoutCaption
	}
	if len(shown) > maxLinks {
		shown, f.Caption = shown[:maxLinks], f.Caption+" Only the "+plot.FormatCount(maxLinks, "link")+" that changed most are drawn."
	}
	marks := []plot.Mark{{Kind: plot.Links, Background: true}, {Kind: plot.Links, Series: "more flow"}, {Kind: plot.Links, Series: "less flow"}}
	for _, i := range slices.Backward(shown) {
		m := &marks[0]
		if changes[i] > minRelativeChange*maxChange {
			m = &marks[1]
		} else if changes[i] < -minRelativeChange*maxChange {
			m = &marks[2]
		}
		from, to := roads[i][0], roads[i][1]
		m.AddPoint(xs[from], ys[from])
		if m.ToX, m.ToY = append(m.ToX, xs[to]), append(m.ToY, ys[to]); !m.Background {
			m.Size = append(m.Size, math.Abs(changes[i]))
		}
	}
	if len(nodes) <= maxLabels {
		marks = append(marks, plot.Mark{Kind: plot.Nodes, Background: true, X: xs, Y: ys, Labels: nodes})
	}
	f.Panels = plot.SinglePanel(marks...)
	return []plot.Figure{f}
}
