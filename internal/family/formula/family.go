// Package formula connects games whose rewards are formulas to experiment files and commands.
package formula

import (
	"example.com/settle.git/internal/family"
	"example.com/settle.git/internal/input/spec"
)

// Descriptor describes the family game.type: formula. It also recommends learners for, and solves,
// any continuous game that no earlier family handles, so it must be last in the catalog.
var Descriptor = family.Descriptor{
	Name: "formula",
	Keys: []spec.Key{
		ParamsKey,
		PlayersKey,
		{Name: "constraints", Type: "formulas", Description: "Shared constraints, such as sum(x) <= cap."},
		{Name: "context", Type: "formulas", Description: "What players see before they choose."},
		{Name: "welfare", Type: "number", Description: "A formula of all the actions. By default welfare is the sum of the rewards."},
		{Name: "metrics", Description: "Named formulas of all the actions, for a run to report.", Schema: `{type: object, additionalProperties: {$ref: "#/$defs/number"}}`},
	},
	Definitions:        buildSchemaDefinitions,
	Read:               readGame,
	Recommend:          recommendLearner,
	SetLearnerDefaults: setDampingDefault,
	ListGuarantees:     listGuarantees,
	LimitSearch:        limitEquilibriumSearch,
	Solve:              solveGame,
	MeasureEfficiency:  measureEfficiency,
	Figures:            figureBuilders,
	Tables:             tableStyles,
	Metrics:            bayesianMetrics,
	BuildTable:         buildPayoffTable,
	HasVectorField:     hasVectorField,
}
