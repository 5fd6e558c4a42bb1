package table

import (
	"strconv"
	"strings"

	"example.com/settle.git/internal/input/source"
)

// Notices lists what was ignored in the sheet, or may be a mistake. See [source.Position.Noticef].
func (s *Sheet) Notices() []string {
	var notices []string
	if len(s.commentedLines) > 0 {
		lines := make([]string, len(s.commentedLines))
		for i, line := range s.commentedLines {
			lines[i] = strconv.Itoa(line)
		}
		notices = append(notices, source.Position{File: s.name}.Noticef(`ignored lines, which start with "# ": %s`, source.FormatList(lines)))
	}
	return append(notices, s.notices...)
}

// Noticef returns a notice at the cell's line.
func (c Cell) Noticef(format string, args ...any) string {
	return source.Position{File: c.sheet.name, Line: c.Line()}.Noticef(format, args...)
}

// Noticef returns a notice that names the table's file.
func (t *Columns) Noticef(format string, args ...any) string {
	return source.Position{File: t.sheet.name}.Noticef(format, args...)
}

// addNotice records a notice at a line of the sheet.
func (s *Sheet) addNotice(line int, format string, args ...any) {
	s.notices = append(s.notices, source.Position{File: s.name, Line: line}.Noticef(format, args...))
}

// listTitleRows records a notice of the rows above end, unless they are comments.
func (s *Sheet) listTitleRows(end int) {
	var titles []string
	for row := range end {
		if !isComment(s.cellText(row, 0)) {
			titles = append(titles, source.QuoteTruncated(strings.Join(s.rowCells(row, s.listNonEmptyColumns(row, row+1)).texts(), ", ")))
		}
	}
	if titles != nil {
		s.addNotice(0, "ignored rows above the table: %s", source.FormatList(titles))
	}
}

// Notices is [Sheet.Notices], and lists the columns with data of which no cell has been read so far.
func (t *Columns) Notices() []string {
	var ignored []string
	for _, column := range t.UnreadColumns() {
		ignored = append(ignored, source.QuoteTruncated(column.Name))
	}
	for _, column := range t.unnamed {
		ignored = append(ignored, formatUnnamedColumn(column))
	}
	return t.sheet.listIgnoredColumns(ignored)
}

// Notices is [Sheet.Notices], and lists the columns of text that were left out.
func (b *Block) Notices() []string {
	var ignored []string
	for _, column := range b.textColumns {
		if b.header >= 0 && b.sheet.cellText(b.header, column) != "" {
			ignored = append(ignored, source.QuoteTruncated(b.sheet.cellText(b.header, column)))
		} else {
			ignored = append(ignored, formatUnnamedColumn(column))
		}
	}
	return b.sheet.listIgnoredColumns(ignored)
}

func formatUnnamedColumn(column int) string { return "column " + strconv.Itoa(column+1) + " (no name)" }

// listIgnoredColumns returns the sheet's notices, and one of the named columns if there are any.
func (s *Sheet) listIgnoredColumns(names []string) []string {
	if names == nil {
		return s.Notices()
	}
	return append(s.Notices(), source.Position{File: s.name}.Noticef("ignored columns: %s", source.FormatList(names)))
}

// UnreadColumns returns the columns with data of which no cell has been read so far.
func (t *Columns) UnreadColumns() (columns []Column) {
	for _, column := range t.columns {
		if !*column.isRead && column.hasData {
			columns = append(columns, column)
		}
	}
	return columns
}
