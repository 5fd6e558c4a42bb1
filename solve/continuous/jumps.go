package continuous

import (
	"context"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/localsearch"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// The methods, as a solution's reason names them.
const (
	newtonMethod  = "a proximal Newton method"
	latticeMethod = "a best-response search on ever finer grids"
)

// searchLattices moves z to where no move on a lattice gains and, while that is no equilibrium, restarts
// from the best deviation.
func (s *solver) searchLattices(ctx context.Context, z []float64) error {
	const maxStalledRestarts, progressRatio = 4, 0.7 // a restart is stalled unless it lowers the gap by that ratio
	// Under random thresholds, moves below this fraction of an action mostly follow the sampling error.
	const sampledPrecision, precisionFactor = 0x1p-9, 0x1p-6
	// Starts differ in their first lattice: a coarse one lands on simple fractions of the range, and a
	// fine one stays near the start.
	pointCounts := [...]float64{8, 12, 16, 60}
	spacing, precision := slices.Max(s.Width)/pointCounts[s.startCount%len(pointCounts)], localsearch.FullPrecision
	if s.startCount%3 == 0 { // the multiples of a power of two are exact
		spacing = math.Exp2(math.Floor(math.Log2(spacing)))
	}
	if game.HasRandomDiscontinuity(s.game) {
		precision = sampledPrecision
	}
	s.lattice.ResetMovableEntries()
	for stalledRestarts, minGap := 0, math.Inf(1); stalledRestarts < maxStalledRestarts && ctx.Err() == nil; stalledRestarts++ {
		if s.lattice.EvaluationsLeft <= 0 && len(s.candidates) > 0 {
			return nil
		}
		s.lattice.RefineProfile(ctx, z, spacing, precision)
		if s.isKnownSolution(z) {
			return nil
		}
		rounded := s.lattice.RoundProfile(z)
		c, err := s.evaluateCandidate(ctx, rounded, false)
		if err == nil && !c.isAccepted && !slices.Equal(rounded, z) {
			c, err = s.evaluateCandidate(ctx, z, false)
		}
		if err != nil || !tape.IsFinite(c.Gap.Value) {
			return err
		}
		c.method = latticeMethod
		if s.addCandidate(c); c.isAccepted || c.Deviation == nil || s.lattice.IsCycling {
			return nil
		}
		if c.Gap.Value < progressRatio*minGap {
			stalledRestarts, minGap = 0, c.Gap.Value
		}
		s.lattice.AddMovableEntries(c.Deviation.Player, s.Flatten(s.search.BestResponses(0)), c.z)
		z, precision = s.Player(c.Deviation.Player).WithAction(z, c.Deviation.Action), max(precision*precisionFactor, localsearch.FullPrecision)
	}
	return nil
}

// computeLocalPayoffScale estimates the maximum change in a payoff if the actions move by their own size.
// Rounding and sampling errors at z scale with that, however wide the sets are.
func (s *solver) computeLocalPayoffScale(z, payoffs []float64) (payoffScale float64) {
	const probeCount, minFraction = 8, 1e-9 // of its range, for an entry at zero
	moved := s.NewVector()
	for probe := range uint64(probeCount) {
		for i, width := range s.Width[:s.ActionCount] {
			size := min(math.Abs(z[i]), width) + minFraction*width
			moved[i] = z[i] + size*(random.Seed(probe).With(uint64(i)).Uniform()-0.5)
		}
		for player, payoff := range s.ComputePayoffs(s.Project(moved, moved)) {
			if change := math.Abs(payoff - payoffs[player]); tape.IsFinite(change) {
				payoffScale = max(payoffScale, change)
			}
		}
	}
	return payoffScale
}
