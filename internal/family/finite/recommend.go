package finite

import (
	"context"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn/gpmw"
	"example.com/settle.git/tape"
)

// recommendLearner handles a game of any family whose players have finite sets of choices.
func recommendLearner(_ context.Context, _ *spec.Document, e settle.Experiment) spec.Recommendation {
	if !game.HasFiniteActionSets(e.Game.Groups()) {
		return spec.Recommendation{}
	}
	if model := recommendModelLearner(e); model.Learner != "" {
		return model
	}
	return recommendNoRegretLearner(e)
}

func recommendNoRegretLearner(e settle.Experiment) spec.Recommendation {
	const guaranteeClause = ", so the joint play nears a coarse correlated equilibrium"
	table := findTable(e.Game)
	switch channel := e.Feedback; {
	case channel.EffectiveKind() != feedback.Full:
		return spec.Recommendation{Learner: "tsallis-inf", Reason: "it soon drops bad choices and its regret vanishes" + guaranteeClause}
	case table != nil && table.IsConstantSum() && !channel.Noise.IsEnabled():
		return spec.Recommendation{Learner: "optimistic", Reason: "the game is zero-sum, so its last play nears a Nash equilibrium"}
	case channel.Delay.IsEnabled() || channel.Noise.IsEnabled():
		return spec.Recommendation{Learner: "regret-matching+", Reason: "its regret vanishes quickly even on late or noisy feedback" + guaranteeClause}
	}
	return spec.Recommendation{Learner: "optimistic-hedge", Reason: "its regret vanishes quickly" + guaranteeClause}
}

// recommendModelLearner selects a variant of gpmw, if the players observe each other's actions.
func recommendModelLearner(e settle.Experiment) spec.Recommendation {
	groups := e.Game.Groups()
	if players, _ := game.CountPlayersAndEntries(groups); e.Feedback.EffectiveKind() != feedback.PayoffAndActions || players > gpmw.MaxPlayers {
		return spec.Recommendation{}
	}
	b := tape.NewBatch(tape.Options{Seed: e.Seed, Replicates: 1})
	defer b.Close()
	arena, err := e.Game.Open(b)
	if err != nil {
		return spec.Recommendation{}
	}
	for group := range groups {
		if game.RecordPrivateConstraintExcess(arena, group) != nil {
			return spec.Recommendation{Learner: "constrained-gpmw", Reason: "it models the constraints too, and so soon satisfies them"}
		}
	}
	if game.RecordContext(arena) != nil {
		return spec.Recommendation{Learner: "contextual-gpmw", Reason: "it models how the context changes the payoff, and finds a strategy for each"}
	}
	return spec.Recommendation{Learner: "gpmw", Reason: "it models the payoff, and so learns about every choice from each sample"}
}

// listGuarantees handles a game of any family whose players have finite sets of choices.
func listGuarantees(_ context.Context, evidence spec.Evidence) (names []string, reason string) {
	e, proved := evidence.Experiment, evidence.IsProved
	if !game.HasFiniteActionSets(e.Game.Groups()) {
		return nil, ""
	}
	names, reason = []string{"optimistic-hedge", "hedge", "regret-matching+", "regret-matching", "swap-regret"},
		"their regret vanishes, so the joint play nears a coarse correlated equilibrium"
	players, _ := game.CountPlayersAndEntries(e.Game.Groups())
	zeroSum := players == 2 && proved(game.ZeroSum)
	if zeroSum {
		reason = "their regret vanishes and two players share a constant sum, so the average play nears a Nash equilibrium"
	}
	switch {
	case e.Feedback.EffectiveKind() != feedback.Full:
		names = []string{"tsallis-inf", "exp3-ix", "exp3-p", "exp3"}
	case proved(game.Monotone):
		names = append(names, "optimistic")
		reason += "; the game is monotone, so the last play of optimistic nears a Nash equilibrium too"
	}
	names = spec.MoveToFront(names, recommendNoRegretLearner(e).Learner)
	switch model := recommendModelLearner(e); model.Learner {
	case "":
	case "gpmw":
		names, reason = append([]string{model.Learner}, names...), reason+"; gpmw needs the fewest samples, if nearby choices have similar payoffs"
	default: // no other learner uses a context or satisfies constraints
		names, reason = []string{model.Learner}, model.Reason
	}
	return names, reason
}
