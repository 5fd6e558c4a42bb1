// Package matrix solves finite games that are given by a table of payoffs.
//
// Its methods work on scaled copies of the payoffs. Their results are measured on the original table, by the same
// certificates as learners.
package matrix

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/random"
	"example.com/settle.git/solve"
)

// minScale replaces a scale of zero. Its reciprocal is finite.
const minScale = 0x1p-1022

// solver holds the state of one call of [Solve].
type solver struct {
	solve.Options
	*evaluator
	key random.Key
}

// Solve returns one Nash equilibrium of t, all that it can find, its best and worst correlated equilibria, or a logit
// equilibrium, as options specify. The default target gap is 1e-9 of the payoff range. The result depends on the seed, and not on
// the number of threads.
func Solve(ctx context.Context, t *finite.Table, options solve.Options) (*solve.Solution, error) {
	evaluator, err := newEvaluator(t)
	if err != nil {
		return nil, err
	}
	defer evaluator.close()
	s := &solver{options, evaluator, random.Seed(options.Seed).For("solve")}
	s.Threads = cmp.Or(s.Threads, runtime.GOMAXPROCS(0))
	switch cmp.Or(s.Concept, solve.Nash) {
	case solve.Correlated, solve.CoarseCorrelated:
		if s.All {
			return nil, game.NewInputError("", "--all lists Nash equilibria; with --concept %s leave it out, to get the best and the worst", s.Concept)
		}
		return s.solveCorrelated(ctx)
	case solve.Logit:
		return s.solveLogit(ctx)
	case solve.Nash:
		if s.All {
			return s.solveAllNash(ctx)
		}
		return s.solveOneNash(ctx)
	}
	return nil, game.NewInputError("concept", "%q is not one of nash, ce, cce and qre", s.Concept)
}

// isCancelled reports whether ctx is done. That is not an error: the best result so far is still returned.
func isCancelled(ctx context.Context) bool { return ctx.Err() != nil }

// setStatus sets the status of found, and extends its reason if it did not converge.
func (s *solver) setStatus(ctx context.Context, found *solve.Solution, finished bool) *solve.Solution {
	maxGap := found.Gap.Value
	for _, e := range found.Equilibria {
		maxGap = max(maxGap, e.Gap.Value)
	}
	target := cmp.Or(s.Until, s.gapTolerance)
	switch {
	case finished && maxGap <= target:
		found.Status = certify.Converged
	case isCancelled(ctx):
		found.Status, found.Reason = certify.Interrupted, "stopped early, with the best so far: "+found.Reason
	case maxGap <= target:
		found.Status, found.Reason = certify.Stalled, "rounding errors ended the search early: "+found.Reason
	default:
		found.Status = certify.Stalled
		found.Reason += fmt.Sprintf(", but rounding errors keep the gap above %.3g", target)
	}
	return found
}
