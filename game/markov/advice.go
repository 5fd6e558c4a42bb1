package markov

import (
	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/numeral"
)

// Advise implements [game.Advisor]. It names the learners that cannot converge to a mixed equilibrium.
func (g *Game) Advise(run game.RunSummary) string {
	if run.StepDecay > 1 { // play freezes in any game, which the general advice explains
		return ""
	}
	if pathGap, hasPath := run.ComputeFinalMean(PathGapMetric); hasPath && g.isContinuing && run.HasLearner("q-learning") {
		return "Q-learning corrects only the values of the states that it visits, so errors off the path of play outlast its exploration; " +
			"the mean gap on the path is " + numeral.FormatApproximate(pathGap) + ". Explore for longer to reduce both."
	}
	remedy := "v-learning nears a coarse correlated equilibrium in any game, and `settle solve --all` says which Nash equilibria attract."
	if len(g.Groups()) == 2 && game.ProveProperties(g, game.ZeroSum, false).Holds {
		remedy = "this game is zero-sum, so try optimistic, or v-learning on sampled episodes."
	}
	switch {
	case len(g.Groups()) == 1 || game.ProveProperties(g, game.Potential, false).Holds:
	case run.HasLearner("q-learning"):
		return "Q-learning never mixes, so it cannot settle at an equilibrium that does; " + remedy
	case run.HasLearner("policy-gradient", "natural-policy-gradient") && !run.HasDiverged:
		return "Policy gradient is sure to settle only near a strict equilibrium, and circles one in which players mix; " + remedy
	}
	return ""
}
