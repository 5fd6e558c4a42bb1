package results

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/atomicfile"
)

// The files of an output directory, in addition to the game's own tables.
const (
	experimentFile = "experiment.yaml"
	summaryFile    = "summary.json"
	replicatesFile = "replicates.csv"
	traceFile      = "trace.csv"
	pathFile       = "path.csv"
	workDirectory  = "work"
	ReportFile     = "report.html"
)

// OutputDir holds the results of one experiment.
type OutputDir struct {
	Path         string
	job          Job
	experiment   []byte
	createdPaths []string // what ClaimOutputDir created, innermost first
}

type outputFile struct {
	name  string
	write func(io.Writer) error
}

// ClaimOutputDir reserves the directory at path for job, or a new one under runs/ if path is empty. It
// returns a [game.InputError] if the directory is not writable or holds other files.
func ClaimOutputDir(path string, job Job) (*OutputDir, error) {
	f := &OutputDir{job: job, experiment: job.formatExperiment()}
	var err error
	if path == "" {
		err = f.createTimestampedDirectory("runs", job.Name)
	} else {
		f.Path = filepath.Clean(path)
		err = f.createDirectories(f.Path)
	}
	if err == nil {
		err = f.reserveForJob()
	}
	if err != nil {
		f.Release()
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = failure.Err
		}
		return nil, game.NewInputError("", "cannot put the results in %s: %w; name another directory with --out", f.Path, err)
	}
	return f, nil
}

func (f *OutputDir) createTimestampedDirectory(parent, name string) error {
	const maxNameLength = 48
	f.Path = parent
	if err := f.createDirectories(parent); err != nil {
		return err
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	stem := filepath.Join(parent, fmt.Sprintf("%.*s-%s", maxNameLength, strings.Join(words, "-"), time.Now().Format("20060102-150405")))
	f.Path = stem
	for n := 2; ; n++ {
		if err := f.createDirectory(f.Path); !errors.Is(err, fs.ErrExist) {
			return err
		}
		f.Path = fmt.Sprint(stem, "-", n)
	}
}

// createDirectories is [os.MkdirAll], and records the created paths.
func (f *OutputDir) createDirectories(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return err
	}
	if err := f.createDirectories(filepath.Dir(path)); err != nil {
		return err
	}
	if err := f.createDirectory(path); !errors.Is(err, fs.ErrExist) { // another run may have created it concurrently
		return err
	}
	return nil
}

func (f *OutputDir) createDirectory(path string) error {
	err := os.Mkdir(path, 0o777)
	if err == nil {
		f.createdPaths = slices.Insert(f.createdPaths, 0, path)
	}
	return err
}

// reserveForJob verifies that the directory is writable, and is empty or already belongs to the job.
func (f *OutputDir) reserveForJob() error {
	path := filepath.Join(f.Path, experimentFile)
	stored, lacksFingerprint, err := f.ReadExperiment()
	switch {
	case err == nil:
		if err := f.job.CheckStoredExperiment(stored); err != nil {
			return err
		}
		if lacksFingerprint {
			if err := f.assignStoredWorkToJob(); err != nil {
				return err
			}
		}
		return f.WriteFile(experimentFile, newBytesWriter(stored))
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	entries, err := os.ReadDir(f.Path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); !atomicfile.IsTemporary(name) && !slices.Contains([]string{".DS_Store", ".gitkeep", "Thumbs.db"}, name) {
			if _, err := os.Stat(path); err == nil { // another shard has claimed it concurrently
				return f.reserveForJob()
			}
			return fmt.Errorf("it holds other files, such as %s", name)
		}
	}
	f.createdPaths = slices.Insert(f.createdPaths, 0, path)
	return f.WriteFile(experimentFile, newBytesWriter(f.experiment))
}

// WorkPath returns the subdirectory that holds the archive, and a cluster's scripts and logs.
func (f *OutputDir) WorkPath() string { return filepath.Join(f.Path, workDirectory) }

// ExperimentText returns the text of the job's experiment.yaml.
func (f *OutputDir) ExperimentText() []byte { return f.experiment }

// Release removes what ClaimOutputDir created, unless results or work were saved. It may be deferred.
func (f *OutputDir) Release() {
	if _, err := os.Stat(f.WorkPath()); len(f.createdPaths) == 0 || err == nil {
		return
	}
	for _, path := range f.createdPaths {
		_ = os.Remove(path) // fails for a non-empty directory, which must stay
	}
	f.createdPaths = nil
}
