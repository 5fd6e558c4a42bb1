package gpmw_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gp"
	"example.com/settle.git/learn/gpmw"
	"example.com/settle.git/settletest"
)

func getTableRows(t *testing.T, result *settle.Result, name string) [][]any {
	t.Helper()
	i := slices.IndexFunc(result.Tables, func(table game.Table) bool { return table.Name == name })
	if i < 0 {
		t.Fatalf("there is no table %s", name)
	}
	return result.Tables[i].Rows
}

// After one observation y at a choice, the posterior is k y / 2 with variance 1 - k²/2, if the noise is 1.
func TestOneUpdateMatchesClosedForm(t *testing.T) {
	const step, length = 0.7, 2
	payoffs, kernel := []float64{3, -1, 2, 0.5}, &gp.Kernel{Variance: 1, Length: []float64{length}}
	theorem := 1.5 + math.Sqrt(2*(math.Log(2)/2+math.Log(2/0.1)))
	for beta, setting := range map[float64]gpmw.Beta{2: {Constant: new(2.0)}, theorem: {Norm: 1.5, Risk: 0.1}} {
		rule := gpmw.Rule{Kernel: kernel, Noise: 1, Mean: new(0.0), Beta: setting, Step: learn.Schedule{Initial: step}}
		e := settle.Experiment{Game: newZeroSumTable(t, mat.NewDense(4, 1, payoffs)), Feedback: newObservedChannel(0), Learners: []learn.Rule{rule, learn.Uniform{}}, Rounds: 1}
		first := runWithExactRegret(t, e)
		y := first.PayoffStats[0].Payoff
		var expected []float64
		for choice, row := range getTableRows(t, first, "posterior") {
			distance := float64(choice-slices.Index(payoffs, y)) / length
			k := math.Exp(-distance * distance / 2)
			mean, sd := k*y/2, math.Sqrt(1-k*k/2)
			if actual := []float64{row[2].(float64), row[4].(float64), row[5].(float64)}; !floats.EqualApprox(actual, []float64{mean, mean + 1.96*sd, payoffs[choice]}, 1e-4) {
				t.Errorf("the posterior has the row %v, expected a mean of %v and a deviation of %v", row, mean, sd)
			}
			expected = append(expected, math.Exp(step*(mean+beta*sd)))
		}
		floats.Scale(0.5/floats.Sum(expected), expected)
		floats.AddConst(0.5/4, expected) // the answer averages the first two rounds
		e.Rounds = 2
		if actual := runWithExactRegret(t, e).Profile[0]; !floats.EqualApprox(actual, expected, 1e-9) {
			t.Errorf("with beta %v it plays %v, expected %v", beta, actual, expected)
		}
		if gain := getFinalMean(t, first, "information_gain"); math.Abs(gain-math.Log(2)/2) > 1e-9 {
			t.Errorf("the information gain is %v", gain)
		}
	}
}

func TestPlayIsScaleInvariant(t *testing.T) {
	const text = `game: {players: [{name: p, count: 2, actions: {x: {range: [0, %[1]g], points: 9}},
  reward: "%[2]g * (x / %[1]g * (1.5 - sum(x) / %[1]g) + %[3]g)"}]}
feedback: {kind: payoff-and-actions, noise: %[2]g * 0.05}
rounds: 40`
	plain := runWithExactRegret(t, spectest.ReadExperiment(t, spectest.Load(t, text, 1.0, 1.0, 0.0)))
	scaled := runWithExactRegret(t, spectest.ReadExperiment(t, spectest.Load(t, text, 1000.0, 1e-4, 50.0)))
	if !floats.EqualApprox(plain.Profile[0], scaled.Profile[0], 1e-4) || slices.Max(plain.Profile[0]) < 0.2 {
		t.Errorf("in one unit it plays %v, and in another %v", plain.Profile[0], scaled.Profile[0])
	}
}

// All choices but one lie on a line, which a fitted model soon extrapolates to that one.
func TestExplorationFindsAnIsolatedOptimum(t *testing.T) {
	const isolatedOptimum = `game: {players: [{name: p, actions: {x: {range: [0, 29], points: 30}}, reward: "where(x == 7, 3, x / 29)"}]}
feedback: payoff-and-actions
learner: {type: gpmw, explore: %s}
replicates: 8
rounds: 10000`
	measureRegret := func(explore string) float64 {
		return runWithExactRegret(t, spectest.ReadExperiment(t, spectest.Load(t, isolatedOptimum, explore))).PayoffStats[0].Regret
	}
	if fallback, without := measureRegret("null"), measureRegret("0"); fallback > 0.6*without || without < 1 {
		t.Errorf("the regret is %v, and %v without exploring", fallback, without)
	}
}

func TestLostAndLateFeedback(t *testing.T) {
	e := spectest.LoadExperiment(t, "kiosks", "feedback.loss=0.5", "feedback.delay={law: geometric, mean: 5}", "replicates=4", "rounds=400")
	contextual := getFinalMean(t, runWithExactRegret(t, e), "contextual_regret")
	e.Learners = []learn.Rule{gpmw.Rule{}}
	if nonContextual := runWithExactRegret(t, e); contextual > getFinalMean(t, nonContextual, "contextual_regret")/2 || !strings.Contains(nonContextual.Advice, "ignore the context") {
		t.Errorf("the regret is %v with the context, and %v without", contextual, getFinalMean(t, nonContextual, "contextual_regret"))
	}
}

// The best choice is the context, which pays 0. Uniform play expects -5/3, -2/3 and -5/3 in the three.
const contextMatchingGame = `game:
  params: {z: {series: [[0], [1], [2]]}}
  context: z
  players: [{name: p, actions: {x: {points: [0, 1, 2]}}, cost: (x - z)^2, constraints: [%s]}]
learner: uniform
rounds: 300`

func TestContextualRegretMatchesClosedForm(t *testing.T) {
	free := runWithExactRegret(t, spectest.ReadExperiment(t, spectest.Load(t, contextMatchingGame, "")))
	if gap := free.Gap; math.Abs(gap.Value-4.0/3) > 1e-12 || gap.Measure != "contextual-cce" || gap.Kind != game.Exact {
		t.Errorf("the gap is %+v", gap)
	}
	if rows := getTableRows(t, free, "policy"); len(rows) != 9 || rows[8][0] != 2.0 || math.Abs(rows[8][3].(float64)-1.0/3) > 1e-12 {
		t.Errorf("the policy is %v", rows)
	}
	// Only x = 2 is feasible where z = 1, and nothing where z = 2. The best policy gains 2/3 and -1/3.
	limited := runWithExactRegret(t, spectest.ReadExperiment(t, spectest.Load(t, contextMatchingGame, `"x >= z + 1"`)))
	for metric, expected := range map[string]float64{"constrained_regret": 1.0 / 9, "mean_violation": (1 + 3 + 6) / 9.0, "nothing_feasible": 1.0 / 3} {
		if actual := getFinalMean(t, limited, metric); math.Abs(actual-expected) > 1e-12 {
			t.Errorf("%s is %v, expected %v", metric, actual, expected)
		}
	}
}

func TestConstraintsAreLearnt(t *testing.T) {
	early, late := runWithExactRegret(t, spectest.LoadExperiment(t, "heating", "rounds=100", "replicates=4")), runWithExactRegret(t, spectest.LoadExperiment(t, "heating", "replicates=4"))
	before, after := getFinalMean(t, early, "mean_violation"), getFinalMean(t, late, "mean_violation")
	if regret := getFinalMean(t, late, "constrained_regret"); after > before/3 || after > 0.2 || regret > 0.05 || getFinalMean(t, late, "infeasible") > 0.01 {
		t.Errorf("the violation fell from %v to %v, with a regret of %v", before, after, regret)
	}
	// Six kW fall short in 3, 2 and 1 of the five kinds of weather.
	small := runWithExactRegret(t, spectest.LoadExperiment(t, "heating", "game.params.most=6"))
	if outputs := getFinalMean(t, small, "infeasible"); math.Abs(getFinalMean(t, small, "nothing_feasible")-0.4) > 1e-12 || math.Abs(outputs-0.4) > 0.05 || !strings.HasPrefix(small.Advice, "Nothing is feasible") {
		t.Errorf("the players found nothing feasible in %v of their rounds: %s", outputs, small.Advice)
	}
}

func TestConformsWithContexts(t *testing.T) {
	for _, name := range []string{"kiosks", "heating", "commuters"} {
		for _, variant := range []gpmw.Variant{gpmw.NonContextual, gpmw.Contextual, gpmw.Constrained} {
			e := spectest.LoadExperiment(t, name, "rounds=25")
			e.Learners, e.Feedback.Delay = []learn.Rule{gpmw.Rule{Variant: variant}}, feedback.Delay{Law: feedback.Geometric, Mean: game.Same(2)}
			settletest.Conforms(t, e)
		}
	}
}

func TestInvalidSettingsAreRejected(t *testing.T) {
	for expected, settings := range map[string][]string{
		"set feedback.kind to payoff-and-actions": {"kiosks", "feedback=payoff"},
		"give the actions points":                 {"cournot", "feedback=payoff-and-actions", "learner=gpmw"},
		"numbered from 0 to 2":                    {"kiosks", "learner.kernel={inputs: [3]}"},
		"from a lower number":                     {"kiosks", "learner.clip=[1, 0]"},
		"must not be negative":                    {"kiosks", "learner.beta=-1"},
	} {
		if _, err := settle.Run(t.Context(), spectest.LoadExperiment(t, settings[0], settings[1:]...)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%v: got %v", settings, err)
		}
	}
}
