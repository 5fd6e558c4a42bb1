package formula

import (
	"context"
	"slices"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/solve/continuous"
)

const (
	// maxAscentRotation is the rotation up to which plain gradient play is chosen. With loss and delay it
	// converges fast up to about 1.5, and the estimate comes from one profile.
	maxAscentRotation = 0.75
	// minMomentumCondition is the condition number from which late or lost gradients need momentum to
	// converge within the default number of rounds.
	minMomentumCondition = 50
	// spectrumEvaluations is the budget for finding the equilibrium at which the spectrum is measured.
	spectrumEvaluations = 300
)

// recommendLearner selects the learner for any continuous game that no earlier family handles.
func recommendLearner(ctx context.Context, d *spec.Document, e settle.Experiment) spec.Recommendation {
	if isBayesian(e.Game) {
		return recommendBayesianLearner(e.Feedback)
	}
	// With payoff feedback the baseline learner is kept, since its perturbations cross the jumps.
	if e.Feedback.EffectiveKind() == feedback.Full && game.HasDiscontinuity(e.Game) {
		const reason = "a reward jumps as the actions change, which gradients do not see; no learner is proved to converge here"
		return spec.Recommendation{Learner: "better-reply", Reason: reason, IsRevised: true}
	}
	recommendation := recommendGradientLearner(ctx, d, e)
	if recommendation.Learner == "rogd" {
		recommendation.SetDefaults = func(learner spec.Node) { setMomentumDefault(ctx, learner, e) }
	}
	return recommendation
}

// recommendGradientLearner selects a learner by quick proofs, and by the rotation of the gradients.
func recommendGradientLearner(ctx context.Context, d *spec.Document, e settle.Experiment) spec.Recommendation {
	names, reason := listProvedLearners(e.Game, e.Feedback, func(property game.Property) bool { return isPropertyProved(d, property) })
	switch baseline := spec.GetBaselineLearner(e.Feedback); {
	case e.Feedback.EffectiveKind() != feedback.Full && len(names) > 0:
		return spec.Recommendation{Learner: baseline.Learner, Reason: baseline.Reason + ", and " + reason}
	case e.Feedback.EffectiveKind() != feedback.Full:
		return spec.Recommendation{Learner: baseline.Learner, Reason: baseline.Reason + spec.UnprovedCaveat}
	case len(names) > 0 && names[0] == "optimistic":
		return spec.Recommendation{Learner: names[0], Reason: reason}
	case spec.HasSharedConstraints(e.Game):
		return spec.Recommendation{Learner: "optimistic", Reason: "it damps the oscillation between actions and prices" + spec.UnprovedCaveat}
	// Only reweighting corrects a loss that depends on play.
	case e.Feedback.Loss.Formula == nil && hasRotationalDynamics(ctx, d):
		const rotation = "the gradients rotate about the equilibrium, and looking ahead damps that"
		if len(names) > 0 {
			return spec.Recommendation{Learner: "optimistic", Reason: rotation + "; " + reason, IsRevised: true}
		}
		return spec.Recommendation{Learner: "optimistic", Reason: rotation + spec.UnprovedCaveat, IsRevised: true}
	case len(names) > 0:
		return spec.Recommendation{Learner: names[0], Reason: reason}
	default:
		return spec.Recommendation{Learner: baseline.Learner, Reason: "it converges under any loss if the game is variationally stable" + spec.UnprovedCaveat, IsRevised: true}
	}
}

// The keys of the values that are cached with [spec.Memoize].
type (
	proofKey    game.Property
	spectrumKey struct{}
)

// isPropertyProved reports whether a quick proof shows a property. Cells that share a game share the result.
func isPropertyProved(d *spec.Document, property game.Property) bool {
	return spec.Memoize(d, proofKey(property), func() bool { return game.ProveProperties(d.Game, property, false).Holds })
}

// hasRotationalDynamics reports whether plain gradient play would cycle around the equilibrium, or converge slowly.
func hasRotationalDynamics(ctx context.Context, d *spec.Document) bool {
	return !isPropertyProved(d, game.Potential) && measureSpectrum(ctx, d).Rotation > maxAscentRotation
}

// measureSpectrum returns the spectrum at a stationary profile, or else at the centre. It is zero for a
// game that cannot be evaluated outside a run.
func measureSpectrum(ctx context.Context, d *spec.Document) certify.Spectrum {
	return spec.Memoize(d, spectrumKey{}, func() certify.Spectrum {
		if !isFormulaOnRanges(d.Game) {
			return certify.Spectrum{}
		}
		var profile [][]float64
		if _, entries := game.CountPlayersAndEntries(d.Game.Groups()); entries <= certify.MaxDenseSpectrumSize {
			profile = continuous.FindStationaryProfile(ctx, d.Game, d.Seed, spectrumEvaluations)
		}
		return certify.MeasureSpectrum(d.Game, d.Seed, profile)
	})
}

// setMomentumDefault enables momentum in a recommended rogd where a player's own reward is ill-conditioned.
func setMomentumDefault(ctx context.Context, learner spec.Node, e settle.Experiment) {
	d := learner.Document()
	_, lossRate := e.Feedback.Loss.Rate.Range()
	isSlowed := (lossRate > 0 || e.Feedback.Delay.IsEnabled()) && !e.Feedback.Noise.IsEnabled()
	hasVectors := slices.ContainsFunc(e.Game.Groups(), func(g game.Group) bool { return g.ComponentCount() > 1 })
	if d.Format1 != nil || hasGivenStep(learner) || !isSlowed || !hasVectors {
		return
	}
	if spectrum := measureSpectrum(ctx, d); spectrum.Condition >= minMomentumCondition && spectrum.Rotation <= maxAscentRotation {
		learner.GetOrDefault("momentum", "true")
	}
}

// setDampingDefault selects the anchored gradient learner for a payoff learner with an adaptive step, if the gradients
// rotate.
func setDampingDefault(ctx context.Context, learner spec.Node) {
	d := learner.Document()
	isEstimator := learner.Get("type").HasText("one-point") || learner.Get("type").HasText("two-point")
	if d.Format1 != nil || !isEstimator || hasGivenStep(learner) || learner.Get("gradient").IsSet() || learner.Get("projection").IsSet() ||
		learner.Get("sampling").HasText("orthogonal") { // whose default gradient learner is optimistic
		return
	}
	if hasRotationalDynamics(ctx, d) {
		learner.GetOrDefault("gradient", "anchored")
	}
}

func hasGivenStep(learner spec.Node) bool {
	return learner.Get("step").IsSet() && !learner.Get("step").HasText("adaptive")
}

func isFormulaOnRanges(g game.Game) bool {
	formulas, ok := g.(*formula.Game)
	return ok && !formulas.IsOnGrid()
}
