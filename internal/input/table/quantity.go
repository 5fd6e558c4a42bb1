package table

import (
	"regexp"
	"slices"
	"sync"

	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/source"
)

// quantityPattern matches a number with a currency, a unit or a mark of approximation, such as $10, 10 MW or ~10.
var quantityPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		currency = `(?:[A-Z]{0,2}\p{Sc}|(?i:usd|eur|gbp|chf|jpy|cny|inr|cad|aud|sek|nok|dkk|rs\.?|kr\.?))`
		prefix   = `(?:` + currency + `|[~≈<>≤≥=]|(?i:about|approx\.?|ca\.))`
		number   = `[-+−]?\.?\d[\d.,'’\pZ]*(?:[eE][-+]?\d+)?`
		unit     = `(?:` + currency + `|[*†?]|[kKMGT]?(?:W|Wh|VA)|(?i:[kmg]wh?|kg|km|mph|kph|bn|tons?|tonnes?|units?|euros?|dollars?)|°[CF]?|[kKMmtg])`
	)
	return regexp.MustCompile(`^[-+−(]?(?:` + prefix + `\pZ*` + number + unit + `?|` + number + unit + `)(?:/\pL+)?\)?$`)
})

// anyUnitPattern matches a number and one word. yearPattern matches those that are titles, such as "2030 demand".
var (
	anyUnitPattern = lazyregexp.New(`^[-+−]?\.?\d[\d.,]*\pZ*[\pL/²³]+$`)
	yearPattern    = lazyregexp.New(`^(19|20)\d\d\D`)
)

// isNumberWithUnit reports whether the single heading of a column is rather its first value, with a currency or a unit.
func isNumberWithUnit(text string) bool {
	return startsLikeNumberWithUnit(text) && (quantityPattern().MatchString(text) || anyUnitPattern().MatchString(text) && !yearPattern().MatchString(text))
}

// startsLikeNumberWithUnit is a fast prefilter that avoids compiling the patterns for most tables.
func startsLikeNumberWithUnit(text string) bool {
	const maxPrefixLength = len("approx. -")
	return classifyCell(text) == word && slices.ContainsFunc([]byte(text[:min(len(text), maxPrefixLength+1)]), func(c byte) bool { return c-'0' <= 9 })
}

func newQuantityError(cell Cell) error {
	return cell.Errorf("%s may be a value or a label; write a value without its currency or unit, or start a label with a word", source.QuoteTruncated(cell.Text()))
}

// rejectQuantityLabels rejects a first row or column that was taken for labels only because its numbers
// have a currency or a unit.
func (b *Block) rejectQuantityLabels() error {
	s := b.sheet
	hasUnit := func(text string) bool { return startsLikeNumberWithUnit(text) && quantityPattern().MatchString(text) }
	areQuantities := func(labels []string) bool {
		return len(labels) > 0 && !slices.ContainsFunc(labels, func(text string) bool { return !hasUnit(text) })
	}
	if b.header >= 0 && b.labelColumn >= 0 {
		if corner := s.cellText(b.header, b.labelColumn); isIndexName(corner) || IsSameName(corner, "name") {
			return nil
		}
	}
	switch {
	case len(b.ColumnLabels) == 1 && isNumberWithUnit(b.ColumnLabels[0]) || areQuantities(b.ColumnLabels):
		return newQuantityError(s.cell(b.header, b.columns[0]))
	case areQuantities(b.RowLabels):
		return newQuantityError(s.cell(b.firstRow, b.labelColumn))
	}
	return nil
}
