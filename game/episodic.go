package game

import (
	"slices"

	"example.com/settle.git/tape"
)

// IsMarkov reports whether the players' actions are policies over the states of a table. The arena of
// such a game is an [Episodic].
func IsMarkov(groups []Group) bool {
	return slices.ContainsFunc(groups, func(g Group) bool { return g.Policy && !g.Tree })
}

// Episodic is an arena in which choices move a state. Each group is one player, whose set is one
// [space.Policy]. A value "by state" belongs to that policy's crowd of states.
type Episodic interface {
	// DiscountAndHorizon returns a player's discount, and about how many steps ahead its choices matter.
	DiscountAndHorizon(player int) (discount, horizon float64)
	// SampleEpisodes records a batch of episodes, as each player saw it.
	SampleEpisodes(policies Profile) []Steps
	// TransitionCount returns the number of steps in such a batch.
	TransitionCount() int
}

// KnownModel is an [Episodic] arena whose rewards and transitions are known.
type KnownModel interface {
	Episodic
	// ComputeActionValues records what each of a player's choices is worth against the others' policies: its
	// reward, and the discounted value of the next state. The values are given by state.
	ComputeActionValues(policies Profile, player int, values *tape.Value) *tape.Value
	// ComputeInitialValues records what the first round's policies are worth to a player, and what its best
	// response to them is worth, by state. In later rounds it costs nothing, and means nothing.
	ComputeInitialValues(policies Profile, player int) (values, best *tape.Value)
}

// Steps has a component for each step of a batch of episodes.
type Steps struct {
	Choice *tape.Value // the component of the player's policy that was taken, which also tells the state
	Reward *tape.Value
	Next   *tape.Value // the next state, or the number of states if the game ended
}
