package tape

import "example.com/settle.git/internal/kernel/jit"

// load returns component k of t, for the current players and replicates. Axes that t lacks are broadcast.
func (l *lowering) load(t *task, k jit.Position) jit.Value {
	switch {
	case t.kind == literal:
		return jit.Constant(t.number)
	case t.variability == roundDependent:
		return l.Broadcast(l.Offset(l.Buffer(l.program.getRoundColumn(t.Value)), l.cursor, 1))
	case t.layout == keyTable:
		keys := l.Offset(l.OffsetByLane(l.locate(t, jit.At(0)), *l.keyOffsets, 0), l.player, 1)
		if t.Size > keyBlockSize {
			keys = l.Offset(keys, k, keyBlockSize)
		}
		return l.Load(keys, l.parts)
	case t.layout == perKeyBlock:
		return l.Broadcast(l.OffsetByLane(l.locate(t, jit.At(0)), *l.keyOffsets, l.Lanes()))
	case l.fillsLanes(t):
		return l.Load(l.locate(t, k), l.parts)
	}
	return l.Broadcast(l.locate(t, k))
}

// store writes component k of t, for the current players and replicates.
func (l *lowering) store(t *task, k jit.Position, v jit.Value) {
	if l.fillsLanes(t) {
		l.Store(l.locate(t, k), v, l.parts)
	} else {
		l.StoreUniform(l.locate(t, k), v)
	}
}

// fillsLanes reports whether t has the axis that the lanes run along.
func (l *lowering) fillsLanes(t *task) bool {
	return l.width > 1 || t.crowd != nil || l.isPacked && t.Size > 1
}

// locate returns the address of component k of t, for the current players and replicates.
func (l *lowering) locate(t *task, k jit.Position) jit.Address {
	a, stride := l.locateVector(t)
	if t.Size == 1 {
		return a
	}
	return l.Offset(a, k, stride)
}

// locateVector returns the address of t's first component, and the distance to the next.
func (l *lowering) locateVector(t *task) (first jit.Address, stride int) {
	if t.isLeaf || t.storage == inMemory {
		return l.locateInArray(t.getMemory(), t.crowd), t.stride()
	}
	stride = l.columnLanes
	if t.crowd != nil && t.storage == inKernel {
		stride = roundUp(min(t.crowd.playerCount, t.crowd.tileSize)*l.columnLanes, jit.MaxLanes)
	} else if t.crowd != nil && l.width == 1 {
		stride = l.countChunkLanes()
	}
	if t.owner != l {
		t.temporary, t.owner = l.Temporary(roundUp(t.Size*stride, jit.MaxLanes)+jit.MaxLanes), l
	}
	if t.crowd != nil && t.storage == inKernel {
		return l.Offset(t.temporary, l.player, l.columnLanes), stride
	}
	return t.temporary, stride
}

// locateInArray returns the address of the current players and replicates in the memory of an [Array].
func (l *lowering) locateInArray(data []float64, crowd *Crowd) jit.Address {
	a := l.Offset(l.Buffer(data), l.column, 1)
	if crowd == nil {
		return a
	}
	return l.Offset(l.Offset(a, l.tile, crowd.tileSize), l.player, l.width)
}

// getMemory returns the memory of a leaf, or of a task whose storage is inMemory.
func (t *task) getMemory() []float64 {
	if t.isLeaf {
		return t.leafData()
	}
	return t.memory
}

// A scratch value passes from one iteration of a loop to the next, or out of it.
type scratch struct {
	l       *lowering
	address jit.Address
	parts   int
}

func (l *lowering) newScratch(initial jit.Value) scratch {
	s := scratch{l, l.Temporary(l.parts * l.Lanes()), l.parts}
	s.set(initial)
	return s
}

func (s scratch) get() jit.Value  { return s.l.Load(s.address, s.parts) }
func (s scratch) set(v jit.Value) { s.l.Store(s.address, v, s.parts) }
