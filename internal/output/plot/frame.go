package plot

import (
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/game"
)

// Frame gives access to a table by column name. The column must exist; see [Input.FindTable].
type Frame struct{ game.Table }

// HasColumn reports whether the table has the named column.
func (f Frame) HasColumn(column string) bool { return slices.Contains(f.Columns, column) }

// GetNumbers returns a column, with NaN for each non-numeric cell.
func (f Frame) GetNumbers(column string) []float64 {
	values, j := make([]float64, len(f.Rows)), slices.Index(f.Columns, column)
	for i, row := range f.Rows {
		values[i] = ToNumber(row[j])
	}
	return values
}

// ToNumber returns the value of a cell, or NaN if it is not numeric.
func ToNumber(cell any) float64 {
	switch cell := cell.(type) {
	case float64:
		return cell
	case int:
		return float64(cell)
	}
	return math.NaN()
}

// GetStrings returns a column as strings.
func (f Frame) GetStrings(column string) []string {
	return f.GetStringsAt(slices.Index(f.Columns, column))
}

// GetStringsAt returns the column at index j as strings.
func (f Frame) GetStringsAt(j int) []string {
	texts := make([]string, len(f.Rows))
	for i, row := range f.Rows {
		texts[i] = ToString(row[j])
	}
	return texts
}

// ToString formats a cell. A nil cell gives the empty string.
func ToString(cell any) string {
	if text, ok := cell.(string); ok || cell == nil {
		return text
	}
	return fmt.Sprint(cell)
}

// GroupBy returns the distinct values of a column in order of first occurrence, and the rows of each.
func (f Frame) GroupBy(column string) (names []string, parts []Frame) {
	names, positions := EncodeCategories(f.GetStrings(column))
	parts = slices.Repeat([]Frame{{game.Table{Name: f.Name, Columns: f.Columns}}}, len(names))
	for i, index := range positions {
		parts[int(index)].Rows = append(parts[int(index)].Rows, f.Rows[i])
	}
	return names, parts
}

// EncodeCategories returns the distinct texts in order of first occurrence, and the index in names of each
// element of texts.
func EncodeCategories(texts []string) (names []string, positions []float64) {
	seen, positions := map[string]int{}, make([]float64, len(texts))
	for i, text := range texts {
		index, known := seen[text]
		if !known {
			index, seen[text], names = len(names), len(names), append(names, text)
		}
		positions[i] = float64(index)
	}
	return names, positions
}
