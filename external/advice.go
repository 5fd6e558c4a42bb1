package external

import "example.com/settle.git/game"

// Traits implements [game.TraitSource].
func (Game) Traits() game.Traits { return game.Traits{External: true} }

// Advise implements [game.Advisor].
func (g Game) Advise(run game.RunSummary) string {
	if !run.HasMissingPayoff && !run.HasGap && g.Episodes == nil && g.ContextSize == 0 {
		return "Only the program knows the game, so there is no gap. If it can be asked about actions that were not played, set game.probes."
	}
	return adviseOnMissingPayoff(run)
}

// Advise implements [game.Advisor].
func (Dynamic) Advise(run game.RunSummary) string { return adviseOnMissingPayoff(run) }

func adviseOnMissingPayoff(run game.RunSummary) string {
	if run.HasMissingPayoff {
		return "Some player never got a reply: each was null, or later than game.timeout or the end of the run."
	}
	return ""
}
