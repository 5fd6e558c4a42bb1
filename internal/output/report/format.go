package report

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// formatNumber rounds x for display. Large values keep two decimals, and tiny ones three significant
// digits.
func formatNumber(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "unknown"
	case size == 0:
		return "0"
	case size < 1e-4:
		return strconv.FormatFloat(x, 'g', 3, 64)
	case size >= 1e4 && size < 1e12:
		return strings.TrimSuffix(strconv.FormatFloat(x, 'f', 2, 64), ".00")
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

// formatCellLabel formats x in the few characters that fit in a heat map cell.
func formatCellLabel(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return ""
	case size >= 10 && size < 1e5:
		return strconv.FormatFloat(x, 'f', 0, 64)
	case size >= 1e5 || size > 0 && size < 0.01:
		return strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e").Replace(strconv.FormatFloat(x, 'e', 0, 64))
	}
	return strconv.FormatFloat(x, 'g', 2, 64)
}

func formatDuration(seconds float64) string {
	switch {
	case seconds < 0.1:
		return strconv.FormatFloat(seconds*1000, 'f', 1, 64) + " ms"
	case seconds < 100:
		return strconv.FormatFloat(seconds, 'f', 2, 64) + " s"
	}
	return (time.Duration(seconds) * time.Second).String()
}

func appendFinalPeriod(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(text, ".") + "."
}

func capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
