package game

import (
	"math"

	"example.com/settle.git/tape"
)

// PlayerFormula records, for the players of crowd, a number that depends on the round and on the players'
// parameters, and not on the actions. crowd is that of a group, as [NewCrowds] returns it.
type PlayerFormula func(crowd *tape.Crowd) *tape.Value

// RoundRange is the range of a value over the players in one round. Both ends are NaN if a value is.
type RoundRange struct {
	Round            int
	Minimum, Maximum float64
}

// SampleRanges evaluates f for the groups at groupIndices, in the first replicate. The rounds are each of the first
// hundred, and then grow geometrically up to and including lastRound.
func (f PlayerFormula) SampleRanges(groups []Group, groupIndices []int, seed uint64, lastRound int) []RoundRange {
	const growthDivisor = 50 // a round exceeds the previous one by this fraction of it, rounded down
	b := tape.NewBatch(tape.Options{Seed: seed, Replicates: 1})
	defer b.Close()
	crowds, minimum, maximum := NewCrowds(b, groups), b.Var(1, b.Number(0)), b.Var(1, b.Number(0))
	program := b.Record(func() {
		minimum.Set(b.Number(math.Inf(1)))
		maximum.Set(b.Number(math.Inf(-1)))
		for _, index := range groupIndices {
			crowd, value := crowds[index], f(crowds[index])
			isNaN := crowd.MaxOverPlayers(value.Equal(value).Not()) //nolint:gocritic // only a NaN differs from itself, and a maximum over players may ignore one
			minimum.Set(tape.Where(isNaN, b.Number(math.NaN()), minimum.Get().Min(crowd.MaxOverPlayers(value.Times(-1)).Times(-1))))
			maximum.Set(tape.Where(isNaN, b.Number(math.NaN()), maximum.Get().Max(crowd.MaxOverPlayers(value))))
		}
	})
	var ranges []RoundRange
	for round := 1; ; round = min(round+max(round/growthDivisor, 1), lastRound) {
		_ = program.Run(round, 1) // only a call can fail, and a parameter makes none that does
		if ranges = append(ranges, RoundRange{round, minimum.Array().Data[0], maximum.Array().Data[0]}); round >= lastRound {
			return ranges
		}
	}
}
