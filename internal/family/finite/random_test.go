package finite_test

import (
	"fmt"
	"math"
	"testing"

	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/solve"
)

func TestEachReplicatePlaysItsOwnRandomTable(t *testing.T) {
	for _, payoffs := range []string{"law: uniform, size: [2, 3, 4]", "law: gaussian, size: [3, 5], structure: zero-sum", "law: uniform, size: [50, 60], structure: common", "law: uniform, size: [4]"} {
		for _, learner := range []string{"{type: hedge, step: 0.3}", "{type: exp3, step: 0.05}"} {
			e := spectest.LoadExperiment(t, fmt.Sprintf("game: {type: finite, payoffs: {%s}}", payoffs), "learner="+learner, "rounds=30", "replicates=5", "seed=7")
			random, actual := e.Game.(*finite.Random), spectest.Run(t, e).Replicates
			e.Game = random.DrawTable(7, 3)
			expected := spectest.Run(t, e).Replicates[3]
			for k, x := range expected.Profile {
				if math.Abs(actual[3].Profile[k]-x) > 1e-12 || math.Abs(actual[3].Trace.Last()[0]-expected.Trace.Last()[0]) > 1e-12 || actual[3].Profile[k] == actual[2].Profile[k] {
					t.Fatalf("%s, %s: the fourth replicate ends at %v, and in its table at %v", payoffs, learner, actual[3].Profile, expected.Profile)
				}
			}
		}
	}
}

func TestRandomPayoffsFollowTheirLaw(t *testing.T) {
	table := spectest.Open(t, "game: {type: finite, payoffs: {law: uniform, low: 2, high: 8, size: [60, 60], every: once}}").Game.(*finite.Table)
	var mean, variance, covariance float64
	for profile, x := range table.Payoffs[0] {
		mean, variance, covariance = mean+x/3600, variance+(x-5)*(x-5)/3600, covariance+(x-5)*(table.Payoffs[1][profile]-5)/3600
	}
	if math.Abs(mean-5) > 0.1 || math.Abs(variance-3) > 0.2 || math.Abs(covariance) > 0.2 {
		t.Errorf("the mean is %v, the variance %v and the covariance %v; expected 5, 3 and 0", mean, variance, covariance)
	}
}

func TestMetricsAreMeansOverTheOutcomes(t *testing.T) {
	doc, result := spectest.OpenAndRun(t, `
game:
  type: finite
  players: [row, the column]
  actions: [[stag, hare], [stag, hare]]
  payoffs: [[[4, 0], [3, 3]], [[4, 3], [0, 3]]]
  metrics: {share: stag, both: row_stag * the_column_stag, index: row, inequality: abs(payoff_row - payoff_the_column)}
start: [[0.2, 0.8], [0.7, 0.3]]
learner: fixed
rounds: 1`)
	for name, expected := range map[string]float64{"share": 0.45, "both": 0.14, "index": 0.8, "inequality": 3 * (0.06 + 0.56)} {
		if actual, _ := result.Final(name); math.Abs(actual.Mean-expected) > 1e-14 {
			t.Errorf("%s is %v, expected %v", name, actual.Mean, expected)
		}
	}
	solution, err := doc.Solve(t.Context(), solve.Options{Concept: solve.Correlated})
	if err != nil || math.Abs(solution.Metrics["both"]-1) > 1e-9 {
		t.Errorf("the best correlated equilibrium has %v, %v", solution, err)
	}
	spectest.AssertInputError(t, spectest.TryRun(t, spectest.WriteInput(t, "game: {type: finite, actions: [up, down], payoffs: [[1, 0], [0, 1]], metrics: {x: dwon}}")), `did you mean "down"`)
}
