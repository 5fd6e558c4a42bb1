// Package table reads CSV, TSV and xlsx files in the formats that users save. [Parse] finds the cells, and
// [Sheet.ReadColumns], [Sheet.ReadMatrix] and [Sheet.ReadRecords] find the table among them. Ambiguous input is rejected,
// with a [game.InputError] that names the position and the fix.
package table

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

// Limits on a sheet.
const (
	maxCells = 1 << 25 // its rows times the length of its longest
	maxLines = 1 << 24
)

// Sheet holds a file's cells, without surrounding space and without its empty rows.
type Sheet struct {
	name      string
	separator rune // 0 in a workbook

	// The cells are contiguous in one string, so that a million of them are three allocations.
	text   strings.Builder
	bounds []uint32 // cell i is text[bounds[i]:bounds[i+1]]
	rows   []row
	width  int

	decimalMarks func() decimalMarks
	// numericCells has the row and column of a workbook's numbers that the sheet's decimal comma could misread.
	numericCells map[[2]int]bool
	merges       []cellRange
	formulaError error // of the first formula that has no value; it matters only if the sheet is chosen

	lastLine       int // of the last row that was added or skipped
	gaps           []gap
	commentedLines []int // of rows of data that start with "# "
	notices        []string
}

type row struct{ first, cells, line int32 }

// Parse reads a file's contents: a workbook if the name ends in .xlsx or .xlsm, or in one of
// those, # and a sheet; and otherwise separated text.
func Parse(name string, data []byte) (*Sheet, error) {
	parse := parseText
	switch source.Extension(name) {
	case ".xlsx", ".xlsm":
		parse = parseWorkbook
	}
	s, err := parse(name, data)
	if err != nil {
		return nil, err
	}
	if len(s.rows) == 0 {
		return nil, s.errorf("the file is empty")
	}
	return s, nil
}

func newSheet(name string, separator rune) *Sheet {
	s := &Sheet{name: name, separator: separator, bounds: []uint32{0}}
	s.decimalMarks = sync.OnceValue(s.detectDecimalMarks)
	return s
}

// addRow appends a row, unless it is empty, a comment within the table, or the fence of a code block.
func (s *Sheet) addRow(line int, cells []string) error {
	filled, length := 0, s.text.Len()
	for i, cell := range cells {
		if cells[i] = trimCell(cell); cells[i] != "" {
			filled, length = i+1, length+len(cells[i])
		}
	}
	if line > s.lastLine+1 {
		s.markEmptyRow(s.lastLine+1, blankLine)
	}
	s.lastLine = line
	switch {
	case filled == 0:
		s.markEmptyRow(line, emptyCells)
		return nil
	case filled == 1 && (isComment(cells[0]) && len(s.rows) > 0 || strings.HasPrefix(cells[0], "```")):
		return nil
	case isComment(cells[0]) && len(s.rows) > 0 && slices.ContainsFunc(cells[1:], func(cell string) bool { return classifyCell(cell) == value }):
		s.commentedLines = append(s.commentedLines, line) // without numbers it may be NumPy's header
		return nil
	}
	if s.width = max(s.width, filled); int64(len(s.rows)+1)*int64(s.width) > maxCells || length > source.MaxFileSize {
		return s.errorf("the table is larger than the limit of %d cells or %d MB of text", maxCells, source.MaxFileSize>>20)
	}
	if length > s.text.Cap() {
		memory.AnnounceAllocation(s.text.Cap() + length)
	}
	s.rows = append(s.rows, row{int32(len(s.bounds) - 1), int32(filled), int32(line)})
	for _, cell := range cells[:filled] {
		s.text.WriteString(cell)
		s.bounds = append(s.bounds, uint32(s.text.Len()))
	}
	return nil
}

func trimCell(cell string) string {
	cell = strings.TrimSpace(cell)
	if cell != "" && (cell[0] >= 0x80 || cell[len(cell)-1] >= 0x80) {
		return strings.TrimSpace(strings.Trim(cell, "\ufeff\u200b\u200e\u200f")) // invisible, and left by copying
	}
	return cell
}

func isComment(cell string) bool { return strings.HasPrefix(cell, "# ") }

// cellText returns a cell's text, which is empty beyond the end of its row.
func (s *Sheet) cellText(row, column int) string {
	r := s.rows[row]
	if column >= int(r.cells) {
		return ""
	}
	i := int(r.first) + column
	return s.text.String()[s.bounds[i]:s.bounds[i+1]]
}

// listNonEmptyColumns returns the columns in which any of the rows from first to before end has a non-empty cell.
func (s *Sheet) listNonEmptyColumns(first, end int) []int {
	var used []bool
	for row := first; row < end; row++ {
		cells := int(s.rows[row].cells)
		used = append(used, make([]bool, max(cells-len(used), 0))...)
		for column := range cells {
			used[column] = used[column] || s.cellText(row, column) != ""
		}
	}
	var columns []int
	for column, is := range used {
		if is {
			columns = append(columns, column)
		}
	}
	return columns
}

// findFirstValueRow returns the first row that holds a value and is no comment, or -1.
func (s *Sheet) findFirstValueRow() int {
	for row := range s.rows {
		if !isComment(s.cellText(row, 0)) && s.rowCells(row, s.listNonEmptyColumns(row, row+1)).hasKind(value) {
			return row
		}
	}
	return -1
}

// followsEmptyRow reports whether an empty line lies above a row.
func (s *Sheet) followsEmptyRow(row int) bool { return s.rows[row].line > s.rows[row-1].line+1 }

func (s *Sheet) errorf(format string, args ...any) error {
	return source.Position{File: s.name}.Errorf(format, args...)
}

// Cell is a position in a sheet.
type Cell struct {
	sheet       *Sheet
	row, column int
	heading     *string // of its column, if that has a name; a pointer keeps a cell small enough for registers
}

func (s *Sheet) cell(row, column int) Cell { return Cell{sheet: s, row: row, column: column} }

// Text returns what the cell holds.
func (c Cell) Text() string { return c.sheet.cellText(c.row, c.column) }

// Line returns the cell's line in the file, or its row in the workbook.
func (c Cell) Line() int { return int(c.sheet.rows[c.row].line) }

// Errorf returns a [game.InputError] that names the cell.
func (c Cell) Errorf(format string, args ...any) error {
	location := fmt.Sprint("column ", c.column+1)
	if c.heading != nil && *c.heading != "" {
		location = "column " + source.QuoteTruncated(*c.heading)
	} else if name, err := excelize.CoordinatesToCellName(c.column+1, c.Line()); err == nil && c.sheet.separator == 0 {
		location = "cell " + name
	}
	return source.Position{File: c.sheet.name, Line: c.Line()}.Errorf("%s: %w", location, fmt.Errorf(format, args...))
}
