package learn_test

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/testutil/spectest"
)

func TestReweightingMattersOnlyWhenLossDependsOnPlay(t *testing.T) {
	const constant = "feedback.loss=[0.1, 0.9]"
	spectest.AssertFinalAtMost(t, "ROGD, loss that depends on play", spectest.LoadAndRun(t, "reweighting"), "distance", 1e-4)
	spectest.AssertFinalAtMost(t, "ROGD, constant loss", spectest.LoadAndRun(t, "reweighting", constant), "distance", 1e-4)
	spectest.AssertFinalAtMost(t, "OGD, constant loss", spectest.LoadAndRun(t, "reweighting", "learner=ogd", constant), "distance", 0.01)
	unweighted := spectest.LoadAndRun(t, "reweighting", "learner=ogd")
	if nearest := slices.Min(spectest.CollectFinalValues(unweighted, "distance")); nearest < 0.9 || !strings.Contains(unweighted.Advice, "rogd") {
		t.Errorf("OGD under loss that depends on play came within %v, and ended %s: %s", nearest, unweighted.Status, unweighted.Advice)
	}
}

func TestDefaultStepsAreScaleInvariant(t *testing.T) {
	for _, learner := range []string{"ogd", "rogd", "erogd", "{type: rogd, projection: eager}", "mirror-descent", "optimistic", "anchored", "extragradient"} {
		for _, reward := range []string{"q * (1 - c - sum(q))", "1e6 * q * (1 - c - sum(q)) + 1000", "1e-9 * q * (1 - c - sum(q))"} {
			for _, upperBound := range []string{"1", "100"} {
				r := spectest.LoadAndRun(t, spectest.ThreeFirms, "learner="+learner, "game.players.0.reward="+reward, "game.params.most="+upperBound, "feedback.loss=[0.2, 0.5, 0.7]", "rounds=20000")
				spectest.AssertFinalAtMost(t, learner+", "+reward+", up to "+upperBound, r, "distance", 1e-6)
			}
		}
	}
}

func TestEveryKindOfFeedbackLeadsToTheEquilibrium(t *testing.T) {
	for feedback, limit := range map[string]float64{
		"{loss: {rate: 0.6, shared: 1}}": 1e-8, "{loss: {rate: 0.6, shared: 0.5, burst: 30}}": 1e-8, "{loss: 0.3 + q / 2}": 1e-8,
		"{loss: 0.5 + 0.4 * sin(t / 50)}": 1e-8, "{delay: 10, loss: 0.3}": 1e-6, "{delay: {law: geometric, mean: 8, limit: 12}}": 1e-6,
		"{delay: {law: poisson, mean: [1, 5, 9]}}": 1e-6, "{noise: 0.1}": 0.01, "{noise: {law: uniform, sd: 0.1}}": 0.01,
		"{noise: {law: student-t, sd: 0.1}, loss: 0.5, delay: 3}": 0.02,
	} {
		spectest.AssertFinalAtMost(t, feedback, spectest.LoadAndRun(t, spectest.ThreeFirms, "learner=rogd", "feedback="+feedback, "rounds=30000", "replicates=4"), "distance", limit)
	}
}

func TestPayoffFeedbackFindsTheEquilibriumInAnyUnits(t *testing.T) {
	for _, form := range []string{"%s", "1e6 * (%s)", "1e-5 * (%s)", "%s + 1000"} {
		var settings []string
		for i, action := range []string{"a", "b", "c"} {
			settings = append(settings, fmt.Sprintf("game.players.%d.cost="+form, i, "a*b*c + "+action+"^2"))
		}
		spectest.AssertFinalAtMost(t, form, spectest.LoadAndRun(t, "three-players", append(settings, "replicates=8")...), "distance", 0.01)
	}
}

func TestPayoffFeedbackFindsSinglePlayerOptimum(t *testing.T) {
	for _, problem := range []struct {
		cost            string
		low, high, best float64
	}{
		{"exp(x) - 2*x", -5, 10, math.Ln2}, {"max(10 * (x - 300), 300 - x)", 100, 900, 300}, {"x^2", 100, 900, 100},
		{"-sqrt(x)", 100, 900, 900}, {"(x - 123)^4", 100, 900, 123}, {"x + 1e-4 / x", 1e-4, 1, 0.01},
	} {
		text := fmt.Sprintf("{game: {players: [{actions: {x: [%v, %v]}, cost: %q}]}, reference: %v}", problem.low, problem.high, problem.cost, problem.best)
		r := spectest.LoadAndRun(t, text, "feedback={kind: payoff, loss: 0.3}", "learner=one-point", "rounds=200000", "replicates=8")
		spectest.AssertFinalAtMost(t, problem.cost, r, "distance", 0.002*(problem.high-problem.low))
	}
}

func TestPayoffFeedbackHandlesWideRangesAndBudgets(t *testing.T) {
	payoffSettings := []string{"feedback={kind: payoff, loss: 0.3}", "learner=one-point", "rounds=200000", "replicates=8"}
	spectest.AssertFinalAtMost(t, "Cournot", spectest.LoadAndRun(t, spectest.ThreeFirms, append(payoffSettings, "game.params.most=100")...), "distance", 0.01)
	equilibrium, err := json.Marshal(spectest.LoadAndRun(t, "kelly", "until=1e-10").Profile)
	if err != nil {
		t.Fatal(err)
	}
	payoffSettings = append(payoffSettings, "reference="+string(equilibrium), "game.players.0.actions.bid.range=[0, 100 * budget]")
	spectest.AssertFinalAtMost(t, "Kelly", spectest.LoadAndRun(t, "kelly", payoffSettings...), "distance", 0.05)
}

func TestPayoffOnlyLearnersConvergeAtExpectedRates(t *testing.T) {
	for settings, maxSlope := range map[string]float64{
		"learner=one-point": -0.8, "learner=two-point": -0.9, "learner=one-point learner.sampling=gaussian": -0.8,
		"learner=one-point feedback.noise=0.1": -0.45, "learner=two-point feedback.noise=0.1": -0.45,
	} {
		r := spectest.LoadAndRun(t, spectest.ThreeFirms, append(strings.Fields(settings), "feedback.kind=payoff", "rounds=100000", "replicates=50")...)
		meanSquare := func(round int) (sum float64) {
			for _, replicate := range r.Replicates {
				distance := replicate.Trace.Row(slices.Index(replicate.Trace.Rounds, round))[slices.Index(r.Metrics, "distance")]
				sum += distance * distance
			}
			return sum
		}
		slope := math.Log10(meanSquare(100_000)/meanSquare(1000)) / 2
		if t.Logf("%s: %.2f", settings, slope); !(slope <= maxSlope) {
			t.Errorf("%s: the slope is %.2f, expected %v or steeper", settings, slope, maxSlope)
		}
	}
}

// With a fixed width the textbook rule finds the optimum of the smoothed cost, ln 2 - σ²/2.
func TestAFixedWidthSmoothsTheGame(t *testing.T) {
	r := spectest.LoadAndRun(t, `{game: {players: [{actions: {x: [-3, 3]}, cost: exp(x) - 2*x}]}, feedback: payoff, rounds: 200000, replicates: 16}`,
		"learner={type: one-point, sampling: gaussian, width: 0.5, step: {initial: 0.5, decay: 1}, baseline: false, feasible: false}",
		fmt.Sprint("reference=", math.Ln2-0.125))
	spectest.AssertFinalAtMost(t, "the textbook rule", r, "distance", 0.02)
}

func TestLearnersConvergeInMerelyMonotoneGames(t *testing.T) {
	if r := spectest.LoadAndRun(t, "bilinear", "learner=ogd"); r.Status != certify.Cycling || !strings.Contains(r.Advice, "optimistic") {
		t.Errorf("OGD ended %s: %s", r.Status, r.Advice)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, loss := range []string{"0.5", "0.9", "[0.1, 0.9]"} {
		settings := []string{"feedback.loss=" + loss, "rounds=200000", "replicates=8"}
		for _, learner := range []string{"optimistic", "anchored"} {
			spectest.AssertFinalAtMost(t, learner+" at "+loss, spectest.LoadAndRun(t, "bilinear", append(settings, "learner="+learner, "until=1e-9")...), "distance", 1e-8)
		}
		spectest.AssertFinalAtMost(t, "extragradient at "+loss, spectest.LoadAndRun(t, "bilinear", append(settings, "learner=extragradient", "until=1e-4")...), "distance", 1e-3)
		var matrix [10][10]float64
		for i := range 100 {
			matrix[i/10][i%10] = rng.NormFloat64()
		}
		text, _ := json.Marshal(map[string]any{"game": map[string]any{"type": "finite", "payoffs": matrix}})
		spectest.AssertFinalAtMost(t, "10×10 at "+loss, spectest.LoadAndRun(t, string(text), append(settings, "learner=optimistic", "until=1e-4")...), "gap", 1e-4)
	}
}

func TestTikhonovConvergesToTheMinimumNorm(t *testing.T) {
	const line = `
game:
  players:
    - {actions: {x: [-2, 3]}, cost: (x + 2*y - 1)^2}
    - {actions: {y: [-9, 4]}, cost: (x + 2*y - 1)^2}
start: [3, -1]
reference: [0.2, 0.4]
feedback: {loss: [0.2, 0.7]}
rounds: 50000
`
	spectest.AssertFinalAtMost(t, "by default", spectest.LoadAndRun(t, line, "learner=tikhonov"), "distance", 0.002)
	spectest.AssertFinalAtMost(t, "with a step", spectest.LoadAndRun(t, line, "learner={type: tikhonov, step: {initial: 0.1, decay: 0.5}}"), "distance", 0.02)
	spectest.AssertFinalAtMost(t, "on payoffs", spectest.LoadAndRun(t, line, "learner={type: one-point, gradient: tikhonov}", "feedback.kind=payoff"), "distance", 0.1)
}

func TestMirrorDescentOnASimplexIsMultiplicativeWeights(t *testing.T) {
	r := spectest.LoadAndRun(t, `{game: {params: {v: [1, 2, 4]}, players: [{actions: {x: {size: 3, total: 1}}, reward: total(v * x)}]}}`,
		"learner={type: mirror-descent, step: 0.1}", "rounds=10")
	normaliser := math.Exp(1) + math.Exp(2) + math.Exp(4)
	for k, value := range []float64{1, 2, 4} {
		if actual, expected := r.Profile[0][k], math.Exp(value)/normaliser; math.Abs(actual-expected) > 1e-12 {
			t.Errorf("share %d is %v, expected %v", k, actual, expected)
		}
	}
}

// Under the cap each firm has 1 - c - Σq - q = price, so the price is 0.8 - 4 cap / 3.
func TestPlayersLearnThePriceOfASharedCap(t *testing.T) {
	const limit, price = 0.45, 0.8 - 4*0.45/3
	capped := []string{fmt.Sprintf("game.constraints=[sum(q) <= %v, sum(q) >= 0.1]", limit), "reference=[0.25, 0.15, 0.05]", "feedback.loss=0.4"}
	for settings, tolerance := range map[string]float64{
		"until=1e-10": 1e-8, "learner=rogd until=1e-10": 1e-8, "learner=optimistic feedback.delay=5 until=1e-10": 1e-8,
		"feedback.kind=payoff rounds=2000000": 0.02,
	} {
		r := spectest.LoadAndRun(t, spectest.ThreeFirms, append(capped, strings.Fields(settings)...)...)
		spectest.AssertFinalAtMost(t, settings, r, "distance", tolerance)
		spectest.AssertFinalAtMost(t, settings, r, "violation", tolerance)
		if math.Abs(r.Prices[0]-price) > tolerance || r.Prices[1] > tolerance {
			t.Errorf("%s: the prices are %v, expected %v and 0", settings, r.Prices, price)
		}
	}
}

func TestFailedRunsGetExpectedStatusAndAdvice(t *testing.T) {
	for _, c := range []struct {
		input, settings string
		status          certify.Status
		advice          string
	}{
		{spectest.ThreeFirms, "learner=rogd", certify.Converged, ""},
		{spectest.ThreeFirms, "learner=rogd feedback.noise=0.1 replicates=9", certify.Improving, ""},
		{spectest.ThreeFirms, "learner=rogd feedback.noise=0.1 until=1e-9", certify.Improving, "given up"},
		{spectest.ThreeFirms, "learner=rogd learner.step=1e-4", certify.Improving, ""},
		{spectest.ThreeFirms, "learner=rogd learner.step=0.05 feedback.noise=0.02", certify.Stalled, "constant step"},
		{spectest.ThreeFirms, "learner=rogd learner.step.initial=0.01 learner.step.decay=2", certify.Stalled, "decay"},
		{spectest.ThreeFirms, "learner=rogd learner.step=1.5", certify.Cycling, "too large"},
		{spectest.ThreeFirms, "learner=rogd feedback.loss=[0,0,1]", certify.Stalled, "never gets"},
		{spectest.ThreeFirms, "game.constraints=[sum(q)<=-1]", certify.Diverged, "impossible"},
		{"bilinear", "learner=ogd", certify.Cycling, "optimistic"},
		{"bilinear", "learner=ogd feedback.loss=0 start=0.01 learner.step.initial=0.5 learner.step.decay=0.6", certify.Cycling, "optimistic"},
		{"bilinear", "learner=ogd learner.step=0.01 start=0.1", certify.Cycling, "optimistic"},
		{"bilinear", "learner=mirror-descent", certify.Cycling, "optimistic"},
		{`{game: {players: [{actions: {x: [-1, 1]}, cost: (x - sin(t / 100))^2}]}}`, "learner=rogd learner.step.initial=0.5 learner.step.decay=0.8", "", "changes from round to round"},
	} {
		for seed := range 5 {
			r := spectest.LoadAndRun(t, c.input, append(strings.Fields(c.settings), fmt.Sprint("seed=", seed))...)
			if c.status != "" && r.Status != c.status || !strings.Contains(r.Advice, c.advice) || c.advice == "" && r.Advice != "" {
				t.Errorf("%s, seed %d: %s (%s. %s), expected %s with advice on %q", c.settings, seed, r.Status, r.Reason, r.Advice, c.status, c.advice)
			}
		}
	}
}

// The optimum equalises worth - 2x at 5.9. A last component that starts at 0 must leave the boundary.
func TestPayoffFeedbackLeavesTheBoundaryOfABudget(t *testing.T) {
	const budgetGame = `{game: {params: {worth: [7, 6.7, 6]}, players: [{actions: {x: {size: 3, total: [0, 1]}}, reward: total(worth * x - x^2)}]},
  start: [[0.5, 0.5, 0]], reference: [[0.55, 0.4, 0.05]], feedback: payoff, rounds: 20000, replicates: 8}`
	for _, learner := range []string{"one-point", "two-point"} {
		spectest.AssertFinalAtMost(t, learner, spectest.LoadAndRun(t, budgetGame, "learner="+learner), "distance", 0.01)
	}
}

func TestPayoffFeedbackHandlesDelay(t *testing.T) {
	for _, delay := range []string{"10", "100", "{law: geometric, mean: 20}"} {
		r := spectest.LoadAndRun(t, spectest.ThreeFirms, "feedback={kind: payoff, noise: 0.01}", "feedback.delay="+delay, "rounds=20000", "replicates=16")
		spectest.AssertFinalAtMost(t, "a delay of "+delay, r, "distance", 0.05)
	}
}

// Two roads take 10 + x/100 and 20 + x/200 minutes, which 3,000 trips make equal at a total of 80,000. A pair that
// accounted for its own effect on them would choose the optimum, 78,333.
func TestPayoffFeedbackReachesWardropEquilibrium(t *testing.T) {
	const twoRoadGame = `{game: {type: routing, network: "1 2 1000 1 10 1 1\n1 2 2000 1 20 0.5 1\n", trips: "Origin 1\n2 : 3000\n"}}`
	for _, learner := range []string{"one-point", "two-point"} {
		r := spectest.LoadAndRun(t, twoRoadGame, "feedback={kind: payoff, loss: 0.3}", "learner="+learner, "rounds=2000")
		if cost := spectest.CollectFinalValues(r, "total_cost")[0]; math.Abs(cost-80_000) > 20 {
			t.Errorf("%s: the total cost is %v", learner, cost)
		}
	}
}

func TestAveragedNoiseIsRarelyDiagnosedAsStalled(t *testing.T) {
	for settings, expected := range map[string]certify.Status{
		"feedback.noise=0.1 rounds=2000": certify.Improving, "feedback.noise=0.1 feedback.kind=payoff": certify.Improving,
		"feedback.noise=0.02 learner=rogd learner.step=0.05": certify.Stalled,
	} {
		r, matchCount := spectest.LoadAndRun(t, spectest.ThreeFirms, append(strings.Fields(settings), "replicates=100")...), 0
		for _, replicate := range r.Replicates {
			if replicate.Trend.Status == expected {
				matchCount++
			}
		}
		if matchCount < 88 {
			t.Errorf("%s: only %d of 100 replicates are %s", settings, matchCount, expected)
		}
	}
}

func TestAShortValueOfFeedbackKeepsTheRestOfTheLongForm(t *testing.T) {
	const long = "feedback={loss: {rate: 0.5, burst: 20}, delay: {law: geometric, mean: 3}, noise: {law: uniform, sd: 1}}"
	short := spectest.LoadExperiment(t, spectest.ThreeFirms, long, "feedback.loss=0.8", "feedback.delay=5", "feedback.noise=0.1").Feedback
	if longForm := spectest.LoadExperiment(t, spectest.ThreeFirms, long, "feedback.loss.rate=0.8", "feedback.delay.mean=5", "feedback.noise.sd=0.1").Feedback; !reflect.DeepEqual(short, longForm) {
		t.Errorf("got %+v, expected %+v", short, longForm)
	}
	if replaced := spectest.LoadExperiment(t, spectest.ThreeFirms, long, "feedback.loss={rate: 0.8}").Feedback; replaced.Loss.Burst != 0 {
		t.Errorf("a mapping left bursts of %v", replaced.Loss.Burst)
	}
}
