package lq

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// Stability describes gradient play near an equilibrium, with small and equal steps.
type Stability struct {
	// Verdict is "attracts", "repels", or "neutral" if the Jacobian does not decide.
	Verdict string
	// MinEigenvalue is the eigenvalue with the minimum real part, of the Jacobian of the gradients of the costs.
	MinEigenvalue complex128
}

// ClassifyStability returns the stability of the equilibrium gains, or nil if it has more than 400 entries or no
// finite Jacobian.
func (f *Finder) ClassifyStability(gains [][]float64) *Stability {
	const accuracy = 1e-8 // of the differences
	if f.field.ActionCount > maxJacobianSize {
		return nil
	}
	jacobian := f.computeJacobian(f.field.ComputeGradient, f.field.Flatten(gains))
	jacobian.Apply(func(_, k int, derivative float64) float64 { return -derivative / f.scales[k] }, jacobian)
	var eigen mat.Eigen
	if !tape.IsFinite(mat.Sum(jacobian)) || !eigen.Factorize(jacobian, mat.EigenNone) {
		return nil
	}
	a := &Stability{Verdict: "neutral", MinEigenvalue: slices.MinFunc(eigen.Values(nil), func(a, b complex128) int { return int(math.Copysign(1, real(a-b))) })}
	if imag(a.MinEigenvalue) < 0 {
		a.MinEigenvalue = cmplx.Conj(a.MinEigenvalue)
	}
	if tolerance := accuracy * mat.Norm(jacobian, 2); real(a.MinEigenvalue) > tolerance {
		a.Verdict = "attracts"
	} else if real(a.MinEigenvalue) < -tolerance {
		a.Verdict = "repels"
	}
	return a
}

// explainUnstableEquilibrium returns a sentence if the equilibrium near the start repels gradient play, and otherwise "".
func (g *Game) explainUnstableEquilibrium(given game.PerPlayer) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	f := g.NewEquilibriumFinder()
	defer f.Close()
	start := g.InitialGains()
	for i, gain := range start {
		for k := 0; k < len(gain) && given.IsSet(); k++ {
			gain[k] = given.At(i, len(start), k)
		}
	}
	gains, solved := f.RefineByNewton(ctx, start)
	if !solved {
		gains, solved = f.RefineByNewton(ctx, f.IteratePolicies(ctx, start))
	}
	a := f.ClassifyStability(gains)
	if !solved || a == nil || a.Verdict != "repels" {
		return ""
	}
	eigenvalue := fmt.Sprintf("%.2g", real(a.MinEigenvalue))
	if imag(a.MinEigenvalue) != 0 {
		eigenvalue += fmt.Sprintf(" ± %.2gi", imag(a.MinEigenvalue))
	}
	const message = "Gradient play is repelled by the equilibrium %s, where the Jacobian of the cost gradients has the eigenvalue %s, " +
		"so smaller steps only delay the divergence; try natural-policy-gradient, or `settle solve --all` to look for one that attracts."
	return fmt.Sprintf(message, certify.FormatProfile(gains), eigenvalue)
}
