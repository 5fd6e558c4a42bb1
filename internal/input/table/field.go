package table

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/settle.git/internal/input/source"
)

// Field describes a column that a reader knows.
type Field struct {
	// Names are its headings, in order of preference. The first is the documented one.
	Names []string
	// Keywords are words that suggest the field in an unknown heading, unless that also has one of Exclusions.
	Keywords, Exclusions []string
}

var unitPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\s*[(\[].*$|(?:[ _]in)?[ _](?:(?:\p{Sc}|usd|eur|gbp)(?:/|[ _]per[ _]|_)|per[ _])?(?:[kmg]wh?|[kmg]va)$`)
})

// StripUnit returns a heading without a unit such as "(km)", "[MW]", "_mw" or " $/MWh" at its end.
func StripUnit(heading string) string {
	if !strings.ContainsAny(heading, "([ _") {
		return heading
	}
	return cmp.Or(unitPattern().ReplaceAllString(heading, ""), heading)
}

// Find returns the column with the first of a field's names that any has, with or without a unit after
// it, or nil. The column counts as read.
func (t *Columns) Find(field Field) (*Column, error) {
	for _, name := range field.Names {
		found := t.findMatches([]string{name})
		if found == nil {
			found = slices.DeleteFunc(slices.Clone(t.columns), func(c Column) bool { return !IsSameName(StripUnit(c.Name), name) })
		}
		if len(found) > 1 {
			return nil, t.Errorf("the columns %s and %s could both be the %s; keep one", source.QuoteTruncated(found[0].Name), source.QuoteTruncated(found[1].Name), field.Names[0])
		}
		if len(found) == 1 {
			*found[0].isRead = true
			return &found[0], nil
		}
	}
	return nil, nil
}

// Require is [Columns.Find] for a field that must be present.
func (t *Columns) Require(field Field) (*Column, error) {
	column, err := t.Find(field)
	if column != nil || err != nil {
		return column, err
	}
	return nil, t.Errorf("there is no column %s%s", source.QuoteTruncated(field.Names[0]), source.FormatSuggestion(field.Names[0], t.Names()))
}

// RejectSimilarColumns rejects an unread column that may be an absent field, since ignoring it would change the
// result. Call it once every field has been looked for.
func (t *Columns) RejectSimilarColumns(absent ...Field) error {
	for _, column := range t.UnreadColumns() {
		for _, field := range absent {
			if field.isSimilarHeading(column.Name) {
				return t.Errorf("unknown column %s; did you mean %q? Rename it, or delete it if it is something else", source.QuoteTruncated(column.Name), field.Names[0])
			}
		}
	}
	return nil
}

func (f Field) isSimilarHeading(heading string) bool {
	const minKeywordLength = 5 // for a misspelling: "date" is one edit from "rate"
	words := source.SplitWords(heading)
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(f.Exclusions, word) }) {
		return false
	}
	isSimilar := func(text string) func(string) bool {
		return func(known string) bool { return len(known) >= minKeywordLength && source.IsMisspelling(text, known) }
	}
	name := StripUnit(heading)
	return source.IsMisspelling(name, f.Names[0]) || slices.ContainsFunc(f.Names, isSimilar(name)) || slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(f.Keywords, word) || slices.ContainsFunc(f.Keywords, isSimilar(word))
	})
}
