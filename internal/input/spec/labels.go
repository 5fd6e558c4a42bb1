package spec

import (
	"maps"
	"slices"

	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// PlayerKeys has one or more lists with a name for each player, against which a file's labels are matched.
type PlayerKeys [][]string

// playerTable is the table of a player group, with a row for each player.
type playerTable struct {
	*table.Columns
	keys PlayerKeys
}

// newPlayerTable finds the columns that may identify the players: those headed name, id or player, and then
// the first column of text.
func newPlayerTable(columns *table.Columns) playerTable {
	t := playerTable{Columns: columns}
	for _, heading := range []string{"name", "id", "player"} {
		if column, err := columns.Column(heading); err == nil {
			t.keys = append(t.keys, column.Texts())
		}
	}
	for _, column := range columns.UnreadColumns() {
		if !column.HasNumbers() && t.keys == nil {
			t.keys = append(t.keys, column.Texts())
		}
	}
	return t
}

// rejectShadowedColumns returns an error for an unused numeric column whose name is a misspelling of one of params,
// which formulas would read instead.
func (t playerTable) rejectShadowedColumns(params []formula.Param) error {
	for _, column := range t.UnreadColumns() {
		for _, param := range params {
			if name := param.Name.Source; column.HasNumbers() && len(name) > 1 && source.IsMisspelling(column.Name, name) {
				return t.Errorf("no formula uses the column %s; did you mean %q? Rename it, or delete it if it is something else", source.QuoteTruncated(column.Name), name)
			}
		}
	}
	return nil
}

// listPlayerKeys returns the names of all the game's players, or nil if a group has no names.
func (d *Document) listPlayerKeys() PlayerKeys {
	if d.Game == nil {
		return nil
	}
	var names []string
	for _, group := range d.Game.Groups() {
		switch keys := d.playerTables[group.Name].keys; {
		case keys != nil && len(keys[0]) == group.Players:
			names = append(names, keys[0]...)
		case group.Players == 1:
			names = append(names, group.Name)
		default:
			return nil
		}
	}
	return PlayerKeys{names}
}

// ReadPlayerRows is [Node.ReadRows] for a row for each player, or for one row with a column for each.
func (n Node) ReadPlayerRows(keys PlayerKeys) [][]float64 {
	return n.readRecords(table.ByName, func(m *table.Matrix) error {
		if m.Rows == 1 && m.Columns > 1 {
			return n.alignLabels(m.AlignColumns, m.ColumnLabels, keys, m)
		}
		return n.alignLabels(m.AlignRows, m.RowLabels, keys, m)
	})
}

// ReadPlayerSeries is [Node.ReadRows] for a row for each round, with one column or one for each player.
func (n Node) ReadPlayerSeries(index table.IndexDetection, keys PlayerKeys) [][]float64 {
	return n.readRecords(index, func(m *table.Matrix) error {
		if err := n.alignLabels(m.AlignColumns, m.ColumnLabels, keys, m); err != nil {
			return err
		}
		return m.AlignRows(nil)
	})
}

func (n Node) readRecords(index table.IndexDetection, align func(*table.Matrix) error) [][]float64 {
	return n.ReadRowsWith(func(s *table.Sheet) (*table.Matrix, error) {
		m, err := s.ReadRecords(index)
		if err != nil {
			return nil, err
		}
		return m, align(m)
	})
}

// A labelledFile is a file whose labels were matched against no names.
type labelledFile struct {
	key    string // in the experiment
	labels []string
}

// alignLabels calls align with keys. If keys is nil, rows are matched by position, so it rejects labels that are a
// permutation of those of an earlier file.
func (n Node) alignLabels(align func(keys [][]string) error, labels []string, keys PlayerKeys, m *table.Matrix) error {
	if keys == nil && len(labels) > 1 {
		for _, earlier := range n.doc.labelledFiles {
			if table.IsReordered(labels, earlier.labels) {
				return m.Cell(0, 0).Errorf("the labels (%s) are those of %s in another order; sort them alike", source.FormatList(labels), earlier.key)
			}
		}
		n.doc.labelledFiles = append(slices.Clip(n.doc.labelledFiles), labelledFile{n.path, labels})
	}
	return align(keys)
}

// RegisterPlayerTable records the table of the player group of that name, and returns its players' names.
func (d *Document) RegisterPlayerTable(group string, columns *table.Columns) PlayerKeys {
	players := newPlayerTable(columns)
	tables := map[string]playerTable{group: players}
	maps.Copy(tables, d.playerTables) // forks share the map
	d.playerTables = tables
	return players.keys
}

// RejectShadowedColumns records an error if a registered table has an unused numeric column whose name
// is a misspelling of one of params.
func (d *Document) RejectShadowedColumns(params []formula.Param) {
	for _, group := range listSortedKeys(d.playerTables) {
		d.Root().RecordError(d.playerTables[group].rejectShadowedColumns(params))
	}
}
