package stage

import (
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// stability finds the last round in which a greedy action changed, for [setup.Settings.StableRounds]. A learner's greedy
// actions are the most probable choices of its strategy, in each state.
type stability struct {
	noOpStage
	lastChange *tape.Var
	greedy     []*tape.Var // by group; nil if the learner tracks its own changes
}

func newStabilityStage(state *State) Stage {
	if state.StableRounds == 0 {
		return nil
	}
	return &stability{noOpStage: noOpStage{state}}
}

// Initialize sets State.FindLastChange.
func (s *stability) Initialize() error {
	s.lastChange, s.greedy = s.Batch.Var(1, s.Batch.Number(0)), make([]*tape.Var, len(s.GroupStates))
	for i, g := range s.GroupStates {
		if g.UsesFeedback && g.Capabilities.ChangeTracker == nil {
			set, isGreedy := recordGreedyChoices(g)
			s.greedy[i] = set.Var(isGreedy)
		}
	}
	rounds := s.lastChange.Array().Data
	s.FindLastChange = func(lane int) int {
		round := int(rounds[lane])
		for _, g := range s.GroupStates {
			if tracker := g.Capabilities.ChangeTracker; tracker != nil {
				round = max(round, tracker.LastChange(lane))
			}
		}
		return round
	}
	return nil
}

// recordGreedyChoices records 1 for each of a group's greedy actions, on the simplices of set.
func recordGreedyChoices(g *GroupState) (set *space.Set, isGreedy *tape.Value) {
	set, strategy := g.Set, g.Learner.Strategy()
	if policy, isPolicy := set.Factors[0].(*space.Policy); isPolicy {
		set, strategy = policy.States, policy.Unflatten(strategy)
	}
	strategy = set.Crowd.Broadcast(strategy, set.Size())
	return set, strategy.MaxComponent().LessEqual(strategy)
}

// AfterLearning compares the greedy actions with those of the round before.
func (s *stability) AfterLearning(*Query) {
	for i, previous := range s.greedy {
		if previous != nil {
			set, isGreedy := recordGreedyChoices(s.GroupStates[i])
			s.lastChange.SetWhere(set.Crowd.MaxOverPlayers(isGreedy.Sub(previous.Get()).Abs().MaxComponent()), s.Batch.Round())
			previous.Set(isGreedy)
		}
	}
}
