package continuous

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// A candidate is the result of one search.
type candidate struct {
	certify.SearchResult
	z, gradient, payoffs     []float64
	isStationary, isAccepted bool
	method                   string
}

func (s *solver) isSolved() bool {
	return slices.ContainsFunc(s.candidates, func(c candidate) bool { return c.isAccepted })
}

// isKnownSolution reports whether z is an equilibrium or a stationary point that was found before.
func (s *solver) isKnownSolution(z []float64) bool {
	return slices.ContainsFunc(s.candidates, func(c candidate) bool {
		return (c.isAccepted || c.isStationary && s.lattice == nil) && s.isSameProfile(c.z, z)
	})
}

// addCandidate stores c. Of the candidates that are not stationary it keeps only the best.
func (s *solver) addCandidate(c candidate) {
	i := slices.IndexFunc(s.candidates, func(c candidate) bool { return !c.isStationary && !c.isAccepted })
	if i < 0 || c.isStationary || c.isAccepted {
		s.candidates = append(s.candidates, c)
	} else if s.compareCandidates(c, s.candidates[i]) < 0 {
		s.candidates[i] = c
	}
}

func (s *solver) compareCandidates(a, b candidate) int {
	computeRank := func(c candidate) int {
		if c.isAccepted {
			return 0
		} else if s.IsFeasible(c.gradient) {
			return 1
		}
		return 2
	}
	if a.isAccepted && b.isAccepted {
		return 0
	}
	return cmp.Or(computeRank(a)-computeRank(b), cmp.Compare(a.Gap.Value, b.Gap.Value))
}

func (s *solver) isSameProfile(a, b []float64) bool {
	const relativeTolerance, widthTolerance = 1e-5, 1e-7 // the second serves entries near 0
	for i, width := range s.Width[:s.ActionCount] {
		if math.Abs(a[i]-b[i]) > relativeTolerance*min(math.Abs(a[i])+math.Abs(b[i]), width)+widthTolerance*width {
			return false
		}
	}
	return true
}

// evaluateCandidate measures z against the players' best responses.
func (s *solver) evaluateCandidate(ctx context.Context, z []float64, isStationary bool) (candidate, error) {
	// A sampled reward that jumps is a fine staircase, whose steps are gains that the true one lacks.
	const rounding, sampling = 1e-13, 1e-2
	const maxResidual = 1e-9 // of payoffScale: the gain along the remaining gradient, which grows with the sets
	c := candidate{z: z, gradient: s.ComputeGradient(s.NewVector(), z), payoffs: s.ComputePayoffs(z), isStationary: isStationary, method: newtonMethod}
	payoffScale := s.computeLocalPayoffScale(z, c.payoffs)
	allowed := rounding * (payoffScale + floats.Norm(c.payoffs, math.Inf(1)))
	if len(s.Constraints) > 0 { // which hold only to within rounding too
		allowed *= 100
	}
	if game.HasRandomDiscontinuity(s.game) {
		allowed += sampling * payoffScale
	}
	if isStationary {
		allowed += min(10*slices.Max(s.ComputeGains(c.gradient, z)), maxResidual*payoffScale)
	}
	if profile := s.LoadProfile(z); s.search == nil {
		s.search = certify.NewSearch(s.Groups, s.Arena, profile)
	}
	prices := z[s.ActionCount:]
	if !s.IsFeasible(c.gradient) { // the prices may have diverged
		prices = make([]float64, len(prices))
	}
	// A search that ended early would report too small a gap.
	if err := s.search.WithPrices(prices).Run(context.WithoutCancel(ctx), 1); err != nil {
		return c, err
	}
	c.SearchResult = s.search.Result(0)
	gain := c.Gap.Value
	if isStationary && s.Until == 0 { // the bound may be loose, but a deviation is a verified gain
		gain = cmp.Or(c.Deviation, &certify.Deviation{}).Gain
	}
	c.isAccepted = gain <= cmp.Or(s.Until, allowed) && s.IsFeasible(c.gradient)
	if c.isAccepted && s.Until == 0 && c.Deviation != nil && !s.IsSampled() {
		c.isAccepted = s.isNegligibleToDeviator(c)
	}
	return c, nil
}

// isNegligibleToDeviator reports whether the gain of c.Deviation is small on that player's own scale.
// A tolerance for all players scales with the largest payoff, which may be far larger.
func (s *solver) isNegligibleToDeviator(c candidate) bool {
	const probeCount, maxFraction = 8, 1e-8
	player := c.Deviation.Player
	scale := math.Abs(c.payoffs[player])
	for probe := uint64(0); probe < probeCount && c.Deviation.Gain > maxFraction*scale; probe++ {
		if payoff := s.ComputePayoffs(s.SamplePoint(random.Seed(probe).For("scale")))[player]; tape.IsFinite(payoff) {
			scale = max(scale, math.Abs(payoff))
		}
	}
	return c.Deviation.Gain <= maxFraction*scale
}
