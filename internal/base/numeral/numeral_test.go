package numeral_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"example.com/settle.git/internal/base/numeral"
)

func TestParseFloatMatchesStrconv(t *testing.T) {
	const alphabet = "00112345678999..-+e"
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		text := make([]byte, rng.IntN(19))
		for i := range text {
			text[i] = alphabet[rng.IntN(len(alphabet))]
		}
		expected, expectedErr := strconv.ParseFloat(string(text), 64)
		if actual, err := numeral.ParseFloat(string(text)); (err == nil) != (expectedErr == nil) || err == nil && math.Float64bits(actual) != math.Float64bits(expected) {
			t.Fatalf("%q is parsed as %v (%v), expected %v (%v)", text, actual, err, expected, expectedErr)
		}
	}
}
