package settle_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/numeral"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gradient"
)

const (
	// frozenLearner takes a few steps and then stops, wherever it is.
	frozenLearner = "learner={type: ogd, step: {initial: %g, decay: 8}}"
	contestFormat = `game: {players: [{name: low, actions: {x: [0, 100]}, reward: "100 * %s - 10*x"}, {name: high, actions: {y: [0, 100]}, reward: "400 * %s - 20*y"}]}`
)

var (
	guardedContest = fmt.Sprintf(contestFormat, "where(x + y > 0, x / (x + y), 0)", "where(x + y > 0, y / (x + y), 0)")
	epsilonContest = fmt.Sprintf(contestFormat, "x / (x + y + 1e-12)", "y / (x + y + 1e-12)")
	kinkGame       = formatSinglePlayerGame("abs(x - 1) + x^2/10", 0, 3)
)

func formatTwoPlayerGame(firstReward, secondReward string) string {
	return fmt.Sprintf(spectest.PairTemplate, "x: [0, 1]", firstReward, "y: [0, 1]", secondReward)
}

func TestPlayAwayFromAnEquilibriumIsNotConverged(t *testing.T) {
	for _, c := range []struct {
		name, input string
		settings    []string
	}{
		{"jump", guardedContest, []string{"learner=fixed", "start=0"}},
		{"steep start", formatSinglePlayerGame("exp(x) - 20*x", 0, 30), []string{"start=30", fmt.Sprintf(frozenLearner, 26/math.Exp(30))}},
		{"wide quartic", formatSinglePlayerGame("(x - 2)^4", 0, 1e5), []string{"start=1e5", fmt.Sprintf(frozenLearner, 99975/(4*99998.0*99998*99998))}},
		{"distant quartic", formatSinglePlayerGame("(x - 1e6)^4", 0, 2e6), []string{"learner=fixed", "start=1000010"}},
		{"pole", formatSinglePlayerGame("x + 1/x^2", 1e-12, 5), []string{"learner=fixed", "start=1e-12"}},
		{"small units beside a pole", formatSinglePlayerGame("1e-12*(x + 1/x^2)", 1e-12, 5), []string{"learner=fixed", "start=1e-3"}},
		{"small units", formatSinglePlayerGame("1e-15*(x - 1)^2", 0, 5), []string{"learner=fixed", "start=1.1"}},
		{"constant", formatSinglePlayerGame("1e9 + (x - 1)^2", 0, 5), []string{"learner=fixed", "start=1.1"}},
		{"penalty", formatSinglePlayerGame("1e12*max(x - 1, 0) - x", 0, 5), []string{"learner=fixed", "start=0.995"}},
		{"unequal units", formatTwoPlayerGame("-1e9*(x - 0.5)^2 + 1e9", "-1e-6*(y - 0.5)^2"), []string{"learner=fixed", "start=[0.5, 0.6]"}},
		{"local maximum", formatSinglePlayerGame("(x^2 - 1)^2 + x^3/3 - x", -3, 3), []string{"learner=fixed", "start=-1"}},
		{"distant pole", formatSinglePlayerGame("3*x^3 - 2*x/(x - 100)", 50, 250), []string{"learner=fixed", "start=50"}},
		{"ridge", `game: {players: [{actions: {x: {size: 2, range: [0, 1]}}, reward: "min(x[0], x[1]) - 0.3*total(x)"}]}`, []string{"learner=fixed"}},
		{"penalised choice", `game: {type: finite, payoffs: [[1, 1], [0.9, 0.9], [-1e9, -1e9]]}`, []string{"learner=fixed", "start=[[0.5, 0.5, 0], [0.5, 0.5]]"}},
	} {
		r := spectest.LoadAndRun(t, c.input, append(c.settings, "rounds=300")...)
		if r.Status != certify.Stalled || !strings.Contains(r.Reason, numeral.FormatApproximate(r.Gap.Value)) && !strings.Contains(r.Reason, fmt.Sprintf("%.6g", r.Gap.Value)) {
			t.Errorf("%s: %s with gap %v at %v: %s", c.name, r.Status, r.Gap, r.Profile, r.Reason)
		}
		if r.Reached != nil && r.Reached.LastIsNash {
			t.Errorf("%s: %s", c.name, r.Reached.Statement)
		}
	}
}

func TestPlayAtAnEquilibriumIsConvergedFromItsStart(t *testing.T) {
	for _, c := range []struct{ name, input, start string }{
		{"interior", spectest.ThreeFirms, "[0.3, 0.2, 0.1]"},
		{"seven digits", formatTwoPlayerGame("x*(1 - x - y)", "y*(1 - x - y)"), "0.3333333"},
		{"zero action and payoff", formatSinglePlayerGame("x^2", -1, 1), "1e-9"},
		{"flat corner", formatSinglePlayerGame("x^2", 0, 1), "1e-9"},
		{"corner", formatSinglePlayerGame("x", 0, 1), "1e-12"},
		{"kink", kinkGame, "1"},
		{"beside a kink", kinkGame, "1.0000000001"},
		{"several kinks", `game: {params: {c: [0.1, 0.4, 0.7]}, players: [{actions: {x: {size: 3, range: [0, 1]}}, cost: "total(abs(x - c)) + total(x)/3"}]}`, "[[0.1, 0.4, 0.7]]"},
		{"wide range", formatSinglePlayerGame("(3*x - 1)^2", 0, 1e9), "0.33333333"},
		{"large units", formatSinglePlayerGame("1e12*(3*x - 1)^2", 0, 1), "0.333333333333"},
		{"not concave", formatSinglePlayerGame("-sin(x)", 0, 7), "1.5707963"},
		{"bilinear", formatTwoPlayerGame("(3*x - 1)*(3*y - 1)", "-(3*x - 1)*(3*y - 1)"), "0.333333333333"},
		{"mixed", "rock-paper-scissors", "[[0.333333333333, 0.333333333333, 0.333333333334], [0.333333333333, 0.333333333334, 0.333333333333]]"},
		{"pure with payoff 0", `game: {type: finite, payoffs: [[0, 1], [-1, 0]]}`, "[[0.999999999999, 1e-12], [1, 0]]"},
	} {
		for _, rounds := range []string{"rounds=1", "rounds=300"} {
			if r := spectest.LoadAndRun(t, c.input, "learner=fixed", "start="+c.start, rounds); r.Status != certify.Converged {
				t.Errorf("%s, %s: %s: %s", c.name, rounds, r.Status, r.Reason)
			}
		}
	}
}

func TestEachFamilyConvergesWithoutATargetAndFromItsAnswer(t *testing.T) {
	for _, example := range []string{"braess", "capped-charging", "lq-three", "lqr", "pursuit", "ratio", "truce"} {
		e := spectest.LoadExperiment(t, example)
		e.Until, e.Rounds, e.Replicates = 0, 3000, 1
		r := spectest.Run(t, e)
		if r.Status != certify.Converged {
			t.Errorf("%s: %s: %s", example, r.Status, r.Reason)
		}
		if r.Profile == nil || r.Prices != nil {
			continue
		}
		e.Start, e.Rounds, e.Learners = game.Rows(r.Profile), 20, []learn.Rule{learn.Fixed{}}
		if r = spectest.Run(t, e); r.Status != certify.Converged {
			t.Errorf("%s, from its answer: %s: %s", example, r.Status, r.Reason)
		}
	}
}

func TestAKinkEndsWithItsTrueGap(t *testing.T) {
	for step, expected := range map[string]certify.Status{
		"{initial: 0.3, decay: 1}": certify.Improving, "1e-4": certify.Improving, "0.003": certify.Stalled, "{initial: 0.2, decay: 3}": certify.Stalled,
	} {
		r := spectest.LoadAndRun(t, kinkGame, "learner={type: ogd, step: "+step+"}", "rounds=3000")
		x := r.Profile[0][0]
		if trueGap := math.Abs(x-1) + x*x/10 - 0.1; math.Abs(r.Gap.Value-trueGap) > 1e-6*trueGap || r.Status != expected || !strings.Contains(r.Reason, numeral.FormatApproximate(trueGap)) {
			t.Errorf("step %s: %s with gap %v, expected %s with %g: %s", step, r.Status, r.Gap, expected, trueGap, r.Reason)
		}
	}
	if r := spectest.LoadAndRun(t, kinkGame, "learner={type: ogd, step: {initial: 0.3, decay: 1}}", "rounds=3000", "until=0.001"); r.Status != certify.Converged {
		t.Errorf("a true gap of %v does not meet until: %s", r.Gap, r.Reason)
	}
}

func TestSlowNoisyProgressIsDistinguishedFromAStall(t *testing.T) {
	const textbook = `{game: {players: [{name: firm, count: 2, actions: {q: [0, 1]}, reward: "q * (1 - sum(q))"}]}, feedback: {kind: payoff},
  learner: {type: one-point, sampling: gaussian, feasible: false, baseline: false, step: {initial: 1, decay: 1}, width: {initial: 0.3, decay: 0.3333}},
  rounds: 100000, replicates: 200}`
	for expected, settings := range map[certify.Status][]string{
		certify.Improving: nil,
		certify.Stalled:   {"learner.step={initial: 0.001, decay: 0}", "learner.width.decay=0"},
	} {
		counts := map[certify.Status]int{}
		for _, replicate := range spectest.LoadAndRun(t, textbook, settings...).Replicates {
			counts[replicate.Trend.Status]++
		}
		if t.Log(counts); counts[expected] < 180 {
			t.Errorf("expected at least 180 of 200 to be %s, got %v", expected, counts)
		}
	}
}

func TestAVeryShortRunIsNotStalled(t *testing.T) {
	if r := spectest.LoadAndRun(t, spectest.ThreeFirms, "learner={type: ogd, step: 1e-4}", "rounds=3"); r.Status != certify.Improving {
		t.Errorf("%s: %s", r.Status, r.Reason)
	}
}

func TestRegretStaysWithinThePayoffRange(t *testing.T) {
	// The first gradients, at (0, 0), are 1e14 and 4e14.
	r := spectest.LoadAndRun(t, epsilonContest, "start=0", "learner={type: ogd, step: 0.05}", "rounds=500")
	for i, payoffRange := range []float64{1100, 2400} {
		if e := r.PayoffStats[i]; !(0 < e.Regret && e.Regret <= payoffRange) {
			t.Errorf("%+v, with a payoff range of %g", e, payoffRange)
		}
	}
	// A player that stays at 0.01 regrets 2 - 2√0.01 against x = 1. The tangent gives 9.9.
	r = spectest.LoadAndRun(t, formatSinglePlayerGame("-2*sqrt(x)", 0, 1), "start=0.01", "learner=fixed", "rounds=50")
	if e := r.PayoffStats[0]; math.Abs(e.Regret-1.8) > 1e-9 {
		t.Errorf("%+v, expected a regret of 1.8", e)
	}
}

func TestUniformPlayMissesTheToleranceOfAFiniteGame(t *testing.T) {
	// The column's choice moves the row's payoff by 1000, and the row's own by only 1.
	r := spectest.LoadAndRun(t, `game: {type: finite, payoffs: [[[1001, 1], [1000, 0]], [[1, 0], [1, 0]]]}`, "learner=uniform", "rounds=5")
	if r.Reached.LastIsNash || r.Reached.AverageIsNash || r.Reached.Joint != "" {
		t.Error(r.Reached.Statement)
	}
}

func TestAdviceAgreesWithProofs(t *testing.T) {
	for _, settings := range [][]string{
		{"learner=rogd", "feedback.delay=400"}, {"learner={type: ogd, step: 1.4}"}, {"learner={type: optimistic, step: 0.5}", "feedback.noise=1"},
	} {
		r := spectest.LoadAndRun(t, spectest.ThreeFirms, append(settings, "rounds=1000")...)
		if strings.Contains(r.Advice, "variationally") || strings.Contains(r.Advice, "merely monotone") || strings.Contains(r.Advice, "circling") {
			t.Errorf("%v in a strongly monotone game: %s", settings, r.Advice)
		}
	}
}

// reportingRule adds a metric to another rule's learners.
type reportingRule struct{ learn.Rule }

type reportingLearner struct{ learn.Learner }

func (r reportingRule) Start(seat learn.Seat) (learn.Learner, error) {
	learner, err := r.Rule.Start(seat)
	return reportingLearner{learner}, err
}

func (l reportingLearner) Metrics() []game.Metric {
	return []game.Metric{{Name: "answer", Value: l.Strategy().Batch().Number(42)}}
}

func TestAFiniteGameKeepsTheMetricsOfItsLearners(t *testing.T) {
	e := settle.Experiment{Game: spectest.LoadExperiment(t, "rock-paper-scissors").Game, Learners: []learn.Rule{reportingRule{learn.Uniform{}}}, Rounds: 5}
	r := spectest.Run(t, e)
	if answer, _ := r.Final("answer"); answer.Mean != 42 || !slices.Contains(r.Metrics, "cce_gap") {
		t.Errorf("metrics %v, with answer %v", r.Metrics, answer)
	}
}

// advisingGame is a game with traits and advice of its own.
type advisingGame struct {
	game.Plain
	traits game.Traits
}

func (g advisingGame) Traits() game.Traits { return g.traits }

func (advisingGame) Advise(run game.RunSummary) string {
	return fmt.Sprint("advice for ", run.LearnerNames, " with a step: ", run.HasStep)
}

func TestAGamesOwnAdviceFollowsThatOnItsSettings(t *testing.T) {
	for traits, expected := range map[game.Traits]string{
		{}:                  "advice for [ogd] with a step: true",
		{TimeVarying: true}: "The game changes from round to round",
	} {
		rule := gradient.OGD{Step: learn.Schedule{Initial: 0.5}}
		r := spectest.Run(t, settle.Experiment{Game: advisingGame{spiral, traits}, Learners: []learn.Rule{rule}, Start: game.Same(0.5), Rounds: 2000})
		if !strings.HasPrefix(r.Advice, expected) {
			t.Errorf("%+v: %s with the advice %q, expected %q", traits, r.Status, r.Advice, expected)
		}
	}
}
