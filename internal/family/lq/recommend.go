package lq

import (
	"context"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/lq"
	"example.com/settle.git/internal/input/spec"
)

// recommendLearner selects policy-gradient for every linear-quadratic game.
func recommendLearner(_ context.Context, _ *spec.Document, e settle.Experiment) spec.Recommendation {
	if _, ok := e.Game.(*lq.Game); !ok {
		return spec.Recommendation{}
	}
	if game.ProveProperties(e.Game, game.Potential, false).Holds {
		return spec.Recommendation{Learner: "policy-gradient", Reason: "the game has a potential, which it ascends"}
	}
	return spec.Recommendation{Learner: "policy-gradient", Reason: "its steps suit gains" + spec.UnprovedCaveat}
}

// listGuarantees lists the learners that are known to converge in a linear-quadratic game.
func listGuarantees(_ context.Context, e spec.Evidence) (names []string, reason string) {
	system, ok := e.Game.(*lq.Game)
	if !ok {
		return nil, ""
	}
	names = []string{"policy-gradient"}
	if e.IsProved(game.Potential) {
		if e.Feedback.EffectiveKind() == feedback.Full {
			names = append(names, "natural-policy-gradient")
		}
		return names, spec.PotentialReason
	}
	finder := system.NewEquilibriumFinder()
	defer finder.Close()
	for _, gains := range e.FindEquilibria() {
		if a := finder.ClassifyStability(gains); a != nil && a.Verdict == "attracts" {
			return names, "the equilibrium " + certify.FormatProfile(gains) + " attracts play that starts near it, with small and equal steps"
		}
	}
	return []string{}, "the game is not proved potential, and no equilibrium was found that attracts gradient play"
}
