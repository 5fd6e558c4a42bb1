package table

import "example.com/settle.git/internal/input/source"

// gapKind specifies how an empty row is written.
type gapKind int8

const (
	blankLine   gapKind = iota
	emptyCells          // separators alone, or a row of a workbook
	quotedEmpty         // "", which pandas and Python's csv module write for a missing value in a single column
)

// A gap is a run of empty rows.
type gap struct {
	nextRow, line int32 // the index of the row below it, and the first line of its kind
	kind          gapKind
}

// markEmptyRow records an empty row above the next row that is added.
func (s *Sheet) markEmptyRow(line int, kind gapKind) {
	added := gap{int32(len(s.rows)), int32(line), kind}
	if last := len(s.gaps) - 1; last < 0 || s.gaps[last].nextRow != added.nextRow {
		s.gaps = append(s.gaps, added)
	} else if kind > s.gaps[last].kind {
		s.gaps[last] = added
	}
}

// rejectEmptyRows rejects an empty row among the rows from top, for a table whose rows are identified by their
// order alone: it may be a missing value, and skipping it would shift the rows below. In a single column,
// spreadsheets save a missing value as a blank line; in several, a blank line has no cells and is skipped.
func (s *Sheet) rejectEmptyRows(top, columnCount int) error {
	interiorCount, hasLeadingGap := 0, false
	var first gap
	for _, g := range s.gaps {
		switch row := int(g.nextRow); {
		case row < top || g.kind == blankLine && columnCount > 1:
		case g.kind == quotedEmpty && columnCount == 1:
			return s.newEmptyRowError(g)
		case row == top && top > 0:
			hasLeadingGap = true
			s.addNotice(int(g.line), "ignored an empty row above the first value")
		case row > top && row < len(s.rows):
			if interiorCount++; interiorCount == 1 {
				first = g
			}
		}
	}
	isDoubleSpaced := interiorCount == len(s.rows)-top-1 && (interiorCount > 1 || hasLeadingGap)
	if interiorCount == 0 || isDoubleSpaced {
		return nil
	}
	return s.newEmptyRowError(first)
}

func (s *Sheet) newEmptyRowError(g gap) error {
	return source.Position{File: s.name, Line: int(g.line)}.Errorf("the row is empty, and skipping it would shift the rows below; fill it in, with 0 if that is meant, or delete it")
}

// RejectEmptyRows rejects an empty row that may be a missing value. It is for tables whose rows are identified
// by their order alone.
func (t *Columns) RejectEmptyRows() error {
	return t.sheet.rejectEmptyRows(t.firstRow, len(t.columns)+len(t.unnamed))
}
