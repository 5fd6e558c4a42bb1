package catalog_test

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"example.com/settle.git/examples"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/testutil/spectest"
)

// newSchemaValidator returns a check of an experiment's text against the schema as it is printed.
func newSchemaValidator(t *testing.T) func(text string) error {
	t.Helper()
	var schema jsonschema.Schema
	printed, err := json.Marshal(catalog.Builtin.BuildSchema())
	if err == nil {
		err = json.Unmarshal(printed, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) error {
		var value any
		if err := yaml.Load([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		return resolved.Validate(value)
	}
}

func TestSchemaAcceptsExamplesAndTheirRecords(t *testing.T) {
	validate := newSchemaValidator(t)
	for _, example := range examples.List() {
		doc := spectest.Open(t, example.Name)
		if _, err := doc.ReadExperiment(t.Context()); err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{example.Text, string(doc.FormatYAML())} {
			if err := validate(text); err != nil {
				t.Errorf("%s: %v", example.Name, err)
			}
		}
	}
}

func TestSchemaAgreesWithReaderOnValidity(t *testing.T) {
	const game = "game: {players: [{actions: {x: [0, 1]}, reward: -x^2}]}\n"
	validate := newSchemaValidator(t)
	for text, valid := range map[string]bool{
		game + "learner: {type: ogd, step: {initial: 1, decay: 0.5}}":                    true,
		game + "sweep: {feedback: {loss: {from: 0, to: 0.5, count: 3}}, learner: [ogd]}": true,
		game + "figures: [{metric: [gap], y_scale: log, y_range: [1e-6, 1]}]":            true,
		game + "learner: odg": false,
		game + "learner: {type: optimistic, projection: lazy}":    false,
		game + "learner: {type: ogd, step: {first: 1}}":           false,
		game + "feedback: {loss: {rate: 0.5, bursts: 3}}":         false,
		game + "feedback: {delay: {law: gamma, mean: 3}}":         false,
		game + "sweep: {rounds: 5}":                               false,
		game + "figures: [{y_scale: cubic}]":                      false,
		game + "rounds: 0":                                        false,
		game + "round: 5":                                         false,
		"rounds: 5":                                               false,
		"game: {type: finite, payofs: [[1]]}":                     false,
		"game: {players: [{actions: {x: [0, 1, 2]}, reward: x}]}": false,
		"game: {params: {c: {law: uniform, low: 0, sd: 1}}, players: [{actions: {x: [0, 1]}, reward: c*x}]}": false,
	} {
		doc, err := catalog.Builtin.Load(spectest.WriteTempFile(t, "experiment.yaml", text), nil)
		if err == nil {
			_, err = doc.ReadExperiment(t.Context())
		}
		if bySchema := validate(text); (err == nil) != valid || (bySchema == nil) != valid {
			t.Errorf("%s\nSettle says %v\nthe schema says %v", text, err, bySchema)
		}
	}
}

// TestSchemaHasEveryKeyAndEnumValueOfReaders covers the keys of nested mappings and the enum values, which appear only in
// the calls that read them.
func TestSchemaHasEveryKeyAndEnumValueOfReaders(t *testing.T) {
	printed, _ := yaml.Dump(catalog.Builtin.BuildSchema())
	known := regexp.MustCompile(`[\w+-]+`).FindAllString(string(printed), -1)
	var files []string
	for _, pattern := range []string{"*.go", "../input/spec/*.go", "../family/*/*.go"} {
		matches, _ := filepath.Glob(pattern)
		files = append(files, matches...)
	}
	for _, file := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		code, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range regexp.MustCompile(`(?:\.AllowKeys\(|ReadEnum\(\w+(?:\.\w+\([^()]*\))*, )((?:"[^"]+"(?:, )?)+)\)`).FindAllSubmatch(code, -1) {
			for word := range strings.SplitSeq(strings.ReplaceAll(string(call[1]), `"`, ""), ", ") {
				if !slices.Contains(known, word) {
					t.Errorf("the schema lacks %s, which %s reads", word, file)
				}
			}
		}
	}
}

func TestEveryKeyHasDescriptionAndDefinedType(t *testing.T) {
	definitions := catalog.Builtin.BuildSchema()["$defs"].(map[string]any)
	assertKeys := func(owner string, keys []spec.Key) {
		for _, key := range keys {
			if key.Description == "" || key.Type != "" && definitions[key.Type] == nil {
				t.Errorf("%s: expected a description and a type from $defs, got %+v", owner, key)
			}
		}
	}
	for _, descriptor := range catalog.Families {
		assertKeys(descriptor.Name, descriptor.Keys)
	}
	for _, learner := range catalog.Builtin.Learners {
		assertKeys(learner.Name, learner.Keys)
	}
}

func TestLearnerNamesAreUniqueAndMatchTheirRules(t *testing.T) {
	if names := catalog.Builtin.ListLearnerNames(); len(slices.Compact(slices.Clone(names))) != len(names) {
		t.Errorf("expected unique names, got %v", names)
	}
	for _, learner := range catalog.Builtin.Learners {
		requiredKeys := map[string]string{spec.FormulaLearner: ", decide: {action: start}"}[learner.Name]
		settings := spectest.Open(t, "cournot", "learner={type: "+learner.Name+requiredKeys+"}").Root().Get("learner")
		if name := learner.Read(settings).Name(); name != learner.Name {
			t.Errorf("the rule is named %q, expected %q", name, learner.Name)
		}
	}
}
