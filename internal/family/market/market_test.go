package market_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/settletest"
	"example.com/settle.git/solve"
)

func getFinalMean(t *testing.T, r *settle.Result, metric string) float64 {
	t.Helper()
	spread, ok := r.Final(metric)
	if !ok {
		t.Fatalf("there is no %s in %v", metric, r.Metrics)
	}
	return spread.Mean
}

// writeLargeMarket has too many firms for a table of payoffs.
func writeLargeMarket(t *testing.T, firms int, keys string) string {
	t.Helper()
	var plants strings.Builder
	for i := range firms {
		fmt.Fprintf(&plants, "    %d, %v, 0.02\n", 50+i%3*40, 20+1.5*float64(i))
	}
	return spectest.WriteTempFile(t, "market.yaml", "game:\n  type: market\n  plants: |\n    capacity, cost, quadratic\n"+plants.String()+"  "+keys+"\n")
}

func TestRegretVanishesUnderVCG(t *testing.T) {
	regret := func(rounds string) float64 {
		_, r := spectest.OpenAndRun(t, "electricity", "game.rule=vcg", "feedback=payoff", "learner=exp3", "rounds="+rounds, "replicates=3")
		return getFinalMean(t, r, "cce_gap")
	}
	if early, late := regret("1000"), regret("100000"); late > early/4 || late < 0 {
		t.Errorf("regret went from %v to %v", early, late)
	}
}

func TestCongestionLetsLearnersMarkUpAsInTheEquilibrium(t *testing.T) {
	doc, r := spectest.OpenAndRun(t, "electricity", "rounds=3000")
	found, err := doc.Solve(t.Context(), solve.Options{Seed: 1})
	if err != nil || found.Status != certify.Converged || math.Abs(getFinalMean(t, r, "price")/found.Metrics["price"]-1) > 0.01 {
		t.Errorf("learners reach a price of %v, and the solver %+v (%v)", getFinalMean(t, r, "price"), found, err)
	}
	if getFinalMean(t, r, "markup") < 1.2 || getFinalMean(t, r, "price") < 1.05*getFinalMean(t, r, "competitive_price") {
		t.Errorf("the markup is only %v", getFinalMean(t, r, "markup"))
	}
}

func TestRejectedBidsSpeedUpLearning(t *testing.T) {
	regret := func(reveal string) float64 {
		path := writeLargeMarket(t, 3, "demand: 60\n  rule: pay-as-bid\n  markups: [1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 4]\n  reveal: "+reveal)
		_, r := spectest.OpenAndRun(t, path, "feedback=payoff", "learner=exp3", "rounds=3000", "replicates=8")
		return getFinalMean(t, r, "cce_gap")
	}
	if without, with := regret("false"), regret("true"); with > 0.9*without {
		t.Errorf("regret is %v with what rejections reveal, and %v without", with, without)
	}
}

func TestLargeMarketsConform(t *testing.T) {
	for _, c := range []struct {
		firms                   int
		keys, learner, feedback string
	}{
		{20, "demand: 600", "hedge", "full"},
		{20, "demand: 600\n  rule: uniform", "uniform", "full"},
		{7, "demand: 300\n  rule: vcg\n  reveal: true", "tsallis-inf", "{kind: payoff, delay: 2}"},
		{4, "demand: [100, 400]\n  price_cap: 90", "exp3", "payoff"},
	} {
		doc := spectest.Open(t, writeLargeMarket(t, c.firms, c.keys), "learner="+c.learner, "feedback="+c.feedback, "rounds=6")
		e, err := doc.ReadExperiment(t.Context())
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		settletest.Conforms(t, e)
	}
}

func TestAPureProfileOfALargeMarketHasAnExactGap(t *testing.T) {
	// The cheapest firm meets all demand. At 1.1 times its cost it still does, and beyond that it is undercut.
	path := spectest.WriteTempFile(t, "m.yaml", "game:\n  type: market\n  demand: [10, 30]\n  plants: |\n    capacity, cost\n    50, 20\n"+strings.Repeat("    50, 23\n", 19))
	doc := spectest.Open(t, path)
	audit, err := certify.AuditProfile(t.Context(), doc.Game, slices.Repeat([][]float64{{1, 0, 0, 0, 0}}, 20), certify.Options{})
	if err != nil || math.Abs(audit.Gap.Value-2*20) > 1e-6 || audit.Gap.Kind != game.Exact || audit.Deviation.Choice != "1.1" {
		t.Errorf("got %+v, %v", audit, err)
	}
	found, err := doc.Solve(t.Context(), solve.Options{})
	if err != nil || found.Status != certify.Converged || math.Abs(found.Metrics["price"]-22) > 1e-6 {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestAMixedEquilibriumIsFoundWhereUndercuttingCycles(t *testing.T) {
	// Either large firm would undercut the other, or else serve the rest at the highest markup (Edgeworth).
	plants := "    100, 20\n    100, 20.5\n" + strings.Repeat("    5, 70\n", 18)
	doc := spectest.Open(t, spectest.WriteTempFile(t, "m.yaml", "game:\n  type: market\n  rule: pay-as-bid\n  markups: [1, 1.2, 1.4, 1.6, 1.8, 2]\n  demand: 150\n  plants: |\n    capacity, cost\n"+plants))
	found, err := doc.Solve(t.Context(), solve.Options{Seed: 1})
	if err != nil || found.Status != certify.Converged || slices.Max(found.Profile[0]) == 1 {
		t.Fatalf("got %+v, %v", found, err)
	}
	markups, costs := []float64{1, 1.2, 1.4, 1.6, 1.8, 2}, []float64{20, 20.5}
	for i, cost := range costs {
		profits := make([]float64, len(markups))
		for k, own := range markups {
			for l, other := range markups {
				sold := 50.0
				if own*cost < other*costs[1-i] {
					sold = 100
				}
				profits[k] += found.Profile[1-i][l] * sold * (own - 1) * cost
			}
		}
		if gain := floats.Max(profits) - floats.Dot(profits, found.Profile[i]); gain > 1e-4 {
			t.Errorf("firm %d gains %v by leaving %v", i, gain, found.Profile[i])
		}
	}
}

func TestContextualLearnersMarkUpAtThePeak(t *testing.T) {
	_, r := spectest.OpenAndRun(t, "electricity-day", "rounds=600")
	periods := r.Tables[slices.IndexFunc(r.Tables, func(t game.Table) bool { return t.Name == "periods" })]
	markup := func(period int) float64 { return periods.Rows[period][3].(float64) / periods.Rows[period][5].(float64) }
	if markup(0) > 1.25 || markup(2) < 1.9 {
		t.Errorf("prices are %v times the competitive ones at night, and %v times at the peak", markup(0), markup(2))
	}
}

func TestFirmsMayBeGivenTheirPlants(t *testing.T) {
	doc := spectest.Open(t, "electricity", "game.firms={Merged: [dam, lignite]}")
	if groups := doc.Game.Groups(); len(groups) != 3 || groups[0].Name != "Merged" {
		t.Errorf("got %v", groups)
	}
	if _, err := catalog.Builtin.Load("electricity", spectest.ParseOverrides("game.firms={Merged: [dam, lignit]}")); err == nil || !strings.Contains(err.Error(), `did you mean "lignite"`) {
		t.Errorf("got %v", err)
	}
}

func TestAMisspeltBusIsNotANewOne(t *testing.T) {
	for end, expected := range map[string]string{"cty": `did you mean "city"`, "Nroth": `did you mean "north"`, "depot": "", "city2": ""} {
		_, err := catalog.Builtin.Load("electricity", spectest.ParseOverrides("game.lines="+`"from,to\nnorth,city\nnorth,coast\ncoast,`+end+`\n"`))
		if (err == nil) != (expected == "") || err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v", end, err)
		}
	}
}

func TestFirmsWithoutContextConvergeToOneMarkup(t *testing.T) {
	// In the equilibrium the cheap firm bids 30, which is the price by day. Its rival bids 23, and alone serves the night.
	path := spectest.WriteTempFile(t, "m.yaml", "game:\n  type: market\n  rule: uniform\n  markups: [1, 1.5]\n  demand: [10, 70]\n  plants: |\n    capacity, cost\n    50, 20\n    50, 23\n")
	_, r := spectest.OpenAndRun(t, path, "rounds=3000")
	if expected := (10*23 + 70*30) / 80.0; r.Gap.Value > 1 || r.Status == certify.Stalled || math.Abs(getFinalMean(t, r, "price")-expected) > 0.05 {
		t.Errorf("%s with a gap of %v, at a price of %v and not %v", r.Status, r.Gap.Value, getFinalMean(t, r, "price"), expected)
	}
}

func TestALargeMarketIsRefutedOnlyWhereItsPayoffsAreExact(t *testing.T) {
	a, err := spectest.Open(t, writeLargeMarket(t, 7, "demand: 300\n  rule: pay-as-bid")).Analyze(t.Context(), 1)
	if err != nil || a.Properties[game.ZeroSum].Verdict != certify.Refuted {
		t.Fatalf("got %+v, %v", a, err)
	}
	for _, p := range []game.Property{game.Monotone, game.Potential, game.ZeroSum} {
		if w := a.Properties[p].Witness; w != nil && slices.ContainsFunc(slices.Concat(w.Profiles...), func(own []float64) bool { return slices.Max(own) != 1 }) {
			t.Errorf("%s is refuted at mixed strategies, %v", p, w.Profiles)
		}
	}
}

func TestExpensiveRoundsReduceDefaultRoundCount(t *testing.T) {
	for feedbackKind, expected := range map[string]int{"full": 1000, "payoff": 10_000} {
		e, err := spectest.Open(t, writeLargeMarket(t, 130, "demand: 600"), "feedback="+feedbackKind).ReadExperiment(t.Context())
		if err != nil || e.Rounds != expected {
			t.Errorf("%s: got %d rounds, %v", feedbackKind, e.Rounds, err)
		}
	}
}
