package gradient

import (
	"errors"
	"fmt"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// Tikhonov makes a monotone game strongly monotone, by a penalty that decays: it learns from
//
//	gradient - penalty × action.
//
// Of many equilibria it converges to the one of minimum norm, if all players have the same penalty.
type Tikhonov struct {
	// Step, if given, is that of eager ROGD. Otherwise the learner is [Optimistic], and adapts.
	Step learn.Schedule
	// Penalty is scaled to the game if it is not given.
	Penalty learn.Schedule
}

// Name implements [learn.Rule].
func (Tikhonov) Name() string { return "tikhonov" }

// Needs implements [learn.Rule].
func (r Tikhonov) Needs() learn.Needs {
	return learn.Needs{Feedback: feedback.Full, Lipschitz: !r.Penalty.IsSet()}
}

// StepSchedule implements [learn.StepScheduler].
func (r Tikhonov) StepSchedule() learn.Schedule { return r.Step }

// Start implements [learn.Rule].
func (r Tikhonov) Start(seat learn.Seat) (learn.Learner, error) {
	if err := r.Penalty.Validate(); err != nil {
		return nil, fmt.Errorf("penalty: %w", err)
	}
	if seat.Growing {
		return nil, errors.New("the minimum norm is undefined while the action sets gain choices; use optimistic")
	}
	var rule learn.Rule = Optimistic{}
	if r.Step.IsSet() {
		rule = OGD{Reweight: KnownReception, Step: r.Step, Eager: true}
	}
	inner, err := rule.Start(seat)
	if r.Penalty.IsSet() {
		return tikhonov{inner, r.Penalty.CurrentValue(seat)}, err
	}
	// The steps times the penalties must add up to infinity, or the learner stops following the path.
	schedule := learn.Schedule{Initial: initialPenalty, Decay: exactPenaltyDecay}
	if seat.Noisy {
		schedule.Decay = noisyPenaltyDecay
	} else if r.Step.IsSet() {
		schedule = learn.Schedule{Initial: 1, Decay: max(min(1-r.Step.Decay, r.Step.Decay), noisyPenaltyDecay) * penaltyDecayMargin}
	}
	return tikhonov{inner, schedule.CurrentValue(seat).Mul(seat.Lipschitz)}, err
}

// The default penalty is a share of the game's Lipschitz constant.
const (
	initialPenalty = 0.25 // small beside the game's own curvature, so that the bias is small from the start
	// The bias falls as fast as the penalty. Noise needs a larger one, to keep the variance falling too.
	exactPenaltyDecay = 0.5
	noisyPenaltyDecay = 0.25
	// penaltyDecayMargin keeps the decay below the limit that a given step allows.
	penaltyDecayMargin = 0.8
)

type tikhonov struct {
	learn.Learner
	penalty *tape.Value
}

// IsAveraged implements [learn.IterateAverager].
func (l tikhonov) IsAveraged() bool { return l.Learner.(learn.IterateAverager).IsAveraged() }

func (l tikhonov) Learn(memo []*tape.Value, o learn.Outcome) {
	o.Signal = o.Signal.Sub(l.penalty.Mul(l.Decide().Action))
	l.Learner.Learn(memo, o)
}
