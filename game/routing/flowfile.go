package routing

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
	"example.com/settle.git/tape"
)

// flowRecord is one link's entry in a file of flows.
type flowRecord struct {
	key        linkKey
	line       int
	flow, cost float64 // cost is NaN if the file has none
	classFlows []float64
}

// linkKey names a link by its nodes or, if id is not empty, by its ID and direction.
type linkKey struct {
	Endpoints
	id         string
	isReversed bool
}

func (k linkKey) String() string {
	if k.id != "" {
		return "with the link_id " + source.QuoteTruncated(k.id) + " in that direction"
	}
	return fmt.Sprintf("from %d to %d", k.From, k.To)
}

func readTNTPFlows(file string, data []byte) (records []flowRecord, err error) {
	r, hasHeader := newTNTPReader(file), false
	r.forEachRow(data, func(row string) {
		fields := strings.FieldsFunc(row, func(c rune) bool { return unicode.IsSpace(c) || c == ';' || c == ':' })
		switch {
		case !hasHeader && records == nil && strings.IndexFunc(row, unicode.IsLetter) == 0:
			hasHeader = true
		case len(fields) != 3 && len(fields) != 4:
			r.recordError("a link needs its first node, second node, flow and optionally cost, with spaces or tabs between them")
		default:
			record := flowRecord{line: r.Line, cost: math.NaN()}
			record.key.Endpoints, record.flow = Endpoints{r.parseNodeID(linkColumns[0], fields[0]), r.parseNodeID(linkColumns[1], fields[1])}, r.parseNumber("flow", fields[2])
			if len(fields) == 4 {
				record.cost = r.parseNumber("cost", fields[3])
			}
			records = append(records, record)
		}
	})
	return records, r.err
}

// readFlowSheet reads a table of links by their nodes or their link_id. With the latter, the flows may have a column
// for each direction, as AequilibraE writes them.
func (g *Game) readFlowSheet(file string, data []byte) (records []flowRecord, err error) {
	t, err := readColumns(file, data)
	if err != nil {
		return nil, err
	}
	r, field := &rowReader{Columns: t}, table.Field{Names: []string{"flow", "volume", "vol", "link_flow", "link_volume", "pce_ab", "flow_ab", "volume_ab", "matrix_ab"}}
	flows, err := t.Require(field)
	if err != nil {
		return nil, err
	}
	var ids, reverseFlows *table.Column
	var pairs []nodePair
	if prefix, isDirectional := strings.CutSuffix(strings.ToLower(flows.Name), "_ab"); t.Has("link_id") && (isDirectional || !t.Has(fromNames...)) {
		ids, reverseFlows = r.findColumn("link_id"), r.findColumn(prefix+"_ba")
	} else if pairs, err = readNodePairs(file, t); err != nil {
		return nil, err
	}
	classColumns := g.findClassColumns(r)
	for row := 0; row < t.Len() && r.err == nil; row++ {
		record := flowRecord{line: flows.Cell(row).Line(), flow: r.readNumber(flows, row, 0), cost: math.NaN()}
		for _, column := range classColumns {
			record.classFlows = append(record.classFlows, r.readNumber(column, row, 0))
		}
		if ids == nil {
			record.key.Endpoints = Endpoints{pairs[row].from, pairs[row].to}
		} else {
			record.key.id = normalizeLinkID(ids.Cell(row).Text())
		}
		if records = append(records, record); reverseFlows != nil {
			records = append(records, flowRecord{key: linkKey{id: record.key.id, isReversed: true}, line: record.line, flow: r.readNumber(reverseFlows, row, 0), cost: math.NaN()})
		}
	}
	return records, r.err
}

// findClassColumns returns the column of each class's flow, or nil unless all have one.
func (g *Game) findClassColumns(r *rowReader) (columns []*table.Column) {
	for _, c := range g.Classes {
		columns = append(columns, r.findColumn(classFlowPrefix+c.name))
	}
	if slices.Contains(columns, nil) {
		return nil
	}
	return columns
}

// normalizeLinkID removes the decimals that some tools give an integer.
func normalizeLinkID(id string) string {
	if integer, decimals, _ := strings.Cut(id, "."); strings.Trim(decimals, "0") == "" {
		return integer
	}
	return id
}

// linkFlows holds a file's flows by arc.
type linkFlows struct {
	total, costs []float64
	byClass      [][]float64 // nil unless the file has them
}

// matchRecords assigns records to arcs. Parallel links take their records in order, and a link without one has no flow.
func (g *Game) matchRecords(file string, records []flowRecord) (f linkFlows, err error) {
	if len(records) == 0 {
		return f, source.Position{File: file}.Errorf("the file has no links")
	}
	arcOf, links := slices.Repeat([]int{NoArc}, len(g.links)), map[linkKey][]int{}
	for a, i := range g.linkOf {
		arcOf[i] = a
	}
	for i, l := range g.links {
		for _, key := range []linkKey{{Endpoints: Endpoints{l.From, l.To}}, {id: normalizeLinkID(l.ID), isReversed: l.IsReversed}} {
			if key.id != "" || key.Endpoints == (Endpoints{l.From, l.To}) {
				links[key] = append(links[key], arcOf[i])
			}
		}
	}
	f.total, f.costs = make([]float64, len(g.Arcs)), slices.Repeat([]float64{math.NaN()}, len(g.Arcs))
	for range records[0].classFlows {
		f.byClass = append(f.byClass, make([]float64, len(g.Arcs)))
	}
	for _, r := range records {
		position, arc := source.Position{File: file, Line: r.line}, NoArc
		arcs, isKnown := links[r.key]
		if len(arcs) > 0 {
			arc, links[r.key] = arcs[0], arcs[1:]
		}
		switch {
		case slices.ContainsFunc(append(r.classFlows, r.flow), func(x float64) bool { return !(x >= -flowPrecision && tape.IsFinite(x)) }):
			return f, position.Errorf("the flows on the link %s must be finite and 0 or more", r.key)
		case r.flow <= 0 && (arc == NoArc || g.isArcClosed(arc)):
			continue
		case !isKnown:
			return f, position.Errorf("the network has no link %s; links go one way", r.key)
		case len(arcs) == 0:
			return f, position.Errorf("the link %s is listed more often than the network has it", r.key)
		case arc == NoArc || g.isArcClosed(arc):
			return f, position.Errorf("the link %s is closed, and has a flow of %g", r.key, r.flow)
		}
		f.total[arc], f.costs[arc] = max(r.flow, 0), r.cost
		for k, flow := range r.classFlows {
			f.byClass[k][arc] = max(flow, 0)
		}
	}
	return f, nil
}
