package continuous_test

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/random"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/continuous"
)

func solveToConvergence(t *testing.T, doc *spec.Document, o solve.Options) *solve.Solution {
	t.Helper()
	s, err := continuous.Solve(t.Context(), doc.Game, o)
	if err != nil {
		t.Fatal(err)
	}
	if s.Status != certify.Converged {
		t.Fatalf("%s: %s", s.Status, s.Reason)
	}
	return s
}

func assertNear(t *testing.T, description string, actual, expected []float64, tolerance float64) {
	t.Helper()
	if distance := floats.Distance(actual, expected, math.Inf(1)); !(distance <= tolerance) {
		t.Errorf("%s differs by %g: got %v, expected %v", description, distance, actual[:min(len(actual), 6)], expected[:min(len(expected), 6)])
	}
}

// computeCournotEquilibrium returns the outputs at a price of a - sum(q), with costs evenly from 0 to maxCost.
func computeCournotEquilibrium(n int, a, maxCost float64) []float64 {
	costs, q := floats.Span(make([]float64, n), 0, maxCost), make([]float64, n)
	active, sum := 0, 0.0
	for ; active < n && costs[active] < (a+sum)/float64(active+1); active++ {
		sum += costs[active]
	}
	for i := range active {
		q[i] = (a+sum)/float64(active+1) - costs[i]
	}
	return q
}

func TestSolveFindsCournotEquilibriumInAnyUnitsAndSize(t *testing.T) {
	for _, c := range []struct {
		n            int
		high, reward string
	}{
		{3, "1", "%s"}, {3, "1e6", "%s"}, {10, "1", "1e9 * %s + 1e12"}, {10, "1", "1e-9 * %s"}, {10, "1", "10^(40 * c) * %s"}, {20_000, "1", "%s"},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			doc := spectest.Load(t, spectest.FamilyTemplate, c.n, "c: {from: 0, to: 0.3}", "q: [0, "+c.high+"]", fmt.Sprintf(c.reward, "q * (1 - c - sum(q))"), "")
			assertNear(t, "the profile", slices.Concat(solveToConvergence(t, doc, solve.Options{}).Profile...), computeCournotEquilibrium(c.n, 1, 0.3), 1e-11)
		})
	}
}

func TestACapActsAsATax(t *testing.T) {
	for _, n := range []int{3, 2000} {
		expected := computeCournotEquilibrium(n, 1-0.4, 0.3)
		limit := fmt.Sprintf(`"sum(q) <= %v", "sum(q^2) <= 5"`, floats.Sum(expected))
		s := solveToConvergence(t, spectest.Load(t, spectest.FamilyTemplate, n, "c: {from: 0, to: 0.3}", "q: [0, 1]", "q * (1 - c - sum(q))", limit), solve.Options{})
		assertNear(t, "the profile", slices.Concat(s.Profile...), expected, 1e-11)
		assertNear(t, "the prices", s.Prices, []float64{0.4, 0}, 1e-10)
		if s.Gap.Value > 1e-9 || s.Metrics["violation"] > 1e-12 || s.Tables[0].Name != "prices" {
			t.Errorf("gap %v, metrics %v, tables %v", s.Gap, s.Metrics, s.Tables)
		}
	}
}

func TestSolveMatchesClosedForms(t *testing.T) {
	for _, c := range []struct {
		n                           int
		actions, reward, constraint string
		expected                    []float64
	}{
		{5, "x: [0, 1000]", "3 * x / sum(x) - x", "", []float64{3 * 4.0 / 25}},
		{4, "x: [0, 9]", "sqrt(x) - 20 * x", "", []float64{1.0 / 1600}},
		{2, "x: [0, 9]", "log(x) - x * sum(x)", "", []float64{math.Sqrt(1.0 / 3)}},
		{3, "x: {size: 3, total: 1}", "total([1, 2, 5] * x / sum(x))", "", []float64{0.125, 0.25, 0.625}},
		{2, "x: {size: 2, radius: 2}", "dot([3, 4], x) - 0.1 * dot(x, sum(x))", "", []float64{1.2, 1.6}},
		{2, "x: [-1, 1], y: [0, 1e4]", "-abs(x - 0.3) - 0.1 * x * sum(x) - (y - 70)^2", "", []float64{0.3, 70}},
		{4, "x: [0, 5]", "x", `"sum(x^2) <= 1"`, []float64{0.5}},
		{4, "x: [0, 5]", "-x^2", `"sum(x) <= 2", "sum(x) >= 2"`, []float64{0.5}},
		{3, "x: [-2, 2]", "-(x^2 - 1)^2 + x - x^3 / 3", "", []float64{1}},
		{3, "x: [-5, 5]", "-(x - 1)^2 - sum((x - mean(x))^2)", "", []float64{1}},
	} {
		t.Run(c.reward, func(t *testing.T) {
			s := solveToConvergence(t, spectest.Load(t, spectest.FamilyTemplate, c.n, "", c.actions, c.reward, c.constraint), solve.Options{})
			assertNear(t, "the profile", slices.Concat(s.Profile...), slices.Repeat(c.expected, c.n), 1e-9)
		})
	}
}

func TestSolveHandlesMerelyMonotoneAndIllConditionedGames(t *testing.T) {
	doc := spectest.Load(t, spectest.PairTemplate, "x: [-1, 1]", "(x - 0.2) * (y + 0.7)", "y: [-1, 1]", "-(x - 0.2) * (y + 0.7)")
	assertNear(t, "the saddle", slices.Concat(solveToConvergence(t, doc, solve.Options{}).Profile...), []float64{0.2, -0.7}, 1e-12)

	const illConditioned = "-(x - y - 0.1)^2 - 1e-7 * (x + y - 0.5)^2"
	doc = spectest.Load(t, spectest.PairTemplate, "x: [-1, 1]", illConditioned, "y: [-1, 1]", illConditioned)
	assertNear(t, "the ill-conditioned optimum", slices.Concat(solveToConvergence(t, doc, solve.Options{}).Profile...), []float64{0.3, 0.2}, 1e-8)
}

func TestSolveHandlesZeroSumGamesOverSimplices(t *testing.T) {
	for seed, n := range []int{3, 10, 10, 10, 25, 60} {
		matrix := make([][]float64, n)
		for i := range n * n {
			matrix[i/n] = append(matrix[i/n], random.Seed(uint64(seed)).With(uint64(i)).Normal())
		}
		text, _ := json.Marshal(matrix)
		s := solveToConvergence(t, spectest.Load(t, `game:
  params: {A: %s}
  players:
    - {name: row, actions: {x: {size: %d, total: 1}}, reward: "dot(x, dot(A, y))"}
    - {name: column, actions: {y: {size: %[2]d, total: 1}}, cost: "dot(x, dot(A, y))"}`, text, n), solve.Options{})
		rows, columns := make([]float64, n), make([]float64, n)
		for i, row := range matrix {
			rows[i] = floats.Dot(row, s.Profile[1])
			floats.AddScaled(columns, s.Profile[0][i], row)
		}
		if duality := slices.Max(rows) - slices.Min(columns); duality > 1e-11 {
			t.Errorf("size %d: the duality gap is %g", n, duality)
		}
	}
}

func TestSolveListsAllEquilibria(t *testing.T) {
	s := solveToConvergence(t, spectest.Load(t, spectest.PairTemplate, "x: [-1, 1]", "2 * x * y - x^2 / 2", "y: [-1, 1]", "2 * x * y - y^2 / 2"), solve.Options{All: true})
	var all []float64
	for _, e := range s.Equilibria {
		all = append(all, slices.Concat(e.Profile...)...)
	}
	if len(all) != 6 || *s.Complete {
		t.Fatalf("found %v, complete %v", all, *s.Complete)
	}
	assertNear(t, "the list", all, []float64{-1, -1, 0, 0, 1, 1}, 1e-12)

	s = solveToConvergence(t, spectest.Load(t, spectest.FamilyTemplate, 4, "", "q: [0, 1]", "q * (1 - sum(q))", ""), solve.Options{All: true})
	if len(s.Equilibria) != 1 || !*s.Complete {
		t.Errorf("Cournot has %d equilibria, complete %v", len(s.Equilibria), *s.Complete)
	}
}

func TestSolveReportsWhyNoEquilibriumWasFound(t *testing.T) {
	for expected, g := range map[string]game.Game{
		"may have none":      spectest.Load(t, spectest.PairTemplate, "x: [0, 1]", "(x - y)^2", "y: [0, 1]", "-(x - y)^2").Game,
		"shared constraints": spectest.Load(t, spectest.FamilyTemplate, 3, "", "x: [1, 2]", "-x^2", `"sum(x) <= 2"`).Game,
	} {
		s, err := continuous.Solve(t.Context(), g, solve.Options{})
		if err != nil || s.Status == certify.Converged || !strings.Contains(s.Reason, expected) {
			t.Errorf("got %+v, %v; expected a reason with %q", s, err, expected)
		}
	}
}
