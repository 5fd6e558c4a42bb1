package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxNameLength, in bytes, bounds the quadratic cost of the edit distance.
const maxNameLength = 64

// measureNameSimilarity is the one matcher of names. It returns the case-insensitive edit distance from name to
// candidate, and whether that is small for the length of name. Its callers add stricter conditions, the
// less other evidence of a mistake they have.
func measureNameSimilarity(name, candidate string) (distance int, isNear bool) {
	const (
		lettersPerEdit         = 3
		minTranspositionLength = 4 // a transposition is two edits, which would match any shorter name
	)
	if len(name) > maxNameLength {
		return 0, false
	}
	letterCount := utf8.RuneCountInString(name)
	maxDistance := max(letterCount/lettersPerEdit, 1)
	if letterCount >= minTranspositionLength {
		maxDistance = max(maxDistance, 2)
	}
	distance = levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
	return distance, distance < letterCount && distance <= maxDistance
}

// FormatSuggestion returns the end of a message about an unknown name: the nearest of the known names if
// one is near, or else all known names if the list is short. Ties go to a name of the same length.
func FormatSuggestion(name string, known []string) string {
	const maxListed = 48
	best, bestDistance := "", 0
	for _, candidate := range known {
		distance, isNear := measureNameSimilarity(name, candidate)
		if isNear && (best == "" || distance < bestDistance || distance == bestDistance && len(candidate) == len(name)) {
			best, bestDistance = candidate, distance
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("; did you mean %q?", best)
	case len(known) > 0 && len(known) <= maxListed:
		return "; the choices are " + strings.Join(known, ", ")
	}
	return ""
}

// IsPossibleMisspelling reports whether name has the same digits as other, and is within two edits of it.
// It is weaker than [IsMisspelling], for a caller with independent evidence that name is a mistake.
func IsPossibleMisspelling(name, other string) bool {
	const minLength = 3
	keepDigit := func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}
	if name == other || len(name) < minLength || len(other) > maxNameLength || strings.Map(keepDigit, name) != strings.Map(keepDigit, other) {
		return false
	}
	distance, isNear := measureNameSimilarity(name, other)
	return isNear && distance <= 2
}

// SplitWords returns the lower-case words of a name. A word ends at punctuation or a space, before a
// capital that follows a lower-case letter, and between a letter and a digit.
func SplitWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		isSeparator := !unicode.IsLetter(r) && !unicode.IsDigit(r)
		if isSeparator || unicode.IsUpper(r) && unicode.IsLower(previous) || unicode.IsDigit(r) != unicode.IsDigit(previous) {
			spaced.WriteByte(' ')
		}
		if previous = r; !isSeparator {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(spaced.String())
}

// IsMisspelling reports whether two names differ by no more than a typing error: case, punctuation, two
// transposed letters, or one edit (two in a long name). "Unit 1" and "Unit 2", or "Firm A" and "Firm B",
// are members of a series, and no misspellings.
func IsMisspelling(a, b string) bool {
	const (
		minLength      = 4  // shorter names are one edit from many unrelated ones
		twoEditsLength = 10 // "Northern" and "Southern" are two edits apart
	)
	if a == b || max(len(a), len(b)) > maxNameLength {
		return false
	}
	wordsA, wordsB := SplitWords(a), SplitWords(b)
	lettersA, lettersB := []rune(strings.Join(wordsA, "")), []rune(strings.Join(wordsB, ""))
	if len(lettersA) < len(lettersB) {
		lettersA, lettersB = lettersB, lettersA
	}
	length := len(lettersA)
	switch {
	case length < minLength:
		return length > 0 && strings.EqualFold(a, b)
	case !slices.Equal(selectSerialWords(wordsA), selectSerialWords(wordsB)):
		return false
	}
	distance, isNear := measureNameSimilarity(string(lettersA), string(lettersB))
	if !isNear {
		return false
	}
	slices.Sort(lettersA)
	slices.Sort(lettersB)
	return distance <= 1 || distance == 2 && (slices.Equal(lettersA, lettersB) || length >= twoEditsLength && wordsA[0][0] == wordsB[0][0])
}

// selectSerialWords returns the words that number a series: digits, single letters and small Roman numerals.
func selectSerialWords(words []string) (serials []string) {
	for _, word := range words {
		if len(word) == 1 || strings.Trim(word, "0123456789") == "" || strings.Trim(word, "ivx") == "" {
			serials = append(serials, word)
		}
	}
	return serials
}

// FindMisspellings returns pairs of indices into names: one of the suspects, and the first name of
// which it may be a misspelling.
func FindMisspellings(names []string, suspects []int) (pairs [][2]int) {
	const (
		maxPairs          = 8       // more would dominate the summary
		maxComparisons    = 1 << 16 // about 50 ms
		maxLengthMismatch = 4       // bytes: two edits, or some punctuation
	)
	comparisonCount := 0
	for _, suspect := range suspects {
		name := names[suspect]
		match := slices.IndexFunc(names, func(other string) bool {
			return max(len(name)-len(other), len(other)-len(name)) <= maxLengthMismatch && IsMisspelling(name, other)
		})
		if match >= 0 && !slices.Contains(pairs, [2]int{match, suspect}) {
			pairs = append(pairs, [2]int{suspect, match})
		}
		if comparisonCount += len(names); comparisonCount > maxComparisons || len(pairs) == maxPairs {
			break
		}
	}
	return pairs
}
