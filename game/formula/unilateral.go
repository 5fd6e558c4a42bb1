package formula

import (
	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/symbolic"
)

// A unilateralDeviation is a group whose players each deviate alone from the profile from.
type unilateralDeviation struct {
	influenceAnalysis
	from game.Profile
}

// IsolateDeviations implements [game.Deviator].
func (a *arena) IsolateDeviations(group int, actual game.Profile) game.Arena {
	p, isolated := a.groups[group], *a
	isolated.deviation = &unilateralDeviation{influenceAnalysis{group, map[*symbolic.Node]influence{}}, actual}
	if p.Players == 1 {
		isolated.deviation.from = nil // its sums need no correction
	} else if isolated.deviation.classifyNode(p.reward.payoff) == influencesOtherTerms || a.excess != nil && isolated.deviation.classifyNode(a.excess) == influencesOtherTerms {
		return nil
	}
	return &isolated
}

// withDeviation returns s, set to evaluate as if each player of the deviating group were the only one to
// deviate.
func (s *evaluator) withDeviation() *evaluator {
	if s.deviation != nil && s.deviation.from != nil {
		s.actual = s.newEvaluator(s.deviation.from)
		s.actual.sample = s.sample
	}
	return s
}
