// Package finite connects games with a table of payoffs to experiment files and commands.
package finite

import (
	"context"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/family"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve/social"
)

// Descriptor describes the family game.type: finite. It accepts any spreadsheet and recommends
// learners for any game with finite sets of choices, so more specific families must precede it in the catalog.
var Descriptor = family.Descriptor{
	Name: "finite",
	Keys: []spec.Key{
		{Name: "file", Type: "file", Description: "An .nfg, .csv, .xlsx or .npy file."},
		{Name: "payoffs", Description: "A nested list or a file for each player, or a law to draw them from. One matrix alone is zero-sum.", Schema: payoffsSchema},
		{Name: "players", Description: "The players' names.", Schema: `{type: array, items: {$ref: "#/$defs/name"}}`},
		{Name: "actions", Description: "The choices' names: one list for all, or one for each player.", Schema: "type: array"},
		{Name: "title", Type: "name", Description: "The game's title."},
		MetricsKey,
	},
	Read:              readGame,
	DetectFile:        detectPayoffFile,
	Recommend:         recommendLearner,
	ListGuarantees:    listGuarantees,
	Solve:             solveGame,
	MeasureEfficiency: spec.NewEfficiencyMeasurer(social.MeasureTableEfficiency),
	BuildTable:        getTable,
	Figures:           figureBuilders,
	Tables:            tableStyles,
	HasVectorField:    hasVectorField,
}

func getTable(_ context.Context, g game.Game) (*finite.Table, error) {
	return findTable(g), nil
}
