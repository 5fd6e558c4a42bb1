package study

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/results"
)

// Slurm runs a study's shards as a job array. The cluster's nodes must have this binary, the output directory and
// the experiment's files at the same paths as this machine.
type Slurm struct {
	Tasks   int      // 0 for the default
	Threads int      // of each task; 0 for one
	Options []string // additional arguments of sbatch
	// Log receives progress messages, one sentence per call.
	Log func(string)
}

const (
	defaultTaskCount = 16
	maxAttempts      = 4
)

// A jobArray is a study's Slurm job array. In directory, each task writes TASK.log and finally its exit status to
// TASK.status.
type jobArray struct {
	Slurm
	name, directory string
	throttle        string   // such as %8, or empty
	clusterOptions  []string // for every Slurm command, if the user chose a cluster
}

// Run returns when every shard is in the archive of outputDir. Cancelling ctx cancels the tasks.
func (c Slurm) Run(ctx context.Context, s *Study, outputDir *results.OutputDir) error {
	for _, command := range []string{"sbatch", "squeue", "scancel"} {
		if _, err := exec.LookPath(command); err != nil {
			return game.NewInputError("", "--on slurm needs the command %s, which is not on the PATH; with another scheduler, use --shard", command)
		}
	}
	outputDirectory, err := filepath.Abs(outputDir.Path)
	if err != nil {
		return err
	}
	sum := sha256.Sum256([]byte(outputDirectory))
	a := jobArray{Slurm: c, name: fmt.Sprintf("settle-%x", sum[:6]), directory: filepath.Join(outputDirectory, filepath.Base(outputDir.WorkPath()), "slurm")}
	if err := a.parseOptions(); err != nil {
		return err
	}
	if a.Threads = max(a.Threads, 1); a.Tasks == 0 {
		a.Tasks = min(defaultTaskCount, s.Grid.CellCount()*s.replicateCount)
	}
	defer func() {
		if ctx.Err() != nil {
			_, _ = runSlurmCommand(context.WithoutCancel(ctx), "scancel", append([]string{"--name=" + a.name}, a.clusterOptions...)...) // the tasks have checkpoints
		}
	}()
	if err := a.waitUntilDequeued(ctx, "an earlier run's"); err != nil {
		return err
	}
	if err := a.writeTaskFiles(outputDirectory, outputDir.ExperimentText(), s.Program.Command); err != nil {
		return err
	}
	return a.runUntilComplete(ctx)
}

func (a jobArray) writeTaskFiles(outputDirectory string, experiment []byte, program []string) error {
	binary, executableErr := os.Executable()
	workingDirectory, getwdErr := os.Getwd()
	file := filepath.Join(a.directory, "experiment.yaml")
	run := quoteShellWords(binary, "run", file, "--out", outputDirectory, "--threads", strconv.Itoa(a.Threads)) + ` --shard "$SLURM_ARRAY_TASK_ID/` + strconv.Itoa(a.Tasks) + `"`
	if len(program) > 0 {
		run += " -- " + quoteShellWords(program...)
	}
	script := fmt.Sprintf("#!/bin/sh\ncd %s && %s\nstatus=$?\necho $status > %s/\"$SLURM_ARRAY_TASK_ID\".status\nexit $status\n", quoteShellWords(workingDirectory), run, quoteShellWords(a.directory))
	if err := errors.Join(executableErr, getwdErr, os.RemoveAll(a.directory), os.MkdirAll(a.directory, 0o777)); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(file, experiment, 0o666), os.WriteFile(filepath.Join(a.directory, "task.sh"), []byte(script), 0o666))
}

// quoteShellWords quotes each of words for a POSIX shell, and joins them with spaces.
func quoteShellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

func (a jobArray) runUntilComplete(ctx context.Context) error {
	const exitSuccess, exitInvalidInput = "0", "2"
	remaining := make([]int, a.Tasks)
	for task := range remaining {
		remaining[task] = task
	}
	for attempt := 1; ; attempt++ {
		if err := a.submitTasks(ctx, remaining); err != nil {
			return err
		}
		if err := a.waitUntilDequeued(ctx, "this run's"); err != nil {
			return err
		}
		if remaining = slices.DeleteFunc(remaining, func(task int) bool { return a.readTaskFile(task, ".status") == exitSuccess }); len(remaining) == 0 {
			return nil
		}
		if i := slices.IndexFunc(remaining, func(task int) bool { return a.readTaskFile(task, ".status") == exitInvalidInput }); i >= 0 {
			return game.NewInputError("", "%s", a.formatLogTail(remaining[i]))
		}
		if attempt == maxAttempts {
			return fmt.Errorf("%d of %d tasks failed %d times; run the command again to resume. %s", len(remaining), a.Tasks, attempt, a.formatLogTail(remaining[0]))
		}
		a.Log(fmt.Sprintf("%d of %d tasks did not finish, and resume from their checkpoints.", len(remaining), a.Tasks))
	}
}

func (a jobArray) submitTasks(ctx context.Context, tasks []int) error {
	indices := fmt.Sprint("0-", a.Tasks-1)
	if len(tasks) < a.Tasks {
		indices = strings.ReplaceAll(strings.Trim(fmt.Sprint(tasks), "[]"), " ", ",")
	}
	// Of two conflicting options the later applies, so the user's come after the defaults and before the required
	// ones.
	args := slices.Concat([]string{"--ntasks=1", fmt.Sprint("--cpus-per-task=", a.Threads)}, a.Options, a.clusterOptions, []string{
		"--parsable", "--job-name=" + a.name, "--array=" + indices + a.throttle, "--chdir=" + a.directory, "--output=%a.log", "--open-mode=append", filepath.Join(a.directory, "task.sh"),
	})
	job, err := runSlurmCommand(ctx, "sbatch", args...)
	if err != nil {
		return a.explainSubmitError(ctx, err)
	}
	a.Log(fmt.Sprintf("Slurm job %s has %d tasks; their logs are in %s", job, len(tasks), a.directory))
	return nil
}

// waitUntilDequeued polls until the queue has no task of the array. It tolerates squeue errors for queueTimeout
// after a reply, since a busy controller may not respond. The log messages name owner.
func (a jobArray) waitUntilDequeued(ctx context.Context, owner string) error {
	const minPollInterval, backoffRatio = 250 * time.Millisecond, 20 // the interval grows by the elapsed time over backoffRatio
	const queueTimeout, maxPollInterval = 5 * time.Minute, 30 * time.Second
	startTime, lastTaskCount := time.Now(), -1
	var lastReplyTime time.Time
	for {
		queue, err := runSlurmCommand(ctx, "squeue", append([]string{"--noheader", "--all", "--array", "--me", "--name=" + a.name, "--format=task:%i"}, a.clusterOptions...)...)
		switch tasks := strings.Count(queue, "task:"); { // squeue may also print the cluster's name
		case err != nil && time.Since(lastReplyTime) > queueTimeout:
			return err
		case err != nil:
		case tasks == 0:
			return nil
		default:
			if lastReplyTime = time.Now(); tasks != lastTaskCount {
				a.Log(fmt.Sprintf("Waiting for %d of %s tasks.", tasks, owner))
			}
			lastTaskCount = tasks
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(minPollInterval+time.Since(startTime)/backoffRatio, maxPollInterval)):
		}
	}
}

func (a jobArray) readTaskFile(task int, extension string) string {
	text, _ := os.ReadFile(filepath.Join(a.directory, strconv.Itoa(task)+extension)) // a killed task leaves no file
	return string(bytes.TrimSpace(text))
}

func (a jobArray) formatLogTail(task int) string {
	const maxLines = 8
	lines := strings.Split(a.readTaskFile(task, ".log"), "\n")
	return fmt.Sprintf("Task %d ended with:\n%s", task, strings.Join(lines[max(len(lines)-maxLines, 0):], "\n"))
}

// runSlurmCommand runs the Slurm command name, and returns its standard output.
func runSlurmCommand(ctx context.Context, name string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, name, args...)
	command.Env = filterEnvironment()
	text, err := command.Output()
	if failure, failed := errors.AsType[*exec.ExitError](err); ctx.Err() != nil {
		return "", ctx.Err()
	} else if failed {
		return "", fmt.Errorf("%s failed: %s", name, bytes.TrimSpace(failure.Stderr))
	}
	return string(bytes.TrimSpace(text)), err
}
