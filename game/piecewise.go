package game

import "example.com/settle.git/tape"

// Piecewise is a [Game] whose rewards may have conditions on the actions.
type Piecewise interface {
	// MayBeDiscontinuous reports whether a reward has a comparison, a floor or a condition that depends on the actions.
	MayBeDiscontinuous() bool
	// HasDiscontinuity reports whether some player's reward was found to jump as its own action moves, with the
	// other actions inside their sets. A continuous `where`, or one that only guards a pole, has no jump.
	HasDiscontinuity() bool
	// HasRandomThreshold reports whether some condition on the actions depends on a draw of the round.
	HasRandomThreshold() bool
}

// MayBeDiscontinuous is [Piecewise.MayBeDiscontinuous] for any game or arena.
func MayBeDiscontinuous(g any) bool {
	piecewise, ok := g.(Piecewise)
	return ok && piecewise.MayBeDiscontinuous()
}

// HasDiscontinuity is [Piecewise.HasDiscontinuity] for any game or arena.
func HasDiscontinuity(g any) bool {
	piecewise, ok := g.(Piecewise)
	return ok && piecewise.HasDiscontinuity()
}

// HasRandomDiscontinuity reports whether the rewards of a game or an arena jump, and at some random threshold.
// Its expected rewards are then sampled, and a sample's gradient leaves out the jump.
func HasRandomDiscontinuity(g any) bool {
	piecewise, ok := g.(Piecewise)
	return ok && piecewise.HasRandomThreshold() && piecewise.HasDiscontinuity()
}

// BranchHasher is the arena of a [Piecewise] game.
type BranchHasher interface {
	// HashBranches records a number for each player of a group that changes wherever the player's own
	// action crosses a threshold of its reward. It leaves out thresholds that are drawn in every round.
	HashBranches(group int, actions Profile) *tape.Value
}
