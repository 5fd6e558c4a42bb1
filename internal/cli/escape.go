package cli

import (
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf8"
)

// An escapingWriter escapes terminal control characters in the form \u001b. That is JSON's escape syntax, so JSON
// output keeps its meaning.
type escapingWriter struct {
	w       io.Writer
	partial []byte // an incomplete UTF-8 sequence from the end of the previous write
}

func (e *escapingWriter) Write(data []byte) (int, error) {
	text := data
	if len(e.partial) > 0 {
		text = slices.Concat(e.partial, data)
	}
	var escaped []byte
	copied, i := 0, 0
	for i < len(text) {
		if b := text[i]; b-' ' <= '~'-' ' || b == '\n' || b == '\t' {
			i++
			continue
		}
		if !utf8.FullRune(text[i:]) {
			break
		}
		r, size := utf8.DecodeRune(text[i:])
		if size == 1 || unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			escaped = fmt.Appendf(append(escaped, text[copied:i]...), `\u%04x`, r)
			copied = i + size
		}
		i += size
	}
	if e.partial = slices.Clone(text[i:]); copied == 0 {
		escaped = text[:i]
	} else {
		escaped = append(escaped, text[copied:i]...)
	}
	if _, err := e.w.Write(escaped); err != nil {
		return 0, err
	}
	return len(data), nil
}
