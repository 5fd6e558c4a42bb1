package formula

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"

	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/input/spec"
)

//go:embed schema.yaml
var definitionsText string

// The keys that the dynamic and external families share with this one.
var (
	ParamsKey  = spec.Key{Name: "params", Type: "params", Description: "Numbers, vectors, series and draws that formulas may name."}
	PlayersKey = spec.Key{Name: "players", Description: "An entry for each player or family.", Schema: `{type: array, items: {$ref: "#/$defs/player"}, minItems: 1}`}
)

// buildSchemaDefinitions returns schema.yaml, and the schema of a random parameter with a variant for each distribution.
func buildSchemaDefinitions() map[string]any {
	parameters := formula.Distributions()
	parameters["normal"] = parameters["gaussian"]
	names := slices.Sorted(maps.Keys(parameters))
	var variants []any
	for _, name := range names {
		keys := []spec.Key{{Name: "every", Schema: fmt.Sprintf("enum: [%s, %s, %s]", formula.EveryRound, formula.EveryReplicate, formula.Once)}, {Name: "size", Type: "number"}}
		keys = append(keys, spec.Key{Name: "points", Type: "count"}, spec.Key{Name: "range", Type: "interval"})
		for _, parameter := range parameters[name] {
			keys = append(keys, spec.Key{Name: parameter, Type: "number"})
		}
		variants = append(variants, spec.NewVariantSchema("law", name, true, keys))
	}
	definitions := spec.MustParseSchema(definitionsText)
	definitions["draw"] = map[string]any{"type": "object", "required": []string{"law"}, "properties": map[string]any{"law": map[string]any{"enum": names}}, "allOf": variants}
	return definitions
}
