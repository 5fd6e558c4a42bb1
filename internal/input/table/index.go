package table

import (
	"slices"
	"strings"

	"example.com/settle.git/internal/input/source"
)

// Headings of columns that may only number the rows, as keys.
var (
	// identifierNames never head data.
	identifierNames = []string{"", "index", "idx", "id", "no", "no.", "row", "player", "playerid", "unnamed:0"}
	// calendarNames head an index that may repeat and wrap around, and several may stand side by side.
	calendarNames = []string{
		"round", "period", "timestep", "interval", "timestamp", "date", "minute", "hour", "hr", "hourofday", "hourending",
		"weekday", "dayofweek", "dayofyear", "week", "month", "quarter", "year",
	}
	// ambiguousNames may also head data, such as a travel time or a price by day.
	ambiguousNames = []string{"i", "t", "step", "slot", "time", "second", "day"}
)

func isIndexName(heading string) bool {
	name := foldName(StripUnit(heading))
	return slices.Contains(identifierNames, name) || slices.Contains(calendarNames, name) || slices.Contains(ambiguousNames, name)
}

// indexing specifies where a block's RowLabels come from.
type indexing int

const (
	textLabels    indexing = iota // or there are none
	unnamedIndex                  // numbers with no heading, which only count the rows
	orderedIndex                  // numbers in the order of time or size
	shuffledIndex                 // identifiers in no order
)

// extractIndex turns columns, or the first of two rows, into labels if they only number the others.
func (b *Block) extractIndex(index IndexDetection) (indexing, error) {
	if b.Rows == 2 && b.ColumnLabels == nil && b.RowLabels != nil && isIndexName(b.RowLabels[0]) {
		b.ColumnLabels, b.RowLabels = b.row(0).texts(), b.RowLabels[1:]
		b.firstRow, b.Rows = b.firstRow+1, 1
		return textLabels, nil
	}
	result := textLabels
	if b.labelColumn >= 0 && b.sheet.columnCells(b.firstRow, b.labelColumn).hasKind(value) {
		result = unnamedIndex
	}
	var names []string
	for i := 0; i < b.Columns && b.Columns > 1; i++ {
		kind, err := b.classifyColumn(i, names != nil)
		if err != nil {
			return result, err
		}
		if kind == textLabels && index == ByCounting && i == 0 && b.RowLabels == nil && b.Rows > 2 && b.column(0).classifyOrder() >= equallySpaced {
			kind = unnamedIndex
		}
		if kind == textLabels {
			continue
		}
		if b.RowLabels == nil || result == unnamedIndex {
			b.RowLabels, result = b.column(i).texts(), kind
		}
		b.columns, b.Columns = slices.Delete(b.columns, i, i+1), b.Columns-1
		if b.ColumnLabels != nil {
			names = append(names, source.QuoteTruncated(b.ColumnLabels[i]))
			b.ColumnLabels = slices.Delete(b.ColumnLabels, i, i+1)
		}
		i--
	}
	if names != nil {
		b.sheet.addNotice(0, "columns that label the rows, and are not data: %s", strings.Join(names, ", "))
	}
	return result, nil
}

// classifyColumn returns the kind of index that a column is by its heading and its numbers, or textLabels
// if it is data. followsIndex says that an earlier column is an index.
func (b *Block) classifyColumn(i int, followsIndex bool) (indexing, error) {
	if b.ColumnLabels == nil || !isIndexName(b.ColumnLabels[i]) {
		return textLabels, nil
	}
	name, column := foldName(StripUnit(b.ColumnLabels[i])), b.column(i)
	numbers, err := column.parseNumbers()
	if err != nil {
		return textLabels, err
	}
	isIncreasing := column.classifyOrder() >= increasing
	switch {
	case slices.Contains(identifierNames, name) && (isIncreasing || b.Rows == 1):
		return orderedIndex, nil
	case slices.Contains(identifierNames, name):
		return shuffledIndex, nil
	case slices.Contains(calendarNames, name) && (slices.IsSorted(numbers) || isCyclicCounter(numbers)):
		return orderedIndex, nil
	case slices.Contains(calendarNames, name):
		return textLabels, column.cell(0).Errorf("the column %s (%s) may label rows that are out of order, or be data; sort the rows by it, or rename it",
			source.QuoteTruncated(b.ColumnLabels[i]), formatPreview(column))
	case isIncreasing && !followsIndex, isCyclicCounter(numbers) && (!isIncreasing || name == "day"):
		return orderedIndex, nil
	case name == "day" && slices.IsSorted(numbers) && slices.ContainsFunc(b.ColumnLabels, func(heading string) bool { return slices.Contains(calendarNames, foldName(heading)) }):
		return orderedIndex, nil
	}
	return textLabels, nil
}

// isCyclicCounter reports whether numbers count like the hours of several days. They rise by one constant step,
// repeat, or restart at their minimum; a few steps may be longer, as where clocks change.
func isCyclicCounter(numbers []float64) bool {
	const minStepsPerSkip = 8 // data rarely has so many equal steps
	minimum, stepCounts, restartCount := slices.Min(numbers), map[float64]int{}, 0
	regularCount, riseCount := 0, 0
	for i := 1; i < len(numbers); i++ {
		switch step := numbers[i] - numbers[i-1]; {
		case step > 0:
			stepCounts[step]++
			regularCount, riseCount = max(regularCount, stepCounts[step]), riseCount+1
		case step < 0 && numbers[i] != minimum:
			return false
		case step < 0:
			restartCount++
		}
	}
	return regularCount > 0 && (regularCount > 1 || stepCounts[1] > 0) && regularCount >= restartCount && minStepsPerSkip*(riseCount-regularCount) <= regularCount
}
