// Package stochastic finds stationary equilibria of Markov games.
package stochastic

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/random"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/internal/barrier"
)

// maxPathEntries is the maximum number of probabilities in a profile for which a path of equilibria is followed.
const maxPathEntries = 1200

// progressRatio is the factor by which an iteration must reduce the gap or the residual to count as progress.
const progressRatio = 0.9

// The default target gap is relativeGapTolerance times the reward range or, if greater, the rounding error of the
// values: valueRoundingError times their magnitude, amplified by the horizon.
const relativeGapTolerance, valueRoundingError = 1e-9, 2e-14

// solver holds the state of one call of [Solve].
type solver struct {
	*markov.Evaluator
	solve.Options
	playerCount, entryCount int
	target                  float64
	key                     random.Key

	best       [][]float64
	evaluation markov.Evaluation // of best
	method     string            // the method that found best
}

// Solve returns a profile from which no player gains by deviating, in any state. The default target gap is 1e-9 of
// the reward range. The result depends on the seed, and not on the number of threads.
func Solve(ctx context.Context, g *markov.Game, o solve.Options) (*solve.Solution, error) {
	if o.Concept == solve.Logit {
		return nil, game.NewInputError("", "--concept qre is for finite games; in a Markov game, natural-policy-gradient with the temperature 1/lambda approaches a logit equilibrium")
	} else if cmp.Or(o.Concept, solve.Nash) != solve.Nash {
		return nil, game.NewInputError("", "--concept %s is for finite games; in a Markov game, the learner v-learning approaches a coarse correlated equilibrium", o.Concept)
	}
	s := newSolver(g, o)
	methods := []func(context.Context){s.solveByBestResponses, s.iterateStageGames, s.followBarrierPath}
	zeroSum := s.playerCount == 2 && g.ProveProperties(game.ZeroSum, true).Holds
	if zeroSum {
		methods = []func(context.Context){s.solveZeroSum}
	}
	for _, method := range methods {
		if method(ctx); s.isDone(ctx) {
			break
		}
	}
	found := &solve.Solution{Equilibrium: s.buildEquilibrium(s.best, s.evaluation), Status: certify.Converged, Reason: s.method, Tables: g.BuildTables(s.best, s.evaluation)}
	switch {
	case s.evaluation.Gap <= s.target && o.All:
		found.Equilibria, found.Complete = []solve.Equilibrium{found.Equilibrium}, new(false)
		if !zeroSum { // the equilibria of a zero-sum game all have the same values
			found.Equilibria = s.searchEquilibria(ctx, found.Equilibria)
		}
	case s.evaluation.Gap <= s.target:
	case ctx.Err() != nil:
		found.Status, found.Reason = certify.Interrupted, "stopped early, with the best so far: "+s.method
	case !zeroSum && s.entryCount > maxPathEntries:
		found.Status = certify.Stalled
		found.Reason = fmt.Sprintf("the heuristic methods found no equilibrium, and path following is limited to profiles of %d probabilities; this game's have %d", maxPathEntries, s.entryCount)
	default:
		found.Status, found.Reason = certify.Stalled, fmt.Sprintf("%s, but rounding errors keep the gap above %.3g", s.method, s.target)
	}
	return found, nil
}

func newSolver(g *markov.Game, o solve.Options) *solver {
	s := &solver{Evaluator: g.NewEvaluator(), Options: o, key: random.Seed(o.Seed).For("solve"), evaluation: markov.Evaluation{Gap: math.Inf(1)}}
	s.playerCount, s.entryCount = game.CountPlayersAndEntries(g.Groups())
	rewardRange, valueBound := g.ComputeRewardAndValueScales()
	s.target, s.Threads = cmp.Or(o.Until, max(relativeGapTolerance*rewardRange, valueRoundingError*valueBound*g.EffectiveHorizon())), cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	return s
}

func (s *solver) isDone(ctx context.Context) bool {
	return s.evaluation.Gap <= s.target || ctx.Err() != nil
}

// keepIfBest evaluates profile, and stores a copy if its gap is the lowest so far.
func (s *solver) keepIfBest(profile [][]float64, method string) markov.Evaluation {
	v := s.Evaluate(profile)
	if v.Gap < s.evaluation.Gap || s.best == nil {
		s.best, s.evaluation, s.method = nil, v, method
		for _, policy := range profile {
			s.best = append(s.best, slices.Clone(policy))
		}
	}
	return v
}

func (s *solver) buildEquilibrium(profile [][]float64, v markov.Evaluation) solve.Equilibrium {
	e := solve.Equilibrium{Profile: profile, Values: v.Values, Payoffs: v.MeanPayoffs(), Gap: certify.Gap{Value: v.Gap, Measure: "nash", Kind: game.Exact}}
	if s.All && v.Gap <= s.target {
		if e.Name = "not strict"; s.IsStrictEquilibrium(profile) {
			e.Name = "strict, attracts policy gradient"
		}
	}
	return e
}

// solveByBestResponses finds a pure equilibrium of any potential game, and of many others.
func (s *solver) solveByBestResponses(ctx context.Context) {
	s.keepIfBest(s.iterateBestResponses(ctx, s.NewUniformProfile()), "iterated the players' best responses in turn")
}

func (s *solver) iterateBestResponses(ctx context.Context, profile [][]float64) [][]float64 {
	const maxPasses = 12 // over all players; more passes usually mean a cycle
	for turn, stableCount := 0, 0; turn < maxPasses*s.playerCount && stableCount < s.playerCount && ctx.Err() == nil; turn++ {
		player, deviation := turn%s.playerCount, slices.Clone(profile)
		values := s.ComputeValues(profile)[player]
		stableCount++
		if floats.Distance(s.SolveBestResponse(deviation, player, values), values, math.Inf(1)) > s.target/2 {
			profile, stableCount = deviation, 1
		}
	}
	return profile
}

// Limits of the search for several equilibria.
const (
	maxSearchEntries   = 100 // probabilities in a profile, for the search by Newton's method
	maxStarts          = 200
	duplicateTolerance = 1e-6
)

// drawPureProfile returns the random pure profile with the index start.
func (s *solver) drawPureProfile(start int) [][]float64 {
	profile := s.NewUniformProfile()
	for player, policy := range profile {
		for state := range s.StateCount() {
			strategy := s.SliceState(policy, player, state)
			pick := s.key.With(uint64(start)).With(uint64(player)).With(uint64(state)).SampleIndex(strategy)
			clear(strategy)
			strategy[pick] = 1
		}
	}
	return profile
}

// searchEquilibria appends to equilibria those that it finds from random starts, in a small game.
func (s *solver) searchEquilibria(ctx context.Context, equilibria []solve.Equilibrium) []solve.Equilibrium {
	const outcomeBudget = 1 << 17 // starts × outcomes, for the search by best responses
	add := func(profile [][]float64) {
		same := func(e solve.Equilibrium) bool {
			return floats.EqualApprox(slices.Concat(e.Profile...), slices.Concat(profile...), duplicateTolerance)
		}
		if v := s.Evaluate(profile); v.Gap <= s.target && !slices.ContainsFunc(equilibria, same) {
			equilibria = append(equilibria, s.buildEquilibrium(profile, v))
		}
	}
	for start := 0; start < min(outcomeBudget/s.OutcomeCount(), maxStarts) && ctx.Err() == nil; start++ {
		add(s.iterateBestResponses(ctx, s.drawPureProfile(start)))
	}
	if s.entryCount <= maxSearchEntries {
		for _, strategies := range barrier.SearchEquilibria(ctx, s.buildAgentFormGame(), s.key) {
			add(s.joinPolicies(strategies))
		}
	}
	return equilibria
}
