package gpmw_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/testutil/roadtest"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gp"
	"example.com/settle.git/learn/gpmw"
	"example.com/settle.git/learn/regret"
)

const choiceCount = 30

// drawSmoothPayoffs draws C(C + I)⁻¹f, with f from the prior C of length 6. C is the Kronecker square of
// one axis's covariance, so its eigenvalues are products of that one's.
func drawSmoothPayoffs(seed uint64) *mat.Dense {
	axis := mat.NewSymDense(choiceCount, nil)
	for i := range choiceCount * choiceCount {
		distance := float64(i/choiceCount-i%choiceCount) / 6
		axis.SetSym(i/choiceCount, i%choiceCount, math.Exp(-distance*distance/2))
	}
	var eigen mat.EigenSym
	var vectors, payoffs mat.Dense
	eigen.Factorize(axis, true)
	eigen.VectorsTo(&vectors)
	values, weights, r := eigen.Values(nil), mat.NewDense(choiceCount, choiceCount, nil), rand.New(rand.NewPCG(seed, 0))
	weights.Apply(func(i, j int, _ float64) float64 {
		variance := math.Abs(values[i] * values[j])
		return math.Sqrt(variance) * r.NormFloat64() * variance / (variance + 1)
	}, weights)
	payoffs.Product(&vectors, weights, vectors.T())
	return &payoffs
}

func newZeroSumTable(t *testing.T, payoffs *mat.Dense) game.Game {
	t.Helper()
	var negated mat.Dense
	negated.Scale(-1, payoffs)
	rows, columns := payoffs.Dims()
	table, err := finite.NewTable([]int{rows, columns}, [][]float64{payoffs.RawMatrix().Data, negated.RawMatrix().Data})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func newObservedChannel(noise float64) feedback.Channel {
	return feedback.Channel{Kind: feedback.PayoffAndActions, Noise: feedback.Noise{SD: game.Same(noise)}}
}

func runWithExactRegret(t *testing.T, e settle.Experiment) *settle.Result {
	t.Helper()
	e.RecordExact, e.Threads = true, 1
	return spectest.Run(t, e)
}

// An interval is a mean with its 95% confidence interval.
type interval struct{ mean, halfWidth float64 }

func computeConfidenceInterval(t *testing.T, name string, samples []float64) interval {
	t.Helper()
	n := float64(len(samples))
	mean, sd := stat.MeanStdDev(samples, nil)
	i := interval{mean, distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * sd / math.Sqrt(n)}
	t.Logf("%s: %.3g ± %.2g", name, i.mean, i.halfWidth)
	return i
}

func (i interval) isBelow(other interval) bool {
	return i.mean+i.halfWidth < other.mean-other.halfWidth
}

func TestDefaultsGiveLowRegretInSmoothGame(t *testing.T) {
	const draws, rounds = 20, 200
	measureRegret := func(name string, channel feedback.Channel, rule func(low, high float64) learn.Rule) float64 {
		var regrets []float64
		for seed := range uint64(draws) {
			payoffs := drawSmoothPayoffs(seed)
			learners := []learn.Rule{rule(mat.Min(payoffs), mat.Max(payoffs)), learn.Uniform{}}
			e := settle.Experiment{Game: newZeroSumTable(t, payoffs), Feedback: channel, Learners: learners, Rounds: rounds, Seed: seed}
			regrets = append(regrets, runWithExactRegret(t, e).PayoffStats[0].Regret)
		}
		return computeConfidenceInterval(t, name, regrets).mean
	}
	plain := func(rule learn.Rule, channel feedback.Channel) float64 {
		return measureRegret(rule.Name(), channel, func(_, _ float64) learn.Rule { return rule })
	}
	gpmwRegret, exp3P := plain(gpmw.Rule{}, newObservedChannel(1)), plain(regret.Exp3P{}, newObservedChannel(1))
	tsallis, hedge := plain(regret.TsallisINF{}, newObservedChannel(1)), plain(regret.Hedge{}, feedback.Channel{})
	published := measureRegret("published", newObservedChannel(1), func(low, high float64) learn.Rule {
		return gpmw.Rule{
			Kernel: &gp.Kernel{Variance: 1, Length: []float64{6}}, Noise: 1, Mean: new(0.0), Beta: gpmw.Beta{Constant: new(2.0)},
			Clip: &[2]float64{low, high}, Step: learn.Schedule{Initial: math.Sqrt(8*math.Log(choiceCount)/rounds) / (high - low)},
		}
	})
	if !(hedge < gpmwRegret && gpmwRegret <= 0.4*exp3P && gpmwRegret < published && published < tsallis) {
		t.Error("the regrets are out of order")
	}
}

func newSiouxFallsGame(t *testing.T, spec routing.AtomicSpec) game.Game {
	t.Helper()
	if !*runsLongTests {
		t.Skip("takes minutes; give -long")
	}
	g, err := routing.NewAtomic(roadtest.ReadReferenceNetwork(t, "SiouxFalls/SiouxFalls").NewGame(t), spec)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

var runsLongTests = flag.Bool("long", false, "repeat the comparisons on Sioux Falls")

const siouxFallsNoise = 0.1 // minutes

func TestRegretIsBelowBaselinesOnSiouxFalls(t *testing.T) {
	measureRegret := func(rule learn.Rule, channel feedback.Channel) interval {
		var regrets []float64
		for seed := range uint64(10) {
			g := newSiouxFallsGame(t, routing.AtomicSpec{Routes: 5, PlayerCount: 100, Seed: seed})
			regrets = append(regrets, runWithExactRegret(t, settle.Experiment{Game: g, Feedback: channel, Learners: []learn.Rule{rule}, Rounds: 100, Seed: seed}).PayoffStats[0].Regret)
		}
		return computeConfidenceInterval(t, rule.Name(), regrets)
	}
	noisy := newObservedChannel(siouxFallsNoise)
	hedge, gpmwRegret, exp3P := measureRegret(regret.Hedge{}, feedback.Channel{}), measureRegret(gpmw.Rule{}, noisy), measureRegret(regret.Exp3P{}, noisy)
	if measureRegret(regret.TsallisINF{}, noisy); !hedge.isBelow(gpmwRegret) || !gpmwRegret.isBelow(exp3P) {
		t.Error("the regrets are out of order")
	}
}

func TestLearningReducesCongestionOnSiouxFalls(t *testing.T) {
	measureCongestion := func(rule learn.Rule, start game.PerPlayer) interval {
		var all, late []float64
		for seed := range uint64(5) {
			g := newSiouxFallsGame(t, routing.AtomicSpec{Routes: 5, Contexts: routing.DrawContexts(76, 10, 0.7, 1.2, 1)})
			result := runWithExactRegret(t, settle.Experiment{Game: g, Feedback: newObservedChannel(siouxFallsNoise), Learners: []learn.Rule{rule}, Start: start, Rounds: 150, Seed: seed})
			all, late = append(all, getFinalMean(t, result, "mean_congestion")), append(late, getFinalMean(t, result, "late_congestion"))
		}
		computeConfidenceInterval(t, rule.Name()+", all rounds", all)
		return computeConfidenceInterval(t, rule.Name()+", late", late)
	}
	shortest := game.Same(1, 0, 0, 0, 0)
	fixed, nonContextual, contextual := measureCongestion(learn.Fixed{}, shortest), measureCongestion(gpmw.Rule{}, game.PerPlayer{}), measureCongestion(gpmw.Rule{Variant: gpmw.Contextual}, game.PerPlayer{})
	if !contextual.isBelow(nonContextual) || !contextual.isBelow(fixed) {
		t.Error("the congestions are out of order")
	}
}

func getFinalMean(t *testing.T, result *settle.Result, metric string) float64 {
	t.Helper()
	spread, ok := result.Final(metric)
	if !ok {
		t.Fatalf("%s is not among %v", metric, result.Metrics)
	}
	return spread.Mean
}
