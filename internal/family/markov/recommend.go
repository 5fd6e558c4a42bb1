package markov

import (
	"context"
	"fmt"
	"slices"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
)

// recommendLearner handles a game of any family whose players choose policies.
func recommendLearner(_ context.Context, _ *spec.Document, e settle.Experiment) spec.Recommendation {
	if !game.IsMarkov(e.Game.Groups()) {
		return spec.Recommendation{}
	}
	if _, isConstrained := e.Game.(*markov.Constrained); isConstrained {
		return recommendConstrainedLearner(e)
	}
	names, reason := listProvedLearners(e, func(game.Property) bool { return false })
	if game.ResolveTraits(e.Game).Continuing && (len(names) == 1 || len(e.Game.Groups()) == 1) {
		return spec.Recommendation{Learner: "q-learning", Reason: "a period costs it one update, however many states there are"}
	}
	if len(names) == 1 {
		return spec.Recommendation{Learner: "policy-gradient", Reason: "it settles at a Nash equilibrium that is locally stable, if it comes near one; `settle check` says more"}
	}
	return spec.Recommendation{Learner: names[0], Reason: reason}
}

// listGuarantees handles a game of any family whose players choose policies.
func listGuarantees(_ context.Context, evidence spec.Evidence) (names []string, reason string) {
	if !game.IsMarkov(evidence.Game.Groups()) {
		return nil, ""
	}
	if _, isConstrained := evidence.Game.(*markov.Constrained); isConstrained {
		return listConstrainedLearners(evidence.Experiment)
	}
	assessStrictness(evidence.Game, evidence.Properties, evidence.FindEquilibria)
	return listProvedLearners(evidence.Experiment, evidence.IsProved)
}

// listProvedLearners lists the learners that are known to converge in a Markov game, the best first.
func listProvedLearners(e settle.Experiment, proved func(game.Property) bool) (names []string, reason string) {
	players, exact := len(e.Game.Groups()), e.Feedback.EffectiveKind() == feedback.Full
	// The mean payoffs may cancel, or have a potential, without that holding in every state.
	switch zeroSum := players == 2 && game.ProveProperties(e.Game, game.ZeroSum, false).Holds; {
	case players == 1:
		return []string{"natural-policy-gradient", "policy-gradient", "q-learning"}, "there is one player, so every stationary point is optimal"
	case zeroSum && exact:
		return []string{"optimistic", "v-learning", "smoothed-best-response"}, "the game is zero-sum, so its policies near a Nash equilibrium"
	case zeroSum:
		return []string{"v-learning", "smoothed-best-response"}, "the game is zero-sum, so its policies near a Nash equilibrium"
	case game.ProveProperties(e.Game, game.Potential, false).Holds:
		return []string{"natural-policy-gradient", "policy-gradient", "v-learning"}, "the game has a potential, which policy gradient climbs to a Nash equilibrium"
	case proved(game.LocallyStable):
		return []string{"policy-gradient", "v-learning"},
			"policy gradient that starts near the stable equilibrium ends there; from elsewhere, v-learning nears a coarse correlated one"
	}
	return []string{"v-learning"}, "the replay of its policies nears a coarse correlated equilibrium in any game"
}

// assessStrictness decides local stability where sampling could not, by testing whether the equilibria are strict.
func assessStrictness(g game.Game, properties map[game.Property]certify.Assessment, equilibria func() [][][]float64) {
	markovGame, ok := g.(*markov.Game)
	if !ok || properties[game.LocallyStable].Verdict != certify.NotRefuted || len(equilibria()) == 0 {
		return
	}
	e := markovGame.NewEvaluator()
	if strict := slices.IndexFunc(equilibria(), e.IsStrictEquilibrium); strict >= 0 {
		reason := fmt.Sprintf("at the equilibrium %s, every player has one best choice in every state", certify.FormatProfile(equilibria()[strict]))
		properties[game.LocallyStable] = certify.Assessment{Verdict: certify.Proved, Reason: reason}
		return
	}
	refuted := certify.Assessment{Verdict: certify.Refuted}
	for _, equilibrium := range slices.Backward(equilibria()) {
		nearbyProfile, player, state := e.FindNeutralDeviation(equilibrium)
		if nearbyProfile == nil {
			return
		}
		const reason = "it fails next to every equilibrium that was found (%d): b is one, in which %s mixes in the state %s, " +
			"and a is not, yet that player earns the same at both, so ⟨F(a), a - b⟩ is 0"
		mixingPlayer := g.Groups()[player]
		refuted.Reason = fmt.Sprintf(reason, len(equilibria()), mixingPlayer.Name, source.QuoteTruncated(mixingPlayer.Actions[state].Name))
		refuted.Witness = &certify.Witness{Profiles: [][][]float64{nearbyProfile, equilibrium}, Players: []int{player}}
	}
	properties[game.LocallyStable] = refuted
	if properties[game.VariationallyStable].Verdict == certify.NotRefuted {
		properties[game.VariationallyStable] = refuted
	}
}
