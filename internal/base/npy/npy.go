// Package npy writes arrays of float64 in NumPy's .npy format, version 1.0.
package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
)

const (
	// ValueSize is the number of bytes of an entry.
	ValueSize = 8
	// HeaderSize is the length of the header of every array that has up to three axes and fits a disk.
	HeaderSize = 128
)

// FormatHeader returns the bytes that precede the entries of an array in row-major order.
func FormatHeader(shape ...int) []byte {
	const prefixSize, alignment = 10, 64
	text := []byte("{'descr': '<f8', 'fortran_order': False, 'shape': (")
	for _, length := range shape {
		text = fmt.Appendf(text, "%d, ", length)
	}
	text = append(text, "), }"...)
	size := max((prefixSize+len(text)+alignment)/alignment*alignment, HeaderSize)
	header := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(size-prefixSize))
	return fmt.Appendf(header, "%-*s\n", size-prefixSize-1, text)
}

// AppendValues appends the encoding of values to data.
func AppendValues(data []byte, values []float64) []byte {
	data = slices.Grow(data, len(values)*ValueSize)
	for _, x := range values {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
	}
	return data
}

// DecodeValues fills values from data, which holds at least as many entries.
func DecodeValues(values []float64, data []byte) {
	for i := range values {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[i*ValueSize:]))
	}
}

// chunkLength is the number of entries that are encoded at a time.
const chunkLength = 1 << 13

// WriteValues writes the encoding of values.
func WriteValues(w io.Writer, values []float64) error {
	var data []byte
	for chunk := range slices.Chunk(values, chunkLength) {
		data = AppendValues(data[:0], chunk)
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}

// WriteNaNs writes count entries that are NaN.
func WriteNaNs(w io.Writer, count int) error {
	if count == 0 {
		return nil
	}
	data := AppendValues(nil, slices.Repeat([]float64{math.NaN()}, min(count, chunkLength)))
	for ; count > 0; count -= chunkLength {
		if _, err := w.Write(data[:min(count, chunkLength)*ValueSize]); err != nil {
			return err
		}
	}
	return nil
}
