package formula_test

import (
	"errors"
	"strings"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/formula"
)

const validRule = `learner:
  params: {eta: 0.1}
  state: {x: start}
  decide:
    action: x
  update:
    x: project(x + eta * gradient)
rounds: 20
game: {type: finite, payoffs: [[[1, 0], [0, 2]], [[1, 0], [0, 2]]]}
`

func TestErrorsNameLineAndCause(t *testing.T) {
	for _, c := range []struct{ old, replacement, expected string }{
		{"gradient", "gradeint", `:7:26: unknown name "gradeint" in the formula of "x" in update; did you mean "gradient"?`},
		{"project", "projct", `:7:8: unknown function "projct"`},
		{"action: x", "actoin: x", `:5:13: decide must define action`},
		{"action: x", "action: x + gradient", `:5:17: gradient is known only in update`},
		{"action: x", "action: '[1, 0, 0]'", `:5:13: "action" in decide has 3 numbers, and the player chooses 2`},
		{"action: x", "action: x[2]", `:5:15: in the formula of "action" in decide, this index must be a constant from 0 to 1`},
		{"    x: project", "    y: project", `:7:8: update assigns to "y", which is not in state`},
		{"    x: project", "    eta: project", `:7:10: "eta" is in params`},
		{"    x: project", "    v: v + 1\n    x: v * project", `:7:8: the formula of "v" in update uses "v" before it has a value`},
		{"eta * gradient", "payoff * gradient", `:7:8: update uses both payoff and gradient`},
		{"{eta: 0.1}", "{eta: a, a: eta}", `the parameter "eta" depends on itself`},
		{"{eta: 0.1}", "{eta: x}", `:2:17: the formula of "eta" in params uses the variable "x"`},
		{"{x: start}", "{x: start, size: 1}", `:3:27: "size" is a built-in name`},
		{"{x: start}", "{x: uniform()}", `:3:14: the formula of "x" in state has a random draw`},
		{"{x: start}", "{x: start / 0}", `:3:14: "x" in state is [+Inf +Inf] for player 1 in round 1`},
		{"project(x + eta * gradient)", "x + eta * gradient", `:5:13: "action" in decide is [0.55 0.6] for player 1 in round 2, and must be a mixed strategy`},
		{"    x: project(x", "    y: sqrt(5 - t)\n    x: project(y + x", `:7:8: "y" in update is NaN for player 1 in round 6`},
	} {
		path := spectest.WriteInput(t, strings.Replace(validRule, c.old, c.replacement, 1))
		spectest.AssertInputError(t, spectest.TryRun(t, path), c.expected)
	}
}

func TestNonFiniteGradientIsReportedAsErrorOfGame(t *testing.T) {
	const experiment = "game: {players: [{name: p, actions: {x: [0, 1]}, reward: x / abs(5 - t)}]}\nrounds: 100\n"
	for _, update := range []string{"x + gradient", "project(x + gradient)", "x + 1 / gradient"} {
		path := spectest.WriteInput(t, experiment+"learner: {state: {x: start}, decide: {action: x}, update: {x: "+update+"}}")
		spectest.AssertInputError(t, spectest.TryRun(t, path), `of "p" is +infinity in round 5`)
	}
}

func TestOrderOfAssignmentsIdentifiesExperiment(t *testing.T) {
	const prefix = "learner={state: {a: 0, b: 0}, decide: {action: a}, update: "
	first := spectest.Open(t, linearGame, prefix+"{a: b + gradient, b: a}}")
	second := spectest.Open(t, linearGame, prefix+"{b: a, a: b + gradient}}")
	if first.ComputeFingerprint() == second.ComputeFingerprint() || first.CompareRecord(second.FormatRecord()) == nil {
		t.Error("two orders of update count as the same experiment")
	}
}

func FuzzRule(f *testing.F) {
	f.Add("start", "x + sphere(size)", "project(x + gradient / reception)")
	f.Add("[1, 2]", "softmax(x[1])", "x + payoff * normal(3)[2] / (1 + delay)")
	f.Add("0", "argmax(x) * max(x)", "let a = action; tangent(a) + choice")
	g := spectest.Open(f, linearGame).Game
	f.Fuzz(func(t *testing.T, initial, action, update string) {
		rule, err := formula.New(formula.Spec{
			State:  []formula.Assignment{{Name: "x", Formula: initial}},
			Decide: []formula.Assignment{{Name: "action", Formula: action}},
			Update: []formula.Assignment{{Name: "x", Formula: update}},
		})
		if err == nil {
			e := settle.Experiment{Game: g, Learners: []learn.Rule{rule}, Rounds: 3, Threads: 1}
			e.Feedback.Kind, e.Feedback.Delay.Mean = learn.InferFeedbackKind(e.Learners), game.Same(1)
			_, err = settle.Run(t.Context(), e)
		}
		if _, isInputError := errors.AsType[*game.InputError](err); err != nil && !isInputError {
			t.Errorf("got %v, expected an input error", err)
		}
	})
}
