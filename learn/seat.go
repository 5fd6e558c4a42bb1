package learn

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Seat holds everything that a learner knows before round 1.
type Seat struct {
	Set          *space.Set
	Start        *tape.Value // a point of the set
	FeedbackKind feedback.Kind
	// Noisy is true if the signals are noisy.
	Noisy bool
	// StaysInterior asks a learner with an adaptive step to approach the set's boundary without landing on
	// it, since a reward or its gradient may be infinite or undefined there.
	StaysInterior bool
	// AdaptsEveryUpdate keeps an adaptive step from being held through a period of rounds, which is quicker. It is
	// for updates that are rare, costly or estimated from payoffs.
	AdaptsEveryUpdate bool
	// ReportsAverage asks a learner with an adaptive step for an [IterateAverage] as its strategy.
	ReportsAverage bool
	// Clock is set where the players share a round counter and have continuous actions.
	Clock *Clock
	// Delay is the mean delay of the signals, in rounds.
	Delay *tape.Value
	// PeerLag, if set, is how many more rounds the slowest player takes to respond, by its delay, loss and outages.
	PeerLag *tape.Value
	// Lipschitz estimates the Lipschitz constant of the game's gradients. It is the same for all players, and is
	// set only with [Needs.Lipschitz].
	Lipschitz *tape.Value
	// SamplesChoice is true if the action is a mixed strategy, from which one choice is drawn and played.
	SamplesChoice bool
	// GradientScale is the typical size of a player's gradient, if play starts where that is not typical, or else nil.
	GradientScale *tape.Value
	// Growing is true if the set may gain components. A vector variable then grows at its end.
	Growing bool
	// Discount is the player's own in a Markov game, where its choices matter for about Horizon steps.
	Discount, Horizon float64
	// Period is set in continuing play.
	Period *Period
	// UniformValues is each choice's mean reward against uniform play, times Horizon in a Markov game. It is set
	// only with [Needs.UniformValues], where the rewards are known.
	UniformValues *tape.Value
	// Coupling is set in a Markov game with constraints.
	Coupling *Coupling
	// Observation is set for a rule that needs payoff-and-actions feedback, in a finite game.
	Observation *ObservationSpec
	// ChecksValues asks a learner that can locate an invalid value of its own to check in every round, and to fail
	// with the cause. It is set in the replay of a failure, and where there can be no replay.
	ChecksValues bool
	// Comparison says whether a decision may have an alternative.
	Comparison Comparison
	// Tree is set in a game tree.
	Tree *TreeSeat

	playerCrowd *tape.Crowd
}

// PlayerCrowd returns the crowd of the seat's players. It is that of Set, unless a rule has replaced Set to run a
// learner in each state of a player.
func (s Seat) PlayerCrowd() *tape.Crowd { return cmp.Or(s.playerCrowd, s.Set.Crowd) }

// TreeSeat is what a player of a game tree knows besides its infosets.
type TreeSeat struct {
	MinPayoff, MaxPayoff float64
	// Turn is the player's index among the TurnCount players who learn from episodes.
	Turn, TurnCount int
}

// Clock is what players who share a round counter agree on in advance, to take turns or to perturb
// their actions orthogonally.
type Clock struct {
	// ComponentCount is the number of components in the profile, and FirstComponent the index there of
	// each player's first.
	ComponentCount int
	FirstComponent *tape.Value
	Channel        feedback.Channel
}

// NewSeat returns the seat of a group with the given set and channel, in a game of playerCount players. If start
// is not set, the learner starts at the centre of set.
func NewSeat(set *space.Set, playerCount int, start game.PerPlayer, channel feedback.Channel) Seat {
	seat := Seat{Set: set, Start: set.Centre(), FeedbackKind: channel.EffectiveKind(), Noisy: channel.Noise.IsEnabled(), playerCrowd: set.Crowd}
	seat.StaysInterior = set.IsContinuous()
	seat.ReportsAverage = set.IsContinuous() && (seat.Noisy || seat.FeedbackKind != feedback.Full)
	if start.IsSet() {
		seat.Start = set.Nearest(start.RecordForCrowd(set.Crowd, playerCount, set.Size()))
	}
	seat.Delay = channel.Delay.RecordMean(set.Crowd, playerCount)
	minDelay, maxDelay := channel.Delay.Mean.Range()
	if minLoss, maxLoss := channel.Loss.Rate.Range(); minDelay < maxDelay || minLoss < maxLoss || channel.Loss.Burst > 0 {
		lossRate := channel.Loss.Rate.RecordForCrowd(set.Crowd, playerCount, 1)
		ownTime := channel.Delay.Mean.RecordForCrowd(set.Crowd, playerCount, 1).Add(lossRate.Div(lossRate.Not()).Min(lossRate.Batch().Number(maxLossWait)))
		seat.PeerLag = ownTime.Times(-1).Plus(ComputeResponseTime(channel))
	}
	return seat
}

// maxLossWait limits the rounds that others wait for a player who loses nearly all its feedback.
const maxLossWait = 100

// ComputeResponseTime returns a bound on the mean number of rounds that a player waits for a signal.
func ComputeResponseTime(channel feedback.Channel) float64 {
	_, delay := channel.Delay.Mean.Range()
	_, lossRate := channel.Loss.Rate.Range()
	return delay + float64(lossRate*channel.Loss.Burst) + min(lossRate/(1-lossRate), maxLossWait)
}

// StartLearner starts rule in seat. An error is a [game.InputError] that names group or its own position.
func StartLearner(rule Rule, seat Seat, group string) (Learner, error) {
	learner, err := rule.Start(seat)
	if _, hasPosition := errors.AsType[*game.InputError](err); hasPosition {
		return nil, err
	} else if err != nil {
		return nil, &game.InputError{Key: "learner", Cause: fmt.Errorf("%s, for %q: %w", rule.Name(), group, err)}
	}
	return learner, nil
}
