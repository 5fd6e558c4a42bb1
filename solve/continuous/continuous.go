// Package continuous finds equilibria of games whose players choose from convex sets. Under shared
// constraints it finds those in which all players face the same prices.
//
// It follows the game's gradients and, where rewards may jump, compares payoffs too. What it finds is
// tested against every player's best response, so a stationary point does not pass as an equilibrium.
package continuous

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/internal/numeric/localsearch"
	"example.com/settle.git/random"
	"example.com/settle.git/solve"
	"example.com/settle.git/tape"
)

// Solve finds one equilibrium of the expected game of round 1 or, if asked, all that it can.
func Solve(ctx context.Context, g game.Game, o solve.Options) (*solve.Solution, error) {
	if o.Concept != "" && o.Concept != solve.Nash {
		return nil, game.NewInputError("", "%s equilibria are for finite games; give the actions points to make a grid", o.Concept.Adjective())
	}
	f, err := field.Open(g, o.Seed, 1, cmp.Or(o.Threads, runtime.GOMAXPROCS(0)))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	s := &solver{NewtonSolver: localsearch.NewNewtonSolver(g, f), Options: o, game: g, isSmooth: game.ProveProperties(g, game.Smooth, false).Holds}
	s.Target = o.Until
	unique := false
	if o.All {
		if unique, err = certify.ProveUnique(ctx, g, certify.Options{Seed: o.Seed, Threads: o.Threads}); err != nil {
			return nil, err
		}
	}
	if err := s.searchFromEachStart(ctx, o.All && !unique); err != nil {
		return nil, err
	}
	if len(s.candidates) == 0 {
		return nil, cmp.Or(ctx.Err(), game.NewInputError("game", "the rewards are not finite at any profile that was tried"))
	}
	return s.buildSolution(ctx, unique)
}

// FindStationaryProfile returns a profile where no gradient points into the sets, which in a monotone game
// is an equilibrium. It returns nil unless it finds one within the given number of evaluations of the game.
func FindStationaryProfile(ctx context.Context, g game.Game, seed uint64, evaluations int) [][]float64 {
	f, err := field.Open(g, seed, 1, 1)
	if err != nil {
		return nil
	}
	defer f.Close()
	return localsearch.FindStationaryProfile(ctx, g, f, evaluations)
}

// largeGameSize is the number of entries from which a start is costly.
const largeGameSize = 1000

type solver struct {
	*localsearch.NewtonSolver
	solve.Options
	game     game.Game
	isSmooth bool
	search   *certify.Search
	lattice  *localsearch.LatticeSearch // nil unless the rewards may jump

	startCount int
	candidates []candidate
}

// searchFromEachStart tries starts in turn until one leads to an equilibrium or, if all is true, until none is
// left.
func (s *solver) searchFromEachStart(ctx context.Context, all bool) error {
	const workBudget, minCount, maxCount = 1 << 20, 3, 24
	starts, key := min(max(workBudget/s.EvaluationCost(), minCount), maxCount), random.Seed(s.Seed).For("start")
	if all && !game.ResolveTraits(s.game).ApproximateGradients { // each of which takes many requests to a program
		starts *= 8
	}
	starts = min(starts, cmp.Or(s.MaxStarts, starts))
	if game.MayBeDiscontinuous(s.game) {
		s.lattice = localsearch.NewLatticeSearch(s.Field)
	}
	for ; s.startCount < starts && ctx.Err() == nil; s.startCount++ {
		if !all && s.isSolved() || s.startCount > 0 && s.lattice != nil && s.lattice.EvaluationsLeft <= 0 {
			break
		}
		z, proximalWeight := slices.Clone(s.Centre), float64(localsearch.StrongProximalWeight)
		if s.startCount > 0 {
			z = s.SamplePoint(key.With(uint64(s.startCount)))
		}
		if s.startCount%2 == 1 && s.ActionCount <= largeGameSize {
			proximalWeight = localsearch.WeakProximalWeight
		}
		if err := s.searchFromStart(ctx, z, proximalWeight, key.With(uint64(s.startCount)), all); err != nil {
			return err
		}
		if s.startCount == 1 && !all && game.ProveProperties(s.game, game.Monotone, false).Holds {
			starts = 0 // another start would reach the same point
		}
	}
	return s.Err
}

// searchFromStart tries the gradients from a start, and then the lattices if the rewards may jump.
func (s *solver) searchFromStart(ctx context.Context, start []float64, proximalWeight float64, key random.Key, all bool) error {
	if !game.HasRandomDiscontinuity(s.game) { // whose gradients leave out the change in the probability of each branch
		if err := s.searchWithGradients(ctx, slices.Clone(start), proximalWeight, key); err != nil {
			return err
		}
	}
	if s.lattice == nil || !all && s.isSolved() {
		return nil
	}
	return s.searchLattices(ctx, start)
}

// searchWithGradients moves z to a stationary point and, while that is no equilibrium, restarts from a best
// response to it.
func (s *solver) searchWithGradients(ctx context.Context, z []float64, proximalWeight float64, key random.Key) error {
	const workBudget, minCount, maxCount = 1 << 30, 3000, 100_000
	moveProbability, last, maxRestarts := 1.0, math.Inf(1), max(uint64(48)>>(2*s.startCount), 2)
	if s.ActionCount <= largeGameSize && game.HasDiscontinuity(s.game) { // the lattices follow best responses far more cheaply
		maxRestarts = 1
	}
	for restart := uint64(0); restart < maxRestarts && ctx.Err() == nil; restart++ {
		s.EvaluationsLeft = min(max(workBudget/s.EvaluationCost(), minCount), maxCount) >> min(s.startCount, 3)
		if !s.isSmooth {
			s.EvaluationsLeft = min(s.EvaluationsLeft, minCount/4+s.EvaluationsLeft/64)
		}
		// A large family that starts where its rewards are convex would need many steps to leave that region.
		skipsNewton := restart == 0 && s.startCount == 0 && s.ActionCount > largeGameSize && slices.ContainsFunc(s.Groups, func(g game.Group) bool { return g.Curvature == game.Unknown })
		isStationary := !skipsNewton && s.FindStationaryPoint(ctx, z, proximalWeight)
		if isStationary {
			s.RefineOnLocalScale(ctx, z)
			s.FlushToZero(z)
		} else if !skipsNewton && !s.isSmooth && !s.MeetsTarget(z, s.ComputeGradient(s.NewVector(), z)) {
			s.FollowGradientSigns(ctx, z)
		}
		if s.isKnownSolution(z) {
			return nil
		}
		c, err := s.evaluateCandidate(ctx, z, isStationary)
		if err != nil || !tape.IsFinite(c.Gap.Value) {
			return err
		}
		if s.addCandidate(c); c.isAccepted || c.Deviation == nil && !skipsNewton {
			return nil
		}
		if c.Gap.Value > last || c.Gap.Value > last/2 && moveProbability == 1 { // simultaneous best responses overshoot
			moveProbability /= 2
		}
		rows := s.SplitByPlayer(z)
		for player, response := range s.search.BestResponses(0) {
			if c.Deviation != nil && player == c.Deviation.Player || key.With(restart).With(uint64(player)).Uniform() < moveProbability {
				rows[player] = response
			}
		}
		if z, proximalWeight = s.Flatten(rows), localsearch.StrongProximalWeight; isStationary {
			last = c.Gap.Value
		}
	}
	return nil
}
