package stage

import (
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
)

// logit measures the gap from a logit equilibrium, if every learner has a constant temperature.
type logit struct {
	noOpStage
	temperatures []float64 // by group
}

func newLogitStage(state *State) Stage {
	traits := state.Traits
	if !traits.Finite && !traits.Markov || traits.Tree || traits.Continuing || traits.ViolationWeight > 0 || state.IsBlackBox {
		return nil
	}
	s := &logit{noOpStage: noOpStage{state}}
	for group := range state.Groups {
		rule := state.RuleCapabilities[group%len(state.Rules)] // one rule may serve every group
		if rule.Traits.LogitTemperature == 0 || traits.Markov && rule.Traits.ValuesGreedyPlay {
			return nil
		}
		s.temperatures = append(s.temperatures, rule.Traits.LogitTemperature)
	}
	return s
}

// WrapArena keeps the gap of a game with contexts or priced constraints.
func (s *logit) WrapArena(arena game.Arena) game.Arena {
	if s.HasPolicyGap || s.Prices != nil {
		return arena
	}
	return certify.LogitArena{Arena: arena, Temperatures: s.temperatures}
}
