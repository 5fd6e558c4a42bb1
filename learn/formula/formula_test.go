package formula_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/live"
	"example.com/settle.git/settletest"
)

const (
	rogdRule = `{params: {eta: 0.2 * t^-0.6}, state: {score: start}, decide: {action: project(score)},
  update: {score: score + eta * gradient / reception}}`
	optimisticRule = `{params: {eta: 0.02}, state: {base: start, x: start}, decide: {action: x},
  update: {base: project(base + eta * gradient), x: project(base + eta * gradient)}}`
	exp3Rule = `{params: {eta: 0.1 / sqrt(t), gamma: 0.1}, state: {score: 0}, answer: average,
  decide: {action: (1 - gamma) * softmax(log(start) + eta * score) + gamma / size},
  update: {score: score + choice * ((payoff - 1) / (probability * reception))}}`

	// linearGame has the gradient 1 everywhere.
	linearGame = "game: {players: [{name: p, actions: {x: {size: 2, range: [-1000, 1000]}}, reward: total(x)}]}\nstart: 0\n"
)

func runToProfile(t *testing.T, input string, settings ...string) []float64 {
	t.Helper()
	return slices.Concat(spectest.LoadAndRun(t, input, settings...).Profile...)
}

func assertNear(t *testing.T, label string, actual, expected []float64, tolerance float64) {
	t.Helper()
	if len(actual) != len(expected) || !(floats.Distance(actual, expected, math.Inf(1)) <= tolerance) {
		t.Errorf("%s: got %v, expected %v", label, actual, expected)
	}
}

func TestFormulasGiveBuiltInIterates(t *testing.T) {
	for _, c := range []struct{ input, rule, builtIn string }{
		{"cournot", rogdRule, "{type: rogd, step: {initial: 0.2, decay: 0.6}}"},
		{"markets", rogdRule, "{type: rogd, step: {initial: 0.2, decay: 0.6}}"},
		{"bilinear", optimisticRule, "{type: optimistic, step: 0.02}"},
		{"shapley", optimisticRule, "{type: optimistic, step: 0.02}"},
		{"braess", optimisticRule, "{type: optimistic, step: 0.02}"},
		{"shapley", exp3Rule, "{type: exp3, step: {initial: 0.1, decay: 0.5}, explore: 0.1, baseline: 1}"},
	} {
		for _, channel := range []string{"{loss: 0.3}", "{loss: 0.3, delay: 3}", "{loss: 0.3, noise: 0.01, delay: {law: geometric, mean: 2}}"} {
			settings := []string{"rounds=60", "until=null", "replicates=1", "feedback=" + channel}
			if c.input != "braess" {
				settings[0] = "rounds=1000"
			}
			actual := spectest.LoadAndRun(t, c.input, append(settings, "learner="+c.rule)...)
			expected := spectest.LoadAndRun(t, c.input, append(settings, "learner="+c.builtIn)...)
			label := fmt.Sprint(c.input, " ", c.builtIn, " ", channel)
			assertNear(t, label, append(actual.Path.Values, actual.Gap.Value/expected.Gap.Value*1e-6), append(expected.Path.Values, 1e-6), 1e-12)
		}
	}
}

func TestMomentumMatchesReferenceLoop(t *testing.T) {
	const rule = `{type: formula, params: {beta: 0.9, eta: 0.1 * c * t^-0.6}, state: {x: start, velocity: 0}, decide: {action: x},
  update: {velocity: beta * velocity + gradient, x: project(x + eta * velocity)}}`
	costs, expected, velocities := []float64{0.1, 0.2, 0.3}, []float64{0.5, 0.5, 0.5}, make([]float64, 3)
	for round := 1.0; round <= 50; round++ {
		total := floats.Sum(expected)
		for i, cost := range costs {
			velocities[i] = 0.9*velocities[i] + 1 - cost - total - expected[i]
			expected[i] = min(max(expected[i]+0.1*cost*math.Pow(round, -0.6)*velocities[i], 0), 1)
		}
	}
	assertNear(t, "momentum", runToProfile(t, spectest.ThreeFirms, "rounds=50", "learner="+rule), expected, 1e-12)
}

func TestNamesAndFunctions(t *testing.T) {
	for update, expected := range map[string][]float64{ // the value in round 10, whose message is from round 7
		"[delay, update_count]":                  {3, 7},
		"[t, decided_round]":                     {10, 7},
		"[total(triple), triple[2]]":             {24, 9},
		"[reception, size]":                      {1, 2},
		"high + low + gradient":                  {1, 1},
		"[norm([3, 4]), mean([1, 2, 6])]":        {5, 3},
		"[max([1, 5, 2]), min([3, 4]) + sum(w)]": {5, 6},
		"max(w, 1.5) * sign([-2, 0.1])":          {-1.5, 2},
		"softmax(1000 + log([1, 3]))":            {0.25, 0.75},
		"argmax(w) + argmax(0)":                  {0.5, 1.5},
		"project([2000, 3])":                     {1000, 3},
		"[floor(49 * update_count / 49), x[1]]":  {7, 0},
		"norm(sphere())":                         {1, 1},
	} {
		rule := fmt.Sprintf(`{params: {w: [1, 2]}, state: {x: 0}, decide: {action: x, decided_round: t, triple: "t + [0, 1, 2]"}, update: {x: %q}}`, update)
		assertNear(t, update, runToProfile(t, linearGame, "rounds=10", "feedback.delay=3", "learner="+rule), expected, 1e-12)
	}
}

func TestDecideChangesStateOnceInEveryRound(t *testing.T) {
	const rule = "learner={state: {n: 0}, decide: {n: n + 1, action: n}, update: {n: n + 0 * gradient}, strategy: n}"
	for _, setting := range []string{"feedback.loss=1", "updates=alternating"} {
		assertNear(t, setting, runToProfile(t, linearGame, "rounds=10", setting, rule), []float64{10, 10}, 0)
	}
}

func TestActionIsProjectedUnlessInfeasible(t *testing.T) {
	for feasible, expected := range map[string]float64{"true": 2, "false": 10} {
		rule := "learner={feasible: " + feasible + ", state: {x: 0}, decide: {action: 5000}, update: {x: payoff / 1000}, strategy: x}"
		assertNear(t, feasible, runToProfile(t, linearGame, "rounds=1", rule), []float64{expected, expected}, 1e-12)
	}
}

func TestDelayedGradientHoldsPayoffOfEachChoice(t *testing.T) {
	const experiment = `
game: {type: finite, payoffs: [[[1, 1], [3, 3]], [[1, 3], [1, 3]]]}
learner: {state: {x: start}, decide: {action: x}, update: {x: gradient / total(gradient)}}
feedback: {delay: 2}
rounds: 5`
	assertNear(t, "shares", runToProfile(t, experiment), []float64{0.25, 0.75, 0.25, 0.75}, 1e-12)
}

func TestDrawsAreIndependent(t *testing.T) {
	const experiment = `
game: {players: [{name: p, count: 2000, actions: {x: [-1000, 1000]}, reward: x}]}
learner: {state: {x: 0}, decide: {z: normal() - normal(), action: x}, update: {x: x + z + normal()}}
feedback: {delay: {law: geometric, mean: 1}}
rounds: 21`
	const expected = 3 * 20 // one message is in transit, on average
	if variance := stat.Variance(runToProfile(t, experiment), nil); math.Abs(variance-expected) > 0.1*expected {
		t.Errorf("the variance is %v, expected %v", variance, expected)
	}
}

func TestRoutingRulesAdoptNewRoutes(t *testing.T) {
	for _, rule := range []string{
		"{state: {x: start, v: 0}, decide: {action: x}, update: {v: 0.5 * v + gradient, x: project(x + 0.002 * v)}}",
		"{state: {score: 0}, decide: {action: (1 - 1 / t^2) * softmax(score) + 1 / t^2 / size}, update: {score: score + 0.02 * gradient}}",
	} {
		result := spectest.LoadAndRun(t, "braess", "until=1e-4", "rounds=20000", "feedback.delay=2", "learner="+rule)
		if result.Status != certify.Converged {
			t.Errorf("%s ended %v with the gap %v, expected convergence", rule, result.Status, result.Gap.Value)
		}
	}
}

func TestExamplesConform(t *testing.T) {
	for _, example := range []string{"momentum", "delay-adaptive", "feasible-one-point", "replicator", "attraction"} {
		t.Run(example, func(t *testing.T) { settletest.Conforms(t, spectest.LoadExperiment(t, example, "rounds=60")) })
	}
}

func TestLiveAgentRestoresFromCompleteSettings(t *testing.T) {
	const settings = `{"actions": {"x": [-100, 100]}, "feedback": {"kind": "full"}, "learner": {"state": {"x": "start", "v": 0},
		"decide": {"action": "x"}, "update": {"w": "v / 2 + gradient", "v": "w", "x": "x + v * (1 + delay) / update_count"}}}`
	e, complete, err := catalog.Builtin.ReadAgent([]byte(settings))
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	first, err := live.New(e, live.View{})
	must(err)
	agent := &live.Agent{}
	early, err := first.Decide(agent, nil)
	must(err)
	late, err := first.Decide(agent, nil)
	must(err)
	must(first.Learn(agent, late.Memo, []float64{4}, nil)) // v = 4 and x = 4

	e, _, err = catalog.Builtin.ReadAgent(complete)
	must(err)
	restored, err := live.New(e, live.View{})
	must(err)
	must(restored.Learn(agent, early.Memo, []float64{1}, nil)) // v = 3, with a delay of 1 in the second update
	actual, err := restored.Strategy(agent)
	must(err)
	assertNear(t, "strategy", actual, []float64{7}, 0)
}
