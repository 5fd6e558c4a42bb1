package learn

import "example.com/settle.git/rollout"

// Team is a rule whose learners share one model of a dynamic game, so every player must follow it.
// They know the game's rules, its rewards among them, and their signal is the round's episode: its
// states and then its controls, as [rollout.TransitionReader] takes them.
type Team interface {
	// NeedsTrueDynamics reports whether the learners also need the unknown dynamics.
	NeedsTrueDynamics() bool
	// NewBatchRule returns the rule that starts the players of one batch, in order. known.UnknownDynamics is nil
	// unless NeedsTrueDynamics is true.
	NewBatchRule(known rollout.Environment) Rule
}
