package learn

import "example.com/settle.git/tape"

// TypeSpec describes a group whose players have private types, to the rule that runs a learner for each type.
type TypeSpec struct {
	// Types is the index of each player's type in the round. It is set if the players take sampled choices.
	Types *tape.Value
	// IsSymmetric says that all the players have the same start, payoffs and arrivals.
	IsSymmetric bool
	// HasUniformStart says that the start is the same for all types.
	HasUniformStart bool
}

// ChoiceSampler is the learner of a rule whose [TypeSpec] has Types.
type ChoiceSampler interface {
	// SampleChoice records the choice of each player's type under the last decision, and its probability.
	SampleChoice() (choice, probability *tape.Value)
}
