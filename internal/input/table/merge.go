package table

import (
	"sort"

	"github.com/xuri/excelize/v2"
)

// A cellRange is a rectangle of a workbook's cells. Columns
// count from 0 and lines from 1, and both ends are included.
type cellRange struct{ firstColumn, firstLine, lastColumn, lastLine int }

func parseRange(topLeft, bottomRight string) (r cellRange, err error) {
	if r.firstColumn, r.firstLine, err = excelize.CellNameToCoordinates(topLeft); err == nil {
		r.lastColumn, r.lastLine, err = excelize.CellNameToCoordinates(bottomRight)
	}
	r.firstColumn, r.lastColumn = r.firstColumn-1, r.lastColumn-1
	return r, err
}

// readMergedRanges returns the merged ranges of a worksheet.
func (b workbook) readMergedRanges(sheetName string) (merges []cellRange, err error) {
	if !b.containsMarkup("mergeCell ") { // the library would load the whole worksheet
		return nil, nil
	}
	cells, err := b.GetMergeCells(sheetName, true)
	for _, cell := range cells {
		if merge, err := parseRange(cell.GetStartAxis(), cell.GetEndAxis()); err == nil {
			merges = append(merges, merge)
		}
	}
	return merges, err
}

// findMergeAnchors returns, for each row from top, the row that holds the value which a column shows there.
// It returns nil if no cells of the column are merged.
func (s *Sheet) findMergeAnchors(top, column int) (anchors []int) {
	for _, merge := range s.merges {
		anchor := sort.Search(len(s.rows), func(row int) bool { return int(s.rows[row].line) >= merge.firstLine })
		if merge.firstColumn != column || anchor < top || anchor == len(s.rows) || int(s.rows[anchor].line) != merge.firstLine {
			continue
		}
		if anchors == nil {
			anchors = listRange(top, len(s.rows)-1)
		}
		for row := anchor; row < len(s.rows) && int(s.rows[row].line) <= merge.lastLine; row++ {
			anchors[row-top] = anchor
		}
	}
	return anchors
}
