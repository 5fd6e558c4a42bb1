package riccati_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/random"
	"example.com/settle.git/solve"
)

func solveAll(t *testing.T, keys string, args ...any) *solve.Solution {
	t.Helper()
	found, err := spectest.Load(t, "game: {type: lq, "+keys+"}", args...).Solve(t.Context(), solve.Options{All: true})
	if err != nil || found.Status != certify.Converged {
		t.Fatalf("%s %v: %v, %v", keys, args, found, err)
	}
	return found
}

func TestSolveFindsKnownEquilibria(t *testing.T) {
	const pair = "B: [[1, 1], [0, 1]], Q: [[[0.01, 0], [0, 1]], [[1, 0], [0, 0.147]]], R: [0.01, 0.01], "
	const second, narrow = pair + "A: [[0.511, 0.064], [0.533, 0.993]]", ", start_covariance: [[1, 1.05], [1.05, 1.105]]"
	for _, c := range []struct {
		keys     string
		gains    [][]float64
		verdicts string
		complete bool
	}{
		{"A: 1, B: [1], Q: [1], R: [1]", [][]float64{{(math.Sqrt(5) - 1) / 2}}, "a", true},
		{"A: 5, B: [1, 1], Q: [1, 1], R: [1, 2]", [][]float64{{0.224425, 4.570865}, {2.208366, 2.457752}, {4.700288, 0.103970}}, "ara", true},
		{"A: 3, B: [1, 1], Q: [1, 1], R: [1, 1]", [][]float64{{0.451416, 2.215250}, {1.297795, 1.297795}, {2.215250, 0.451416}}, "ara", true},
		{"A: 2, B: [1, 1], Q: [1, 1], R: [1, 1]", [][]float64{{0.796636, 0.796636}}, "a", true},
		{"A: 0.9, B: [1, 1], Q: [1, 1], R: [1, 1]", [][]float64{{0.316442, 0.316442}}, "a", true},
		{"A: 0, B: [1, 1], Q: [1, 1], R: [1, 1]", [][]float64{{0, 0}}, "a", true},
		{pair + "A: [[0.588, 0.028], [0.570, 0.056]]" + narrow, [][]float64{{0.51335868, 0.04394792, 0.05247434, 0.01140644}}, "a", false},
		{second + narrow, [][]float64{{0.47172772, 0.38404739, 0.05712154, 0.60068380}}, "r", false},
		{second, [][]float64{{0.47172772, 0.38404739, 0.05712154, 0.60068380}}, "a", false},
	} {
		found := solveAll(t, c.keys)
		if len(found.Equilibria) != len(c.gains) || *found.Complete != c.complete {
			t.Fatalf("%s: found %v, complete %v", c.keys, found.Equilibria, *found.Complete)
		}
		for i, e := range found.Equilibria {
			if floats.Distance(slices.Concat(e.Profile...), c.gains[i], math.Inf(1)) > 1e-6 || e.Name[0] != c.verdicts[i] || e.Gap.Value > 1e-12 {
				t.Errorf("%s: equilibrium %d is %v", c.keys, i, e)
			}
		}
	}
}

// Equilibria are the crossings of two best-response curves, which have a closed form.
func TestScalarGamesHaveAsManyEquilibriaAsTheirResponsesHaveCrossings(t *testing.T) {
	computeResponse := func(open, c float64) float64 {
		half := (1 - c - open*open) / 2
		value := math.Sqrt(half*half+c) - half
		return open * value / (1 + value)
	}
	for seed := range uint64(60) {
		key := random.Seed(seed)
		a, b := 12*key.For("a").Uniform()-6, 0.2+3*key.For("b").Uniform()
		first, second := math.Exp(1.5*key.With(1).Normal()), math.Exp(1.5*key.With(2).Normal())
		crossings, above := 0, true
		for shift := -7.0; shift < 7; shift += 1e-3 {
			if (computeResponse(a-computeResponse(a-shift, second), first*b*b) > shift) != above {
				crossings, above = crossings+1, !above
			}
		}
		if found := solveAll(t, "A: %v, B: [%v, -1], Q: [%v, %v], R: [1, 1]", a, b, first, second); len(found.Equilibria) != crossings {
			t.Errorf("seed %d: found %d equilibria, expected %d", seed, len(found.Equilibria), crossings)
		}
	}
}
