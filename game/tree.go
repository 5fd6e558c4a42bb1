package game

import (
	"slices"

	"example.com/settle.git/tape"
)

// IsTree reports whether the players' actions are behavior strategies in a game tree. The arena of such a game is
// a [Tree].
func IsTree(groups []Group) bool {
	return slices.ContainsFunc(groups, func(g Group) bool { return g.Tree })
}

// Tree is the arena of a game in extensive form. Each group is one player, whose set is one [space.Behavior].
type Tree interface {
	// ComputeCounterfactualValues records the value of each of a player's actions: its expected payoff from that
	// action on, times the probability that chance and the other players lead to the infoset.
	ComputeCounterfactualValues(profile Profile, player int) *tape.Value
	// SampleEpisode records one play from the root to a terminal node, as each player saw it. At each of its
	// infosets, a player mixes its entry of exploration, a scalar share, of uniform play into its strategy.
	SampleEpisode(profile Profile, exploration []*tape.Value) []Episode
	// PayoffBounds returns a player's minimum and maximum payoff.
	PayoffBounds(player int) (low, high float64)
}

// Episode is what a player observes of one play of a game tree. Each field is a scalar.
type Episode struct {
	// LastAction is the component of the player's strategy that it took last, or -1 if it did not move. Under
	// perfect recall, that determines its earlier actions.
	LastAction *tape.Value
	// Probability is the product of the probabilities with which the player sampled its actions.
	Probability *tape.Value
	Payoff      *tape.Value
}
