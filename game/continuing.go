package game

import "example.com/settle.git/tape"

// Continuing is the [Episodic] arena of a game with [Traits.Continuing], in which a round is one period of one
// unending episode. A choice is the index of a component of the player's policy, as in [Steps].
type Continuing interface {
	LaneSkipper
	// CurrentState returns the variable that holds each replicate's state.
	CurrentState() *tape.Var
	// SampleChoice records drawing a player's choice in the current state from its policy.
	SampleChoice(player int, policy *tape.Value) *tape.Value
	// PlayPeriod records one step, as each player saw it, and moves the state. If the game ends, it starts again.
	PlayPeriod(choices Profile) []Steps
}

// LaneSelection lists the replicates of a batch whose results the program that is being run must compute: during
// play those that have not ended, and during a measurement those that are due. A call may skip the other lanes,
// provided that its outputs stay finite.
type LaneSelection struct{ Lanes []int }

// SelectAllLanes returns the selection of every replicate of b.
func SelectAllLanes(b *tape.Batch) *LaneSelection {
	selection := &LaneSelection{}
	for lane := range b.ReplicateCount() {
		selection.Lanes = append(selection.Lanes, lane)
	}
	return selection
}

// LaneSkipper is an arena whose calls are costly enough to skip the lanes that are not selected.
type LaneSkipper interface {
	// LaneSelection returns the selection that the arena follows, for the engine to update.
	LaneSelection() *LaneSelection
}

// MeanTableSource is a [TableSource] that has a table with [Table.IsMean].
type MeanTableSource interface {
	// ComputeMeanCells returns that table's cells of type float64, row by row, for the replicate in lane. It returns
	// nil if the game has no such table.
	ComputeMeanCells(profile []tape.Array, lane int) []float64
}
