// Package store keeps tables of records in memory, and persists every change.
//
// Updating records in place would write a page for each. The bbolt file therefore holds a log: each group commit
// appends a segment with the changes of all waiting transactions, and compaction deletes the oldest segments after
// rewriting their live records.
package store

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"
)

// Table is one of the store's maps from keys to values.
type Table byte

const tableCount = 16

type entry struct {
	value   []byte // immutable
	segment uint64 // that holds the latest copy
}

// Store is safe for concurrent use.
type Store struct {
	log *segmentLog

	mu            sync.Mutex
	tx            Tx
	writing       *commit // nil if the disk is idle
	closed        bool
	lastCommitErr error // of the latest commit

	wake, stopped chan struct{}
}

// A commit is a group of changes that are written together.
type commit struct {
	segment uint64
	records []byte
	undo    []change
	readers []func() // the views that have read its changes, to rerun on failure
	done    chan struct{}
	err     error
}

type change struct {
	table  Table
	key    string
	before entry
}

func newCommit(segment uint64) *commit { return &commit{segment: segment, done: make(chan struct{})} }

// ErrNotWritten is wrapped by the error of a change that did not reach the disk, and was rolled back.
var ErrNotWritten = errors.New("the store could not be written, so nothing was changed")

// Open opens the store at path, and creates the file if it is missing.
func Open(path string) (*Store, error) {
	s := &Store{tx: newTx(), wake: make(chan struct{}, 1), stopped: make(chan struct{})}
	var err error
	if s.log, err = openLog(path, s.tx.replayRecord); err != nil {
		return nil, err
	}
	s.tx.next = newCommit(s.log.newest + 1)
	go s.runCommitLoop()
	return s, nil
}

// Close waits for pending commits, and closes the file.
func (s *Store) Close() error {
	s.mu.Lock()
	if !s.closed {
		close(s.wake)
	}
	s.closed = true
	s.mu.Unlock()
	<-s.stopped
	return s.log.db.Close()
}

// Update runs f under the store's lock, and returns once everything that f wrote or could have read is on disk. If
// f returns an error or panics, or the commit fails, its changes are rolled back.
func (s *Store) Update(f func(*Tx) error) error {
	pending, err := s.applyTransaction(f)
	if pending != nil {
		if <-pending.done; pending.err != nil {
			return pending.err
		}
	}
	return err
}

// View is [Store.Update] for a read-only f. It also works on a full disk: if f has read changes that are then
// rolled back, it runs again.
func (s *Store) View(f func(*Tx)) {
	pending, _ := s.applyTransaction(func(tx *Tx) error {
		if f(tx); s.getPendingCommit() != nil {
			s.getPendingCommit().readers = append(s.getPendingCommit().readers, func() { f(tx) })
		}
		return nil
	})
	if pending != nil {
		<-pending.done
	}
}

func (s *Store) applyTransaction(f func(*Tx) error) (pending *commit, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err = s.tx.RunAtomically(f); s.getPendingCommit() == s.tx.next {
		if s.closed {
			return nil, fmt.Errorf("%w: it is closed", ErrNotWritten)
		}
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
	return s.getPendingCommit(), err
}

// getPendingCommit returns the commit after which memory and disk agree, or nil if they do.
func (s *Store) getPendingCommit() *commit {
	if len(s.tx.next.records) > 0 {
		return s.tx.next
	}
	return s.writing
}

// LastCommitError returns the error of the latest commit, or nil.
func (s *Store) LastCommitError() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastCommitErr
}

// runCommitLoop commits the changes that accumulated while the previous commit was being written.
func (s *Store) runCommitLoop() {
	defer close(s.stopped)
	for range s.wake {
		c, keepFrom := s.sealCommit()
		if c == nil {
			continue
		}
		err := s.log.appendSegments(keepFrom, c.records)
		s.mu.Lock()
		if err != nil {
			c.err = fmt.Errorf("%w: %w", ErrNotWritten, err)
			later := s.tx.next // its changes depend on those that failed
			s.tx.rollBack(later.undo)
			s.tx.rollBack(c.undo)
			for _, read := range slices.Concat(c.readers, later.readers) {
				read()
			}
			s.tx.next, later.err = newCommit(c.segment), c.err
			close(later.done)
		}
		s.writing, s.lastCommitErr = nil, c.err
		s.mu.Unlock()
		close(c.done)
	}
}

// sealCommit detaches the pending changes. While the log is too long, it adds the live records of the oldest
// segments, and returns the first segment that must then be kept.
func (s *Store) sealCommit() (c *commit, keepFrom uint64) {
	const slackBytes, compactionRatio = 8 << 20, 3 // above a ratio of 2, compaction keeps up with a log that is half stale
	s.mu.Lock()
	defer s.mu.Unlock()
	if c, keepFrom = s.tx.next, s.log.oldest; len(c.records) == 0 {
		return nil, 0
	}
	// After a failure the disk may be full, and a small change is most likely to fit without compaction.
	if excess := s.log.size - 2*s.tx.size - slackBytes; excess > 0 && s.lastCommitErr == nil {
		keepFrom = s.log.visitOldestSegments(min(excess, compactionRatio*len(c.records)), func(segment uint64, t Table, key, _ []byte) {
			if e := s.tx.tables[t][string(key)]; e.segment == segment {
				s.tx.Put(t, string(key), e.value)
			}
		})
	}
	s.tx.next, s.writing = newCommit(c.segment+1), c
	return c, keepFrom
}

// Tx gives access to the store's contents during a [Store.Update]. Values may be retained, but not modified.
type Tx struct {
	tables [tableCount]map[string]entry
	size   int // of the live records
	next   *commit
}

func newTx() (tx Tx) {
	for t := range tx.tables {
		tx.tables[t] = map[string]entry{}
	}
	return tx
}

// Get returns a key's value, or nil.
func (tx *Tx) Get(t Table, key string) []byte { return tx.tables[t][key].value }

// Put sets key to value, which it retains. An empty value deletes the key.
func (tx *Tx) Put(t Table, key string, value []byte) {
	c := tx.next
	c.records = appendRecord(c.records, t, key, value)
	c.undo = append(c.undo, change{t, key, tx.setEntry(t, key, entry{value, c.segment})})
}

// Delete removes key, if it exists.
func (tx *Tx) Delete(t Table, key string) {
	if tx.Get(t, key) != nil {
		tx.Put(t, key, nil)
	}
}

// Len returns the number of a table's keys.
func (tx *Tx) Len(t Table) int { return len(tx.tables[t]) }

// Keys returns a table's keys, in unspecified order.
func (tx *Tx) Keys(t Table) []string {
	return slices.AppendSeq(make([]string, 0, tx.Len(t)), maps.Keys(tx.tables[t]))
}

// All iterates over a table, in unspecified order.
func (tx *Tx) All(t Table) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for key, e := range tx.tables[t] {
			if !yield(key, e.value) {
				return
			}
		}
	}
}

// Size returns the bytes of all keys and values.
func (tx *Tx) Size() int { return tx.size }

// PendingBytes returns the bytes that wait for the next commit.
func (tx *Tx) PendingBytes() int { return len(tx.next.records) }

// RunAtomically calls f, and rolls back its changes if it returns an error or panics.
func (tx *Tx) RunAtomically(f func(*Tx) error) (err error) {
	c, returned := tx.next, false
	records, changes := len(c.records), len(c.undo)
	defer func() {
		if err != nil || !returned {
			tx.rollBack(c.undo[changes:])
			c.records, c.undo = c.records[:records], c.undo[:changes]
		}
	}()
	err, returned = f(tx), true
	return err
}

func (tx *Tx) rollBack(changes []change) {
	for _, c := range slices.Backward(changes) {
		tx.setEntry(c.table, c.key, c.before)
	}
}

func (tx *Tx) replayRecord(segment uint64, t Table, key, value []byte) {
	tx.setEntry(t, string(key), entry{slices.Clone(value), segment})
}

func (tx *Tx) setEntry(t Table, key string, e entry) (before entry) {
	if before = tx.tables[t][key]; before.value != nil {
		tx.size -= estimateRecordSize(key, before.value)
	}
	if len(e.value) == 0 {
		delete(tx.tables[t], key)
	} else {
		tx.tables[t][key] = e
		tx.size += estimateRecordSize(key, e.value)
	}
	return before
}
