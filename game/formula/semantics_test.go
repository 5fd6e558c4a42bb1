package formula_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/internal/testutil/spectest"
)

const (
	// In these games b is a constant, which is folded, and an action, which is evaluated on the tape.
	constantGame = `game: {params: {b: %v}, players: [{name: p, actions: {x: [0, 1]}, reward: "(%s) + x * b"}]}`
	variableGame = `game: {players: [{name: p, actions: {b: [-1e300, 1e300]}, reward: "%s"}]}`
)

// compileReward returns the reward of a one-player experiment as a function of its action.
func compileReward(t *testing.T, format string, args ...any) func(action float64) float64 {
	t.Helper()
	f, err := field.Open(spectest.Load(t, format, args...).Game, 1, 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return func(action float64) float64 { return f.ComputePayoffs([]float64{action})[0] }
}

func TestPrecedenceMatchesPython(t *testing.T) {
	for formula, expected := range map[string]float64{ // with b = 3
		"not b > 5": 1, "!b > 5": 1, "not b == 4": 1, "not b - 3": 1, "not b * 0": 1, "not b + 1 > 5": 1, "not not b > 2": 1,
		"not (b) - 3": 1, "not(b) > 5": 1, "not(b > 5)": 1, "(not b) > 5": 0, "(not b) + 2": 2, "2 * not b": 0, "2 * (not b > 5)": 2,
		"not b > 5 and b > 4": 0, "not b < 5 or b > 2": 1, "b > 2 and not b > 5": 1, "b > 5 or not b + 1 == 5": 1,
		"where(not b > 5, 7, 8)": 7, "[not b > 5, 0][0]": 1, "let c = not b > 5; c": 1, "not 4 < b < 5": 1, "not 1 < b < 2": 1,
		"1 < b < 5": 1, "5 > b > 2": 1, "1 < b < 2": 0, "(1 < b) < 2": 1, "b == 3 == 3": 1, "(b == 3) == 3": 0, "b != 2 != 1": 1,
		"1 < b == 3": 1, "3 == b < 2": 0, "3 == b > 2 > 1": 1, "1 < 2 < b == 3 != 1 < 2": 1, "not b == 3 == 3": 0,
		"(1 < b < 5) == 1": 1, "(b > 1 and b > 2) == 1": 1, "1 or b and 0": 1, "b < 2 + 2": 1,
		"-b^2": -9, "-b**2": -9, "(-b)^2": 9, "2^-b": 0.125, "2^b^2": 512, "2^-b * 8": 1, "2 * -b^2": -18, "- -b": 3, "1 - -b": 4,
		"12 / b / 2": 2, "12 / b * 2": 8, "10 - b - 2": 5, "-7 % b": 2, "7 % -b": -2, "2 * b % 4": 2, "7%b": 1, "−b × 2": -6,
	} {
		folded, onTape := compileReward(t, constantGame, 3, formula)(0), compileReward(t, variableGame, formula)(3)
		if folded != expected || onTape != expected {
			t.Errorf("%s is %v when folded and %v on the tape, expected %v", formula, folded, onTape, expected)
		}
	}
}

func TestAmbiguousFormulasAreRejected(t *testing.T) {
	for formula, expected := range map[string]string{
		"not(b > 5) * 2": "ambiguous", "not(b) + 1": "ambiguous", "not(b) * 2 * 3": "ambiguous", "5 * not b > 2": "add parentheses",
		"b * 5% - 1": "percentage", "2.5% + b": "percentage", "max(b, 1,000)": "comma", "max(b, 0,05)": "comma",
	} {
		doc, err := catalog.Builtin.Load(spectest.WriteInput(t, fmt.Sprintf(variableGame, formula)), nil)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v and the error %v, expected an error with %q", formula, doc != nil, err, expected)
		}
	}
}

func TestExactValuesOfLogarithmsAndPowers(t *testing.T) {
	for _, c := range []struct {
		formula     string
		first, last int
		// point returns an argument and the exact value of the formula there.
		point func(n float64) (b, value float64)
	}{
		{"log10(b)", -300, 300, func(n float64) (float64, float64) { return math.Pow10(int(n)), n }},
		{"log2(b)", -1000, 1000, func(n float64) (float64, float64) { return math.Ldexp(1, int(n)), n }},
		{"sqrt(b)", 0, 3000, func(n float64) (float64, float64) { return n * n, n }},
		{"b^(1/3)", 0, 3000, func(n float64) (float64, float64) { return n * n * n, n }},
		{"pow(b, 0.2)", 0, 1000, func(n float64) (float64, float64) { return n * n * n * n * n, n }},
		{"b^1.5", 0, 3000, func(n float64) (float64, float64) { return n * n, n * n * n }},
		{"b^(2/3)", 0, 3000, func(n float64) (float64, float64) { return n * n * n, n * n }},
		{"b^-0.5", 0, 40, func(n float64) (float64, float64) { return math.Ldexp(1, 2*int(n)), math.Ldexp(1, -int(n)) }},
		{"1.5^b", 0, 20, func(n float64) (float64, float64) { return n, math.Ldexp(math.Pow(3, n), -int(n)) }},
		{"10^b", 0, 22, func(n float64) (float64, float64) { return n, math.Pow10(int(n)) }},
	} {
		// Scaling by a power of two is exact, and keeps fractions from being rounded away.
		onTape := compileReward(t, variableGame, fmt.Sprintf("floor(2^60 * %s)", c.formula))
		for n := c.first; n <= c.last; n++ {
			b, expected := c.point(float64(n))
			if actual := onTape(b) / 0x1p60; actual != expected {
				t.Errorf("%s at %v is %v on the tape, expected %v", c.formula, b, actual, expected)
			}
			if n%(1+c.last/40) != 0 {
				continue
			}
			if actual := compileReward(t, constantGame, b, c.formula)(0); actual != expected {
				t.Errorf("%s at %v is %v when folded, expected %v", c.formula, b, actual, expected)
			}
		}
	}
}

func TestValuesNearExactOnesAreNotRounded(t *testing.T) {
	for formula, expected := range map[string]float64{"floor(log10(b))": 11, "floor(b^(1/3))": 9999, "log10(b) < 12": 1} {
		if actual := compileReward(t, variableGame, formula)(1e12 - 1); actual != expected {
			t.Errorf("%s at 1e12 - 1 is %v, expected %v", formula, actual, expected)
		}
	}
}
