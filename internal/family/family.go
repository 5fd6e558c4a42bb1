// Package family defines the descriptor that each directory below it exports. Such a directory holds one
// family's reader, schema, recommendations, solver wiring and figures, and package catalog lists them.
package family

import (
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/internal/output/plot"
)

// Descriptor is everything that the commands know about a family of games.
type Descriptor struct {
	spec.Family

	// The remaining fields are optional, and control reports. A results directory does not record its
	// family, so metrics, tables and gap measures are matched by name across all families.

	Figures []plot.Builder
	// BuildDifferenceFigures draws the tables of a comparison of two results. It returns nil if they lack what it needs.
	BuildDifferenceFigures func(plot.Input) []plot.Figure
	Tables                 []plot.TableStyle
	// Metrics defines those of the family's metrics for which the defaults are not right.
	Metrics metric.Definitions
	// GapMeasures describes the family's own values of [game.Gap.Measure].
	GapMeasures map[string]string
	// HasVectorField reports whether g is a game of this family whose gradients are cheap and free of
	// side effects, so that a figure may evaluate them on a grid.
	HasVectorField func(g game.Game) bool
}
