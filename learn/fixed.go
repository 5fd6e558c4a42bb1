package learn

import "example.com/settle.git/tape"

// Fixed is the rule of a player who stays at its start.
type Fixed struct{}

// Name implements [Rule].
func (Fixed) Name() string { return "fixed" }

// Traits implements [TraitSource].
func (Fixed) Traits() Traits { return Traits{NeverLearns: true} }

// Needs implements [Rule].
func (Fixed) Needs() Needs { return Needs{} }

// Start implements [Rule].
func (Fixed) Start(seat Seat) (Learner, error) {
	return fixedLearner{seat.Set.Var(seat.Start).Named("action")}, nil
}

type fixedLearner struct{ action *tape.Var }

func (s fixedLearner) Decide() Decision           { return Decision{Action: s.action.Get()} }
func (fixedLearner) Learn([]*tape.Value, Outcome) {}
func (s fixedLearner) Strategy() *tape.Value      { return s.action.Get() }
