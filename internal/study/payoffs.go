package study

import (
	"io"

	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/base/npy"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/rundata"
)

// addRandomPayoffs adds payoffs.npy to the files of a run, if each replicate has its own table and all of them together are no
// larger than the profiles may be.
func addRandomPayoffs(run *results.Run, c *cell) {
	random, isRandom := c.Game.(*finite.Random)
	if !isRandom || run.Replicates*len(random.First.Payoffs)*len(random.First.Payoffs[0]) > rundata.MaxProfileEntries {
		return
	}
	shape := append([]int{run.Replicates, len(random.First.Players)}, random.First.ActionCounts()...)
	run.AddArray("payoffs.npy", shape, func(w io.Writer) error {
		for replicate := range run.Replicates {
			for _, payoffs := range random.DrawTable(c.Seed, replicate).Payoffs {
				if err := npy.WriteValues(w, payoffs); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
