package table

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"golang.org/x/text/width"

	"example.com/settle.git/internal/base/numeral"
	"example.com/settle.git/internal/input/source"
)

// ParseNumber reads the cell as a finite number.
func (c Cell) ParseNumber() (float64, error) {
	x, _, err := c.ParseExact()
	return x, err
}

// ParseExact is [Cell.ParseNumber] that also returns the number as a fraction, where a float64 does not keep what was written.
func (c Cell) ParseExact() (float64, *big.Rat, error) { return c.parseText(c.Text()) }

// parseText reads a number that is the cell's text or part of it.
func (c Cell) parseText(text string) (float64, *big.Rat, error) {
	if text == "" {
		return 0, nil, c.Errorf("a number is missing; fill it in, with 0 if that is meant")
	}
	if c.sheet.numericCells != nil && c.sheet.numericCells[[2]int{c.row, c.column}] {
		text += "0" // with four decimals, the point cannot group thousands
	}
	x, exact, err := c.sheet.parseNumber(text)
	if err != nil {
		return 0, nil, c.Errorf("%s %w", source.QuoteTruncated(text), err)
	}
	return x, exact, nil
}

func (s *Sheet) parseNumber(text string) (x float64, exact *big.Rat, err error) {
	if x, err := numeral.ParseFloat(text); err == nil && !mayGroupThousands(text, '.') && math.Abs(x) < 1<<53 {
		return x, nil, nil
	}
	if strings.Count(text, "-") == 2 && isISODate(text) {
		return 0, nil, errors.New("is a date, not a number; if a spreadsheet made it from a fraction, type that as =1/2")
	}
	text, percent := strings.CutSuffix(normalizeDigits(text), "%")
	numerator, denominator, fraction := strings.Cut(text, "/")
	if text, err = s.normalizeDecimal(numerator); err != nil {
		return 0, nil, err
	}
	switch {
	case fraction:
		if denominator, err = s.normalizeDecimal(denominator); err != nil {
			return 0, nil, err
		}
		text += "/" + denominator
	case !percent && strings.Contains(text, "."):
		// A long decimal is a float that a program printed, whereas a long integer is exact.
		x, err = numeral.ParseFloat(text)
		return x, nil, err
	}
	if percent {
		text += "/100"
	}
	return numeral.Parse(text)
}

func isISODate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// normalizeDigits turns typographic signs and full-width digits into ASCII, and the gaps that group digits into '.
func normalizeDigits(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x80 }) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch r {
		case '−', '–', '‐', '‑':
			return '-'
		case '⁄':
			return '/'
		case '\u00a0', '\u2009', '\u202f', '’':
			return '\''
		}
		return r
	}, width.Narrow.String(text))
}

// normalizeDecimal rewrites a decimal without separators of thousands, and with a point for its decimal mark.
func (s *Sheet) normalizeDecimal(text string) (string, error) {
	text = strings.Trim(text, " '")
	mark, group, ok := findNumberSeparators(text)
	if !ok {
		return "", numeral.ErrSyntax
	}
	if mark != 0 && group == 0 && mayGroupThousands(text, mark) {
		groups, known := s.decimalMarks().isGroupingMark(mark)
		if !known {
			return "", fmt.Errorf("may be %s or %s; write it as one of these", removeThousandsSeparators(text, mark), strings.Replace(text, ",", ".", 1)+"0")
		}
		if groups {
			group = mark
		}
	}
	if group != 0 {
		text = removeThousandsSeparators(text, group)
	}
	return strings.Replace(text, ",", ".", 1), nil
}

// ParseNumberIn reads a part of the cell's text as a finite number, by the conventions of its sheet.
func (c Cell) ParseNumberIn(part string) (float64, error) {
	x, _, err := c.parseText(part)
	return x, err
}
