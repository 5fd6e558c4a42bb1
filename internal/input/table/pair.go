package table

import (
	"errors"
	"maps"
	"math/big"
	"strings"

	"example.com/settle.git/internal/base/numeral"
	"example.com/settle.git/internal/input/source"
)

// ParsePair reads a cell that holds two numbers, such as "3, 1", "(3,1)", "3;1" or "3 1", each like [Cell.ParseExact].
func (c Cell) ParsePair() (pair [2]float64, exact [2]*big.Rat, err error) {
	halves, atComma, ok := splitPair(c.Text())
	if !ok {
		return pair, exact, c.Errorf("%s is not a pair of numbers such as (3, 1), which other cells hold", source.QuoteTruncated(c.Text()))
	}
	for i, half := range halves {
		if atComma && mayGroupThousands(half, '.') {
			half += "0" // where commas separate numbers, a point never groups thousands
		}
		if pair[i], exact[i], err = c.parseText(half); err != nil {
			break
		}
	}
	return pair, exact, err
}

// splitPair splits at the separator of highest precedence, which preserves the decimal commas in "0,5; 1,5".
func splitPair(text string) (halves [2]string, atComma, ok bool) {
	text = normalizeDigits(text)
	if n := len(text); n > 2 && (text[0] == '(' && text[n-1] == ')' || text[0] == '[' && text[n-1] == ']') {
		text = trimCell(text[1 : n-1])
	}
	for _, separator := range []string{";", ", ", " ,", ",'", " ", ","} {
		if first, second, found := strings.Cut(text, separator); found {
			halves = [2]string{trimCell(first), trimCell(second)}
			atComma = separator == ","
			return halves, atComma, (!atComma || !strings.Contains(second, ",")) && classifyCell(halves[0]) == value && classifyCell(halves[1]) == value
		}
	}
	return halves, false, false
}

// HasPairs reports whether the cells hold two numbers each. The first that is unambiguously one or two decides.
func (b *Block) HasPairs() (bool, error) {
	firsts, seconds := map[string]bool{}, map[string]bool{}
	for row := range b.Rows {
		for column := range b.Columns {
			text := b.Cell(row, column).Text()
			halves, _, ok := splitPair(text)
			if _, _, err := b.sheet.parseNumber(text); !ok || errors.Is(err, numeral.ErrSyntax) {
				return ok, nil
			}
			if b.sheet.separator != ';' {
				firsts[halves[0]], seconds[halves[1]] = true, true
			}
		}
	}
	// Every cell is like 3,1. Between semicolons that is a decimal. Elsewhere, decimals would not
	// end in ",0", nor have the same numbers after their commas as before them.
	if b.sheet.separator == ';' {
		return false, nil
	}
	if seconds["0"] || maps.Equal(firsts, seconds) {
		return true, nil
	}
	first := b.Cell(0, 0)
	return false, first.Errorf("%s may be a decimal or a pair of payoffs; write decimals as %s, and pairs as (%s)",
		source.QuoteTruncated(first.Text()), strings.Replace(first.Text(), ",", ".", 1), first.Text())
}
