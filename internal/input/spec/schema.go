package spec

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/feedback"
)

//go:embed schema.yaml
var schemaText string

type object = map[string]any

// Key is a key of a game section or of a learner's mapping, with its JSON Schema.
type Key struct {
	Name string
	// Type names an entry of the schema's $defs, such as number, count, flag, file or schedule. It may be empty.
	Type        string
	Description string
	// Schema has further JSON Schema keywords as a YAML mapping, such as "enum: [lazy, eager]". It may be empty.
	Schema string
}

// AppendKeyNames appends the name of each key to names.
func AppendKeyNames(names []string, keys []Key) []string {
	for _, key := range keys {
		names = append(names, key.Name)
	}
	return names
}

func (k Key) buildSchema() object {
	schema := object{}
	if k.Schema != "" {
		schema = MustParseSchema(k.Schema)
	}
	if k.Type != "" {
		schema["$ref"] = "#/$defs/" + k.Type
	}
	if k.Description != "" {
		schema["description"] = k.Description
	}
	return schema
}

// MustParseSchema parses a built-in YAML mapping. It panics if the text is invalid.
func MustParseSchema(text string) (schema map[string]any) {
	if err := yaml.Load([]byte(text), &schema); err != nil {
		panic(err)
	}
	return schema
}

// BuildSchema returns the JSON Schema of an experiment file, as a value for encoding/json.
func (c *Catalog) BuildSchema() map[string]any {
	file := MustParseSchema(schemaText)
	schema := file["schema"].(object)
	definitions := schema["$defs"].(object)
	addDefinitions := func(build func() map[string]any) {
		if build != nil {
			maps.Copy(definitions, build())
		}
	}
	var games, learners []any
	var learnerNames []string
	for _, name := range c.listFamilyNames() {
		family := c.findFamily(name)
		games = append(games, NewVariantSchema("type", name, name != DefaultFamily, family.Keys))
		addDefinitions(family.Definitions)
	}
	for _, name := range c.ListLearnerNames() {
		learner := c.FindLearner(name)
		for _, spelling := range append([]string{name}, learner.Aliases...) {
			learners, learnerNames = append(learners, NewVariantSchema("type", spelling, true, learner.Keys)), append(learnerNames, spelling)
		}
		addDefinitions(learner.Definitions)
	}
	maps.Copy(definitions, object{
		"game":            object{"type": "object", "properties": object{"type": object{"enum": c.listFamilyNames(), "default": DefaultFamily}}, "allOf": games},
		"learner_name":    object{"anyOf": []any{object{"enum": learnerNames}, object{"type": "string", "pattern": `\.(ya?ml|json)$`}}},
		"learner_mapping": object{"type": "object", "properties": object{"type": object{"$ref": "#/$defs/learner_name"}}, "allOf": learners},
		"figure":          buildFigureSchema(file["figures"].(object)),
		"feedback_kind":   object{"enum": append(slices.Clip(feedback.Kinds), banditAlias)},
		"delay_law":       object{"enum": feedback.DelayLaws},
		"noise_law":       object{"enum": feedback.NoiseLaws},
	})
	return schema
}

// buildFigureSchema returns the schema of a figure. A key that keySchemas lacks takes a scalar.
func buildFigureSchema(keySchemas object) object {
	properties := object{"color": object{"type": "string"}}
	for _, k := range FigureKeys {
		entry, isListed := keySchemas[k.Key].(object)
		if !isListed {
			entry = object{"type": []string{"string", "number"}}
		}
		entry["description"], properties[k.Key] = strings.ReplaceAll(k.Meaning, "`", ""), entry
	}
	return object{"type": "object", "properties": properties, "additionalProperties": false}
}

// NewVariantSchema returns a schema that restricts a mapping to keys if its key tag has the given value.
// Unless isTagRequired, it also applies to a mapping without that key.
func NewVariantSchema(tag, value string, isTagRequired bool, keys []Key) map[string]any {
	condition, properties := object{"properties": object{tag: object{"const": value}}}, object{tag: true}
	if isTagRequired {
		condition["required"] = []string{tag}
	}
	for _, key := range keys {
		properties[key.Name] = key.buildSchema()
	}
	return object{"if": condition, "then": object{"properties": properties, "additionalProperties": false}}
}
