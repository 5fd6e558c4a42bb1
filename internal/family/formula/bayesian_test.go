package formula_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/solve"
)

// formatAuction returns a game with values and bids on 64 points.
func formatAuction(count int, reward string) string {
	return fmt.Sprintf(`game:
  players:
    - {name: bidder, count: %d, private: {v: {law: uniform, low: 0, high: 1, points: 64}}, actions: {b: {range: [0, 1], points: 64}}, reward: "%s"}
`, count, reward)
}

// computeRMSError compares the strategies table, whose last two columns are a type and an action, with a function. It
// skips a row for which that is NaN.
func computeRMSError(tables []game.Table, computeExpected func(player string, value float64) float64) float64 {
	squares, count := 0.0, 0.0
	for _, row := range tables[0].Rows {
		if expected := computeExpected(row[0].(string), row[1].(float64)); !math.IsNaN(expected) {
			difference := row[2].(float64) - expected
			squares, count = squares+difference*difference, count+1
		}
	}
	return math.Sqrt(squares / count)
}

const asymmetricAuction = `game:
  players:
    - name: bidder
      count: 2
      params: {top: [1, 2]}
      private: {v: {law: uniform, low: 0, high: top, points: 40}}
      actions: {b: {range: [0, 0.8], points: 40}}
      reward: wins(b) * (v - b)`

func TestBidsMatchClosedForms(t *testing.T) {
	for _, c := range []struct {
		name, input string
		bid         func(player string, v float64) float64
		tolerance   float64
	}{
		{"first price", "first-price", func(_ string, v float64) float64 { return v / 2 }, 0.01},
		{"five bidders", formatAuction(5, "wins(b) * (v - b)"), func(_ string, v float64) float64 { return 0.8 * v }, 0.01},
		{"all-pay", "all-pay", func(_ string, v float64) float64 { return v * v / 2 }, 0.02},
		{"second price", formatAuction(3, "wins(b) * (v - max_others(b))"), func(_ string, v float64) float64 { return v }, 1e-3},
		{"risk aversion", formatAuction(3, "where(b <= v, wins(b) * (v - b)^0.5, -1)"), func(_ string, v float64) float64 { return 0.8 * v }, 0.01},
		{"reserve price", formatAuction(3, "wins(b) * (b >= 0.4) * (v - b)"), func(_ string, v float64) float64 {
			if v < 0.42 { // it gains nothing by any bid
				return math.NaN()
			}
			return v - (v*v*v-0.064)/(3*v*v)
		}, 0.01},
		{"asymmetric", asymmetricAuction, func(player string, v float64) float64 {
			return v / (1 + math.Sqrt(1-map[string]float64{"bidder 1": 0.75, "bidder 2": -0.75}[player]*v*v))
		}, 0.015},
		{"common value", "common-value", func(_ string, s float64) float64 { return 2 * s / (2 + s) }, 0.02},
		{"local-local-global", "local-local-global", func(player string, v float64) float64 {
			if player == "global" { // all its bids above the locals' highest sum are equally good
				return math.NaN()
			}
			return max(v-3+2*math.Sqrt2, 0)
		}, 0.02},
	} {
		t.Run(c.name, func(t *testing.T) {
			doc, learned := spectest.OpenAndRun(t, c.input, "rounds=500")
			solved, err := doc.Solve(t.Context(), solve.Options{})
			if err != nil || solved.Status != certify.Converged || solved.Gap.Value > 1e-8 {
				t.Fatalf("the solver returned %+v with error %v, expected a gap of 1e-8", solved.Gap, err)
			}
			for method, tables := range map[string][]game.Table{"run": learned.Tables, "solve": solved.Tables} {
				if actual := computeRMSError(tables, c.bid); !(actual <= c.tolerance) {
					t.Errorf("the bids of %s have an RMS error of %v, expected at most %v", method, actual, c.tolerance)
				}
			}
		})
	}
}

func TestRevenueAndEfficiencyOfSecondPriceAuction(t *testing.T) {
	doc, result := spectest.OpenAndRun(t, formatAuction(3, "wins(b) * (v - max_others(b))"), "rounds=300")
	if revenue := spectest.CollectFinalValues(result, "revenue")[0]; math.Abs(revenue-0.5) > 1e-6 {
		t.Errorf("the revenue is %v, expected the mean of the median of three values, 0.5", revenue)
	}
	if efficiency := doc.MeasureRunEfficiency(t.Context(), result, 1, false); efficiency == nil || math.Abs(*efficiency.Ratio-1) > 1e-6 {
		t.Errorf("the efficiency is %+v, expected a ratio of 1", efficiency)
	}
}

// In the limit of small noise, traders attack below the signal 1 - cost (Morris and Shin, 1998).
func TestGlobalGameHasThreshold(t *testing.T) {
	result := spectest.LoadAndRun(t, `game:
  params: {theta: {law: uniform, low: -0.5, high: 1.5, points: 81}}
  players:
    - name: trader
      count: 20
      private: {x: {law: normal, mean: theta, sd: 0.1, range: [-1, 2], points: 61}}
      actions: {attack: {points: [0, 1]}}
      reward: attack * ((mean(attack) > theta) - 0.3)
rounds: 300`)
	for _, row := range result.Tables[0].Rows {
		// The threshold is 0.7 + 0.1 × the 70% quantile of the normal law, and 20 traders move it by about 0.015.
		if signal, attack := row[1].(float64), row[2].(float64); signal < 0.7 && attack < 0.99 || signal > 0.83 && attack > 0.01 {
			t.Errorf("%s attacks with probability %v at the signal %v, expected a threshold near 0.76", row[0], attack, signal)
		}
	}
}

// With one cost of 0.2 and the other 0.1 or 0.3, the quantities are 4/15, and 19/60 or 13/60.
const privateCostDuopoly = `game:
  players:
    - {name: known, actions: {q: {range: [0.1, 0.4], points: 19}}, reward: q * (1 - q - other.q - 0.2)}
    - name: other
      private: {cost: {values: [0.1, 0.3], probabilities: [0.5, 0.5]}}
      actions: {q: {range: [0.1, 0.4], points: 19}}
      reward: q * (1 - q - known.q - cost)`

func TestPrivateCostsUnderEveryChannel(t *testing.T) {
	for _, settings := range [][]string{
		{"rounds=300"},
		{"rounds=2000", "feedback={loss: 0.5, delay: {law: geometric, mean: 3}, noise: 0.001}"},
		{"rounds=300", "updates=alternating", "start=random"},
		{"rounds=20000", "feedback={kind: payoff, loss: 0.3, delay: 2}"},
		{"rounds=20000", "feedback={kind: [full, payoff]}", "learner=[hedge, thompson-sampling]", "start=random"},
	} {
		table := spectest.LoadAndRun(t, privateCostDuopoly, settings...).Tables[0]
		for i, expected := range []float64{4.0 / 15, 19.0 / 60, 13.0 / 60} {
			if actual := table.Rows[i][2].(float64); math.Abs(actual-expected) > 0.02 {
				t.Errorf("with %v, %v produces %v, expected %v", settings, table.Rows[i][:2], actual, expected)
			}
		}
	}
}

// A given start makes all types learn in parallel lanes, and the default loads the state of the drawn type.
func TestDrawnTypeLearnerMatchesParallelLearner(t *testing.T) {
	for _, feedback := range []string{"{kind: payoff}", "{kind: payoff, loss: 0.3, delay: {law: geometric, mean: 3}}"} {
		settings := []string{"game.params.points=4", "rounds=300", "learner=tsallis-inf", "feedback=" + feedback}
		actual := slices.Concat(spectest.LoadAndRun(t, "first-price", settings...).Profile...)
		expected := slices.Concat(spectest.LoadAndRun(t, "first-price", append(settings, "start=0.25")...).Profile...)
		if !slices.EqualFunc(actual, expected, func(x, y float64) bool { return math.Abs(x-y) < 1e-9 }) {
			t.Errorf("with feedback %s the profile is %v, expected %v", feedback, actual, expected)
		}
	}
}

func TestUnobservedParametersAreNoticed(t *testing.T) {
	const players = "\n  players: [{name: p, count: 2, actions: {b: {points: [0, 1]}}, reward: b * v%s}]"
	const law = "{v: {law: uniform, low: 0, high: 1}}"
	for input, expected := range map[string]string{
		"game:" + fmt.Sprintf(players, ", params: "+law):                           "move it from params to private",
		"game:\n  params: " + law + fmt.Sprintf(players, ""):                       `never see the random parameter "v"`,
		"game:\n  context: v\n  params: " + law + fmt.Sprintf(players, ""):         "",
		"game:" + fmt.Sprintf(players, ", private: "+law):                          "",
		"game:\n  params: " + law + fmt.Sprintf(players, ", private: {w: [1, 2]}"): "never see",
		"common-value": "",
	} {
		if actual := strings.Join(spectest.Open(t, input).Notices(), ""); !strings.Contains(actual, expected) || expected == "" && actual != "" {
			t.Errorf("the notices of\n%s\nare %q, expected %q", input, actual, expected)
		}
	}
}

func TestInvalidPrivateValuesAreRefused(t *testing.T) {
	for private, expected := range map[string]string{
		"{values: [1, 2], probabilities: [0.5, 0.4]}":     "their sum is 0.9",
		"{values: [1, 2], probabilities: [1]}":            "has 2 values and 1 probabilities",
		"{law: uniform, low: 1, high: 0}":                 "cannot have",
		"{law: uniform, low: 0, high: 1, points: 1}":      "at least 2 points",
		"{law: uniform, low: 0, high: 1, every: once}":    "is drawn every round",
		"{law: gaussian, mean: 0, sd: 1, range: [1, -1]}": "to a higher one",
		"0.5": "a list of values, or a law",
	} {
		input := "game: {players: [{name: p, private: {v: " + private + "}, actions: {b: {points: [0, 1]}}, reward: b * v}]}"
		spectest.AssertInputError(t, spectest.TryRun(t, spectest.WriteInput(t, input)), expected)
	}
}
