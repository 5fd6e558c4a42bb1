package markov_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/solve"
)

// oneStateFormulas is the example duality-gap, written as formulas.
const oneStateFormulas = `game: {type: markov, discount: 0.9, constraints: ["a * b <= 0.5"], players: [
  {name: ann, actions: {a: {range: [0, 1], points: 2}}, reward: 3 - a - b + 3 * a * b},
  {name: bo, actions: {b: {range: [0, 1], points: 2}}, reward: 3 - a - b + 3 * a * b}]}`

// Against q, a player earns 3 - q + (3q - 1) p a step, and p may be at most 1 / 2q.
func TestTheOneStateGameHasItsKnownGaps(t *testing.T) {
	computeGain := func(p, q float64) float64 { return max((3*q-1)*(min(1, 0.5/q)-p), (1-3*q)*p, 0) / (1 - 0.9) }
	for _, input := range []string{"duality-gap", oneStateFormulas} {
		g := spectest.Open(t, input).Game
		for _, point := range [][2]float64{{0, 0}, {1.0 / 3, 1.0 / 3}, {0.625, 0.8}, {0.5, 0.5}, {0.2, 0.9}, {0.6, 0.7}, {0.1, 0.2}, {0.9, 0.8}} {
			p, q := point[0], point[1]
			audit, err := certify.AuditProfile(t.Context(), g, [][]float64{{1 - p, p}, {1 - q, q}}, certify.Options{})
			if err != nil {
				t.Fatal(err)
			}
			actual, expected := []float64{audit.Gap.Value, *audit.Violation}, []float64{max(computeGain(p, q), computeGain(q, p)), max(p*q-0.5, 0)}
			if floats.Distance(actual, expected, math.Inf(1)) > 1e-10 {
				t.Errorf("at %v the gap and the violation are %v, expected %v", point, actual, expected)
			}
		}
	}
}

func TestSolveFindsTheKnownEquilibriaOfTheOneStateGame(t *testing.T) {
	found, err := spectest.Open(t, "duality-gap").Solve(t.Context(), solve.Options{All: true})
	if err != nil {
		t.Fatal(err)
	}
	var actual []float64
	for _, e := range found.Equilibria {
		if p, q := e.Profile[0][1], e.Profile[1][1]; math.Abs(p-q) < 1e-10 {
			actual = append(actual, p)
		} else if math.Abs(p*q-0.5) > 1e-10 {
			t.Errorf("(%v, %v) is listed, and is no equilibrium", p, q)
		}
	}
	actual = append(actual, found.Equilibria[0].Payoffs[0]*(1-0.9), found.Equilibria[0].Prices[0])
	if expected := []float64{math.Sqrt(0.5), 0, 1.0 / 3, 4.5 - math.Sqrt2, 3 - math.Sqrt2}; !floats.EqualApprox(actual, expected, 1e-10) {
		t.Errorf("the symmetric equilibria, best reward and price are %v, expected %v", actual, expected)
	}
}

func TestAViolationIsNeverConvergence(t *testing.T) {
	for _, learner := range []string{"{type: policy-gradient}", "{type: primal-dual, primal: policy-gradient, step: 0.002, price_step: 1}"} {
		r := spectest.LoadAndRun(t, "duality-gap", "learner="+learner, "until=1e-6", "rounds=5000")
		if r.Status == certify.Converged || !strings.Contains(r.Advice, "feasible-response") {
			t.Errorf("%s ended %s: %s %s", learner, r.Status, r.Reason, r.Advice)
		}
	}
}

// buildRandomTeamGame returns a game whose players, with 3 choices each, share one reward in [0, 1]. Its two constraints
// have values in [0, 1] that rise with the reward, and uniform play meets them.
func buildRandomTeamGame(t *testing.T, seed uint64, playerCount int) string {
	t.Helper()
	const stateCount = 12
	rng, table := rand.New(rand.NewPCG(seed, 1)), new(strings.Builder)
	for i := range playerCount {
		fmt.Fprintf(table, "a_p%d,u_p%[1]d,", i)
	}
	table.WriteString("state,c_x,c_y,to_state\n")
	for state := range stateCount {
		for profile := range int(math.Pow(3, float64(playerCount))) {
			reward := rng.Float64()
			for range playerCount {
				fmt.Fprintf(table, "a%d,%v,", profile%3, reward)
				profile /= 3
			}
			next := rng.Perm(stateCount)
			fmt.Fprintf(table, "s%d,%v,%v,\"s%d: 0.75, s%d: 0.25\"\n", state, (reward+rng.Float64())/2, (reward+rng.Float64())/2, next[0], next[1])
		}
	}
	const format = `{game: {type: markov, discount: 0.9, file: %q, constraints: [x <= 0.6, c_y <= 0.6]}, feedback: {loss: 0.3}}`
	return fmt.Sprintf(format, spectest.WriteTempFile(t, "game.csv", table.String()))
}

func TestTheDefaultLearnerConvergesAndStaysFeasibleInPotentialGames(t *testing.T) {
	for seed, feedback := range []string{"{loss: 0.3}", "{loss: 0.3, delay: 2}", "{loss: 0.3, delay: {law: geometric, mean: 2}}"} {
		r := spectest.LoadAndRun(t, buildRandomTeamGame(t, uint64(seed), 2+seed%2), "feedback="+feedback, "until=1e-6", "rounds=3000")
		if worst := slices.Max(r.Replicates[0].Trace.Column(slices.Index(r.Metrics, "violation"))); r.Status != certify.Converged || worst > 1e-11 {
			t.Errorf("%s: %s, after a violation of %v", feedback, r.Reason, worst)
		}
	}
}

func TestBothLearnersCloseTheGapFromExactAndSampledFeedback(t *testing.T) {
	for settings, limit := range map[string]float64{ // of the ranges
		"learner=feasible-response feedback.kind=payoff rounds=20000": 4e-3,
		"learner=primal-dual rounds=3000":                             1e-6,
		"learner=primal-dual feedback.kind=payoff rounds=10000":       3e-2,
	} {
		r := spectest.LoadAndRun(t, buildRandomTeamGame(t, 5, 1), strings.Fields(settings)...)
		spectest.AssertFinalAtMost(t, settings, r, "gap", limit/(1-0.9))
		spectest.AssertFinalAtMost(t, settings, r, "violation", limit)
	}
}

// The one choice has the value 1, and ends the game with the probability 1/2.
func TestAConstraintHoldsForTheNormalisedMean(t *testing.T) {
	table := spectest.WriteTempFile(t, "game.csv", "state,a_p,u_p,c_x,to_state\ns,go,1,1,s: 0.5\n")
	for keys, mean := range map[string]float64{"discount: 0.8": 0.2 / (1 - 0.4), "horizon: 2": 1.5 / 2, "horizon: 2, discount: 0.5": 1.25 / 1.5, "discount: 0.8, memory: 1": 0.2 / (1 - 0.4)} {
		r := spectest.LoadAndRun(t, fmt.Sprintf("{game: {type: markov, file: %q, %s, constraints: [2 * x <= 0.2]}, rounds: 1}", table, keys))
		if actual := spectest.CollectFinalValues(r, "violation")[0]; math.Abs(actual-(2*mean-0.2)) > 1e-12 {
			t.Errorf("%s: the violation is %v, expected %v", keys, actual, 2*mean-0.2)
		}
	}
}

func TestInvalidConstraintsAreRejectedWithTheCause(t *testing.T) {
	for setting, expected := range map[string]string{
		"game.constraints=[boht <= 1]":      `did you mean "both"`,
		"game.constraints=[both]":           "one comparison",
		"game.constraints=[1 <= 2]":         "c_ columns",
		"game.constraints=[log(both) <= 1]": "in some row",
		"game.discount=[0.5, 0.9]":          "the same discount",
		"game.continuing=true":              "remove continuing",
		"game.constraints=[]":               "with constraints",
	} {
		spectest.AssertInputError(t, spectest.TryRun(t, "duality-gap", spectest.ParseOverrides(setting)...), expected)
	}
}
