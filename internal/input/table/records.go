package table

import (
	"slices"
	"strings"
	"unicode"

	"example.com/settle.git/internal/input/source"
)

// IndexDetection specifies how to detect a column that only numbers the rows.
type IndexDetection int

const (
	// ByName detects an increasing column under a heading such as "round" or "hour". It suits data that may itself count.
	ByName IndexDetection = iota
	// ByCounting also detects a first column that increases in equal steps.
	ByCounting
)

// ReadRecords is [Sheet.ReadMatrix] for one row per round, hour or player. It omits an index and columns of notes.
func (s *Sheet) ReadRecords(index IndexDetection) (*Matrix, error) {
	b, err := s.findBlock(true)
	if err != nil {
		return nil, err
	}
	if err := b.rejectSplitDecimals(); err != nil {
		return nil, err
	}
	if err := b.rejectQuantityLabels(); err != nil {
		return nil, err
	}
	b.listIgnoredCells()
	indexing, err := b.extractIndex(index)
	if err != nil {
		return nil, err
	}
	if b.RowLabels == nil {
		if err := s.rejectEmptyRows(b.firstRow, b.Columns); err != nil {
			return nil, err
		}
	}
	if first := b.column(0); b.RowLabels == nil && b.Columns > 1 && b.Rows > 2 && first.classifyOrder() == consecutive {
		return nil, first.cell(0).Errorf(`%s may number the rows or be data; head the column "index" if it numbers them, or else put such a column before it`, formatPreview(first))
	}
	if b.Rows == 1 && b.ColumnLabels == nil { // in a single row, an empty column is a missing number
		b.columns = listRange(b.columns[0], b.columns[b.Columns-1])
		b.Columns = len(b.columns)
	}
	if err := b.rejectAmbiguousLayout(equallySpaced); err != nil {
		return nil, err
	}
	m, err := b.parseMatrix()
	if err == nil {
		m.indexing = indexing
	}
	return m, err
}

// listIgnoredCells records notices of the title, and of a single heading with digits.
func (b *Block) listIgnoredCells() {
	s := b.sheet
	if b.header < 0 {
		s.listTitleRows(b.firstRow)
	} else {
		s.listTitleRows(b.header)
	}
	if len(b.ColumnLabels) == 1 && classifyCell(b.ColumnLabels[0]) == word && strings.ContainsFunc(b.ColumnLabels[0], unicode.IsDigit) {
		s.addNotice(int(s.rows[b.header].line), "%s is read as a heading, not as a value", source.QuoteTruncated(b.ColumnLabels[0]))
	}
}

// isTextOnlyColumn reports whether a column is all words. With digits among them, they may be numbers with units.
func isTextOnlyColumn(column cellRun) bool {
	return column.isText() && !slices.ContainsFunc(column.texts(), func(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) })
}

// isNameColumn reports whether a column is headed as names, which may have digits in them.
func (s *Sheet) isNameColumn(top, column int) bool {
	return top > 0 && slices.Contains([]string{"name", "player", "id"}, foldName(s.cellText(top-1, column))) && s.columnCells(top, column).isText()
}

// rejectSplitDecimals rejects two columns that could be one, split at its decimal commas.
func (b *Block) rejectSplitDecimals() error {
	if b.sheet.separator != ',' || b.ColumnLabels != nil || b.Rows < 2 || !slices.Equal(b.columns, []int{0, 1}) {
		return nil
	}
	example := -1
	for row := range b.Rows {
		decimals := b.Cell(row, 1).Text()
		if strings.Trim(decimals, "0123456789") != "" || strings.Contains(b.Cell(row, 0).Text(), ".") {
			return nil
		}
		if example < 0 && len(decimals) > 0 && decimals != "0" && decimals != "1" { // 0 and 1 alone are flags
			example = row
		}
	}
	if example < 0 {
		return nil
	}
	integerPart := b.Cell(example, 0)
	return integerPart.Errorf("%s may be one number with a decimal comma, or two; write decimals with a point, or add a header that names both columns",
		source.QuoteTruncated(integerPart.Text()+","+b.Cell(example, 1).Text()))
}
