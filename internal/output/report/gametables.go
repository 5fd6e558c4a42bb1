package report

import (
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
)

func hidesProfile(tables []game.Table) bool {
	return slices.ContainsFunc(tables, func(t game.Table) bool { return getTableStyle(t.Name).HidesProfile })
}

// addGameTables adds the first rows of the game's own tables.
func (r layoutLimits) addGameTables(p *page, tables []game.Table) {
	const maxColumns = 16
	var files []string
	for _, source := range tables {
		style := getTableStyle(source.Name)
		if style.Summarize != nil {
			label, text := style.Summarize(source)
			p.Facts = append(p.Facts, fact{label, text})
		}
		switch {
		case style.Visibility == plot.FiguresOnly:
		case len(source.Columns) > maxColumns || r.compact && style.Visibility == plot.PageOnly:
			files = append(files, source.Name+".csv")
		default:
			p.Tables = append(p.Tables, r.buildGameTable(source, style))
		}
	}
	if files != nil {
		p.Tables = append(p.Tables, textTable{Title: "More tables", Note: strings.Join(files, ", ")})
	}
}

func (r layoutLimits) buildGameTable(source game.Table, style plot.TableStyle) textTable {
	t, rows := textTable{Title: capitalize(formatSnakeCaseAsWords(source.Name))}, source.Rows[:min(len(source.Rows), r.maxRows)]
	if r.compact && len(source.Rows) > r.maxRows {
		rows = rows[:r.maxRows/2]
	}
	var kept []int
	for i, name := range source.Columns {
		if !r.compact || !slices.Contains(style.MinorColumns, name) {
			t.Columns, kept = append(t.Columns, name), append(kept, i)
		}
	}
	scale := 0.0
	for _, value := range slices.Concat(rows...) {
		if x, ok := value.(float64); ok {
			scale = maxFiniteMagnitude(scale, x)
		}
	}
	for _, row := range rows {
		row, shown := results.NormalizeRow(row), make([]any, len(kept))
		for i, column := range kept {
			shown[i] = row[column]
			if x, ok := shown[i].(float64); ok {
				shown[i] = zeroRoundingError(x, scale)
			}
		}
		t.addRow(shown...)
	}
	t.noteOmittedRows(len(source.Rows)-len(t.Rows), source.Name+".csv")
	return t
}
