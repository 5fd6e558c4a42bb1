package gradient

import (
	"fmt"

	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// stepper is what the gradient learners share: a step that is given or adapts, and with an adaptive
// step the means to stay off singular bounds and to average noise away.
type stepper struct {
	learn.Seat
	stepRule
	adaptive *adaptiveStep // the same rule, or nil if the step is given
	average  *learn.IterateAverage
}

// newStepper calls newAdaptive unless the schedule is given, which leaves the published algorithm as it is.
func newStepper(seat learn.Seat, schedule learn.Schedule, newAdaptive func() *adaptiveStep) (stepper, error) {
	if err := schedule.Validate(); err != nil {
		return stepper{}, fmt.Errorf("step: %w", err)
	}
	if schedule.IsSet() {
		seat.StaysInterior = false
		return stepper{Seat: seat, stepRule: scheduledStep{schedule.CurrentValue(seat)}}, nil
	}
	adaptive := newAdaptive()
	return stepper{seat, adaptive, adaptive, learn.NewIterateAverage(seat)}, nil
}

// recordMove records a move of the iterate, which is zero where the outcome did not arrive.
func (s stepper) recordMove(move *tape.Value, o learn.Outcome) {
	if s.addMove(move, o); s.average != nil {
		s.average.AddMove(move)
		s.adaptive.atPeriodEnd(func() { s.average.AddIterate(s.adaptive.period.count, s.adaptive.history, o) })
	}
}

// computeStrategy records the learner's strategy, given its iterate.
func (s stepper) computeStrategy(iterate *tape.Value) *tape.Value {
	return s.SnapToBounds(s.average.ComputeAverage(iterate))
}

// IsAveraged implements [learn.IterateAverager].
func (s stepper) IsAveraged() bool { return s.average != nil }
