package spec

import (
	"cmp"
	"context"

	settle "example.com/settle.git"
	"example.com/settle.git/game"
	"example.com/settle.git/solve/continuous"
)

// equilibriumKey is the cache key of the unique equilibrium: the evaluation budget of its search.
type equilibriumKey int

// getUniqueEquilibrium returns the default reference profile: the equilibrium, if it is proved unique and its cost is
// small relative to the run.
func (d *Document) getUniqueEquilibrium(ctx context.Context, e settle.Experiment) game.PerPlayer {
	const (
		smallGameEntries    = 2000 // up to this size the search always gets maxEvaluations
		roundsPerEvaluation = 200  // an evaluation takes as long as 10 rounds, so the search costs 5% of the run
		minEvaluations      = 250
		maxEvaluations      = 3000
	)
	evaluations := min(cmp.Or(e.Rounds, settle.DefaultRounds)/roundsPerEvaluation, maxEvaluations)
	if _, entries := game.CountPlayersAndEntries(e.Game.Groups()); entries <= smallGameEntries {
		evaluations = maxEvaluations
	}
	if evaluations < minEvaluations {
		return game.PerPlayer{}
	}
	return Memoize(d, equilibriumKey(evaluations), func() game.PerPlayer { return findUniqueEquilibrium(ctx, e, evaluations) })
}

func findUniqueEquilibrium(ctx context.Context, e settle.Experiment, evaluations int) game.PerPlayer {
	if !game.ProveProperties(e.Game, game.Stationary, false).Holds || !game.ProveProperties(e.Game, game.UniqueEquilibrium, false).Holds {
		return game.PerPlayer{}
	}
	if profile := continuous.FindStationaryProfile(ctx, e.Game, e.Seed, evaluations); profile != nil {
		return game.Rows(profile)
	}
	return game.PerPlayer{}
}
