package stage

import (
	"errors"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// divergenceGuard stops a replicate that plays a profile outside the game's domain. It saves the round
// and the profile, and zeroes the replies, so that the other replicates of the batch can continue.
type divergenceGuard struct {
	noOpStage
	checker       game.DomainChecker
	divergedRound *tape.Var // or 0
	profile       []*tape.Var
}

func newDivergenceGuard(state *State) Stage {
	checker := state.Capabilities.DomainChecker
	if checker == nil {
		return nil
	}
	return &divergenceGuard{noOpStage: noOpStage{state}, checker: checker}
}

// Initialize refuses a start outside the domain.
func (s *divergenceGuard) Initialize() error {
	s.divergedRound = s.Batch.Var(1, s.Batch.Number(0))
	s.EarlyStop = &EarlyStop{s.divergedRound, s.checker.DescribeFailure}
	var start game.Profile
	var startArrays []tape.Array
	for i, g := range s.GroupStates {
		s.profile = append(s.profile, g.Set.Var(g.Learner.Strategy()))
		start, startArrays = append(start, s.profile[i].Get()), append(startArrays, s.profile[i].Array())
	}
	if s.Batch.Var(1, s.checker.IsInDomain(start)).Array().Data[0] == 0 {
		cause := s.checker.DescribeFailure(tape.CopyRows(startArrays, 0))
		return &game.InputError{Key: "start", Cause: errors.New(cause + "; leave start out, and one is found")}
	}
	return nil
}

// FilterReplies tests the profile that is played.
func (s *divergenceGuard) FilterReplies(q *Query) {
	previous := s.divergedRound.Get()
	s.divergedRound.Set(tape.Where(previous, previous, s.checker.IsInDomain(q.Actions).Not().Mul(s.Batch.Round())))
	for i := range q.Replies {
		reply := &q.Replies[i]
		s.profile[i].Set(tape.Where(previous, s.profile[i].Get(), q.Actions[i]))
		reply.Payoff, reply.Gradient = s.ZeroAfterStop(reply.Payoff), s.ZeroAfterStop(reply.Gradient)
	}
}

// SelectStrategy returns what the group played when its replicate diverged, if it did.
func (s *divergenceGuard) SelectStrategy(group int, strategy *tape.Value) *tape.Value {
	return tape.Where(s.divergedRound.Get(), s.profile[group].Get(), strategy)
}
