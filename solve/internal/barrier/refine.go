package barrier

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// roundingTolerance is the scaled gain below which a player's gain is attributed to rounding error.
const roundingTolerance = 4e-15

// Parameters of the damped Newton method.
const (
	maxRefinementSteps = 40
	freeIterations     = 4                      // early steps need not reduce the residual
	maxResidualRatio   = 0.8                    // later steps must reduce it by this factor
	residualFloor      = roundingTolerance / 16 // below which no step can improve it
	residualPerDamping = 10                     // damping proportional to the residual keeps convergence quadratic
	minDamping         = 1e-9                   // keeps the system regular
	maxConditionNumber = 1e6                    // above which a solution is treated as part of a continuum
)

// refineOnSupport searches near start for a profile on support at which each player is indifferent among its
// actions. It is Newton's method with Levenberg-Marquardt damping, since the solutions of a degenerate game need
// not be isolated.
func (g *gameState) refineOnSupport(start []float64, support []int) point {
	profile, k := make([]float64, len(start)), len(support)
	for _, a := range support {
		profile[a] = start[a]
	}
	g.normaliseProfile(profile)
	system, rightHandSide, work := mat.NewDense(2*k, k, nil), mat.NewDense(2*k, 1, nil), make([]float64, 2*k)
	previousResidual := math.Inf(1)
	for iteration := range maxRefinementSteps {
		system.Zero()
		rightHandSide.Zero()
		residual := g.buildIndifferenceSystem(system, rightHandSide, profile, support)
		if residual < residualFloor || !(residual < maxResidualRatio*previousResidual) && (iteration > freeIterations || residual < roundingTolerance) {
			break
		}
		for i := range support {
			system.Set(k+i, i, max(residual/residualPerDamping, minDamping))
		}
		lapack64.Gels(blas.NoTrans, system.RawMatrix(), rightHandSide.RawMatrix(), work, len(work)) // damping gives it full rank
		for i, a := range support {
			profile[a] -= rightHandSide.At(i, 0)
		}
		previousResidual = residual
	}
	for a, probability := range profile {
		if probability < roundingTolerance {
			profile[a] = 0
		}
	}
	return g.measurePoint(profile)
}

// buildIndifferenceSystem writes the Jacobian and residuals of the equations of support into zeroed matrices, and
// returns the maximum residual. A player's first equation is that its probabilities sum to 1.
func (g *gameState) buildIndifferenceSystem(system, residuals *mat.Dense, profile []float64, support []int) (residual float64) {
	g.evaluateProfile(profile)
	for player := range g.playerCount() {
		from, _ := slices.BinarySearch(support, g.offsets[player])
		to, _ := slices.BinarySearch(support, g.offsets[player+1])
		for i := from; i < to; i++ {
			a, reference := support[i], support[from]
			system.Set(from, i, 1)
			excess := g.actionValues[a] - g.actionValues[reference]
			if i == from {
				excess = floats.Sum(g.slicePlayer(profile, player)) - 1
			} else {
				for j, b := range support {
					system.Set(i, j, g.jacobian[a][b]-g.jacobian[reference][b])
				}
			}
			residuals.Set(i, 0, excess)
			residual = max(residual, math.Abs(excess))
		}
	}
	return residual
}

// isIsolated reports whether profile is a locally unique solution of the equations of support.
func (g *gameState) isIsolated(profile []float64, support []int) bool {
	system := mat.NewDense(len(support), len(support), nil)
	g.buildIndifferenceSystem(system, mat.NewDense(len(support), 1, nil), profile, support)
	return mat.Cond(system, 1) < maxConditionNumber
}
