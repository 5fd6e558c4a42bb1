package spec

import (
	"context"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/solve"
)

// warmStartKey is the cache key of a [warmStart].
type warmStartKey struct{}

// warmStart has the game that starts at its equilibrium, or else the equilibrium's profile.
type warmStart struct {
	game    game.Game
	profile [][]float64
	err     error
}

// startAtEquilibrium makes e start at the solver's equilibrium, and records an error on the node start if there is none.
func (d *Document) startAtEquilibrium(ctx context.Context, start Node, e *settle.Experiment) {
	if start.HasFailed() {
		return
	}
	switch found := Memoize(d, warmStartKey{}, func() warmStart { return d.findWarmStart(ctx) }); {
	case found.err != nil:
		start.RecordError(found.err)
	case found.game != nil:
		e.Game = found.game
	case found.profile != nil:
		e.Start = game.Rows(found.profile)
	default:
		start.Failf("`settle solve` finds no equilibrium profile of this game; give the start as numbers")
	}
}

func (d *Document) findWarmStart(ctx context.Context) warmStart {
	for _, family := range d.Catalog.Families {
		if family.StartAtEquilibrium == nil {
			continue
		}
		if g, err := family.StartAtEquilibrium(ctx, d.Game); g != nil || err != nil {
			return warmStart{game: g, err: err}
		}
	}
	solution, err := d.Catalog.Solve(ctx, d.Game, solve.Options{Seed: d.Seed, Threads: 1})
	if err != nil || solution.Status != certify.Converged {
		return warmStart{err: err}
	}
	return warmStart{profile: solution.Profile}
}
