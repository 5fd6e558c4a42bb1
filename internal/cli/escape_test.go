package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestControlCharactersAreEscapedForEveryChunkSize(t *testing.T) {
	const text, expected = "é\x1b[2J\t€\u009b\x9b\r\x7f\u202e😀\n", `é\u001b[2J` + "\t" + `€\u009b\ufffd\u000d\u007f\u202e😀` + "\n"
	for size := 1; size <= len(text); size++ {
		var actual strings.Builder
		w := &escapingWriter{w: &actual}
		for chunk := range slices.Chunk([]byte(text), size) {
			if n, err := w.Write(chunk); n != len(chunk) || err != nil {
				t.Fatal(n, err)
			}
		}
		if actual.String() != expected {
			t.Errorf("in chunks of %d: got %q, expected %q", size, actual.String(), expected)
		}
	}
}
