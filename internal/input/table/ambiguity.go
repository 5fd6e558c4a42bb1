package table

import (
	"slices"
	"strings"

	"example.com/settle.git/internal/input/source"
)

// rejectAmbiguousLayout rejects a block that parses, but has a second plausible interpretation. If one edge
// has labels, the other is ambiguous if its order is at least minOrder and it makes the block non-square.
func (b *Block) rejectAmbiguousLayout(minOrder sequenceOrder) error {
	s := b.sheet
	firstRow, firstColumn := b.row(0), b.column(0)
	if b.Rows == 1 || b.Columns == 1 {
		return nil
	}
	labelled := b.RowLabels != nil || b.ColumnLabels != nil
	if !labelled {
		minOrder = equallySpaced
	}
	if b.ColumnLabels == nil && mayBeLabels(firstRow, b.Rows, labelled, minOrder) {
		return firstRow.cell(0).Errorf("the first row, %s, may be labels or numbers; "+labelAdvice, formatPreview(firstRow))
	}
	if b.RowLabels == nil && mayBeLabels(firstColumn, b.Columns, labelled, minOrder) {
		return firstRow.cell(0).Errorf("the first column, %s, may be labels or numbers; "+labelAdvice, formatPreview(firstColumn))
	}
	if !labelled && firstRow.cell(0).Text() == "0" && b.Rows > 3 && b.Columns > 3 && firstRow.tail().classifyOrder() >= equallySpaced && firstColumn.tail().classifyOrder() >= equallySpaced {
		return firstRow.cell(0).Errorf("the first row and column, %s, may be labels or numbers; "+labelAdvice, formatPreview(firstRow))
	}
	if isSplitInHalf(b.Rows, func(i int) bool { return s.followsEmptyRow(b.firstRow + i) }) {
		return b.Cell(b.Rows/2, 0).Errorf(halvesAdvice, "row")
	}
	if isSplitInHalf(b.Columns, func(i int) bool { return b.columns[i] > b.columns[i-1]+1 }) {
		return b.Cell(0, b.Columns/2).Errorf(halvesAdvice, "column")
	}
	return nil
}

const (
	labelAdvice  = "give both the rows and the columns labels, and leave the corner between them empty"
	halvesAdvice = "a second matrix of the same size seems to start here; give each a file of its own, or delete the empty %s between them"
)

// mayBeLabels reports whether first, the first of runCount rows or columns of numbers, may label the others:
// it is regular, and the block is square without it. Labels along the other edge lower the threshold.
func mayBeLabels(first cellRun, runCount int, labelled bool, minOrder sequenceOrder) bool {
	order := first.classifyOrder()
	if order < minOrder || order == increasing && slices.ContainsFunc(first.texts(), isUnlikelyLabel) {
		return false
	}
	if runCount == first.length+1 {
		return labelled || first.length > 2 || first.cell(0).Text() == "0"
	}
	fromZero := first.length > 3 && first.cell(0).Text() == "0"
	return order == consecutive && runCount != first.length && (labelled && first.length > 2 || fromZero)
}

// isUnlikelyLabel reports whether a number is negative or long, as bids, prices and years are not.
func isUnlikelyLabel(number string) bool { return len(number) > 4 || normalizeDigits(number)[0] == '-' }

// isSplitInHalf reports whether the only gap among n rows or columns lies in the middle.
func isSplitInHalf(n int, gapBefore func(int) bool) bool {
	for i := 1; i < n; i++ {
		if gapBefore(i) != (2*i == n) {
			return false
		}
	}
	return n >= 4 && n%2 == 0
}

func formatPreview(s cellRun) string {
	s.length = min(s.length, 20)
	return source.QuoteTruncated(strings.Join(s.texts(), ", "))
}
