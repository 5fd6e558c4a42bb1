package learn_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/bandit"
	"example.com/settle.git/learn/gradient"
)

var runsAllModes = flag.Bool("all-modes", false, "run the slow modes of TestDefaultLearnersConvergeOnGameCollections too, with three seeds")

type collectionGame struct {
	Name        string         `json:"name"`
	Experiment  jsontext.Value `json:"experiment"`
	Equilibrium [][]float64    `json:"equilibrium"`
	Scale       float64        `json:"scale"`
	Noise       float64        `json:"noise"`
}

func readGameCollection(t *testing.T, name string) (games []collectionGame) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".json")
	if err == nil {
		err = json.Unmarshal(data, &games)
	}
	if err != nil {
		t.Fatal(err)
	}
	return games
}

func computeMaxError(profile, expected [][]float64) (maxError float64) {
	for i, action := range expected {
		for k, x := range action {
			maxError = max(maxError, math.Abs(profile[i][k]-x))
		}
	}
	return maxError
}

func computeMedian(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func TestDefaultLearnersConvergeOnGameCollections(t *testing.T) {
	const payoff, orthogonal = "feedback.kind=payoff rounds=100000", "learner=one-point learner.sampling=orthogonal"
	seedCount := 1
	if *runsAllModes {
		seedCount = 3
	}
	for _, mode := range []struct {
		name, settings string
		threshold      float64
		minCounts      [2]int // for the two collections
		isSlow         bool
	}{
		{"exact", "", 1e-3, [2]int{26, 26}, false},
		{"lossy", "feedback.loss=0.5 feedback.delay=5", 1e-3, [2]int{26, 25}, false},
		{"orthogonal", orthogonal, 1e-5, [2]int{20, 20}, false},
		{"orthogonal with loss", orthogonal + " feedback.loss=0.3", 1e-3, [2]int{20, 13}, false},
		{"payoff", payoff, 1e-2, [2]int{23, 20}, true},
		{"noisy", payoff, 5e-2, [2]int{24, 20}, true},
	} {
		for i, collection := range []string{"tuning-games", "held-out-games"} {
			if mode.isSlow && !*runsAllModes {
				continue
			}
			var medians []float64
			var missed []string
			for _, g := range readGameCollection(t, collection) {
				settings := strings.Fields(mode.settings)
				if mode.name == "noisy" {
					settings = append(settings, fmt.Sprint("feedback.noise=", g.Noise))
				}
				var relativeErrors []float64
				for seed := range seedCount {
					result := spectest.LoadAndRun(t, string(g.Experiment), append(settings, fmt.Sprint("seed=", seed+1))...)
					relativeErrors = append(relativeErrors, computeMaxError(result.Profile, g.Equilibrium)/g.Scale)
				}
				if medians = append(medians, computeMedian(relativeErrors)); !(computeMedian(relativeErrors) <= mode.threshold) {
					missed = append(missed, g.Name)
				}
			}
			count := len(medians) - len(missed)
			t.Logf("%s, %s: %d of %d, median relative error %.1e", collection, mode.name, count, len(medians), computeMedian(medians))
			if count < mode.minCounts[i] {
				t.Errorf("%s, %s: %v are beyond %g; expected at least %d within it", collection, mode.name, missed, mode.threshold, mode.minCounts[i])
			}
		}
	}
}

func formatSinglePlayer(reward string, low, high float64) string {
	return fmt.Sprintf("game: {players: [{actions: {x: [%g, %g]}, reward: %q}]}", low, high, reward)
}

func formatContest(share string) string {
	return fmt.Sprintf(`game: {players: [{name: a, actions: {x: [0, 100]}, reward: "100 * %s - 10*x"}, {name: b, actions: {y: [0, 100]}, reward: "400 * %s - 20*y"}]}`,
		fmt.Sprintf(share, "x"), fmt.Sprintf(share, "y"))
}

func TestDefaultsRecoverFromPolesAndScale(t *testing.T) {
	contestEquilibrium := [][]float64{{20.0 / 9}, {40.0 / 9}}
	for input, expected := range map[string][][]float64{
		formatSinglePlayer("log(x) - x", 0, 10):                                                    {{1}},
		formatSinglePlayer("log(x) - x", 0, 1e6):                                                   {{1}},
		formatSinglePlayer("log(x - 1) + 9 * log(5 - x)", 1, 5):                                    {{1.4}},
		formatSinglePlayer("-x - 4 / x", 0, 50):                                                    {{2}},
		formatSinglePlayer("20 * x - exp(x)", 0, 100):                                              {{math.Log(20)}},
		formatSinglePlayer("-(x - 2)^4", 0, 1e5):                                                   {{2}},
		formatContest("%s / (x + y)"):                                                              contestEquilibrium,
		formatContest("%s / (x + y + 1e-12)"):                                                      contestEquilibrium,
		formatContest("where(x + y > 0, %s / (x + y), 0)"):                                         contestEquilibrium,
		`game: {players: [{count: 2, actions: {q: [0, 1e6]}, reward: q * (1 - sum(q))}]}`:          {{1.0 / 3}, {1.0 / 3}},
		`game: {players: [{count: 2, actions: {q: [0, 100]}, reward: q * 100 / sum(q) - 10 * q}]}`: {{2.5}, {2.5}},
	} {
		for settings, tolerance := range map[string]float64{
			"": 1e-6, "learner=optimistic": 1e-6, "feedback.loss=0.5 feedback.delay=5": 1e-3, "feedback.kind=payoff rounds=30000": 0.03,
		} {
			result := spectest.LoadAndRun(t, input, strings.Fields(settings)...)
			if !(computeMaxError(result.Profile, expected) <= tolerance*expected[0][0]) {
				t.Errorf("%s with %q ends at %v, expected %v", input, settings, result.Profile, expected)
			}
		}
	}
}

func TestPlayBacksOffFromASingularBound(t *testing.T) {
	input := formatSinglePlayer("log(x) - x", 0, 10)
	for _, learner := range []string{
		"rogd", "optimistic", "extragradient", "mirror-descent", "one-point", "two-point", "{type: rogd, step: {initial: 6, decay: 0.7}}",
	} {
		for _, start := range []string{"0", "centre"} {
			if x := spectest.LoadAndRun(t, input, "learner="+learner, "start="+start).Profile[0][0]; math.Abs(x-1) > 0.01 {
				t.Errorf("%s from %s ends at %v, expected 1", learner, start, x)
			}
		}
	}
	if x := spectest.LoadAndRun(t, formatSinglePlayer("log(x) - x", 0, 1e6), "start=0").Profile[0][0]; math.Abs(x-1) > 1e-6 {
		t.Errorf("the optimum is nearer to the bound than the first point played, and play ends at %v, expected 1", x)
	}
	// At the origin the rewards are 0 and their gradients are NaN. The equilibrium is 0.3^2.5 for both.
	const partnership = `{game: {players: [{actions: {x: [0, 1]}, reward: x^0.3 * y^0.3 - x}, {actions: {y: [0, 1]}, reward: x^0.3 * y^0.3 - y}]}, start: 0}`
	for _, kind := range []string{"full", "payoff"} {
		if x := spectest.LoadAndRun(t, partnership, "feedback.kind="+kind).Profile[0][0]; math.Abs(x-math.Pow(0.3, 2.5)) > 0.005 {
			t.Errorf("with %s feedback the partnership ends at %v, expected 0.0493", kind, x)
		}
	}
	if x := spectest.LoadAndRun(t, formatSinglePlayer("-sqrt(x)", 0, 10)).Profile[0][0]; x > 1e-10 {
		t.Errorf("the optimum is on the singular bound, and play ends at %v", x)
	}
}

func TestUndefinedRewardInsideTheSetIsAnError(t *testing.T) {
	e := spectest.LoadExperiment(t, formatSinglePlayer("sqrt(x) - x", -10, 4), "start=-10")
	if _, err := settle.Run(t.Context(), e); err == nil || !strings.Contains(err.Error(), "NaN") {
		t.Errorf("got %v, expected an error that names the NaN", err)
	}
}

func TestTheDefaultLearnerFollowsTheSpectrum(t *testing.T) {
	games := map[string]string{}
	for _, g := range readGameCollection(t, "tuning-games") {
		games[g.Name] = string(g.Experiment)
	}
	eagerROGD := gradient.OGD{Reweight: gradient.KnownReception, Eager: true}
	for _, c := range []struct {
		game, setting string
		expected      learn.Rule
	}{
		{"weakly-damped-rotation", "feedback.delay=5", gradient.Optimistic{}},
		{"weakly-damped-rotation", "feedback.kind=payoff", bandit.Estimator{Learner: gradient.Optimistic{Anchored: true}}},
		{"zero-sum-on-simplices", "learner=one-point", bandit.Estimator{Learner: gradient.Optimistic{Anchored: true}}},
		{"hotelling-prices", "feedback.kind=payoff", bandit.Estimator{Learner: eagerROGD}},
		{"tullock-unequal-prizes", "feedback.delay=5", gradient.OGD{Reweight: gradient.KnownReception}},
		{"rotated-ill-conditioned-quadratic", "feedback.delay=5", gradient.OGD{Reweight: gradient.KnownReception, Momentum: true}},
	} {
		if rule := spectest.LoadExperiment(t, games[c.game], c.setting).Learners[0]; rule != c.expected {
			t.Errorf("%s with %s gets %+v, expected %+v", c.game, c.setting, rule, c.expected)
		}
	}
}

func TestOptimisticPlayConvergesWithUnequalResponseTimes(t *testing.T) {
	const offCentre = `{game: {players: [{actions: {x: [-1, 1]}, reward: (x - 0.3) * (y + 0.4)}, {actions: {y: [-1, 1]}, cost: (x - 0.3) * (y + 0.4)}]},
  reference: [0.3, -0.4], rounds: 50000, replicates: 4}`
	for _, channel := range []string{"{loss: [0.1, 0.9]}", "{delay: [0, 10]}", "{delay: 30}", "{loss: {rate: 0.5, burst: 20}}"} {
		spectest.AssertFinalAtMost(t, channel, spectest.LoadAndRun(t, offCentre, "feedback="+channel), "distance", 1e-3)
	}
}

func TestAPayoffLearnerImpliesPayoffFeedback(t *testing.T) {
	e := spectest.LoadExperiment(t, spectest.ThreeFirms, "learner=two-point")
	fromLibrary, err := settle.Experiment{Game: e.Game, Learners: e.Learners}.WithDefaults()
	if err != nil || e.Feedback.Kind != feedback.Payoff || fromLibrary.Feedback.Kind != feedback.Payoff {
		t.Errorf("a file gives %q, and Go gives %q with error %v", e.Feedback.Kind, fromLibrary.Feedback.Kind, err)
	}
}

// The rewards are quadratic, so the estimate of one block is the exact gradient 1 - c - 4q at q = 0.5.
func TestOrthogonalSamplingCancelsTheOtherPlayers(t *testing.T) {
	const learner = "learner={type: one-point, sampling: orthogonal, gradient: rogd, step: 0.1, width: 0.05}"
	for channel, blockLength := range map[string]int{"{}": 8, "{delay: 5}": 16} {
		result := spectest.LoadAndRun(t, spectest.ThreeFirms, learner, "feedback="+channel, fmt.Sprint("rounds=", blockLength))
		if expected := [][]float64{{0.39}, {0.38}, {0.37}}; computeMaxError(result.Profile, expected) > 1e-12 {
			t.Errorf("with feedback %s, one block leads to %v, expected %v", channel, result.Profile, expected)
		}
	}
	for channel, tolerance := range map[string]float64{"{loss: 0.3, delay: {law: geometric, mean: 4}}": 1e-6, "{noise: 0.01}": 0.02} {
		result := spectest.LoadAndRun(t, spectest.ThreeFirms, "learner={type: one-point, sampling: orthogonal}", "feedback="+channel, "replicates=8", "rounds=20000")
		spectest.AssertFinalAtMost(t, channel, result, "distance", tolerance)
	}
}
