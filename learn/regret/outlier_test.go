package regret_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/tape"
)

var banditRules = []learn.Rule{regret.TsallisINF{}, regret.Exp3{}, regret.Exp3IX{}, regret.Exp3P{}, regret.Swap{}, regret.UCB{}, regret.ThompsonSampling{}}

// A payoffFunc records what each of two arms would pay, given independent uniform draws.
type payoffFunc func(b *tape.Batch, draws tape.Draws) *tape.Value

func drawBernoulli(means ...float64) payoffFunc {
	return func(b *tape.Batch, draws tape.Draws) *tape.Value { return draws.Uniform().Less(b.Vector(means)) }
}

// A simulation plays replicates of one learner on two arms.
type simulation struct {
	program       *tape.Program
	round         int
	secondArmPlay *tape.Var // the summed probability of arm 1
	outlier       *tape.Var // added to the next payoff that a bandit gets from arm 0
}

const replicateCount = 16

func newSimulation(rule learn.Rule, payoffs payoffFunc) *simulation {
	return newSimulationOfSize(replicateCount, rule, payoffs)
}

func newSimulationOfSize(replicates int, rule learn.Rule, payoffs payoffFunc) *simulation {
	b := tape.NewBatch(tape.Options{Seed: 1, Replicates: replicates, Threads: 1})
	set := must(must(finite.NewTable([]int{2}, [][]float64{{0, 0}})).Open(b)).Sets()[0]
	channel := feedback.Channel{Kind: feedback.Payoff}
	if rule.Needs().Feedback == feedback.Full {
		channel.Kind = feedback.Full
	}
	seat := learn.NewSeat(set, 1, game.PerPlayer{}, channel)
	seat.SamplesChoice = channel.Kind == feedback.Payoff
	learner, s := must(rule.Start(seat)), &simulation{secondArmPlay: set.Crowd.Var(1, b.Number(0)), outlier: set.Crowd.Var(1, b.Number(0))}
	s.program = b.Record(func() {
		decision := learner.Decide()
		o := learn.Outcome{Arrived: b.Number(1), Reception: b.Number(1), Signal: payoffs(b, set.Crowd.Draws("payoffs", 2))}
		if seat.SamplesChoice {
			o.Choice = set.SampleChoice(decision.Action, 0)
			o.Probability, o.Signal = decision.Action.Dot(o.Choice.OneHot(2)), o.Signal.Dot(o.Choice.OneHot(2))
			o.Signal = o.Signal.Add(s.outlier.Get().Mul(o.Choice.Not()))
			s.outlier.Set(s.outlier.Get().Mul(o.Choice))
		}
		s.secondArmPlay.Add(decision.Action.Slice(1, 1))
		learner.Learn(decision.Memo, o)
	})
	return s
}

// playRounds continues the simulation, and returns the share of arm 1 over those rounds in each replicate.
func (s *simulation) playRounds(t *testing.T, roundCount int) []float64 {
	t.Helper()
	s.secondArmPlay.Edit(func(a tape.Array) { clear(a.Data) })
	if err := s.program.Run(s.round+1, roundCount); err != nil {
		t.Fatal(err)
	}
	s.round += roundCount
	shares := slices.Clone(s.secondArmPlay.Array().Data[:s.secondArmPlay.Get().Batch().ReplicateCount()])
	floats.Scale(1/float64(roundCount), shares)
	return shares
}

// addOutlier replaces the payoffs of the marked arms in one round.
func addOutlier(payoffs payoffFunc, outlier float64, round int, isMarked ...float64) payoffFunc {
	return func(b *tape.Batch, draws tape.Draws) *tape.Value {
		return tape.Where(b.Round().Equal(b.Number(float64(round))).Mul(b.Vector(isMarked)), b.Number(outlier), payoffs(b, draws))
	}
}

func TestBanditsRecoverFromOneOutlier(t *testing.T) {
	for _, rule := range banditRules {
		for _, outlier := range []float64{100, -1e6, 1e90} {
			for _, round := range []int{1, 10} {
				shares := newSimulation(rule, addOutlier(drawBernoulli(0.3, 0.7), outlier, round, 1, 1)).playRounds(t, 15_000)
				if !(slices.Min(shares) > 0.9) {
					t.Errorf("%s, outlier %g in round %d: shares of the best arm %.2f, expected over 0.9", rule.Name(), outlier, round, shares)
				}
			}
		}
	}
}

func TestAnOutlierOnARarelyPlayedArmCostsAboutWhatItPaid(t *testing.T) {
	const outlier, gap, roundCount = 100, 0.4, 10_000
	for _, rule := range banditRules {
		clean, disturbed := newSimulation(rule, drawBernoulli(0.3, 0.7)), newSimulation(rule, drawBernoulli(0.3, 0.7))
		clean.playRounds(t, 3000)
		disturbed.playRounds(t, 3000)
		disturbed.outlier.Edit(func(a tape.Array) { copy(a.Data, slices.Repeat([]float64{outlier}, replicateCount)) })
		cost := gap * roundCount * (stat.Mean(clean.playRounds(t, roundCount), nil) - stat.Mean(disturbed.playRounds(t, roundCount), nil))
		if !(cost > 0 && cost < 2*outlier) {
			t.Errorf("%s: the outlier added a regret of %.0f, expected from 0 to %d", rule.Name(), cost, 2*outlier)
		}
	}
}

func TestFullFeedbackLearnersLoseAboutWhatAnOutlierPaid(t *testing.T) {
	const outlier, gap, roundCount = 200, 0.4, 5000
	for _, rule := range []learn.Rule{regret.Hedge{}, regret.OptimisticHedge{}, regret.Matching{}, regret.Matching{Plus: true}, regret.FictitiousPlay{}} {
		for _, isMarked := range [][]float64{{1, 0}, {0, 1}} {
			shares := newSimulation(rule, addOutlier(drawBernoulli(0.3, 0.7), outlier, 1, isMarked...)).playRounds(t, roundCount)
			if cost := (1 - slices.Min(shares)) * gap * roundCount; !(cost < 2*outlier) {
				t.Errorf("%s, outlier on %v: regret %.0f, expected under %d", rule.Name(), isMarked, cost, 2*outlier)
			}
		}
	}
}

func TestBanditsLearnRarePayoffsAndHeavyTails(t *testing.T) {
	for name, payoffs := range map[string]payoffFunc{
		"rare gain": func(b *tape.Batch, draws tape.Draws) *tape.Value { // means 0.7 and 1.3
			return drawBernoulli(0.7, 0.3)(b, draws).Add(drawBernoulli(0, 0.02)(b, draws.For("rare")).Times(50))
		},
		"rare loss": func(b *tape.Batch, draws tape.Draws) *tape.Value { // means -0.3 and 0.3
			return drawBernoulli(0.7, 0.3)(b, draws).Sub(drawBernoulli(0.01, 0)(b, draws.For("rare")).Times(100))
		},
		"lognormal": func(b *tape.Batch, draws tape.Draws) *tape.Value {
			return draws.Normal().Times(1.5).Exp().Mul(b.Vector([]float64{1, 2}))
		},
	} {
		for _, rule := range banditRules {
			s := newSimulationOfSize(200, rule, payoffs) // a replicate that misses the rare payoff has a share near 0
			s.playRounds(t, 30_000)
			if share := stat.Mean(s.playRounds(t, 5000), nil); !(share > 0.7) {
				t.Errorf("%s, %s: share of the best arm %.2f, expected over 0.7", rule.Name(), name, share)
			}
		}
	}
}

func TestPlayIsInvariantToScaleAndOffsetWithOutliersAndForgetting(t *testing.T) {
	rules := slices.Concat(banditRules, listForgettingRules(regret.Forgetting{Adaptive: true}), listForgettingRules(regret.Forgetting{Rate: 0.01}))
	payoffs := addOutlier(addOutlier(switchPayoffs(200, drawBernoulli(0.9, 0.1), drawBernoulli(0.1, 0.9)), -1e6, 1, 1, 1), 1e4, 50, 1, 1)
	for _, rule := range rules {
		var expected []float64
		for _, transform := range [][2]float64{{1, 0}, {1e-9, 0}, {1e12, 0}, {3, -1000}} {
			actual := newSimulation(rule, func(b *tape.Batch, draws tape.Draws) *tape.Value {
				// The normal term rules out ties, which rounding would break differently.
				return payoffs(b, draws).Add(draws.For("noise").Normal().Times(0.01)).Times(transform[0]).Plus(transform[1])
			}).playRounds(t, 400)
			if expected == nil {
				expected = actual
			} else if !floats.EqualApprox(actual, expected, 1e-6) {
				t.Errorf("%s %+v, scale and offset %v: got %v, expected %v", rule.Name(), rule, transform, actual, expected)
			}
		}
	}
}

func TestAGivenStepClipsNothing(t *testing.T) {
	const step, outlier = 1e-3, -1000.0
	rule := regret.Exp3{Step: learn.Schedule{Initial: step}, Explore: regret.Exploration{None: true}, Baseline: new(0.0)}
	s := newSimulation(rule, addOutlier(drawBernoulli(0, 0), outlier, 20, 1, 1))
	s.playRounds(t, 20)
	expected := 1 / (1 + math.Exp(step*outlier/0.5)) // the probability of the arm that was not played
	for _, share := range s.playRounds(t, 1) {
		if actual := max(share, 1-share); math.Abs(actual-expected) > 1e-12 {
			t.Errorf("got %v, expected %v", actual, expected)
		}
	}
}
