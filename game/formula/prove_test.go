package formula_test

import (
	"math"
	"testing"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/testutil/spectest"
)

// loadPlayerFamilyGame loads a game of n players with the given actions and reward.
func loadPlayerFamilyGame(t testing.TB, n int, actions, reward string) game.Game {
	t.Helper()
	return spectest.Load(t, `
game:
  type: formula
  params:
    w: [1, 2, 3]
    Q: [[2, 1, 0], [1, 2, 1], [0, 1, 2]]
    R: [[1, 2, 0], [2, 1, 0], [0, 0, 1]]
    mood: {law: uniform, low: 0.5, high: 1.5}
    shock: {law: gaussian, mean: 1, sd: 3, every: replicate}
  players:
    - name: p
      count: %d
      params: {v: {from: 1, to: 2}, a: {from: 0.3, to: 0.9}, s: {from: -1, to: 1}}
      network:
        first: 1
        edges: |
          from,to,weight
          1,2,1
          2,1,1
          2,3,0.5
          3,2,0.5
      actions: {%s}
      reward: "%s"
`, n, actions, reward).Game
}

const (
	positive = "x: [0, 2]"
	signed   = "x: [-1, 2]"
	pair     = "x: [0, 2], y: [0, 1]"
	vector   = "x: {size: 3, total: [0, v]}"
	long     = "x: {size: 5000, range: [0, 1], total: 7}"
)

func TestRewardCurvatureIsProvedFromFormula(t *testing.T) {
	for expected, rewards := range map[game.Curvature][][2]string{
		game.Linear: {
			{positive, "x * (v - neighbours(x))"}, {positive, "x * (sum(x) - x)"}, {vector, "dot(w, x) * v"},
		},
		game.Concave: {
			{positive, "x * (1 - a - sum(x))"}, {positive, "x * (mood - v * mean(x)) - a * x^3"}, {positive, "x * (1 - mood * sum(x))"},
			{positive, "v * x / (0.1 + sum(x)) - x"}, {positive, "v * x / sum(x) - x"}, {positive, "x^0.5 / (1 + sum(x^0.5)) - x"},
			{positive, "log(1 + v * x / (0.1 + neighbours(x))) - a * x"}, {positive, "log(1 + v * x / (0.1 + sum(x) - x))"},
			{positive, "x * (10 - sum(x)^2)"}, {positive, "x^a - x"}, {positive, "x^(1 - a) / (1 - a)"}, {positive, "-x * log(x)"},
			{positive, "sqrt(x) - x^2.5"}, {positive, "tanh(x)"}, {positive, "sin(x)"}, {positive, "1 - exp(-v * x)"}, {positive, "log(v + 1 - x)"},
			{signed, "-abs(x - mean(x))"}, {signed, "min(x, v, 2 - x)"}, {signed, "-max(0, x - 1)^2"}, {signed, "-(x - s)^4"},
			{signed, "x * (s + 0.3 * neighbours(x)) - x^2 / 2"}, {signed, "-sqrt(1 + x^2)"}, {signed, "-log(1 + exp(x))"},
			{signed, "shock * x - where(v > 1.5, x^2, x^4)"}, {signed, "-x^2 * (2 + sin(t))"},
			{pair, "sqrt(x * y)"}, {pair, "x^0.3 * y^0.6 - x"}, {pair, "log(1 + v * x + a * y)"}, {pair, "x * y - x^2 - y^2"}, {pair, "min(x, v * y)"},
			{vector, "total(w * x / (0.1 + sum(x)) - x)"}, {vector, "-dot(x, dot(Q, x))"}, {vector, "log(1 + dot(w, x)) - x[0]^2"},
			{vector, "0.3 * total(x)^2 - total(x^2)"},
			{long, "-total(x * (0.1 + 0.002 * (1 + sum(x))))"}, {long, "sqrt(total(x)) - total(abs(x - a))"},
		},
		game.Unknown: { // none of these is concave
			{positive, "x^2"}, {positive, "s * x^2"}, {positive, "x^v"}, {positive, "x^2 / (1 + sum(x^2))"}, {positive, "x * exp(-2 * sum(x))"},
			{positive, "-shock * x^2"}, {positive, "where(x > 1, x, 0)"}, {positive, "floor(x)"}, {positive, "abs(x)"}, {positive, "sin(2 * x)"},
			{signed, "-x^3"}, {signed, "-1 / x^2"}, {signed, "sqrt(x^2)"}, {signed, "sqrt(abs(x))"}, {signed, "log(x^2)"}, {signed, "max(x, 0)"},
			{signed, "sqrt(max(x, 0))"}, {signed, "x / (0.1 + sum(x))"}, {signed, "-log(1 + x^2)"}, {signed, "sqrt((x - s)^2)"}, {signed, "-1 / abs(x)"},
			{signed, "sum((x - mean(x))^2)"}, {signed, "-min(x, 1)^2"},
			{pair, "x * y"}, {pair, "x^0.6 * y^0.6"}, {pair, "2.1 * x * y - x^2 - y^2"}, {pair, "x * log(1 + y)"},
			{vector, "-dot(x, dot(R, x))"}, {vector, "0.4 * total(x)^2 - total(x^2)"}, {vector, "x[0] * x[1]"}, {vector, "total((w - 2.5) * x^2)"},
			{vector, "-total(x) * dot(w, x)"},
		},
	} {
		for _, r := range rewards {
			if actual := loadPlayerFamilyGame(t, 5, r[0], r[1]).Groups()[0].Curvature; actual != expected {
				t.Errorf("%s on %s: curvature %d, expected %d", r[1], r[0], actual, expected)
			}
		}
	}
}

func TestPropertiesOfPlayerFamiliesAreProved(t *testing.T) {
	properties := []game.Property{game.Monotone, game.StronglyMonotone, game.RescaledMonotone, game.Potential, game.ZeroSum, game.Affine}
	for _, c := range [][3]string{
		{positive, "x * (1 - a - sum(x))", "MSRP-A"},
		{positive, "x * (1 - v * sum(x))", "--R--A"},
		{positive, "x * (1 + 0.9 * mean(x)) - x^2 / 2", "MSRP-A"},
		{positive, "x * (1 + 1.1 * mean(x)) - x^2 / 2", "---P-A"},
		{positive, "x / (0.1 + sum(x)) - a * x", "MSR---"},
		{positive, "v * x / (0.1 + sum(x)) - x", "--R---"},
		{positive, "v * log(1 + x) - x * sum(x)", "MSRP--"},
		{signed, "x * (s + 0.85 * neighbours(x)) - x^2 / 2", "MSRP-A"},
		{signed, "x * (s + 0.9 * neighbours(x)) - x^2 / 2", "---P-A"},
		{signed, "-abs(x - s) - x * sum(x)", "MSRP--"},
		{signed, "-(x - s)^4", "M--P--"},
		{signed, "x - mean(x)", "M--PZA"},
		{vector, "total(x * (mood - w * sum(x) - a))", "MSRP-A"},
		{vector, "total(x / (0.1 + sum(x)))", "MSR---"},
		{long, "-total(x * (0.1 + 0.002 * (1 + sum(x))))", "MSRP-A"},
	} {
		g, actual := loadPlayerFamilyGame(t, 1000, c[0], c[1]), []byte("MSRPZA")
		for i, p := range properties {
			if !game.ProveProperties(g, p, false).Holds {
				actual[i] = '-'
			}
		}
		if string(actual) != c[2] {
			t.Errorf("%s: proved %s, expected %s", c[1], actual, c[2])
		}
	}
}

func TestCournotMonotonicityModulusMatchesClosedForm(t *testing.T) {
	proof := game.ProveProperties(loadPlayerFamilyGame(t, 1_000_000, positive, "x * (1 - a - 3 * sum(x))"), game.StronglyMonotone, true)
	if math.Abs(proof.Modulus-3) > 1e-12 {
		t.Errorf("the modulus is %v, expected the slope of demand", proof.Modulus)
	}
}

func BenchmarkProof(b *testing.B) {
	g := loadPlayerFamilyGame(b, 100_000, positive, "x * (1 - a - sum(x))")
	for b.Loop() {
		game.ProveProperties(g, game.StronglyMonotone, false)
	}
}
