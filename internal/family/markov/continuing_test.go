package markov_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/settletest"
)

// shortCollusion makes the example explore a hundred times less, among fewer prices.
var shortCollusion = []string{"game.params.prices=5", "learner.explore=exp(-4e-4 * t)", "stable_rounds=1000"}

const dilemma = "stage: {payoffs: [[[3, 0], [5, 1]], [[3, 5], [0, 1]]], actions: [C, D]}"

func findTable(t *testing.T, r *settle.Result, name string) plot.Frame {
	t.Helper()
	table, isFound := plot.Input{Tables: r.Tables}.FindTable(name)
	if !isFound {
		t.Fatalf("the result has no table %s", name)
	}
	return table
}

func getFinalMean(t *testing.T, r *settle.Result, metric string) float64 {
	t.Helper()
	spread, isFound := r.Final(metric)
	if !isFound {
		t.Fatalf("the result has no metric %s", metric)
	}
	return spread.Mean
}

// The published mean is 0.849, with a standard deviation of 0.112 between replicates.
func TestCollusionMatchesPublishedGainAndPunishes(t *testing.T) {
	r := spectest.LoadAndRun(t, "collusion", "replicates=16")
	if gain := getFinalMean(t, r, markov.ProfitGainMetric); math.Abs(gain-0.849) > 3*0.112/4 {
		t.Errorf("profit gain %v, expected 0.849", gain)
	}
	rival := findTable(t, r, "impulse").GetNumbers("firm 2")
	if rival[1] != rival[0] || rival[2] > rival[0]-0.1 || math.Abs(rival[len(rival)-1]-rival[0]) > 0.03 {
		t.Errorf("the rival's prices are %v; expected a fall in period 2, and a return", rival)
	}
}

// A loss formula of t keeps a run on the recorded round, and changes no draw.
func TestBlocksMatchRecordedRounds(t *testing.T) {
	for _, settings := range [][]string{
		{"feedback.loss=0"},
		{"feedback.loss=0.25", "learner.initial=null"},
		{"feedback.loss=0.5", "game.params.firms=3", "game.params.prices=3", "game.memory=2", "learner.initial=7", "learner.step=1 / (1 + t / 1000)"},
		{"feedback.loss=0.25", "game.params.firms=4", "game.params.prices=2", "feedback.noise=0.125"},
		{"feedback.loss=0", "game.params.firms=1", "game.params.prices=21", "game.benchmarks=null"},
	} {
		settings = slices.Concat(shortCollusion, []string{"replicates=3", "rounds=8000"}, settings)
		actual, expected := spectest.LoadAndRun(t, "collusion", settings...), spectest.LoadAndRun(t, "collusion", append(settings, settings[5]+" * (t > 0)")...)
		if !reflect.DeepEqual(actual.Tables, expected.Tables) {
			t.Errorf("%v: the tables differ", settings)
		}
		for i, replicate := range actual.Replicates {
			if other := expected.Replicates[i]; !reflect.DeepEqual(replicate.Trace, other.Trace) || replicate.PayoffStats[0] != other.PayoffStats[0] {
				t.Errorf("%v: replicate %d has %v after %d rounds, expected %v after %d", settings, i, replicate.PayoffStats, replicate.Rounds, other.PayoffStats, other.Rounds)
			}
		}
	}
}

func TestContinuingPlayConforms(t *testing.T) {
	for _, settings := range [][]string{
		{"feedback.loss={rate: 0.3, burst: 4}"},
		{"feedback.delay={law: geometric, mean: 3}", "start=random", "learner=q-learning"},
		{"learner={type: q-learning, exploration: boltzmann}", "feedback.noise=0.1"},
		{"learner=[v-learning, policy-gradient]"},
	} {
		settletest.Conforms(t, spectest.LoadExperiment(t, "collusion", slices.Concat([]string{"game.params.prices=3", "stable_rounds=40", "rounds=150"}, settings)...))
	}
}

// Against a fixed opponent the game is a decision process, whose optimal values policy iteration gives.
func TestContinuingQLearningFindsBestResponse(t *testing.T) {
	for _, settings := range [][]string{
		{"learner=[q-learning, uniform]"},
		{"learner=[{type: q-learning, explore: 0.5, initial: 0}, uniform]", "feedback={loss: 0.3, delay: 2}"},
		{"learner=[{type: q-learning, exploration: boltzmann, temperature: 20 / t^0.2}, uniform]", "game.horizon=2"},
	} {
		r := spectest.LoadAndRun(t, switchingGame, append(settings, "game.continuing=true", "rounds=150000")...)
		best, q := findTable(t, r, "values").GetNumbers("best_response_value"), findTable(t, r, "q_values").GetNumbers("q")
		for state := range len(q) / 2 {
			if value := max(q[2*state], q[2*state+1]); math.Abs(value-best[state]) > 0.2 && state%12 >= 4 {
				t.Errorf("%v: state %d has the value %v, expected %v", settings, state, value, best[state])
			}
		}
	}
}

func TestStableRoundsStopsAfterLastChange(t *testing.T) {
	// With no exploration and a step of 1, the values of 10 fall to the rewards one by one: the last change is in round 2.
	const decision = "game: {type: markov, discount: 0, continuing: true, players: [{actions: {a: {points: [1, 2, 3]}}, reward: a}]}\n"
	const learner = "learner: {type: q-learning, step: 1, explore: 1e-300, initial: 10}\nstable_rounds: 50\nreplicates: 3\n"
	if r := spectest.LoadAndRun(t, decision+learner); r.Rounds != 52 || r.Status != certify.Converged || r.PayoffStats[0].Payoff != (1+2+3*50)/52.0 {
		t.Errorf("%s after %d rounds with %v; expected convergence after 52", r.Status, r.Rounds, r.PayoffStats)
	}
	// Under full feedback, the first round makes the best choice the only greedy one.
	if r := spectest.LoadAndRun(t, "game: {players: [{actions: {a: {points: [1, 2, 3]}}, reward: a}]}\n"+learner); r.Rounds != 51 {
		t.Errorf("a finite game took %d rounds, expected 51", r.Rounds)
	}
	r := spectest.LoadAndRun(t, "collusion", append(shortCollusion, "feedback.loss=1")...)
	if r.Rounds != 1000 || !strings.Contains(r.Reason, "1000") {
		t.Errorf("with no feedback the run took %d rounds, expected 1000: %s", r.Rounds, r.Reason)
	}
	spectest.AssertInputError(t, spectest.TryRun(t, "cournot", spectest.ParseOverrides("stable_rounds=5")...), "needs a finite or a Markov game")
	spectest.AssertInputError(t, spectest.TryRun(t, "collusion", spectest.ParseOverrides("feedback.kind=full")...), "reward of one period")
}

func TestPathMetricsOfKnownStrategies(t *testing.T) {
	const titForTat = "[[1, 0, 0, 1, 1, 0, 0, 1], [1, 0, 1, 0, 0, 1, 0, 1]]"
	const winStay = "[[1, 0, 0, 1, 0, 1, 1, 0], [1, 0, 0, 1, 0, 1, 1, 0]]"
	run := func(start string, discount string) *settle.Result {
		return spectest.LoadAndRun(t, "game: {type: markov, memory: 1, "+dilemma+"}\nlearner: fixed\nrounds: 1\n", "start="+start, "game.discount="+discount)
	}
	for _, c := range []struct {
		start, discount string
		expected        map[string]float64
	}{
		// From uniform histories, a quarter of play cooperates, a quarter defects, and half alternates at a mean of 2.5.
		{titForTat, "0.9", map[string]float64{markov.CycleLengthMetric: 4, markov.ProfitGainMetric: (0.25*3 + 0.25*1 + 0.5*2.5 - 1) / 2}},
		// Win-stay, lose-shift returns to cooperation. A defection gains 2, and then loses 2.
		{winStay, "0.5", map[string]float64{markov.CycleLengthMetric: 1, markov.ProfitGainMetric: 1, markov.DeterrenceMetric: 0, markov.PathGapMetric: (5+0.5)/0.75 - 6}},
		// Uniform play earns 2.25, and 3 by always defecting.
		{"0.5", "0.5", map[string]float64{markov.CycleLengthMetric: 4, markov.ProfitGainMetric: 0.625, markov.PathGapMetric: 1.5, game.GapMetric: 1.5}},
	} {
		r := run(c.start, c.discount)
		for metric, expected := range c.expected {
			if actual := getFinalMean(t, r, metric); math.Abs(actual-expected) > 1e-9 {
				t.Errorf("%s: %s is %v, expected %v", c.start, metric, actual, expected)
			}
		}
	}
	impulse := findTable(t, run(winStay, "0.5"), "impulse")
	if deviator, rival := impulse.GetNumbers("player 1: D")[:4], impulse.GetNumbers("player 2: D")[:4]; !slices.Equal(deviator, []float64{0, 1, 1, 0}) || !slices.Equal(rival, []float64{0, 0, 1, 0}) {
		t.Errorf("the players defect with the probabilities %v and %v", deviator, rival)
	}
}

// A probability of 1e-300 makes a profile mixed, and so takes the general evaluation.
func TestPureEvaluationMatchesLinearSolves(t *testing.T) {
	doc, r := spectest.OpenAndRun(t, "collusion", shortCollusion...)
	evaluator := doc.Game.(*markov.Game).NewEvaluator()
	actual := evaluator.Evaluate(r.Profile)
	r.Profile[0][floats.MinIdx(r.Profile[0])] = 1e-300
	expected := evaluator.Evaluate(r.Profile)
	if !floats.EqualApprox(slices.Concat(actual.Values...), slices.Concat(expected.Values...), 1e-12) ||
		!floats.EqualApprox(slices.Concat(actual.BestResponseValues...), slices.Concat(expected.BestResponseValues...), 1e-12) || actual.Gap == 0 {
		t.Errorf("gap %v, expected %v and the same values", actual.Gap, expected.Gap)
	}
}

func TestUniformOpponentsSetsInitialValues(t *testing.T) {
	const learner = "learner: {type: q-learning, initial: uniform-opponents}\nfeedback: {loss: 1}\nrounds: 2\n"
	for source, expected := range map[string][]float64{
		"game: {type: markov, discount: 0.5, continuing: true, " + dilemma + "}\n": {3, 6, 3, 6},
		"game: {type: markov, discount: 0.5, " + dilemma + "}\n":                   {3, 6, 3, 6},
		"game: {type: finite, payoffs: [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]}\n":    {1.5, 3, 1.5, 3},
	} {
		if actual := findTable(t, spectest.LoadAndRun(t, source+learner), "q_values").GetNumbers("q"); !slices.Equal(actual, expected) {
			t.Errorf("%s: values %v, expected %v", source, actual, expected)
		}
	}
}

func TestBoltzmannLearnersReachLogitEquilibrium(t *testing.T) {
	// Defecting pays 1 more whatever the other does, so its logit probability is 1 / (1 + e^(-1 / temperature)).
	const payoffs = "payoffs: [[[2, 0], [3, 1]], [[2, 3], [0, 1]]]"
	expected := 1 / (1 + math.Exp(-2))
	for source, tolerance := range map[string]float64{
		"game: {type: finite, " + payoffs + "}\n":                                         1e-9,
		"game: {type: finite, " + payoffs + "}\nfeedback: payoff\n":                       0.02,
		"game: {type: markov, discount: 0.5, stage: {" + payoffs + "}}\n":                 1e-9,
		"game: {type: markov, discount: 0, continuing: true, stage: {" + payoffs + "}}\n": 0.02,
	} {
		r := spectest.LoadAndRun(t, source+"learner: {type: q-learning, temperature: 0.5}\nrounds: 20000\n")
		if actual := r.Profile[1][1]; math.Abs(actual-expected) > tolerance {
			t.Errorf("%s: the probability of defecting is %v, expected %v", source, actual, expected)
		}
	}
}
