package stage

import (
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// team serves learners that share one model of a dynamic game; see [learn.Team].
type team struct {
	noOpStage
	batchRule learn.Rule
	observer  rollout.EpisodeObserver
}

func newTeamStage(state *State) Stage {
	if state.Team == nil {
		return nil
	}
	environment := state.Game.(rollout.Game).Environment()
	known := *environment
	if !state.Team.NeedsTrueDynamics() {
		known.UnknownDynamics = nil
	}
	observer, isExternal := state.Arena.(rollout.EpisodeObserver)
	if !isExternal {
		observer = environment
	}
	return &team{noOpStage{state}, state.Team.NewBatchRule(known), observer}
}

// ConfigureLearner gives every group the rule that holds the batch's model.
func (s *team) ConfigureLearner(int, *learn.Seat, learn.Rule) learn.Rule { return s.batchRule }

// SelectSignal returns the round's episode. Noise is added to the states only.
func (s *team) SelectSignal(group int, q *Query, _ *game.Reply) *tape.Value {
	states, controls := s.observer.ObserveEpisode(q.Actions)
	return tape.Concat(s.GroupStates[group].Channel.AddNoise(states, states.Size, q.Index), controls)
}
