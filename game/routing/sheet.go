package routing

import (
	"slices"

	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

var (
	fromNames = []string{"from", "origin", "init_node", "from_node", "from_node_id", "tail", "a_node", "from_node_", "o_node_id", "o_zone_id", "orig_taz"}
	toNames   = []string{"to", "destination", "term_node", "to_node", "to_node_id", "head", "b_node", "d_node_id", "d_zone_id", "dest_taz"}
)

// linkFields are the columns of a link table other than its nodes. Those with keywords are optional.
var linkFields = []struct {
	table.Field
	getValue func(*Link) *float64
}{
	{table.Field{Names: []string{"capacity"}}, func(l *Link) *float64 { return &l.Capacity }},
	{table.Field{Names: []string{"time", "free_flow_time", "fft", "free_flow_travel_time"}}, func(l *Link) *float64 { return &l.FreeFlowTime }},
	{table.Field{Names: []string{"B", "alpha", "bpr_alpha"}}, func(l *Link) *float64 { return &l.B }},
	{table.Field{Names: []string{"power", "beta", "bpr_beta"}}, func(l *Link) *float64 { return &l.Power }},
	{table.Field{
		Names:    []string{"length", "distance", "link_length", "length_km", "length_m", "length_mi", "length_miles", "length_ft", "distance_km"},
		Keywords: []string{"length", "len", "distance", "dist"},
	}, func(l *Link) *float64 { return &l.Length }},
	{table.Field{
		Names:    []string{"toll", "tolls", "link_toll"},
		Keywords: []string{"toll", "tolls", "charge", "fee", "price"},
	}, func(l *Link) *float64 { return &l.Toll }},
}

// readNumbers reads the column with one of names, with or without a unit after it.
func readNumbers(t *table.Columns, names ...string) ([]float64, error) {
	column, err := t.Require(table.Field{Names: names})
	if err != nil {
		return nil, err
	}
	return column.ParseNumbers()
}

// IsSpreadsheet reports whether a file is read as a spreadsheet, and not as TNTP.
func IsSpreadsheet(file string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".xlsx", ".xlsm"}, source.Extension(file))
}

// csvHeader matches a first line with a comma that is no TNTP tag, comment, link or list of trips.
var csvHeader = lazyregexp.New(`^\s*(,|[\pL"][^\n:~]*,)`)

// hasCSVHeader recognises a spreadsheet that has no file name, such as one inline in an experiment.
func hasCSVHeader(data []byte) bool { return csvHeader().Match(data) }

// nodePair holds the two nodes and the line number of a table row.
type nodePair struct{ from, to, line int }

// readNodePairs reads the two columns of nodes.
func readNodePairs(file string, t *table.Columns) ([]nodePair, error) {
	from, err := t.ParseNumbers(fromNames[0], fromNames[1:]...)
	if err != nil {
		return nil, err
	}
	to, err := t.ParseNumbers(toNames[0], toNames[1:]...)
	if err != nil {
		return nil, err
	}
	pairs := make([]nodePair, t.Len())
	for row := range pairs {
		line := t.All()[0].PeekCell(row).Line()
		if !isNodeID(from[row]) || !isNodeID(to[row]) {
			return nil, source.Position{File: file, Line: line}.Errorf("node numbers must be non-negative integers, and this row has %g and %g", from[row], to[row])
		}
		pairs[row] = nodePair{int(from[row]), int(to[row]), line}
	}
	return pairs, nil
}

// readLinkSheet reads a table with a row for each link.
func readLinkSheet(file string, data []byte, options LinkOptions) (Network, error) {
	n := Network{File: file}
	t, err := readColumns(file, data)
	if err != nil {
		return n, err
	} else if isModelTable(t) {
		return readModelLinks(file, t, options)
	}
	pairs, err := readNodePairs(file, t)
	if err != nil {
		return n, err
	}
	for _, j := range pairs {
		n.Links = append(n.Links, Link{From: j.from, To: j.to, Line: j.line})
	}
	var missingFields []table.Field
	for _, known := range linkFields {
		find := t.Require
		if known.Keywords != nil {
			find = t.Find
		}
		column, err := find(known.Field)
		if err != nil {
			return n, err
		} else if column == nil {
			missingFields = append(missingFields, known.Field)
			continue
		}
		values, err := column.ParseNumbers()
		if err != nil {
			return n, err
		}
		for row, x := range values {
			*known.getValue(&n.Links[row]) = x
		}
	}
	n.Notices = t.Notices()
	return n, t.RejectSimilarColumns(missingFields...)
}

// readTripSheet reads a table with a row for each pair, or else a matrix.
func readTripSheet(file string, data []byte) (Demand, error) {
	d := Demand{File: file}
	sheet, err := table.Parse(file, data)
	if err != nil {
		return d, err
	}
	t, err := sheet.ReadColumns()
	if err != nil || !t.Has(fromNames...) || !t.Has(toNames...) {
		return readTripMatrix(file, sheet)
	}
	pairs, err := readNodePairs(file, t)
	if err != nil {
		return d, err
	}
	flows, err := t.Require(table.Field{Names: []string{"trips", "demand", "flow", "volume", "total"}})
	if err != nil {
		return d, err
	}
	d.ByZone = t.Has("o_zone_id", "orig_taz") && !t.Has("o_node_id", "from_node_id")
	for row, j := range pairs {
		if d.ByZone && flows.Cell(row).Text() == "" { // GMNS tools leave the pairs without trips empty
			continue
		}
		flow, err := flows.Cell(row).ParseNumber()
		if err != nil {
			return d, err
		}
		d.Trips = append(d.Trips, Trips{j.from, j.to, flow, j.line})
	}
	d.Notices = t.Notices()
	return d, nil
}

// readTripMatrix reads trips from the node of each row's label to that of each column's.
func readTripMatrix(file string, sheet *table.Sheet) (Demand, error) {
	d, r := Demand{File: file}, newTNTPReader(file)
	m, err := sheet.ReadMatrix()
	if err != nil {
		return d, err
	}
	if m.RowLabels == nil || m.ColumnLabels == nil {
		return d, r.Errorf(`trips need the columns from, to and trips; or a matrix with nodes as labels, and from\to in its corner`)
	}
	var destinations []int
	for _, label := range m.ColumnLabels {
		destinations = append(destinations, r.parseNodeID("destination", label))
	}
	for row, label := range m.RowLabels {
		r.Line = m.Cell(row, 0).Line()
		origin := r.parseNodeID("origin", label)
		for column, flow := range m.Values[row*m.Columns:][:m.Columns] {
			if flow != 0 {
				d.Trips = append(d.Trips, Trips{origin, destinations[column], flow, r.Line})
			}
		}
	}
	d.Notices = m.Notices()
	return d, r.err
}
