package plot

import (
	"strconv"
	"strings"
)

// FormatInteger formats a non-negative n with thousands separators.
func FormatInteger(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// FormatCount formats n and a noun, which takes a plural s unless n is 1.
func FormatCount(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return FormatInteger(n) + " " + noun
}

// AddProbabilityLabels labels each cell with its Value to two decimals, or not at all if that rounds to
// zero.
func AddProbabilityLabels(cells Mark) Mark {
	for _, probability := range cells.Value {
		cells.Labels = append(cells.Labels, strings.TrimSuffix(strconv.FormatFloat(probability, 'f', 2, 64), "0.00"))
	}
	return cells
}
