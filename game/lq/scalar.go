package lq

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// ListScalarCandidates returns profiles among which, to within rounding, are all the equilibria of a game of two
// players with one state and one input each, and no cross terms. It returns nil for any other game.
//
// With the closed loop f, the feedback term u = bk and c = qb²/r, a player's best response solves fu² - (1 - f²)u
// + fc = 0. Putting the roots into a = f + u₁ + u₂ and squaring twice leaves, for z = 1/f,
//
//	(a - z)² ((a² + 2 + 2c₁ + 2c₂) z² - 2az³ - 1) + (c₁ - c₂)² z² = 0.
func (g *Game) ListScalarCandidates() (profiles [][][]float64) {
	if g.stateCount != 1 || len(g.players) != 2 || g.inputCount != 2 || g.hasCrossTerms() {
		return nil
	}
	a, b, c := g.a.At(0, 0), [2]float64{}, [2]float64{}
	for i, p := range g.players {
		b[i] = p.b.At(0, 0)
		c[i] = p.q.At(0, 0) * b[i] * b[i] / p.r.At(0, 0)
	}
	// In f the quintic has the leading coefficient -a², from the highest power down.
	m, d := a*a+2+2*c[0]+2*c[1], (c[0]-c[1])*(c[0]-c[1])
	profiles = [][][]float64{{{0}, {0}}} // the only equilibrium if a is 0
	for _, f := range findPolynomialRoots([]float64{-a * a, 2 * a, a*a*m - 1 + d, -2*a*m - 2*a*a*a, m + 4*a*a, -2 * a}) {
		w := (1 - f*f) / (2 * f)
		computeShifts := func(c float64) [2]float64 {
			large := w + math.Copysign(math.Sqrt(max(w*w-c, 0)), w)
			return [2]float64{large, c / large}
		}
		for _, first := range computeShifts(c[0]) {
			for _, second := range computeShifts(c[1]) {
				// Splitting the remainder equally keeps the closed loop at f.
				remainder := (a - f - first - second) / 2
				profiles = append(profiles, [][]float64{{(first + remainder) / b[0]}, {(second + remainder) / b[1]}})
			}
		}
	}
	return profiles
}

// findPolynomialRoots returns the real parts of a polynomial's roots, since rounding may turn a double root complex.
func findPolynomialRoots(coefficients []float64) (parts []float64) {
	degree := len(coefficients) - 1
	companion := mat.NewDense(degree, degree, nil)
	for i := range degree {
		if companion.Set(0, i, -coefficients[i+1]/coefficients[0]); i > 0 {
			companion.Set(i, i-1, 1)
		}
	}
	var eigen mat.Eigen
	if mat.Norm(companion, 1) < maxEigenNorm && eigen.Factorize(companion, mat.EigenNone) {
		for _, root := range eigen.Values(nil) {
			parts = append(parts, real(root))
		}
	}
	return parts
}
