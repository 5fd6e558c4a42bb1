package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/memory"
)

type workbook struct {
	*excelize.File
	name             string
	dateStyles       map[int]bool
	is1904DateSystem bool

	calculator *calculator // nil if there are no formulas
	// hasStaleValues says that the saved values of formulas are placeholders, or may be out of date.
	hasStaleValues bool
	// omitsValues says that some formula has no value element, so an empty text may be no result.
	omitsValues bool
}

// parseWorkbook reads the sheet that is named, or else the one visible sheet that holds numbers. The
// others are treated as notes.
func parseWorkbook(name string, data []byte) (*Sheet, error) {
	if err := checkUnpackedSize(data); err != nil {
		return nil, source.Position{File: name}.Errorf("%w; save the table as CSV", err)
	}
	// With equal limits, nothing is unpacked to disk.
	file, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnpackedSize, UnzipXMLSizeLimit: maxUnpackedSize})
	if err != nil {
		return nil, source.Position{File: name}.Errorf("this is not an xlsx workbook without a password (%w); save it again as xlsx or CSV", err)
	}
	defer file.Close()
	book := workbook{File: file, name: name, dateStyles: findDateStyles(file)}
	if properties, err := file.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
		book.is1904DateSystem = *properties.Date1904
	}
	if book.containsMarkup("</f>") || book.containsMarkup(":f>") {
		book.calculator = &calculator{File: file, results: map[[2]string]*calculation{}}
		book.omitsValues = book.containsMarkup("f></c>") || book.containsMarkup("f></x:c>")
		if properties, err := file.GetCalcProps(); err == nil {
			book.hasStaleValues = properties.FullCalcOnLoad != nil && *properties.FullCalcOnLoad ||
				book.anyPartContains("workbook", `calcOnSave="0"`)
		}
	}

	path, requested := source.SplitFileAndSheetName(name)
	if sheetNames := file.GetSheetList(); requested != "" {
		i := slices.IndexFunc(sheetNames, func(sheetName string) bool {
			return strings.EqualFold(strings.TrimSpace(sheetName), strings.TrimSpace(requested))
		})
		if i < 0 {
			return nil, source.Position{File: path}.Errorf("there is no sheet %s%s", source.QuoteTruncated(requested), source.FormatSuggestion(requested, sheetNames))
		}
		s, err := book.readSheet(sheetNames[i])
		if err != nil {
			return nil, err
		}
		return s, s.formulaError
	}
	best, bestName := newSheet(name, 0), ""
	for _, sheetName := range file.GetSheetList() {
		if visible, _ := file.GetSheetVisible(sheetName); !visible {
			continue
		}
		s, err := book.readSheet(sheetName)
		switch {
		case err != nil:
			return nil, err
		case s.hasData() && best.hasData():
			return nil, s.errorf("the sheets %s and %s both hold numbers; name one, as in %q", source.QuoteTruncated(bestName), source.QuoteTruncated(sheetName), filepath.Base(path)+"#"+bestName)
		case s.hasData() || !best.hasData() && s.width > best.width:
			best, bestName = s, sheetName
		}
	}
	return best, best.formulaError
}

// containsMarkup reports whether the XML of any worksheet contains a text.
func (b workbook) containsMarkup(markup string) bool { return b.anyPartContains("worksheets/", markup) }

// anyPartContains reports whether a part of the archive with pathText in its path contains markup.
func (b workbook) anyPartContains(pathText, markup string) bool {
	for path, part := range b.Pkg.Range {
		if data, isBytes := part.([]byte); isBytes && strings.Contains(fmt.Sprint(path), pathText) && bytes.Contains(data, []byte(markup)) {
			return true
		}
	}
	return false
}

const maxUnpackedSize = source.MaxFileSize

// checkUnpackedSize checks the sizes that the archive declares, which its reader enforces.
func checkUnpackedSize(data []byte) error {
	const copies = 3
	size := 0.0
	if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil { // excelize reports any other error
		for _, part := range archive.File {
			size += float64(part.UncompressedSize64)
		}
	}
	if size > maxUnpackedSize {
		return fmt.Errorf("the workbook unpacks to more than the limit of %d MB", maxUnpackedSize>>20)
	}
	if err := memory.CheckAvailable(copies * size); err != nil {
		return fmt.Errorf("reading the workbook %w", err)
	}
	return nil
}

// hasData reports whether there are more numbers than a note's year or version.
func (s *Sheet) hasData() bool {
	values := 0
	for row := 0; row < len(s.rows) && values < 2; row++ {
		for column := range int(s.rows[row].cells) {
			if classifyCell(s.cellText(row, column)) == value {
				values++
			}
		}
	}
	return values >= 2
}

func (b workbook) readSheet(sheetName string) (*Sheet, error) {
	s := newSheet(b.name, 0)
	wrapError := func(err error) error {
		return s.errorf("the sheet %s cannot be read: %w", source.QuoteTruncated(sheetName), err)
	}
	rows, err := b.Rows(sheetName)
	if err != nil {
		return nil, wrapError(err)
	}
	defer rows.Close()
	if s.merges, err = b.readMergedRanges(sheetName); err != nil {
		return nil, wrapError(err)
	}
	for line, spanned := 1, 0; rows.Next(); line++ {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, wrapError(err)
		}
		if spanned += len(cells); spanned > maxCells {
			return nil, s.errorf("the sheet %s spans more than the limit of %d cells", source.QuoteTruncated(sheetName), maxCells)
		}
		if b.calculator != nil {
			b.calculateRow(s, sheetName, line, cells)
		}
		if len(b.dateStyles) > 0 {
			b.formatDates(sheetName, line, cells)
		}
		if err := s.addRow(line, cells); err != nil {
			return nil, err
		}
	}
	if err := rows.Error(); err != nil {
		return nil, wrapError(err)
	}
	b.markNumericCells(s, sheetName)
	return s, nil
}

// calculateRow replaces the saved values of formulas that no spreadsheet has calculated. Libraries that
// write workbooks save no value, or save 0 and ask for a calculation on loading.
func (b workbook) calculateRow(s *Sheet, sheetName string, line int, cells []string) {
	for column, text := range cells {
		if text != "" && !b.hasStaleValues {
			continue
		}
		cell, _ := excelize.CoordinatesToCellName(column+1, line)
		formula, _ := b.GetCellFormula(sheetName, cell)
		// For a merged cell, the library returns the formula of the top left one.
		isCovered := func(r cellRange) bool {
			return r.firstLine <= line && line <= r.lastLine && r.firstColumn <= column && column <= r.lastColumn && (line > r.firstLine || column > r.firstColumn)
		}
		if formula == "" || slices.ContainsFunc(s.merges, isCovered) {
			continue
		}
		if cellType, _ := b.GetCellType(sheetName, cell); cellType == excelize.CellTypeFormula && !b.hasStaleValues && !b.omitsValues {
			continue // its result is the empty text
		}
		var err error
		if cells[column], err = b.calculator.calculateCell(sheetName, cell, formula); err != nil {
			cells[column] = "0" // it counts as a number when the worksheet is chosen
			s.formulaError = cmp.Or(s.formulaError, source.Position{File: s.name, Line: line}.Errorf(
				"cell %s: the formula %s has no saved value, and cannot be calculated: %w; recalculate and save the workbook in a spreadsheet program",
				cell, source.QuoteTruncated("="+formula), err))
		}
	}
}

// markNumericCells keeps the decimal commas of text cells from turning the number 1.125 into 1125.
func (b workbook) markNumericCells(s *Sheet, sheetName string) {
	if !s.decimalMarks().hasComma {
		return
	}
	s.numericCells = map[[2]int]bool{}
	for row, r := range s.rows {
		for column := range int(r.cells) {
			if !mayGroupThousands(s.cellText(row, column), '.') {
				continue
			}
			cell, _ := excelize.CoordinatesToCellName(column+1, int(r.line))
			if cellType, _ := b.GetCellType(sheetName, cell); cellType != excelize.CellTypeSharedString && cellType != excelize.CellTypeInlineString {
				s.numericCells[[2]int{row, column}] = true
			}
		}
	}
}

// formatDates replaces counts of days by the dates they stand for. A spreadsheet turns a typed 1/2 into
// a date, which must not be read as the number 46024.
func (b workbook) formatDates(sheetName string, line int, cells []string) {
	for column, text := range cells {
		days, err := strconv.ParseFloat(text, 64)
		if err != nil {
			continue
		}
		name, _ := excelize.CoordinatesToCellName(column+1, line)
		if style, err := b.GetCellStyle(sheetName, name); err != nil || !b.dateStyles[style] {
			continue
		}
		timestamp, err := excelize.ExcelDateToTime(days, b.is1904DateSystem)
		if err != nil {
			continue
		}
		layout := time.DateTime
		if days < 1 {
			layout = time.TimeOnly
		}
		cells[column] = strings.TrimSuffix(timestamp.Round(time.Second).Format(layout), " 00:00:00")
	}
}

func findDateStyles(file *excelize.File) map[int]bool {
	dates := map[int]bool{}
	for id := 0; ; id++ {
		style, err := file.GetStyle(id)
		if err != nil {
			return dates
		}
		if isDateStyle(style) {
			dates[id] = true
		}
	}
}

func isDateStyle(style *excelize.Style) bool {
	if style.CustomNumFmt == nil {
		n := style.NumFmt // the built-in formats of ECMA-376, 18.8.30
		return 14 <= n && n <= 22 || 27 <= n && n <= 36 || 45 <= n && n <= 47 || 50 <= n && n <= 58
	}
	parser := nfp.NumberFormatParser()
	for _, section := range parser.Parse(*style.CustomNumFmt) {
		for _, token := range section.Items {
			if token.TType == nfp.TokenTypeDateTimes {
				return true
			}
		}
	}
	return false
}
