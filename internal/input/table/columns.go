package table

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"example.com/settle.git/internal/input/source"
)

// Columns is a table with a name for each column and at least one row.
type Columns struct {
	sheet    *Sheet
	header   int // its row, or -1
	firstRow int // the first row of data
	columns  []Column
	unnamed  []int // the sheet's columns that have data and no name, other than an index
}

// Column is a column's cells below the header. Rows count from 0.
type Column struct {
	Name string // as written
	cellRun
	hasData bool
	isRead  *bool // shared by the column's copies
}

// ReadColumns reads the sheet as a header with rows below it. If the caller gives default names, the header may
// be absent, and the file's columns take as many of them as they need, in order.
func (s *Sheet) ReadColumns(defaults ...string) (*Columns, error) {
	header, top := s.findHeader(defaults)
	return s.readColumns(header, top, defaults)
}

// ReadColumnsWithLabels is [Sheet.ReadColumns] for a header that may hold some of labels, which may be numbers.
func (s *Sheet) ReadColumnsWithLabels(labels []string, defaults ...string) (*Columns, error) {
	header, top := s.findHeader(defaults)
	if first := s.findFirstValueRow(); first >= 0 && s.isLabelRow(first, labels) &&
		(header < 0 || len(s.listNonEmptyColumns(header, header+1)) < len(s.listNonEmptyColumns(first, first+1))-1) {
		header, top = first, first+1
	}
	return s.readColumns(header, top, defaults)
}

// isLabelRow reports whether the numbers of a row are distinct labels, and too many to be data by coincidence.
func (s *Sheet) isLabelRow(row int, labels []string) bool {
	const minUnnamedLabels = 3 // two numbers alone may be a label and its value
	known := map[string]bool{}
	for _, label := range labels {
		known[label] = true
	}
	cells := s.rowCells(row, s.listNonEmptyColumns(row, row+1))
	for _, text := range cells.texts() {
		if classifyCell(text) == value && !known[text] {
			return false
		}
		delete(known, text)
	}
	return cells.hasKind(word) || s.cellText(row, 0) == "" || cells.length >= minUnnamedLabels || cells.length > 1 && len(known) == 0
}

func (s *Sheet) readColumns(header, top int, defaults []string) (*Columns, error) {
	if top == len(s.rows) {
		return nil, s.errorf("there are no rows below the header")
	}
	t := &Columns{sheet: s, header: header, firstRow: top}
	used := s.listNonEmptyColumns(top, len(s.rows))
	s.notices = nil
	if header < 0 {
		s.listTitleRows(top)
	} else {
		s.listTitleRows(header)
	}
	if err := s.rejectAggregateRows(top, used); err != nil {
		return nil, err
	}
	names, named := defaults, used[:min(len(used), len(defaults))]
	if header >= 0 {
		named = s.listNonEmptyColumns(header, header+1)
		names = s.rowCells(header, named).texts()
		names[0] = strings.TrimPrefix(names[0], "# ") // as numpy writes it
		if len(named) == 1 && isNumberWithUnit(names[0]) {
			return nil, newQuantityError(s.cell(header, named[0]))
		}
	}
	if len(named) == 0 {
		return nil, s.cell(top, used[0]).Errorf("the table has no header; add a first row that names the columns")
	}
	// Columns without a name to the left are an index, as pandas writes it. To the right, they are an error.
	if last := used[len(used)-1]; last > named[len(named)-1] {
		extraCell := s.cell(top, last)
		for extraCell.Text() == "" {
			extraCell.row++
		}
		return nil, extraCell.Errorf("%s lies beyond the last column, %s; name its column in a header%s",
			source.QuoteTruncated(extraCell.Text()), source.QuoteTruncated(names[len(named)-1]), s.formatCommaAdvice())
	}
	for i, column := range named {
		name := names[i]
		cell := func(row int) Cell { return Cell{s, top + row, column, &name} }
		if anchors := s.findMergeAnchors(top, column); anchors != nil {
			cell = func(row int) Cell { return Cell{s, anchors[row], column, &name} }
		}
		_, hasData := slices.BinarySearch(used, column)
		t.columns = append(t.columns, Column{name, cellRun{t.Len(), cell}, hasData, new(bool)})
	}
	for _, column := range used {
		if _, isNamed := slices.BinarySearch(named, column); !isNamed && (column > named[0] || t.Len() > 1 && s.columnCells(top, column).classifyOrder() == unordered) {
			t.unnamed = append(t.unnamed, column)
		}
	}
	return t, nil
}

func (s *Sheet) formatCommaAdvice() string {
	if s.separator != ',' {
		return ""
	}
	return ", or, if a comma split a number, write decimals with a point"
}

// findHeader returns the header's row, or -1, and the first row of data. The header is the row with the most
// cells above the first numbers, which distinguishes it from titles and comments.
func (s *Sheet) findHeader(defaults []string) (header, top int) {
	values := s.findFirstValueRow()
	above := values
	if values < 0 {
		above = len(s.rows)
	}
	header, maxCellCount := -1, 0
	for row := range above {
		cells := len(s.listNonEmptyColumns(row, row+1))
		// In a single column, a title has as many cells as the header.
		if cells > maxCellCount || cells == maxCellCount && (isComment(s.cellText(header, 0)) || cells == 1 && values >= 0) {
			header, maxCellCount = row, cells
		}
	}
	if values >= 0 && maxCellCount <= 1 && len(s.listNonEmptyColumns(values, values+1)) > 1 {
		// Only titles lie above. Names such as "1" or "2030" may stand beside others.
		if len(defaults) == 0 && s.rowCells(values, s.listNonEmptyColumns(values, values+1)).hasKind(word) {
			return values, values + 1
		}
		isPandasSeries := header >= 0 && len(defaults) == 1 && s.cellText(header, 0) == "" && s.cellText(header, 1) != "" && s.cellText(values, 0) != ""
		if len(defaults) > 0 && !isPandasSeries || header < 0 {
			return -1, values
		}
	}
	if values < 0 && len(defaults) > 0 {
		isDefault := func(name string) bool { return slices.Contains(defaults, foldName(name)) }
		if !slices.ContainsFunc(s.rowCells(header, s.listNonEmptyColumns(header, header+1)).texts(), isDefault) {
			return -1, header
		}
	}
	return header, header + 1
}

// IsSameName reports whether two names differ only in case, spaces, underscores and hyphens.
func IsSameName(a, b string) bool { return foldName(a) == foldName(b) }

// foldName returns name without case, spaces, underscores and hyphens.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || r == '#' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// NormalizeLabel returns the canonical form of a name in a cell, which may be typed in any case, with accents
// composed or not, and with or without a last full stop.
func NormalizeLabel(text string) string {
	return strings.TrimSuffix(strings.ToLower(norm.NFKC.String(text)), ".")
}

// Len returns the number of rows.
func (t *Columns) Len() int { return len(t.sheet.rows) - t.firstRow }

// All returns the columns from left to right.
func (t *Columns) All() []Column { return t.columns }

// Names returns the columns' names, as written.
func (t *Columns) Names() []string {
	names := make([]string, len(t.columns))
	for i, column := range t.columns {
		names[i] = column.Name
	}
	return names
}

// Has reports whether any of the names is a column's.
func (t *Columns) Has(names ...string) bool { return len(t.findMatches(names)) > 0 }

// Column returns the column that has a name, or else the first of its synonyms that is found.
// Case, spaces, underscores and hyphens matter only where they distinguish two columns.
func (t *Columns) Column(name string, synonyms ...string) (Column, error) {
	switch found := t.findMatches(append([]string{name}, synonyms...)); len(found) {
	case 0:
		return Column{}, t.Errorf("there is no column %s%s", source.QuoteTruncated(name), source.FormatSuggestion(name, t.Names()))
	case 1:
		return found[0], nil
	default:
		return Column{}, t.Errorf("%d columns are called %s; rename all but one", len(found), source.QuoteTruncated(found[0].Name))
	}
}

func (t *Columns) findMatches(names []string) []Column {
	for _, name := range names {
		for _, fold := range []func(string) string{strings.TrimSpace, foldName} {
			var found []Column
			for _, column := range t.columns {
				if fold(column.Name) == fold(name) {
					found = append(found, column)
				}
			}
			if found != nil {
				return found
			}
		}
	}
	return nil
}

// ParseNumbers reads the column that [Columns.Column] finds as finite numbers.
func (t *Columns) ParseNumbers(name string, synonyms ...string) ([]float64, error) {
	column, err := t.Column(name, synonyms...)
	if err != nil {
		return nil, err
	}
	return column.ParseNumbers()
}

// Errorf returns a [game.InputError] that names the table's first line.
func (t *Columns) Errorf(format string, args ...any) error {
	return source.Position{File: t.sheet.name, Line: int(t.sheet.rows[max(t.header, 0)].line)}.Errorf(format, args...)
}

// Cell returns the cell in a row.
func (c Column) Cell(row int) Cell {
	*c.isRead = true
	return c.cell(row)
}

// ParseNumbers reads every cell as a finite number.
func (c Column) ParseNumbers() ([]float64, error) {
	*c.isRead = true
	return c.parseNumbers()
}

// Texts returns what the cells hold.
func (c Column) Texts() []string {
	*c.isRead = true
	return c.texts()
}

// PeekCell is [Column.Cell] that does not count the column as read.
func (c Column) PeekCell(row int) Cell { return c.cell(row) }

// HasNumbers reports whether any cell looks like a number, as none does in a column of names.
func (c Column) HasNumbers() bool { return c.hasKind(value) }
