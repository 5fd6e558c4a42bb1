package policy_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/settletest"
)

// formatRandomGame returns a Markov game in which the second player's reward is multiple times the first's.
func formatRandomGame(states int, seed uint64, multiple float64) string {
	rng, rows := rand.New(rand.NewPCG(seed, 0)), []string{"state,a_x,a_y,u_x,u_y,to_state"}
	for k := range states * 9 {
		reward, share := rng.Float64(), rng.Float64()
		rows = append(rows, fmt.Sprintf(`%d,%d,%d,%v,%v,"%d: %v, %d: %v"`, k/9, k/3%3, k%3, reward, multiple*reward, rng.IntN(states), share, rng.IntN(states), 1-share))
	}
	return fmt.Sprintf("{type: markov, discount: 0.9, file: %q}", strings.Join(rows, "\n"))
}

func formatTwelveStateGame(seed uint64, multiple float64) string {
	return formatRandomGame(12, seed, multiple)
}

// Each solve in such a game starts from the round before, which a checkpoint must hold.
func TestLargeGamesPassConformance(t *testing.T) {
	for _, kind := range []string{"full", "payoff"} {
		e, err := spectest.Load(t, "{game: %s, learner: policy-gradient, feedback: {kind: %s, loss: 0.3}, rounds: 12}", formatRandomGame(100, 0, 1), kind).ReadExperiment(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		settletest.Conforms(t, e)
	}
}

func runDocument(t *testing.T, doc *spec.Document) *settle.Result {
	t.Helper()
	return spectest.Run(t, spectest.ReadExperiment(t, doc))
}

// computeRelativeGap returns the final gap divided by that of uniform play.
func computeRelativeGap(t *testing.T, table, settings string) float64 {
	t.Helper()
	doc := spectest.Load(t, "{game: %s, %s}", table, settings)
	g := doc.Game.(*markov.Game)
	return runDocument(t, doc).Gap.Value / g.NewEvaluator().Evaluate(g.NewUniformProfile()).Gap
}

func TestTheDefaultLearnerSolvesZeroSumGamesUnderLoss(t *testing.T) {
	for _, seed := range []uint64{0, 1, 2, 3, 15} { // with the last seed, the gap oscillates for 30,000 rounds
		if r := runDocument(t, spectest.Load(t, "{game: %s, feedback: {loss: 0.3}, until: 1e-6}", formatTwelveStateGame(seed, -1))); r.Status != certify.Converged {
			t.Errorf("seed %d: %s", seed, r.Reason)
		}
		if relativeGap := computeRelativeGap(t, formatTwelveStateGame(seed, -1), "feedback: {kind: payoff, loss: 0.3}, rounds: 10000"); relativeGap > 0.1 {
			t.Errorf("seed %d: a million transitions leave %.2f of the gap", seed, relativeGap)
		}
	}
}

func TestEachLearnerClosesTheGapWhereItShould(t *testing.T) {
	for multiple, learners := range map[float64][]string{
		-1: {"optimistic", "v-learning", "smoothed-best-response", "smoothed-best-response, entropy: tsallis"},
		1:  {"policy-gradient", "policy-gradient, form: softmax", "natural-policy-gradient", "q-learning"},
	} {
		for _, learner := range learners {
			for _, kind := range []string{"full", "payoff"} {
				settings := fmt.Sprintf("learner: {type: %s}, feedback: {kind: %s, loss: 0.3, delay: 2}, rounds: 5000", learner, kind)
				if relativeGap := computeRelativeGap(t, formatTwelveStateGame(7, multiple), settings); relativeGap > 0.15 {
					t.Errorf("%s leaves %.2f of the gap", settings, relativeGap)
				}
			}
		}
	}
}

func TestATemperatureLeadsToTheLogitPolicy(t *testing.T) {
	r := runDocument(t, spectest.Load(t, `{game: {type: markov, discount: 0.5, file: "state,a_p,u_p,to_state\ns,a,1,s\ns,b,0,s"},
		learner: {type: natural-policy-gradient, temperature: 0.5, step: 0.5}, rounds: 300}`))
	if expected := 1 / (1 + math.Exp(-2)); math.Abs(r.Profile[0][0]-expected) > 1e-9 {
		t.Errorf("the policy is %v, not %v", r.Profile, expected)
	}
}

func TestPolicyGradientConvergesOnlyLocallyInTruce(t *testing.T) {
	if r := runDocument(t, spectest.Open(t, "truce")); !floats.EqualApprox(r.Profile[0], []float64{0, 0, 1, 1, 0}, 1e-9) {
		t.Error(r.Profile)
	}
	if r := runDocument(t, spectest.Open(t, "truce", "start=null")); r.Status != certify.Cycling || !strings.Contains(r.Advice, "strict equilibrium") {
		t.Error(r.Reason, r.Advice)
	}
}

func TestTheReplayNearsACoarseCorrelatedEquilibriumWhereGradientsCircle(t *testing.T) {
	r := runDocument(t, spectest.Open(t, "truce", "start=null", "learner={type: v-learning}", "feedback.kind=payoff"))
	trace, column := r.Replicates[0].Trace, slices.Index(r.Metrics, "cce_gap")
	if first, last := trace.Row(0)[column], trace.Last()[column]; last > 0.1*first || last < 0 {
		t.Errorf("the gap went from %v to %v", first, last)
	}
}

func TestCheckDistinguishesGameClasses(t *testing.T) {
	for expected, doc := range map[[3]certify.Verdict]*spec.Document{
		{certify.Proved, certify.Refuted, certify.Refuted}: spectest.Load(t, "game: %s", formatTwelveStateGame(0, -1)),
		{certify.Refuted, certify.Proved, certify.Proved}:  spectest.Load(t, "game: %s", formatTwelveStateGame(0, 1)),
		{certify.Refuted, certify.Refuted, certify.Proved}: spectest.Open(t, "truce"),
	} {
		a, err := doc.Analyze(t.Context(), 1)
		if err != nil {
			t.Fatal(err)
		}
		if p := a.Properties; [3]certify.Verdict{p[game.ZeroSum].Verdict, p[game.Potential].Verdict, p[game.LocallyStable].Verdict} != expected {
			t.Errorf("expected zero-sum, potential and locally stable to be %v: %v", expected, p)
		}
	}
}
