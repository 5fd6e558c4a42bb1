package learn

import (
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
)

// Coupling is what a player of a Markov game knows of its coupling constraints.
type Coupling struct {
	game.Coupling
	NewOwnModel func() game.OwnModel

	// The remaining fields let the players agree on turns, and all but Player are the same for each.

	Player, PlayerCount int
	Channel             feedback.Channel
	IsAnyoneNoisy       bool
	// RoundsPerSweep is the number of rounds that sample as many steps as the largest policy has components, or
	// 0 if no player samples.
	RoundsPerSweep float64
}
