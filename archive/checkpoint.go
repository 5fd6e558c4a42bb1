package archive

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"example.com/settle.git/internal/base/atomicfile"
)

const (
	checkpointExtension  = ".checkpoint"
	checkpointNameFormat = spanFileStem + checkpointExtension
)

func (s *Shelf) getCheckpointPath(span Span) string {
	return filepath.Join(s.archive.directory, fmt.Sprintf(checkpointNameFormat, s.key, span.First, span.Count))
}

// ListCheckpoints lists the spans that have a checkpoint.
func (s *Shelf) ListCheckpoints() []Span {
	return append(s.listOwnCheckpoints(), s.listFallbackCheckpoints()...)
}

func (s *Shelf) listOwnCheckpoints() []Span { return s.archive.checkpoints.listSpans(s.key) }

// SaveCheckpoint atomically replaces the checkpoint of span with the values that save passes to encode.
func (s *Shelf) SaveCheckpoint(span Span, save func(encode func(value any) error) error) error {
	if err := os.MkdirAll(s.archive.directory, 0o777); err != nil {
		return err
	}
	// If two processes write the same temporary file, the record checksums detect it.
	err := atomicfile.Write(s.getCheckpointPath(span), atomicfile.Options{HasFixedName: true}, func(file io.Writer) error {
		w := bufio.NewWriter(file)
		return errors.Join(writeFileHeader(w), save(func(value any) error { return s.writeRecord(w, span, value) }), w.Flush())
	})
	if err == nil {
		s.archive.checkpoints.addFile(filepath.Base(s.getCheckpointPath(span)))
	}
	return err
}

// LoadCheckpoint calls load with a function that decodes the values of span's checkpoint, in the order in which
// they were encoded.
func (s *Shelf) LoadCheckpoint(span Span, load func(decode func(target any) error) error) error {
	if !slices.Contains(s.listOwnCheckpoints(), span) && slices.Contains(s.listFallbackCheckpoints(), span) {
		return s.fallback.LoadCheckpoint(span, load)
	}
	file, r, err := openRecordFile(s.getCheckpointPath(span))
	if err != nil {
		return err
	}
	defer file.Close()
	return load(r.readRecord)
}
