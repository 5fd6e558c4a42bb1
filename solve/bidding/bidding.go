// Package bidding finds equilibria of electricity markets.
package bidding

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/market"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/matrix"
)

// Solve follows best responses from truthful bids to a pure equilibrium, and if they reach none, looks
// for a mixed one. All equilibria, or correlated ones, need the whole table of payoffs.
func Solve(ctx context.Context, g *market.Game, o solve.Options) (found *solve.Solution, err error) {
	g = g.WithThreads(o.Threads)
	if !o.All && cmp.Or(o.Concept, solve.Nash) == solve.Nash {
		s := newSearch(g, o)
		if err = s.iterateBestResponses(ctx, g.TruthfulChoice()); err == nil && !s.isDone(ctx) {
			err = s.runDoubleOracle(ctx)
		}
		if err != nil && (!isCancelled(ctx) || s.best.Profile == nil) {
			return nil, err
		}
		found = s.buildSolution(ctx)
	}
	if found == nil || found.Status == certify.Stalled && g.HasTable() {
		table, err := g.BuildTable(ctx)
		if err != nil {
			return nil, err
		}
		if found, err = matrix.Solve(ctx, table, o); err != nil {
			return nil, err
		}
	}
	return found, addMarketMetrics(ctx, g, found)
}

// addMarketMetrics adds the market's metrics to each Nash equilibrium, and the tables of the first. After an
// interruption it omits them in a large market, where they cost a clearing for each firm and markup.
func addMarketMetrics(ctx context.Context, g *market.Game, found *solve.Solution) error {
	const maxClearingsAfterInterruption = 500 // about a tenth of a second on a congested grid
	isDescribed := !isCancelled(ctx) || g.Traits().CounterfactualCost*len(g.Demand) <= maxClearingsAfterInterruption
	if isCancelled(ctx) {
		ctx = context.WithoutCancel(ctx)
	}
	groups := g.Groups()
	add := func(e *solve.Equilibrium) (tables []game.Table, err error) {
		if len(e.Payoffs) > len(groups) {
			e.Payoffs = []float64{floats.Sum(e.Payoffs) / float64(len(e.Payoffs))}
		}
		if isDescribed && e.Joint == nil && e.Profile != nil {
			e.Metrics, tables, err = g.ComputeOutcome(ctx, e.Profile)
		}
		if isCancelled(ctx) {
			return nil, nil
		}
		return tables, err
	}
	for i := range found.Equilibria {
		if _, err := add(&found.Equilibria[i]); err != nil {
			return err
		}
	}
	tables, err := add(&found.Equilibrium)
	found.Tables = append(found.Tables, tables...)
	return err
}
