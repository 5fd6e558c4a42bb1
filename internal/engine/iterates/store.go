// Package iterates streams the strategies of a run into an array of the shape (replicates, samples, components).
//
// Each number is written once, at its final offset. With an archive the file is an attachment, and the requested
// path becomes a hard link to it. The archive's records hold a checksum of each replicate's samples, which decides
// whether a later run may reuse them.
package iterates

import (
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"example.com/settle.git/archive"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/atomicfile"
	"example.com/settle.git/internal/base/disk"
	"example.com/settle.git/internal/base/npy"
	"example.com/settle.git/internal/memory"
	"example.com/settle.git/rundata"
)

// Store holds the samples of a span of replicates. Its methods are safe for concurrent use on distinct replicates.
type Store struct {
	result rundata.Iterates
	span   archive.Span
	shelf  *archive.Shelf // may be nil

	// destination is file, or else result.Values. Its offsets are those of a .npy file.
	destination io.WriterAt
	file        *os.File
	tempFile    *atomicfile.File // holds file, unless that is an attachment
	isNewFile   bool
	copyBuffer  []byte // guarded by copyMutex
	copyMutex   sync.Mutex
}

// Open returns a store for the replicates in span, with the Every, Shape and Path of request. It returns a
// [game.InputError] if they cannot fit. isPart says that they go only into shelf. The caller must call Close.
func Open(request rundata.Iterates, span archive.Span, shelf *archive.Shelf, isPart bool) (s *Store, err error) {
	s = &Store{result: request, span: span, shelf: shelf}
	byteCount := float64(span.Count) * float64(request.Shape[1]) * float64(request.Shape[2]) * npy.ValueSize
	if request.Path == "" && !isPart {
		if err := memory.CheckAvailable(byteCount); err != nil {
			return nil, newSizeError(request.Shape, err)
		}
		s.result.Values = memory.MakeFloats(int(byteCount) / npy.ValueSize)
		s.destination = valueWriter(s.result.Values)
	}
	switch {
	case shelf != nil:
		s.file, err = shelf.OpenAttachment(span)
	case request.Path == "":
		return s, nil
	default:
		if s.tempFile, err = atomicfile.Create(filepath.Dir(request.Path), filepath.Base(request.Path), atomicfile.Options{}); err == nil {
			s.file = s.tempFile.File
		}
	}
	if err != nil {
		return nil, &game.InputError{Key: "iterates", Cause: err}
	}
	s.destination = s.file
	oldSize, _ := s.file.Seek(0, io.SeekEnd) // a regular file can seek
	s.isNewFile = oldSize == 0
	if err := disk.CheckAvailable(filepath.Dir(s.file.Name()), byteCount-float64(oldSize)); err != nil {
		s.Close(true)
		return nil, newSizeError(request.Shape, err)
	}
	disk.Reserve(s.file, s.computeOffset(span, span.End(), 0))
	return s, nil
}

// newSizeError returns the refusal of an array of the given shape. cause is worded as a predicate.
func newSizeError(shape [3]int, cause error) error {
	return game.NewInputError("iterates", "an array of %d replicates × %d samples × %d components %w; raise iterates.every, or play fewer replicates", shape[0], shape[1], shape[2], cause)
}

// Close closes the file. It removes one that is temporary and not finished, or that is new if hasFailed.
func (s *Store) Close(hasFailed bool) {
	switch {
	case s.tempFile != nil:
		s.tempFile.Discard()
	case s.file != nil:
		if _ = s.file.Close(); hasFailed && s.isNewFile { // the checksums detect a write that failed late
			_ = os.Remove(s.file.Name())
			_ = os.Remove(filepath.Dir(s.file.Name())) // fails unless the archive is empty
		}
	}
}

// SampleCount returns the number of samples of a replicate.
func (s *Store) SampleCount() int { return s.result.Shape[1] }

// computeOffset returns the position of a sample in the file of span.
func (s *Store) computeOffset(span archive.Span, replicate, sample int) int64 {
	return npy.HeaderSize + (int64(replicate-span.First)*int64(s.SampleCount())+int64(sample))*int64(s.result.Shape[2])*npy.ValueSize
}

// Recover reports whether some attachment holds the first sampleCount samples of replicate with the given
// checksum. If so, the store now holds them too.
func (s *Store) Recover(replicate, sampleCount int, checksum uint32) bool {
	if s.shelf == nil {
		return false
	}
	s.copyMutex.Lock()
	defer s.copyMutex.Unlock()
	s.copyBuffer = slices.Grow(s.copyBuffer[:0], copyBufferSize)[:copyBufferSize]
	start := s.computeOffset(s.span, replicate, 0)
	length := s.computeOffset(s.span, replicate, sampleCount) - start
	copyAndVerify := func(to io.Writer, from *os.File, offset int64) bool {
		hash := crc32.NewIEEE()
		n, err := io.CopyBuffer(io.MultiWriter(hash, to), io.NewSectionReader(from, offset, length), s.copyBuffer)
		return err == nil && n == length && hash.Sum32() == checksum
	}
	if copyAndVerify(io.Discard, s.file, start) {
		return true
	}
	for _, span := range s.shelf.ListAttachments() {
		if span == s.span || replicate < span.First || replicate >= span.End() {
			continue
		}
		if file, err := os.Open(s.shelf.AttachmentPath(span)); err == nil {
			isValid := copyAndVerify(io.NewOffsetWriter(s.file, start), file, s.computeOffset(span, replicate, 0))
			if _ = file.Close(); isValid {
				return true
			}
		}
	}
	return false
}

// copyBufferSize is large enough to hide the cost of a system call, and a multiple of [npy.ValueSize].
const copyBufferSize = 1 << 18

// Finish returns the array of the first replicateCount replicates. isComplete says that all of the span have ended.
func (s *Store) Finish(replicateCount int, isComplete bool) (*rundata.Iterates, error) {
	result := &s.result
	result.Shape[0] = replicateCount
	if result.Values != nil {
		result.Values = result.Values[:replicateCount*result.Shape[1]*result.Shape[2]]
	}
	if s.file == nil {
		return result, nil
	}
	if _, err := s.file.WriteAt(npy.FormatHeader(result.Shape[:]...), 0); err != nil {
		return nil, err
	}
	if s.tempFile != nil {
		return result, s.tempFile.Commit(filepath.Dir(result.Path))
	}
	if isComplete {
		s.shelf.RemoveAttachmentsWithin(s.span)
	}
	contents := io.NewSectionReader(s.file, 0, s.computeOffset(s.span, s.span.First+replicateCount, 0))
	if result.Path == "" {
		_, err := io.CopyBuffer(io.NewOffsetWriter(valueWriter(result.Values), 0), contents, make([]byte, copyBufferSize))
		return result, err
	}
	if err := os.Remove(result.Path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	if os.Link(s.file.Name(), result.Path) == nil {
		return result, nil
	}
	return result, atomicfile.Write(result.Path, atomicfile.Options{}, func(w io.Writer) error { // the file system has no hard links
		_, err := io.Copy(w, contents)
		return err
	})
}

// A valueWriter decodes the entries of a .npy file that are written to it, and ignores its header.
type valueWriter []float64

func (values valueWriter) WriteAt(data []byte, offset int64) (int, error) {
	headerLength := min(max(npy.HeaderSize-offset, 0), int64(len(data)))
	entries := data[headerLength:]
	npy.DecodeValues(values[max(offset-npy.HeaderSize, 0)/npy.ValueSize:][:len(entries)/npy.ValueSize], entries)
	return len(data), nil
}
