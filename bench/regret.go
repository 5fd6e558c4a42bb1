package main

import (
	"fmt"
	"slices"
)

func registerRegretWorkloads() {
	for _, method := range [][2]string{{"hedge", "{type: hedge, step: 0.05}"}, {"rm", "regret-matching+"}} {
		for _, size := range []struct{ actions, rounds int }{{10, 200_000}, {100, 20_000}, {1000, 500}} {
			registerWorkload(fmt.Sprint(method[0], "-", size.actions), func(b *bench) error {
				largestShare := func(profile [][]float64) float64 { return slices.Max(profile[0]) }
				return b.compareOnBimatrix(size.actions, "learner: "+method[1], comparison{rounds: size.rounds, workPerRound: 1, unit: "rounds", check: largestShare})
			})
		}
	}
	registerWorkload("exp3", func(b *bench) error {
		const settings = "learner: {type: exp3, step: 0.1/30, explore: 0.1, baseline: 0}\nfeedback: payoff\nreplicates: 1000"
		return b.compareOnBimatrix(30, settings, comparison{rounds: 1000, workPerRound: 2000, unit: "updates"})
	})
}

// saveBimatrix has Python save the peers' own random matrices, as row.npy and column.npy.
func (b *bench) saveBimatrix(actions int) error {
	const save = "import sys, numpy; rng, n = numpy.random.default_rng(0), int(sys.argv[1]); " +
		"numpy.save('row', rng.random((n, n))); numpy.save('column', rng.random((n, n)).T.copy())"
	if _, err := b.measureProcessOnce(1, *python, "-c", save, fmt.Sprint(actions)); err != nil {
		return fmt.Errorf("%w: its matrices need NumPy; name a Python that has it with -python", errSkipped)
	}
	return nil
}

func (b *bench) compareOnBimatrix(actions int, settings string, r comparison) error {
	if err := b.saveBimatrix(actions); err != nil {
		return err
	}
	if err := b.writeFile("bimatrix.yaml", "game: {type: finite, payoffs: [row.npy, column.npy]}\n"+settings); err != nil {
		return err
	}
	r.script, r.args = "finite.py", []string{"run", "bimatrix.yaml"}
	return b.runComparison(r)
}
