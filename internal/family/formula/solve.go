package formula

import (
	"context"

	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/bayesian"
	"example.com/settle.git/solve/continuous"
	"example.com/settle.git/solve/matrix"
)

// solveGame handles a formula game on a grid, and a continuous game of any type.
func solveGame(ctx context.Context, g game.Game, o solve.Options) (*solve.Solution, error) {
	if grid, ok := g.(*formula.Game); ok && grid.IsOnGrid() {
		return solveGridGame(ctx, grid, o)
	}
	if private, ok := g.(*formula.Bayesian); ok {
		return bayesian.Solve(ctx, private, o)
	}
	if game.ResolveTraits(g).Simulated || game.HasFiniteActionSets(g.Groups()) || game.IsMarkov(g.Groups()) {
		return nil, nil
	}
	return continuous.Solve(ctx, g, o)
}

// solveGridGame solves a game on a grid through its payoff table.
func solveGridGame(ctx context.Context, grid *formula.Game, o solve.Options) (*solve.Solution, error) {
	table, err := grid.BuildTable()
	if err != nil {
		return nil, err
	}
	found, err := matrix.Solve(ctx, table, o)
	if err != nil {
		return nil, err
	}
	groups := grid.Groups()
	found.Payoffs = averageByGroup(groups, found.Payoffs)
	for i, e := range found.Equilibria {
		found.Equilibria[i].Payoffs = averageByGroup(groups, e.Payoffs)
	}
	return found, nil
}

// averageByGroup returns the mean of each group's players.
func averageByGroup(groups []game.Group, byPlayer []float64) []float64 {
	means := make([]float64, len(groups))
	for i, g := range groups {
		means[i], byPlayer = stat.Mean(byPlayer[:g.Players], nil), byPlayer[g.Players:]
	}
	return means
}

func buildPayoffTable(_ context.Context, g game.Game) (*finite.Table, error) {
	if grid, ok := g.(*formula.Game); ok {
		return grid.BuildTable()
	}
	return nil, nil
}
