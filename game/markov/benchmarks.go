package markov

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Benchmarks are the rewards, for one period and averaged over the players, at which the profit gain is 0 and 1.
type Benchmarks struct{ Competitive, Collusive float64 }

// findStageBenchmarks returns the mean reward of the worst pure Nash equilibrium of a repeated game's stage, and the
// maximum mean reward. It returns nil if the game is not a repeated one, has no such equilibrium, or gains nothing over it.
func (spec Spec) findStageBenchmarks() *Benchmarks {
	const relativeTolerance = 1e-12 // rewards that differ by less are equal but for rounding
	if len(spec.States) > 1 || spec.OutcomeMemory > 0 {
		return nil
	}
	stage := spec.States[0]
	hasDeviation, stride := make([]bool, len(stage.Outcomes)), len(stage.Outcomes)
	for player, choices := range stage.Choices {
		stride /= len(choices)
		for first := range stage.Outcomes {
			if first/stride%len(choices) > 0 {
				continue
			}
			best := math.Inf(-1)
			for choice := range choices {
				best = max(best, stage.Outcomes[first+choice*stride].Rewards[player])
			}
			for choice := range choices {
				if stage.Outcomes[first+choice*stride].Rewards[player] < best-relativeTolerance*math.Abs(best) {
					hasDeviation[first+choice*stride] = true
				}
			}
		}
	}
	b := &Benchmarks{Competitive: math.Inf(1), Collusive: math.Inf(-1)}
	for profile, outcome := range stage.Outcomes {
		mean := floats.Sum(outcome.Rewards) / float64(len(outcome.Rewards))
		if b.Collusive = max(b.Collusive, mean); !hasDeviation[profile] {
			b.Competitive = min(b.Competitive, mean)
		}
	}
	if b.Collusive-b.Competitive > relativeTolerance*math.Abs(b.Collusive) {
		return b
	}
	return nil
}
