// Package spectest loads and runs experiments for tests, from the same YAML that users write.
package spectest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/input/spec"
)

// WriteInput returns the name of an example or a file unchanged. It writes the text of an experiment to a temporary
// file, and returns that path.
func WriteInput(t testing.TB, input string) string {
	t.Helper()
	if !strings.Contains(input, ":") {
		return input
	}
	return WriteTempFile(t, "experiment.yaml", input)
}

// ParseOverrides reads settings of the form PATH=VALUE.
func ParseOverrides(settings ...string) (overrides []spec.Override) {
	for _, setting := range settings {
		override, _ := spec.ParseSetting("--set", setting)
		overrides = append(overrides, override)
	}
	return overrides
}

// Open loads an input as [WriteInput] takes it, with settings of the form PATH=VALUE.
func Open(t testing.TB, input string, settings ...string) *spec.Document {
	t.Helper()
	doc, err := catalog.Builtin.Load(WriteInput(t, input), ParseOverrides(settings...))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// Load reads an experiment, given as a format and its arguments.
func Load(t testing.TB, format string, args ...any) *spec.Document {
	t.Helper()
	return Open(t, fmt.Sprintf(format, args...))
}

// FamilyTemplate formats a game with one player group from its count, params, actions, reward and constraints.
const FamilyTemplate = `game: {players: [{name: p, count: %d, params: {%s}, actions: {%s}, reward: "%s"}], constraints: [%s]}`

// PairTemplate formats a two-player game from the actions and the reward of each player.
const PairTemplate = `game: {players: [{name: one, actions: {%s}, reward: "%s"}, {name: two, actions: {%s}, reward: "%s"}]}`

// ThreeFirms has the equilibrium (1 + Σc)/4 - c.
const ThreeFirms = `
game:
  params: {most: 1}
  players:
    - {name: firm, count: 3, params: {c: [0.1, 0.2, 0.3]}, actions: {q: [0, most]}, reward: q * (1 - c - sum(q))}
reference: [0.3, 0.2, 0.1]
`

// WriteTempFile writes text to a file of that name in a new temporary directory, and returns its path.
func WriteTempFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// AssertInputError fails the test unless err is a [game.InputError] whose message contains expected.
func AssertInputError(t testing.TB, err error, expected string) {
	t.Helper()
	if _, isInputError := errors.AsType[*game.InputError](err); !isInputError || !strings.Contains(err.Error(), expected) {
		t.Errorf("got %v\nexpected %s", err, expected)
	}
}

// MultiGroupTemplate formats a game with three groups, vectors and a network from a formula that each reward uses.
const MultiGroupTemplate = `
game:
  params:
    v: [1, 2, 3]
    A: [[1, 2, 3], [0, -1, 2]]
    shock: {law: gaussian, mean: 1, sd: 0.1}
  players:
    - name: firm
      count: 4
      params: {c: [0.1, 0.2, 0.3, 0.4]}
      network: {edges: [[0, 1, 0.5], [1, 0, 2], [1, 2], [2, 2, 0.3], [3, 0, 1.5], [2, 3, -1]]}
      actions: {x: [0.1, 1], z: {size: 3, range: [0.1, 1]}}
      reward: %[1]s
    - name: shop
      count: 3
      params: {d: {from: 1, to: 2}}
      actions: {y: [0.1, 1]}
      reward: y * sum(x * (%[1]s))
    - name: state
      actions: {tax: [0.1, 1], w: {size: 3, radius: 2}}
      cost: tax * sum(x * (%[1]s))
`
