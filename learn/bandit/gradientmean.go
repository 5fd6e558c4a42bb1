package bandit

import (
	"slices"

	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// gradientMean is a running mean of the gradient estimates, used as a control variate.
//
// On the boundary of a budget or a simplex, projecting a perturbation mixes its components. The plain estimate
// then has a bias proportional to the gradient at any width, which can hold a component at 0 permanently. The bias
// of a correction is proportional to the error of the mean, which vanishes.
type gradientMean struct{ mean *tape.Var }

// newGradientMean returns nil unless set has a budget or a simplex factor.
func newGradientMean(set *space.Set) *gradientMean {
	if !slices.ContainsFunc(set.Factors, hasSumConstraint) {
		return nil
	}
	return &gradientMean{set.Var(set.Crowd.Batch().Number(0)).Named("slope")}
}

func hasSumConstraint(f space.Factor) bool {
	switch f.(type) {
	case space.Budget, space.Simplex:
		return true
	}
	return false
}

// predictPayoffChange records the change in payoff that the mean gradient predicts for perturbation.
func (s *gradientMean) predictPayoffChange(perturbation *tape.Value) *tape.Value {
	return s.mean.Get().Dot(perturbation)
}

// maxCorrectionShare / size is the maximum fraction of a correction that is added to the mean. One payoff measures
// one direction, so a fraction above 1 / size would amplify errors.
const maxCorrectionShare = 0.25

// applyCorrection records the estimate, mean + correction, and adds a fraction of correction to the mean.
func (s *gradientMean) applyCorrection(correction, decayFactor *tape.Value) *tape.Value {
	estimate := s.mean.Get().Add(correction)
	share := decayFactor.Not().Min(decayFactor.Batch().Number(maxCorrectionShare / float64(correction.Size)))
	s.mean.Add(correction.Mul(share))
	return estimate
}
