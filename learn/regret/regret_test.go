package regret_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/testutil/roadtest"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/tape"
)

// A boundedRule is a learner with its published bound on regret, for k choices, n rounds and a range of 1.
type boundedRule struct {
	learn.Rule
	kind  feedback.Kind
	bound func(k, n float64) float64
}

func (e boundedRule) String() string { return e.Name() + " on " + string(e.kind) }

var boundedRules = []boundedRule{
	{regret.Hedge{}, feedback.Full, func(k, n float64) float64 { return math.Sqrt(n*math.Log(k)) + 4*math.Log(k)/3 + 2 }},
	{regret.OptimisticHedge{}, feedback.Full, func(k, n float64) float64 { return 3 * math.Sqrt(n*math.Log(k)) }},
	{regret.Matching{}, feedback.Full, func(k, n float64) float64 { return math.Sqrt(k * n) }},
	{regret.Matching{Plus: true}, feedback.Full, func(k, n float64) float64 { return math.Sqrt(k * n) }},
	{regret.Swap{}, feedback.Full, func(k, n float64) float64 { return 2 * math.Sqrt(k*n*math.Log(k)) }},
	{regret.FictitiousPlay{}, feedback.Full, nil},
	{regret.Exp3{}, feedback.Payoff, func(k, n float64) float64 { return 2 * math.Sqrt(k*n*math.Log(k)) }},
	{regret.Exp3IX{}, feedback.Payoff, func(k, n float64) float64 { return 4 * math.Sqrt(k*n*math.Log(k)) }},
	{regret.Exp3P{}, feedback.Payoff, func(k, n float64) float64 { return 5.15 * math.Sqrt(k*n*math.Log(k)) }},
	{regret.TsallisINF{}, feedback.Payoff, func(k, n float64) float64 { return 2*math.Sqrt(k*n) + 10*k*math.Log(n) + 16 }},
	{regret.Swap{}, feedback.Payoff, func(k, n float64) float64 { return 2 * k * math.Sqrt(n*math.Log(k)) }},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func runWithRules(t *testing.T, e settle.Experiment, rules ...learn.Rule) *settle.Result {
	t.Helper()
	e.Learners, e.Threads = rules, 1
	return spectest.Run(t, e)
}

func newRandomGame(rows, columns int, scale, offset float64) *finite.Table {
	rng, payoffs := rand.New(rand.NewPCG(1, 2)), make([][]float64, 2)
	for i := range 2 * rows * columns {
		payoffs[i%2] = append(payoffs[i%2], scale*rng.Float64()+offset)
	}
	return must(finite.NewTable([]int{rows, columns}, payoffs))
}

// switchingOpponent favours one choice after another, each for three times as long as all before.
type switchingOpponent struct {
	learn.Fixed
	learn.Seat
}

func (switchingOpponent) Start(seat learn.Seat) (learn.Learner, error) {
	return switchingOpponent{Seat: seat}, nil
}
func (switchingOpponent) Learn([]*tape.Value, learn.Outcome) {}
func (s switchingOpponent) Decide() learn.Decision           { return learn.Decision{Action: s.Strategy()} }

func (s switchingOpponent) Strategy() *tape.Value {
	size := s.Set.Size()
	return s.Set.Crowd.Batch().Round().Apply(func(n float64) float64 { return float64(int(math.Log2(n)/2) % size) }).OneHot(size)
}

func TestRegretStaysWithinItsBound(t *testing.T) {
	const choices, rounds = 3, 6000
	matchingGame := must(finite.NewZeroSum(choices, choices, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}))
	for _, e := range boundedRules {
		for name, opponent := range map[string]learn.Rule{"stochastic": learn.Fixed{}, "switching": switchingOpponent{}, "adaptive": regret.Exp3{}} {
			if name == "adaptive" && e.kind == feedback.Full {
				opponent = regret.OptimisticHedge{Step: learn.Schedule{Initial: 5}}
			}
			if e.bound == nil && name != "stochastic" {
				continue
			}
			stats := runWithRules(t, settle.Experiment{
				Game: matchingGame, Start: game.Rows([][]float64{{1}, {0.1, 0.2, 0.7}}), Feedback: feedback.Channel{Kind: e.kind},
				Rounds: rounds, Replicates: 8, RecordExact: true,
			}, e.Rule, opponent).PayoffStats[0]
			actual, bound := stats.Regret*rounds, 1.0
			if e.Name() == "swap-regret" {
				actual = *stats.SwapRegret * rounds
			}
			if e.bound != nil {
				bound = e.bound(choices, rounds)
			}
			if !(actual <= bound) || stats.RegretKind != game.Exact {
				t.Errorf("%v against a %s opponent: %s regret %.1f, bound %.1f", e, name, stats.RegretKind, actual, bound)
			}
		}
	}
}

func TestBanditsFindBestArmUnderLossAndDelay(t *testing.T) {
	arms := must(finite.NewZeroSum(4, 2, []float64{0, 0.4, 1, 0, 0.2, 1, 1, 0.6}))
	for _, e := range boundedRules {
		for _, law := range []feedback.DelayLaw{feedback.Fixed, feedback.Geometric} {
			channel, rounds := feedback.Channel{Kind: e.kind, Loss: feedback.Loss{Rate: game.Same(0.4)}, Delay: feedback.Delay{Law: law, Mean: game.Same(20)}}, 50_000
			span := 1.0
			if law != feedback.Fixed {
				channel.Noise, span = feedback.Noise{Law: feedback.UniformNoise, SD: game.Same(0.1)}, 1+0.1*math.Sqrt(12)
			}
			if e.kind == feedback.Full {
				rounds = 5000
			}
			actual := runWithRules(t, settle.Experiment{Game: arms, Feedback: channel, Rounds: rounds, RecordExact: true}, e.Rule, learn.Uniform{}).PayoffStats[0].Regret
			if t.Logf("%v, %s delay: regret %.4f", e, law, actual); !(actual < 0.05*span) {
				t.Fail()
			}
		}
	}
}

func TestBanditsHaveLittleRegretAgainstEachOther(t *testing.T) {
	rockPaperScissors := must(finite.NewZeroSum(3, 3, []float64{0.5, 0, 1, 1, 0.5, 0, 0, 1, 0.5}))
	for _, e := range boundedRules {
		if e.kind == feedback.Payoff {
			const rounds = 30_000
			gap, _ := runWithRules(t, settle.Experiment{Game: rockPaperScissors, Feedback: feedback.Channel{Kind: e.kind}, Rounds: rounds, Replicates: 8}, e.Rule).Final("cce_gap")
			if t.Logf("%v: gap %.4f, bound %.4f", e, gap.Mean, e.bound(3, rounds)/rounds); !(gap.Mean <= e.bound(3, rounds)/rounds) {
				t.Fail()
			}
		}
	}
}

func TestLearnersSupportColumnGeneration(t *testing.T) {
	roads := roadtest.NewGrid(1, 4, 4, 60, 4)
	channel := feedback.Channel{Loss: feedback.Loss{Rate: game.Same(0.3)}, Delay: feedback.Delay{Mean: game.Same(2)}}
	for _, e := range boundedRules {
		result, err := settle.Run(t.Context(), settle.Experiment{Game: roads.NewGame(t), Feedback: channel, Learners: []learn.Rule{e.Rule}, Rounds: 3000})
		if e.kind != feedback.Full || e.Name() == "swap-regret" {
			if err == nil {
				t.Errorf("%v was not refused", e)
			}
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		gap, first := roads.ComputeGap(t, roadtest.ExtractFlows(result.Tables[0])), result.Replicates[0].Trace.Row(0)[0]
		if !(gap < first/10) || math.Abs(gap-result.Gap.Value) > 1e-9 {
			t.Errorf("%v: the gap went from %v to %v, and %v is reported", e, first, gap, result.Gap.Value)
		}
	}
}

func TestPlayIsInvariantToScaleAndOffset(t *testing.T) {
	for _, e := range boundedRules {
		var profiles [][]float64
		for _, g := range []*finite.Table{newRandomGame(4, 3, 1, 0), newRandomGame(4, 3, 1e6, 0), newRandomGame(4, 3, 1e-9, 0), newRandomGame(4, 3, 1, -1000)} {
			channel := feedback.Channel{Kind: e.kind, Loss: feedback.Loss{Rate: game.Same(0.3)}}
			profiles = append(profiles, slices.Concat(runWithRules(t, settle.Experiment{Game: g, Feedback: channel, Rounds: 200}, e.Rule).Profile...))
			if !floats.EqualApprox(profiles[0], profiles[len(profiles)-1], 1e-6) {
				t.Fatalf("%v: %v", e, profiles)
			}
		}
	}
}

func TestReplicatesDoNotDependOnTheirBatch(t *testing.T) {
	for _, e := range boundedRules {
		channel := feedback.Channel{Kind: e.kind, Loss: feedback.Loss{Rate: game.Same(0.3)}, Delay: feedback.Delay{Law: feedback.Geometric, Mean: game.Same(2)}}
		experiment := settle.Experiment{Game: newRandomGame(19, 3, 1, 0), Feedback: channel, Rounds: 60, Replicates: 2}
		alone := runWithRules(t, experiment, e.Rule)
		experiment.Replicates = 20
		together := runWithRules(t, experiment, e.Rule)
		if !reflect.DeepEqual(alone.Replicates, together.Replicates[:2]) || !reflect.DeepEqual(alone.Tables, together.Tables) {
			t.Errorf("%v: %v alone, %v in a batch", e, alone.Replicates[1].Trace.Last(), together.Replicates[1].Trace.Last())
		}
	}
}

func TestAveragesEqualPlainLoops(t *testing.T) {
	const rounds, size, step = 300, 5, 0.3
	type state struct{ total, latest, regrets, floored []float64 }
	tabulate := func(f func(k int) float64) []float64 {
		v := make([]float64, size)
		for k := range v {
			v[k] = f(k)
		}
		return v
	}
	table, constant := newRandomGame(size, size, 1, 0), learn.Schedule{Initial: step}
	for rule, weight := range map[learn.Rule]func(s state, k int) float64{
		regret.Hedge{Step: constant}:           func(s state, k int) float64 { return math.Exp(step * s.total[k]) },
		regret.OptimisticHedge{Step: constant}: func(s state, k int) float64 { return math.Exp(step * (s.total[k] + s.latest[k])) },
		regret.Matching{}:                      func(s state, k int) float64 { return max(s.regrets[k], 1e-200) },
		regret.Matching{Plus: true}:            func(s state, k int) float64 { return max(s.floored[k], 1e-200) },
		regret.FictitiousPlay{}:                func(s state, k int) float64 { return math.Floor(math.Exp(s.total[k] - slices.Max(s.total))) },
	} {
		zeros := func() []float64 { return make([]float64, size) }
		states, expected := [2]state{{zeros(), zeros(), zeros(), zeros()}, {zeros(), zeros(), zeros(), zeros()}}, [2][]float64{zeros(), zeros()}
		for range rounds {
			var strategies [2][]float64
			for i, s := range states {
				strategies[i] = tabulate(func(k int) float64 { return weight(s, k) })
				floats.Scale(1/floats.Sum(strategies[i]), strategies[i])
				floats.AddScaled(expected[i], 1.0/rounds, strategies[i])
			}
			for i, s := range states {
				copy(s.latest, tabulate(func(own int) float64 {
					return floats.Dot(strategies[1-i], tabulate(func(other int) float64 { return table.Payoffs[i][[]int{own*size + other, other*size + own}[i]] }))
				}))
				for k, payoff := range s.latest {
					gain := payoff - floats.Dot(s.latest, strategies[i])
					s.total[k], s.regrets[k], s.floored[k] = s.total[k]+payoff, s.regrets[k]+gain, max(s.floored[k]+gain, 0)
				}
			}
		}
		actual := runWithRules(t, settle.Experiment{Game: table, Rounds: rounds}, rule)
		if actual.ProfileIs != "average" || !floats.EqualApprox(slices.Concat(actual.Profile...), slices.Concat(expected[:]...), 1e-9) {
			t.Errorf("%s: the %s play is %v, expected %v", rule.Name(), actual.ProfileIs, actual.Profile, expected)
		}
	}
}

func TestExp3NeedsItsImportanceWeight(t *testing.T) {
	arms := must(finite.NewTable([]int{2}, [][]float64{{-0.2, -0.8}}))
	for unweighted, expected := range map[bool]float64{true: 0.12, false: 0} {
		rule := regret.Exp3{Step: learn.Schedule{Initial: 0.02}, Explore: regret.Exploration{None: true}, Baseline: new(0.0), Unweighted: unweighted}
		actual := runWithRules(t, settle.Experiment{Game: arms, Feedback: feedback.Channel{Kind: feedback.Payoff}, Rounds: 20_000}, rule).PayoffStats[0].Regret
		if math.Abs(actual-expected) > 0.004 {
			t.Errorf("unweighted %v: regret %v, expected %v", unweighted, actual, expected)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	box := game.Plain{{Name: "p", Low: []float64{0}, High: []float64{1}, Reward: func([][]float64, []float64) float64 { return 0 }}}
	for expected, e := range map[string]settle.Experiment{
		"list of choices":  {Game: box, Learners: []learn.Rule{regret.Hedge{}}},
		"is not finite":    {Game: box, Learners: []learn.Rule{regret.Exp3{}}, Feedback: feedback.Channel{Kind: feedback.Payoff}},
		"use tsallis-inf":  {Game: newRandomGame(2, 2, 1, 0), Learners: []learn.Rule{regret.Hedge{}}, Feedback: feedback.Channel{Kind: feedback.Payoff}},
		"limited to 256":   {Game: newRandomGame(257, 2, 1, 0), Learners: []learn.Rule{regret.Swap{}}},
		"must be positive": {Game: newRandomGame(2, 2, 1, 0), Learners: []learn.Rule{regret.Hedge{Step: learn.Schedule{Initial: -1}}}},
	} {
		if _, err := settle.Run(t.Context(), e); !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}
