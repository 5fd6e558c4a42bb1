package settle

import (
	"example.com/settle.git/game"
)

// Iterates requests the players' strategies at regular rounds, as [Result.Iterates]. The zero value requests none.
type Iterates struct {
	// Every is the number of rounds between two samples.
	Every int
	// Path names a .npy file to stream the samples to, which is replaced. If it is empty, they are kept in memory.
	Path string
}

// IterateShape returns the numbers of replicates, samples and components that the experiment would record.
func (e Experiment) IterateShape() (shape [3]int) {
	if e.Iterates.Every > 0 {
		_, entryCount := game.CountPlayersAndEntries(e.Game.Groups())
		shape = [3]int{e.Replicates, e.Rounds / e.Iterates.Every, entryCount}
	}
	return shape
}

// checkIterates refuses a request that has no samples, or no bound on their number.
func (e Experiment) checkIterates() error {
	switch every := e.Iterates.Every; {
	case e.Iterates == Iterates{}:
	case every < 1:
		return game.NewInputError("iterates.every", "must be at least 1")
	case e.Rounds == 0:
		return game.NewInputError("iterates", "the array needs a fixed number of samples; set rounds beside until")
	case every > e.Rounds:
		return game.NewInputError("iterates.every", "%d is more than the %d rounds, so no sample would be taken", every, e.Rounds)
	}
	return nil
}
