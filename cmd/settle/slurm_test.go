package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func runOnSlurm(t *testing.T, args ...string) (output string, exitCode int) {
	t.Helper()
	if os.Getenv("SETTLE_SLURM") == "" {
		t.Skip("needs a cluster of its own: .ci/slurm go test ./cmd/settle")
	}
	command := exec.CommandContext(t.Context(), "settle", append([]string{"run", "cournot", "--rounds", "50", "--replicates", "2", "--on", "slurm", "--out", t.TempDir()}, args...)...)
	command.Env = append(os.Environ(), "SQUEUE_PARTITION=all", "SQUEUE_STATES=all")
	printed, _ := command.CombinedOutput() // the exit code is returned
	return string(printed), command.ProcessState.ExitCode()
}

func TestSlurmIgnoresQueueFiltersAndKeepsTheThrottle(t *testing.T) {
	output, exitCode := runOnSlurm(t, "--sbatch=--partition=long", "--sbatch=--array=0-1%1")
	if exitCode != 0 || strings.Count(output, "Slurm job") != 1 {
		t.Fatalf("exit code %d, expected 0 and one job array:\n%s", exitCode, output)
	}
	jobs, err := exec.CommandContext(t.Context(), "scontrol", "show", "job").Output()
	if err != nil || !strings.Contains(string(jobs), "ArrayTaskThrottle=1") {
		t.Errorf("expected ArrayTaskThrottle=1, got %v:\n%s", err, jobs)
	}
}

func TestSlurmNamesTheArraySizeLimit(t *testing.T) {
	if output, exitCode := runOnSlurm(t, "--tasks", "2000"); exitCode != 2 || !strings.Contains(output, "MaxArraySize of 1001") {
		t.Errorf("exit code %d, expected 2 and the limit:\n%s", exitCode, output)
	}
}
