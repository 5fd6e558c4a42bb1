package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

func registerClientScalingWorkloads() {
	registerWorkload("scaling-library", func(b *bench) error {
		program := filepath.Join(b.workDirectory, "callers")
		if output, err := exec.CommandContext(b.ctx, "go", "build", "-C", b.root, "-o", program, "./bench/callers").CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
		return measureJobScaling(func(job, size string) (sample, error) { return b.measureProcessOnce(1, program, job, size) })
	})
	registerWorkload("python-latency", (*bench).measurePythonLatency)
	registerWorkload("scaling-python", func(b *bench) error {
		if _, err := b.measureProcessOnce(1, *python, "-c", "import pandas, urllib3"); err != nil {
			return fmt.Errorf("%w: name a Python that has pandas and urllib3 with -python", errSkipped)
		}
		if err := os.Setenv("PYTHONPATH", filepath.Join(b.root, "python", "src")); err != nil {
			return err
		}
		script := filepath.Join(b.root, "bench", "callers", "jobs.py")
		return measureJobScaling(func(job, size string) (sample, error) {
			return b.measureProcessOnce(1, *python, script, job, size, b.binary)
		})
	})
}

// measureJobScaling times those that the programs in bench/callers know.
func measureJobScaling(do func(job, size string) (sample, error)) (failures error) {
	fmt.Println("  10000 and 100000 players; 500 and 5000 replicates; 100000 and 1000000 cells, run and solved")
	for _, job := range []struct {
		name  string
		usual int
	}{{"players", 10_000}, {"replicates", 500}, {"matrix", 100_000}} {
		sizes := [2]int{job.usual, 10 * job.usual}
		failures = errors.Join(failures, printScalingRatios(job.name, func(i int) (sample, error) { return do(job.name, strconv.Itoa(sizes[i])) }))
	}
	return failures
}
