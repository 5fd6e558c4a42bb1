package game

import (
	"example.com/settle.git/tape"
)

// ExpectationSampler is an arena whose rewards are random. Gaps are those of the expected game.
type ExpectationSampler interface {
	// SampleCount returns how many calls of SampleExpectation to average. One means that it is exact.
	SampleCount() int
	// SampleExpectation is Play with the random parameters at the given sample, counted from 0.
	SampleExpectation(actions Profile, sample *tape.Value) []Reply
}

// RecordExpectedReplies records one sample of the expected game, which is the game itself if it is not random.
func RecordExpectedReplies(arena Arena, profile Profile, sample *tape.Value) []Reply {
	if sampler, ok := arena.(ExpectationSampler); ok {
		return sampler.SampleExpectation(profile, sample)
	}
	return arena.Play(profile)
}

// RolloutSampler is an arena whose payoffs are means over rollouts. Under payoff feedback, players receive
// those of the round's own rollouts.
type RolloutSampler interface {
	// SampleRolloutPayoffs records each group's payoff. All the queries of a round use the same random draws.
	SampleRolloutPayoffs(actions Profile) []*tape.Value
}
