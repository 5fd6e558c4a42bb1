package main

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A sample is one run of a whole process.
type sample struct {
	seconds   float64 // on the wall clock, from its start to its exit
	cpu       float64 // seconds, in the program and in the kernel
	peakBytes int64
	output    []byte
}

// measureProcessOnce runs a program on a number of cores. Any exit status but 0 is an error.
func (b *bench) measureProcessOnce(cores int, program string, args ...string) (sample, error) {
	if strings.ContainsRune(program, filepath.Separator) {
		program, _ = filepath.Abs(program) // without a working directory, starting it fails below
	}
	var output, errorOutput bytes.Buffer
	command := exec.CommandContext(b.ctx, program, args...)
	command.Dir, command.Stdout, command.Stderr = b.workDirectory, &output, &errorOutput
	command.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1", "PYTHONDONTWRITEBYTECODE=1")
	var durations time.Duration
	err := runOnCores(cores, func() error {
		began := time.Now()
		defer func() { durations = time.Since(began) }()
		return command.Run()
	})
	if err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", command, err, errorOutput.Bytes())
	}
	ended := command.ProcessState
	return sample{durations.Seconds(), (ended.UserTime() + ended.SystemTime()).Seconds(), readPeakBytes(ended), output.Bytes()}, nil
}

// measureMedianRun returns the middle one of three runs, or of up to 21 if they are short.
func (b *bench) measureMedianRun(cores int, program string, args ...string) (sample, error) {
	const minRuns, maxRuns, minTotalSeconds = 3, 21, 0.5
	var samples []sample
	for total := 0.0; len(samples) < minRuns || len(samples)%2 == 0 || total < minTotalSeconds && len(samples) < maxRuns; {
		if err := os.RemoveAll(filepath.Join(b.workDirectory, "runs")); err != nil {
			return sample{}, err
		}
		s, err := b.measureProcessOnce(cores, program, args...)
		if err != nil {
			return s, err
		}
		samples, total = append(samples, s), total+s.seconds
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.seconds, b.seconds) })
	return samples[len(samples)/2], nil
}

// readLastSummary decodes the summary.json of the latest `settle run`.
func (b *bench) readLastSummary(into any) error {
	paths, err := filepath.Glob(filepath.Join(b.workDirectory, "runs", "*", "summary.json"))
	if err != nil || len(paths) != 1 {
		return cmp.Or(err, fmt.Errorf("found %d summaries of the last run", len(paths)))
	}
	text, err := os.ReadFile(paths[0])
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into, json.MatchCaseInsensitiveNames(true))
}
