package learn

import (
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// The memory length of the adaptive rules, in updates.
const (
	// minMemoryLength spans two periods of the fastest oscillation.
	minMemoryLength = 4
	// memoryPerPendingUpdate spans two periods of the oscillation that a delay causes.
	memoryPerPendingUpdate = 8
	// With exact signals the memory grows by exactMemoryFactor × √n. Summed over the rounds, its
	// reciprocal then lets a step change by a factor of 10²⁰ within a thousand rounds.
	exactMemoryFactor = 0.5
	// Under noise it grows by n to this power. An exponent between ½ and 1 makes the average of the
	// iterates efficient (Polyak and Juditsky, 1992); one near ½ recovers soonest from a bad scale.
	noisyMemoryExponent = 0.6
	// Mixed strategies and policies have a known scale and are not averaged. Under noise their memory is
	// this share of the run, so that the squared error of the last iterate falls like 1/n.
	lastIterateMemoryShare = 0.25
)

// ComputePendingUpdateCount records the mean number of signals that arrive while one is in transit.
func (s Seat) ComputePendingUpdateCount(o Outcome) *tape.Value { return s.Delay.Mul(o.Reception) }

// ComputeMemoryLength records the number of updates over which an adaptive rule remembers its moves.
func (s Seat) ComputeMemoryLength(o Outcome) *tape.Value {
	round := o.Arrived.Batch().Round()
	growth := round.Sqrt().Times(exactMemoryFactor)
	if s.Noisy {
		growth = round.PowScalar(noisyMemoryExponent)
	}
	if growth = growth.Mul(o.Reception.Sqrt()); s.Noisy && !s.Set.IsContinuous() {
		growth = round.Times(lastIterateMemoryShare).Mul(o.Reception)
	}
	return s.ComputePendingUpdateCount(o).Times(memoryPerPendingUpdate).Plus(minMemoryLength).Add(growth)
}

// ComputeDecayFactor records the share of a memory to keep: 1 - 1/memoryLength where the outcome
// arrived, and 1 elsewhere.
func ComputeDecayFactor(o Outcome, memoryLength *tape.Value) *tape.Value {
	return o.Arrived.Mul(memoryLength.Reciprocal()).Not()
}

// MoveHistory is the decayed sum of a learner's squared moves, in each of its set's pools. It is the
// squared distance that the recent moves would have covered as a random walk.
type MoveHistory struct {
	set     *space.Set
	squares *tape.Var
}

// NewMoveHistory returns the history of a learner that has not moved. It is saved under name.
func NewMoveHistory(set *space.Set, name string) MoveHistory {
	zero := set.Crowd.Batch().Number(0)
	return MoveHistory{set, set.Crowd.Var(set.SumCoupledComponents(zero.Repeat(set.Size())).Size, zero).Named(name)}
}

// SumOfSquares records reading the sum.
func (h MoveHistory) SumOfSquares() *tape.Value { return h.squares.Get() }

// AddMove records one more move, which is zero where nothing arrived, after scaling the earlier ones
// by decayFactor.
func (h MoveHistory) AddMove(move, decayFactor *tape.Value) {
	h.AddSquares(h.set.SumCoupledComponents(move.Square()), decayFactor)
}

// AddSquares is [MoveHistory.AddMove] for a sum of squared moves.
func (h MoveHistory) AddSquares(squares, decayFactor *tape.Value) {
	h.squares.Set(squares.Add(h.SumOfSquares().Mul(decayFactor.Square())))
}
