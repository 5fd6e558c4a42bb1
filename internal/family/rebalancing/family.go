// Package rebalancing connects bike rebalancing games to experiment files and commands.
package rebalancing

import (
	"context"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game/rebalancing"
	"example.com/settle.git/internal/family"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve/social"
)

// Descriptor describes the family game.type: rebalancing.
var Descriptor = family.Descriptor{
	Name: "rebalancing",
	Keys: []spec.Key{
		{Name: "trips", Type: "file", Description: "A table of trips."},
		{Name: "stations", Type: "file", Description: "A table of stations."},
		{Name: "trucks", Type: "count", Description: "How many trucks play."},
		{Name: "bikes", Type: "count", Description: "The bikes on a truck."},
		{Name: "reward", Description: "How the trips served are credited to the trucks.", Schema: "enum: [marginal, equal-share]"},
		{Name: "columns", Description: "Which column has each role, where the header does not say.", Schema: `{type: object, additionalProperties: {$ref: "#/$defs/name"}}`},
		{Name: "dates", Description: "The order within a date.", Schema: "enum: [day-first, month-first]"},
		{Name: "day_starts", Type: "number", Description: "The hour at which a day starts."},
		{Name: "cell", Type: "count", Description: "The side of a grid's cell in metres, for trips with no stations."},
	},
	Read:              readGame,
	ExplainTable:      explainMisplacedTable,
	Recommend:         recommendLearner,
	Solve:             spec.NewSolver(solveGame),
	MeasureEfficiency: spec.NewEfficiencyMeasurer(social.MeasureRebalancingEfficiency),
	Figures:           figureBuilders,
	Tables:            tableStyles,
}

func explainMisplacedTable(name string, data []byte, isPayoffTable bool) string {
	if !isPayoffTable && rebalancing.HasTripColumns(name, data) {
		return "this is a list of trips, which needs an experiment: write `game: {type: rebalancing, trips: FILE}` in bikes.yaml, and run that"
	}
	return ""
}

// recommendLearner leaves full feedback to the finite family.
func recommendLearner(_ context.Context, _ *spec.Document, e settle.Experiment) spec.Recommendation {
	if _, ok := e.Game.(*rebalancing.Game); ok && e.Feedback.EffectiveKind() != feedback.Full {
		return spec.Recommendation{Learner: "shared-ucb", Reason: "trucks that pool what they see learn the demand in few days"}
	}
	return spec.Recommendation{}
}
