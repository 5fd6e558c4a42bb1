// Package dynamic connects dynamic games with learned dynamics to experiment files and commands.
package dynamic

import (
	"context"
	_ "embed"

	settle "example.com/settle.git"
	"example.com/settle.git/game/dynamic"
	"example.com/settle.git/internal/family"
	formulafamily "example.com/settle.git/internal/family/formula"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve/social"
)

// StateSchema is the JSON Schema of game.state, which the external family shares.
//
//go:embed schema.yaml
var StateSchema string

// HorizonKey is game.horizon, which the external family shares.
var HorizonKey = spec.Key{Name: "horizon", Type: "count", Description: "The steps of an episode."}

// Descriptor describes the family game.type: dynamic.
var Descriptor = family.Descriptor{
	Name: "dynamic",
	Keys: []spec.Key{
		formulafamily.ParamsKey,
		HorizonKey,
		{Name: "state", Description: "Each variable's name, with its range, start and next value.", Schema: StateSchema},
		formulafamily.PlayersKey,
		{Name: "outcomes", Description: "Conditions to count, by name.", Schema: `{type: object, additionalProperties: {$ref: "#/$defs/number"}}`},
	},
	Read:              readGame,
	Recommend:         recommendLearner,
	MeasureEfficiency: spec.NewEfficiencyMeasurer(social.MeasureDynamicEfficiency),
	Figures:           figureBuilders,
	Tables:            tableStyles,
}

// recommendLearner also handles the driving family, whose games have the same type.
func recommendLearner(_ context.Context, _ *spec.Document, e settle.Experiment) spec.Recommendation {
	if _, ok := e.Game.(*dynamic.Game); ok {
		return spec.Recommendation{Learner: "hmarl", Reason: "the rewards are known and the dynamics are not, and it learns those in few episodes"}
	}
	return spec.Recommendation{}
}
