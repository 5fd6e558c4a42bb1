package gambit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// SanitizeLabels numbers the labels that would be empty or repeated. A valid name keeps its label.
func SanitizeLabels(names []string) []string {
	labels, owners := make([]string, len(names)), map[string]int{}
	for i, name := range slices.Backward(names) {
		if labels[i] = SanitizeLabel(name); labels[i] == name {
			owners[name] = i
		}
	}
	for i := range labels {
		labels[i] = cmp.Or(labels[i], strconv.Itoa(i+1))
		for owner, isUsed := owners[labels[i]]; isUsed && owner != i; owner, isUsed = owners[labels[i]] {
			labels[i] += fmt.Sprintf(" (%d)", i+1)
		}
		owners[labels[i]] = i
	}
	return labels
}

// SanitizeLabel collapses white space, drops the accents of Latin letters, and writes any other character
// outside printable ASCII as its code point.
func SanitizeLabel(name string) string {
	var label strings.Builder
	for _, r := range norm.NFC.String(strings.Join(strings.Fields(name), " ")) {
		if base := norm.NFD.String(string(r))[0]; base >= ' ' && base <= '~' && (r <= '~' || unicode.IsLetter(r)) {
			label.WriteByte(base)
		} else {
			fmt.Fprintf(&label, "<%U>", r)
		}
	}
	return label.String()
}

// FormatList returns the quoted names in braces.
func FormatList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = Quote(name)
	}
	return "{ " + strings.Join(quoted, " ") + " }"
}

// Quote returns text as a string token.
func Quote(text string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`) + `"`
}
