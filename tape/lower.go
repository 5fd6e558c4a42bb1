package tape

import (
	"example.com/settle.git/internal/kernel/jit"
)

// A lowering records the tasks of one kernel.
//
// In a batch of several replicates the lanes run along the replicates: the kernel takes one column of them through
// all its stages. With one replicate they run along the players in a crowd's stage, and otherwise along the
// components, which are then said to be packed.
type lowering struct {
	*jit.Builder
	program *Program
	width   int
	// columnLanes is the replicates in a column, and so the distance between a temporary's entries.
	columnLanes int

	cursor, column, tile, player jit.Position // cursor is the round's index in the [roundTable]
	keyOffsets                   *jit.Offsets // of the tile: within the key table, and among the round keys
	playerCount                  int          // in the tile or crowd being recorded
	parts                        int          // the vectors in a value
	laneCount                    int          // those of their lanes that are in use
	isPacked                     bool
}

func newLowering(b *jit.Builder, p *Program) *lowering {
	l := &lowering{Builder: b, program: p, width: p.batch.width, columnLanes: p.batch.countColumnLanes(), parts: 1}
	if l.width > 1 {
		l.parts, l.laneCount = l.columnLanes/b.Lanes(), l.columnLanes
	}
	return l
}

// countChunkLanes returns the lanes that an iteration of a loop handles.
func (l *lowering) countChunkLanes() int { return l.program.batch.target.Parts * l.Lanes() }

// recordStages records a round of the column of replicates that starts at column.
func (l *lowering) recordStages(stages []*stage, cursor, column jit.Position) {
	l.cursor, l.column = cursor, column
	l.locateCurrentSlots(stages...)
	for _, s := range stages {
		if s.crowd == nil {
			l.recordGroup(s.groups[0])
		} else {
			l.playerCount = s.crowd.playerCount
			l.recordPlayerLoop(s)
		}
	}
}

// recordTiledStage records a kernel whose iterations are tiles of playerCount players.
func (l *lowering) recordTiledStage(s *stage, tile jit.Position, playerCount int) {
	l.cursor, l.tile, l.playerCount = l.Parameter(), tile, playerCount
	l.locateCurrentSlots(s)
	if s.crowd.playerCount > keyBlockSize {
		first := l.ReadPosition(tile).MulLow32(jit.Integer(uint64(s.crowd.tileSize)))
		l.keyOffsets = new(l.StoreOffsets(l.Join(first.And(jit.Integer(keyBlockSize-1)), first.ShiftRight(keyBlockBits))))
	}
	// A variable is reduced before the loop stores its next value.
	for _, isAfterLoop := range []bool{false, true} {
		if isAfterLoop {
			l.recordPlayerLoop(s)
		}
		for t := range iterateTasks(s) {
			if t.kind == overTile && isAfterLoop == (!t.inputs[0].isLeaf && t.inputs[0].group.stage == s) {
				l.recordPlayerReduction(t)
			}
		}
	}
}

func (l *lowering) recordPlayerLoop(s *stage) {
	cost := 0
	for t := range iterateTasks(s) {
		cost += t.estimateCost()
	}
	l.forEachChunk(l.playerCount, l.width == 1, cost, func(player jit.Position) {
		l.player = player
		for _, g := range s.groups {
			l.recordGroup(g)
		}
	})
	l.player = jit.At(0)
}

// estimateCost returns about the number of instructions that compute one vector of each of the task's components.
func (t *task) estimateCost() int {
	const costPerInput = 16 // of the operations that read a whole vector
	switch t.kind {
	case elementwise:
		return t.op.Cost() * t.Size
	case overTile:
		return 0
	case overComponents, slice, concatenation:
		return max(t.Size, t.inputs[0].Size)
	}
	return costPerInput * t.inputs[0].Size
}

// forEachChunk records a loop over an axis. body handles one item or, if the lanes run along the axis, as many as
// fill l.parts vectors. cost is that of one vector.
func (l *lowering) forEachChunk(count int, isAlongLanes bool, cost int, body func(first jit.Position)) {
	if !isAlongLanes {
		l.For(count, 1, cost*l.parts, func(first jit.Position, _ int) { body(first) })
		return
	}
	l.For(count, l.countChunkLanes(), cost*l.program.batch.target.Parts, func(first jit.Position, laneCount int) {
		l.parts, l.laneCount = (laneCount+l.Lanes()-1)/l.Lanes(), laneCount
		body(first)
	})
	l.parts = 1
}

// canPack reports whether the lanes can run along the components of a task.
func (l *lowering) canPack(t *task) bool { return l.width == 1 && t.stageCrowd == nil }

// forEachComponent records a loop over count components of a vector of t's crowd.
func (l *lowering) forEachComponent(t *task, count, cost int, body func(first jit.Position)) {
	l.isPacked = l.canPack(t) && count > 1
	l.forEachChunk(count, l.isPacked, cost, body)
	l.isPacked = false
}

func (l *lowering) recordGroup(g *group) {
	switch t := g.tasks[0]; t.kind {
	case elementwise, lookup:
		l.recordFusedLoop(g)
	case overPlayers:
		l.recordPlayerReduction(t)
	case overComponents:
		l.store(t, jit.At(0), l.reduceComponents(t, t.inputs[0].Size, []reducer{reducers[t.op]}, func(k jit.Position) items {
			return items{l.load(t.inputs[0], k)}
		})[0])
	case slice:
		l.recordCopy(t, 0, t.inputs[0], t.from, t.Size)
	case concatenation:
		first := 0
		for _, part := range t.inputs {
			l.recordCopy(t, first, part, 0, part.Size)
			first += part.Size
		}
	case gather:
		l.recordGather(t)
	case indexSampling:
		l.recordSampleIndex(t)
	case projectionShift:
		l.recordProjectionShift(t)
	case simplexShift:
		l.recordSimplexShift(t)
	case matrixProduct:
		l.recordMatMul(t)
	case vectorMatrixProduct:
		l.recordVecMatMul(t)
	case neighbourSum:
		l.recordNeighbourSum(t)
	case delayExchange:
		l.recordDelayExchange(t)
	}
}

func (l *lowering) recordFusedLoop(g *group) {
	size, cost := g.tasks[0].Size, 0
	for _, t := range g.tasks {
		cost += t.estimateCost() / size
	}
	l.forEachComponent(g.tasks[0], size, cost, func(k jit.Position) {
		for _, t := range g.tasks {
			var args [3]jit.Value
			for i, input := range t.inputs {
				if args[i] = input.register; input.group != g {
					args[i] = l.load(input, k)
				}
			}
			if t.kind == lookup {
				t.register = l.lookUpEntries(t.table, args[0])
			} else {
				t.register = l.Materialize(t.op.Record(args))
			}
			if t.storage != inRegisters {
				l.store(t, k, t.register)
			}
		}
	})
}

// recordCopy copies count components. Packed ones overrun the end, so copies into one value go in ascending order.
func (l *lowering) recordCopy(t *task, to int, source *task, from, count int) {
	l.forEachComponent(t, count, 2, func(k jit.Position) { l.store(t, k.Plus(to), l.load(source, k.Plus(from))) })
}
