package matrix

import (
	"context"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/internal/barrier"
)

const (
	// exactActionThreshold is the maximum total action count of two players for which exact arithmetic is tried
	// first.
	exactActionThreshold = 32
	// slowActionThreshold is the total action count above which a floating-point path may take minutes.
	slowActionThreshold = 300
	// maxPathActions is the maximum total action count of a game with three or more players and no pure
	// equilibrium. The time of a path step is cubic in that count.
	maxPathActions = 2000
	// lossCapFactor is the multiple of the typical payoff difference at which a retry caps losses, so that
	// large penalties do not cost the other payoffs their precision.
	lossCapFactor = 1e3
)

// method searches for one equilibrium. Its candidate may be inaccurate, or empty.
type method struct {
	name string
	find func() candidate
	// approximate is true if its result is accepted only for an explicit target gap, or on cancellation.
	approximate bool
	// slow is true if it is skipped once the gap is small relative to the payoff range.
	slow bool
}

// solveOneNash tries methods in order, until one's result is precise.
func (s *solver) solveOneNash(ctx context.Context) (*solve.Solution, error) {
	if pure, found := findBestPureEquilibrium(s.table); found {
		e, err := s.measureProfile(pure)
		return s.setStatus(ctx, &solve.Solution{Equilibrium: e, Reason: "checked every pure profile, and took the equilibrium of highest welfare"}, true), err
	}
	sub := newSubgame(s.table, listAllActions(s.table))
	methods, err := s.selectMethods(ctx, sub)
	if err != nil {
		return nil, err
	}
	var best *solve.Solution
	for _, m := range append(methods, method{name: "uniform play", slow: true, find: sub.newUniformCandidate}) {
		if m.slow && best != nil && best.Gap.Value <= s.gapTolerance {
			continue
		}
		c := m.find()
		if c.profile == nil {
			continue
		}
		e, err := s.measureProfile(sub.liftToParent(c))
		if err != nil {
			return nil, err
		}
		if best == nil || e.Gap.Value < best.Gap.Value {
			best = &solve.Solution{Equilibrium: e, Reason: m.name}
		}
		if best.Gap.Value <= s.Until || !m.approximate && s.isPrecise(best.Equilibrium) || isCancelled(ctx) {
			break
		}
	}
	return s.setStatus(ctx, best, true), nil
}

// selectMethods returns the methods that apply to g, fastest first.
func (s *solver) selectMethods(ctx context.Context, g *subgame) ([]method, error) {
	exactMethod := method{name: "followed a Lemke-Howson path in exact arithmetic", slow: g.countActions() > 2*exactActionThreshold, find: func() candidate {
		if ctx.Err() != nil {
			return candidate{}
		}
		found, err := g.buildExactGame().SolveLemkeHowson(ctx)
		if err != nil {
			return candidate{}
		}
		return newExactCandidate(found[:]...)
	}}
	barrierMethod := method{name: "followed a logarithmic-barrier path of equilibria", slow: g.countActions() > slowActionThreshold, find: func() candidate {
		return candidate{profile: barrier.Solve(ctx, barrier.NewTableGame(g.Table), s.Until, s.key)}
	}}
	switch {
	case len(g.Players) > 2 && g.countActions() > maxPathActions:
		return nil, game.NewInputError("", "the game has no pure equilibrium, and its %d actions exceed the limit of %d for three or more players", g.countActions(), maxPathActions)
	case len(g.Players) > 2:
		return []method{barrierMethod}, nil
	case g.countActions() <= exactActionThreshold:
		return []method{exactMethod}, nil
	}
	pivoting := func(lossCap float64) func() candidate {
		return func() candidate {
			return candidate{profile: newLemkeHowson(g.Table, lossCap, s.Threads, s.key).findFirstEquilibrium(ctx)}
		}
	}
	methods := []method{{name: "followed Lemke-Howson paths", slow: g.countActions() > slowActionThreshold, find: pivoting(math.Inf(1))}}
	if g.IsConstantSum() {
		methods = slices.Insert(methods, 0, s.buildZeroSumMethods(ctx, g.Table)...)
	} else {
		methods = append(methods, method{name: "followed Lemke-Howson paths, with the largest losses capped", find: pivoting(lossCapFactor)})
	}
	if g.countActions() <= maxPathActions {
		methods = append(methods, barrierMethod)
	}
	return append(methods, exactMethod), nil
}
