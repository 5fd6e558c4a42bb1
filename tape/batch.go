// Package tape records arithmetic on whole populations once, and compiles it to vector loops that
// run every round.
//
// A [Value] represents one number for each replicate of a [Batch], each player of a [Crowd] and each component
// of a vector. Operations are elementwise, and a value that lacks an axis is broadcast over it. They compute
// nothing when called: they are recorded, and [Batch.Compile] compiles the assignments to variables. Dead
// operations are eliminated, constants are folded, and the rest is fused into loops of machine code, so
// that intermediate results stay in registers.
//
// Results do not depend on the processor, on the number of threads or on which replicates share a batch.
// Mixing the values of two crowds, or vectors of two sizes, is a programming error and panics.
package tape

import (
	"math"
	"math/bits"

	"example.com/settle.git/internal/kernel/jit"
	"example.com/settle.git/random"
)

// Options describe a batch.
type Options struct {
	Seed           uint64
	FirstReplicate int // the index of the batch's first replicate
	Replicates     int // at least 1, and at most [MaxReplicatesPerBatch] of its largest crowd
	Threads        int
}

// Batch is a set of replicates that run in parallel vector lanes. It is not safe for concurrent use.
type Batch struct {
	options Options
	width   int // lanes for each player and component: the replicates, padded
	target  *jit.Target
	pool    *workerPool

	valueCount       int // values recorded so far
	valuesByIdentity map[valueIdentity]*Value
	crowdCount       int
	round            *Value
	keys             map[keySource]*Value
	indices          map[int]*Value
	vars             []*Var
	assignedVars     []*Var // assigned in the current recording
	effects          []*Value
	isAtPeriodEnd    bool // see [Batch.AtPeriodEnd]

	migrations []migration

	// See [CheckpointState].
	signature      uint64
	outputs        [][]float64
	stateObjects   []any
	hasOpaqueState bool

	isColumnSelected []bool // nil if all are; see [Batch.RunOnReplicates]

	isReversePass bool  // see [Program.newTiledStep]
	currentRound  int   // the round being run, for calls
	err           error // the first error of a call
}

// NewBatch returns an empty batch. Close it when done.
func NewBatch(o Options) *Batch {
	const typicalValueCount = 100
	b := &Batch{options: o, width: 1, target: jit.Best, valuesByIdentity: make(map[valueIdentity]*Value, typicalValueCount), keys: map[keySource]*Value{}, indices: map[int]*Value{}}
	if o.Replicates > 1 {
		b.width = max(blockLength, 1<<bits.Len(uint(o.Replicates-1)))
	}
	b.pool = newWorkerPool(max(o.Threads, 1))
	b.round = b.appendValue(Value{kind: roundNumber, Shape: scalar, variability: roundDependent})
	return b
}

// Close stops the batch's threads.
func (b *Batch) Close() { b.pool.stop() }

// MaxReplicatesPerBatch returns the replicate count of a batch for a game whose largest crowd has the given number of
// players and whose actions have the given total number of entries. A large game fills the vector lanes with
// one replicate.
func MaxReplicatesPerBatch(players, entries int) int {
	const lanesInCache = 640
	if players > minTileSize || entries > 4096 {
		return 1
	}
	return min(max(1<<bits.Len(uint(lanesInCache/entries))/2, blockLength), 256)
}

// Options returns the options given to [NewBatch].
func (b *Batch) Options() Options { return b.options }

// ReplicateCount returns the number of replicates in the batch.
func (b *Batch) ReplicateCount() int { return b.options.Replicates }

// Width returns the lanes for each player and component, which is [Array.Width].
func (b *Batch) Width() int { return b.width }

// countColumnLanes returns the replicates that a kernel handles at a time.
func (b *Batch) countColumnLanes() int { return min(b.width, b.target.Parts*b.target.Lanes) }

// RunOnReplicates calls run, during which programs need to compute only the listed replicates. The variables of the
// others may keep their values.
func (b *Batch) RunOnReplicates(replicates []int, run func()) {
	previous, columnLanes := b.isColumnSelected, b.countColumnLanes()
	defer func() { b.isColumnSelected = previous }()
	b.isColumnSelected = make([]bool, b.width/columnLanes)
	for _, r := range replicates {
		b.isColumnSelected[r/columnLanes] = true
	}
	run()
}

// Round returns the number of the round being run, from 1.
func (b *Batch) Round() *Value { return b.round }

// Number returns a constant.
func (b *Batch) Number(x float64) *Value {
	return b.internValue(Value{kind: literal, Shape: scalar, number: x}, math.Float64bits(x))
}

// Vector returns a constant vector that all players share.
func (b *Batch) Vector(components []float64) *Value {
	return b.newTable(Shape{Size: len(components)}, func(_, k int) float64 { return components[k] })
}

// ParallelFor calls f for each i from 0 to n-1 on the batch's threads, and returns when all calls have. It is
// for the function of a [Batch.Call], and for work between runs. worker is below [Batch.WorkerCount].
func (b *Batch) ParallelFor(n int, f func(worker, i int)) { b.pool.parallelFor(n, f) }

// WorkerCount returns the number of threads that [Batch.ParallelFor] may use.
func (b *Batch) WorkerCount() int { return b.pool.size }

// newTable returns a constant that all replicates share.
func (b *Batch) newTable(s Shape, at func(player, component int) float64) *Value {
	v := b.newLeaf(s, constant)
	a := v.newArray(v.data)
	for k := range a.Size {
		for p := range a.Players {
			lanes, x := a.Data[a.DataIndex(p, k, 0):][:b.width], at(p, k)
			for r := range lanes {
				lanes[r] = x
			}
		}
	}
	return v
}

func (b *Batch) newReplicateTable(s Shape, at func(player, component, replicate int) float64) *Value {
	v := b.newLeaf(s, constant)
	a := v.newArray(v.data)
	for k := range a.Size {
		for p := range a.Players {
			for r := range b.width {
				a.Data[a.DataIndex(p, k, r)] = at(p, k, r)
			}
		}
	}
	return v
}

func (b *Batch) newKeyLiteral(k random.Key) *Value { return b.Number(math.Float64frombits(uint64(k))) }
