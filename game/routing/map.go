package routing

import (
	"math"
	"strings"
	"unicode"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
)

// NodeCoordinates is the position of a node on a map.
type NodeCoordinates struct {
	Node int
	X, Y float64
}

// ReadCoordinates parses data as a TNTP node file, whose first line may be a header. file is the name used in
// errors.
func ReadCoordinates(file string, data []byte) (coordinates []NodeCoordinates, err error) {
	r, lines, hasHeader := newTNTPReader(file), map[int]int{}, false
	r.forEachRow(data, func(row string) {
		fields := strings.Fields(strings.TrimRight(row, "; \t"))
		switch {
		case !hasHeader && coordinates == nil && strings.IndexFunc(row, unicode.IsLetter) == 0:
			hasHeader = true
		case len(fields) != 3:
			r.recordError("a node needs its number, x and y, with spaces or tabs between them; start comments with ~")
		default:
			point := NodeCoordinates{r.parseNodeID("node", fields[0]), r.parseNumber("x", fields[1]), r.parseNumber("y", fields[2])}
			if math.IsInf(point.X, 0) || math.IsInf(point.Y, 0) {
				r.recordError("the node's x and y must be finite")
			} else if lines[point.Node] > 0 {
				r.recordError("node %d is on line %d too", point.Node, lines[point.Node])
			}
			coordinates, lines[point.Node] = append(coordinates, point), r.Line
		}
	})
	if r.err == nil && coordinates == nil {
		return nil, source.Position{File: file}.Errorf("the file has no nodes")
	}
	return coordinates, r.err
}

// BuildMapTables returns the tables that a map needs in addition to the flows: each link's free-flow cost, in the network's
// order, and the node coordinates if they are known.
func (g *Game) BuildMapTables() []game.Table {
	links := game.Table{Name: "links", Columns: []string{"from", "to", "free_flow_cost"}, Rows: make([][]any, len(g.links))}
	for i, l := range g.links {
		links.Rows[i] = []any{l.From, l.To, math.Inf(1)}
	}
	for a, i := range g.linkOf {
		links.Rows[i][2] = g.travelCosts[a].Cost(0)
	}
	if g.coordinates == nil {
		return []game.Table{links}
	}
	nodes := game.Table{Name: "nodes", Columns: []string{"node", "x", "y"}}
	for _, point := range g.coordinates {
		nodes.Rows = append(nodes.Rows, []any{point.Node, point.X, point.Y})
	}
	return []game.Table{links, nodes}
}

// BuildMapTables returns [Game.BuildMapTables] of the underlying network.
func (g *Atomic) BuildMapTables() []game.Table { return g.network.BuildMapTables() }
