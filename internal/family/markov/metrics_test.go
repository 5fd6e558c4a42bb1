package markov_test

import (
	"math"
	"testing"

	"example.com/settle.git/internal/testutil/spectest"
)

func TestMetricsAreDiscountedMeans(t *testing.T) {
	// The stock starts at 0 and is 1 ever after, so its discounted mean is the discount, and its long-run mean 1.
	const formulas = `
game:
  type: markov
  discount: 0.8
  state: {stock: {range: [0, 1], points: 2, start: 0, next: 1}}
  players: [{count: 2, actions: {h: {points: [1, 3]}}, reward: h}]
  metrics: {x: stock + 10 * sum(h)}`
	const stage = `
game:
  type: markov
  discount: 0.8
  memory: 1
  stage: {players: [a, b], actions: [c, d], payoffs: [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]}
  metrics: {x: a_c * b_c + payoff_a}`
	for _, c := range []struct {
		input, setting string
		expected       float64
	}{{formulas, "seed=1", 40.8}, {formulas, "game.horizon=2", 40 + 0.8/1.8}, {formulas, "game.continuing=true", 41}, {stage, "seed=1", 0.25 + 2.25}} {
		result := spectest.LoadAndRun(t, c.input, c.setting, "learner=fixed", "rounds=1")
		if actual, _ := result.Final("x"); math.Abs(actual.Mean-c.expected) > 1e-9 {
			t.Errorf("%s: the metric is %v, expected %v", c.setting, actual.Mean, c.expected)
		}
	}
}
