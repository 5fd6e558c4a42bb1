package hmarl_test

import (
	"math"
	"strings"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/settletest"
)

func loadExperiment(t *testing.T, format string, args ...any) settle.Experiment {
	t.Helper()
	e := spectest.ReadExperiment(t, spectest.Load(t, format, args...))
	e.Threads = 1
	return e
}

func runExperiment(t *testing.T, format string, args ...any) *settle.Result {
	t.Helper()
	return spectest.Run(t, loadExperiment(t, format, args...))
}

func getFinalMean(t *testing.T, r *settle.Result, metric string) float64 {
	t.Helper()
	sd, found := r.Final(metric)
	if !found {
		t.Fatalf("there is no %s among %v", metric, r.Metrics)
	}
	return sd.Mean
}

// Two identical players share x ← ax + u₁ + u₂. At their equilibrium, with f = a - 2k, each pays p = (1 + k²) / (1
// - f²), and k = pf.
func TestApproachesTheEquilibriumOfAnUnknownLinearSystem(t *testing.T) {
	const a = 1.1
	k, p := 0.4, 0.0
	for range 1000 {
		f := a - 2*k
		p = (1 + k*k) / (1 - f*f)
		k += (p*f - k) / 10
	}
	r := runExperiment(t, `{game: {type: lq, A: %g, B: [1, 1], Q: [1, 1], R: [1, 1]}, start: [0.2, 0.7], learner: {type: hmarl, iterations: 16}, rounds: 16}`, a)
	if cost := getFinalMean(t, r, "total_cost"); math.Abs(cost/(2*p)-1) > 0.005 || math.Abs(r.Profile[0][0]-k) > 0.02 {
		t.Errorf("the gains %v cost %v; expected %v and %v", r.Profile, cost, k, 2*p)
	}
}

// A duopoly of two steps: what is sent in the first is sold in the second, at a price that the firms
// must learn. With the price 1 - q₁ - q₂ each sends a third and earns a ninth.
const duopoly = `
game:
  type: dynamic
  horizon: 2
  state:
    price: {range: [-1, 1], start: 0, next: 1 - q1 - q2}
    sent1: {range: [0, 1], start: 0, next: q1, known: true}
    sent2: {range: [0, 1], start: 0, next: q2, known: true}
  players:
    - {name: one, actions: {q1: [0, 1]}, reward: price * sent1}
    - {name: two, actions: {q2: [0, 1]}, reward: price * sent2}
  outcomes: {glut: price < 0}
feedback: %s
learner: %s
rounds: %d
`

func TestEveryModelFindsCournotsEquilibrium(t *testing.T) {
	for _, model := range []string{"optimistic", "mean", "thompson", "known"} {
		r := runExperiment(t, duopoly, "{kind: payoff-and-actions, loss: 0.5}", "{type: hmarl, model: "+model+"}", 30)
		if reward := getFinalMean(t, r, "reward"); math.Abs(reward-1.0/9) > 0.004 || r.Gap.Value > 1e-3 || getFinalMean(t, r, "cce_error_estimate") > 1e-3 {
			t.Errorf("%s: each earns %v, with the gap %v", model, reward, r.Gap.Value)
		}
	}
}

func TestModelFreeNeedsMoreEpisodes(t *testing.T) {
	shortRun, longRun := runExperiment(t, duopoly, "payoff", "{type: hmarl, model: none}", 8), runExperiment(t, duopoly, "payoff", "{type: hmarl, model: none}", 3000)
	if shortRun.Gap.Value < 0.01 || longRun.Gap.Value > 0.003 {
		t.Errorf("the gap is %v after few episodes, and %v after many", shortRun.Gap.Value, longRun.Gap.Value)
	}
}

// Both send a half for ever and earn nothing, where a quarter would earn a sixteenth.
func TestDynamicRegretAddsUpTheBestResponses(t *testing.T) {
	r := runExperiment(t, duopoly, "payoff", "fixed", 8)
	if regret := getFinalMean(t, r, "dynamic_regret_estimate"); math.Abs(regret-0.5) > 0.005 || math.Abs(r.Gap.Value-1.0/16) > 1e-3 || r.PayoffStats[0].RegretKind != "estimate" {
		t.Errorf("the regret is %v, the gap %v and the earnings %+v", regret, r.Gap, r.PayoffStats)
	}
}

// A prize lies beyond the efforts that have been tried, and effort has a cost.
func TestOptimismFindsWhatTheMeanNeverTries(t *testing.T) {
	const miningGame = `
game:
  type: dynamic
  horizon: 6
  params: {luck: {law: gaussian, mean: 0, sd: 0.05}}
  state:
    gold: {range: [-1, 3], start: 0, next: "2 * max(dig - 0.6, 0) / 0.4 + luck", known: "0"}
  players: [{name: miner, actions: {dig: [0, 1]}, reward: gold - 0.1 * dig}]
learner: {type: hmarl, model: %s, confidence: 20}
rounds: 12
`
	if optimistic, plain := getFinalMean(t, runExperiment(t, miningGame, "optimistic"), "reward"), getFinalMean(t, runExperiment(t, miningGame, "mean"), "reward"); optimistic < 9 || plain > 0.1 {
		t.Errorf("optimism earns %v, and the mean %v", optimistic, plain)
	}
}

func TestCarsLearnToOvertake(t *testing.T) {
	r := runExperiment(t, `{game: {type: driving, scenario: overtake}, rounds: 8, seed: 5}`)
	if first := r.Replicates[0].Trace.Row(0); first[2] < 0.9 || getFinalMean(t, r, "collision_rate") > 0.05 || getFinalMean(t, r, "completion_rate") < 0.95 {
		t.Errorf("%v go from %v to %v", r.Metrics, first, r.Replicates[0].Trace.Last())
	}
}

func TestRulesPassConformanceChecks(t *testing.T) {
	const lossyFeedback = "{kind: payoff-and-actions, loss: 0.3, noise: 0.01, delay: {law: geometric, mean: 1}}"
	for _, learner := range []string{"{type: hmarl, iterations: 2}", "{type: hmarl, iterations: 2, model: thompson}", "{type: hmarl, model: none}", "two-point"} {
		settletest.Conforms(t, loadExperiment(t, duopoly, lossyFeedback, learner, 5))
	}
	settletest.Conforms(t, loadExperiment(t, `{game: {type: driving, scenario: {goal: 9, seconds: 1, cars: [{lane: 1, at: 0, speed: 9}], human: {lane: 2, at: 0, speed: 9}}}, learner: ogd, rounds: 2}`))
}

func TestUnsupportedSettingsAreRejected(t *testing.T) {
	for expected, settingCount := range map[string][2]string{
		"payoff feedback hides them": {"payoff", "hmarl"},
		"give it once":               {"full", "[hmarl, fixed]"},
		"set model to mean":          {"full", "{type: hmarl, confidence: 0}"},
	} {
		if _, err := spectest.Load(t, duopoly, settingCount[0], settingCount[1], 1).ReadExperiment(t.Context()); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}
