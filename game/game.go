// Package game says what the engine needs of a game.
//
// A [Game] is an immutable description. Opening it on a batch of replicates gives an [Arena], which
// records rounds on the batch's tape. The other interfaces are optional capabilities of an arena.
// Everything is a reward to maximise: a game with costs changes their sign.
package game

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Game is safe for concurrent use.
type Game interface {
	// Groups lists the players, in order.
	Groups() []Group
	// Open returns an arena whose sets belong to the crowds that [NewCrowds] makes.
	Open(b *tape.Batch) (Arena, error)
}

// Group is a player, or a family of players with actions of the same form.
type Group struct {
	Name      string
	Players   int
	Actions   []Action
	Curvature Curvature
	// Policy says that each action is the mixed strategy of the state that it is named after.
	Policy bool
	// Tree says that those states are the infosets of a game tree.
	Tree bool
	// Types names the private types of a player in a [Bayesian] game. Its one action then has, for each type in
	// turn, a mixed strategy over TypeChoices.
	Types, TypeChoices []string
}

// Action is a named part of what a player chooses.
type Action struct {
	Name    string
	Size    int
	Choices []string // the names of the components, if the action is a mixed strategy
}

// Curvature is what has been proved of a reward as a function of its player's own action.
type Curvature int

// The gradient bounds the gain from a best response in a concave reward, and gives it in a linear one.
const (
	Unknown Curvature = iota
	Concave
	Linear
)

// ComponentCount returns the number of components that a player chooses.
func (g Group) ComponentCount() int {
	size := 0
	for _, action := range g.Actions {
		size += action.Size
	}
	return size
}

// PlayerName names one of the group's players, such as "firm 2".
func (g Group) PlayerName(player int) string {
	if g.Players == 1 {
		return g.Name
	}
	return g.Name + " " + strconv.Itoa(player+1)
}

// ComponentLabel names a component of a player's action, such as "firm 2: q" or "row: rock". Players count
// from 1 and components from 0, as in formulas.
func (g Group) ComponentLabel(player, component int) string {
	playerName := g.PlayerName(player)
	if choiceCount := len(g.TypeChoices); choiceCount > 0 {
		return strings.TrimSuffix(playerName+" with "+g.Types[component/choiceCount], " with ") + ": " + g.TypeChoices[component%choiceCount]
	}
	for _, action := range g.Actions {
		switch {
		case component >= action.Size:
			component -= action.Size
		case g.Policy:
			return playerName + " in " + action.Name + ": " + action.Choices[component]
		case action.Choices != nil:
			return playerName + ": " + action.Choices[component]
		case action.Size == 1:
			return playerName + ": " + action.Name
		default:
			return fmt.Sprintf("%s: %s[%d]", playerName, action.Name, component)
		}
	}
	return playerName
}

// CountPlayersAndEntries returns the number of players, and of the components that they choose in all.
func CountPlayersAndEntries(groups []Group) (players, entries int) {
	for _, g := range groups {
		players, entries = players+g.Players, entries+g.Players*g.ComponentCount()
	}
	return players, entries
}

// NewCrowds returns a crowd for each group.
func NewCrowds(b *tape.Batch, groups []Group) []*tape.Crowd {
	crowds, first := make([]*tape.Crowd, len(groups)), 0
	for i, g := range groups {
		crowds[i] = b.Crowd(first, g.Players, g.ComponentCount())
		first += g.Players
	}
	return crowds
}

// Profile holds an action for every player: a value for each group.
type Profile []*tape.Value

// Reply is what a group earns from a profile.
type Reply struct {
	Payoff   *tape.Value
	Gradient *tape.Value // of each player's payoff in its own action
	// Metric is what turns the gradient into a natural one, in a dynamic game. In a Markov game it is
	// each component's divisor: the discounted time spent in its state.
	Metric *tape.Value
	// Received is 1 for a player who received its reply, and otherwise 0. Only a [BlackBox] arena sets it.
	Received *tape.Value
}

// Arena is a game opened on a batch.
type Arena interface {
	// Sets returns each group's action set.
	Sets() []*space.Set
	// Play records a round. Unused parts of the replies are not computed.
	Play(actions Profile) []Reply
}

// Quantity records a number for each player, such as its probability of loss, from the actions played.
type Quantity func(arena Arena, actions Profile) []*tape.Value
