package store

import (
	"bytes"
	"testing"
)

func FuzzRecords(f *testing.F) {
	f.Add(appendRecord(appendRecord(nil, 0, "key", []byte("value")), 1, "other", []byte{}))
	f.Fuzz(func(t *testing.T, records []byte) {
		rewrite := func(records []byte) (again []byte, err error) {
			err = readRecords(records, 0, func(_ uint64, table Table, key, value []byte) { again = appendRecord(again, table, string(key), value) })
			return again, err
		}
		once, _ := rewrite(records)
		if twice, err := rewrite(once); err != nil || !bytes.Equal(once, twice) {
			t.Errorf("%q is read back as %q, %v", once, twice, err)
		}
	})
}
