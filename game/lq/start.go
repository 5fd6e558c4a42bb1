package lq

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/random"
)

const (
	// maxEigenNorm is the largest matrix norm at which the products of an eigendecomposition do not overflow.
	maxEigenNorm = 1e150
	// minShift ends a search for a stabilising perturbation, at about the rounding error of the eigenvalues.
	minShift = 1e-12
	// maxSampleRadius keeps sampled gains away from the stability boundary, where the costs diverge.
	maxSampleRadius = 0.999
)

// SpectralRadius returns the spectral radius of the closed loop, times √discount. Gains stabilise the system if it is below 1.
func (g *Game) SpectralRadius(gains [][]float64) float64 {
	closed := mat.DenseCopyOf(g.a)
	for i, p := range g.players {
		var shift mat.Dense
		shift.Product(p.b, mat.NewDense(p.inputCount, len(p.observed), gains[i]), g.buildObservationMatrix(p))
		closed.Sub(closed, &shift)
	}
	var eigen mat.Eigen
	if !(mat.Norm(closed, 1) < maxEigenNorm) || !eigen.Factorize(closed, mat.EigenNone) {
		return math.Inf(1)
	}
	radius := 0.0
	for _, value := range eigen.Values(nil) {
		radius = max(radius, cmplx.Abs(value))
	}
	return radius
}

// buildObservationMatrix returns the matrix that maps the state to the components that p observes.
func (g *Game) buildObservationMatrix(p *player) *mat.Dense {
	observation := mat.NewDense(len(p.observed), g.stateCount, nil)
	for row, state := range p.observed {
		observation.Set(row, state, 1)
	}
	return observation
}

// findStabilisingGains returns gains within the smallest of several spectral radii that it can reach, or nil if it
// finds none below 1. They are independent of the costs, so they do not anticipate the equilibrium.
func (g *Game) findStabilisingGains() [][]float64 {
	for _, radius := range []float64{0.8, 0.95, 0.999, 1 - 1e-9} {
		if gains := g.findGainsWithinRadius(radius); gains != nil {
			return gains
		}
	}
	return nil
}

// findGainsWithinRadius returns gains whose spectral radius is below radius, or nil. It starts from zero, and
// extends the horizon of one regulator that controls all inputs and discounts by 1/radius².
func (g *Game) findGainsWithinRadius(radius float64) [][]float64 {
	const maxHorizon, maxValueNorm = 1024, 1e100 // a larger value has diverged
	b := &mat.Dense{}
	for _, p := range g.players {
		var own, joined mat.Dense
		if own.Scale(1/mat.Norm(p.b, 2), p.b); b.IsEmpty() {
			joined = own
		} else {
			joined.Augment(b, &own)
		}
		b = &joined
	}
	_, inputs := b.Dims()
	value, joint := newIdentity(g.stateCount), mat.NewDense(inputs, g.stateCount, nil)
	for horizon := 0; horizon <= maxHorizon && mat.Norm(value, 1) < maxValueNorm; horizon++ {
		if horizon&(horizon-1) == 0 { // at powers of two
			if gains := g.splitGainByPlayer(joint, func(p *player) float64 { return p.computeGainScale(1) }); g.SpectralRadius(gains) < radius {
				return gains
			}
		}
		var curvature, weightedInput, closed, controlCost, next mat.Dense
		curvature.Product(b.T(), value, b)
		curvature.Add(&curvature, newIdentity(inputs))
		weightedInput.Product(b.T(), value, g.a)
		_ = joint.Solve(&curvature, &weightedInput) // a poor solution fails the test above
		closed.Mul(b, joint)
		closed.Sub(g.a, &closed)
		controlCost.Mul(joint.T(), joint)
		next.Product(closed.T(), value, &closed)
		next.Add(&next, &controlCost)
		value.Scale(1/(radius*radius), &next)
		value.Add(value, newIdentity(g.stateCount))
	}
	return nil
}

// splitGainByPlayer returns each player's rows of joint times its scale, restricted to the columns that it observes.
func (g *Game) splitGainByPlayer(joint *mat.Dense, scale func(*player) float64) (gains [][]float64) {
	for _, p := range g.players {
		var gain mat.Dense
		gain.Mul(sliceBlock(joint, p.firstInput, 0, p.inputCount, g.stateCount), g.buildObservationMatrix(p).T())
		gain.Scale(scale(p), &gain)
		gains = append(gains, gain.RawMatrix().Data)
	}
	return gains
}

// findStabilityMargin returns about half the largest change in the closed loop that all players can cause at once, in
// random directions, without destabilising it.
func (g *Game) findStabilityMargin() float64 {
	const trialCount, shrinkFactor = 16, 0.7
	margin := 1.0
	for trial := range uint64(trialCount) {
		for margin > minShift && g.SpectralRadius(g.perturbGains(g.nominalGains, margin, random.Seed(trial).For("margin"))) >= 1 {
			margin *= shrinkFactor
		}
	}
	return margin / 2
}

// perturbGains returns gains perturbed in random directions, each changing the closed loop by about shift.
func (g *Game) perturbGains(gains [][]float64, shift float64, key random.Key) (moved [][]float64) {
	for i, p := range g.players {
		gain := mat.NewVecDense(p.size(), nil)
		for k := range p.size() {
			gain.SetVec(k, key.With(uint64(i)).With(uint64(k)).Uniform()-0.5)
		}
		gain.AddScaledVec(mat.NewVecDense(p.size(), gains[i]), p.computeGainScale(shift)/gain.Norm(2), gain)
		moved = append(moved, gain.RawVector().Data)
	}
	return moved
}

// computeGainScale returns the norm of a change in the player's gain that changes the closed loop by at most
// shift.
func (p *player) computeGainScale(shift float64) float64 { return shift / mat.Norm(p.b, 2) }

// InitialGains returns the gains that play begins with by default. They stabilise the system.
func (g *Game) InitialGains() [][]float64 { return g.perturbGains(g.nominalGains, 0, random.Seed(0)) }

// SampleGains returns random gains that stabilise the system, at a wide range of distances from the initial gains.
func (g *Game) SampleGains(key random.Key) [][]float64 {
	const shrinkFactor = 0.9 // near 1, so that many samples lie near the stability boundary
	shift := 2 * (1 + mat.Norm(g.a, 2)) * key.For("push").Uniform()
	for trial := uint64(0); shift > minShift; trial, shift = trial+1, shift*shrinkFactor {
		if gains := g.perturbGains(g.nominalGains, shift, key.With(trial)); g.SpectralRadius(gains) < maxSampleRadius {
			return gains
		}
	}
	return g.InitialGains()
}
