package stochastic

import (
	"context"
	"math"
	"slices"

	"example.com/settle.git/game/markov"
	"example.com/settle.git/internal/base/parallel"
	"example.com/settle.git/internal/numeric/lp"
)

// solveZeroSum finds the fixed point at which each state's value equals that of its matrix game.
//
// Pollatschek and Avi-Itzhak's method uses the values of the matrix games' solutions as the next estimate. That is
// Newton's method, which is fast but may cycle. Whenever it makes no progress, it restarts from the best lower
// bound that the first player has guaranteed. By Hoffman and Karp's argument, the solutions at that bound increase
// it.
func (s *solver) solveZeroSum(ctx context.Context) {
	const method, maxStalledSteps = "solved the zero-sum game by policy iteration, with a linear program for each state", 3
	const minRelativeIncrease = 1e-15 // smaller increases of a bound are rounding error
	profile, bases := s.NewUniformProfile(), make([]lp.WarmStart, s.StateCount())
	lowerBounds := slices.Repeat([]float64{math.Inf(-1)}, s.StateCount())
	raiseLowerBounds := func() (improved bool) {
		v := s.keepIfBest(profile, method)
		for state, bound := range lowerBounds {
			lowerBounds[state] = max(bound, v.Values[0][state]+v.Values[1][state]-v.BestResponseValues[1][state])
			improved = improved || lowerBounds[state] > bound+minRelativeIncrease*math.Abs(lowerBounds[state])
		}
		return improved
	}
	residual := s.solveStageGames(ctx, make([]float64, s.StateCount()), profile, bases)
	for stalls := 0; stalls < maxStalledSteps; {
		for previous := math.Inf(1); residual < progressRatio*previous && residual*s.EffectiveHorizon() > s.target && ctx.Err() == nil; {
			previous, residual = residual, s.solveStageGames(ctx, s.ComputeValues(profile)[0], profile, bases)
		}
		if raiseLowerBounds(); s.isDone(ctx) {
			return
		}
		if residual = s.solveStageGames(ctx, lowerBounds, profile, bases); !raiseLowerBounds() {
			stalls++
		}
	}
}

// forEachStateParallel calls f for each state, in chunks that each have their own evaluator.
func (s *solver) forEachStateParallel(f func(e *markov.Evaluator, state int)) {
	const minChunkSize = 64 // smaller chunks do not repay an evaluator's allocation
	chunkSize := max((s.StateCount()+s.Threads-1)/s.Threads, minChunkSize)
	parallel.For((s.StateCount()+chunkSize-1)/chunkSize, s.Threads, func(chunk int) {
		e := s.NewEvaluator()
		for state := chunk * chunkSize; state < min((chunk+1)*chunkSize, s.StateCount()); state++ {
			f(e, state)
		}
	})
}

// solveStageGames solves each state's matrix game into profile, and returns the maximum difference between its
// value and values.
func (s *solver) solveStageGames(ctx context.Context, values []float64, profile [][]float64, bases []lp.WarmStart) float64 {
	residuals := make([]float64, len(values))
	s.forEachStateParallel(func(e *markov.Evaluator, state int) {
		value := solveMatrixGame(ctx, e.ComputeOutcomeValues(state, 0, values), e.SliceState(profile[0], 0, state), e.SliceState(profile[1], 1, state), &bases[state])
		residuals[state] = math.Abs(value - values[state])
	})
	return slices.Max(residuals)
}

// solveMatrixGame sets rows and columns to optimal strategies, and returns the value. With the payoffs A scaled to
// lie between 1 and 2, it maximises Σy subject to Ay ≤ 1, warm-started from basis.
func solveMatrixGame(ctx context.Context, payoffs, rows, columns []float64, basis *lp.WarmStart) float64 {
	low := slices.Min(payoffs)
	scale := slices.Max(payoffs) - low
	if scale == 0 {
		return low
	}
	const simplexTolerance = 1e-14 // the horizon amplifies a stage game's error
	found, _ := lp.Problem{        // a failure shows in the measured gap
		Matrix: lp.NewDense(len(rows), len(columns), func(i int, row []float64) {
			for j, payoff := range payoffs[i*len(row):][:len(row)] {
				row[j] = 1 + (payoff-low)/scale
			}
		}),
		Objective: slices.Repeat([]float64{1}, len(columns)), Tolerance: simplexTolerance, WarmStart: *basis,
		Columns: slices.Repeat([]lp.Range{lp.AtLeast(0)}, len(columns)), Rows: slices.Repeat([]lp.Range{lp.AtMost(1)}, len(rows)),
	}.Solve(ctx)
	*basis = found.Basis
	normaliseWeights(rows, found.Prices)
	return low + scale*(1/normaliseWeights(columns, found.X)-1)
}

// normaliseWeights sets strategy proportional to the positive weights, if there are any, and returns their sum.
func normaliseWeights(strategy, weights []float64) (total float64) {
	for _, weight := range weights {
		total += max(weight, 0)
	}
	for k := 0; k < len(strategy) && total > 0; k++ {
		strategy[k] = max(weights[k], 0) / total
	}
	return total
}
