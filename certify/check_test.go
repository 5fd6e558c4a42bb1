package certify_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/solve"
)

func checkDocument(t *testing.T, doc *spec.Document) *spec.Analysis {
	t.Helper()
	a, err := doc.Analyze(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

const threePlayers = `game:
  players:
    - {name: one, actions: {a1: [-1, 2]}, cost: a1*a2*a3 + a1^2}
    - {name: two, actions: {a2: [-1, 2]}, cost: a1*a2*a3 + a2^2}
    - {name: three, actions: {a3: [-1, 2]}, cost: a1*a2*a3 + a3^2}`

func TestCheckGivesKnownVerdictsOnGameProperties(t *testing.T) {
	family := func(n int, actions, reward string) string {
		return fmt.Sprintf(spectest.FamilyTemplate, n, "v: {from: 1, to: 2}", actions, reward, "")
	}
	pair := func(first, second string) string {
		return fmt.Sprintf(spectest.PairTemplate, "x: [-1, 1]", first, "y: [-1, 1]", second)
	}
	// The signs are for concave, monotone, strongly, stable, locally, potential, zero-sum and unique.
	for _, c := range [][3]string{
		{family(50_000, "x: [0, 1]", "x * (3 - v - sum(x))"), "++++++-+", "rogd"},
		{family(3, "x: [0, 1]", "x * (3 - v * sum(x))"), "+++++--+", "rogd"},
		{family(2000, "x: [0, 1]", "x * (3 - v * sum(x))"), "+--?" + "?--+", "rogd"},
		{threePlayers, "+--?++-?", "rogd"},
		{pair("x * y", "-x * y"), "++----+?", "optimistic"},
		{pair("1e9 * (x * y - 1e-3 * x^2)", "-1e9 * (x * y + 1e-3 * y^2)"), "+++++--+", "optimistic"},
		{pair("2 * x * y - x^2 / 2", "2 * x * y - y^2 / 2"), "+---++--", "rogd"},
		{pair("x * y + 0.1 * x^2", "-x * y"), "---??--?", ""},
		{pair("-x^4", "-y^4"), "++?+++-?", "rogd"},
		{"game: {type: finite, payoffs: [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]}", "++----+?", "optimistic"},
		{"game: {type: finite, payoffs: [[[2, 0], [0, 1]], [[1, 0], [0, 2]]]}", "+---++--", "optimistic-hedge"},
		{"game: {type: finite, payoffs: [[[3, 0], [4, 1]], [[3, 4], [0, 1]]]}", "++-+++-?", "optimistic-hedge"},
	} {
		a, actual := checkDocument(t, spectest.Load(t, "%s", c[0])), ""
		for _, p := range certify.Properties {
			found := a.Properties[p]
			actual += map[certify.Verdict]string{certify.Proved: "+", certify.Refuted: "-", certify.NotRefuted: "?"}[found.Verdict]
			if (found.Witness != nil) != (found.Verdict == certify.Refuted) {
				t.Errorf("%s is %s, with the witness %v", p, found.Verdict, found.Witness)
			}
		}
		if first := append(a.Recommended, "")[0]; actual != c[1] || first != c[2] {
			t.Errorf("%s\ngot %s and %q, expected %s and %q", c[0], actual, first, c[1], c[2])
		}
	}
}

func TestWitnessMatchesAnalyticGradient(t *testing.T) {
	w := checkDocument(t, spectest.Load(t, threePlayers)).Properties[game.Monotone].Witness
	a, b, product := slices.Concat(w.Profiles[0]...), slices.Concat(w.Profiles[1]...), 0.0
	for i := range a {
		gradient := func(z []float64) float64 { return -z[(i+1)%3]*z[(i+2)%3] - 2*z[i] }
		product += (gradient(a) - gradient(b)) * (a[i] - b[i])
	}
	if both := slices.Concat(a, b); product <= 0 || math.Abs(product-w.Value) > 1e-12 || slices.Min(both) < -1 || slices.Max(both) > 2 {
		t.Errorf("the analytic product is %v, for %+v", product, w)
	}
}

func TestModulusIsTheSmallestEigenvalue(t *testing.T) {
	a := checkDocument(t, spectest.Load(t, spectest.PairTemplate, "x: [0, 1]", "-x^2 + 3 * x * y", "y: [0, 1]", "-2 * y^2 - x * y"))
	if actual, expected := a.Properties[game.StronglyMonotone].Modulus, 3-math.Sqrt2; math.Abs(actual-expected) > 1e-12 {
		t.Errorf("the modulus is %v, expected %v", actual, expected)
	}
}

func TestVerdictsAtKinksAndExtremeScales(t *testing.T) {
	pair := func(first, second string) string {
		return fmt.Sprintf(spectest.PairTemplate, "x: [0, 1]", first, "y: [0, 1]", second)
	}
	family := func(actions, reward, constraint string) string {
		return fmt.Sprintf(spectest.FamilyTemplate, 2, "", actions, reward, constraint)
	}
	for _, c := range []struct {
		experiment string
		property   game.Property
		expected   certify.Verdict
	}{
		{pair("x*y - x^2/2 - 5*max(x - 1.2, 0)", "2*x*y - y^2/2 - 5*max(y - 1.2, 0)"), game.Monotone, certify.Refuted},
		{pair("x*y - x^2/2 + 5*min(x + 0.1, 0)", "2*x*y - y^2/2 + 5*min(y + 0.1, 0)"), game.UniqueEquilibrium, certify.Refuted},
		{pair("min(x, y) - x^2/4", "min(x, y) - y^2/4"), game.UniqueEquilibrium, certify.Refuted},
		{pair("min(x, y) - x^2/4", "min(x, y) - y^2/4"), game.VariationallyStable, certify.Refuted},
		{pair("min(x, y) - x^2/4", "min(x, y) - y^2/4"), game.StronglyMonotone, certify.NotRefuted},
		{pair("-abs(x - y) - x^2/4", "-abs(x - y) - y^2/4"), game.UniqueEquilibrium, certify.Refuted},
		{family("x: [0, 1]", "min(sum(x), 1) - x^2/2", ""), game.UniqueEquilibrium, certify.Refuted},
		{family("x: [0, 1]", "x - max(sum(x) - 1, 0)^2 - x^2/2", ""), game.UniqueEquilibrium, certify.Proved},
		{family("x: [0, 1]", "x * (2 - sum(x)) - abs(x - 0.5)", ""), game.UniqueEquilibrium, certify.Proved},
		{family("x: [1, 3]", "-x^2", "sum(x) <= 1"), game.UniqueEquilibrium, certify.NotRefuted},
		{family("x: [0, 3]", "-x^2", "sum(x) <= 1"), game.UniqueEquilibrium, certify.Proved},
		{family("x: [0, 1]", "log(x - 2) - x^2", ""), game.UniqueEquilibrium, certify.NotRefuted},
		{pair("1e18*x + x*y", "1e18*y + x*y"), game.Monotone, certify.NotRefuted},
		{family("x: [0, 200]", "x * exp(-sum(x))", ""), game.OwnConcave, certify.Refuted},
	} {
		if actual := checkDocument(t, spectest.Open(t, c.experiment)).Properties[c.property]; actual.Verdict != c.expected {
			t.Errorf("%s\n%s is %s (%s), expected %s", c.experiment, c.property, actual.Verdict, actual.Reason, c.expected)
		}
	}
}

func TestListOfEquilibriaAtASharedKinkIsIncomplete(t *testing.T) {
	doc := spectest.Load(t, spectest.PairTemplate, "x: [0, 1]", "min(x, y) - x^2/4", "y: [0, 1]", "min(x, y) - y^2/4")
	solution, err := doc.Solve(t.Context(), solve.Options{All: true, Threads: 1})
	if err != nil || *solution.Complete || len(solution.Equilibria) < 2 {
		t.Errorf("got %+v and the error %v, expected an incomplete list of several equilibria", solution, err)
	}
}

func TestGapAtAMaskedInfiniteSlope(t *testing.T) {
	doc := spectest.Load(t, spectest.FamilyTemplate, 1, "", "x: [0, 1], y: [0, 1]", "min(sqrt(x) * sqrt(y), 0.8) - 0.1 * (x + y)", "")
	audit, err := certify.AuditProfile(t.Context(), doc.Game, [][]float64{{0, 0}}, certify.Options{Threads: 1})
	if err != nil || math.Abs(audit.Gap.Value-0.64) > 1e-3 {
		t.Errorf("got %+v and the error %v, expected the gap 0.64", audit, err)
	}
}
