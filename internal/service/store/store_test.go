package store

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	bolt "go.etcd.io/bbolt"
)

func openTestStore(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func newStorePath(t *testing.T) string { return filepath.Join(t.TempDir(), "store.db") }

func (s *Store) put(key string, value []byte) error {
	return s.Update(func(tx *Tx) error {
		tx.Put(1, key, value)
		return nil
	})
}

func (s *Store) assertContents(t *testing.T, expected map[string][]byte) {
	t.Helper()
	_ = s.Update(func(tx *Tx) error {
		if actual := maps.Collect(tx.All(1)); !maps.EqualFunc(actual, expected, bytes.Equal) {
			t.Errorf("the store's %d keys differ from the %d that were written", len(actual), len(expected))
		}
		return nil
	})
}

func TestCompactionBoundsFileSizeAndKeepsEveryRecord(t *testing.T) {
	path, random := newStorePath(t), rand.New(rand.NewPCG(1, 2))
	s, expected, written := openTestStore(t, path), map[string][]byte{}, 0
	for commit := range 300 {
		if err := s.Update(func(tx *Tx) error {
			for range 40 {
				key := fmt.Sprint(int(random.ExpFloat64() * 30)) // some keys are hardly ever written again
				value := bytes.Repeat([]byte{byte(commit)}, max(random.IntN(24_000)-4000, 0))
				if expected[key], written = value, written+len(value); len(value) == 0 {
					delete(expected, key)
				}
				tx.Put(1, key, value)
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		if commit%100 == 99 {
			_ = s.Close()
			s = openTestStore(t, path)
			s.assertContents(t, expected)
		}
	}
	if info, _ := os.Stat(path); info.Size() > 36<<20 || written < 90<<20 {
		t.Errorf("after %d MB of changes the file has %d MB", written>>20, info.Size()>>20)
	}
}

func TestFailedTransactionIsRolledBack(t *testing.T) {
	path := newStorePath(t)
	s, expected := openTestStore(t, path), map[string][]byte{"kept": {1}}
	_ = s.put("kept", []byte{1})
	modify := func(tx *Tx) {
		tx.Put(1, "new", []byte{2})
		tx.Delete(1, "kept")
	}
	if err := s.Update(func(tx *Tx) error { modify(tx); return os.ErrInvalid }); !errors.Is(err, os.ErrInvalid) {
		t.Error(err)
	}
	func() {
		defer func() { _ = recover() }()
		_ = s.Update(func(tx *Tx) error { modify(tx); panic("a bug") })
	}()
	s.assertContents(t, expected)
	_ = s.Close()
	openTestStore(t, path).assertContents(t, expected)
}

func TestAFullDiskKeepsExactlyWhatWasAcknowledged(t *testing.T) {
	path := newStorePath(t)
	s, expected := openTestStore(t, path), map[string][]byte{}
	s.log.db.MaxSize = 1 << 20
	var mu sync.Mutex
	seen := map[string]bool{}
	var writers sync.WaitGroup
	for writer := range 8 {
		writers.Go(func() {
			for i := range 30 {
				key, value := fmt.Sprint(writer, "-", i%20), bytes.Repeat([]byte{byte(i)}, 10_000)
				err := s.put(key, value)
				var other []byte
				otherKey := fmt.Sprint((writer+1)%8, "-", i%20)
				s.View(func(tx *Tx) { other = tx.Get(1, otherKey) })
				if mu.Lock(); other != nil {
					seen[otherKey] = true
				}
				if err == nil {
					expected[key] = value
				} else if !errors.Is(err, ErrNotWritten) {
					t.Error(err)
				}
				mu.Unlock()
			}
		})
	}
	if writers.Wait(); len(expected) == 0 || len(expected) == 160 || s.LastCommitError() == nil {
		t.Fatalf("%d keys were written, and the last failure is %v", len(expected), s.LastCommitError())
	}
	for key := range seen {
		if expected[key] == nil {
			t.Errorf("a reader saw %s, which never reached the disk", key)
		}
	}
	s.assertContents(t, expected)
	s.log.db.MaxSize, expected["later"] = 0, []byte{1}
	if err := errors.Join(s.put("later", []byte{1}), s.LastCommitError(), s.Close()); err != nil {
		t.Error(err)
	}
	openTestStore(t, path).assertContents(t, expected)
}

func TestInvalidFilesAreRejectedAndUnchanged(t *testing.T) {
	path, marker := newStorePath(t), bytes.Repeat([]byte("marker"), 20_000)
	s := openTestStore(t, path)
	_ = s.put("key", marker)
	if _, err := Open(path); !errors.Is(err, errInUse) {
		t.Errorf("a second opening gives %v", err)
	}
	_ = s.Close()
	intact, _ := os.ReadFile(path)
	db, _ := bolt.Open(path, 0, nil)
	_ = db.Update(func(tx *bolt.Tx) error { return tx.Bucket(metadataBucket).Put(formatKey, []byte("99")) })
	_ = db.Close()
	later, _ := os.ReadFile(path)
	for _, c := range []struct {
		content  []byte
		expected string
	}{
		{later, "from a later release"},
		{bytes.Replace(intact, []byte("marker"), []byte("market"), 1), "corrupt"},
		{intact[:5*os.Getpagesize()], "corrupt"},
		{marker, "corrupt"},
		{nil, "0 bytes"},
		{slices.Concat(make([]byte, os.Getpagesize()), intact[os.Getpagesize():]), "corrupt"},
		{slices.Concat(intact[:os.Getpagesize()], make([]byte, os.Getpagesize()), intact[2*os.Getpagesize():]), "corrupt"},
	} {
		_ = os.WriteFile(path, c.content, 0o600)
		_, err := Open(path)
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), c.expected) || !bytes.Equal(after, c.content) {
			t.Errorf("got %v, expected %q and the same file", err, c.expected)
		}
	}
}

func TestRestoreIsAtomic(t *testing.T) {
	s, expected := openTestStore(t, newStorePath(t)), map[string][]byte{}
	for i := range 5 {
		expected[fmt.Sprint(i)] = bytes.Repeat([]byte{byte(i)}, 600_000)
		_ = s.put(fmt.Sprint(i), expected[fmt.Sprint(i)])
	}
	snapshot := s.Snapshot()
	var backup bytes.Buffer
	if err := errors.Join(s.put("after", []byte{1}), snapshot.WriteBackup(&backup)); err != nil {
		t.Fatal(err)
	}
	path, complete := newStorePath(t), backup.Bytes()
	for _, c := range []struct {
		backup   []byte
		limit    int
		expected string
	}{
		{complete[:len(complete)-3], 1 << 30, "truncated"},
		{[]byte(`{"status": 401}`), 1 << 30, "not a Settle backup"},
		{complete, 1 << 20, "limit"},
		{complete, 1 << 30, "<nil>"},
		{complete, 1 << 30, "not empty"},
	} {
		if err := Restore(path, bytes.NewReader(c.backup), c.limit); !strings.Contains(fmt.Sprint(err), c.expected) {
			t.Errorf("got %v, expected %q", err, c.expected)
		}
	}
	openTestStore(t, path).assertContents(t, expected)
}
