// Package source reads users' files, formats errors with positions in them, and matches near-miss names.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/memory"
)

// MaxFileSize is the size of the largest file that is read.
const MaxFileSize = 256 << 20

var sheetNamePattern = regexp.MustCompile(`(?i)^(.*\.xls[xm])#([^/\\]*)$`)

// SplitFileAndSheetName splits a name such as book.xlsx#Costs. Other names have no sheet.
func SplitFileAndSheetName(name string) (path, sheet string) {
	if parts := sheetNamePattern.FindStringSubmatch(name); parts != nil {
		return parts[1], parts[2]
	}
	return name, ""
}

// Extension returns the extension of a user's file, in lower case.
func Extension(name string) string {
	path, _ := SplitFileAndSheetName(name)
	return strings.ToLower(filepath.Ext(path))
}

// Read returns the contents of a user's file, or of the workbook whose sheet is named. Its error is a
// [game.InputError].
func Read(name string) ([]byte, error) {
	path, _ := SplitFileAndSheetName(name)
	file, err := os.Open(path)
	if err != nil {
		return nil, newReadError(path, err)
	}
	defer file.Close()
	return ReadFrom(file, path)
}

// ReadFrom is [Read] for a file that is open.
func ReadFrom(file *os.File, path string) ([]byte, error) {
	const copies = 2.5 // the bytes, their text, and a lower bound on the parsed result
	size := int64(1 << 12)
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		size = info.Size()
	}
	var data bytes.Buffer
	for ; size <= MaxFileSize; size = min(4*size, max(size+1, MaxFileSize)) { // a pipe reports no size
		if err := memory.CheckAvailable(copies * float64(size)); err != nil {
			return nil, Position{File: path}.Errorf("reading the file %w", err)
		}
		data = *bytes.NewBuffer(append(memory.MakeBytes(int(size)+2*bytes.MinRead), data.Bytes()...))
		if _, err := io.CopyN(&data, file, size+1-int64(data.Len())); errors.Is(err, io.EOF) {
			return data.Bytes(), nil
		} else if err != nil {
			return nil, newReadError(path, err)
		}
	}
	return nil, Position{File: path}.Errorf("the file is larger than the limit of %d MB", MaxFileSize>>20)
}

func newReadError(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return Position{File: path}.Errorf("%w", err)
}

// DecodeText decodes UTF-8, or UTF-16 with a byte-order mark. Other bytes become U+FFFD.
func DecodeText(data []byte) string {
	if utf8.Valid(data) { // the usual case, with one copy
		return string(bytes.TrimPrefix(data, []byte("\ufeff")))
	}
	memory.AnnounceAllocation(12 * len(data))                                                                           // a byte may become three, in a buffer that doubles and is copied
	text, _, _ := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder()), data) // these decoders never fail
	return string(text)
}

// Position is a location in a file. Lines and columns count from 1, and 0 is unknown.
type Position struct {
	File         string
	Line, Column int
	Text         string // of the line, if it is to be quoted
}

// Errorf returns a [game.InputError] that names the position, and quotes a short excerpt of its line.
func (p Position) Errorf(format string, args ...any) error {
	location := p.File
	for _, n := range []int{p.Line, p.Column} {
		if n == 0 {
			break
		}
		location += fmt.Sprint(":", n)
	}
	return game.NewInputError("", "%s: %w%s", location, fmt.Errorf(format, args...), p.formatExcerpt())
}

func (p Position) formatExcerpt() string {
	const maxWidth = 72
	p.Text = p.Text[:min(len(p.Text), utf8.UTFMax*p.Column+1<<10)] // a whole file may be one line
	line := []rune(strings.Map(func(r rune) rune { return max(r, ' ') }, strings.TrimRight(p.Text, "\r\n")))
	indent := len(line) - len([]rune(strings.TrimLeft(string(line), " ")))
	if indent == len(line) {
		return ""
	}
	at := min(max(p.Column-1, indent), len(line))
	from := max(indent, min(at-maxWidth/2, len(line)-maxWidth))
	quoted := "\n    " + string(line[from:min(from+maxWidth, len(line))])
	if p.Column == 0 {
		return quoted
	}
	return quoted + "\n    " + strings.Repeat(" ", at-from) + "^"
}

// QuoteTruncated quotes a user's text, truncated to a length that fits a message.
func QuoteTruncated(text string) string {
	const maxLength = 40
	if runes := []rune(text[:min(len(text), utf8.UTFMax*(maxLength+1))]); len(runes) > maxLength {
		text = string(runes[:maxLength]) + "…"
	}
	return fmt.Sprintf("%q", text)
}

// FormatChecksum names a file and the checksum of its contents, on one line.
func FormatChecksum(name string, data []byte) string {
	return fmt.Sprintf("checksum %08x of %s", crc32.ChecksumIEEE(data), url.PathEscape(filepath.Base(name)))
}
