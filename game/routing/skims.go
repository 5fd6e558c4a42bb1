package routing

import (
	"cmp"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/memory"
)

// WithSkims returns the game whose tables include the cost, time and length of the shortest route between all
// zones, or a [game.InputError].
func (g *Game) WithSkims() (*Game, error) {
	const maxRows, bytesPerRow = 1 << 24, 200
	rowCount := len(g.Classes) * len(g.zones) * len(g.zones)
	if rowCount > maxRows {
		return nil, game.NewInputError("game.skims", "%d classes times %d² zones is more than the limit of %d rows", len(g.Classes), len(g.zones), maxRows)
	}
	if err := memory.CheckAvailable(float64(bytesPerRow * rowCount)); err != nil {
		return nil, game.NewInputError("game.skims", "a table of %d rows %v", rowCount, err)
	}
	changed := *g
	changed.hasSkims = true
	return &changed, nil
}

func (g *Game) buildSkimTable(flows []float64) game.Table {
	t := game.Table{Name: "skims", Columns: g.insertClassHeading("from", "to", "cost", "travel_time", "length")}
	zones := slices.SortedFunc(slices.Values(g.zones), func(a, b zone) int { return cmp.Compare(a.id, b.id) })
	costs, buffer, finder := make([]float64, len(g.Arcs)), make([]float64, len(g.Arcs)), g.NewPathFinder(1)
	arcSums, nodeSums := make([]pathSums, len(g.Arcs)), make([]pathSums, g.NodeCount)
	g.computeCosts(costs, flows)
	for a, i := range g.linkOf {
		arcSums[a] = pathSums{g.computeTravelTime(a, flows[a]), g.links[i].Length, true}
	}
	for k := range g.Classes {
		finder.SetCosts(g.Classes[k].ApplyOffsets(buffer, costs))
		for _, from := range zones {
			paths := finder.FindPaths(0, from.exit, &TreeCache{})
			clear(nodeSums)
			for _, to := range zones {
				cost, sums := paths.Distance[to.entry], pathSums{time: math.Inf(1), length: math.Inf(1)}
				if !math.IsInf(cost, 1) {
					sums = g.sumAlongPath(to.entry, paths.ParentArc, arcSums, nodeSums)
				}
				if to != from {
					t.Rows = append(t.Rows, g.insertClassName(k, from.id, to.id, cost, sums.time, sums.length))
				}
			}
		}
	}
	return t
}

type pathSums struct {
	time, length float64
	isKnown      bool
}

// sumAlongPath returns the sum of arcSums along the tree's path to node, and caches it in nodeSums.
func (g *Game) sumAlongPath(node int32, parentArc []int32, arcSums, nodeSums []pathSums) pathSums {
	if arc := parentArc[node]; !nodeSums[node].isKnown && arc != NoArc {
		prefix := g.sumAlongPath(g.Arcs[arc].Tail, parentArc, arcSums, nodeSums)
		nodeSums[node] = pathSums{prefix.time + arcSums[arc].time, prefix.length + arcSums[arc].length, true}
	}
	return nodeSums[node]
}

// insertClassHeading returns columns, preceded by that of the class in a game with classes.
func (g *Game) insertClassHeading(columns ...string) []string {
	if g.hasClasses() {
		return slices.Insert(columns, 0, "class")
	}
	return columns
}

// insertClassName is [Game.insertClassHeading] for a row.
func (g *Game) insertClassName(class int, cells ...any) []any {
	if g.hasClasses() {
		return slices.Insert(cells, 0, any(g.Classes[class].name))
	}
	return cells
}
