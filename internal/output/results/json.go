package results

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"math"
	"strconv"

	"example.com/settle.git/internal/base/jsonopt"
	"example.com/settle.git/tape"
)

// Number is null in JSON if it is infinite or NaN, and null is read as NaN.
type Number float64

// MarshalJSONTo implements [json.MarshalerTo].
func (n Number) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return jsonopt.MarshalFloat(encoder, float64(n))
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (n *Number) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return jsonopt.UnmarshalFloat(decoder, (*float64)(n))
}

// appendNumber appends the shortest decimal that parses back to x.
func appendNumber(dst []byte, x float64) []byte {
	if size := math.Abs(x); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}

// WriteJSON writes a value in the style of a summary.
func WriteJSON(w io.Writer, value any) error {
	buffered := bufio.NewWriterSize(w, blockSize)
	if err := json.MarshalEncode(jsontext.NewEncoder(buffered, jsonopt.Output, jsontext.WithIndent("  ")), value); err != nil {
		return err
	}
	return buffered.Flush()
}

// writeWithProfile writes the object head as [WriteJSON] does, with profile as its last member. The encoder
// would take three times as long for the many short rows of a large profile.
func writeWithProfile(w io.Writer, head any, profile [][]float64) error {
	text, err := json.Marshal(head, jsonopt.Output, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	s := &blockWriter{w: w, buffer: append(bytes.TrimSuffix(text, []byte("\n}")), ",\n  \"profile\": "...)}
	appendArray(s, profile, "\n    ", func(row []float64) {
		appendArray(s, row, "\n      ", func(x float64) {
			if s.flushIfFull(); tape.IsFinite(x) {
				s.buffer = jsontext.AppendFloat(s.buffer, x, 64)
			} else {
				s.buffer = append(s.buffer, "null"...)
			}
		})
	})
	s.buffer = append(s.buffer, "\n}\n"...)
	return s.flush()
}

// appendArray appends a JSON array, or null if items is nil. lineStart precedes each item.
func appendArray[T any](s *blockWriter, items []T, lineStart string, appendItem func(T)) {
	if items == nil {
		s.buffer = append(s.buffer, "null"...)
		return
	}
	s.buffer = append(s.buffer, '[')
	for i, item := range items {
		s.buffer = append(s.buffer, lineStart...)
		if appendItem(item); i < len(items)-1 {
			s.buffer = append(s.buffer, ',')
		} else {
			s.buffer = append(s.buffer, lineStart[:len(lineStart)-len("  ")]...)
		}
	}
	s.buffer = append(s.buffer, ']')
}

// blockWriter buffers output and writes it in blocks. Callers append to buffer directly, which avoids a
// copy.
type blockWriter struct {
	w      io.Writer
	buffer []byte
	err    error
}

const blockSize = 64 << 10

func newBlockWriter(w io.Writer) *blockWriter {
	return &blockWriter{w: w, buffer: make([]byte, 0, blockSize+1024)}
}

// flushIfFull flushes the buffer if it holds at least blockSize bytes. The final flush returns any error.
func (s *blockWriter) flushIfFull() {
	if len(s.buffer) >= blockSize {
		s.err = s.flush()
	}
}

func (s *blockWriter) flush() error {
	if s.err == nil {
		_, s.err = s.w.Write(s.buffer)
	}
	s.buffer = s.buffer[:0]
	return s.err
}
