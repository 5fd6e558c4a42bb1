package store

import (
	"encoding/binary"
	"errors"
)

// A record is its table's byte, and then its key and its value, each after its length as a uvarint.
func appendRecord(dst []byte, t Table, key string, value []byte) []byte {
	dst = append(binary.AppendUvarint(append(dst, byte(t)), uint64(len(key))), key...)
	return append(binary.AppendUvarint(dst, uint64(len(value))), value...)
}

// estimateRecordSize is an upper bound on the encoded size. An underestimate would make compaction run
// indefinitely.
func estimateRecordSize(key string, value []byte) int { return 8 + len(key) + len(value) }

// A recordVisitor receives a record. It must not retain key or value.
type recordVisitor func(segment uint64, t Table, key, value []byte)

var errMalformedRecord = errors.New("a record is malformed")

func readRecords(records []byte, segment uint64, visit recordVisitor) error {
	field := func() (content []byte) {
		if length, n := binary.Uvarint(records); n > 0 && length <= uint64(len(records)-n) {
			content, records = records[n:][:length], records[n+int(length):]
		}
		return content
	}
	for len(records) > 0 {
		t := Table(records[0])
		records = records[1:]
		key, value := field(), field()
		if t >= tableCount || key == nil || value == nil {
			return errMalformedRecord
		}
		visit(segment, t, key, value)
	}
	return nil
}
