package spec

import (
	"context"
	"slices"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
)

// Clauses that the reasons of several families share.
const (
	UnprovedCaveat  = "; no learner is proved to converge here, and `settle check` says more"
	PotentialReason = "the game has a potential, so play ends at a stationary point of it"
)

// Recommendation is the default learner of an experiment. The zero value recommends none.
type Recommendation struct {
	Learner string
	// Reason is a clause such as "the game is strongly monotone".
	Reason string
	// IsRevised is true if the release of format 1 did not have the rule that selected Learner.
	IsRevised bool
	// SetDefaults writes the recommended settings into the learner's mapping. It may be nil.
	SetDefaults func(learner Node)
}

// GetBaselineLearner returns the learner for continuous actions when nothing is known about the game.
func GetBaselineLearner(channel feedback.Channel) Recommendation {
	if channel.EffectiveKind() == feedback.Full {
		return Recommendation{Learner: "rogd", Reason: "it follows the gradient under any loss"}
	}
	return Recommendation{Learner: "one-point", Reason: "it needs only one payoff a round"}
}

// RecommendLearner returns the first family's recommendation, or the learner of stored work in format 1.
// It sets d.LearnerChoice and d.IsChoiceRevised.
func (d *Document) RecommendLearner(ctx context.Context, e settle.Experiment) Recommendation {
	var recommendation Recommendation
	for _, family := range d.Catalog.Families {
		if family.Recommend != nil && recommendation.Learner == "" {
			recommendation = family.Recommend(ctx, d, e)
		}
	}
	d.LearnerChoice = recommendation.Learner + ", because " + recommendation.Reason
	d.IsChoiceRevised = d.IsChoiceRevised || recommendation.IsRevised
	if stored := d.Format1; stored != nil && stored.Learner != "" {
		d.LearnerChoice = stored.Learner + StoredLearnerReason
		return Recommendation{Learner: stored.Learner}
	}
	return recommendation
}

// MoveToFront moves first to index 0 of names, if names contains it.
func MoveToFront(names []string, first string) []string {
	if i := slices.Index(names, first); i > 0 {
		return slices.Insert(slices.Delete(names, i, i+1), 0, first)
	}
	return names
}
