package localsearch

import (
	"context"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/field"
)

// MeetsTarget reports whether Target is set and every gain along gradient from z is within it.
func (n *NewtonSolver) MeetsTarget(z, gradient []float64) bool {
	return n.Target > 0 && len(n.Constraints) == 0 && slices.Max(n.ComputeGains(gradient, z)) <= n.Target
}

// IsFeasible reports whether the excesses in gradient are zero or negative, to within rounding.
func (n *NewtonSolver) IsFeasible(gradient []float64) bool {
	const tolerance = 1e-9
	for k, excess := range gradient[n.ActionCount:] {
		if !(excess <= tolerance*n.excessScales[k]) {
			return false
		}
	}
	return true
}

// RefineOnLocalScale solves again on the scale of z, if the sets are far wider. Differences and tolerances
// that are proportional to their widths are too coarse there.
func (n *NewtonSolver) RefineOnLocalScale(ctx context.Context, z []float64) {
	const maxWidthRatio = 1e3 // of a set to the actions
	widthFraction := 0.0
	for i, width := range n.Width[:n.ActionCount] {
		if width > 0 {
			widthFraction = max(widthFraction, maxWidthRatio*math.Abs(z[i])/width)
		}
	}
	if widthFraction == 0 || widthFraction >= 1 || n.isAffine {
		return
	}
	refined := slices.Clone(z)
	if n.widthFraction = widthFraction; n.FindStationaryPoint(ctx, refined, WeakProximalWeight) {
		copy(z, refined)
	}
	n.widthFraction = 1
}

// FlushToZero sets the entries of z that are 0 to within rounding to 0, unless that increases the gap.
func (n *NewtonSolver) FlushToZero(z []float64) {
	const zeroThreshold = 1e-16
	flushed := slices.Clone(z)
	for i, width := range n.Width {
		if math.Abs(z[i]) < zeroThreshold*width && n.Low[i] <= 0 && n.High[i] >= 0 {
			flushed[i] = 0
		}
	}
	gap := func(z []float64) float64 { return slices.Max(n.ComputeGains(n.ComputeGradient(n.a, z), z)) }
	if !slices.Equal(flushed, z) && gap(flushed) <= gap(z) {
		copy(z, flushed)
	}
}

// FindStationaryProfile returns a feasible stationary point of g, whose field is f, with a vector for each player. It returns nil
// unless it finds one from the centre within the given number of evaluations.
func FindStationaryProfile(ctx context.Context, g game.Game, f *field.Field, evaluations int) [][]float64 {
	const proximalWeight = 1e-7 // almost plain Newton steps, which need the fewest evaluations
	s, z := NewNewtonSolver(g, f), slices.Clone(f.Centre)
	if s.EvaluationsLeft = evaluations; !s.FindStationaryPoint(ctx, z, proximalWeight) || !s.IsFeasible(f.ComputeGradient(f.NewVector(), z)) {
		return nil
	}
	return f.SplitByPlayer(z)
}
