package cfr_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/extensive"
	"example.com/settle.git/internal/testutil/randomtree"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/cfr"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/settletest"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

func getExploitability(r *settle.Result) float64 {
	return slices.Max(spectest.CollectFinalValues(r, extensive.ExploitabilityMetric))
}

// The expected values come from bench/peers/extensive.py, which follows OpenSpiel's conventions.
func TestLeducExploitabilityMatchesThePeer(t *testing.T) {
	leduc, _ := extensive.NewLeducPoker()
	for _, c := range []struct {
		rule     learn.Rule
		rounds   int
		expected float64
	}{
		{cfr.CFR{}, 10, 0.8885789832}, {cfr.CFR{}, 100, 0.0957163530}, {regret.Matching{}, 10, 0.8885789832},
		{cfr.CFR{Variant: cfr.Plus}, 10, 0.6104389016}, {cfr.CFR{Variant: cfr.Plus}, 100, 0.0134159950},
		{cfr.CFR{Variant: cfr.Discounted}, 10, 0.7788020470},
	} {
		r := spectest.Run(t, settle.Experiment{Game: leduc, Learners: []learn.Rule{c.rule}, Updates: settle.Alternating, Rounds: c.rounds})
		if actual := getExploitability(r); math.Abs(actual-c.expected) > 1e-10 {
			t.Errorf("%s has %.10f after %d rounds, expected %.10f", c.rule.Name(), actual, c.rounds, c.expected)
		}
	}
}

func TestDefaultLearnerSolvesLeducUnderLossAndDelay(t *testing.T) {
	spectest.AssertFinalAtMost(t, "leduc", spectest.LoadAndRun(t, "leduc", "feedback={loss: 0.5, delay: 5}"), extensive.ExploitabilityMetric, 0.01)
}

func TestLearnersNearTheEquilibriumOfKuhnPoker(t *testing.T) {
	for learner, limit := range map[string]float64{"pcfr+": 1e-7, "hedge": 0.01, "optimistic-hedge": 0.01, "extragradient": 0.01, "mccfr": 0.02, "ixomd": 0.03} {
		rounds := map[bool]string{true: "rounds=100000", false: "rounds=3000"}[learner == "mccfr" || learner == "ixomd"]
		spectest.AssertFinalAtMost(t, learner, spectest.LoadAndRun(t, "kuhn", "learner="+learner, rounds), extensive.ExploitabilityMetric, limit)
	}
}

// Feedback is mostly lost in even rounds, in which the risky action pays less. Without reweighting it would seem best.
func TestReweightingRemovesTheBiasOfLoss(t *testing.T) {
	b := extensive.NewBuilder("", "learner", "alternator")
	b.AddDecision(0, "", "safe", "risky")
	b.AddTerminal(0, 0)
	b.AddDecision(1, "", "odd", "even")
	b.AddTerminal(1, 0)
	b.AddTerminal(-2, 0)
	g, _ := b.Build()
	loss := feedback.Loss{Formula: func(_ game.Arena, actions game.Profile) []*tape.Value {
		return []*tape.Value{actions[1].Slice(1, 1).Times(0.9), actions[1].Batch().Number(0)}
	}}
	for _, rule := range []learn.Rule{cfr.CFR{}, cfr.MCCFR{}, cfr.IXOMD{}} {
		e := settle.Experiment{Game: g, Learners: []learn.Rule{rule, alternator{}}, Feedback: feedback.Channel{Kind: rule.Needs().Feedback, Loss: loss}, Rounds: 20_000}
		if safe := spectest.Run(t, e).Profile[0][0]; safe < 0.7 {
			t.Errorf("%s is safe with probability %v, expected above 0.7", rule.Name(), safe)
		}
	}
}

// alternator takes its first action in odd rounds, and its second in even ones.
type alternator struct{ batch *tape.Batch }

func (alternator) Name() string                              { return "alternator" }
func (alternator) Needs() learn.Needs                        { return learn.Needs{} }
func (alternator) Start(s learn.Seat) (learn.Learner, error) { return alternator{s.Start.Batch()}, nil }
func (alternator) Learn([]*tape.Value, learn.Outcome)        {}
func (a alternator) Decide() learn.Decision                  { return learn.Decision{Action: a.Strategy()} }
func (a alternator) Strategy() *tape.Value {
	half := a.batch.Round().Times(0.5)
	return half.Floor().Equal(half).OneHot(2)
}

// planRecorder sums the realization plans of a learner's actions.
type planRecorder struct {
	learn.Rule
	learn.Learner
	treeplex *space.Treeplex
	sum      []float64
}

func (r *planRecorder) Start(seat learn.Seat) (learner learn.Learner, err error) {
	r.Learner, err = r.Rule.Start(seat)
	return r, err
}

func (r *planRecorder) Needs() learn.Needs { return learn.Needs{Feedback: learn.AnyFeedback} }

func (r *planRecorder) Decide() learn.Decision {
	d, plan := r.Learner.Decide(), make([]float64, len(r.sum))
	d.Action.Batch().Call([]*tape.Value{d.Action}, nil, func(_ int, in, _ []tape.Array) error {
		r.treeplex.ComputePlan(plan, r.treeplex.Pack(make([]float64, len(plan)), in[0].Data))
		floats.Add(r.sum, plan)
		return nil
	})
	return d
}

func TestLazyAverageEqualsTheSumOverAllRounds(t *testing.T) {
	g := randomtree.Draw(t, 3, randomtree.Options{PlayerCount: 2, Depth: 8, Visibility: 0.7, PayoffLevels: 10})
	treeplex := g.Treeplex(0)
	recorder := &planRecorder{Rule: cfr.IXOMD{}, treeplex: treeplex, sum: make([]float64, treeplex.PackedSize())}
	channel := feedback.Channel{Kind: feedback.Payoff, Delay: feedback.Delay{Mean: game.Same(3)}}
	r := spectest.Run(t, settle.Experiment{Game: g.Game, Learners: []learn.Rule{recorder, cfr.MCCFR{}}, Feedback: channel, Rounds: 500})
	treeplex.NormalizeWeights(recorder.sum, recorder.sum, nil)
	if expected := treeplex.Flatten(make([]float64, treeplex.FlatSize()), recorder.sum, 1); !floats.EqualApprox(r.Profile[0], expected, 1e-9) {
		t.Errorf("the average is %v, expected %v", r.Profile[0], expected)
	}
}

func TestLearnersConformInIrregularTrees(t *testing.T) {
	for depth := 1; depth <= 7; depth += 3 { // in the shallowest, some players never move
		g := randomtree.Draw(t, 1, randomtree.Options{PlayerCount: 3, Depth: depth, Visibility: 0.5, PayoffLevels: 10})
		settletest.Conforms(t, settle.Experiment{Game: g.Game, Learners: []learn.Rule{cfr.MCCFR{}, cfr.CFR{Variant: cfr.Discounted}, regret.Hedge{}}, Rounds: 40})
	}
}

func TestBanditLearnerIsRefusedWithAnAlternative(t *testing.T) {
	if _, err := settle.Run(t.Context(), spectest.LoadExperiment(t, "kuhn", "learner=exp3")); err == nil || !strings.Contains(err.Error(), "use mccfr") {
		t.Errorf("Run returned %v", err)
	}
}
