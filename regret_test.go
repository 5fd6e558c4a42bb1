package settle_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/numeric/regretstats"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gradient"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/rundata"
	"example.com/settle.git/solve"
)

func newPayoffTable(t *testing.T, sizes []int, payoffs ...[]float64) *finite.Table {
	t.Helper()
	if payoffs == nil {
		rng, profiles := rand.New(rand.NewPCG(5, 6)), 1
		for _, size := range sizes {
			profiles *= size
		}
		payoffs = make([][]float64, len(sizes))
		for i := range profiles * len(sizes) {
			payoffs[i%len(sizes)] = append(payoffs[i%len(sizes)], rng.Float64())
		}
	}
	table, err := finite.NewTable(sizes, payoffs)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// computeJointGaps computes the gaps and welfare of a joint table from their definitions.
func computeJointGaps(table *finite.Table, joint game.Table) (coarse, correlated, welfare float64) {
	coarse, strides := math.Inf(-1), table.Strides()
	for i, size := range table.ActionCounts() {
		externalGains, swapGains, swapped := make([]float64, size), make([]float64, size*size), 0.0
		for _, row := range joint.Rows {
			profile, probability := 0, row[len(strides)].(float64)
			for j, stride := range strides {
				choice, _ := strconv.Atoi(row[j].(string))
				profile += (choice - 1) * stride
			}
			own := profile / strides[i] % size
			welfare += probability * table.Payoffs[i][profile]
			for k := range size {
				gain := probability * (table.Payoffs[i][profile+(k-own)*strides[i]] - table.Payoffs[i][profile])
				externalGains[k], swapGains[own*size+k] = externalGains[k]+gain, swapGains[own*size+k]+gain
			}
		}
		for gains := range slices.Chunk(swapGains, size) {
			swapped += slices.Max(gains)
		}
		coarse, correlated = max(coarse, slices.Max(externalGains)), max(correlated, swapped)
	}
	return coarse, correlated, welfare
}

func getFinalValue(result *settle.Result, metric string) float64 {
	return result.Replicates[0].Trace.Last()[slices.Index(result.Metrics, metric)]
}

func TestTheGapsOfJointPlayAreTheLargestRegrets(t *testing.T) {
	table := newPayoffTable(t, []int{3, 5, 1, 4})
	for rule, feedbackKind := range map[learn.Rule]feedback.Kind{regret.Hedge{}: feedback.Full, gradient.OGD{}: feedback.Full, regret.Exp3{}: feedback.Payoff} {
		for rounds, kind := range map[int]game.Kind{700: game.Exact, 33_000: game.Estimate} {
			if kind == game.Estimate && feedbackKind == feedback.Full {
				continue
			}
			channel := feedback.Channel{Kind: feedbackKind, Loss: feedback.Loss{Rate: game.Same(0.2)}}
			result := spectest.Run(t, settle.Experiment{Game: table, Learners: []learn.Rule{rule}, Feedback: channel, Rounds: rounds})
			coarse, correlated, welfare := computeJointGaps(table, result.Tables[0])
			for metric, expected := range map[string]float64{"cce_gap": coarse, "ce_gap": correlated, "joint_welfare": welfare} {
				if actual := getFinalValue(result, metric); !(math.Abs(actual-expected) < 1e-12) {
					t.Errorf("%s, %d rounds: %s is %v, expected %v", rule.Name(), rounds, metric, actual, expected)
				}
			}
			external, swap := math.Inf(-1), 0.0
			for _, e := range result.PayoffStats {
				external, swap = max(external, e.Regret), max(swap, *e.SwapRegret)
			}
			if external != getFinalValue(result, "cce_gap") || swap != getFinalValue(result, "ce_gap") || result.Reached.JointKind != kind {
				t.Errorf("%s, %d rounds: the largest regrets are %v and %v, in %+v", rule.Name(), rounds, external, swap, result.Reached)
			}
			if getFinalValue(result, result.ProfileIs+"_gap") != result.Gap.Value || result.Gap.Kind != game.Exact {
				t.Errorf("%s: the gap %v is not that of the %s play", rule.Name(), result.Gap, result.ProfileIs)
			}
		}
	}
}

func TestRegretUnderFullFeedbackIsNeverSampled(t *testing.T) {
	e := settle.Experiment{Game: newPayoffTable(t, []int{60, 50}), Learners: []learn.Rule{regret.Hedge{}}, Rounds: 3000}
	long := spectest.Run(t, e)
	e.RecordExact = true
	expected, _, _ := computeJointGaps(e.Game.(*finite.Table), spectest.Run(t, e).Tables[0])
	if math.Abs(getFinalValue(long, "cce_gap")-expected) > 1e-12 || long.Reached.CoarseKind != game.Exact || long.Reached.JointKind != game.Estimate {
		t.Errorf("%+v, expected a gap of %v", long.Reached, expected)
	}
}

func TestSampledRegretIsCloseToExactRegret(t *testing.T) {
	e := settle.Experiment{Game: newPayoffTable(t, []int{6, 6}), Learners: []learn.Rule{regret.Exp3{}}, Feedback: feedback.Channel{Kind: feedback.Payoff}, Rounds: 40_000}
	sampled := spectest.Run(t, e)
	e.RecordExact = true
	exact := spectest.Run(t, e)
	if sampled.Gap != exact.Gap || math.Abs(getFinalValue(sampled, "cce_gap")-getFinalValue(exact, "cce_gap")) > 0.003 {
		t.Errorf("sampled: %s\nexact: %s", sampled.Reached.Statement, exact.Reached.Statement)
	}
}

func TestResultClassifiesTheEquilibriumReached(t *testing.T) {
	shapley := newPayoffTable(t, []int{3, 3}, []float64{0, 1, 0, 0, 0, 1, 1, 0, 0}, []float64{0, 0, 1, 1, 0, 0, 0, 1, 0})
	pennies := newPayoffTable(t, []int{2, 2}, []float64{1, -1, -1, 1}, []float64{-1, 1, 1, -1})
	for _, c := range []struct {
		table    *finite.Table
		rule     learn.Rule
		expected rundata.EquilibriumSummary
	}{
		{pennies, regret.Hedge{Step: learn.Schedule{Initial: 0.1}}, rundata.EquilibriumSummary{AverageIsNash: true, Joint: solve.Correlated}},
		{pennies, gradient.OGD{Step: learn.Schedule{Initial: 1e-9}}, rundata.EquilibriumSummary{}},
		{pennies, learn.Uniform{}, rundata.EquilibriumSummary{LastIsNash: true, AverageIsNash: true, Joint: solve.Correlated}},
		{shapley, regret.Hedge{}, rundata.EquilibriumSummary{Joint: solve.CoarseCorrelated}},
	} {
		start := [][]float64{{0.8, 0.2, 0}, {0.3, 0.6, 0.1}}
		for i, size := range c.table.ActionCounts() {
			start[i] = start[i][:size]
		}
		actual := spectest.Run(t, settle.Experiment{Game: c.table, Learners: []learn.Rule{c.rule}, Start: game.Rows(start), Rounds: 20_000}).Reached
		if actual.LastIsNash != c.expected.LastIsNash || actual.AverageIsNash != c.expected.AverageIsNash || actual.Joint != c.expected.Joint {
			t.Errorf("%s: %s", c.rule.Name(), actual.Statement)
		}
	}
}

func TestTheJointTableOfALargeGameIsBounded(t *testing.T) {
	result := spectest.Run(t, settle.Experiment{
		Game: newPayoffTable(t, []int{8, 8, 8, 8, 8}), Learners: []learn.Rule{learn.Uniform{}}, Feedback: feedback.Channel{Kind: feedback.Payoff},
		Rounds: 25_000, RecordExact: true,
	})
	rows, total := result.Tables[0].Rows, 0.0
	for _, row := range rows {
		total += row[5].(float64)
	}
	if len(rows) > regretstats.MaxJointRows+1 || rows[len(rows)-1][0] != "*" || math.Abs(total-1) > 1e-9 {
		t.Errorf("%d rows add up to %v, and end with %v", len(rows), total, rows[len(rows)-1])
	}
}
