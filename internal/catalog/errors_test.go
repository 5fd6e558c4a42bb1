package catalog_test

import (
	"errors"
	"strings"
	"testing"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/testutil/spectest"
)

const validExperiment = `game:
  type: formula
  params: {price: 2}
  players:
    - name: firm
      count: 3
      actions: {q: [0, 1]}
      reward: q * (price - sum(q))
feedback:
  loss: 0.5
learner: rogd
rounds: 10
`

func TestInvalidInputReportsPositionAndCause(t *testing.T) {
	for _, c := range [][3]string{
		{"(price", "(prcie", "market.yaml:8:20: unknown name \"prcie\" in the reward of \"firm\"; did you mean \"price\"?\n    reward: q * (prcie - sum(q))\n                 ^"},
		{"reward: q * (price - sum(q))", "reward: >\n        q *\n          (price - smu(q))", `:10:20: unknown function "smu"`},
		{"q * (price", "q (price", `:8:15: "q" in the reward of "firm" is not a function`},
		{"q * (price", "2q * (price", "an operator is missing"},
		{"sum(q))", "sum(q)", "is a bracket left open"},
		{"sum(q))", "q//2)", `:8:29: the reward of "firm" has "//"`},
		{"{price: 2}", "{price: [1, 2]}", "is a vector of 2 numbers and must be one"},
		{"{price: 2}", "{price: 2 * price}", `:3:12: the parameter "price" depends on itself`},
		{"{price: 2}", "{price: max(2, 3)}", ":3:19: inside {…} or […] a comma splits this formula"},
		{"{price: 2}", "{price: 2, price: 3}", `:3:22: the key "price" is given twice`},
		{"{price: 2}", "{price: {file: absent.csv}}", "absent.csv: no such file"},
		{"count: 3", "count: 2.5", `:6:14: the count of "firm" is 2.5`},
		{"count: 3", "count: 1e12", "an integer from 1 to 16777216"},
		{"      count: 3\n", "", "ranges over the players of a family"},
		{"[0, 1]", "[1, 0]", `:7:17: the action "q" has a range whose low end is above`},
		{"[0, 1]", "[0, .inf]", "needs a finite range"},
		{"[0, 1]", "{range: [0, 1], total: 2}", "has a total that its range cannot reach"},
		{"reward:", "rewards:", `:8:7: unknown key "rewards" in game.players[0]; did you mean "reward"?`},
		{"loss: 0.5", "loss: 1.5", ":10:9: feedback.loss: a probability of loss lies between 0 and 1"},
		{"loss: 0.5", "loss: [0.5, 0.1]", "the list has 2 entries for 3 players"},
		{"loss: 0.5", "loss: {rate: 0.9, burst: 2}", "burst must be at least rate / (1 - rate)"},
		{"loss: 0.5", "delay: [1, 2.5, 3]", "a fixed delay is an integer number"},
		{"loss: 0.5", "kind: payoff", ":11:10: learner: rogd needs full feedback"},
		{"rogd", "rgod", `did you mean "rogd"?`},
		{"rogd", "{type: rogd, step: -1}", "learner.step: must be positive"},
		{"rounds: 10", "rounds: 0", ":12:9: rounds: must be an integer from 1"},
		{"  loss", "\tloss", "indent with spaces"},
		{"rounds: 10", "start: &a [*a]", "market.yaml:12"},
	} {
		spectest.AssertInputError(t, tryRun(t, strings.Replace(validExperiment, c[0], c[1], 1)), c[2])
	}
	spectest.AssertInputError(t, tryRun(t, validExperiment, "game.params.prize=3"), `--set: the game has no parameter "prize"; did you mean "price"?`)
	spectest.AssertInputError(t, spectest.TryRun(t, spectest.WriteInput(t, validExperiment), spec.Override{Flag: "--loss", Path: "feedback.loss", Value: "7"}), "--loss: feedback.loss: a probability")
	spectest.AssertInputError(t, tryRun(t, validExperiment, "game.players.0.reward="+strings.Repeat("(", 20_000)+"q"+strings.Repeat(")", 20_000)), "--set")
}

func TestLearnerOverrideKeepsCompatibleSettings(t *testing.T) {
	text := strings.Replace(validExperiment, "rogd", "{type: rogd, step: 0.25, projection: eager}", 1)
	doc, _ := spectest.OpenAndRun(t, spectest.WriteTempFile(t, "market.yaml", text), "learner=optimistic")
	if got := string(doc.FormatYAML()); !strings.Contains(got, "initial: 0.25") || strings.Contains(got, "eager") {
		t.Errorf("got\n%s", got)
	}
}

func TestJSONFromPythonIsRead(t *testing.T) {
	doc := spectest.Open(t, spectest.WriteTempFile(t, "game.json", `{"game": {"players": [{"name": "\ud83d\ude97 \\ud83d", "actions": {"x": [0, 1e0]}, "reward": "x"}]}}`))
	if got := doc.Game.Groups()[0].Name; got != `🚗 \ud83d` {
		t.Errorf("the name is %q", got)
	}
}

func FuzzExperiment(f *testing.F) {
	f.Add(validExperiment)
	f.Add(strings.ReplaceAll(spectest.MultiGroupTemplate, "%[1]s", "x * neighbours(x) + total(z * w)"))
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := catalog.Builtin.Load(spectest.WriteTempFile(t, "fuzz.yaml", text), spectest.ParseOverrides("rounds=2", "replicates=1"))
		if err == nil {
			if _, entries := game.CountPlayersAndEntries(doc.Game.Groups()); entries < 10_000 {
				err = tryRun(t, text, "rounds=2", "replicates=1")
			}
		}
		if _, invalid := errors.AsType[*game.InputError](err); err != nil && !invalid {
			t.Errorf("not an input error: %v", err)
		}
	})
}

// tryRun runs the text of an experiment from a file named market.yaml.
func tryRun(t *testing.T, text string, settings ...string) error {
	t.Helper()
	return spectest.TryRun(t, spectest.WriteTempFile(t, "market.yaml", text), spectest.ParseOverrides(settings...)...)
}
