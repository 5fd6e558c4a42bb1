package archive

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// A file is a header line with the format version, followed by records. A record is a [recordHeader] and a CBOR
// value. Structs are encoded as maps by field name, so a field may be added but never renamed.
const (
	formatVersion    = 1
	fileHeaderFormat = "settle archive %d\n"
)

// A recordHeader is stored in little-endian order.
type recordHeader struct {
	Checksum     uint32 // CRC-32 of the rest of the record
	Length       uint64 // of the value
	Key          shelfKey
	First, Count uint32
}

const (
	checksumSize     = 4
	recordHeaderSize = checksumSize + 8 + len(shelfKey{}) + 4 + 4
)

// ErrCorrupt reports a file header or record that is truncated or fails its checksum.
var ErrCorrupt = errors.New("the record is corrupt")

var getEncodeMode = sync.OnceValues(cbor.EncOptions{NaNConvert: cbor.NaNConvertNone, InfConvert: cbor.InfConvertNone}.UserBufferEncMode)

var getDecodeMode = sync.OnceValues(cbor.DecOptions{
	MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32, IntDec: cbor.IntDecConvertSignedOrFail, UTF8: cbor.UTF8DecodeInvalid,
}.DecMode)

var bufferPool = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func writeFileHeader(w io.Writer) error {
	_, err := fmt.Fprintf(w, fileHeaderFormat, formatVersion)
	return err
}

// writeRecord encodes value and writes the record with a single call of w.Write.
func (s *Shelf) writeRecord(w io.Writer, span Span, value any) error {
	buffer := bufferPool.Get().(*bytes.Buffer)
	defer bufferPool.Put(buffer)
	buffer.Reset()
	buffer.Write(make([]byte, recordHeaderSize))
	mode, err := getEncodeMode()
	if err == nil {
		err = mode.MarshalToBuffer(value, buffer)
	}
	record := buffer.Bytes()
	if err == nil {
		_, err = binary.Encode(record, binary.LittleEndian, recordHeader{0, uint64(len(record) - recordHeaderSize), s.key, uint32(span.First), uint32(span.Count)})
	}
	if err == nil {
		binary.LittleEndian.PutUint32(record, crc32.ChecksumIEEE(record[checksumSize:]))
		_, err = w.Write(record)
	}
	return err
}

// A recordReader reads the records of a file of known size.
type recordReader struct {
	*bufio.Reader
	remainingBytes int64
}

// readFileHeader consumes the header line, and rejects a version above formatVersion.
func (r *recordReader) readFileHeader() error {
	line, _ := r.ReadSlice('\n')
	r.remainingBytes -= int64(len(line))
	var version int
	if _, err := fmt.Sscanf(string(line), fileHeaderFormat, &version); err != nil {
		return ErrCorrupt
	} else if version > formatVersion {
		return fmt.Errorf("the file has format %d, from a later release of Settle; this release reads up to format %d", version, formatVersion)
	}
	return nil
}

// peekHeader returns the header of the next record, or [ErrCorrupt] if the record extends past the end of the
// file.
func (r *recordReader) peekHeader() (h recordHeader, err error) {
	text, _ := r.Peek(recordHeaderSize)
	if _, err := binary.Decode(text, binary.LittleEndian, &h); err != nil || r.remainingBytes < int64(recordHeaderSize) || h.Length > uint64(r.remainingBytes-int64(recordHeaderSize)) {
		return h, ErrCorrupt
	}
	return h, nil
}

func (h recordHeader) getRecordSize() int64 { return int64(recordHeaderSize) + int64(h.Length) }

func (r *recordReader) readRecord(target any) error {
	h, err := r.peekHeader()
	if err != nil {
		return err
	}
	record := make([]byte, h.getRecordSize())
	if _, err := io.ReadFull(r, record); err != nil {
		return err
	}
	if r.remainingBytes -= h.getRecordSize(); crc32.ChecksumIEEE(record[checksumSize:]) != h.Checksum {
		return ErrCorrupt
	}
	mode, err := getDecodeMode()
	if err != nil {
		return err
	}
	return mode.Unmarshal(record[recordHeaderSize:], target)
}
