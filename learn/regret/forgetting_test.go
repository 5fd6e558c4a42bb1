package regret_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/tape"
)

func listForgettingRules(f regret.Forgetting) []learn.Rule {
	return []learn.Rule{
		regret.TsallisINF{Forgetting: f}, regret.Exp3{Forgetting: f}, regret.Exp3IX{Forgetting: f}, regret.Exp3P{Forgetting: f}, regret.Swap{Forgetting: f},
		regret.UCB{Forgetting: f}, regret.ThompsonSampling{Forgetting: f},
		regret.Hedge{Forgetting: f}, regret.OptimisticHedge{Forgetting: f}, regret.Matching{Forgetting: f}, regret.FictitiousPlay{Forgetting: f},
	}
}

func switchPayoffs(lastRound int, before, after payoffFunc) payoffFunc {
	return func(b *tape.Batch, draws tape.Draws) *tape.Value {
		return tape.Where(b.Round().LessEqual(b.Number(float64(lastRound))), before(b, draws), after(b, draws))
	}
}

func TestForgettingFollowsANewBestArm(t *testing.T) {
	for name, payoffs := range map[string]payoffFunc{
		"the arms swap":      switchPayoffs(2000, drawBernoulli(0.7, 0.3), drawBernoulli(0.3, 0.7)),
		"the best arm falls": switchPayoffs(2000, drawBernoulli(0.9, 0.5), drawBernoulli(0.1, 0.5)),
		"the other rises":    switchPayoffs(2000, drawBernoulli(0.5, 0.2), drawBernoulli(0.5, 0.9)),
	} {
		for _, rule := range slices.Concat(listForgettingRules(regret.Forgetting{Adaptive: true}), listForgettingRules(regret.Forgetting{Rate: 0.003})) {
			s := newSimulation(rule, payoffs)
			s.playRounds(t, 2900)
			if share := stat.Mean(s.playRounds(t, 100), nil); !(share > 0.6) {
				t.Errorf("%s %+v, when %s: share of the new best arm %.2f, expected over 0.6", rule.Name(), rule, name, share)
			}
		}
	}
}

func TestAdaptiveForgettingCostsLittleWithNoChange(t *testing.T) {
	for _, payoffs := range []payoffFunc{drawBernoulli(0.3, 0.7), drawBernoulli(0.9, 0.99), addOutlier(drawBernoulli(0.3, 0.7), -1e6, 500, 1, 1)} {
		measureRegret := func(f regret.Forgetting) float64 {
			return 1 - stat.Mean(newSimulation(regret.TsallisINF{Forgetting: f}, payoffs).playRounds(t, 20_000), nil)
		}
		if ratio := measureRegret(regret.Forgetting{Adaptive: true}) / measureRegret(regret.Forgetting{}); !(ratio < 1.2) {
			t.Errorf("adaptive forgetting multiplies the regret by %.2f, expected under 1.2", ratio)
		}
	}
}

func TestForgettingDiscountsTheTotalsGeometrically(t *testing.T) {
	const step, rate, roundCount = 0.05, 0.1, 12
	s := newSimulation(regret.Hedge{Step: learn.Schedule{Initial: step}, Forgetting: regret.Forgetting{Rate: rate}}, drawBernoulli(0, 1))
	s.playRounds(t, roundCount)
	total := (1 - math.Pow(1-rate, roundCount)) / rate
	if actual, expected := s.playRounds(t, 1)[0], 1/(1+math.Exp(-step*total)); math.Abs(actual-expected) > 1e-12 {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

func TestForgettingRateIsValidated(t *testing.T) {
	for rate, expected := range map[float64]string{0.99: "discount factor of 0.99, give 0.01", -0.1: "from 0 to 0.5", 1000: "1/n", math.NaN(): "from 0 to 0.5"} {
		if err := (regret.Forgetting{Rate: rate}).Validate(); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("rate %v: got %v, expected %q", rate, err, expected)
		}
	}
}
