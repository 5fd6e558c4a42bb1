// Package archive stores the results and checkpoints of replicates on disk, so that a run can resume.
//
// An archive is a directory. Each process appends finished results to its own log file, so any number of processes
// may share the directory, on any file system, without locks. An unfinished batch has a checkpoint file. A record
// that a crash has corrupted fails its checksum, and its replicates are recomputed.
package archive

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Span is a range of consecutive replicate indices.
type Span struct{ First, Count int }

// End returns the exclusive upper bound of the span.
func (s Span) End() int { return s.First + s.Count }

func (s Span) overlaps(other Span) bool { return s.First < other.End() && other.First < s.End() }

// Archive indexes the records that were in its directory at [Open], and appends new ones. It is safe for
// concurrent use.
type Archive struct {
	directory  string
	logPaths   []string
	results    map[shelfKey][]recordLocation
	ownedFiles map[ownedFile]bool

	checkpoints, attachments spanIndex

	logMutex sync.Mutex
	logFile  *os.File // created at the first write
}

// A shelfKey is the truncated SHA-256 hash of a shelf's name.
type shelfKey [16]byte

// Open indexes the archive in directory. A missing directory is created at the first write.
func Open(directory string) (*Archive, error) {
	a := &Archive{directory: directory, results: map[shelfKey][]recordLocation{}, ownedFiles: map[ownedFile]bool{}}
	files, err := os.ReadDir(directory)
	if errors.Is(err, fs.ErrNotExist) {
		return a, nil
	}
	for _, file := range files {
		switch filepath.Ext(file.Name()) {
		case logExtension:
			err = errors.Join(err, a.indexLog(filepath.Join(directory, file.Name())))
		case checkpointExtension:
			a.checkpoints.addFile(file.Name())
		case AttachmentExtension:
			a.attachments.addFile(file.Name())
		case manifestExtension:
			err = errors.Join(err, a.readManifest(file.Name()))
		}
	}
	return a, err
}

// Close closes the log file.
func (a *Archive) Close() error {
	if a.logFile == nil {
		return nil
	}
	return a.logFile.Close()
}

// Shelf is the namespace of one experiment within an archive, for any number of replicates.
type Shelf struct {
	archive *Archive
	key     shelfKey
	// See [Shelf.WithFallback].
	fallback *Shelf
	manifest string
}

// Shelf returns the shelf with the given name. The caller must give different names to experiments whose results
// could differ.
func (a *Archive) Shelf(name string) *Shelf { return &Shelf{archive: a, key: computeShelfKey(name)} }

func computeShelfKey(name string) shelfKey {
	sum := sha256.Sum256([]byte(name))
	return shelfKey(sum[:])
}
