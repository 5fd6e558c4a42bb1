package engine

import (
	"encoding/binary"
	"math"

	"example.com/settle.git/archive"
)

// PackedRows is a ragged matrix with a binary encoding several times faster than CBOR arrays: each row is its length as
// a uvarint, followed by its values in little-endian order.
type PackedRows [][]float64

// MarshalBinary implements [encoding.BinaryMarshaler].
func (r PackedRows) MarshalBinary() ([]byte, error) {
	size := 0
	for _, row := range r {
		size += 2 + 8*len(row)
	}
	data := make([]byte, 0, size+binary.MaxVarintLen64)
	for _, row := range r {
		data = binary.AppendUvarint(data, uint64(len(row)))
		for _, x := range row {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
		}
	}
	return data, nil
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (r *PackedRows) UnmarshalBinary(data []byte) error {
	storage := make([]float64, len(data)/8)
	for *r = nil; len(data) > 0; {
		length, prefixSize := binary.Uvarint(data)
		if prefixSize <= 0 || length > uint64(len(data)-prefixSize)/8 {
			return archive.ErrCorrupt
		}
		row := storage[:length:length]
		for i := range row {
			row[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[prefixSize+8*i:]))
		}
		*r, storage, data = append(*r, row), storage[length:], data[prefixSize+8*len(row):]
	}
	return nil
}
