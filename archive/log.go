package archive

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"example.com/settle.git/internal/base/atomicfile"
)

const logExtension = ".log"

// A recordLocation is the byte range of a record in the file logPaths[logIndex].
type recordLocation struct {
	Span
	logIndex     int
	offset, size int64
}

func openRecordFile(path string) (*os.File, *recordReader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil {
		r := &recordReader{bufio.NewReaderSize(file, 64<<10), info.Size()}
		if err = r.readFileHeader(); err == nil {
			return file, r, nil
		}
	}
	return nil, nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
}

// indexLog adds the records of the log at path to the index, up to the first truncated one.
func (a *Archive) indexLog(path string) error {
	file, r, err := openRecordFile(path)
	if errors.Is(err, ErrCorrupt) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	a.logPaths = append(a.logPaths, path)
	offset := int64(len(fmt.Sprintf(fileHeaderFormat, formatVersion)))
	for h, peekErr := r.peekHeader(); peekErr == nil; h, peekErr = r.peekHeader() {
		a.results[h.Key] = append(a.results[h.Key], recordLocation{Span{int(h.First), int(h.Count)}, len(a.logPaths) - 1, offset, h.getRecordSize()})
		if _, err := r.Discard(int(h.getRecordSize())); err != nil {
			return err
		}
		offset, r.remainingBytes = offset+h.getRecordSize(), r.remainingBytes-h.getRecordSize()
	}
	return nil
}

// VisitResults calls visit for each stored result, with a function that decodes its value. Spans may overlap. If
// visit returns [ErrCorrupt], that record is skipped.
func (s *Shelf) VisitResults(visit func(span Span, read func(target any) error) error) error {
	for _, e := range append(s.listFallbackEntries(), s.archive.results[s.key]...) {
		err := visit(e.Span, func(target any) error {
			file, err := os.Open(s.archive.logPaths[e.logIndex])
			if err != nil {
				return err
			}
			defer file.Close()
			return (&recordReader{bufio.NewReader(io.NewSectionReader(file, e.offset, e.size)), e.size}).readRecord(target)
		})
		if err != nil && !errors.Is(err, ErrCorrupt) {
			return fmt.Errorf("%s: %w", s.archive.logPaths[e.logIndex], err)
		}
	}
	return nil
}

// SaveResult appends value as the result of span, and removes the checkpoints that overlap span.
func (s *Shelf) SaveResult(span Span, value any) error {
	if err := s.writeRecord((*logWriter)(s.archive), span, value); err != nil {
		return err
	}
	s.removeCheckpoints(s.listOwnCheckpoints(), span)
	s.fallback.removeCheckpoints(s.listFallbackCheckpoints(), span)
	return nil
}

func (s *Shelf) removeCheckpoints(checkpoints []Span, finished Span) {
	for _, old := range checkpoints {
		if old.overlaps(finished) {
			_ = os.Remove(s.getCheckpointPath(old)) // a leftover file only uses disk space
			_ = os.Remove(s.getCheckpointPath(old) + atomicfile.TemporaryExtension)
		}
	}
}

// A logWriter appends to its archive's log file.
type logWriter Archive

func (a *logWriter) Write(record []byte) (n int, err error) {
	a.logMutex.Lock()
	defer a.logMutex.Unlock()
	if a.logFile == nil {
		if a.logFile, err = createRecordFile(filepath.Join(a.directory, rand.Text()+logExtension)); err != nil {
			return 0, err
		}
	}
	return a.logFile.Write(record)
}

// createRecordFile creates path and its parent directories, and writes the file header.
func createRecordFile(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err == nil {
		err = writeFileHeader(file)
	}
	return file, err
}
