package barrier

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/solve/internal/homotopy"
)

// Parameters of the predictor-corrector method.
const (
	initialStepSize     = 2
	initialNewtonSteps  = 3 // suffice at the start, where the barrier dominates
	initialWeightFactor = 4 // by which μ exceeds the payoffs at the start, so that the equilibrium is unique
	maxStepSize         = 50
	correctionTolerance = 1e-3  // the corrector ends within this distance
	minResidualScale    = 1e-13 // keeps rounding error in a sum of probabilities from dominating the residual
	// vanishingRate separates probabilities that vanish like a power of μ from those with a positive limit.
	vanishingRate = 0.25
)

// path follows the equilibria as the barrier weight μ decreases.
// A position holds log x and then −log μ. The equations are that each player's probabilities sum to 1, and that all
// its actions have the same expected payoff plus μwₐ/xₐ.
type path struct {
	*gameState
	*homotopy.Tracer
	weights, profile, barrierTerms []float64
}

// newPath starts at a barrier weight so large that the equilibrium is unique, and near weights.
func newPath(g *gameState, weights []float64, targetDistance float64) *path {
	n := g.actionCount()
	p := &path{gameState: g, weights: weights, profile: make([]float64, n), barrierTerms: make([]float64, n)}
	settings := homotopy.Settings{StepSize: initialStepSize, MaxStepSize: maxStepSize, TargetDistance: targetDistance, Tolerance: correctionTolerance}
	p.Tracer = homotopy.NewTracer(p.buildEquations, make([]float64, n+1), settings)
	copy(p.profile, weights)
	p.normaliseProfile(p.profile)
	for a, probability := range p.profile {
		p.Position[a] = math.Log(probability)
	}
	p.Position[n] = -math.Log(g.computeInitialBarrierWeight())
	for range initialNewtonSteps {
		p.CorrectAtFixedParameter()
	}
	return p
}

func (g *gameState) computeInitialBarrierWeight() float64 {
	return initialWeightFactor * float64(g.playerCount()) * slices.Max(g.MaxScaledLosses)
}

// barrierWeight returns μ.
func (p *path) barrierWeight() float64 { return math.Exp(-p.Position[p.actionCount()]) }

// buildEquations implements [homotopy.Equations]. The residual is relative to the barrier terms.
func (p *path) buildEquations(position []float64, rows [][]float64) (residual float64) {
	n := p.actionCount()
	for a, weight := range p.weights {
		p.profile[a] = math.Exp(position[a])
		p.barrierTerms[a] = weight * math.Exp(-position[n]-position[a])
	}
	p.evaluateProfile(p.profile)
	for player := range p.playerCount() {
		own := p.slicePlayer(p.profile, player)
		mode := p.offsets[player] + floats.MaxIdx(own)
		for a := p.offsets[player]; a < p.offsets[player+1]; a++ {
			row, size := rows[a], p.barrierTerms[a]+p.barrierTerms[mode]
			var excess float64
			if a == mode {
				clear(row)
				copy(p.slicePlayer(row, player), own)
				excess, size = floats.Sum(own)-1, max(size/p.MaxScaledLosses[player], minResidualScale)
			} else {
				floats.Mul(floats.SubTo(row[:n], p.jacobian[a], p.jacobian[mode]), p.profile)
				row[a], row[mode], row[n] = row[a]-p.barrierTerms[a], row[mode]+p.barrierTerms[mode], p.barrierTerms[mode]-p.barrierTerms[a]
				excess = p.actionValues[a] - p.actionValues[mode] - row[n]
			}
			row[n+1] = excess
			residual = max(residual, math.Abs(excess)/size)
		}
	}
	return residual
}

// estimateSupport returns the actions whose probabilities do not vanish with the barrier weight.
func (p *path) estimateSupport() []int {
	var support []int
	for a, slope := range p.Tangent[:p.actionCount()] {
		if slope > -p.Tangent[p.actionCount()]*vanishingRate {
			support = append(support, a)
		}
	}
	return support
}
