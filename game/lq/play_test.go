package lq_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/rundata"
	"example.com/settle.git/solve"
)

// runExample runs an example with overrides, given as alternating paths and values.
func runExample(t *testing.T, example string, settings ...string) (*spec.Document, *settle.Result, error) {
	t.Helper()
	var joined []string
	for pair := range slices.Chunk(settings, 2) {
		joined = append(joined, pair[0]+"="+pair[1])
	}
	doc := spectest.Open(t, example, joined...)
	result, err := settle.Run(t.Context(), spectest.ReadExperiment(t, doc))
	return doc, result, err
}

func TestEveryStepReachesTheEquilibriumUnderLossAndDelay(t *testing.T) {
	for _, example := range []string{"lqr", "lq-potential"} {
		for _, learner := range []string{"policy-gradient", "natural-policy-gradient", "{type: natural-policy-gradient, metric: gauss-newton}"} {
			for _, feedback := range []string{"{}", "{loss: 0.5, delay: 3}"} {
				doc, result, err := runExample(t, example, "learner", learner, "feedback", feedback, "until", "1e-13")
				if err != nil {
					t.Fatal(err)
				}
				expected, err := doc.Solve(t.Context(), solve.Options{})
				if err != nil || result.Status != certify.Converged || !floats.EqualApprox(slices.Concat(result.Profile...), slices.Concat(expected.Profile...), 1e-6) {
					t.Errorf("%s, %s, %s: %s, at %v; %v", example, learner, feedback, result.Reason, result.Profile, err)
				}
			}
		}
	}
}

// With a = b = q = r = 1 and the gain 1, the cost P is 2, and policy iteration gives P / (1 + P).
func TestAGaussNewtonStepIsPolicyIteration(t *testing.T) {
	_, result, err := runExample(t, "lqr", "game", "{type: lq, A: 1, B: [1], Q: [1], R: [1]}", "start", "1", "rounds", "1",
		"learner", "{type: natural-policy-gradient, metric: gauss-newton}")
	if err != nil || math.Abs(result.Profile[0][0]-2.0/3) > 1e-15 {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestNoisyGradientsAndRolloutsAloneCloseTheGap(t *testing.T) {
	for _, example := range []string{"lqr", "lq-potential"} {
		for _, feedback := range []string{"{noise: 1, loss: 0.3}", "{kind: payoff, loss: 0.3}"} {
			_, result, err := runExample(t, example, "feedback", feedback, "rounds", "10000", "replicates", "8")
			if err != nil {
				t.Fatal(err)
			}
			if gap, _ := result.Final("gap"); !(gap.Mean < 0.01) {
				t.Errorf("%s, %s: the gap is %v; %s", example, feedback, gap, result.Reason)
			}
		}
	}
}

func TestRepelledPlayDivergesWithAReason(t *testing.T) {
	_, result, err := runExample(t, "lq-repelled")
	if err != nil {
		t.Fatal(err)
	}
	if result.Status != certify.Diverged || result.Rounds != 557 || !strings.Contains(result.Reason, "do not stabilise") || !strings.Contains(result.Advice, "repelled") {
		t.Errorf("%s in round %d: %s. %s", result.Status, result.Rounds, result.Reason, result.Advice)
	}
	if floats.HasNaN(slices.Concat(result.Replicates[0].Trace.Values, result.Path.Values, []float64{result.PayoffStats[0].Payoff})) {
		t.Error("a NaN was carried into the result")
	}
}

func TestAReplicateThatDivergesDisturbsNoOther(t *testing.T) {
	const threeStates = "{type: lq, A: [[1, 0.5, 0], [0, 1, 0.5], [0, 0, 0.5]], B: [[0, 0, 1]], Q: [[[1, 0, 0], [0, 1, 0], [0, 0, 1]]], R: [1]}"
	settings := []string{"game", threeStates, "learner", "{type: policy-gradient, step: 0.001}", "feedback.noise", "100", "rounds", "200", "replicates"}
	_, smallRun, _ := runExample(t, "lqr", append(slices.Clip(settings), "2")...)
	_, largeRun, err := runExample(t, "lqr", append(settings, "40")...)
	if err != nil {
		t.Fatal(err)
	}
	if survivors := slices.DeleteFunc(slices.Clone(largeRun.Replicates), func(r rundata.Replicate) bool { return r.Failure != "" }); len(survivors)%40 == 0 {
		t.Errorf("%d of 40 replicates lasted, so there is nothing to compare", len(survivors))
	}
	for i, alone := range smallRun.Replicates {
		if beside := largeRun.Replicates[i]; !reflect.DeepEqual(alone.Trace, beside.Trace) || alone.PayoffStats[0].Payoff != beside.PayoffStats[0].Payoff {
			t.Errorf("replicate %d depends on its batch", i)
		}
	}
}

func TestUnstableStartIsRejected(t *testing.T) {
	if _, _, err := runExample(t, "lq-three", "start", "1"); err == nil || !strings.Contains(err.Error(), "start: the gains do not stabilise the system: the closed loop has the spectral radius 3,") {
		t.Errorf("got %v", err)
	}
}

// The gain is that of QuantEcon's lecture "Markov Perfect Equilibrium".
func TestTheDuopolyReachesThePublishedGains(t *testing.T) {
	expected := []float64{-0.668466, 0.295125, 0.075847, -0.668466, 0.075847, 0.295125}
	doc, result, err := runExample(t, "lq-duopoly")
	if err != nil {
		t.Fatal(err)
	}
	solution, err := doc.Solve(t.Context(), solve.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, profile := range map[string][][]float64{"run": result.Profile, "solve": solution.Profile} {
		if floats.Distance(slices.Concat(profile...), expected, math.Inf(1)) > 1e-6 {
			t.Errorf("%s: the gains are %v, expected %v", name, profile, expected)
		}
	}
}

// With a = q = 1, both inputs of weight 1, and the cost u² - 4w², the value solves P = 1 + P / (1 + 3P/4), so it is
// (3 + √57) / 6. The closed loop is f = 1 / (1 + 3P/4), and the gains are Pf and -Pf/4.
func TestAScalarZeroSumGameReachesItsSaddlePoint(t *testing.T) {
	value := (3 + math.Sqrt(57)) / 6
	gain := value / (1 + 0.75*value)
	_, result, err := runExample(t, "lq-zero-sum", "game.A", "1", "game.B", "[1, 1]", "game.Q", "[1, -1]", "until", "1e-14")
	if err != nil || !floats.EqualApprox(slices.Concat(result.Profile...), []float64{gain, -gain / 4}, 1e-6) {
		t.Errorf("the gains are %v, expected %v and %v; %v", result.Profile, gain, -gain/4, err)
	}
}
