package formula_test

import (
	"fmt"
	"math"
	"testing"

	"example.com/settle.git/examples"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/settletest"
)

func TestExamplesGradientsMatchFiniteDifferences(t *testing.T) {
	for _, example := range examples.List() {
		if g, ok := spectest.Open(t, example.Name).Game.(*formula.Game); ok {
			t.Run(example.Name, func(t *testing.T) { settletest.Gradients(t, g) })
		}
	}
}

func TestEveryFormOfFormulaIsDifferentiatedExactly(t *testing.T) {
	for _, reward := range []string{
		"x^3 - x^-2 + x^0.3 + 2^x + x^x + pow(c, x)", "exp(x) * log(x) / sqrt(x) + log2(x) + log10(x)", "sin(x) * cos(3*x) + tanh(x*c)",
		"abs(x - 0.5) + min(x, 0.5, c) + max(x^2, tax) + clip(x, 0.2, 0.7)", "where(x > 2, sqrt(x - 2), x^2) + (x < 0.5) * x + floor(3*x) * x",
		"let s = sum(x); let u = s * s; x * u / (1 + u)", "x * t * shock - x / c + x % 0.3", "z[0] * z[2] + total(z^2 * v) * x + total(x + v)",
		"total(dot(A, z)^2) + total(dot([x, tax], A) * z) + dot(z, w)", "x * mean(c * x^2) * sum(d * y) * sum(x * 0 + c)",
		"x * sum((x - mean(x))^2)", "total(z * sum(z / sum(z)))", "total(z * sum(z * total(z * sum(x * w))))",
		"x * neighbours(x^2) + total(z * neighbours(z))", "x * neighbours(x * sum(x * tax))", "sum(log(3 + x * neighbours(x^2)))",
		"x * neighbours(x * neighbours(c * x^2))", "sum(neighbours(x * neighbours(x * mean(x)))^2)", "x * sum(shop.y * state.tax)",
	} {
		t.Run(reward, func(t *testing.T) {
			settletest.Gradients(t, spectest.Open(t, spectest.WriteTempFile(t, "game.yaml", fmt.Sprintf(spectest.MultiGroupTemplate, reward))).Game)
		})
	}
}

// computeFirstRoundPayoffs returns each group's mean payoff in round 1, where every action is at the given start.
func computeFirstRoundPayoffs(t *testing.T, text string, overrides ...string) []float64 {
	t.Helper()
	_, result := spectest.OpenAndRun(t, spectest.WriteTempFile(t, "game.yaml", text), append(overrides, "rounds=1", "learner=fixed")...)
	var payoffs []float64
	for _, e := range result.PayoffStats {
		payoffs = append(payoffs, e.Payoff)
	}
	return payoffs
}

func TestFormulaSemanticsMatchManual(t *testing.T) {
	const text = `
game:
  params: {half: 1 / n, n: 2, v: [1, 2 * n, 5], clock: {series: "7\n8\n9\n"}}
  players:
    - name: firm
      table: |
        name,Cost
        north,1
        south,2
        west,6
      network: {edges: "from,to,weight\nnorth,south,10\nwest,south,1\n"}
      actions: {x: [0, 9]}
      reward: 0
    - {name: shop, count: 2, params: {cost: [10, 20]}, actions: {y: [0, 9]}, reward: y}
start: [1, 2, 3, 4, 5]
`
	for reward, expected := range map[string]float64{
		"-2^2 + 2^3^2 + 7 % 4": 511, "x * cost": 23.0 / 3, "sum(x * cost)": 23, "mean(x) + half": 2.5, "sum(cost * y)": 140, "sum(1)": 3,
		"neighbours(x)": 13.0 / 3, "total(v * x) + v[1]": 24, "clock * t": 7, "(1 < x < 3) + (x != 1 and not (x == 2))": 2.0 / 3,
		"let x = x + 1; x * x": 29.0 / 3, "floor(49 * x / 49)": 2, "2 × x − 1": 3,
	} {
		if got := computeFirstRoundPayoffs(t, text, "game.players.0.reward="+`"`+reward+`"`)[0]; math.Abs(got-expected) > 1e-12 {
			t.Errorf("%s has the mean %v, expected %v", reward, got, expected)
		}
	}
}

// The optimum of E (x - k)² is the mean of k, and that of E (k² x - x²/2) is its second moment.
func TestTheGapIsThatOfTheExpectedGame(t *testing.T) {
	for law, moments := range map[string][2]float64{
		"{law: uniform, low: 1, high: 3}": {2, 13.0 / 3}, "{law: gaussian, mean: 2, sd: 0.5}": {2, 4.25}, "{law: lognormal, mean: 2, sd: 0.5}": {2, 4.25},
		"{law: exponential, mean: 0.5}": {0.5, 0.5}, "{law: bernoulli, p: 0.3}": {0.3, 0.3},
	} {
		for power, kind := range []game.Kind{game.UpperBound, game.Estimate} {
			text := fmt.Sprintf("{game: {params: {k: %s}, players: [{actions: {x: [0, 5]}, reward: k^%d * x - x^2/2}]}}", law, power+1)
			_, atOptimum := spectest.OpenAndRun(t, spectest.WriteTempFile(t, "game.yaml", text), "learner=fixed", "rounds=1", "start="+fmt.Sprint(moments[power]))
			if limit := []float64{1e-14, 0.02}[power]; atOptimum.Gap.Value > limit || atOptimum.Gap.Kind != kind {
				t.Errorf("%s to the power %d: the gap at the optimum is %+v", law, power+1, atOptimum.Gap)
			}
			_, learned := spectest.OpenAndRun(t, spectest.WriteTempFile(t, "game.yaml", text), "learner=rogd", "rounds=50000")
			if got := learned.Profile[0][0]; math.Abs(got-moments[power]) > 0.06 {
				t.Errorf("%s to the power %d: play ended at %v, expected %v", law, power+1, got, moments[power])
			}
		}
	}
}

func TestDrawFrequencyAndSharing(t *testing.T) {
	const text = `
game:
  params: {shared: {law: uniform, low: 0, high: 1, every: %[1]s}}
  players:
    - {count: 2, params: {own: {law: uniform, low: 0, high: 1, every: %[1]s}}, actions: {x: [0, 1]}, cost: (x - own)^2}
    - {count: 2, actions: {y: [0, 1]}, cost: (y - shared)^2}
learner: rogd
replicates: 2
rounds: 500
`
	for every, sameInReplicates := range map[string]bool{"once": true, "replicate": false} {
		_, r := spectest.OpenAndRun(t, spectest.WriteTempFile(t, "game.yaml", fmt.Sprintf(text, every)))
		same := r.Replicates[0].PayoffStats[1].Payoff == r.Replicates[1].PayoffStats[1].Payoff
		if r.Gap.Value > 1e-9 || same != sameInReplicates || r.Profile[0][0] == r.Profile[1][0] || r.Profile[2][0] != r.Profile[3][0] {
			t.Errorf("every %s: profile %v, gap %v, the same in both replicates: %v", every, r.Profile, r.Gap.Value, same)
		}
	}
}
