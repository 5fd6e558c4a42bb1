package table

import (
	"slices"
	"strings"

	"example.com/settle.git/internal/input/source"
)

// Block is a rectangle of cells, and the text around it. With every optional part:
//
//	Title
//	                  ColumnName
//	                  label   label
//	RowName   label   cell    cell
//	          label   cell    cell
//
// The two names may also share the corner, as RowName\ColumnName.
type Block struct {
	Rows, Columns           int
	Title                   string
	RowName, ColumnName     string
	RowLabels, ColumnLabels []string // nil if there are none

	sheet       *Sheet
	firstRow    int
	header      int // the row of ColumnLabels, or -1
	labelColumn int // the column of RowLabels, or -1
	columns     []int

	textColumns []int // those that were left out of columns, since they hold no numbers
}

// Cell returns a cell of the block. Rows and columns count from 0.
func (b *Block) Cell(row, column int) Cell { return b.sheet.cell(b.firstRow+row, b.columns[column]) }

func (b *Block) row(i int) cellRun    { return b.sheet.rowCells(b.firstRow+i, b.columns) }
func (b *Block) column(i int) cellRun { return b.sheet.columnCells(b.firstRow, b.columns[i]) }

// FindValueBlock finds the rectangle of values in the sheet, without reading them.
func (s *Sheet) FindValueBlock() (*Block, error) {
	b, err := s.findBlock(false)
	if err != nil {
		return nil, err
	}
	// Amounts such as $10 may label bids, but a single edge of them that completes a square may be payoffs.
	if b.RowLabels == nil && b.Rows != b.Columns && b.header >= 0 || b.ColumnLabels == nil && b.Rows != b.Columns && b.labelColumn >= 0 {
		if err := b.rejectQuantityLabels(); err != nil {
			return nil, err
		}
	}
	if b.RowLabels == nil && b.Columns == 1 {
		if err := s.rejectEmptyRows(b.firstRow, 1); err != nil {
			return nil, err
		}
	}
	return b, b.rejectAmbiguousLayout(increasing)
}

func (s *Sheet) findBlock(skipNotes bool) (*Block, error) {
	s.notices = nil
	top := s.findFirstValueRow()
	if top < 0 {
		last := s.cell(len(s.rows)-1, int(s.rows[len(s.rows)-1].cells)-1)
		return nil, last.Errorf("%s is the last cell, and the file has no numbers", source.QuoteTruncated(last.Text()))
	}
	for top > 0 && s.isValuelessDataRow(top-1) {
		top--
	}
	b := &Block{sheet: s, firstRow: top, columns: s.listNonEmptyColumns(top, len(s.rows))}
	if first := b.columns[0]; skipNotes {
		b.columns = slices.DeleteFunc(b.columns, func(column int) bool {
			isIgnored := column != first && (isTextOnlyColumn(s.columnCells(top, column)) || s.isNameColumn(top, column))
			if isIgnored {
				b.textColumns = append(b.textColumns, column)
			}
			return isIgnored
		})
	}
	b.extractRowName()
	header, labelColumn, err := b.extractLabels(skipNotes)
	if err != nil {
		return nil, err
	}
	b.Rows, b.Columns = len(s.rows)-b.firstRow, len(b.columns)
	if b.Rows == 0 {
		return nil, s.cell(top, b.columns[0]).Errorf("there are no rows below the labels")
	}
	if err := b.readLabels(header, labelColumn); err != nil {
		return nil, err
	}
	b.header, b.labelColumn = header, labelColumn
	b.readHeadings(header)
	return b, nil
}

// isValuelessDataRow reports whether a row above the values is one of theirs, and neither title nor header:
// a row of "n/a", with or without a label, or the first of rows that are dated.
func (s *Sheet) isValuelessDataRow(row int) bool {
	cells := s.rowCells(row, s.listNonEmptyColumns(row, row+1))
	labelled := row > 0 && cells.tail().hasKind(missing) && !cells.tail().hasKind(word)
	return !cells.hasKind(word) || labelled || isCalendarDate(s.cellText(row, 0)) && isCalendarDate(s.cellText(row+1, 0))
}

// extractRowName removes a first column that holds one name for all the rows.
func (b *Block) extractRowName() {
	s := b.sheet
	first := b.column(0)
	if len(b.columns) < 3 || !first.isText() {
		return
	}
	names := slices.Compact(slices.DeleteFunc(first.texts(), func(text string) bool { return text == "" }))
	second := s.columnCells(max(b.firstRow-1, 0), b.columns[1])
	belowCorner := second.cell(0).Text() == "" && first.length > 1 && first.hasKind(empty)
	if len(names) == 1 && (belowCorner || b.column(1).isText()) {
		b.RowName, b.columns = names[0], b.columns[1:]
	}
}

// extractLabels moves the block's edges past its labels, and returns their row and column, each -1 if absent.
func (b *Block) extractLabels(isRecords bool) (header, labelColumn int, err error) {
	s := b.sheet
	header, labelColumn = -1, -1
	firstRow, firstColumn := b.row(0), b.column(0)
	corner := firstRow.cell(0)
	if len(b.columns) > 1 && firstColumn.isText() {
		labelColumn = b.columns[0]
	}
	switch {
	case b.hasHeaderAbove(labelColumn) || isRecords && b.isPandasSeries():
		header = b.firstRow - 1
		if above := s.cellText(header, b.columns[0]); len(b.columns) > 1 && (above == "" || strings.Contains(above, `\`)) {
			labelColumn = b.columns[0]
		}
	case len(b.columns) == 1 || classifyCell(corner.Text()) == value || classifyCell(corner.Text()) == missing:
	case strings.Contains(corner.Text(), `\`) || labelColumn >= 0 && corner.Text() == "":
		header, labelColumn = b.firstRow, b.columns[0]
	case labelColumn < 0:
		// Numbers label both edges, unless the corner is a mistyped payoff.
		if !areLabels(firstRow.tail(), firstColumn.tail()) {
			return 0, 0, corner.Errorf(`%s is not a number; write one or, if the first row and column are labels, write row\column here`, source.QuoteTruncated(corner.Text()))
		}
		header, labelColumn = b.firstRow, b.columns[0]
	}
	if header >= 0 {
		b.firstRow = header + 1
	}
	if labelColumn >= 0 {
		b.columns = b.columns[1:]
	}
	return header, labelColumn, nil
}

// isPandasSeries reports whether the block is an unnamed index of distinct integers, and one named column.
func (b *Block) isPandasSeries() bool {
	if b.firstRow == 0 || len(b.columns) != 2 || !slices.Equal(b.sheet.listNonEmptyColumns(b.firstRow-1, b.firstRow), b.columns[1:]) {
		return false
	}
	index := b.column(0).texts()
	slices.Sort(index)
	return strings.Trim(strings.Join(index, ""), "0123456789") == "" && len(slices.Compact(index)) == len(index)
}

// areLabels reports whether a row and a column are too regular to be payoffs.
func areLabels(row, column cellRun) bool {
	regular := func(s cellRun) bool {
		return s.hasKind(word) || s.classifyOrder() >= equallySpaced || s.length == 1 && s.cell(0).Text() == "0" // pandas heads a series with 0
	}
	return regular(row) && regular(column) || row.classifyOrder() == increasing && slices.Equal(row.texts(), column.texts())
}

// hasHeaderAbove distinguishes labels above the first values from a title.
func (b *Block) hasHeaderAbove(labelColumn int) bool {
	s := b.sheet
	if b.firstRow == 0 || isComment(s.cellText(b.firstRow-1, 0)) {
		return false
	}
	filled, values := s.listNonEmptyColumns(b.firstRow-1, b.firstRow), b.columns
	if labelColumn >= 0 {
		values = values[1:]
	}
	if len(filled) == 1 {
		return slices.Equal(filled, values)
	}
	return len(filled) >= len(b.columns)-1 && !s.followsEmptyRow(b.firstRow) ||
		!s.rowCells(b.firstRow-1, values).hasKind(empty) || filled[0] > b.columns[0]
}

func (b *Block) readLabels(header, labelColumn int) (err error) {
	s := b.sheet
	if labelColumn >= 0 {
		if err := s.rejectAggregateRows(b.firstRow, append([]int{labelColumn}, b.columns...)); err != nil {
			return err
		}
		if b.RowLabels, err = readLabelTexts(s.columnCells(b.firstRow, labelColumn)); err != nil {
			return err
		}
	}
	if header < 0 {
		return nil
	}
	columns, filled := b.columns, s.listNonEmptyColumns(header, header+1)
	if labelColumn >= 0 && len(filled) == len(columns) && filled[0] == labelColumn && s.separator != 0 {
		columns = filled // R, and text aligned with spaces, leave out the corner
	} else if last := filled[len(filled)-1]; last > columns[len(columns)-1] && !s.columnCells(b.firstRow, last).hasKind(word) {
		return s.cell(header, last).Errorf("there are no numbers below %s; fill them in, or delete it", source.QuoteTruncated(s.cellText(header, last)))
	}
	if b.ColumnLabels, err = readLabelTexts(s.rowCells(header, columns)); err != nil {
		return err
	}
	return s.rejectAggregates(b.Columns, func(i int) cellRun {
		return cellRun{b.Rows + 1, func(row int) Cell {
			if row == 0 {
				return s.cell(header, columns[i])
			}
			return b.Cell(row-1, i)
		}}
	})
}

func readLabelTexts(s cellRun) ([]string, error) {
	if i := s.findKind(empty); i >= 0 {
		return nil, s.cell(i).Errorf(`a label is missing; label every row and column, and keep a pair of payoffs in one cell, as (3, 1)`)
	}
	return s.texts(), nil
}

// readHeadings reads the corner, and the rows above the block.
func (b *Block) readHeadings(header int) {
	s, above := b.sheet, b.firstRow
	if header >= 0 {
		above = header
		if b.RowLabels != nil {
			b.readCorner(s.rowCells(header, listRange(0, b.columns[0]-1)).texts())
		}
	}
	if b.RowLabels != nil && header > 0 && !s.followsEmptyRow(header) {
		if filled := s.listNonEmptyColumns(header-1, header); filled[0] >= b.columns[0] {
			b.ColumnName = s.cellText(header-1, filled[0])
			above--
		}
	}
	if above > 0 && !isComment(s.cellText(0, 0)) {
		b.Title = strings.Join(s.rowCells(0, s.listNonEmptyColumns(0, 1)).texts(), ", ")
	}
}

func (b *Block) readCorner(cells []string) {
	for _, text := range cells {
		if i := strings.IndexAny(text, `\/`); i >= 0 && text != b.ColumnLabels[0] {
			b.RowName, b.ColumnName = trimCell(text[:i]), trimCell(text[i+1:])
		}
	}
}
