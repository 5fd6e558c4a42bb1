// Package external connects games that a user's program simulates to experiment files and commands.
package external

import (
	"context"
	_ "embed"

	settle "example.com/settle.git"
	"example.com/settle.git/external"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/family"
	dynamicfamily "example.com/settle.git/internal/family/dynamic"
	formulafamily "example.com/settle.git/internal/family/formula"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve"
)

//go:embed schema.yaml
var playersSchema string

// Descriptor describes the family game.type: external.
var Descriptor = family.Descriptor{
	Name: "external",
	Keys: []spec.Key{
		formulafamily.ParamsKey,
		{Name: "players", Description: "An entry for each player or family, with actions or choices.", Schema: playersSchema},
		{Name: "timeout", Type: "number", Description: "The seconds to wait for a reply."},
		{Name: "probes", Type: "number", Description: "How often to try each profile in a search for the gap."},
		{Name: "seeds", Type: "flag", Description: "Send a seed with each request."},
		{Name: "context", Type: "count", Description: "The size of the context that the program gives."},
		{Name: "episodes", Description: "Makes a Markov game, whose episodes the program plays.", Schema: `{type: [integer, string, object], additionalProperties: false, properties: {discount: {$ref: "#/$defs/number"}, states: {$ref: "#/$defs/count"}, steps: {$ref: "#/$defs/count"}}}`},
		dynamicfamily.HorizonKey,
		{Name: "state", Description: "Makes a dynamic game, whose next state the program gives.", Schema: dynamicfamily.StateSchema},
	},
	Read:      readGame,
	Recommend: recommendLearner,
	Solve:     newUnsolvableGameError,
}

// recommendLearner selects by the actions and the feedback, since the game cannot be analysed.
func recommendLearner(_ context.Context, _ *spec.Document, e settle.Experiment) spec.Recommendation {
	const convergenceCaveat = "; whether it converges depends on the program's game"
	_, isDynamic := e.Game.(external.Dynamic)
	switch g, isExternal := e.Game.(external.Game); {
	case isDynamic:
		return spec.Recommendation{Learner: "hmarl", Reason: "the rewards are known, and it learns the program's dynamics in few episodes"}
	case !isExternal:
		return spec.Recommendation{}
	case g.Episodes != nil:
		return spec.Recommendation{Learner: "natural-policy-gradient", Reason: "it learns from sampled steps" + convergenceCaveat}
	case game.HasFiniteActionSets(g.Groups()) && e.Feedback.EffectiveKind() == feedback.PayoffAndActions && g.ContextSize > 0:
		return spec.Recommendation{Learner: "contextual-gpmw", Reason: "it finds a strategy for each context"}
	case game.HasFiniteActionSets(g.Groups()):
		return spec.Recommendation{}
	}
	baseline := spec.GetBaselineLearner(e.Feedback)
	baseline.Reason += convergenceCaveat
	return baseline
}

// newUnsolvableGameError returns an error for a game that only the user's program can evaluate.
func newUnsolvableGameError(_ context.Context, g game.Game, _ solve.Options) (*solve.Solution, error) {
	if _, isExternal := g.(external.Simulator); isExternal {
		return nil, game.NewInputError("game", "only your program knows this game, so end the command with -- PROGRAM ARGS")
	}
	return nil, nil
}
