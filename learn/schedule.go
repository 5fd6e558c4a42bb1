package learn

import (
	"errors"
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// Schedule is Initial × n^-Decay in round n, or a formula; see [NewFormulaSchedule]. The zero value leaves the
// choice to the learner.
type Schedule struct {
	Initial, Decay float64
	formula        *game.PlayerFormula // a pointer, so that schedules are comparable
}

// NewFormulaSchedule returns the schedule whose value is that of formula, or 0 where that is negative. ranges are
// from [game.PlayerFormula.SampleRanges]. Initial is then their maximum, and Decay estimates the exponent by which
// they fall at the end. Validation and advice read those two.
func NewFormulaSchedule(formula game.PlayerFormula, ranges []game.RoundRange) Schedule {
	s := Schedule{Initial: math.SmallestNonzeroFloat64, Decay: estimateDecay(ranges), formula: &formula}
	for _, r := range ranges {
		s.Initial = max(s.Initial, r.Maximum)
	}
	return s
}

// estimateDecay returns minus the log-log slope of the maximum over the second half of the rounds, to one decimal.
func estimateDecay(ranges []game.RoundRange) float64 {
	const (
		// Slopes from 1 to maxHarmonicDecay count as 1, since 1 / (t log t) has one and its sum is infinite.
		maxHarmonicDecay = 1.25
		maxDecay         = 10 // stands for an exponential decay, or one that reaches 0
	)
	last := ranges[len(ranges)-1]
	middle := ranges[slices.IndexFunc(ranges, func(r game.RoundRange) bool { return 2*r.Round >= last.Round })]
	decay := math.Round(10*math.Log(middle.Maximum/last.Maximum)/math.Log(float64(last.Round)/float64(middle.Round))) / 10
	switch {
	case last.Maximum == 0:
		return maxDecay
	case !(decay > 0):
		return 0
	case decay > 1 && decay <= maxHarmonicDecay:
		return 1
	}
	return min(decay, maxDecay)
}

// IsSet reports whether the schedule is not the zero value.
func (s Schedule) IsSet() bool { return s != Schedule{} }

// ConstantValue returns the value of a schedule that is one number, and otherwise 0.
func (s Schedule) ConstantValue() float64 {
	if s.formula != nil || s.Decay != 0 {
		return 0
	}
	return s.Initial
}

// Validate returns an error if a given schedule is not positive, or grows.
func (s Schedule) Validate() error {
	if s.IsSet() && !(s.Initial > 0 && s.Decay >= 0 && tape.IsFinite(s.Initial+s.Decay)) {
		return errors.New("initial must be positive, and decay not negative")
	}
	return nil
}

// CurrentValue records the schedule's value in the round being run, for the players of seat.
func (s Schedule) CurrentValue(seat Seat) *tape.Value {
	if s.formula != nil {
		return (*s.formula)(seat.PlayerCrowd()).MaxScalar(0)
	}
	return seat.Set.Crowd.Batch().Round().PowScalar(-s.Decay).Times(s.Initial)
}

// StepScheduler is a rule whose step can be configured. The diagnosis of a failed run reads it.
type StepScheduler interface{ StepSchedule() Schedule }

// GetStepSchedule returns the step that a rule was given, or the zero schedule.
func GetStepSchedule(rule Rule) Schedule {
	if stepped, ok := rule.(StepScheduler); ok {
		return stepped.StepSchedule()
	}
	return Schedule{}
}
