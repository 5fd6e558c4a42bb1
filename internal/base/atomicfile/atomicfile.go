// Package atomicfile replaces files atomically: it writes a temporary file and renames it, so that a
// reader, or a process that starts after a crash, finds either the old contents or the new.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// TemporaryExtension ends the name of every temporary file.
const TemporaryExtension = ".part"

// Options configure a [File]. The zero value is valid.
type Options struct {
	// Mode is the permission bits before the umask, or 0 for 0o666.
	Mode fs.FileMode
	// IsDurable calls fsync before the rename, so that a power failure cannot leave a truncated file.
	IsDurable bool
	// HasFixedName names the temporary file target + [TemporaryExtension] instead of giving it a hidden,
	// random name. Repeated crashes then leave at most one behind. Concurrent writers of one target
	// share the file, so they need a lock, or a checksum in the contents.
	HasFixedName bool
}

// File is an open temporary file. Writes to the zero value fail.
type File struct {
	*os.File // nil after Commit or Discard, and if the file was adopted
	// TargetName is the base name that Commit gives the file.
	TargetName string

	path    string // empty after Commit or Discard
	options Options
}

// NewTemporaryPath returns an unused path in directory for a temporary file of targetName.
func NewTemporaryPath(directory, targetName string) string {
	return filepath.Join(directory, "."+targetName+"."+rand.Text()[:8]+TemporaryExtension)
}

// Adopt returns a File for a complete temporary file at path, which can only be committed or discarded.
func Adopt(path, targetName string) *File { return &File{TargetName: targetName, path: path} }

// Create opens a temporary file in directory for reading and writing. The caller must call
// [File.Commit] or [File.Discard].
func Create(directory, targetName string, options Options) (*File, error) {
	path := NewTemporaryPath(directory, targetName)
	if options.HasFixedName {
		path = filepath.Join(directory, targetName+TemporaryExtension)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, cmp.Or(options.Mode, 0o666))
	if err != nil {
		return nil, err
	}
	return &File{file, targetName, path, options}, nil
}

// Commit closes the file and renames it to TargetName in directory, which must be on the same file
// system. On an error it removes the temporary file, and the target is unchanged.
func (f *File) Commit(directory string) (err error) {
	if f.options.IsDurable {
		err = f.Sync()
	}
	isAdopted := f.File == nil
	if !isAdopted {
		err = errors.Join(err, f.Close())
	}
	if err == nil {
		err = os.Rename(f.path, filepath.Join(directory, f.TargetName))
		if f.options.HasFixedName && errors.Is(err, fs.ErrNotExist) { // a concurrent writer has renamed it
			err = nil
		}
	}
	if err != nil || isAdopted { // renaming a hard link to the target leaves both names
		f.Discard()
	}
	f.File, f.path = nil, ""
	return err
}

// Discard closes and removes the temporary file. It is a no-op after Commit, so it may be deferred.
func (f *File) Discard() {
	if f.path != "" {
		_, _ = f.Close(), os.Remove(f.path) // the caller reports the error that caused the discard
		f.File, f.path = nil, ""
	}
}

// Write replaces the file at path with the output of write. On an error the file is unchanged.
func Write(path string, options Options, write func(io.Writer) error) error {
	directory, name := filepath.Split(path)
	file, err := Create(directory, name, options)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit(directory)
}

// WriteBytes is [Write] for contents that are in memory.
func WriteBytes(path string, options Options, data []byte) error {
	return Write(path, options, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// IsTemporary reports whether name is the base name of a temporary file created without HasFixedName.
func IsTemporary(name string) bool {
	return strings.HasPrefix(name, ".") && filepath.Ext(name) == TemporaryExtension
}
