package cfr

import (
	"fmt"
	"math"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// IXOMD is online mirror descent with implicit exploration (Kozuno, Ménard, Munos and Valko, 2021). Every player
// learns from every episode, and plays its strategy as it is. From the last infoset of its path to the first,
//
//	loss = (maximum payoff - payoff) / payoff range / (own probability of the path × reception + γ)
//	probability of the action taken ← itself × factor; then normalise
//
// The factor is exp(-step × loss) at the last infoset, and before that the total that was normalised at the next.
type IXOMD struct {
	// Step is by default [DefaultIXOMDStep] / √t in round t.
	Step learn.Schedule
}

const (
	// DefaultIXOMDStep is the factor of the default step.
	DefaultIXOMDStep = 4
	// explorationPerStep is γ / step.
	explorationPerStep = 0.02
)

// Name implements [learn.Rule].
func (IXOMD) Name() string { return "ixomd" }

// Needs implements [learn.Rule].
func (IXOMD) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Payoff, Tree: true} }

// StepSchedule implements [learn.StepScheduler].
func (r IXOMD) StepSchedule() learn.Schedule { return r.Step }

// Start implements [learn.Rule].
func (r IXOMD) Start(seat learn.Seat) (learn.Learner, error) {
	if err := r.Step.Validate(); err != nil {
		return nil, fmt.Errorf("step: %w", err)
	}
	l, err := newEpisodeLearner(seat)
	if err != nil {
		return nil, err
	}
	maxPayoff, payoffRange := seat.Tree.MaxPayoff, max(seat.Tree.MaxPayoff-seat.Tree.MinPayoff, space.MinDivisor)
	l.updatePath = func(path []int32, m *message) {
		const maxExponent = 50 // which only noise or a very long step reaches
		loss := (maxPayoff - m.Payoff) / payoffRange / (float64(m.Probability*m.Reception) + float64(explorationPerStep*m.Step))
		l.descendPath(path, math.Exp(min(max(-m.Step*loss, -maxExponent), maxExponent)))
	}
	l.recordDecision = func() learn.Decision {
		return learn.Decision{Action: l.batch.Apply(nil, []tape.Shape{{Size: len(l.start)}}, func(round int, _, out []tape.Array) error {
			l.updateAction(round, out[0].Data)
			return nil
		})[0]}
	}
	return ixomdLearner{l, seat, r.Step}, nil
}

type ixomdLearner struct {
	*episodeLearner
	seat learn.Seat
	step learn.Schedule
}

func (l ixomdLearner) Learn(_ []*tape.Value, o learn.Outcome) {
	if l.step.IsSet() {
		l.queueMessage(o, l.step.CurrentValue(l.seat))
	} else {
		l.queueMessage(o, l.batch.Round().PowScalar(-0.5).Times(DefaultIXOMDStep))
	}
}

// descendPath is the step of mirror descent under the dilated entropy, for a loss at the last action of path.
func (l *episodeLearner) descendPath(path []int32, factor float64) {
	const minProbability = 1e-200 // from which an action can still recover
	for _, taken := range path {
		strategy, step := l.Probabilities, &l.steps[taken]
		strategy[taken] = max(strategy[taken]*factor, minProbability)
		factor = 0
		for _, probability := range strategy[step.first:step.end] {
			factor += probability
		}
		for k := step.first; k < step.end; k++ {
			strategy[k] /= factor
		}
	}
}
