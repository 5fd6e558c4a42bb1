package stage

import (
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/regretstats"
)

// contexts measures the play of a finite game that has a context or private constraints against the
// best policy in hindsight. It counts every round.
type contexts struct {
	noOpStage
	policyRegret *regretstats.PolicyRegret   // nil if the arena turns out to have neither
	counter      *regretstats.ContextCounter // of the experiment's first replicate
}

// newContextStage also hides a periodic context from players whose feedback does not include it.
func newContextStage(state *State) Stage {
	if periodic := state.Capabilities.Periodic; periodic != nil && !state.Feedback.HasKind(feedback.PayoffAndActions) {
		periodic.HideContext()
	}
	isContextual, isConstrained := state.Capabilities.Contextual != nil, state.Capabilities.PrivatelyConstrained != nil
	if !isContextual && !isConstrained || state.IsBlackBox { // regret needs the payoffs of the choices not taken
		return nil
	}
	return &contexts{noOpStage: noOpStage{state}}
}

// AfterLearning adds the round to the policy regret.
func (s *contexts) AfterLearning(q *Query) {
	s.policyRegret = regretstats.NewPolicyRegret(s.Arena, q.Actions, q.Replies)
	s.HasPolicyGap = s.policyRegret != nil
}

// AccumulateActions counts the choices taken in each context.
func (s *contexts) AccumulateActions(q *Query) {
	if s.HasFirstReplicate() {
		s.counter = regretstats.NewContextCounter(s.Groups, s.Arena, q.Actions)
	}
}

// WrapArena makes the gap that of the policies, whose quality no single profile shows.
func (s *contexts) WrapArena(arena game.Arena) game.Arena {
	if s.policyRegret == nil {
		return arena
	}
	return struct {
		game.Arena
		*regretstats.PolicyRegret
	}{arena, s.policyRegret}
}

// AddToFinalAnswer labels the gap, and adds the table of the empirical policy.
func (s *contexts) AddToFinalAnswer(answer *Answer, _ int) error {
	if s.policyRegret != nil {
		answer.Gap.Kind = s.policyRegret.GapKind()
	}
	answer.Tables = append(answer.Tables, s.counter.Tables()...)
	return nil
}
