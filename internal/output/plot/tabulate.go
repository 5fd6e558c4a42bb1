package plot

import (
	"cmp"
	"slices"
)

// Tabulate returns the figure's data, with a row for each point. It omits columns that no mark has.
func (f *Figure) Tabulate() (columns []string, rows [][]any) {
	columns = []string{"panel", "series", cmp.Or(f.X.Label, "x"), cmp.Or(f.Y.Label, "y"), "low", "high", "to_x", "to_y", cmp.Or(f.ColourAxis.Label, "value"), "size", "heading", "label"}
	for _, panel := range f.Panels {
		for _, m := range panel.Marks {
			for i := 0; i < len(m.X) && !m.Background; i++ {
				row := []any{toOptionalCell(panel.Title), toOptionalCell(m.Series), f.X.toCell(m.X[i]), f.Y.toCell(m.Y[i])}
				for _, values := range [][]float64{m.Low, m.High, m.ToX, m.ToY, m.Value, m.Size, m.Heading} {
					if row = append(row, nil); values != nil {
						row[len(row)-1] = values[i]
					}
				}
				if row = append(row, nil); m.Labels != nil && m.Kind != Cells {
					row[len(row)-1] = toOptionalCell(m.Labels[i])
				}
				rows = append(rows, row)
			}
		}
	}
	for j := range slices.Backward(columns) {
		if len(rows) > 0 && !slices.ContainsFunc(rows, func(row []any) bool { return row[j] != nil }) {
			columns = slices.Delete(columns, j, j+1)
			for i, row := range rows {
				rows[i] = slices.Delete(row, j, j+1)
			}
		}
	}
	return columns, rows
}

func toOptionalCell(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (a Axis) toCell(x float64) any {
	if i := int(x); float64(i) == x && i >= 0 && i < len(a.Categories) {
		return a.Categories[i]
	}
	return x
}
