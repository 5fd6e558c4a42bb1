package continuous_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/continuous"
)

func formatFamily(count int, params, actions, reward string) string {
	return fmt.Sprintf(spectest.FamilyTemplate, count, params, actions, reward, "")
}

func TestSolveMatchesClosedFormsAcrossJumps(t *testing.T) {
	const uniformValue = "v: {law: uniform, low: 0, high: 1}"
	const hotelling = "where(%[1]s < %[2]s, ((x + y)/2)^2, where(%[1]s > %[2]s, 1 - ((x + y)/2)^2, 0.5))"
	for name, c := range map[string]struct {
		game      string
		expected  []float64 // in ascending order
		tolerance float64
	}{
		"irrational cost":   {formatFamily(2, "", "p: [0.1, 7.3]", "wins(-p) * (p - sqrt(2)) * (10 - p)"), []float64{math.Sqrt2, math.Sqrt2}, 1e-12},
		"wide range":        {formatFamily(2, "", "p: [0, 1e7]", "wins(-p) * (p - 2.3) * max(10 - p, 0)"), []float64{2.3, 2.3}, 1e-12},
		"unequal costs":     {formatFamily(2, "c: [2, 3.3]", "p: [0, 10]", "wins(-p) * (p - c) * (10 - p)"), []float64{3.3, 3.3}, 1e-12},
		"nested sum":        {formatFamily(2, "", "p: [0, 10]", "(p - 2.2) * (p <= mean(p)) / sum(p <= mean(p))"), []float64{2.2, 2.2}, 1e-12},
		"scoring auction":   {formatFamily(2, "", "p: [0, 10], q: [0, 5]", "wins(2*q - p) * (p - 1 - q^2)"), []float64{1, 1, 2, 2}, 1e-5},
		"capped all-pay":    {formatFamily(2, "", "b: [0, 0.4]", "wins(b) - b"), []float64{0.4, 0.4}, 0},
		"fixed cost":        {formatFamily(3, "f: [100, 2500, 100]", "q: [0, 100]", "q * (90 - sum(q)) - f * (q > 0)"), []float64{0, 30, 30}, 1e-6},
		"moving threshold":  {fmt.Sprintf(spectest.PairTemplate, "x: [0, 5]", "-(x - 0.96*y - 0.16)^2 + (x < y)/100", "y: [0, 5]", "2 * (x*y < 0.475) - (y - 5)^2/100"), []float64{0.625, 0.76}, 1e-6},
		"floor":             {formatFamily(1, "", "x: [0, 1000]", "3 * floor(x / 0.7) - x^2 / 10"), []float64{21.7}, 1e-12},
		"narrow window":     {formatFamily(1, "", "x: [0, 10]", "50 * (abs(x - 7.77) < 1e-5) - (x - 6)^2"), []float64{7.76999}, 1e-12},
		"private values":    {formatFamily(2, uniformValue, "k: [0, 1.3]", "(k * v > mean(k * v)) * (v - k * v)"), []float64{0.5, 0.5}, 0.02},
		"irrational median": {fmt.Sprintf(spectest.PairTemplate, "x: [0, 1]", fmt.Sprintf(hotelling, "x", "y"), "y: [0, 1]", fmt.Sprintf(hotelling, "y", "x")), []float64{math.Sqrt2 / 2, math.Sqrt2 / 2}, 1e-12},
	} {
		t.Run(name, func(t *testing.T) {
			actions := slices.Concat(solveToConvergence(t, spectest.Open(t, c.game), solve.Options{Threads: 1}).Profile...)
			assertNear(t, "the sorted actions", slices.Sorted(slices.Values(actions)), c.expected, c.tolerance)
		})
	}
}

func TestSolveReportsTheTrueGapWithoutAPureEquilibrium(t *testing.T) {
	s, err := continuous.Solve(t.Context(), spectest.Open(t, formatFamily(2, "", "b: [0, 2]", "wins(b) - b")).Game, solve.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	// In an all-pay auction a bidder can outbid its rival by any margin, or bid nothing.
	low, high := min(s.Profile[0][0], s.Profile[1][0]), max(s.Profile[0][0], s.Profile[1][0])
	expected := max(max(1-high, 0)+low, max(1-low, 0)-(1-high))
	if low == high {
		expected = max(1-high, 0) - (0.5 - high)
	}
	if s.Status != certify.Stalled || math.Abs(s.Gap.Value-expected) > 1e-12 {
		t.Errorf("got status %s and gap %v at %v, expected stalled and %v", s.Status, s.Gap.Value, s.Profile, expected)
	}
}

func TestSolveFromSingularBoundsInAnyRange(t *testing.T) {
	const logitPrice = 2.598941862458 // the root of (p - 1)(1 - share) = 1
	for reward, expected := range map[string]float64{
		"100 * x / sum(x) - 10 * x":                       2.5,
		"100 * x / (sum(x) + 1e-12) - 10 * x":             2.5,
		"100 * where(sum(x) > 0, x / sum(x), 0) - 10 * x": 2.5,
		"8 * sqrt(x) / sum(sqrt(x)) - x":                  1,
		"log(x) - x":                                      1,
		"(x - 1) * exp(3 - x) / (1 + sum(exp(3 - x)))":    logitPrice,
	} {
		for _, actions := range []string{"x: [0, 100]", "x: [0, 1e8]"} {
			t.Run(reward+", "+actions, func(t *testing.T) {
				s := solveToConvergence(t, spectest.Open(t, formatFamily(2, "", actions, reward)), solve.Options{Threads: 1})
				assertNear(t, "the profile", slices.Concat(s.Profile...), []float64{expected, expected}, 1e-8)
			})
		}
	}
}
