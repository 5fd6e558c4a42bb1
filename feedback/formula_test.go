package feedback_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/settletest"
)

// delayRecorder reports the number of messages that arrived, and the sum of their ages.
const delayRecorder = `
game:
  players:
    - {name: a, count: 2, params: {k: [1, 2]}, actions: {x: {size: 2, range: [0, 1e6]}}, reward: total(x)}
    - {name: b, params: {k: 3}, actions: {y: {size: 2, range: [0, 1e6]}}, reward: total(y)}
learner: {state: {sums: 0}, decide: {action: sums}, update: {sums: "sums + gradient * [1, delay]"}}
rounds: 400
`

func TestDelayFormulaMatchesReferenceLoop(t *testing.T) {
	const roundCount = 400
	for setting, getDelay := range map[string]func(round, k int) int{
		"k * floor(sqrt(t))":   func(round, k int) int { return k * int(math.Sqrt(float64(round))) },
		"'(1000 - t) % 7'":     func(round, _ int) int { return (1000 - round) % 7 },
		"1 + 90 * (t == 101)":  func(round, _ int) int { return map[bool]int{true: 91, false: 1}[round == 101] }, // not a sampled round
		"[k * (t > 9), 5]":     func(round, k int) int { return map[bool]int{true: 5, false: k * min(round/10, 1)}[k == 3] },
		"{mean: t, limit: 50}": func(round, _ int) int { return map[bool]int{true: round, false: roundCount}[round <= 50] },
	} {
		for player, actual := range spectest.LoadAndRun(t, delayRecorder, "feedback.delay="+setting).Profile {
			expected := []float64{0, 0}
			for round := 1; round <= roundCount; round++ {
				if delay := getDelay(round, player+1); round+delay <= roundCount {
					expected[0], expected[1] = expected[0]+1, expected[1]+float64(delay)
				}
			}
			if !slices.Equal(actual, expected) {
				t.Errorf("%s: player %d has the count and total age %v, expected %v", setting, player, actual, expected)
			}
		}
	}
}

func TestNoiseFormulaSetsStandardDeviation(t *testing.T) {
	const experiment = `
game: {players: [{name: p, count: 4000, params: {k: 0.5}, actions: {x: [-1000, 1000]}, reward: 0 * x}]}
learner: {state: {g: 0}, decide: {action: 3}, update: {g: gradient}, strategy: g}
feedback: {noise: k * x * t}
rounds: 4`
	const expected = 0.5 * 3 * 4
	if sd := stat.StdDev(slices.Concat(spectest.LoadAndRun(t, experiment).Profile...), nil); math.Abs(sd-expected) > 0.05*expected {
		t.Errorf("the standard deviation is %v, expected %v", sd, expected)
	}
}

func TestFormulaChannelConforms(t *testing.T) {
	const channel = "feedback={noise: 0.1 / t, delay: {law: geometric, mean: sqrt(t), limit: 9}}"
	for _, example := range []string{"cournot", "shapley", "braess", "pursuit"} {
		t.Run(example, func(t *testing.T) {
			settletest.Conforms(t, spectest.LoadExperiment(t, example, "rounds=40", "until=null", channel))
		})
	}
}

func TestInvalidChannelFormulas(t *testing.T) {
	for setting, expected := range map[string]string{
		"delay=sqrt(t)":     "feedback.delay: is 1.41421 in round 2, and a fixed delay is an integer",
		"delay=5 - t":       "feedback.delay: is -1 in round 6",
		"delay=floor(q)":    "not on the actions",
		"delay=t^2":         "a mean delay is limited",
		"noise=sqrt(3 - t)": `the standard deviation of the noise of "firm" number 1 is NaN in round 4`,
	} {
		spectest.AssertInputError(t, spectest.TryRun(t, "cournot", spectest.ParseOverrides("feedback."+setting)...), expected)
	}
}
