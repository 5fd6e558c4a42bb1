package formula

import (
	"math"
	"slices"

	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/input/table"
)

// readNetwork reads an edge list or a matrix. names has the players' names from their table, or is nil.
func readNetwork(n spec.Node, players int, names []string) formula.Network {
	if n.ExpandShorthand("edges").Get("matrix").IsSet() {
		n.AllowKeys("matrix", "diagonal")
		return formula.Network{Links: readLinkMatrix(n.Get("matrix"), players, names), Diagonal: n.Get("diagonal").Formula()}
	}
	n.AllowKeys("edges", "first", "undirected", "diagonal", "matrix")
	edges := edgeList{network: n, players: players, names: names}
	links := edges.readLinks(n.Get("edges"))
	if n.GetOrDefault("undirected", "false").Bool() {
		for _, link := range links {
			if link.From != link.To {
				links = append(links, formula.Link{From: link.To, To: link.From, Weight: link.Weight})
			}
		}
	}
	return formula.Network{Links: links, Diagonal: n.Get("diagonal").Formula()}
}

func readLinkMatrix(n spec.Node, players int, names []string) (links []formula.Link) {
	rows := n.ReadRowsWith(func(s *table.Sheet) (*table.Matrix, error) {
		m, err := s.ReadMatrix()
		if err == nil && names != nil {
			if err = m.AlignColumns(spec.PlayerKeys{names}); err == nil {
				err = m.AlignRows(spec.PlayerKeys{names})
			}
		}
		if err == nil && table.IsReordered(m.RowLabels, m.ColumnLabels) {
			err = m.AlignColumns(spec.PlayerKeys{m.RowLabels})
		}
		return m, err
	})
	for to, row := range rows {
		if len(rows) != players || len(row) != players {
			n.Failf("has %d rows, one of them of %d numbers, and needs %d by %d for the players", len(rows), len(row), players, players)
			return nil
		}
		for from, weight := range row {
			if weight != 0 {
				links = append(links, formula.Link{From: int32(from), To: int32(to), Weight: weight})
			}
		}
	}
	return links
}

type edgeList struct {
	network spec.Node
	players int
	names   []string
}

func (e edgeList) readLinks(n spec.Node) []formula.Link {
	var endpoints [2][]float64
	var weights []float64
	var byName bool
	if n.IsList() {
		for i, row := range n.ReadRows() {
			if len(row) != 2 && len(row) != 3 {
				n.Items()[i].Failf("an edge is [from, to] or [from, to, weight]")
				return nil
			}
			endpoints[0], endpoints[1], weights = append(endpoints[0], row[0]), append(endpoints[1], row[1]), append(weights, append(row, 1)[2])
		}
	} else if columns := spec.ParseSheet(n, func(s *table.Sheet) (*table.Columns, error) { return s.ReadColumns("from", "to", "weight") }); !n.HasFailed() {
		endpoints, byName = e.readEndpoints(columns)
		if columns.Has("weight") || slices.ContainsFunc(columns.All()[min(2, len(columns.All())):], table.Column.HasNumbers) {
			var err error
			weights, err = columns.ParseNumbers("weight")
			n.RecordError(err)
		}
		n.AddNotices(columns.Notices())
	}
	first := 0.0
	if !byName && !n.HasFailed() {
		first = e.inferFirstIndex(slices.Concat(endpoints[0], endpoints[1]))
	}
	if n.HasFailed() {
		return nil
	}
	links := make([]formula.Link, len(endpoints[0]))
	for i := range links {
		if links[i] = (formula.Link{From: int32(endpoints[0][i] - first), To: int32(endpoints[1][i] - first), Weight: 1}); weights != nil {
			links[i].Weight = weights[i]
		}
	}
	return links
}

// readEndpoints reads the from and to columns. If they hold the players' names, it returns their row indices and
// byName is true.
func (e edgeList) readEndpoints(columns *table.Columns) (endpoints [2][]float64, byName bool) {
	index := map[string]float64{}
	for i, name := range e.names {
		index[name] = float64(i)
	}
	for side, headers := range [2][]string{{"from", "source"}, {"to", "target"}} {
		column, err := columns.Column(headers[0], headers[1])
		if !e.network.RecordError(err) {
			break
		}
		if side == 0 {
			_, named := index[column.Cell(0).Text()]
			byName = named && len(index) == len(e.names) && !e.network.Get("first").IsSet()
		}
		if !byName {
			endpoints[side], err = column.ParseNumbers()
			e.network.RecordError(err)
			continue
		}
		for row, name := range column.Texts() {
			position, known := index[name]
			if endpoints[side] = append(endpoints[side], position); !known && !e.network.HasFailed() {
				e.network.RecordError(column.Cell(row).Errorf("no player is named %s%s", source.QuoteTruncated(name), source.FormatSuggestion(name, e.names)))
			}
		}
	}
	return endpoints, byName
}

// inferFirstIndex returns the number of the first player, 0 or 1: the key first if it is set, or else inferred from
// numbers.
func (e edgeList) inferFirstIndex(numbers []float64) float64 {
	n, first := e.network, 0.0
	switch {
	case n.Get("first").IsSet():
		first = float64(n.Get("first").Integer(0, 1))
	case len(numbers) == 0 || slices.Min(numbers) == 0:
	case slices.Max(numbers) >= float64(e.players):
		first = 1
	default:
		n.Failf("the edges do not show whether the players count from 0 or from 1; say which, as in {edges: …, first: 1}")
	}
	for i, x := range numbers {
		if x != math.Floor(x) || x < first || x >= first+float64(e.players) {
			n.Failf("edge %d names player %v, and the players count from %v to %v", i%(len(numbers)/2)+1, x, first, first+float64(e.players-1))
		}
	}
	return first
}
