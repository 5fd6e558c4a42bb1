package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A feature is something that users make larger. Ten times its size is ten times its input.
type feature struct {
	name      string
	usualSize int
	unit      string
	// writeInputs writes the files of one size, and returns the experiment.
	writeInputs func(in *inputWriter, size int) string
	steps       string // keys of commands, in order
}

// commands follow a `run`, whose profile `gap` is given.
var commands = map[string]string{
	"run":        "run game.yaml --out results",
	"resume":     "run game.yaml --out results",
	"report":     "report results",
	"gap":        "gap game.yaml results/summary.json",
	"check":      "check game.yaml",
	"solve":      "solve game.yaml",
	"efficiency": "run game.yaml --out efficiency --set efficiency=true",
}

const (
	everyStep = "run report gap check solve efficiency"
	unsolved  = "run report gap check"
)

func registerScalingFeatures(features ...feature) {
	for _, f := range features {
		registerWorkload("scaling-"+f.name, f.measureScaling)
	}
}

func (f feature) measureScaling(b *bench) error {
	var sized [2]bench
	for i, size := range []int{f.usualSize, 10 * f.usualSize} {
		sized[i] = *b
		sized[i].workDirectory = filepath.Join(b.workDirectory, fmt.Sprint(f.name, "-", size))
		in := &inputWriter{Rand: rand.New(rand.NewPCG(11, 0)), directory: sized[i].workDirectory}
		in.err = os.Mkdir(in.directory, 0o700)
		if err := errors.Join(sized[i].writeFile("game.yaml", f.writeInputs(in, size)), in.err); err != nil {
			return err
		}
	}
	fmt.Printf("  %d and %d %s\n", f.usualSize, 10*f.usualSize, f.unit)
	var failures error
	for step := range strings.FieldsSeq(f.steps) {
		failures = errors.Join(failures, printScalingRatios(step, func(i int) (sample, error) {
			return sized[i].measureProcessOnce(1, b.binary, strings.Fields(commands[step])...)
		}))
	}
	return failures
}

// printScalingRatios measures the usual size, 0, and ten times that, 1.
func printScalingRatios(step string, measure func(size int) (sample, error)) error {
	usual, err := measure(0)
	if err != nil {
		return err
	}
	large, err := measure(1)
	if err != nil {
		return err
	}
	fmt.Printf("  %-10s %6.0f %6.0f ms %5.1f×   %4d %4d MB %4.1f×\n", step, 1e3*usual.cpu, 1e3*large.cpu, large.cpu/usual.cpu,
		usual.peakBytes/1e6, large.peakBytes/1e6, float64(large.peakBytes)/float64(usual.peakBytes))
	return nil
}

// inputWriter writes random files. It streams them, since Linux counts our own peak memory in a child's.
type inputWriter struct {
	*rand.Rand
	directory string
	err       error
}

func (in *inputWriter) writeFile(name string, fill func(w *bufio.Writer)) {
	file, err := os.Create(filepath.Join(in.directory, name))
	if err == nil {
		w := bufio.NewWriter(file)
		fill(w)
		err = errors.Join(w.Flush(), file.Close())
	}
	in.err = errors.Join(in.err, err)
}

// writeLines writes a file of a heading and so many lines.
func (in *inputWriter) writeLines(name, heading string, count int, line func(i int) string) {
	in.writeFile(name, func(w *bufio.Writer) {
		fmt.Fprint(w, heading)
		for i := range count {
			fmt.Fprintln(w, line(i))
		}
	})
}

func (in *inputWriter) writeMatrix(name string, rows, columns int, cell func() string) {
	in.writeLines(name, "", rows, func(int) string { return joinParts(columns, ",", func(int) string { return cell() }) })
}

// formatUniform returns a uniform number, with six digits.
func (in *inputWriter) formatUniform(low, high float64) string {
	return fmt.Sprintf("%.6g", low+(high-low)*in.Float64())
}

func joinParts(count int, separator string, part func(i int) string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, separator)
}

// computeSquareSide returns that of a square of so many cells.
func computeSquareSide(cells int) int { return int(math.Round(math.Sqrt(float64(cells)))) }
