// Package tree finds Nash equilibria of game trees, in sequence form.
package tree

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/extensive"
	"example.com/settle.git/random"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/matrix"
)

const (
	// The default target gap is relativeGapTolerance times the payoff range, plus the rounding error of the payoffs. While it
	// makes progress, the solver goes on to that rounding error, times the number of actions over smallActionCount: the
	// last digits of a large degenerate game take many times as long as all the others.
	relativeGapTolerance, smallActionCount = 1e-9, 100
	// minProductSum is the sum of plan × slack below which rounding error dominates it.
	minProductSum = 1e-15
	// maxFactorizationWork is the number of multiplications in one step of an interior-point method: a few seconds.
	maxFactorizationWork = 3e10
)

// solver holds the state of one call of [Solve].
type solver struct {
	*extensive.Evaluator
	system *system
	// The search ends at a gap of stopGap, and has converged at one of target.
	target, stopGap float64

	best       [][]float64 // packed behavior strategies
	evaluation extensive.Evaluation
	plans      [][]float64 // scratch
	// bestPoint and bestSlacks are the system's vectors from which best came.
	bestPoint, bestSlacks []float64
}

// Solve returns a Nash equilibrium, which is subgame perfect. The default target gap is
// 1e-9 of the payoff range. With o.All it lists those that it finds in the reduced normal form. In a game that is not
// constant-sum between two players, the equilibrium depends on the seed.
func Solve(ctx context.Context, g *extensive.Game, o solve.Options) (*solve.Solution, error) {
	if err := g.CheckRecall(); err != nil {
		return nil, err
	}
	if cmp.Or(o.Concept, solve.Nash) != solve.Nash {
		return nil, game.NewInputError("", "--concept %s is for games in normal form, which `settle export --out FILE.nfg` makes of a small tree", o.Concept)
	}
	s := newSolver(g, o.Until)
	reason := s.solveSubgames(ctx, random.Seed(o.Seed).For("solve"))
	found := &solve.Solution{Equilibrium: s.buildEquilibrium(s.best), Status: certify.Converged, Reason: reason}
	found.Tables = g.BuildTables(found.Profile)
	switch {
	case s.hasConverged() && o.All:
		return found, s.listEquilibria(ctx, found, o)
	case s.hasConverged():
	case ctx.Err() != nil:
		found.Status, found.Reason = certify.Interrupted, "stopped early, with the best so far: "+reason
	default:
		found.Status, found.Reason = certify.Stalled, fmt.Sprintf("%s, but the gap remains above %.3g", reason, s.target)
	}
	return found, nil
}

func newSolver(g *extensive.Game, until float64) *solver {
	s := &solver{Evaluator: g.NewEvaluator(), plans: g.NewPackedVectors(), best: g.NewPackedVectors()}
	for player, strategy := range s.best {
		g.Treeplex(player).NormalizeWeights(strategy, strategy, nil)
	}
	roundingError := g.EstimateRoundingError()
	_, actionCount := game.CountPlayersAndEntries(g.Groups())
	s.target = cmp.Or(until, relativeGapTolerance*g.PayoffRange()+roundingError)
	s.stopGap = cmp.Or(until, min(roundingError*float64(1+actionCount/smallActionCount), s.target))
	s.evaluation = s.evaluateStrategies(s.best, nil)
	return s
}

func (s *solver) hasConverged() bool { return s.evaluation.Gap() <= s.target }

func (s *solver) isDone(ctx context.Context) bool {
	return s.evaluation.Gap() <= s.stopGap || ctx.Err() != nil
}

// solveSubgames sets s.best, and returns a clause that names the method.
func (s *solver) solveSubgames(ctx context.Context, key random.Key) (method string) {
	method = "found the subgame-perfect equilibrium by backward induction"
	hasFailed := false
	profile := s.SolveBySubgames(func(subgame *extensive.Game) [][]float64 {
		part := s
		if subgame != s.Game { // the gaps of successive subgames add up, so each is solved to the default accuracy
			part = newSolver(subgame, 0)
		}
		if partMethod := part.findEquilibrium(ctx, key); !hasFailed {
			method, hasFailed = partMethod, !part.hasConverged()
		}
		return part.buildEquilibrium(part.best).Profile
	})
	for player, strategy := range profile {
		s.Treeplex(player).Pack(s.best[player], strategy)
	}
	s.evaluation = s.evaluateStrategies(s.best, nil)
	return method
}

// findEquilibrium sets s.best to any equilibrium, and returns a clause that names the method.
func (s *solver) findEquilibrium(ctx context.Context, key random.Key) (method string) {
	if len(s.Players) == 1 {
		s.evaluateStrategies(s.best, s.best)
		s.evaluation = s.evaluateStrategies(s.best, nil)
		return "found the player's best strategy by dynamic programming"
	}
	if s.system = newSystem(ctx, s.Game, maxFactorizationWork); s.system == nil {
		return "the sequence form is too large and dense to factorize; `settle run --learner dcfr` needs no factorization"
	}
	defer s.purifyBest()
	isZeroSum, weights := s.system.isLinearProgram, s.system.computeUniformPlans()
	if !isZeroSum {
		floats.Mul(weights, s.drawWeights(key))
	}
	s.startPrimalDual(ctx, weights)
	if method = "solved the sequence form by a primal-dual interior-point method"; s.hasConverged() {
		return method
	}
	const maxPaths, maxZeroSumPaths, targetDistance, maxDistanceDivisor = 20, 1, 0.3, 5
	for attempt := 0; attempt < maxPaths && (!isZeroSum || attempt < maxZeroSumPaths) && !s.hasConverged() && ctx.Err() == nil; attempt++ {
		s.followPath(ctx, s.drawWeights(key.With(uint64(attempt))), targetDistance/float64(1+attempt%maxDistanceDivisor))
	}
	return "followed a logarithmic-barrier path of equilibria of the sequence form"
}

// drawWeights returns a weight near 1 for each sequence.
func (s *solver) drawWeights(key random.Key) []float64 {
	weights := s.system.newVector()
	for _, k := range s.system.sequences {
		weights[k] = 0.5 + key.With(uint64(k)).Uniform()
	}
	return weights
}

// startPrimalDual starts at the centre, with slacks on the scale of the utilities.
func (s *solver) startPrimalDual(ctx context.Context, weights []float64) {
	const barrierShare = 0.1 // of the largest utility × plan; both 1 and 0.01 took more iterations
	centre, barrier := s.system.computeCentre(weights, 1), minProductSum
	s.system.computeUtilities(centre)
	for _, k := range s.system.sequences {
		barrier = max(barrier, barrierShare*math.Abs(s.system.residuals[k])*centre[k]/weights[k])
	}
	s.iteratePrimalDual(ctx, s.system.computeCentre(weights, barrier), s.system.computeSlacks(centre, weights, barrier), weights)
}

// evaluateStrategies evaluates packed behavior strategies, and sets responses unless that is nil.
func (s *solver) evaluateStrategies(strategies, responses [][]float64) extensive.Evaluation {
	for player, plan := range s.plans {
		s.Treeplex(player).ComputePlan(plan, strategies[player])
	}
	return s.EvaluatePlans(s.plans, responses)
}

// convertPoint returns the behavior strategies of the sequences that isUsed selects. An infoset with none is uniform.
func (s *solver) convertPoint(point []float64, isUsed func(index int32) bool) [][]float64 {
	strategies := s.NewPackedVectors()
	for player, strategy := range strategies {
		for sequence, index := range s.system.indices[player] {
			if index != noIndex && isUsed(index) {
				strategy[sequence] = point[index]
			}
		}
		s.Treeplex(player).NormalizeWeights(strategy, strategy, nil)
	}
	return strategies
}

// offerPoint keeps a point if its gap is the least so far.
func (s *solver) offerPoint(point, slacks []float64) {
	strategies := s.convertPoint(point, func(int32) bool { return true })
	if evaluation := s.evaluateStrategies(strategies, nil); evaluation.Gap() < s.evaluation.Gap() {
		s.best, s.evaluation = strategies, evaluation
		s.bestPoint, s.bestSlacks = append(s.bestPoint[:0], point...), append(s.bestSlacks[:0], slacks...)
	}
}

// purifyBest drops the sequences whose plans tend to 0, unless that takes the gap beyond the target.
func (s *solver) purifyBest() {
	if s.bestPoint == nil {
		return
	}
	strategies, responses := s.convertPoint(s.bestPoint, func(k int32) bool { return s.bestPoint[k] > s.bestSlacks[k] }), s.NewPackedVectors()
	if evaluation := s.evaluateStrategies(strategies, responses); evaluation.Gap() <= max(s.target, s.evaluation.Gap()) {
		for player, strategy := range strategies { // an infoset that its own player avoids affects no payoff
			s.Treeplex(player).NormalizeWeights(strategy, s.plans[player], responses[player])
		}
		s.best, s.evaluation = strategies, evaluation
	}
}

func (s *solver) buildEquilibrium(strategies [][]float64) solve.Equilibrium {
	evaluation, profile := s.evaluateStrategies(strategies, nil), s.NewUniformProfile()
	for player, strategy := range strategies {
		s.Treeplex(player).Flatten(profile[player], strategy, 1)
	}
	return solve.Equilibrium{
		Profile: profile, Gap: certify.Gap{Value: evaluation.Gap(), Measure: "nash", Kind: game.Exact},
		Payoffs: evaluation.Payoffs, Metrics: evaluation.ComputeMetrics(),
	}
}

// listEquilibria sets found.Equilibria to those of the reduced normal form, each as distinct behavior strategies.
func (s *solver) listEquilibria(ctx context.Context, found *solve.Solution, o solve.Options) error {
	normalForm, err := s.BuildNormalForm(ctx)
	if err != nil {
		return fmt.Errorf("--all needs the normal form: %w", err)
	}
	listed, err := matrix.Solve(ctx, normalForm.Table, o)
	if err != nil {
		return err
	}
	found.Status, found.Complete = listed.Status, listed.Complete
	found.Reason += "; in the reduced normal form, " + listed.Reason
	for _, equilibrium := range listed.Equilibria {
		strategies := normalForm.ComputePlans(equilibrium.Profile)
		for player, strategy := range strategies {
			s.Treeplex(player).NormalizeWeights(strategy, strategy, nil)
		}
		converted := s.buildEquilibrium(strategies)
		if !slices.ContainsFunc(found.Equilibria, func(other solve.Equilibrium) bool { return areSameProfile(other.Profile, converted.Profile) }) {
			found.Equilibria = append(found.Equilibria, converted)
		}
	}
	return nil
}

func areSameProfile(a, b [][]float64) bool {
	const tolerance = 1e-12 // the rounding error of summing a mixed strategy's probabilities
	return slices.EqualFunc(a, b, func(x, y []float64) bool { return floats.EqualApprox(x, y, tolerance) })
}
