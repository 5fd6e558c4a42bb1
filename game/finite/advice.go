package finite

import (
	"fmt"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/regretstats"
	"example.com/settle.git/learn"
)

// PolicyAdvisor advises on any finite game whose players have contexts or private constraints.
type PolicyAdvisor struct{}

// Advise implements [game.Advisor]. The advice holds whether or not the run converged.
func (PolicyAdvisor) Advise(run game.RunSummary) string {
	infeasibleShare, hasConstraints := run.ComputeFinalMean(regretstats.NothingFeasibleMetric)
	detectedShare, modelsConstraints := run.ComputeFinalMean(learn.InfeasibleMetric)
	_, hasContext := run.ComputeFinalMean(regretstats.ContextualRegretMetric)
	switch {
	case hasConstraints && !modelsConstraints:
		return "These learners ignore their constraints; constrained-gpmw learns them, with payoff-and-actions feedback."
	case infeasibleShare > 0:
		return fmt.Sprintf("Nothing is feasible in %.3g%% of the players' rounds: no choice meets their constraints, so loosen those or add choices. "+
			"The players found that out in %.3g%% of their rounds, and then took the choice that seemed to violate least.", 100*infeasibleShare, 100*detectedShare)
	case hasContext && !run.HasContextualLearner:
		return "These learners ignore the context; contextual-gpmw finds a strategy for each, with payoff-and-actions feedback."
	}
	return ""
}

// EquilibriumAdvisor advises on any finite game whose run did not converge, for no more specific cause.
type EquilibriumAdvisor struct{}

// Advise implements [game.Advisor].
func (EquilibriumAdvisor) Advise(game.RunSummary) string {
	return "Learning need not lead to a Nash equilibrium; `settle solve` finds one. The joint play of hedge or exp3 approaches the coarse correlated equilibria, and that of swap-regret the correlated ones."
}
