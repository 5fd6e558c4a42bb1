package stage

import (
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// nonatomicExploration lets a payoff learner play its strategy, and tells it what its decision paid a
// negligible share of its agents. If all of them explored, it would learn its own effect on the game,
// and act as a cartel.
type nonatomicExploration struct{ noOpStage }

func newNonatomicExploration(state *State) Stage {
	if !state.Traits.Nonatomic {
		return nil
	}
	return nonatomicExploration{noOpStage{state}}
}

func (s nonatomicExploration) isExploring(group int) bool {
	return s.Rule(group).Needs().Feedback == feedback.Payoff
}

// SelectAction returns the strategy of a group that explores.
func (s nonatomicExploration) SelectAction(group int, action *tape.Value) *tape.Value {
	if s.isExploring(group) {
		return s.GroupStates[group].Learner.Strategy()
	}
	return action
}

// SelectSignal only replaces the reply's payoff by that of the decision.
func (s nonatomicExploration) SelectSignal(group int, q *Query, reply *game.Reply) *tape.Value {
	if q.Index == 0 && s.isExploring(group) {
		reply.Payoff = reply.Gradient.Dot(s.GroupStates[group].Decision.Action)
	}
	return nil
}
