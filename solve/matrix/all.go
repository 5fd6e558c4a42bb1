package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/solve"
	"example.com/settle.git/solve/internal/barrier"
	"example.com/settle.git/solve/matrix/internal/exact"
)

// Limits on a list of equilibria. If one is exceeded, the list is not complete.
const (
	maxEquilibria = 100_000
	// maxProbabilities bounds the number of equilibria times the number of actions.
	maxProbabilities = 1 << 22
	// maxExactProfiles bounds the size of a two-player game that is enumerated.
	maxExactProfiles = 1 << 14
	// maxVertices bounds the work of enumerating a game that is not constant-sum. It admits 20×20 and 10×80.
	maxVertices = 5e7
)

// An equilibriumList holds the equilibria of a game, and a description of the method.
type equilibriumList struct {
	candidates []candidate
	complete   bool
	reason     string
}

// solveAllNash lists the equilibria in order of increasing support size.
func (s *solver) solveAllNash(ctx context.Context) (*solve.Solution, error) {
	actions := 0
	for _, size := range s.table.ActionCounts() {
		actions += size
	}
	l := s.listEquilibria(ctx, max(min(maxEquilibria, maxProbabilities/actions), 1))
	slices.SortFunc(l.candidates, compareBySupportSize)
	found := &solve.Solution{Reason: l.reason, Complete: &l.complete}
	for _, c := range l.candidates {
		e, err := s.measureProfile(c)
		if err != nil {
			return nil, err
		}
		if c.fractions != nil || s.isPrecise(e) {
			found.Equilibria = append(found.Equilibria, e)
		}
	}
	if len(found.Equilibria) > 0 {
		found.Equilibrium = found.Equilibria[0]
		return s.setStatus(ctx, found, l.complete || ctx.Err() == nil), nil
	}
	single, err := s.solveOneNash(ctx)
	if err != nil {
		return nil, err
	}
	if single.Complete = new(false); single.Gap.Value <= max(s.Until, s.gapTolerance) {
		single.Equilibria = []solve.Equilibrium{single.Equilibrium}
	}
	return single, nil
}

func (s *solver) listEquilibria(ctx context.Context, limit int) equilibriumList {
	limitReason := fmt.Sprintf("listed %d equilibria, which is the limit for a game of this size", limit)
	pure, isComplete := listPureEquilibria(s.table, limit)
	if !isComplete {
		return equilibriumList{pure, false, limitReason}
	}
	g := newSubgame(s.table, eliminateDominatedActions(ctx, s.table))
	if g.Table == nil {
		return equilibriumList{pure, true, "removed strictly dominated actions, after which every extreme equilibrium is pure"}
	}
	l := equilibriumList{candidates: pure, reason: "checked every pure profile, and searched for mixed equilibria"}
	var mixed []candidate
	if enumerable := g.buildEnumerableGame(); enumerable != nil {
		extreme, err := enumerable.EnumerateExtremeEquilibria(ctx, limit, s.Threads)
		for _, e := range extreme {
			mixed = append(mixed, newExactCandidate(e[:]...))
		}
		if l.complete, l.reason = err == nil, "listed the extreme equilibria in exact arithmetic"; errors.Is(err, exact.ErrTooManyEquilibria) {
			l.reason = limitReason
		}
	} else {
		for _, profile := range s.searchMixedEquilibria(ctx, g) {
			mixed = append(mixed, candidate{profile: profile})
		}
		if len(g.Players) == 2 {
			l.reason += fmt.Sprintf(", since %d×%d undominated actions exceed the limit for listing all", len(g.Actions[0]), len(g.Actions[1]))
		}
	}
	for _, c := range mixed {
		if c.countSupport() == len(g.Players) {
			continue
		}
		if len(l.candidates) == limit {
			return equilibriumList{l.candidates, false, limitReason}
		}
		l.candidates = append(l.candidates, g.liftToParent(c))
	}
	return l
}

// buildEnumerableGame returns the subgame with exact payoffs, or nil if it exceeds the limits for enumeration.
func (g *subgame) buildEnumerableGame() *exact.Game {
	if len(g.Players) > 2 || len(g.Payoffs[0]) > maxExactProfiles {
		return nil
	}
	if exactGame := g.buildExactGame(); exactGame.IsConstantSum() || exact.ComputeVertexBound(len(g.Actions[0]), len(g.Actions[1])) <= maxVertices {
		return exactGame
	}
	return nil
}

// searchMixedEquilibria returns some of the equilibria of a subgame.
func (s *solver) searchMixedEquilibria(ctx context.Context, g *subgame) [][][]float64 {
	switch {
	case len(g.Players) == 2:
		return newLemkeHowson(g.Table, math.Inf(1), s.Threads, s.key).collectEquilibria(ctx)
	case g.countActions() <= maxPathActions:
		return barrier.SearchEquilibria(ctx, barrier.NewTableGame(g.Table), s.key)
	}
	return nil
}

// countSupport returns the number of actions with a positive probability, over all players.
func (c candidate) countSupport() int {
	count := 0
	for player, strategy := range c.profile {
		for action, probability := range strategy {
			if probability > 0 || c.fractions != nil && c.fractions[player][action] != "0" {
				count++
			}
		}
	}
	return count
}

func compareBySupportSize(a, b candidate) int {
	if order := cmp.Compare(a.countSupport(), b.countSupport()); order != 0 {
		return order
	}
	if order := slices.CompareFunc(b.profile, a.profile, slices.Compare); order != 0 {
		return order
	}
	return slices.CompareFunc(a.fractions, b.fractions, slices.Compare)
}
