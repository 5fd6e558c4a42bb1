package regret_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/tape"
)

func newConstantPayoffs(payoffs ...float64) payoffFunc {
	return func(b *tape.Batch, _ tape.Draws) *tape.Value { return b.Vector(payoffs) }
}

func TestUCBWithAScaleEqualsAPlainLoopOfUCB1(t *testing.T) {
	const roundCount = 3000
	payoffs, counts := []float64{0.35, 0.6}, [2]float64{1, 1}
	for n := 2.0; n < roundCount; n++ {
		if payoffs[0]+math.Sqrt(2*math.Log(n)/counts[0]) > payoffs[1]+math.Sqrt(2*math.Log(n)/counts[1]) {
			counts[0]++
		} else {
			counts[1]++
		}
	}
	s := newSimulation(regret.UCB{Scale: 1}, newConstantPayoffs(payoffs...))
	s.playRounds(t, 2)
	for _, share := range s.playRounds(t, roundCount-2) {
		if actual := 1 + math.Round(share*(roundCount-2)); actual != counts[1] {
			t.Errorf("arm 1 was played %v times, expected %v", actual, counts[1])
		}
	}
}

func TestThompsonSamplingPlaysThePosteriorProbabilityOfBeingBest(t *testing.T) {
	const gap, scale = 0.5, 0.7
	arms := must(finite.NewTable([]int{2}, [][]float64{{0, gap}}))
	e := settle.Experiment{Game: arms, Feedback: feedback.Channel{Kind: feedback.Payoff}, Rounds: 3, Replicates: 4000, RecordExact: true}
	// Each arm is played once, and in round 3 the difference of the draws has variance 2 × scale².
	expected := gap * (1 + distuv.UnitNormal.CDF(gap/(scale*math.Sqrt2))) / 3
	if actual, _ := runWithRules(t, e, regret.ThompsonSampling{Scale: scale}).Final("joint_welfare"); math.Abs(actual.Mean-expected) > 0.004 {
		t.Errorf("mean payoff %v, expected %v", actual.Mean, expected)
	}
}

func TestIndexPoliciesLearnUnderLossDelayAndNoise(t *testing.T) {
	arms := must(finite.NewZeroSum(4, 2, []float64{0, 0.4, 1, 0, 0.2, 1, 1, 0.6}))
	channel := feedback.Channel{
		Kind: feedback.Payoff, Loss: feedback.Loss{Rate: game.Same(0.4)},
		Delay: feedback.Delay{Law: feedback.Geometric, Mean: game.Same(20)}, Noise: feedback.Noise{SD: game.Same(0.5)},
	}
	for _, rule := range []learn.Rule{regret.UCB{}, regret.UCB{Scale: 1}, regret.ThompsonSampling{}, regret.ThompsonSampling{Scale: 1}} {
		result := runWithRules(t, settle.Experiment{Game: arms, Feedback: channel, Rounds: 20_000, RecordExact: true}, rule, learn.Uniform{})
		if share := result.Profile[0][3]; !(share > 0.9) {
			t.Errorf("%s %+v: share of the best arm %.2f, expected over 0.9", rule.Name(), rule, share)
		}
	}
}
