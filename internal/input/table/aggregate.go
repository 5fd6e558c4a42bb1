package table

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"example.com/settle.git/internal/input/source"
)

// Words that label a row of aggregates, in lower case.
var (
	sumWords       = []string{"total", "totals", "subtotal", "subtotals", "sum", "sums", "gesamt", "summe", "totale", "totaal", "somme", "suma"}
	statisticWords = []string{"average", "averages", "avg", "mean", "means", "overall", "all", "mittelwert", "moyenne"}
)

// rejectAggregates keeps a spreadsheet's totals and averages from being read as one more player, plant or
// action. getRecord returns one of recordCount rows or columns, with its label. "Average" and "Total" are
// also names of actions and firms, so such a record is rejected only if its numbers aggregate those before
// it, or if it is the last and its label is only "total".
func (s *Sheet) rejectAggregates(recordCount int, getRecord func(i int) cellRun) error {
	const maxChecked = 32 // each check reads the whole table, and a firm named Total may own thousands of rows
	checkedCount := 0
	for i := range recordCount {
		record, isLast := getRecord(i), i == recordCount-1
		label, isSum, found := findAggregateLabel(record)
		if !found {
			if isLast && i > 1 && record.cell(0).Text() == "" && !record.hasKind(word) && hasLabelsBefore(i, getRecord) && isAggregate(i, recordCount, getRecord) {
				return record.cell(0).Errorf("there is no label, and the numbers are the totals or averages of the others; delete them, or add a label")
			}
			continue
		}
		if checkedCount++; checkedCount > maxChecked && !isLast {
			continue
		}
		isOnlyLabel := record.count(word) == 1
		isCertain := isSum && isBareSumLabel(label.Text()) && (isLast && label == record.cell(0) || isOnlyLabel && strings.Contains(foldName(label.Text()), "subtotal"))
		if isCertain || (isSum || isOnlyLabel && i > 0) && isAggregate(i, recordCount, getRecord) {
			return label.Errorf("%s looks like the label of sums or averages, not of data; delete them, or change the label", source.QuoteTruncated(label.Text()))
		}
		if isLast && isOnlyLabel && i > 1 {
			s.addNotice(label.Line(), "%s is read as data; delete it if it summarises the others", source.QuoteTruncated(label.Text()))
		}
	}
	return nil
}

// rejectAggregateRows is [Sheet.rejectAggregates] for the rows from top, in the given columns.
func (s *Sheet) rejectAggregateRows(top int, columns []int) error {
	return s.rejectAggregates(len(s.rows)-top, func(i int) cellRun { return s.rowCells(top+i, columns) })
}

// findAggregateLabel returns the cell among a record's first two that has one of sumWords or statisticWords.
func findAggregateLabel(record cellRun) (label Cell, isSum, found bool) {
	const maxLabelLength = 48 // longer cells are prose
	for i := range min(record.length, 2) {
		label = record.cell(i)
		text := label.Text()
		if len(text) < len("sum") || len(text) > maxLabelLength || text[0]-'0' <= 9 {
			continue
		}
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
			isPart := func(known string) bool { return len(known) == len(part) && strings.EqualFold(known, part) }
			isSum = isSum || slices.ContainsFunc(sumWords, isPart)
			found = found || isSum || slices.ContainsFunc(statisticWords, isPart)
		}
		if found {
			break
		}
	}
	return label, isSum, found
}

// isBareSumLabel reports whether a label is "Total", "Grand total:", "Sub-total (MW)" or the like.
func isBareSumLabel(label string) bool {
	return slices.Contains(sumWords, strings.TrimPrefix(strings.Join(source.SplitWords(StripUnit(label)), ""), "grand"))
}

func hasLabelsBefore(end int, getRecord func(i int) cellRun) bool {
	for i := range end {
		if classifyCell(getRecord(i).cell(0).Text()) != word {
			return false
		}
	}
	return true
}

// isAggregate reports whether at least half of the numbers of a record are the sum or the mean of those
// before it or, for the first of recordCount records, of those after it.
func isAggregate(index, recordCount int, getRecord func(i int) cellRun) bool {
	first, end := 0, index
	if index == 0 {
		first, end = 1, recordCount
	}
	record, numberCount, matchCount := getRecord(index), 0, 0
	for field := range record.length {
		cell := record.cell(field)
		x, err := cell.ParseNumber()
		if err != nil {
			continue
		}
		var others []float64
		for i := first; i < end; i++ {
			if y, err := getRecord(i).cell(field).ParseNumber(); err == nil {
				others = append(others, y)
			}
		}
		if numberCount++; matchesAggregate(x, estimateRounding(cell.Text(), x), others) {
			matchCount++
		}
	}
	return matchCount > 0 && 2*matchCount >= numberCount
}

// matchesAggregate reports whether x is, within tolerance, the mean of values or the sum of two or more
// of the last ones. Zero is no evidence, since it is the sum and the mean of many payoff columns.
func matchesAggregate(x, tolerance float64, values []float64) bool {
	if len(values) < 2 || x == 0 {
		return false
	}
	sum := 0.0
	for i, y := range slices.Backward(values) {
		if sum += y; i < len(values)-1 && math.Abs(sum-x) <= tolerance {
			return true
		}
	}
	return math.Abs(sum/float64(len(values))-x) <= tolerance
}

// estimateRounding returns half a unit of the last decimal of text, whose value is x.
func estimateRounding(text string, x float64) float64 {
	const relativeError = 1e-9 // of a floating-point sum
	tolerance := relativeError * math.Abs(x)
	if mark := strings.LastIndexAny(text, ".,"); mark >= 0 {
		tolerance += 0.5 * math.Pow10(mark+1-len(text))
	}
	return tolerance
}
