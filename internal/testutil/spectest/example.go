package spectest

import (
	"testing"

	"go.yaml.in/yaml/v4"

	"example.com/settle.git/examples"
)

// FindFamilyExample returns the name of the first built-in example whose game.type is familyName, and fails
// the test if there is none. It skips continuing play, which admits fewer kinds of feedback than its family.
func FindFamilyExample(t testing.TB, familyName string) string {
	t.Helper()
	for _, example := range examples.List() {
		var experiment struct {
			Game struct {
				Type       string
				Continuing bool
			}
		}
		if err := yaml.Load([]byte(example.Text), &experiment); err != nil {
			t.Fatalf("example %s: %v", example.Name, err)
		}
		if experiment.Game.Type == familyName && !experiment.Game.Continuing {
			return example.Name
		}
	}
	t.Fatalf("expected a file in examples/ with game.type %s", familyName)
	return ""
}
