package qtable

import (
	"math"
	"slices"
	"unsafe"
)

// MaxPlayers is the largest number of players for which there is a kernel.
const MaxPlayers = 4

// Game is a deterministic Markov game in which a player has the same number of choices in every state.
type Game struct {
	// FirstOutcomes has each state's first outcome. Its others follow, with the first player's choice varying slowest.
	FirstOutcomes []int
	NextStates    []int32     // by outcome
	Rewards       [][]float64 // by player, then outcome
}

// A Block plays consecutive periods in a fused loop of machine code. The result has the same bits as calls of
// [Table.Choose] and [Table.Update] in each period.
type Block struct {
	tables []*Table
	frame  Frame
	// log has a row for each period: the round key, each player's threshold, and then a step and a noise for each
	// player in each of loggedLaneCount lanes.
	log             []float64
	rowLength       int
	loggedLaneCount int
}

// Frame holds the arguments of a kernel, which plays one replicate. It is exported for the generator.
type Frame struct {
	Log                *float64
	LogBytes, RowBytes uintptr
	LaneOffset         uintptr // of the replicate's steps and noise in a row, in bytes
	State              int
	FirstOutcomes      *int
	NextStates         *int32
	Players            [MaxPlayers]PlayerFrame
}

// PlayerFrame is one player's part of a [Frame].
type PlayerFrame struct {
	Summaries        *Summary
	Values, Rewards  *float64
	ValueRowBytes    uintptr
	Key              uint64
	ChoiceCount      int
	Discount, Payoff float64
	LastChange       *float64 // the row of the log in which a greedy choice last changed, or nil
}

// The layout of a row of the log.
const (
	RoundKeyColumn, FirstThresholdColumn = 0, 1
	// These are relative to a player's first column in a lane.
	StepColumn, NoiseColumn, ColumnsPerPlayer = 0, 1, 2

	columnBytes = unsafe.Sizeof(float64(0))
)

// NewBlock returns a block with a table for each player, or nil if there is no kernel for it. Unless hasLaneFeedback,
// all replicates have the steps and noise of the first.
func NewBlock(game Game, tables []*Table, hasLaneFeedback bool) *Block {
	if findKernel(len(tables)) == nil {
		return nil
	}
	b := &Block{tables: tables, loggedLaneCount: 1, frame: Frame{FirstOutcomes: &game.FirstOutcomes[0], NextStates: &game.NextStates[0]}}
	if hasLaneFeedback {
		b.loggedLaneCount = len(tables[0].keys)
	}
	b.rowLength = b.findLaneColumn(b.loggedLaneCount)
	b.frame.RowBytes = uintptr(b.rowLength) * columnBytes
	for i, t := range tables {
		b.frame.Players[i] = PlayerFrame{Rewards: &game.Rewards[i][0], ValueRowBytes: uintptr(t.rowLength) * columnBytes, ChoiceCount: t.choiceCounts[0], Discount: t.discount}
	}
	return b
}

func (b *Block) findLaneColumn(lane int) int {
	return FirstThresholdColumn + len(b.tables) + lane*len(b.tables)*ColumnsPerPlayer
}

// Reset sizes the block for at most periodCount periods, and returns how many it holds.
func (b *Block) Reset(periodCount int) int {
	// A longer log leaves the cache, and a shorter one reloads each replicate's table too often.
	const maxLogLength = 1 << 19
	periodCount = min(periodCount, maxLogLength/b.rowLength)
	b.log = slices.Grow(b.log[:0], periodCount*b.rowLength)[:periodCount*b.rowLength]
	return periodCount
}

// SetPeriod sets a player's exploration in the period at index, and its step and the noise of its reward by lane.
func (b *Block) SetPeriod(index, player int, e Exploration, steps, noise []float64) {
	row := b.log[index*b.rowLength:][:b.rowLength]
	row[RoundKeyColumn], row[FirstThresholdColumn+player] = math.Float64frombits(uint64(e.RoundKey)), math.Float64frombits(e.Threshold)
	column, stride := b.findLaneColumn(0)+player*ColumnsPerPlayer, len(b.tables)*ColumnsPerPlayer
	noise = noise[:b.loggedLaneCount]
	for lane, step := range steps[:len(noise)] {
		*(*[ColumnsPerPlayer]float64)(row[column+lane*stride:]) = [...]float64{StepColumn: step, NoiseColumn: noise[lane]}
	}
}

// Play plays the periods of the replicate in lane from state, and returns the state after them. firstRound is the
// round of the first. It adds each player's rewards to its entry of payoffs.
func (b *Block) Play(lane, firstRound, state int, payoffs []float64) int {
	f := &b.frame
	f.Log, f.LogBytes, f.State = &b.log[0], uintptr(len(b.log))*columnBytes, state
	f.LaneOffset = uintptr(b.findLaneColumn(min(lane, b.loggedLaneCount-1))) * columnBytes
	for i, t := range b.tables {
		p := &f.Players[i]
		p.Summaries, p.Values, p.Key, p.Payoff, p.LastChange = t.getSummary(lane, 0), &t.sliceRow(lane, 0)[0], uint64(t.keys[lane])|1, payoffs[i], nil
	}
	findKernel(len(b.tables))((*byte)(unsafe.Pointer(f)))
	for i, t := range b.tables {
		p := &f.Players[i]
		if payoffs[i] = p.Payoff; p.LastChange != nil {
			t.LastChanges[lane] = firstRound + int((uintptr(unsafe.Pointer(p.LastChange))-uintptr(unsafe.Pointer(f.Log)))/f.RowBytes)
		}
	}
	return f.State
}
