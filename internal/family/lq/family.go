// Package lq connects linear-quadratic games to experiment files and commands.
package lq

import (
	"example.com/settle.git/internal/family"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve/riccati"
	"example.com/settle.git/solve/social"
)

// Descriptor describes the family game.type: lq.
var Descriptor = family.Descriptor{
	Name: "lq",
	Keys: []spec.Key{
		{Name: "A", Type: "numbers", Description: "The matrix of the dynamics."},
		{Name: "B", Description: "Each player's input matrix.", Schema: "type: array"},
		{Name: "Q", Description: "Each player's cost of the state.", Schema: "type: array"},
		{Name: "R", Description: "Each player's cost of its own input, or of the inputs of all players.", Schema: "type: array"},
		{Name: "N", Description: "Each player's cost of the products of states and inputs.", Schema: "type: array"},
		{Name: "discount", Type: "number", Description: "The weight of the next step."},
		{Name: "start_covariance", Type: "numbers", Description: "The covariance of the first state. By default the identity."},
		{Name: "sees", Description: "The states that each player's gain may use, from 0.", Schema: "{type: array, items: {type: array}}"},
		{Name: "rollouts", Type: "count", Description: "The rollouts behind a sampled payoff."},
	},
	Read:              readGame,
	Recommend:         recommendLearner,
	ListGuarantees:    listGuarantees,
	Solve:             spec.NewSolver(riccati.Solve),
	MeasureEfficiency: spec.NewEfficiencyMeasurer(social.MeasureLQEfficiency),
	HasVectorField:    hasVectorField,
}
