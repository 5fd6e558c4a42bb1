package extensive

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game/extensive"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/internal/output/plot"
)

var figureBuilders = []plot.Builder{
	{Section: plot.SectionOverview, Build: buildTreeFigure},
	{Section: plot.SectionProfile, Build: buildInfosetHeatMaps},
}

var tableStyles = []plot.TableStyle{
	{Name: "infosets", Visibility: plot.PageOnly, ReplacesProfileFigures: true},
	{Name: "tree", Visibility: plot.FiguresOnly},
}

var metricDefinitions = metric.Definitions{
	{Name: extensive.NashConvMetric, Role: metric.Diagnostic, Description: "NashConv is the sum of the players' gains from best responses."},
	{Name: extensive.ExploitabilityMetric, Description: "Exploitability is the mean of the players' gains from best responses."},
}

// buildInfosetHeatMaps draws a figure for each player, since their infosets and actions differ.
func buildInfosetHeatMaps(in plot.Input) (figures []plot.Figure) {
	const maxPlayers, maxInfosets, maxActions = 6, 16, 30
	table, found := in.FindTable("infosets", "player", "infoset", "action", "probability", "reach")
	if !found {
		return nil
	}
	players, playerRows := table.GroupBy("player")
	for i, player := range players[:min(len(players), maxPlayers)] {
		names, infosets := playerRows[i].GroupBy("infoset")
		f := plot.Figure{Name: fmt.Sprint("infosets-", i+1), Title: "Strategy of " + player, Caption: "The probability of each action at each infoset.", ColourAxis: plot.ProbabilityAxis}
		shown := plot.SampleIndices(len(names), len(names))
		if len(shown) > maxInfosets {
			reach := make([]float64, len(infosets))
			for k, rows := range infosets {
				reach[k] = rows.GetNumbers("reach")[0]
			}
			slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(reach[b], reach[a]) })
			shown = slices.Sorted(slices.Values(shown[:maxInfosets]))
			f.Caption = fmt.Sprintf("The probability of each action at the %d of %d infosets that play reaches most often.", maxInfosets, len(names))
		}
		cells, actions := plot.Mark{Kind: plot.Cells}, []string(nil)
		for row, k := range shown {
			f.Y.Categories, actions = append(f.Y.Categories, names[k]), append(actions, infosets[k].GetStrings("action")...)
			cells.Y = append(cells.Y, slices.Repeat([]float64{float64(row)}, len(infosets[k].Rows))...)
			cells.Value = append(cells.Value, infosets[k].GetNumbers("probability")...)
		}
		if f.X.Categories, cells.X = plot.EncodeCategories(actions); len(f.X.Categories) <= maxActions {
			f.X.Label, f.Y.Label, f.Panels = "action", "infoset", plot.SinglePanel(plot.AddProbabilityLabels(cells))
			figures = append(figures, f)
		}
	}
	return figures
}

// treeLayout has the position of each node: the root on the left, and a row for each terminal node.
type treeLayout struct {
	parents      []int
	xs, ys       []float64
	terminalRows int
}

// layOutTree returns false unless parents, numbered from 1, describe a tree whose nodes follow their parents.
func layOutTree(parents []float64) (layout treeLayout, isValid bool) {
	count := len(parents)
	layout = treeLayout{parents: make([]int, count), xs: make([]float64, count), ys: make([]float64, count)}
	childCounts := make([]float64, count)
	for node := 1; node < count; node++ {
		if !(parents[node] >= 1 && parents[node] <= float64(node)) {
			return layout, false
		}
		parent := int(parents[node]) - 1
		layout.parents[node], layout.xs[node] = parent, layout.xs[parent]+1
		childCounts[parent]++
	}
	for node := count - 1; node > 0; node-- {
		if childCounts[node] == 0 {
			layout.ys[node] = float64(layout.terminalRows)
			layout.terminalRows++
		}
		layout.ys[layout.parents[node]] += layout.ys[node] / childCounts[layout.parents[node]]
	}
	return layout, count > 1
}

// The tree's figure is figureWidth units wide and at most as high. A unit is about one line of text.
const (
	figureWidth, maxTerminalRows = 32, 32
	maxRowSpacing                = 2.8
	payoffWidth                  = 6   // to the right of the deepest node
	characterWidth               = 0.5 // on average
	// In a tree with more than maxLabelledRows, the last branches are too close together for labels.
	maxLabelledRows = 16
	// fullBranchSize is the size of the widest link. Branches have their probabilities, and so stay thin.
	fullBranchSize = 1.7
)

// buildTreeFigure draws a small tree, with each branch as wide as its probability.
func buildTreeFigure(in plot.Input) []plot.Figure {
	const minReach = 1e-3 // below which a branch counts as off the path of play
	table, found := in.FindTable("tree", "parent", "action", "probability", "reach", "mover", "infoset", "payoffs")
	if !found {
		return nil
	}
	layout, isValid := layOutTree(table.GetNumbers("parent"))
	if !isValid || layout.terminalRows > maxTerminalRows {
		return nil
	}
	xs, ys := layout.xs, layout.ys
	floats.Scale((figureWidth-payoffWidth)/slices.Max(xs), xs)
	floats.Scale(min(figureWidth/float64(layout.terminalRows), maxRowSpacing), ys)
	onPath, nodes, texts := plot.Mark{Kind: plot.Links}, plot.Mark{Kind: plot.Nodes, Background: true}, plot.Mark{Kind: plot.Text, Background: true}
	offPath := plot.Mark{Kind: plot.Links, Background: true, X: []float64{0}, Y: ys[:1:1], ToX: []float64{0}, ToY: ys[:1:1], Size: []float64{fullBranchSize}}
	actions, payoffs, nodeLabels := table.GetStrings("action"), table.GetStrings("payoffs"), labelNodes(table)
	probabilities, reach := table.GetNumbers("probability"), table.GetNumbers("reach")
	for node, parent := range layout.parents {
		if payoffs[node] == "" {
			addLabel(&nodes, xs[node], ys[node], nodeLabels[node])
		} else {
			addLabel(&texts, xs[node]+min(characterWidth*float64(len(payoffs[node])+1)/2, payoffWidth), ys[node], payoffs[node])
		}
		if node == 0 {
			continue
		}
		branches := &onPath
		if reach[node] < minReach {
			branches = &offPath
		}
		branches.AddPoint(xs[parent], ys[parent])
		branches.ToX, branches.ToY, branches.Size = append(branches.ToX, xs[node]), append(branches.ToY, ys[node]), append(branches.Size, probabilities[node])
		if layout.terminalRows <= maxLabelledRows || payoffs[node] == "" {
			x, y := positionBranchLabel(xs[parent], ys[parent], xs[node], ys[node], actions[node])
			addLabel(&texts, x, y, actions[node])
		}
	}
	return []plot.Figure{{
		Name: "tree", Title: "The tree and its strategies", EqualAspect: true, Panels: plot.SinglePanel(offPath, onPath, nodes, texts),
		Caption: "A wider branch is a likelier action, and a grey one is off the path of play. A node has its player's number and a letter for its infoset, or is blank for chance.",
		X:       plot.Axis{Hidden: true, Include: []float64{figureWidth}}, Y: plot.Axis{Hidden: true},
	}}
}

func addLabel(m *plot.Mark, x, y float64, label string) {
	m.AddPoint(x, y)
	m.Labels = append(m.Labels, label)
}

// positionBranchLabel returns the centre of a label beside the middle of a branch: above one that rises, and below one
// that falls.
func positionBranchLabel(fromX, fromY, toX, toY float64, label string) (x, y float64) {
	const margin, halfHeight = 0.3, 0.5
	length := math.Hypot(toX-fromX, toY-fromY)
	cosine, sine := (toX-fromX)/length, math.Abs(toY-fromY)/length
	distance := margin + halfHeight*cosine + sine*min(characterWidth*float64(len(label)), payoffWidth)/2
	if toY < fromY {
		distance += margin // a link is offset to that side
	}
	return (fromX+toX)/2 - distance*sine, (fromY+toY)/2 + math.Copysign(distance*cosine, toY-fromY)
}

// labelNodes returns a label such as 2b for each node of a player, which the nodes of an infoset share.
func labelNodes(table plot.Frame) []string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	labels, names, infosets := make([]string, len(table.Rows)), table.GetStrings("infoset"), map[float64][]string{}
	for node, mover := range table.GetNumbers("mover") {
		if mover > 0 {
			if !slices.Contains(infosets[mover], names[node]) {
				infosets[mover] = append(infosets[mover], names[node])
			}
			labels[node] = fmt.Sprintf("%v%c", mover, letters[slices.Index(infosets[mover], names[node])%len(letters)])
		}
	}
	return labels
}
