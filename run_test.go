package settle_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/examples"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/bandit"
	"example.com/settle.git/learn/gradient"
)

func TestResultIsIndependentOfThreadsAndReplicateCount(t *testing.T) {
	inputs := map[string][]string{
		spectest.ThreeFirms: {"feedback={kind: payoff, loss: {rate: 0.3, burst: 4}, delay: {law: geometric, mean: 2}, noise: 0.1}"},
		"cournot":           {"game.params.N=5000", "until=1e-3"},
	}
	for _, example := range examples.List() {
		if inputs[example.Name] == nil {
			inputs[example.Name] = []string{}
		}
	}
	for input, settings := range inputs {
		e := spectest.LoadExperiment(t, input, settings...)
		e.Rounds, e.Replicates, e.Threads = min(max(e.Rounds/100, 1), 200), 2, 1
		baseline := spectest.Run(t, e)
		for _, layout := range [][2]int{{1, 3}, {5, 2}} {
			e.Replicates, e.Threads = layout[0], layout[1]
			actual, shared := spectest.Run(t, e), min(layout[0], 2)
			if !reflect.DeepEqual(actual.Replicates[:shared], baseline.Replicates[:shared]) || !reflect.DeepEqual(actual.Profile, baseline.Profile) {
				t.Errorf("%s: %d replicates on %d threads differ from 2 on one", input, layout[0], layout[1])
			}
		}
	}
}

func TestEachReplicateStopsOnItsOwnGap(t *testing.T) {
	r := spectest.LoadAndRun(t, spectest.ThreeFirms, "learner=rogd", "feedback.loss=0.8", "until=1e-9", "replicates=20")
	rounds := map[int]bool{}
	for _, replicate := range r.Replicates {
		rounds[replicate.Rounds] = true
	}
	if spectest.AssertFinalAtMost(t, "at the stop", r, "gap", 1e-9); len(rounds) < 3 || r.Status != certify.Converged {
		t.Errorf("%s, in rounds %v", r.Status, rounds)
	}
}

func TestRunWithoutRoundsEndsWhenTheGapStalls(t *testing.T) {
	if r := spectest.LoadAndRun(t, "bilinear", "learner=ogd", "until=1e-6", "rounds=null"); r.Status != certify.Cycling || r.Rounds > 100_000 {
		t.Errorf("%s after %d rounds", r.Status, r.Rounds)
	}
}

func TestAnInterruptedRunKeepsItsResults(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	e := spectest.LoadExperiment(t, spectest.ThreeFirms, "learner=rogd", "rounds=1e12")
	e.Progress = func(settle.Progress) { interrupt() }
	r, err := settle.Run(ctx, e)
	if err != nil || r.Status != certify.Interrupted || math.Abs(r.Profile[0][0]-0.3) > 1e-6 {
		t.Fatalf("got %+v, %v", r, err)
	}
}

func TestANumberThatIsNotFiniteNamesPlayerRoundAndActions(t *testing.T) {
	const descent = `
game:
  players:
    - {name: calm, actions: {y: [0, 1]}, reward: y}
    - {name: firm, count: 3, params: {pace: [0, 1, 0]}, actions: {x: [-1, 1]}, cost: pace * x + 1e-30 * sqrt(x)}
start: 0.45
learner: {type: ogd, step: 0.001}
`
	for settings, expected := range map[string]string{
		"seed=1":                   `the reward of "firm" number 2 is NaN in round 452, with x = -0.001 for "firm" number 2; y = 0.901 for "calm"`,
		"learner.projection=eager": `"firm" number 2 is NaN in round 452`,
		"replicates=20":            "round 452 of replicate 0",
		"feedback.loss=t/100":      `the probability of loss of "calm" is not between 0 and 1 in round 101`,
	} {
		_, err := settle.Run(t.Context(), spectest.LoadExperiment(t, descent, settings, "game.players.1.cost=pace * x + 1e-30 * sqrt(x + 0.0005)"))
		if _, isInputError := errors.AsType[*game.InputError](err); !isInputError || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %s", settings, err, expected)
		}
	}
}

func TestEnergyMatchesThePaper(t *testing.T) {
	// The score is 0.5 + 3 × 1, its projection 1, and the reference 0.25.
	r := spectest.LoadAndRun(t, `{game: {players: [{actions: {x: [0, 1]}, reward: x}]}, start: 0.5, reference: 0.25, learner: {type: ogd, step: 1}, rounds: 3}`)
	if actual, expected := spectest.CollectFinalValues(r, "energy")[0], 0.25*0.25-1+2*3.5*(1-0.25); math.Abs(actual-expected) > 1e-12 {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

func TestSampledPayoffStatsAreNearExactOnes(t *testing.T) {
	e := spectest.LoadExperiment(t, "bilinear", "learner={type: ogd, step: 0.01}", "rounds=200000", "game.players.0.cost=x*y + x^2/1000 + 1")
	sampled := spectest.Run(t, e).PayoffStats[0]
	e.RecordExact = true
	exact := spectest.Run(t, e).PayoffStats[0]
	if sampled.PayoffKind != game.Estimate || exact.PayoffKind != game.Exact || math.Abs(sampled.Payoff-exact.Payoff) > 0.02 || math.Abs(sampled.Regret-exact.Regret) > 0.02 {
		t.Errorf("sampled %+v, exact %+v", sampled, exact)
	}
}

func TestMemoryDoesNotGrowWithTheRounds(t *testing.T) {
	measureAllocation := func(rounds string) uint64 {
		e := spectest.LoadExperiment(t, spectest.ThreeFirms, "learner=rogd", "feedback={loss: 0.5, delay: {law: geometric, mean: 3}}", "rounds="+rounds)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		spectest.Run(t, e)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if short, long := measureAllocation("10000"), measureAllocation("200000"); long > short+50_000 {
		t.Errorf("twenty times the rounds took %d bytes, against %d", long, short)
	}
}

func TestAMissingGameOrLearnerIsAnError(t *testing.T) {
	for i, c := range []struct {
		key string
		settle.Experiment
	}{
		{"game", settle.Experiment{}},
		{"game", settle.Experiment{Game: (*game.Plain)(nil)}},
		{"learner", settle.Experiment{Game: spiral, Learners: []learn.Rule{nil}}},
		{"learner", settle.Experiment{Game: spiral, Learners: []learn.Rule{gradient.OGD{}, (*gradient.OGD)(nil)}}},
	} {
		_, err := settle.Run(t.Context(), c.Experiment)
		if input, ok := errors.AsType[*game.InputError](err); !ok || input.Key != c.key {
			t.Errorf("case %d: the error is %v, expected one about the %s", i, err, c.key)
		}
	}
}

// newCournotGame returns a market of n firms whose costs rise evenly from 0 to 0.2/n.
func newCournotGame(t testing.TB, n int) *formula.Game {
	t.Helper()
	of := formula.Of
	g, err := formula.New(formula.Spec{
		Params: []formula.Param{{Name: of("N"), Value: of(fmt.Sprint(n))}},
		Players: []formula.Player{{
			Name: of("firm"), Count: of("N"),
			Params:  []formula.Param{{Name: of("c"), Value: formula.LinearSpacing{From: of("0"), To: of("0.2 / N")}}},
			Actions: []formula.Action{{Name: of("q"), Low: of("0"), High: of("2")}},
			Reward:  of("q * (1 - c - sum(q) / N)"),
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// BenchmarkRounds is for profiling. The comparison with peers is in bench.
func BenchmarkRounds(b *testing.B) {
	lossy := feedback.Channel{Loss: feedback.Loss{Rate: game.SpaceLinearly(0.7, 0.1)}}
	payoffFeedback, guarded := feedback.Channel{Kind: feedback.Payoff}, bandit.Estimator{
		Gaussian: true, Width: learn.Schedule{Initial: 0.3, Decay: 0.2},
		Learner: gradient.OGD{Eager: true, Step: learn.Schedule{Initial: 0.2, Decay: 0.75}},
	}
	unguarded := guarded
	unguarded.Raw, unguarded.Infeasible = true, true
	for _, method := range []struct {
		name    string
		rule    learn.Rule
		channel feedback.Channel
	}{
		{"rogd", gradient.OGD{Reweight: gradient.KnownReception, Step: learn.Schedule{Initial: 0.5, Decay: 0.6}}, lossy},
		{"adaptive", gradient.OGD{Reweight: gradient.KnownReception}, lossy},
		{"textbook", unguarded, payoffFeedback},
		{"given", guarded, payoffFeedback},
		{"payoff", bandit.Estimator{}, payoffFeedback},
	} {
		for _, size := range []struct {
			name                        string
			players, replicates, rounds int
		}{{"one", 10, 1, 2_000_000}, {"many", 10, 1000, 10_000}, {"wide", 100_000, 1, 1000}} {
			b.Run(method.name+"-"+size.name, func(b *testing.B) {
				e := settle.Experiment{
					Game: newCournotGame(b, size.players), Learners: []learn.Rule{method.rule}, Feedback: method.channel,
					Start: game.Same(0.5), Rounds: size.rounds, Replicates: size.replicates,
				}
				for b.Loop() {
					if _, err := settle.Run(b.Context(), e); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.N*size.players*size.replicates*size.rounds)/1e6/b.Elapsed().Seconds(), "M-updates/s")
			})
		}
	}
}

func TestRandomRewardsUseTheStoppingRuleForNoise(t *testing.T) {
	const market = `game: {type: formula, params: {a: {law: uniform, low: 0.5, high: 1.5, every: round}},
  players: [{name: firm, count: 3, actions: {q: [0, 1]}, reward: q * (a - sum(q))}]}`
	if r := spectest.LoadAndRun(t, market, "until=1e-4", "replicates=20"); r.Status != certify.Converged {
		t.Errorf("%s: %s", r.Status, r.Reason)
	}
}
