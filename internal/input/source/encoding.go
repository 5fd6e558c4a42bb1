package source

import (
	"strings"
	"unicode/utf8"
)

// CheckEncoding rejects data in which [DecodeText] replaced bytes, as it does in Windows-1252, at the first such
// line of text. Lines that start with "# " are comments, and may be in any encoding.
func CheckEncoding(name string, data []byte, text string) error {
	if utf8.Valid(data) {
		return nil
	}
	position := Position{File: name}
	for line := range strings.Lines(text) {
		position.Line++
		if before, _, found := strings.Cut(line, "\ufffd"); found && !strings.HasPrefix(strings.TrimLeft(line, " \t"), "# ") {
			position.Column, position.Text = utf8.RuneCountInString(before)+1, line
			return position.Errorf(`this character is not encoded as UTF-8; save the file as UTF-8, which Excel calls "CSV UTF-8"`)
		}
	}
	return nil
}
