package stage

import "example.com/settle.git/game"

// arenaRegret leaves regret to a [game.RegretAccumulator].
type arenaRegret struct {
	noOpStage
	accumulator game.RegretAccumulator
}

func newArenaRegretStage(state *State) Stage {
	accumulator := state.Capabilities.RegretAccumulator
	if accumulator == nil {
		return nil
	}
	state.HasExactRegret = !state.SimulatesEpisodes()
	return &arenaRegret{noOpStage{state}, accumulator}
}

// AccumulateRegret compares the total payoffs with those of the best fixed actions.
func (s *arenaRegret) AccumulateRegret(totals *Totals, count Count) func() {
	s.accumulator.AccumulateRegret(count.Actions, totals.Weight)
	return func() {
		for i, best := range s.accumulator.BestFixedPayoffs() {
			totals.Regrets[i].Set(best.Sub(totals.Payoffs[i].Get()))
		}
	}
}
