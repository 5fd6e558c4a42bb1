package lq

import "example.com/settle.git/game"

// Advise implements [game.Advisor]. It looks for an equilibrium that repels gradient play, and then for
// what made the gains destabilise the system.
func (g *Game) Advise(run game.RunSummary) string {
	if g.HasIndefiniteCosts() && run.HasLeftDomain {
		return "With indefinite costs, a player's cost may have no minimum against the others' gains, and it then gains by destabilising the system. " +
			"`settle solve` says whether there is an equilibrium; start nearer to it, or give that player a smaller step."
	}
	if !run.HasLearner("natural-policy-gradient") {
		if cause := g.explainUnstableEquilibrium(run.Start); cause != "" {
			return cause
		}
	}
	switch {
	case !run.HasLeftDomain || run.HasStep:
		return ""
	case !run.HasFullFeedback:
		return "Exploring, or an estimated gradient, carried the gains too far; try two-point, more game.rollouts, or a small step and width."
	}
	return "The players' steps together carried the gains too far; try natural-policy-gradient, or give a small step."
}
