package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

func registerStudyWorkloads() { registerWorkload("study", measureSweepOverhead) }

// measureSweepOverhead shows what a sweep of small cells spends outside their rounds, and that its memory has a limit.
// The time of the rounds is that of one run with as many in all.
func measureSweepOverhead(b *bench) error {
	const side = 100
	plain := comparison{args: []string{"run", b.buildPeerPath("cournot.yaml"), "--noise", "0.1"}}
	for _, size := range []struct{ losses, rounds int }{{side / 10, 1000}, {side, 1000}, {side, 10_000}, {side / 10, 100_000}} {
		sweep := fmt.Sprintf("sweep={feedback.loss: {from: 0.1, to: 0.9, count: %d}, learner.step.initial: {from: 0.2, to: 0.8, count: %d}}", size.losses, side)
		cells := size.losses * side
		if err := os.RemoveAll(filepath.Join(b.workDirectory, "runs")); err != nil {
			return err
		}
		sweepRun, err := b.measureProcessOnce(1, b.binary, append(plain.args, "--set", sweep, "--rounds", strconv.Itoa(size.rounds))...)
		if err != nil {
			return err
		}
		var summary struct{ Cells []struct{ Seconds float64 } }
		if err := b.readLastSummary(&summary); err != nil {
			return err
		}
		var inCells float64
		for _, cell := range summary.Cells {
			inCells += cell.Seconds
		}
		rounds, err := b.measureProcessOnce(1, b.binary, plain.buildArguments(cells*size.rounds)...)
		if err != nil {
			return err
		}
		fmt.Printf("  %d cells of %d rounds: %.3g s, %.0f MB at the peak; %.0f%% outside the cells' own runs, %.0f%% outside their rounds\n",
			cells, size.rounds, sweepRun.seconds, float64(sweepRun.peakBytes)/1e6, 100*(1-inCells/sweepRun.seconds), 100*(1-rounds.seconds/sweepRun.seconds))
	}
	return nil
}
