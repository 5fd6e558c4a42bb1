package store

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A backup is a gzip stream of this line, with the format, and then every record.
const backupHeader = "settle backup, format "

// Snapshot is the store's contents at one moment.
type Snapshot []record

type record struct {
	table Table
	key   string
	value []byte
}

// Snapshot copies no values, so it holds the store only briefly.
func (s *Store) Snapshot() (all Snapshot) {
	s.View(func(tx *Tx) {
		all = all[:0]
		for t := range Table(tableCount) {
			for key, value := range tx.All(t) {
				all = append(all, record{t, key, value})
			}
		}
	})
	return all
}

// WriteBackup writes what [Restore] reads.
func (all Snapshot) WriteBackup(w io.Writer) error {
	compressor, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
	buffer := fmt.Appendln(nil, backupHeader+fmt.Sprint(Format))
	_, err := compressor.Write(buffer)
	for i := 0; err == nil && i < len(all); i++ {
		buffer = appendRecord(buffer[:0], all[i].table, all[i].key, all[i].value)
		_, err = compressor.Write(buffer)
	}
	return errors.Join(err, compressor.Close())
}

// Restore atomically fills the empty store at path from backup. It rejects a backup of more than maxBytes
// uncompressed.
func Restore(path string, backup io.Reader, maxBytes int) error {
	segments, err := readBackup(backup, maxBytes)
	if err != nil {
		return fmt.Errorf("cannot read the backup: %w", err)
	}
	tx := newTx()
	l, err := openLog(path, tx.replayRecord)
	if err != nil {
		return err
	}
	if tx.size > 0 {
		err = fmt.Errorf("%s is not empty; restore into a new directory", path)
	} else {
		err = l.appendSegments(l.oldest, segments...)
	}
	return errors.Join(err, l.db.Close())
}

func readBackup(backup io.Reader, maxBytes int) (segments [][]byte, err error) {
	const segmentSize = 1 << 20
	decompressor, err := gzip.NewReader(backup)
	if err != nil {
		return nil, fmt.Errorf("it is not a Settle backup: %w", err)
	}
	r := bufio.NewReader(decompressor)
	line, _ := r.ReadSlice('\n') // on an error the header does not match
	format, hasHeader := strings.CutPrefix(strings.TrimSpace(string(line)), backupHeader)
	if !hasHeader {
		return nil, errors.New("it is not a Settle backup")
	}
	if err := checkFormat(format); err != nil {
		return nil, err
	}
	records, err := io.ReadAll(io.LimitReader(r, int64(maxBytes)+1))
	if err != nil {
		return nil, fmt.Errorf("it is truncated or corrupt: %w", err)
	} else if len(records) > maxBytes {
		return nil, fmt.Errorf("it holds more than the limit of %d MB; raise --max-store", maxBytes>>20)
	}
	segments = [][]byte{{}}
	err = readRecords(records, 0, func(_ uint64, t Table, key, value []byte) {
		if len(segments[len(segments)-1]) >= segmentSize {
			segments = append(segments, nil)
		}
		last := &segments[len(segments)-1]
		*last = appendRecord(*last, t, string(key), value)
	})
	return segments, err
}
