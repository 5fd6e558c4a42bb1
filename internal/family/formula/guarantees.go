package formula

import (
	"context"
	"math"
	"slices"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve"
)

// listGuarantees handles any continuous game that no earlier family handles.
func listGuarantees(ctx context.Context, evidence spec.Evidence) (names []string, reason string) {
	if isBayesian(evidence.Game) {
		return listBayesianGuarantees(evidence.Feedback)
	}
	names, reason = listProvedLearners(evidence.Game, evidence.Feedback, evidence.IsProved)
	return spec.MoveToFront(names, evidence.Document.RecommendLearner(ctx, evidence.Experiment).Learner), reason
}

// listProvedLearners lists the learners that are known to converge in a continuous game with the proved properties. It
// calls proved for no more properties than it needs.
func listProvedLearners(g game.Game, channel feedback.Channel, proved func(game.Property) bool) (names []string, reason string) {
	optimisticLearners, ascentLearners := []string{"optimistic", "extragradient", "anchored", "tikhonov"}, []string{"rogd"}
	if channel.Delay.IsEnabled() {
		optimisticLearners = slices.Delete(optimisticLearners, 1, 2) // extragradient does not support delay
	}
	if channel.Loss.Formula == nil {
		ascentLearners = append(ascentLearners, "erogd", "ogd", "mirror-descent")
	}
	switch constrained := spec.HasSharedConstraints(g); {
	case constrained && proved(game.Monotone) && game.ProveProperties(g, game.ConvexConstraints, false).Holds:
		names, reason = optimisticLearners, "the game is monotone, and with prices on its shared constraints it is no more than that"
	case constrained:
		return []string{}, "the game is not proved monotone with convex constraints"
	case proved(game.StronglyMonotone):
		names, reason = slices.Concat(ascentLearners, optimisticLearners), "the game is strongly monotone"
	case proved(game.Monotone) && (proved(game.Potential) || proved(game.VariationallyStable)):
		names, reason = slices.Concat(ascentLearners, optimisticLearners), "the game has a concave potential"
	case proved(game.RescaledMonotone):
		names, reason = ascentLearners, "the game is strongly monotone once each reward is rescaled"
	case proved(game.Monotone) && channel.EffectiveKind() != feedback.Full:
		return []string{"one-point", "two-point"}, "the game is monotone; their default there, gradient: anchored, keeps them from circling"
	case proved(game.Monotone):
		names, reason = optimisticLearners, "the game is monotone, and plain gradient play may circle in it"
	case proved(game.Potential):
		names, reason = ascentLearners, spec.PotentialReason
	case proved(game.LocallyStable):
		names, reason = ascentLearners, "an equilibrium is locally stable, so play that starts near it, with small steps, ends there"
	default:
		return []string{}, "the game is not proved monotone, stable or potential"
	}
	if channel.EffectiveKind() != feedback.Full {
		names = []string{"one-point", "two-point"}
	}
	return names, reason
}

// limitEquilibriumSearch bounds the cost of the equilibrium search of settle check.
func limitEquilibriumSearch(g game.Game, options *solve.Options) (isSkipped bool) {
	const maxSampledStarts = 5 // each costs a thousand times as much as in a game with exact expectations
	if isBayesian(g) {
		const maxEntries = 512 // the tests of stability at an equilibrium take time in the cube of this
		_, entries := game.CountPlayersAndEntries(g.Groups())
		options.All = false
		return entries > maxEntries
	}
	formulas, ok := g.(*formula.Game)
	if ok && formulas.IsSampled() {
		options.MaxStarts = maxSampledStarts
	}
	return ok && formulas.IsOnGrid() && !isGridSmall(g.Groups()) // its table alone would take seconds, and hundreds of megabytes
}

func isGridSmall(groups []game.Group) bool {
	const maxProfileBits = 20 // log2 of the number of profiles
	bits := 0.0
	for _, g := range groups {
		bits += float64(g.Players) * math.Log2(float64(g.ComponentCount()))
	}
	return bits <= maxProfileBits
}
