package routing

import (
	"cmp"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/internal/output/plot"
)

var figureBuilders = []plot.Builder{
	{Section: plot.SectionOverview, Build: buildTimelineFigure},
	{Section: plot.SectionDetail, Build: buildMapSeries},
	{Section: plot.SectionDetail, Build: buildCongestionMap},
}

var tableStyles = []plot.TableStyle{
	{Name: "flows", MinorColumns: []string{"link_id"}},
	{Name: "links", Visibility: plot.FiguresOnly},
	{Name: "nodes", Visibility: plot.FiguresOnly},
	{Name: "timeline", Visibility: plot.PageOnly},
	{Name: "flows_by_round", Visibility: plot.PageOnly},
	{Name: "skims", Visibility: plot.PageOnly},
	{Name: "select_link_flows", Visibility: plot.PageOnly},
	{Name: "select_link_trips", Visibility: plot.PageOnly},
	{Name: "routes", Visibility: plot.PageOnly},
}

var metricDefinitions = metric.Definitions{
	{Name: routing.BeckmannMetric, Role: metric.Diagnostic},
	{Name: routing.PeakCostMetric, IsFinalOnly: true},
	{Name: routing.RecoveryMetric, IsFinalOnly: true},
}

var gapMeasures = map[string]string{game.RelativeMeasure: "the share of the total cost that best routes would save"}

const layoutCaption = " The layout follows the links alone; game.nodes gives true coordinates."

// mapGeometry has the positions of a network's nodes and links.
type mapGeometry struct {
	nodes     []string
	roads     [][2]int // indices in nodes
	xs, ys    []float64
	isLaidOut bool // the nodes have no coordinates of their own
}

// newMapGeometry returns the geometry of links, which has the columns from and to.
func newMapGeometry(in plot.Input, links plot.Frame) mapGeometry {
	nodes, ends := plot.EncodeCategories(slices.Concat(links.GetStrings("from"), links.GetStrings("to")))
	m := mapGeometry{nodes: nodes, roads: make([][2]int, len(links.Rows))}
	for i := range m.roads {
		m.roads[i] = [2]int{int(ends[i]), int(ends[len(m.roads)+i])}
	}
	m.xs, m.ys = readNodeCoordinates(in, nodes)
	if m.isLaidOut = m.xs == nil; m.isLaidOut {
		m.xs, m.ys = layOutGraph(len(nodes), m.roads)
	}
	return m
}

// roadMap is what a map of congestion needs.
type roadMap struct {
	mapGeometry
	flows     plot.Frame // the final ones
	freeCosts []float64
}

func newRoadMap(in plot.Input) (m roadMap, found bool) {
	flows, hasFlows := in.FindTable("flows", "from", "to", "flow", "cost")
	links, found := in.FindTable("links", "free_flow_cost")
	if !hasFlows || !found || len(links.Rows) != len(flows.Rows) {
		return m, false
	}
	return roadMap{newMapGeometry(in, flows), flows, links.GetNumbers("free_flow_cost")}, true
}

// newFigure returns a map without panels.
func (m roadMap) newFigure(name, title string, maxLinks int) plot.Figure {
	f := plot.Figure{
		Name: name, Title: title, Caption: "Wider links carry more flow, and traffic keeps to the right.", EqualAspect: true,
		X: plot.Axis{Hidden: true}, Y: plot.Axis{Hidden: true}, ColourAxis: plot.Axis{Label: "share of cost due to congestion", Include: []float64{0, 0.1}},
	}
	if m.isLaidOut {
		f.Caption += layoutCaption
	}
	if len(m.roads) > maxLinks {
		f.Caption += " Only the busiest " + plot.FormatCount(maxLinks, "link") + " are drawn."
	}
	return f
}

// buildMarks returns the open links at flows, and then the labels of a small network's nodes.
func (m roadMap) buildMarks(flows plot.Frame, maxLinks int) []plot.Mark {
	const maxLabels = 30
	flow, cost := flows.GetNumbers("flow"), flows.GetNumbers("cost")
	shown := plot.SampleIndices(len(m.roads), len(m.roads))
	if len(shown) > maxLinks {
		slices.SortStableFunc(shown, func(i, j int) int { return cmp.Compare(flow[j], flow[i]) })
		shown = shown[:maxLinks]
	}
	links := plot.Mark{Kind: plot.Links}
	for _, i := range shown {
		if from, to := m.roads[i][0], m.roads[i][1]; !math.IsInf(cost[i], 1) {
			links.AddPoint(m.xs[from], m.ys[from])
			links.ToX, links.ToY, links.Size = append(links.ToX, m.xs[to]), append(links.ToY, m.ys[to]), append(links.Size, flow[i])
			links.Value = append(links.Value, (cost[i]-m.freeCosts[i])/cmp.Or(cost[i], 1))
		}
	}
	if len(m.nodes) > maxLabels {
		return []plot.Mark{links}
	}
	return []plot.Mark{links, {Kind: plot.Nodes, Background: true, X: m.xs, Y: m.ys, Labels: m.nodes}}
}

func buildCongestionMap(in plot.Input) []plot.Figure {
	const maxLinks = 6000
	m, found := newRoadMap(in)
	if !found {
		return nil
	}
	f := m.newFigure("map", "Congestion", maxLinks)
	f.Panels = plot.SinglePanel(m.buildMarks(m.flows, maxLinks)...)
	return []plot.Figure{f}
}

// readNodeCoordinates returns the coordinates of nodes, with NaN for an unlisted node, or nil if there is
// no nodes table.
func readNodeCoordinates(in plot.Input, nodes []string) (xs, ys []float64) {
	known, found := in.FindTable("nodes", "node", "x", "y")
	if !found {
		return nil, nil
	}
	_, positions := plot.EncodeCategories(slices.Concat(nodes, known.GetStrings("node")))
	xs, ys = slices.Repeat([]float64{math.NaN()}, len(nodes)), slices.Repeat([]float64{math.NaN()}, len(nodes))
	x, y := known.GetNumbers("x"), known.GetNumbers("y")
	for row, index := range positions[len(nodes):] {
		if node := int(index); node < len(nodes) {
			xs[node], ys[node] = x[row], y[row]
		}
	}
	return xs, ys
}
