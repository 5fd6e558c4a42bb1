package game

import (
	"slices"

	"example.com/settle.git/tape"
)

// HasFiniteActionSets reports whether every player's action is one mixed strategy over named choices. The
// arena of such a game is a [Finite].
func HasFiniteActionSets(groups []Group) bool {
	return !slices.ContainsFunc(groups, func(g Group) bool { return g.Policy || len(g.Actions) != 1 || g.Actions[0].Choices == nil })
}

// NewFiniteGroup returns a group of a finite game, whose players each mix the same choices.
func NewFiniteGroup(name string, players int, action string, choices []string) Group {
	return Group{Name: name, Players: players, Actions: []Action{{Name: action, Size: len(choices), Choices: choices}}, Curvature: Linear}
}

// Finite is an arena whose players each take one of their choices, and whose sets are simplices. Its
// Play gives what they expect from mixed strategies. If that is too costly, Play may draw the
// others' choices, and the arena is then an [ExpectationSampler].
type Finite interface {
	// PlayChoices records a round in which each player takes the choice with the given index. A
	// reply's gradient is what each choice would have paid against those of the others.
	PlayChoices(choices Profile) []Reply
	// PayoffRange returns about the maximum difference between two payoffs of one player. It is the scale
	// of the tolerance for a gap.
	PayoffRange() float64
}

// EquivalenceSource is a [Finite] arena in which a player may find that other choices would have paid the same.
type EquivalenceSource interface {
	// EquivalentChoices records, by group, 1 for those choices and the one taken. Any of them would have revealed
	// the same set. It returns nil if nothing is revealed.
	EquivalentChoices(choices Profile) []*tape.Value
}

// ProfileMetricSource is an arena with metrics of its own for a run's answer.
type ProfileMetricSource interface {
	ProfileMetrics(profile Profile) []Metric
}
