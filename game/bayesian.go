package game

import (
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Bayesian is an arena whose players each see a private type before they choose. Its Play gives ex ante payoffs.
type Bayesian interface {
	// TypeSets returns the one factor of each group's set.
	TypeSets() []*space.ByType
	// IsSymmetric reports whether a group's players have the same payoffs whenever they all have the same strategy.
	IsSymmetric(group int) bool
	// ComputeInterimPayoffs records what each choice pays each player of a group given each type, in expectation
	// over the others' types and strategies. The result is by type.
	ComputeInterimPayoffs(strategies Profile, group int) *tape.Value
	// DrawTypes records the index of each player's type in the round being run.
	DrawTypes() Profile
	// PlayDrawnTypes records each player's payoff when those types take the choices with the given indices.
	PlayDrawnTypes(choices Profile) []*tape.Value
}
