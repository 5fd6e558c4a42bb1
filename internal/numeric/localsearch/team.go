package localsearch

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// MaximizeTeamPayoff returns the highest payoff that it finds within the given number of evaluations, in a
// game in which all players have the same reward. f is the field of team, and z the first start.
func MaximizeTeamPayoff(ctx context.Context, team game.Game, f *field.Field, z []float64, evaluations int) (float64, game.Kind) {
	const starts = 8
	const evaluationsPerAscentStep, maxAscentSteps = 4 * starts, 1000 // so the ascents add at most half of the evaluations
	s, best := NewNewtonSolver(team, f), math.Inf(-1)
	ascentSteps := min(evaluations/evaluationsPerAscentStep, maxAscentSteps)
	updateBest := func() (feasible bool) {
		feasible = s.IsFeasible(f.ComputeGradient(f.NewVector(), z))
		if payoff := f.ComputePayoffs(z)[0]; feasible && payoff > best {
			best = payoff
		}
		return feasible
	}
	concave := game.ProveProperties(team, game.Monotone, false).Holds && game.ProveProperties(team, game.ConvexConstraints, false).Holds && !f.IsSampled()
	z = slices.Clone(z)
	if game.HasDiscontinuity(team) { // the maximum may lie on a threshold, where no gradient vanishes
		const pointCount, precision = 16, 0x1p-24
		lattice, given := NewLatticeSearch(f), z
		lattice.ResetMovableEntries()
		for _, start := range [][]float64{given, f.Centre} {
			z, lattice.EvaluationsLeft = slices.Clone(start), evaluations/2
			lattice.RefineProfile(ctx, z, slices.Max(f.Width)/pointCount, precision)
			updateBest()
		}
		z = given
	}
	for start := uint64(0); start < starts && evaluations > 0 && ctx.Err() == nil; start++ {
		updateBest()
		if s.EvaluationsLeft = evaluations; !concave {
			s.EvaluationsLeft = (evaluations + 1) / 2
		}
		evaluations -= s.EvaluationsLeft
		isStationary := s.FindStationaryPoint(ctx, z, 1)
		if evaluations += max(s.EvaluationsLeft, 0); updateBest() && isStationary && concave {
			return best, game.Exact
		}
		z = f.SamplePoint(random.Seed(start).For("summit"))
	}
	for start := uint64(0); start < starts && len(f.Constraints) == 0; start++ {
		if payoff := ascendTeamPayoff(ctx, f, f.SamplePoint(random.Seed(start).For("ascent")), ascentSteps); payoff > best && tape.IsFinite(payoff) {
			best = payoff
		}
	}
	return best, game.Estimate
}

// ascendTeamPayoff returns the payoff after up to maxSteps trials of projected gradient ascent from z. Where the payoff
// is not concave, this reaches a local maximum in far fewer evaluations than Newton steps.
func ascendTeamPayoff(ctx context.Context, f *field.Field, z []float64, maxSteps int) float64 {
	const initialLength, minLength = 0.1, 1e-12 // in widths
	const growth, backtrack = 1.5, 0.25
	direction, trial, payoff := f.NewVector(), f.NewVector(), f.ComputePayoffs(z)[0]
	for step, length, hasMoved := 0, initialLength, true; step < maxSteps && length > minLength && ctx.Err() == nil; step++ {
		if hasMoved {
			floats.Mul(f.ProjectTangent(direction, f.ComputeGradient(direction, z)), f.Width)
			scale := 1 / floats.Norm(direction, math.Inf(1))
			if !tape.IsFinite(scale * floats.Sum(direction)) {
				break
			}
			floats.Scale(scale, direction)
			floats.Mul(direction, f.Width)
		}
		for i := range trial {
			trial[i] = z[i] + float64(length*direction[i])
		}
		trialPayoff := f.ComputePayoffs(f.Project(trial, trial))[0]
		if hasMoved = trialPayoff > payoff && tape.IsFinite(trialPayoff); hasMoved {
			z, trial, payoff, length = trial, z, trialPayoff, min(length*growth, 1)
		} else {
			length *= backtrack
		}
	}
	return payoff
}
