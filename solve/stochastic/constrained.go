package stochastic

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/learn/policy"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/internal/barrier"
)

// maxQuickPathEntries is the maximum number of probabilities in a profile for which a path takes about a second. Up to
// it, the path comes first, since its equilibrium has the same prices for all players.
const maxQuickPathEntries = 300

// constrainedSolver holds the state of one call of [SolveConstrained].
type constrainedSolver struct {
	*solver
	game      *markov.Constrained
	evaluator *markov.ConstrainedEvaluator
	found     candidate
}

// A candidate is an evaluated profile.
type candidate struct {
	markov.ConstrainedEvaluation
	profile [][]float64
	prices  []float64 // nil unless they are the same for all players
	method  string
	// residual is the greater of the gap and the violation at its typical price.
	residual float64
}

// SolveConstrained returns a profile that keeps the constraints, and from which no player gains by a deviation that keeps
// them too. Its target is that of [Solve].
func SolveConstrained(ctx context.Context, g *markov.Constrained, o solve.Options) (*solve.Solution, error) {
	if cmp.Or(o.Concept, solve.Nash) != solve.Nash {
		return nil, game.NewInputError("", "--concept %s is for finite games", o.Concept)
	}
	s := &constrainedSolver{solver: newSolver(g.Game, o), game: g, evaluator: g.NewConstrainedEvaluator()}
	s.found = s.evaluateCandidate(g.NewUniformProfile(), nil, "uniform policies are the best profile found")
	s.found.residual = math.Nextafter(max(s.found.residual, s.target), math.Inf(1)) // any method's equilibrium replaces it
	methods := []func(context.Context){s.followPricedPath, s.solveByFeasibleResponses}
	if s.entryCount > maxQuickPathEntries {
		slices.Reverse(methods)
	}
	canBeMet := s.canConstraintsBeMet()
	if !canBeMet {
		methods = []func(context.Context){s.solveByFeasibleResponses}
	}
	for _, method := range methods {
		if s.found.residual > s.target && ctx.Err() == nil {
			method(ctx)
		}
	}
	solution := s.buildSolution()
	switch {
	case s.found.residual <= s.target && o.All:
		solution.Equilibria, solution.Complete = s.searchConstrainedEquilibria(ctx), new(false)
	case s.found.residual <= s.target:
	case ctx.Err() != nil:
		solution.Status, solution.Reason = certify.Interrupted, "stopped early, with the best so far: "+s.found.method
	case !canBeMet:
		solution.Status, solution.Reason = certify.Stalled, "no policies keep the constraints, even if the players correlate their choices"
	case s.found.residual > s.found.Gap:
		solution.Status, solution.Reason = certify.Stalled, "no equilibrium was found that keeps the constraints, and independent policies may be unable to"
	default:
		solution.Status, solution.Reason = certify.Stalled, fmt.Sprintf("%s, but the gap stays above %.3g", s.found.method, s.target)
	}
	return solution, nil
}

func (s *constrainedSolver) canConstraintsBeMet() bool {
	if s.found.Violation == 0 {
		return true
	}
	_, isFeasible := s.game.ComputeWelfareBound()
	return isFeasible
}

func (s *constrainedSolver) evaluateCandidate(profile [][]float64, prices []float64, method string) candidate {
	c := candidate{ConstrainedEvaluation: s.evaluator.Evaluate(profile), prices: prices, method: method}
	c.residual = max(c.Gap, c.Violation*s.game.Traits().ViolationWeight)
	for _, policy := range profile {
		c.profile = append(c.profile, slices.Clone(policy))
	}
	return c
}

func (s *constrainedSolver) keepIfBetter(c candidate) {
	if c.residual < s.found.residual {
		s.found = c
	}
}

func (s *constrainedSolver) buildSolution() *solve.Solution {
	solution := &solve.Solution{Equilibrium: s.describeCandidate(s.found), Status: certify.Converged, Reason: s.found.method, Tables: s.evaluator.BuildTables(s.found.profile, s.found.ConstrainedEvaluation)}
	if s.found.prices != nil {
		solution.Tables = append(solution.Tables, game.NewPriceTable(s.game.DescribeCoupling().Names, s.found.prices, s.found.Excess))
	}
	return solution
}

func (s *constrainedSolver) describeCandidate(c candidate) solve.Equilibrium {
	e := solve.Equilibrium{
		Profile: c.profile, Values: s.ComputeValues(c.profile), Payoffs: c.Payoffs, Prices: c.prices,
		Gap: certify.Gap{Value: c.Gap, Measure: "nash", Kind: game.Exact}, Metrics: map[string]float64{game.ViolationMetric: c.Violation},
	}
	if s.All && c.prices != nil {
		e.Name = "common prices"
	}
	return e
}

// solveByFeasibleResponses plays the learner feasible-response with exact models, which converges in a potential game.
func (s *constrainedSolver) solveByFeasibleResponses(ctx context.Context) {
	const passesPerEvaluation, maxStalledPasses, maxPasses = 8, 200, 5000
	profile := s.NewUniformProfile()
	for pass, lastImprovedPass, lowest := 1, 0, math.Inf(1); pass <= min(lastImprovedPass+maxStalledPasses, maxPasses) && s.found.residual > s.target; pass++ {
		for player := 0; player < s.playerCount && ctx.Err() == nil; player++ {
			s.evaluator.ImprovePolicy(profile, player, policy.ComputeResponseStep(pass))
		}
		if ctx.Err() != nil {
			return
		} else if pass%passesPerEvaluation == 0 {
			c := s.evaluateCandidate(profile, nil, "moved the players in turn towards their best feasible responses")
			if s.keepIfBetter(c); c.residual < progressRatio*lowest {
				lastImprovedPass, lowest = pass, c.residual
			}
		}
	}
}

// followPricedPath solves the agent form of the game with prices. A price at its cap leaves a violation, so the cap rises.
func (s *constrainedSolver) followPricedPath(ctx context.Context) {
	for _, maxPriceRatio := range []float64{defaultMaxPriceRatio, 1e2, 1e4} {
		if s.entryCount > maxPathEntries || s.found.residual <= s.target || ctx.Err() != nil {
			return
		}
		form := s.newPricedForm(maxPriceRatio)
		profile, prices := form.splitStrategies(barrier.Solve(ctx, form.definition, 0, s.key))
		s.keepIfBetter(s.evaluateCandidate(profile, prices, "followed a logarithmic-barrier path of equilibria, with a common price for each constraint"))
	}
}

// searchConstrainedEquilibria returns s.found, the equilibria with common prices that a search finds in a small game, and
// one for each other support that best responses reach from random pure starts.
func (s *constrainedSolver) searchConstrainedEquilibria(ctx context.Context) (equilibria []solve.Equilibrium) {
	const maxPasses, outcomeBudget = 12, 1 << 12 // starts × outcomes
	add := func(profile [][]float64, prices []float64, isDuplicate func(a, b float64) bool) {
		if slices.ContainsFunc(equilibria, func(e solve.Equilibrium) bool {
			return slices.EqualFunc(slices.Concat(e.Profile...), slices.Concat(profile...), isDuplicate)
		}) {
			return
		}
		if c := s.evaluateCandidate(profile, prices, ""); c.residual <= s.target {
			equilibria = append(equilibria, s.describeCandidate(c))
		}
	}
	areEqual := func(a, b float64) bool { return math.Abs(a-b) <= duplicateTolerance }
	add(s.found.profile, s.found.prices, areEqual)
	if s.entryCount <= maxSearchEntries {
		form := s.newPricedForm(defaultMaxPriceRatio)
		for _, strategies := range barrier.SearchEquilibria(ctx, form.definition, s.key) {
			profile, prices := form.splitStrategies(strategies)
			add(profile, prices, areEqual)
		}
	}
	for start := 0; start < min(outcomeBudget/s.OutcomeCount(), maxStarts) && ctx.Err() == nil; start++ {
		profile := s.drawPureProfile(start)
		for turn := range maxPasses * s.playerCount {
			s.evaluator.ImprovePolicy(profile, (start+turn)%s.playerCount, 1)
		}
		add(profile, nil, func(a, b float64) bool { return a > duplicateTolerance == (b > duplicateTolerance) })
	}
	slices.SortStableFunc(equilibria, func(a, b solve.Equilibrium) int { return cmp.Compare(floats.Sum(b.Payoffs), floats.Sum(a.Payoffs)) })
	return equilibria
}
