package barrier

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/random"
)

// defaultTargetDistance is the predictor error that a path aims at. Retries divide it by up to maxDistanceDivisor.
const defaultTargetDistance, maxDistanceDivisor = 0.3, 5

// Solve returns an equilibrium, or the first profile with a gap of at most until. If ctx is cancelled or every
// path fails, it returns the best profile found.
func Solve(ctx context.Context, definition Game, until float64, key random.Key) [][]float64 {
	g := newGameState(definition)
	best := g.measurePoint(g.drawProfile(key))
	const maxPaths = 100
	for attempt := range uint64(maxPaths) {
		// A path may fail because its steps are too long, or because of rounding error in large losses.
		weights, targetDistance := g.drawProfile(key.With(attempt)), defaultTargetDistance/float64(1+attempt%maxDistanceDivisor)
		for player, depth := range g.MaxScaledLosses {
			floats.Scale(math.Pow(depth, float64(attempt%2)), g.slicePlayer(weights, player))
		}
		if end := g.followPath(ctx, weights, targetDistance, until); end.isBetterThan(best) || end.gap <= until {
			best = end
		}
		if best.isEquilibrium || best.gap <= until || ctx.Err() != nil {
			break
		}
	}
	return g.splitProfile(best.profile)
}

// RefineEquilibrium returns an equilibrium near strategies that plays no action outside their support, or nil.
func RefineEquilibrium(definition Game, strategies [][]float64) [][]float64 {
	g, profile := newGameState(definition), slices.Concat(strategies...)
	if found := g.refineOnSupport(profile, findSupport(profile)); found.isEquilibrium {
		return g.splitProfile(found.profile)
	}
	return nil
}

// followPath returns the best point on the path for weights, or refined from a point on it.
func (g *gameState) followPath(ctx context.Context, weights []float64, targetDistance, until float64) point {
	const (
		minBarrierWeight = 1e-12 // below which rounding error dominates the barrier
		maxSteps         = 20_000
		maxExtraSteps    = 500  // after an equilibrium is found
		refinementWeight = 0.03 // μ relative to the losses, below which the support estimate is usable
		retryDivisor     = 30   // by which μ must fall before the same support is refined again
		reversalFactor   = 10   // μ this far above its initial value means that the path has turned back
	)
	p, best := newPath(g, weights, targetDistance), point{gap: math.Inf(1), scaledGap: math.Inf(1)}
	keepIfBetter := func(found point) {
		if found.isBetterThan(best) || found.gap <= until {
			best = found
		}
	}
	var support, refinedSupport []int
	refinedAtWeight := 0.0
	for remainingSteps := maxSteps; remainingSteps > 0 && p.barrierWeight() > minBarrierWeight && ctx.Err() == nil && p.AdvanceStep(); remainingSteps-- {
		keepIfBetter(g.measurePoint(p.profile))
		previousSupport := support
		support = p.estimateSupport()
		isSupportStable := p.barrierWeight() < refinementWeight*slices.Max(g.MaxScaledLosses) && p.Tangent[g.actionCount()] > 0 && slices.Equal(support, previousSupport)
		if isSupportStable && best.gap > until && (!slices.Equal(support, refinedSupport) || p.barrierWeight() < refinedAtWeight/retryDivisor) {
			keepIfBetter(g.refineOnSupport(p.profile, support))
			refinedSupport, refinedAtWeight = support, p.barrierWeight()
		}
		if best.isEquilibrium { // further progress may be lost to rounding
			remainingSteps = min(remainingSteps, maxExtraSteps)
		}
		if best.scaledGap <= roundingTolerance || best.gap <= until || p.barrierWeight() > reversalFactor*g.computeInitialBarrierWeight() {
			break
		}
	}
	return best
}

// SearchEquilibria returns the mixed equilibria that it finds at the ends of paths, and by Newton's method from
// random profiles. It lists one point of a continuum for each support.
func SearchEquilibria(ctx context.Context, definition Game, key random.Key) [][][]float64 {
	const (
		duplicateDistance = 1e-6
		maxScaledGap      = 1e-12   // only fully converged points are listed
		workBudget        = 1 << 28 // numbers read: about one second
		// A small game has few supports, so it gets startsPerSupport starts for each subset of up to maxSubsetBits actions.
		startsPerSupport, maxSubsetBits = 20, 10
		startsPerPath                   = 100 // a path costs far more than a refinement
	)
	var equilibria [][][]float64
	g := newGameState(definition)
	bySupport := map[string][][]float64{}
	add := func(profile []float64) bool {
		support := findSupport(profile)
		name := fmt.Sprint(support)
		isDuplicate := func(other []float64) bool { return floats.Distance(profile, other, math.Inf(1)) < duplicateDistance }
		if len(support) == g.playerCount() || len(bySupport[name]) > 0 && (slices.ContainsFunc(bySupport[name], isDuplicate) || !g.isIsolated(profile, support)) {
			return false
		}
		bySupport[name] = append(bySupport[name], profile)
		return true
	}
	cost := g.Cost + g.actionCount()*g.actionCount()*g.actionCount()/4
	starts := min(startsPerSupport<<min(g.actionCount(), maxSubsetBits), workBudget/cost)
	for i := 0; i < starts && ctx.Err() == nil; i++ {
		var found point
		if draws := key.With(uint64(i)); i%startsPerPath == 0 {
			found = g.followPath(ctx, g.drawProfile(draws), defaultTargetDistance, 0)
		} else {
			found = g.refineOnSupport(g.drawProfile(draws), g.drawSupport(draws.For("support")))
		}
		if found.isEquilibrium && found.scaledGap <= maxScaledGap && add(found.profile) {
			equilibria = append(equilibria, g.splitProfile(found.profile))
		}
	}
	return equilibria
}

// findSupport returns the actions that have a significant probability in profile.
func findSupport(profile []float64) []int {
	const minProbability = 1e-5 // above the error of Newton's method at a multiple root
	var support []int
	for a, probability := range profile {
		if probability > minProbability {
			support = append(support, a)
		}
	}
	return support
}

// drawProfile returns a random profile in the interior of the simplices.
func (g *gameState) drawProfile(key random.Key) []float64 {
	const minWeight = 0.05 // keeps every probability away from 0
	weights := make([]float64, g.actionCount())
	for a := range weights {
		weights[a] = minWeight - math.Log(key.With(uint64(a)).Uniform())
	}
	g.normaliseProfile(weights)
	return weights
}

// drawSupport returns a random non-empty subset of each player's actions, with about the same fraction for every
// player.
func (g *gameState) drawSupport(key random.Key) []int {
	weights, inclusionProbability := g.drawProfile(key), key.Uniform()
	var support []int
	for player := range g.playerCount() {
		own := g.slicePlayer(weights, player)
		maxWeight := slices.Max(own)
		for i, weight := range own {
			if a := g.offsets[player] + i; weight == maxWeight || key.For("keep").With(uint64(a)).Uniform() < inclusionProbability {
				support = append(support, a)
			}
		}
	}
	return support
}

func (g *gameState) splitProfile(profile []float64) [][]float64 {
	strategies := make([][]float64, g.playerCount())
	for player := range strategies {
		strategies[player] = slices.Clip(g.slicePlayer(profile, player))
	}
	return strategies
}
