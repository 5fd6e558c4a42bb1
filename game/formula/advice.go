package formula

import "example.com/settle.git/game"

// Advise implements [game.Advisor]. It says why play may not have converged if a reward jumps.
func (g *Game) Advise(run game.RunSummary) string {
	switch {
	case !g.HasDiscontinuity():
		return ""
	case run.HasFullFeedback && !run.HasComparingLearner:
		return "A reward jumps as the actions change, which gradients do not see; try better-reply, or `settle solve`."
	}
	return "A reward jumps, so the game may have no pure equilibrium; `settle solve` looks for one, and with points on the actions it finds mixed ones."
}
