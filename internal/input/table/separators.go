package table

import "strings"

// findNumberSeparators returns a number's decimal mark and its separator of thousands, each 0 if it has none.
// A single point or comma counts as the decimal mark.
func findNumberSeparators(text string) (mark, group byte, ok bool) {
	first, last := strings.IndexAny(text, ".,'"), strings.LastIndexAny(text, ".,'")
	if first < 0 {
		return 0, 0, true
	}
	if first == last && text[first] != '\'' {
		return text[first], 0, true
	}
	group = text[first]
	if text[last] != group {
		mark, text = text[last], text[:last]
	}
	return mark, group, mark != '\'' && hasThousandsSeparators(text, group)
}

// hasThousandsSeparators reports whether text is an integer whose thousands are grouped by separator.
func hasThousandsSeparators(text string, separator byte) bool {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		text = text[1:]
	}
	if len(text) < len("1,000") || len(text)%4 == 0 || text[0] == '0' {
		return false
	}
	for i := range len(text) {
		if between := (len(text)-i)%4 == 0; between && text[i] != separator || !between && text[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// mayGroupThousands reports whether a mark might group thousands, as in 1,234.
func mayGroupThousands(text string, mark byte) bool {
	return len(text) > 4 && text[len(text)-4] == mark && hasThousandsSeparators(text, mark)
}

func removeThousandsSeparators(text string, separator byte) string {
	return strings.ReplaceAll(text, string(separator), "")
}

// decimalMarks records the decimal marks that the unambiguous numbers of a sheet use.
type decimalMarks struct {
	hasPoint, hasComma   bool
	hasGrouping          bool // some number groups its thousands with the other mark
	isSemicolonSeparated bool // locales that separate cells by semicolons write a thousand as 1.000
}

func (s *Sheet) detectDecimalMarks() decimalMarks {
	m := decimalMarks{isSemicolonSeparated: s.separator == ';'}
	if !strings.Contains(s.text.String(), ",") && s.separator != ';' {
		return m
	}
	semicolonComma := false
	for i := range len(s.bounds) - 1 {
		text := s.text.String()[s.bounds[i]:s.bounds[i+1]]
		if classifyCell(text) != value {
			continue
		}
		text = strings.TrimRight(normalizeDigits(text), "% '")
		mark, group, ok := findNumberSeparators(text)
		switch {
		case !ok || strings.ContainsAny(text, " ;(["): // a pair
		case group == 0 && mayGroupThousands(text, mark):
			semicolonComma = semicolonComma || mark == ',' && s.separator == ';'
		default:
			m.hasPoint = m.hasPoint || mark == '.' || group == ','
			m.hasComma = m.hasComma || mark == ',' || group == '.'
			m.hasGrouping = m.hasGrouping || group == '.' || group == ','
		}
	}
	m.hasComma = m.hasComma || semicolonComma && !m.hasPoint
	return m
}

// isGroupingMark reports whether the mark in a number like 1,234 or 1.234 groups thousands, and whether that is known.
func (m decimalMarks) isGroupingMark(mark byte) (groups, known bool) {
	decimal, other := m.hasComma, m.hasPoint
	if mark == '.' {
		decimal, other = m.hasPoint || !m.hasComma && !m.isSemicolonSeparated, m.hasComma
	}
	return other, decimal != other && (decimal || m.hasGrouping)
}
