package game

import (
	"example.com/settle.git/tape"
)

// ColumnGenerator is an arena whose players find new choices during play.
type ColumnGenerator interface {
	// NextGenerationRound returns the first round after round that GenerateColumns should follow.
	NextGenerationRound(round int) int
	// GenerateColumns opens and closes components of the players' simplices, given their strategies. Feedback may
	// be up to delay rounds late, so a closed component is not reopened sooner. If the sets need
	// more components it returns true, and play continues in the arena that ReopenOnBatch returns.
	GenerateColumns(round, delay int, strategies []tape.Array) (resized bool)
	// ReopenOnBatch returns the arena on a new batch, with the same variables in the same order.
	ReopenOnBatch(b *tape.Batch) Arena
	// SummarizeProfile returns numbers that stand for the profile of the batch's first replicate, and that have the
	// same meaning in every replicate.
	SummarizeProfile(profile []tape.Array) []float64
}

// WarmStarter is an arena that may choose the players' first actions.
type WarmStarter interface {
	// RecordWarmStart returns the first action of a group, or nil to leave it to the experiment. The gradients
	// vanish at an equilibrium, so it also returns their typical size elsewhere, for each player.
	RecordWarmStart(group int) (action, gradientScale *tape.Value)
}
