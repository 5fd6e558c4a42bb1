// Package gambit has the tokens and labels that Gambit's .nfg and .efg formats share.
package gambit

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/settle.git/internal/input/source"
)

// Scanner tokenises a file. It records the first error, and then behaves as if at the end of the file.
type Scanner struct {
	fileName, text string
	start, offset  int // byte range of the last token
	err            error
}

// NewScanner returns a scanner of data, the contents of the file name.
func NewScanner(name string, data []byte) *Scanner {
	text := source.DecodeText(data)
	if err := source.CheckEncoding(name, data, text); err != nil {
		return &Scanner{err: err}
	}
	return &Scanner{fileName: name, text: strings.ReplaceAll(text, "\u00a0", " ")}
}

// Err returns the first error.
func (s *Scanner) Err() error { return s.err }

// TextLength returns the length of the text in bytes.
func (s *Scanner) TextLength() int { return len(s.text) }

// TokenOffset returns the byte offset of the last token.
func (s *Scanner) TokenOffset() int { return s.start }

// RecordErrorAt records an error at an earlier [Scanner.TokenOffset].
func (s *Scanner) RecordErrorAt(offset int, format string, args ...any) {
	s.start = offset
	s.RecordError(format, args...)
}

// RecordError records an error at the last token.
func (s *Scanner) RecordError(format string, args ...any) {
	if s.err == nil {
		before := s.text[:min(s.start, len(strings.TrimSpace(s.text)))]
		lineStart := strings.LastIndexByte(before, '\n') + 1
		line, _, _ := strings.Cut(s.text[lineStart:], "\n")
		position := source.Position{File: s.fileName, Line: strings.Count(before, "\n") + 1, Column: utf8.RuneCountInString(before[lineStart:]) + 1, Text: line}
		s.err = position.Errorf(format, args...)
	}
	s.offset = len(s.text)
}

// RecordSyntaxError records that the last token is not the one that description names.
func (s *Scanner) RecordSyntaxError(description string) {
	found := "the file ends"
	if s.start < len(s.text) {
		found = "found " + source.QuoteTruncated(s.text[s.start:max(s.offset, s.start+1)])
	}
	s.RecordError("expected %s, but %s", description, found)
}

// isSeparator reports whether c is white space or a comma. Commas are optional wherever they occur.
func isSeparator(c byte) bool { return c <= ' ' || c == ',' }

// PeekByte returns the first byte of the next token, or 0 at the end of the file.
func (s *Scanner) PeekByte() byte {
	for ; s.offset < len(s.text); s.offset++ {
		if c := s.text[s.offset]; !isSeparator(c) {
			s.start = s.offset
			return c
		}
	}
	s.start = s.offset
	return 0
}

// ReadToken returns the next unquoted token.
func (s *Scanner) ReadToken() string {
	for s.PeekByte(); s.offset < len(s.text); s.offset++ {
		if c := s.text[s.offset]; isSeparator(c) || c == '{' || c == '}' || c == '"' {
			break
		}
	}
	return s.text[s.start:s.offset]
}

// ReadOpeningBrace consumes the brace that starts a list.
func (s *Scanner) ReadOpeningBrace(description string) {
	if s.PeekByte() == '{' {
		s.offset++
		return
	}
	s.ReadToken()
	s.RecordSyntaxError(`"{" before ` + description)
}

// HasNextItem reports whether the current list has another item. If not, it consumes the closing brace.
func (s *Scanner) HasNextItem() bool {
	switch s.PeekByte() {
	case '}':
		s.offset++
	case 0:
		s.RecordSyntaxError(`"}"`)
	default:
		return true
	}
	return false
}

// ReadQuotedString returns the next string, without its quotes and escapes.
func (s *Scanner) ReadQuotedString(description string) string {
	if s.PeekByte() != '"' {
		s.ReadToken()
		s.RecordSyntaxError(description + " in quotes")
		return ""
	}
	rest := s.text[s.offset+1:]
	if length := strings.IndexByte(rest, '"'); length >= 0 && strings.IndexByte(rest[:length], '\\') < 0 { // no escapes, so no copy
		s.offset += length + 2
		return rest[:length]
	}
	var text strings.Builder
	for s.offset++; s.offset < len(s.text); s.offset++ {
		switch rest := s.text[s.offset:]; {
		case rest[0] == '"':
			s.offset++
			return text.String()
		case strings.HasPrefix(rest, `\"`), strings.HasPrefix(rest, `\\`):
			s.offset++
		}
		text.WriteByte(s.text[s.offset])
	}
	s.RecordError("the quote that opens %s is never closed", description)
	return ""
}

// ReadInteger returns the next integer, which must be from 0 to maxValue.
func (s *Scanner) ReadInteger(description string, maxValue int) int {
	n, err := strconv.Atoi(s.ReadToken())
	if err != nil || n < 0 || n > maxValue {
		s.RecordSyntaxError(description)
		return 0
	}
	return n
}

// ReadNames returns the strings of the next list.
func (s *Scanner) ReadNames(description string) (names []string) {
	for s.ReadOpeningBrace(description); s.HasNextItem(); {
		names = append(names, s.ReadQuotedString(description))
	}
	return names
}

// ReadEnd records an error unless the text has ended. description says what precedes the end.
func (s *Scanner) ReadEnd(description string) {
	if s.PeekByte(); s.offset < len(s.text) {
		s.ReadToken()
		s.RecordSyntaxError("the end of the file, after " + description)
	}
}
