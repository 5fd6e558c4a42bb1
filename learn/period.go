package learn

import (
	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// Period is what a player knows in continuing play, where a round is one step of a Markov game.
type Period struct {
	// State holds the index of the current state.
	State     *tape.Var
	Selection *game.LaneSelection
}

// ChangeTracker is a learner that knows when its greedy actions change, so that the engine need not compare its
// strategies in every round.
type ChangeTracker interface {
	// LastChange returns the last round in which a greedy action of the replicate in lane changed, or 0.
	LastChange(lane int) int
}

// ActionValueSource is a learner that keeps a value for each choice, which a run exports.
type ActionValueSource interface {
	// ActionValues records the values, in the layout of the strategy.
	ActionValues() *tape.Value
}
