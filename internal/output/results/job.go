package results

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/settle.git/archive"
	"example.com/settle.git/internal/input/source"
)

// Job identifies the command and experiment that an output directory is reserved for.
type Job struct {
	Name string
	// Command is the command with those of its flags that change the answer and are not in Experiment.
	Command string
	// Input is the path of the experiment file that was given, if there is one.
	Input       string
	Experiment  []byte // YAML in block style, preceded by the checksums of its data files
	Fingerprint string // of the experiment and its data
	// Compare returns the first difference from a stored Experiment, as a clause such as `with "seed: 1"
	// where this one has "seed: 2"`.
	Compare func(stored []byte) error
}

// fingerprintComment starts the second line of experiment.yaml, except in format 1.
const fingerprintComment = "\n# fingerprint "

func (j Job) formatExperiment() []byte {
	return fmt.Appendf(nil, "# settle %s%s%s\n%s", j.Command, fingerprintComment, j.Fingerprint, j.Experiment)
}

// CheckStoredExperiment returns an error unless the text of an experiment.yaml describes this job.
func (j Job) CheckStoredExperiment(stored []byte) error {
	firstLine, _, _ := strings.Cut(source.DecodeText(stored), "\n")
	if actual, expected := strings.TrimSpace(firstLine), "# settle "+j.Command; actual != expected {
		return fmt.Errorf("it holds another experiment, with %.60q where this one has %.60q", actual, expected)
	}
	if err := j.Compare(stored); err != nil {
		return fmt.Errorf("it holds another experiment, %w", err)
	}
	return nil
}

// ReadExperiment returns the text of the directory's experiment.yaml, and whether the release that
// wrote it stored work without a fingerprint.
func (f *OutputDir) ReadExperiment() (text []byte, lacksFingerprint bool, err error) {
	text, err = os.ReadFile(filepath.Join(f.Path, experimentFile))
	return text, !bytes.Contains(text, []byte(fingerprintComment)), err
}

// ReadLearnerChoice returns the summary's sentence on the learner that Settle picked, which may be empty.
func (f *OutputDir) ReadLearnerChoice() (string, error) {
	var head struct {
		Choice string `json:"choice"`
	}
	err := f.readSummary(&head, nil)
	return head.Choice, err
}

// assignStoredWorkToJob assigns work that was stored without a fingerprint to the job, which matches the stored
// experiment.yaml. If the job is that file itself, the match proves nothing, and an edit shows only in
// the modification time. The work then goes to an owner that no job has.
func (f *OutputDir) assignStoredWorkToJob() error {
	owner := f.job.Fingerprint
	stored, err := os.Stat(filepath.Join(f.Path, experimentFile))
	if err != nil {
		return err
	}
	if input, err := os.Stat(f.job.Input); err == nil && os.SameFile(input, stored) && stored.ModTime().Sub(f.findLastWriteTime()) > timestampResolution {
		owner = "an experiment that has since been edited"
	}
	return archive.AssignOwner(f.WorkPath(), owner)
}

// findLastWriteTime returns the latest modification time of the summary and the files of work.
func (f *OutputDir) findLastWriteTime() (latest time.Time) {
	paths, _ := fs.Glob(os.DirFS(f.Path), workDirectory+"/*") // the pattern is valid
	for _, path := range append(paths, summaryFile) {
		if info, err := os.Stat(filepath.Join(f.Path, path)); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}
