package spec

import (
	"context"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/solve"
)

// Solve finds equilibria with the solver of the first family that handles g.
func (c *Catalog) Solve(ctx context.Context, g game.Game, options solve.Options) (*solve.Solution, error) {
	for _, family := range c.Families {
		if family.Solve == nil {
			continue
		}
		solution, err := family.Solve(ctx, g, options)
		if solution != nil {
			addOutcomeMetrics(g, solution)
		}
		if solution != nil || err != nil {
			return solution, err
		}
	}
	return nil, game.NewInputError("game", "there is no solver for this kind of game; `settle run` lets the players learn it, and estimates the gap where they end")
}

// Solve is [Catalog.Solve] for the document's game, with file positions in its errors.
func (d *Document) Solve(ctx context.Context, options solve.Options) (*solve.Solution, error) {
	solution, err := d.Catalog.Solve(ctx, d.Game, options)
	return solution, d.LocateError(err)
}

// ReviewOutcome returns the notices of the game's family on a profile with a Nash gap. See [Family.ReviewOutcome].
func (d *Document) ReviewOutcome(ctx context.Context, outcome solve.Equilibrium, isLearned bool, threads int) (notices []string) {
	for _, family := range d.Catalog.Families {
		if family.ReviewOutcome != nil && outcome.Profile != nil && outcome.Joint == nil && ctx.Err() == nil {
			notices = append(notices, family.ReviewOutcome(ctx, d.Game, outcome, isLearned, solve.Options{Seed: d.Seed, Threads: threads})...)
		}
	}
	return notices
}

// BuildTable returns the game's payoff table, or an error if no family can build one.
func (d *Document) BuildTable(ctx context.Context) (*finite.Table, error) {
	for _, family := range d.Catalog.Families {
		if family.BuildTable == nil {
			continue
		}
		if payoffs, err := family.BuildTable(ctx, d.Game); payoffs != nil || err != nil {
			return payoffs, d.LocateError(err)
		}
	}
	return nil, d.LocateError(game.NewInputError("game", "only a finite game, a game tree, a market, or a formula game whose actions have points, has a table of payoffs"))
}
