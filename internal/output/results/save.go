package results

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/base/atomicfile"
)

// WriteFile replaces the named file atomically.
func (f *OutputDir) WriteFile(name string, write func(io.Writer) error) error {
	return atomicfile.Write(filepath.Join(f.Path, name), atomicfile.Options{}, write)
}

func newBytesWriter(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Save writes an outcome. The summary is written last, so a directory that has one is complete.
//
// An interrupted outcome does not replace a finished one. Path then changes to a new subdirectory.
func (f *OutputDir) Save(o Outcome) error {
	var tempFiles []*atomicfile.File
	if run, isRun := o.(*Run); isRun && run.Iterates != nil {
		tempFiles = append(tempFiles, run.adoptIterates())
		defer tempFiles[0].Discard()
	}
	for _, each := range append(o.listDetailFiles(), outputFile{summaryFile, o.WriteJSON}) {
		d, err := atomicfile.Create(f.Path, each.name, atomicfile.Options{})
		if err != nil {
			return err
		}
		defer d.Discard()
		if err := each.write(d); err != nil {
			return err
		}
		tempFiles = append(tempFiles, d)
	}
	return f.commitFiles(tempFiles, o.isInterrupted())
}

// commitFiles renames tempFiles to their final names. The last must be the summary.
func (f *OutputDir) commitFiles(tempFiles []*atomicfile.File, interrupted bool) error {
	if len(f.createdPaths) == 0 { // the job has used this directory before, perhaps with other replicates or values
		if err := f.prepareOverwrite(interrupted); err != nil {
			return err
		}
		f.removeStaleIterates(tempFiles)
	}
	f.createdPaths = nil
	for _, d := range tempFiles {
		if err := d.Commit(f.Path); err != nil {
			return err
		}
	}
	return nil
}

func (f *OutputDir) prepareOverwrite(interrupted bool) error {
	f.removeStaleTempFiles()
	if interrupted && f.hasFinishedSummary() {
		if err := f.createTimestampedDirectory(f.Path, "interrupted"); err != nil {
			return err
		}
	} else if err := os.Remove(filepath.Join(f.Path, summaryFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return f.WriteFile(experimentFile, newBytesWriter(f.experiment))
}

func (f *OutputDir) hasFinishedSummary() bool {
	var head struct {
		Status certify.Status `json:"status"`
	}
	return f.readSummary(&head, nil) == nil && head.Status != certify.Interrupted
}

// timestampResolution is the largest difference between the modification times of simultaneous writes.
const timestampResolution = 20 * time.Millisecond

// removeStaleTempFiles removes the temporary files of runs that were killed before this one claimed the
// directory.
func (f *OutputDir) removeStaleTempFiles() {
	claimed, err := os.Stat(filepath.Join(f.Path, experimentFile)) // by the file system's own clock
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(f.Path)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && atomicfile.IsTemporary(entry.Name()) && claimed.ModTime().Sub(info.ModTime()) > timestampResolution {
			_ = os.Remove(filepath.Join(f.Path, entry.Name())) // a leftover file only wastes disk space
		}
	}
}
