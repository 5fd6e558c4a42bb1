// Package driving connects driving scenarios to experiment files and commands.
package driving

import (
	_ "embed"

	"example.com/settle.git/internal/family"
	"example.com/settle.git/internal/input/spec"
)

//go:embed schema.yaml
var scenarioSchema string

// Descriptor describes the family game.type: driving. Its games are dynamic games, so that family
// supplies the recommendation and the social optimum.
var Descriptor = family.Descriptor{
	Name: "driving",
	Keys: []spec.Key{
		{Name: "scenario", Description: "merge, overtake, or a mapping.", Schema: scenarioSchema},
	},
	Read:    readGame,
	Figures: figureBuilders,
	Tables:  tableStyles,
}
