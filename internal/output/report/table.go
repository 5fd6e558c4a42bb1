package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"example.com/settle.git/internal/output/plot"
)

// textTable is a table of formatted cells.
type textTable struct {
	Title   string
	Columns []string // may be empty
	Rows    [][]tableCell
	Note    string // printed below the rows
}

// tableCell is aligned to the right if it is a number.
type tableCell struct {
	text     string
	isNumber bool
}

// addRow adds a row of strings, ints and float64s.
func (t *textTable) addRow(values ...any) {
	row := make([]tableCell, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case nil:
		case float64:
			row[i] = tableCell{formatNumber(value), true}
		case int:
			row[i] = tableCell{fmt.Sprint(value), true}
		default:
			row[i].text = fmt.Sprint(value)
		}
	}
	t.Rows = append(t.Rows, row)
}

func (t *textTable) noteOmittedRows(rows int, location string) {
	if rows > 0 {
		t.Note = "… and " + plot.FormatInteger(rows) + " more, in " + location
	}
}

// buildHeader returns the column names, each aligned like the first cell of its column.
func (t textTable) buildHeader() []tableCell {
	header := make([]tableCell, len(t.Columns))
	for i, name := range t.Columns {
		header[i] = tableCell{name, len(t.Rows) > 0 && i < len(t.Rows[0]) && t.Rows[0][i].isNumber}
	}
	return header
}

// String lays the table out for a terminal.
func (t textTable) String() string {
	rows := t.Rows
	if len(t.Columns) > 0 {
		rows = append([][]tableCell{t.buildHeader()}, rows...)
	}
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(cell.text))
		}
	}
	var text strings.Builder
	if t.Title != "" {
		fmt.Fprintln(&text, replaceLineBreaks(t.Title))
	}
	for _, row := range rows {
		var line []byte
		for i, cell := range row {
			width := widths[i]
			if !cell.isNumber {
				width = -width
			}
			line = fmt.Appendf(line, "  %*s", width, replaceLineBreaks(cell.text))
		}
		fmt.Fprintln(&text, strings.TrimRight(string(line), " "))
	}
	if t.Note != "" {
		fmt.Fprintln(&text, " ", replaceLineBreaks(t.Note))
	}
	return text.String()
}

// replaceLineBreaks replaces newlines and tabs with spaces, so that a user's name cannot break a table or
// imitate a line of Settle's output.
func replaceLineBreaks(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return r
	}, text)
}
