package settle_test

import (
	"math"
	"slices"
	"testing"

	"example.com/settle.git/internal/testutil/spectest"
)

const duopolyAndEntrant = `
game:
  players:
    - {name: firm, count: 2, params: {c: [0.1, 0.2]}, actions: {q: [0, 1]}, reward: q * (1 - c - sum(q) - z)}
    - {name: entrant, actions: {z: [0, 1]}, reward: z * (0.7 - sum(q) - z)}
start: 0.25
`

func TestAlternatingUpdatesMatchGaussSeidelLoop(t *testing.T) {
	const step, roundCount = 0.3, 6
	costs := []float64{0.1, 0.2, 0.3}
	for learner, looksAhead := range map[string]bool{"ogd": false, "extragradient": true} {
		x := []float64{0.25, 0.25, 0.25}
		for range roundCount {
			for i := range x {
				others := x[0] + x[1] + x[2] - x[i]
				gradient := 1 - costs[i] - others - 2*x[i]
				if looksAhead {
					gradient = 1 - costs[i] - others - 2*(x[i]+step*gradient)
				}
				x[i] += step * gradient
			}
		}
		result := spectest.LoadAndRun(t, duopolyAndEntrant, "updates=alternating", "rounds=6", "learner={type: "+learner+", step: {initial: 0.3, decay: 0}}")
		if actual := slices.Concat(result.Profile...); !slices.EqualFunc(actual, x, func(a, b float64) bool { return math.Abs(a-b) < 1e-14 }) {
			t.Errorf("%s ended at %v, expected %v", learner, actual, x)
		}
	}
}

func TestDelayedAlternatingUpdatesOfFamilyMatchLoop(t *testing.T) {
	const step, roundCount = 0.1, 12
	costs := []float64{0.1, 0.2, 0.3}
	for setting, delays := range map[string][]int{"2": {2, 2, 2}, "[3, 0, 1]": {3, 0, 1}, "[1, 2, 0]": {1, 2, 0}} {
		x := []float64{0.25, 0.25, 0.25}
		var gradients [roundCount][3]float64
		for round := range roundCount {
			for i := range x {
				gradients[round][i] = 1 - costs[i] - x[0] - x[1] - x[2] - x[i]
				if round >= delays[i] {
					x[i] += step * gradients[round-delays[i]][i]
				}
			}
		}
		result := spectest.LoadAndRun(t, duopolyAndEntrant, "updates=alternating", "rounds=12", "feedback.delay="+setting, "learner={type: ogd, step: {initial: 0.1, decay: 0}}")
		if actual := slices.Concat(result.Profile...); !slices.EqualFunc(actual, x, func(a, b float64) bool { return math.Abs(a-b) < 1e-14 }) {
			t.Errorf("with the delay %s, play ended at %v, expected %v", setting, actual, x)
		}
	}
}

// With an action-independent gradient of 1, an action counts the messages that have arrived, in any order of updates.
func TestRandomDelaysDeliverEachMessageOnceUnderAlternatingUpdates(t *testing.T) {
	const input = `
game: {players: [{name: counter, count: 3, actions: {x: [0, 1000]}, reward: x}]}
start: 0
feedback: {delay: {law: geometric, mean: 3}}
rounds: 50`
	for _, learner := range []string{
		"{type: ogd, step: {initial: 1, decay: 0}}",                                                    // learns from a sum
		"{type: formula, state: {x: start}, decide: {action: x}, update: {x: 'x + min(gradient, 1)'}}", // needs a queue
	} {
		expected := slices.Concat(spectest.LoadAndRun(t, input, "learner="+learner).Profile...)
		if actual := slices.Concat(spectest.LoadAndRun(t, input, "learner="+learner, "updates=alternating").Profile...); !slices.Equal(actual, expected) || expected[0] < 30 {
			t.Errorf("%s ended at %v, expected %v", learner, actual, expected)
		}
	}
}

// Alternating gradient play in the game xy conserves x² + y² + step × xy (Bailey, Gidel and Piliouras, 2020).
func TestAlternatingGradientPlayConservesEnergy(t *testing.T) {
	result := spectest.LoadAndRun(t, `
game: {players: [{name: a, actions: {x: [-9, 9]}, reward: x*y}, {name: b, actions: {y: [-9, 9]}, cost: x*y}]}
start: [1, 0]
learner: {type: ogd, step: {initial: 0.2, decay: 0}}
updates: alternating
rounds: 1000`)
	if x, y := result.Profile[0][0], result.Profile[1][0]; math.Abs(x*x+y*y+0.2*x*y-1) > 1e-12 {
		t.Errorf("the energy at (%v, %v) is not 1", x, y)
	}
}

func TestAlternatingUpdatesConvergeUnderEveryChannel(t *testing.T) {
	for input, settings := range map[string][]string{
		duopolyAndEntrant: {"feedback={loss: {rate: 0.4, burst: 3}}"},
		"bilinear":        {"feedback={loss: 0.2, delay: {law: geometric, mean: 1}}", "learner=optimistic", "rounds=20000"},
		"dominated":       {"feedback=payoff", "learner=exp3", "rounds=20000"},
		"capped-charging": {"rounds=3000"},
	} {
		result := spectest.LoadAndRun(t, input, append(settings, "updates=alternating", "replicates=1")...)
		spectest.AssertFinalAtMost(t, input, result, "gap", 0.05)
	}
}

func TestEachGroupHasItsKindOfFeedback(t *testing.T) {
	e := spectest.LoadExperiment(t, duopolyAndEntrant, "feedback.kind=[full, payoff]", "rounds=20000")
	if e.Learners[0].Needs().Feedback != "full" || e.Learners[1].Needs().Feedback != "payoff" {
		t.Errorf("the default learners are %s and %s", e.Learners[0].Name(), e.Learners[1].Name())
	}
	if actual := slices.Concat(spectest.Run(t, e).Profile...); !slices.EqualFunc(actual, []float64{0.3, 0.2, 0.1}, func(a, b float64) bool { return math.Abs(a-b) < 0.02 }) {
		t.Errorf("play ended at %v", actual)
	}
	spectest.AssertFinalAtMost(t, "inferred kinds", spectest.LoadAndRun(t, "rock-paper-scissors", "feedback={}", "learner=[hedge, exp3]", "rounds=20000", "replicates=1"), "gap", 0.1)
}

func TestInvalidUpdatesAndKindsAreRefused(t *testing.T) {
	for expected, settings := range map[string][]string{
		"the list has 3 entries":           {"feedback.kind=[full, full, payoff]"},
		`gives payoff to "entrant"`:        {"feedback.kind=[full, payoff]", "learner=ogd"},
		"takes at most 256; this game has": {"updates=alternating", "game.players.firm.count=300", "game.players.firm.params.c=0.1"},
	} {
		spectest.AssertInputError(t, spectest.TryRun(t, spectest.WriteInput(t, duopolyAndEntrant), spectest.ParseOverrides(settings...)...), expected)
	}
}
