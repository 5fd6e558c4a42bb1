package lq

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/certify"
	"example.com/settle.git/random"
)

// newCrossTermSpec returns a discounted game of 3 states, whose players have 1 and 2 inputs and indefinite costs.
func newCrossTermSpec(seed uint64) Spec {
	key := random.Seed(seed)
	draw := func(columns int, scale float64) [][]float64 {
		entries := make([]float64, 3*columns)
		for k := range entries {
			key = key.With(1)
			entries[k] = scale * key.Normal()
		}
		return slices.Collect(slices.Chunk(entries, columns))
	}
	drawSymmetric := func(diagonal float64) [][]float64 {
		m := draw(3, 0.4)
		for i := range m {
			for j := range i {
				m[i][j] = m[j][i]
			}
			m[i][i] += diagonal
		}
		return m
	}
	s := Spec{A: draw(3, 0.5), Discount: 0.9}
	for i := range 2 {
		s.Players = append(s.Players, Player{B: draw(i+1, 0.7), Q: drawSymmetric(0.2), R: drawSymmetric(3), N: draw(3, 0.3)})
	}
	return s
}

func newDense(rows [][]float64) *mat.Dense {
	return mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...))
}

// simulateCost adds up the discounted costs of player from each unit vector, as the spec defines them.
func simulateCost(s Spec, gains [][]float64, player int) (cost float64) {
	var b mat.Dense
	b.Augment(newDense(s.Players[0].B), newDense(s.Players[1].B))
	a, gain, p := newDense(s.A), mat.NewDense(3, 3, slices.Concat(gains...)), s.Players[player]
	q, r, n := newDense(p.Q), newDense(p.R), newDense(p.N)
	for k := range 3 {
		x := mat.VecDenseCopyOf(newIdentity(3).ColView(k))
		for weight := 1.0; weight*mat.Dot(x, x) > 1e-18; weight *= s.Discount {
			var u, drift, control mat.VecDense
			u.MulVec(gain, x)
			u.ScaleVec(-1, &u)
			cost += weight * (mat.Inner(x, q, x) + mat.Inner(&u, r, &u) + 2*mat.Inner(x, n, &u))
			drift.MulVec(a, x)
			control.MulVec(&b, &u)
			x.AddVec(&drift, &control)
		}
	}
	return cost
}

func TestCrossTermsAndDiscountMatchASimulation(t *testing.T) {
	for seed := range uint64(3) {
		s := newCrossTermSpec(seed)
		g, err := New(s)
		if err != nil || !g.HasIndefiniteCosts() {
			t.Fatalf("seed %d: %v", seed, err)
		}
		f := g.NewEquilibriumFinder()
		defer f.Close()
		z := f.field.Flatten(g.perturbGains(g.nominalGains, g.margin/8, random.Seed(1)))
		gradient := f.field.ComputeGradient(f.field.NewVector(), z)
		for k := range z {
			const step = 1e-6
			player, higher, lower := f.field.FindOwner(k), slices.Clone(z), slices.Clone(z)
			higher[k], lower[k] = z[k]+step, z[k]-step
			higherCost, lowerCost := simulateCost(s, f.field.SplitByPlayer(higher), player), simulateCost(s, f.field.SplitByPlayer(lower), player)
			expected := []float64{-(higherCost + lowerCost) / 2, (lowerCost - higherCost) / (2 * step)}
			if actual := []float64{f.field.ComputePayoffs(z)[player], gradient[k]}; !floats.EqualApprox(actual, expected, 1e-6) {
				t.Errorf("seed %d, entry %d: the payoff and gradient are %v, expected %v", seed, k, actual, expected)
			}
		}
	}
}

// With x ← u, the cost of the gain k is (q + k² - 2nk) / (1 - k²). It has a minimum if and only if q + 1 > 2|n|.
func TestTheGapOfAnIndefiniteCostMatchesItsClosedForm(t *testing.T) {
	for _, c := range []struct{ q, n float64 }{{-0.5, 0}, {-0.5, 0.2}, {1, -0.9}, {-0.5, 0.3}, {-2, 0}, {1, 1.1}} {
		g, err := New(Spec{A: [][]float64{{0}}, Players: []Player{{B: [][]float64{{1}}, Q: [][]float64{{c.q}}, R: [][]float64{{1}}, N: [][]float64{{c.n}}}}})
		if err != nil {
			t.Fatal(err)
		}
		expected := math.Inf(1)
		if discriminant := (c.q+1)*(c.q+1) - 4*c.n*c.n; c.q+1 > 0 && discriminant > 0 {
			expected = c.q - (c.q-1+math.Sqrt(discriminant))/2
		}
		f := g.NewEquilibriumFinder()
		defer f.Close()
		meter := certify.NewGapMeter(f.field.Groups, f.field.Arena, f.field.LoadProfile([]float64{0}))
		if err := meter.Measure(1); err != nil {
			t.Fatal(err)
		}
		if actual := meter.AppendMetrics(nil, 0)[0]; actual != expected && !(math.Abs(actual-expected) < 1e-12) {
			t.Errorf("q = %v, n = %v: the gap of the gain 0 is %v, expected %v", c.q, c.n, actual, expected)
		}
	}
}
