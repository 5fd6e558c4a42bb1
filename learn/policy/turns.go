package policy

import (
	"math"

	"example.com/settle.git/learn"
)

// A turnSchedule divides the rounds into passes, in which each player has one turn, in order.
type turnSchedule struct {
	player, playerCount int
	firstLength, growth float64 // the rounds of a turn in the first pass, and their factor from pass to pass

	// The pass that findTurn last returned.
	pass, firstRound int
	length           float64
}

// A turn is a range of rounds in a pass, which counts from 1.
type turn struct{ pass, firstRound, lastRound int }

func (t turn) contains(round int) bool { return round >= t.firstRound && round <= t.lastRound }

// newTurnSchedule returns turns of turnRounds rounds. If that is 0, a turn is long enough for delayed feedback to arrive and
// for each choice to be sampled, and under noise it grows, so that the errors vanish.
func newTurnSchedule(c *learn.Coupling, turnRounds int) *turnSchedule {
	const (
		delaysPerTurn    = 2    // of the mean delay; most messages of a random delay arrive within that
		samplesPerChoice = 10   // on average, in the first turn
		noisyGrowth      = 1.05 // a run has about 50 passes for each factor of 10 in its length
	)
	s := &turnSchedule{player: c.Player, playerCount: c.PlayerCount, firstLength: float64(turnRounds), growth: 1}
	if turnRounds == 0 {
		_, delay := c.Channel.Delay.Mean.Range()
		isDelayChanging := c.Channel.Delay.Formula != nil
		if isDelayChanging { // growing turns overtake it
			delay = 0
		}
		s.firstLength = math.Ceil(delaysPerTurn*delay) + max(samplesPerChoice*c.RoundsPerSweep, 1)
		if c.IsAnyoneNoisy || isDelayChanging {
			s.growth = noisyGrowth
		}
	}
	return s
}

// findTurn returns the player's turn in the pass that contains round.
func (s *turnSchedule) findTurn(round int) turn {
	if s.pass == 0 || round < s.firstRound {
		s.pass, s.firstRound, s.length = 1, 1, s.firstLength
	}
	for round >= s.firstRound+s.playerCount*int(s.length) {
		s.pass, s.firstRound, s.length = s.pass+1, s.firstRound+s.playerCount*int(s.length), s.length*s.growth
	}
	first := s.firstRound + s.player*int(s.length)
	return turn{s.pass, first, first + int(s.length) - 1}
}
