package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
)

func registerGPMWWorkloads() {
	for _, size := range []struct{ rounds, replicates int }{{200, 256}, {2000, 16}} {
		registerWorkload(fmt.Sprint("gpmw-", size.rounds), func(b *bench) error { return b.compareOnSmoothGame(size.rounds, size.replicates) })
	}
	registerWorkload("gpmw-sioux-falls", (*bench).benchmarkSiouxFallsLearning)
}

// compareOnSmoothGame gives Settle the peer's game and settings. A model grows with the rounds, so the
// longer run has more replicates instead.
func (b *bench) compareOnSmoothGame(rounds, replicates int) error {
	const save = "import sys, numpy; sys.path.insert(0, sys.argv[1]); import gp; game = gp.draw_smooth_game(); numpy.save('smooth', game); print(game.min(), game.max())"
	saved, err := b.measureProcessOnce(1, *python, "-c", save, b.buildPeerPath(""))
	if err != nil {
		return fmt.Errorf("%w: its matrix needs NumPy; name a Python that has it with -python", errSkipped)
	}
	var low, high float64
	if _, err := fmt.Sscan(string(saved.output), &low, &high); err != nil {
		return err
	}
	const experiment = `game: {type: finite, payoffs: smooth.npy}
feedback: {kind: payoff-and-actions, noise: 1}
learner:
  - {type: gpmw, kernel: {length: 6, variance: 1}, noise: 1, mean: 0, beta: 2, clip: [%g, %g], step: %g}
  - uniform`
	if err := b.writeFile("smooth.yaml", fmt.Sprintf(experiment, low, high, math.Sqrt(8*math.Log(30)/float64(rounds))/(high-low))); err != nil {
		return err
	}
	peers, err := b.runPeerScript("gp.py", b.workload)
	if err != nil {
		return err
	}
	var ours []measurement
	for _, count := range []int{1, replicates} {
		our, err := b.measureSettleRun(comparison{args: []string{"run", "smooth.yaml", "--replicates", fmt.Sprint(count)}, workPerRound: float64(count)}, rounds, 1)
		var summary struct{ Players []struct{ Regret float64 } }
		if err := errors.Join(err, b.readLastSummary(&summary)); err != nil {
			return err
		}
		if our.Class, our.Check = "same size", &summary.Players[0].Regret; count > 1 {
			our.Class = fmt.Sprint(count, " replicates")
		}
		ours = append(ours, our)
	}
	return printComparison("rounds", ours, peers)
}

// benchmarkSiouxFallsLearning has no peer: it times all 528 players for 150 rounds, on one core and on two.
func (b *bench) benchmarkSiouxFallsLearning() error {
	if *tntp == "" {
		return fmt.Errorf("%w: give the networks' directory with -tntp", errSkipped)
	}
	network, err := filepath.Abs(filepath.Join(*tntp, "SiouxFalls", "SiouxFalls_net.tntp"))
	const experiment = "game: {type: routing, network: %q, atomic: true, contexts: 10}\nfeedback: {kind: payoff-and-actions, noise: 0.1}\nrounds: 150"
	if err := errors.Join(err, b.writeFile("atomic.yaml", fmt.Sprintf(experiment, network))); err != nil {
		return err
	}
	for cores := 1; cores <= 2; cores++ {
		run, err := b.measureProcessOnce(cores, b.binary, "run", "atomic.yaml", "--learner", "contextual-gpmw")
		if err != nil {
			return err
		}
		fmt.Printf("  cores: %d  %.1f s  %d MB\n", cores, run.seconds, run.peakBytes>>20)
	}
	return nil
}
