package study

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"

	"example.com/settle.git/archive"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/disk"
	"example.com/settle.git/internal/base/npy"
	"example.com/settle.git/internal/output/results"
)

// CheckIterateSpace refuses a sweep whose cells' iterates together cannot fit in outputDir. A single run checks its own.
func (s *Study) CheckIterateSpace(ctx context.Context, outputDir *results.OutputDir) error {
	sweepsIterates := slices.ContainsFunc(s.Grid.Paths(), func(path string) bool { return strings.HasPrefix(path, "iterates") })
	if s.singleCell != nil || !s.recordsIterates && !sweepsIterates {
		return nil
	}
	byteCount, reader := 0.0, s.NewCellReader()
	work := os.DirFS(outputDir.WorkPath())
	names, _ := fs.Glob(work, "*"+archive.AttachmentExtension) // the pattern is valid
	for _, name := range names {
		if info, err := fs.Stat(work, name); err == nil {
			byteCount -= float64(info.Size())
		}
	}
	for index := range s.Grid.CellCount() {
		doc, err := reader.ReadCell(index)
		if err != nil {
			return s.WrapCellError(index, err)
		}
		c, err := readCell(ctx, doc)
		if err != nil {
			return s.WrapCellError(index, err)
		}
		shape := c.IterateShape()
		byteCount += float64(shape[0]) * float64(shape[1]) * float64(shape[2]) * npy.ValueSize
		if err := disk.CheckAvailable(outputDir.Path, byteCount); err != nil {
			return doc.LocateError(game.NewInputError("iterates", "recording the first %d of the %d cells %w; raise iterates.every, or play fewer replicates", index+1, s.Grid.CellCount(), err))
		}
	}
	return nil
}

// reserveIteratesPath returns a temporary path for the iterates of one cell.
func (s *Study) reserveIteratesPath() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.iteratePaths = append(s.iteratePaths, s.OutputDir.NewIteratesPath())
	return s.iteratePaths[len(s.iteratePaths)-1]
}

// DiscardUnsavedIterates removes the temporary files of the cells whose results were not saved. It may be deferred.
func (s *Study) DiscardUnsavedIterates() {
	for _, path := range s.iteratePaths {
		_ = os.Remove(path) // a saved file has been renamed
	}
}
