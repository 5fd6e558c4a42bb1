// Package experiment gives Go programs what the commands have: the built-in examples, experiment and
// game files, and the solver that suits a game.
package experiment

import (
	"context"

	settle "example.com/settle.git"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve"
)

// Load reads what `settle run` takes: an experiment file, a game file, or the name of an example. Each
// setting is one of --set, such as "game.params.N=5". The result has the learners, rounds and seed that
// the command would use, and no sweep.
func Load(ctx context.Context, input string, settings ...string) (settle.Experiment, error) {
	overrides := make([]spec.Override, len(settings))
	for i, setting := range settings {
		var ok bool
		if overrides[i], ok = spec.ParseSetting(setting, setting); !ok {
			return settle.Experiment{}, game.NewInputError("", "the setting %q must be PATH=VALUE", setting)
		}
	}
	doc, err := catalog.Builtin.Load(input, overrides)
	if err != nil {
		return settle.Experiment{}, err
	}
	return doc.ReadExperiment(ctx)
}

// Solve finds equilibria as `settle solve` does. It takes any built-in game, and one of your own whose
// actions are continuous.
func Solve(ctx context.Context, g game.Game, o solve.Options) (*solve.Solution, error) {
	if g == nil {
		return nil, game.NewInputError("game", "there is no game to solve")
	}
	return catalog.Builtin.Solve(ctx, g, o)
}
