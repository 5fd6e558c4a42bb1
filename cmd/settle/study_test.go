package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// studyYAML has learners whose metrics differ, late feedback, and replicates that stop at different rounds.
const studyYAML = `
game:
  params: {N: 3}
  players: [{name: firm, count: N, actions: {q: [0, 1]}, reward: q * (1 - sum(q))}]
feedback: {noise: 0.01, delay: {law: geometric, mean: 2}}
rounds: 4000
until: 1e-4
replicates: 21
sweep:
  game.params.N: [2, 3, 5]
  feedback.loss: {from: 0, to: 0.9, count: 4}
  learner: [rogd, optimistic]
`

type studyFixture struct {
	*testing.T
	directory string
}

func newStudyFixture(t *testing.T) studyFixture {
	d := studyFixture{t, t.TempDir()}
	if err := os.WriteFile(filepath.Join(d.directory, "study.yaml"), []byte(studyYAML), 0o600); err != nil {
		t.Fatal(err)
	}
	return d
}

// startStudy returns a function that waits for the command, and returns what it printed.
func (d studyFixture) startStudy(out string, args ...string) (*os.Process, func() string) {
	command := exec.CommandContext(d.Context(), "settle", append([]string{"run", "study.yaml", "--out", out}, args...)...)
	var printed bytes.Buffer
	command.Dir, command.Stdout, command.Stderr, command.Env = d.directory, &printed, &printed, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	if err := command.Start(); err != nil {
		d.Fatal(err)
	}
	return command.Process, func() string {
		if _ = command.Wait(); command.ProcessState.ExitCode() == 1 || command.ProcessState.ExitCode() == 2 {
			d.Errorf("%v failed:\n%s", args, &printed)
		}
		return printed.String()
	}
}

func (d studyFixture) runStudy(out string, args ...string) string {
	_, wait := d.startStudy(out, args...)
	return wait()
}

// countLogs returns the number of processes that have stored a result in the directory out.
func (d studyFixture) countLogs(out string) int {
	logs, _ := filepath.Glob(filepath.Join(d.directory, out, "work", "*.log"))
	return len(logs)
}

func (d studyFixture) waitForLogs(out string, count int) {
	for attempt := 0; d.countLogs(out) < count; attempt++ {
		if time.Sleep(time.Millisecond); attempt > 120_000 {
			d.Fatal("no work was finished")
		}
	}
}

func (d studyFixture) assertSameTables(a, b string) {
	d.Helper()
	for _, name := range []string{"replicates.csv", "trace.csv", "cells.csv", "comparisons.csv"} {
		d.assertSameFile(a, b, name)
	}
}

func (d studyFixture) assertSameFile(a, b, name string) {
	d.Helper()
	first, err := os.ReadFile(filepath.Join(d.directory, a, name))
	if second, _ := os.ReadFile(filepath.Join(d.directory, b, name)); err != nil || !bytes.Equal(first, second) {
		d.Errorf("%s differs between %s and %s (%v)", name, a, b, err)
	}
}

const allReused = "504 replicates from earlier work"

func TestStudyIsIndependentOfThreadsShardsAndRestarts(t *testing.T) {
	d := newStudyFixture(t)
	d.runStudy("one", "--threads", "1")
	d.runStudy("two", "--threads", "2")
	d.assertSameTables("one", "two")

	var shards sync.WaitGroup
	for _, shard := range []string{"6/7", "0/7", "3/7", "1/7", "5/7", "2/7", "4/7"} {
		shards.Go(func() { d.runStudy("shards", "--shard", shard, "--threads", "1") })
	}
	if shards.Wait(); !strings.Contains(d.runStudy("shards"), allReused) {
		t.Error("the shards left some of the work")
	}
	d.assertSameTables("one", "shards")

	for kills := 0; kills < 3 && d.countLogs("killed") == kills; kills++ {
		process, wait := d.startStudy("killed", "--threads", "1")
		if _, err := os.Stat(filepath.Join(d.directory, "killed", "summary.json")); err != nil {
			d.waitForLogs("killed", kills+1)
		}
		_ = process.Kill() // it may have ended
		wait()
	}
	d.runStudy("killed")
	d.assertSameTables("one", "killed")

	d.runStudy("grown", "--replicates", "5", "--set", "sweep.game.params.N=[5, 3]")
	if printed := d.runStudy("grown"); !strings.Contains(printed, "80 replicates from earlier work") {
		t.Errorf("the smaller study was not reused:\n%s", printed)
	}
	d.assertSameTables("one", "grown")
}

func TestSlurmResubmitsKilledTasks(t *testing.T) {
	if os.Getenv("SETTLE_SLURM") == "" {
		t.Skip("needs a cluster of its own: .ci/slurm go test ./cmd/settle")
	}
	const out = "it's a $directory"
	d := newStudyFixture(t)
	d.runStudy("here")
	_, wait := d.startStudy(out, "--on", "slurm", "--tasks", "5", "--sbatch=--partition=all")
	d.waitForLogs(out, 1)
	if printed, err := exec.CommandContext(t.Context(), "scancel", "--full", "--signal=KILL", "--partition=all").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	if printed := wait(); !strings.Contains(printed, "did not finish") || !strings.Contains(printed, allReused) {
		t.Errorf("the cluster did not resubmit the killed tasks:\n%s", printed)
	}
	d.assertSameTables("here", out)
}

// Never change the files: a study in format 1 opens completely in every later release, with its work.
func TestAStudyOfFormat1IsReadAndResumed(t *testing.T) {
	d := studyFixture{t, t.TempDir()}
	for _, directory := range []string{"stored", "resumed"} {
		if err := os.CopyFS(filepath.Join(d.directory, directory), os.DirFS("testdata/study1")); err != nil {
			t.Fatal(err)
		}
	}
	if printed, err := exec.CommandContext(t.Context(), "settle", "report", filepath.Join(d.directory, "stored")).CombinedOutput(); err != nil || !bytes.Contains(printed, []byte("regret-matching")) {
		t.Errorf("%v: %s", err, printed)
	}
	if err := os.Rename(filepath.Join(d.directory, "stored", "experiment.yaml"), filepath.Join(d.directory, "study.yaml")); err != nil {
		t.Fatal(err)
	}
	if printed := d.runStudy("resumed"); !strings.Contains(printed, "4 replicates from earlier work") {
		t.Error(printed)
	}
	for _, name := range []string{"trace.csv", "joint.csv"} {
		d.assertSameFile("stored", "resumed", name)
	}
}
