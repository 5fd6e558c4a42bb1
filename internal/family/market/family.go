// Package market connects electricity markets to experiment files and commands.
package market

import (
	"context"
	"path/filepath"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/game/market"
	"example.com/settle.git/internal/family"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/bidding"
	"example.com/settle.git/solve/social"
)

// Descriptor describes the family game.type: market.
var Descriptor = family.Descriptor{
	Name: "market",
	Keys: []spec.Key{
		{Name: "case", Type: "file", Description: "A MATPOWER case."},
		{Name: "plants", Type: "file", Description: "A table of plants."},
		{Name: "lines", Type: "file", Description: "A table of lines."},
		{Name: "demand", Type: "numbers", Description: "A number of MW, a list of them, or a table."},
		{Name: "regions", Type: "file", Description: "A table with the region of each bus."},
		{Name: "availability", Description: "A table, or a list of tables, of each plant's MW in each period.", Schema: "type: [string, array]"},
		{Name: "periods", Description: "The periods to keep: {from, to}, each a number or the start of a name.", Schema: "type: [object, string, integer]"},
		{Name: "commitment", Description: "Whether a plant may run below its minimum output.", Schema: "enum: [fixed, relaxed]"},
		{Name: "elasticity", Type: "number", Description: "The elasticity of demand at the competitive price."},
		{Name: "scale", Type: "numbers", Description: "Multiples of the demand."},
		{Name: "firms", Description: "Each firm's name, with its plants.", Schema: "type: object"},
		{Name: "rule", Description: "How the plants are paid.", Schema: "enum: [nodal, uniform, pay-as-bid, vcg]"},
		{Name: "markups", Type: "numbers", Description: "The multiples of its cost that a firm may bid."},
		{Name: "adders", Description: "The amounts that a firm may add to its offer prices, or cap.", Schema: "type: [array, number, string]"},
		{Name: "withhold", Type: "numbers", Description: "The shares of its capacity that a firm may leave out."},
		{Name: "price_cap", Type: "number", Description: "The highest price."},
		{Name: "reveal", Type: "flag", Description: "A firm learns from the prices what other bids would have paid."},
	},
	Read:              readGame,
	DetectFile:        detectCaseFile,
	ExplainTable:      explainMisplacedTable,
	Solve:             spec.NewSolver(bidding.Solve),
	ReviewOutcome:     reviewOutcome,
	MeasureEfficiency: spec.NewEfficiencyMeasurer(social.MeasureMarketEfficiency),
	BuildTable:        buildPayoffTable,
	Figures:           figureBuilders,
	Tables:            tableStyles,
	Metrics:           metricDefinitions,
}

// detectCaseFile recognises a MATPOWER case by its extension.
func detectCaseFile(path string) map[string]string {
	if strings.EqualFold(filepath.Ext(path), ".m") {
		return map[string]string{"case": path}
	}
	return nil
}

func explainMisplacedTable(name string, data []byte, _ bool) string {
	if market.HasPlantColumns(name, data) {
		return "this is a list of plants, which needs an experiment: write `game: {type: market, plants: FILE, demand: MW}` in market.yaml, and run that"
	}
	return ""
}

func reviewOutcome(ctx context.Context, g game.Game, outcome solve.Equilibrium, isLearned bool, o solve.Options) []string {
	if auction, ok := g.(*market.Game); ok && outcome.Gap.Measure == "nash" { // a profile does not describe contextual play
		return bidding.ReviewOutcome(ctx, auction, outcome, isLearned, o)
	}
	return nil
}

func buildPayoffTable(ctx context.Context, g game.Game) (*finite.Table, error) {
	if auction, ok := g.(*market.Game); ok {
		return auction.BuildTable(ctx)
	}
	return nil, nil
}
