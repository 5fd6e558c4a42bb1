// Package markov connects Markov games to experiment files and commands.
package markov

import (
	_ "embed"

	"example.com/settle.git/internal/family"
	finitefamily "example.com/settle.git/internal/family/finite"
	formulafamily "example.com/settle.git/internal/family/formula"
	"example.com/settle.git/internal/input/spec"
)

//go:embed schema.yaml
var stateSchema string

// Descriptor describes the family game.type: markov.
var Descriptor = family.Descriptor{
	Name: "markov",
	Keys: []spec.Key{
		{Name: "file", Type: "file", Description: "A table of states, actions, rewards and transitions."},
		formulafamily.PlayersKey,
		formulafamily.ParamsKey,
		{Name: "state", Description: "Each variable's name, with its range, points, start and next value.", Schema: stateSchema},
		{Name: "stage", Description: "A finite game to repeat: its file, or its keys.", Schema: "type: [string, object]"},
		{Name: "memory", Type: "number", Description: "How many past joint actions the state holds."},
		{Name: "constraints", Type: "formulas", Description: "Limits on discounted means, such as sum(h) <= 0.3."},
		finitefamily.MetricsKey,
		{Name: "discount", Type: "number", Description: "The weight of the next step."},
		{Name: "horizon", Type: "count", Description: "The steps of an episode, in place of a discount."},
		{Name: "continuing", Type: "flag", Description: "Makes a round one period of one unending episode."},
		{
			Name: "benchmarks", Description: "The mean rewards of a period at which profit_gain is 0 and 1.",
			Schema: `{type: object, additionalProperties: false, properties: {competitive: {$ref: "#/$defs/number"}, collusive: {$ref: "#/$defs/number"}}}`,
		},
		{Name: "episodes", Type: "count", Description: "The episodes sampled in a round."},
		{Name: "steps", Type: "count", Description: "The steps of a sampled episode."},
	},
	Read:              readGame,
	DetectFile:        detectMarkovFile,
	Recommend:         recommendLearner,
	ListGuarantees:    listGuarantees,
	Solve:             solveGame,
	MeasureEfficiency: measureEfficiency,
	Figures:           figureBuilders,
	Metrics:           metricDefinitions,
	Tables:            tableStyles,
}
