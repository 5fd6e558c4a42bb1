package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"example.com/settle.git/internal/base/atomicfile"
)

func assertOnlyFile(t *testing.T, path, expected string) {
	t.Helper()
	entries, _ := os.ReadDir(filepath.Dir(path))
	if actual, err := os.ReadFile(path); err != nil || string(actual) != expected || len(entries) != 1 {
		t.Errorf("got %q and %v in a directory of %v, expected only a file with %q", actual, err, entries, expected)
	}
}

func TestWriteReplacesTheTargetOnlyOnSuccess(t *testing.T) {
	for _, options := range []atomicfile.Options{{}, {Mode: 0o600, IsDurable: true, HasFixedName: true}} {
		path := filepath.Join(t.TempDir(), "target")
		if err := atomicfile.WriteBytes(path, options, []byte("old")); err != nil {
			t.Fatal(err)
		}
		err := atomicfile.Write(path, options, func(w io.Writer) error {
			_, _ = io.WriteString(w, "partial")
			return io.ErrShortWrite
		})
		if !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("got %v, expected the callback's error", err)
		}
		assertOnlyFile(t, path, "old")
		if err := atomicfile.WriteBytes(path, options, []byte("new")); err != nil {
			t.Fatal(err)
		}
		assertOnlyFile(t, path, "new")
		if info, _ := os.Stat(path); options.Mode != 0 && runtime.GOOS != "windows" && info.Mode() != options.Mode {
			t.Errorf("the mode is %v, expected %v", info.Mode(), options.Mode)
		}
	}
}

func TestFailedCommitRemovesTheTemporaryFile(t *testing.T) {
	directory := t.TempDir()
	file, err := atomicfile.Create(directory, "target", atomicfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if name := filepath.Base(file.Name()); !atomicfile.IsTemporary(name) {
		t.Errorf("IsTemporary(%q) is false", name)
	}
	err = file.Commit(filepath.Join(directory, "missing"))
	if entries, _ := os.ReadDir(directory); err == nil || len(entries) != 0 {
		t.Errorf("got %v and %v, expected an error and an empty directory", err, entries)
	}
}

func TestConcurrentWritersShareAFixedName(t *testing.T) {
	path, options := filepath.Join(t.TempDir(), "target"), atomicfile.Options{HasFixedName: true}
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot rename an open file")
	}
	if err := atomicfile.Write(path, options, func(io.Writer) error { return atomicfile.WriteBytes(path, options, []byte("inner")) }); err != nil {
		t.Error(err)
	}
	assertOnlyFile(t, path, "inner")
}
