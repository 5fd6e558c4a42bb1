package table

import (
	"math"
	"strings"

	"example.com/settle.git/internal/base/lazyregexp"
)

// cellKind is the lexical class of a cell. It distinguishes labels from data; the data is validated later.
type cellKind int

const (
	empty   cellKind = iota
	value            // a number, or a pair of them
	missing          // what programs write where they have no number
	word
)

func classifyCell(text string) cellKind {
	if text == "" {
		return empty
	}
	text = normalizeDigits(text)
	digits := false
	for i := range len(text) {
		c, afterDigit := text[i], i > 0 && text[i-1]-'0' <= 9
		switch {
		case c-'0' <= 9:
			digits = true
		case c|0x20 == 'e' && digits, (c == '-' || c == '+') && !afterDigit, strings.IndexByte(".,;/%()[]' ", c) >= 0:
		default:
			return classifyWord(text)
		}
	}
	if !digits || isCalendarDate(text) {
		return classifyWord(text)
	}
	return value
}

// isCalendarDate reports whether a text is a date, such as 2026-01-13, 1/13/2026 or 13.01.2026.
func isCalendarDate(text string) bool {
	if len(text) < len("1/1/26") || len(text) > len("2026-01-13") || strings.Count(text, "-") < 2 && strings.Count(text, "/") < 2 && strings.Count(text, ".") < 2 {
		return false
	}
	return datePattern().MatchString(text)
}

var datePattern = lazyregexp.New(`^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}$`)

func classifyWord(text string) cellKind {
	switch strings.ToLower(strings.TrimLeft(text, "+-")) {
	case "", "?", "nan", "na", "n/a", "null", "inf", "infinity", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!":
		return missing
	}
	return word
}

// cellRun is a run of cells along a row or down a column.
type cellRun struct {
	length int
	cell   func(i int) Cell
}

func (s *Sheet) rowCells(row int, columns []int) cellRun {
	return cellRun{len(columns), func(i int) Cell { return s.cell(row, columns[i]) }}
}

// columnCells returns the cells of column from the row top to the end of the sheet.
func (s *Sheet) columnCells(top, column int) cellRun {
	return cellRun{len(s.rows) - top, func(i int) Cell { return s.cell(top+i, column) }}
}

func (s cellRun) tail() cellRun {
	return cellRun{s.length - 1, func(i int) Cell { return s.cell(i + 1) }}
}

// findKind returns the position of the first cell of a kind, or -1.
func (s cellRun) findKind(k cellKind) int {
	for i := range s.length {
		if classifyCell(s.cell(i).Text()) == k {
			return i
		}
	}
	return -1
}

func (s cellRun) hasKind(k cellKind) bool { return s.findKind(k) >= 0 }

func (s cellRun) count(k cellKind) (cellCount int) {
	for i := range s.length {
		if classifyCell(s.cell(i).Text()) == k {
			cellCount++
		}
	}
	return cellCount
}

func (s cellRun) isText() bool { return !s.hasKind(value) && s.hasKind(word) }

func (s cellRun) texts() []string {
	texts := make([]string, s.length)
	for i := range texts {
		texts[i] = s.cell(i).Text()
	}
	return texts
}

func (s cellRun) parseNumbers() ([]float64, error) {
	numbers := make([]float64, s.length)
	for i := range numbers {
		var err error
		if numbers[i], err = s.cell(i).ParseNumber(); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

// sequenceOrder is the regularity of a run of numbers, which suggests labels. Each level implies those before it.
type sequenceOrder int

const (
	unordered sequenceOrder = iota
	increasing
	equallySpaced // three or more, in equal steps
	consecutive   // 0, 1, … or 1, 2, …
)

func (s cellRun) classifyOrder() sequenceOrder {
	if s.length < 2 {
		return unordered
	}
	var first, last, step float64
	equalSteps := true
	for i := range s.length {
		cell := s.cell(i)
		x, _, err := cell.sheet.parseNumber(cell.Text())
		switch {
		case err != nil || i > 0 && x <= last:
			return unordered
		case i == 0:
			first = x
		case i == 1:
			step = x - first
		default:
			equalSteps = equalSteps && math.Abs(x-last-step) <= 1e-6*step
		}
		last = x
	}
	switch {
	case equalSteps && step == 1 && (first == 0 || first == 1):
		return consecutive
	case equalSteps && s.length > 2:
		return equallySpaced
	}
	return increasing
}

func listRange(first, last int) []int {
	columns := make([]int, last-first+1)
	for i := range columns {
		columns[i] = first + i
	}
	return columns
}
