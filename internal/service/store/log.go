package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"example.com/settle.git/game"
)

// Format is the version of the file, of a backup, and of the records in them.
const Format = 1

// The bucket "settle" has the format. The bucket "log" has a bucket for each segment, under its
// big-endian number, so that adding one rewrites no other. That holds the records and their CRC-32C.
var (
	metadataBucket, formatKey = []byte("settle"), []byte("format")
	logBucket                 = []byte("log")
	recordsKey, checksumKey   = []byte("r"), []byte("c")
)

var (
	errInUse            = errors.New("another server is using it")
	errNotStore         = game.NewInputError("", "the file is not a Settle store")
	errCorrupt          = game.NewInputError("", "the file is corrupt; restore a backup into a new directory")
	errSequenceMismatch = errors.New("a write that seemed to fail has reached the disk; restart the server")
)

// A segmentLog is used by one goroutine at a time.
type segmentLog struct {
	db             *bolt.DB
	oldest, newest uint64 // segments, from 1
	size           int
}

func encodeSegmentKey(segment uint64) []byte { return binary.BigEndian.AppendUint64(nil, segment) }

func computeChecksum(records []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Checksum(records, crc32.MakeTable(crc32.Castagnoli)))
}

func checkFormat(written string) error {
	if format, err := strconv.Atoi(written); err != nil || format < 1 {
		return errNotStore
	} else if format > Format {
		return game.NewInputError("", "it has format %d, from a later release of Settle; this one reads up to format %d", format, Format)
	}
	return nil
}

// openLog opens or creates the file at path, and passes every record to replay, oldest first.
func openLog(path string, replay recordVisitor) (l *segmentLog, err error) {
	defer func() {
		if errors.Is(err, bolterrors.ErrTimeout) {
			err = errInUse
		}
		if err != nil {
			err = fmt.Errorf("cannot open %s: %w", path, err)
		}
	}()
	l = &segmentLog{oldest: 1}
	options := bolt.Options{Timeout: time.Second, NoFreelistSync: true, FreelistType: bolt.FreelistMapType, NoStatistics: true}
	info, err := os.Stat(path)
	if err == nil && info.Size() == 0 {
		return nil, fmt.Errorf("%w (it has 0 bytes; delete it to start with no agents)", errCorrupt)
	}
	isNew := errors.Is(err, fs.ErrNotExist)
	if !isNew {
		if err := l.replayFile(path, options, replay); err != nil {
			return nil, err
		}
	}
	if l.db, err = bolt.Open(path, 0o600, &options); err != nil {
		if isNew && !errors.Is(err, bolterrors.ErrTimeout) {
			_ = os.Remove(path) // a partial header would be reported as corruption once disk space is available
		}
		return nil, err
	}
	if err := l.db.View(l.checkSequence); err != nil {
		return nil, errors.Join(errInUse, l.db.Close()) // another server wrote between the two opens
	}
	return l, nil
}

// replayFile opens path read-only, because bbolt crashes if it opens a corrupt file for writing.
func (l *segmentLog) replayFile(path string, options bolt.Options, replay recordVisitor) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w (%v)", errCorrupt, cause)
		}
	}()
	options.ReadOnly = true
	db, err := bolt.Open(path, 0, &options)
	if _, isSystemError := errors.AsType[syscall.Errno](err); err != nil && !isSystemError && !errors.Is(err, bolterrors.ErrTimeout) {
		return fmt.Errorf("%w (%w)", errCorrupt, err)
	} else if err != nil {
		return err
	}
	defer db.Close()
	return db.View(func(tx *bolt.Tx) error {
		if err := checkMetaPages(path, db.Info().PageSize, tx.Size()); err != nil {
			return err
		}
		if first, _ := tx.Cursor().First(); first == nil {
			return nil // nothing was ever written
		}
		if tx.Bucket(metadataBucket) == nil {
			return errNotStore
		}
		if err := checkFormat(string(tx.Bucket(metadataBucket).Get(formatKey))); err != nil {
			return err
		}
		segments := tx.Bucket(logBucket)
		first, _ := segments.Cursor().First()
		l.oldest, l.newest = binary.BigEndian.Uint64(first), segments.Sequence()
		for segment := l.oldest; segment <= l.newest; segment++ {
			b := segments.Bucket(encodeSegmentKey(segment))
			if b == nil || !bytes.Equal(b.Get(checksumKey), computeChecksum(b.Get(recordsKey))) || readRecords(b.Get(recordsKey), segment, replay) != nil {
				return errCorrupt
			}
			l.size += len(b.Get(recordsKey))
		}
		return nil
	})
}

func (l *segmentLog) checkSequence(tx *bolt.Tx) error {
	if segments := tx.Bucket(logBucket); segments != nil && segments.Sequence() != l.newest {
		return errSequenceMismatch
	}
	return nil
}

// appendSegments atomically appends added, and deletes the segments before keepFrom.
func (l *segmentLog) appendSegments(keepFrom uint64, added ...[]byte) error {
	after := *l
	err := l.db.Update(func(tx *bolt.Tx) error {
		segments, err := l.getOrCreateLogBucket(tx)
		for ; err == nil && after.oldest < keepFrom; after.oldest++ {
			after.size -= len(segments.Bucket(encodeSegmentKey(after.oldest)).Get(recordsKey))
			err = segments.DeleteBucket(encodeSegmentKey(after.oldest))
		}
		for i := 0; err == nil && i < len(added); i++ {
			after.newest, after.size = after.newest+1, after.size+len(added[i])
			err = putSegment(segments, after.newest, added[i])
		}
		return err
	})
	if err == nil {
		l.oldest, l.newest, l.size = after.oldest, after.newest, after.size
	}
	return err
}

// getOrCreateLogBucket returns the bucket of segments, which the first commit creates.
func (l *segmentLog) getOrCreateLogBucket(tx *bolt.Tx) (*bolt.Bucket, error) {
	if segments := tx.Bucket(logBucket); segments != nil {
		return segments, l.checkSequence(tx)
	}
	metadata, err := tx.CreateBucket(metadataBucket)
	if err == nil {
		err = metadata.Put(formatKey, []byte(strconv.Itoa(Format)))
	}
	if err != nil {
		return nil, err
	}
	return tx.CreateBucket(logBucket)
}

func putSegment(segments *bolt.Bucket, segment uint64, records []byte) error {
	segments.FillPercent = 1 // keys are only appended
	b, err := segments.CreateBucket(encodeSegmentKey(segment))
	if err != nil {
		return err
	}
	return errors.Join(b.Put(checksumKey, computeChecksum(records)), b.Put(recordsKey, records), segments.SetSequence(segment))
}

// visitOldestSegments passes the records of the oldest segments to visit, until it has read size bytes. It returns
// the first segment that it has not visited completely.
func (l *segmentLog) visitOldestSegments(size int, visit recordVisitor) (next uint64) {
	next = l.oldest
	_ = l.db.View(func(tx *bolt.Tx) error { // an unreadable segment is retained
		if err := l.checkSequence(tx); err != nil {
			return err
		}
		for segments := tx.Bucket(logBucket); size > 0 && next <= l.newest; next++ {
			records := segments.Bucket(encodeSegmentKey(next)).Get(recordsKey)
			if err := readRecords(records, next, visit); err != nil {
				return err
			}
			size -= len(records)
		}
		return nil
	})
	return next
}
