package results

import (
	"math"
	"slices"
	"strconv"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/plot"
)

// The tables that figures read, and that a comparison needs.
const (
	coordinateTable   = "nodes"
	privateValueTable = "response_curves" // its column private names the key columns of a Bayesian game's strategies
)

// A directory does not record which columns identify a row, so they are recognised by name.
var (
	// entityColumns identify a row alone if they come first. The columns that follow are then its attributes.
	entityColumns = []string{"plant", "load", "firm", "station", "node", "placement"}
	keyColumns    = []string{
		"player", "group", "class", "state", "infoset", "context", "action", "choice", "constraint", "lambda",
		"link", "from", "to", "origin", "destination", "pair", "nodes", "bus",
		"period", "round", "first_round", "episode", "step", "time", "car", "part",
	}
)

// selectKeyColumns returns the columns by which the rows of two versions of a table are matched.
func selectKeyColumns(before, after game.Table, sweptKeys []string, privateValues game.Table) []string {
	isCommon := func(name string) bool {
		return slices.Contains(before.Columns, name) && slices.Contains(after.Columns, name)
	}
	own := slices.DeleteFunc(slices.Clone(before.Columns), func(name string) bool { return !isCommon(name) || slices.Contains(sweptKeys, name) })
	var privateNames []string
	if frame := (plot.Frame{Table: privateValues}); frame.HasColumn("private") {
		privateNames, _ = plot.EncodeCategories(frame.GetStrings("private"))
	}
	keys := slices.DeleteFunc(slices.Clone(sweptKeys), func(name string) bool { return !isCommon(name) })
	for i, name := range own {
		switch {
		case before.Name == "joint": // it has a column for each player
			if name != "probability" {
				keys = append(keys, name)
			}
		case i == 0 && slices.Contains(entityColumns, name):
			return append(keys, name)
		case slices.Contains(keyColumns, name) || slices.Contains(privateNames, name) || i == 0 && !hasNumber(before, slices.Index(before.Columns, name)):
			keys = append(keys, name)
		}
	}
	return keys
}

func hasNumber(t game.Table, column int) bool {
	return slices.ContainsFunc(t.Rows, func(row []any) bool { return !math.IsNaN(plot.ToNumber(row[column])) })
}

// TableChange summarises the differences in one table.
type TableChange struct {
	Name string `json:"name"`
	// Keys lists the columns by which rows were matched. Rows with equal keys are matched in order.
	Keys            []string `json:"keys"`
	RowCount        int      `json:"rows"`
	ChangedRowCount int      `json:"changed"`
	RemovedRowCount int      `json:"removed"`
	AddedRowCount   int      `json:"added"`
	// MaxChanges has the largest absolute change of each numeric column, in column order.
	MaxChanges       []ColumnChange `json:"max_changes"`
	UnmatchedColumns []string       `json:"unmatched_columns,omitempty"`
}

// ColumnChange is the largest absolute change in a column.
type ColumnChange struct {
	Column string `json:"column"`
	Change Number `json:"change"`
}

// A tablePair is the two versions of a table.
type tablePair struct {
	before, after game.Table
	keys          []columnPair
}

// A columnPair has the index of a column in each version.
type columnPair struct {
	name          string
	before, after int
}

// A rowPair has the two versions of a row. One is nil if the row was added or removed.
type rowPair struct{ before, after []any }

func newTablePair(before, after game.Table, keys []string) tablePair {
	p := tablePair{before: before, after: after}
	for _, name := range keys {
		p.keys = append(p.keys, p.findColumn(name))
	}
	return p
}

func (p tablePair) findColumn(name string) columnPair {
	return columnPair{name, slices.Index(p.before.Columns, name), slices.Index(p.after.Columns, name)}
}

func (c columnPair) getCells(rows rowPair) (before, after any) {
	if rows.before != nil {
		before = rows.before[c.before]
	}
	if rows.after != nil {
		after = rows.after[c.after]
	}
	return before, after
}

func (c columnPair) getNumbers(rows rowPair) (before, after float64) {
	beforeCell, afterCell := c.getCells(rows)
	return plot.ToNumber(beforeCell), plot.ToNumber(afterCell)
}

func (p tablePair) getKeyCells(rows rowPair) (cells []any) {
	for _, key := range p.keys {
		before, after := key.getCells(rows)
		if rows.before == nil {
			before = after
		}
		cells = append(cells, before)
	}
	return cells
}

func (p tablePair) formatKey(rows rowPair) string {
	var key []byte
	for _, cell := range p.getKeyCells(rows) {
		key = strconv.AppendQuote(key, plot.ToString(cell))
	}
	return string(key)
}

// matchRows returns the rows of the first version in order, and then those that were added.
func (p tablePair) matchRows() []rowPair {
	pairs, unmatched := make([]rowPair, len(p.before.Rows)), map[string][]int{}
	for i, row := range p.before.Rows {
		pairs[i].before = row
		key := p.formatKey(pairs[i])
		unmatched[key] = append(unmatched[key], i)
	}
	for _, row := range p.after.Rows {
		if key := p.formatKey(rowPair{after: row}); len(unmatched[key]) > 0 {
			pairs[unmatched[key][0]].after, unmatched[key] = row, unmatched[key][1:]
		} else {
			pairs = append(pairs, rowPair{after: row})
		}
	}
	return pairs
}

// isSameCell takes 1 and 1.0 as equal, and so two NaNs.
func isSameCell(a, b any) bool {
	_, isText := a.(string)
	if _, isOtherText := b.(string); isText || isOtherText {
		return a == b
	}
	x, y := plot.ToNumber(a), plot.ToNumber(b)
	return x == y || math.IsNaN(x) && math.IsNaN(y)
}

// buildDifference returns a table with the keys, and then the two values of each other column. A numeric column also has
// its change, which is empty in a row that one side lacks.
func (p tablePair) buildDifference() (game.Table, TableChange) {
	pairs := p.matchRows()
	t, summary := game.Table{Name: p.before.Name}, TableChange{Name: p.before.Name, RowCount: len(pairs)}
	for _, key := range p.keys {
		summary.Keys = append(summary.Keys, key.name)
	}
	t.Columns = slices.Clone(summary.Keys)
	for _, rows := range pairs {
		t.Rows = append(t.Rows, p.getKeyCells(rows))
	}
	isChanged := make([]bool, len(pairs))
	names, _ := plot.EncodeCategories(slices.Concat(p.before.Columns, p.after.Columns))
	for _, name := range names {
		switch column := p.findColumn(name); {
		case column.before < 0 || column.after < 0:
			summary.UnmatchedColumns = append(summary.UnmatchedColumns, name)
		case !slices.Contains(summary.Keys, name):
			isNumeric := hasNumber(p.before, column.before) || hasNumber(p.after, column.after)
			if maxChange := column.appendToTable(&t, pairs, isNumeric, isChanged); isNumeric {
				summary.MaxChanges = append(summary.MaxChanges, ColumnChange{name, Number(maxChange)})
			}
		}
	}
	for i, rows := range pairs {
		switch {
		case rows.before == nil:
			summary.AddedRowCount++
		case rows.after == nil:
			summary.RemovedRowCount++
		case isChanged[i]:
			summary.ChangedRowCount++
		}
	}
	return t, summary
}

// appendToTable adds the column's cells to each row of t, marks the rows in which they differ, and returns the largest
// absolute change.
func (c columnPair) appendToTable(t *game.Table, pairs []rowPair, isNumeric bool, isChanged []bool) (maxChange float64) {
	if t.Columns = append(t.Columns, c.name+plot.BeforeSuffix, c.name+plot.AfterSuffix); isNumeric {
		t.Columns = append(t.Columns, c.name+plot.ChangeSuffix)
	}
	for i, rows := range pairs {
		before, after := c.getCells(rows)
		t.Rows[i], isChanged[i] = append(t.Rows[i], before, after), isChanged[i] || !isSameCell(before, after)
		if change := Number(plot.ToNumber(after) - plot.ToNumber(before)); isNumeric {
			if t.Rows[i] = append(t.Rows[i], toOptionalCell(&change)); math.Abs(float64(change)) > maxChange {
				maxChange = math.Abs(float64(change))
			}
		}
	}
	return maxChange
}
