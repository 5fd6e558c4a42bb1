package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

func registerIterateWorkloads() { registerWorkload("iterates", measureIterateOverhead) }

// comparisonTemplate sets a new rule against three built-in ones, with a figure of their rates. It takes a game and the three names.
const comparisonTemplate = `game: %s
start: random
feedback: {noise: 0.1}
rounds: 10000
replicates: 1000
sweep:
  learner:
    - type: formula
      name: heavy-ball
      params: {beta: 0.5, eta: 0.5 * t^-0.6}
      state: {x: start, velocity: 0}
      decide: {action: x}
      update: {velocity: beta * velocity + gradient, x: project(x + eta * velocity)}
    - %s
    - %s
    - %s
figures: {name: rates, fit: true, reference: -1/2}
`

// measureIterateOverhead shows the time and the memory that recording every tenth iterate adds to a comparison of learners.
func measureIterateOverhead(b *bench) error {
	const saddle = "{players: [{actions: {x: [-1, 1]}, reward: x*y - x^2/20}, {actions: {y: [-1, 1]}, cost: x*y + y^2/20}]}"
	const matrix = "{type: finite, payoffs: [[0, -1, 2], [1, 0, -1], [-1, 1, 0]]}"
	for _, c := range [][2]string{
		{"saddle", fmt.Sprintf(comparisonTemplate, saddle, "ogd", "optimistic", "extragradient")},
		{"matrix", fmt.Sprintf(comparisonTemplate, matrix, "hedge", "optimistic", "regret-matching+")},
	} {
		path := filepath.Join(b.workDirectory, c[0]+".yaml")
		if err := os.WriteFile(path, []byte(c[1]), 0o666); err != nil {
			return err
		}
		plain, err := b.measureMedianRun(runtime.NumCPU(), b.binary, "run", path)
		if err != nil {
			return err
		}
		recording, err := b.measureMedianRun(runtime.NumCPU(), b.binary, "run", path, "--set", "iterates={every: 10}")
		if err != nil {
			return err
		}
		fmt.Printf("  %s: %.3g s and %.0f MB at the peak; with every tenth iterate %.3g s (%+.0f%%) and %.0f MB\n",
			c[0], plain.seconds, float64(plain.peakBytes)/1e6, recording.seconds, 100*(recording.seconds/plain.seconds-1), float64(recording.peakBytes)/1e6)
	}
	return nil
}
