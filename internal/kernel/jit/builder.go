package jit

import "sync"

// Builder records the instructions of a kernel. See [Build].
type Builder struct {
	target       *Target
	instructions []instruction
	blockStart   valueID
	// work estimates the instructions that one iteration executes, and tripCount the executions of the current block.
	work, tripCount int

	slots         []int64 // their initial values
	integerSlots  map[int64]slot
	indexSlots    map[[3]slot]slot // by the arguments of their opIndex
	constants     []uint64
	constantIndex map[uint64]int32

	buffers         []buffer
	externals       [][]float64 // by buffer
	externalBuffers map[*float64]int32
	lastStore       []valueID // by buffer; each store links to the one before
}

var builderPool = sync.Pool{New: func() any {
	return &Builder{integerSlots: map[int64]slot{}, indexSlots: map[[3]slot]slot{}, constantIndex: map[uint64]int32{}, externalBuffers: map[*float64]int32{}}
}}

// Build returns the kernel whose loop has the body that record gives to the builder.
func Build(target *Target, record func(b *Builder, iteration Position)) *Kernel {
	b := builderPool.Get().(*Builder)
	b.reset(target)
	b.recordLoop(firstIterationSlot, endIterationSlot, 1, func(counter slot) valueID {
		record(b, Position{counter: counter, scale: 1})
		return 0
	})
	k := newKernel(b)
	clear(b.externalBuffers)
	b.externals = nil
	builderPool.Put(b)
	return k
}

func (b *Builder) reset(target *Target) {
	b.target, b.work, b.tripCount = target, 0, 1
	b.instructions = append(b.instructions[:0], instruction{op: opRemoved})
	b.slots, b.constants = append(b.slots[:0], make([]int64, reservedSlotCount)...), b.constants[:0]
	b.buffers, b.lastStore = b.buffers[:0], b.lastStore[:0]
	clear(b.integerSlots)
	clear(b.indexSlots)
	clear(b.constantIndex)
	for range reservedBufferCount {
		b.appendBuffer(buffer{pointer: frameSlot}, nil)
	}
}

// Lanes returns the number of lanes in a vector.
func (b *Builder) Lanes() int { return b.target.Lanes }

func (b *Builder) appendInstruction(in instruction) valueID {
	for _, arg := range in.args {
		b.checkArgument(arg)
	}
	b.instructions, b.work = append(b.instructions, in), b.work+b.tripCount
	return valueID(len(b.instructions) - 1)
}

// appendBlank appends an instruction for the caller to fill in. Copying one whose fields were just written is slower.
func (b *Builder) appendBlank(op opcode) (valueID, *instruction) {
	b.instructions, b.work = append(b.instructions, instruction{}), b.work+b.tripCount
	in := &b.instructions[len(b.instructions)-1]
	in.op = op
	return valueID(len(b.instructions) - 1), in
}

func (b *Builder) checkArgument(arg valueID) {
	if arg != 0 && arg < b.blockStart {
		panic("jit: a value is used across the boundary of a loop")
	}
}

func (b *Builder) appendSlot(initial int64) slot {
	b.slots = append(b.slots, initial)
	return slot(len(b.slots) - 1)
}

// getIntegerSlot returns a slot that always holds n.
func (b *Builder) getIntegerSlot(n int) slot {
	s, isKnown := b.integerSlots[int64(n)]
	if !isKnown {
		s = b.appendSlot(int64(n))
		b.integerSlots[int64(n)] = s
	}
	return s
}

// Materialize returns v, but no longer as a constant that later operations would fold.
func (b *Builder) Materialize(v Value) Value {
	if v.builder != nil {
		return v
	}
	index, isKnown := b.constantIndex[v.bits]
	if !isKnown {
		index = int32(len(b.constants))
		b.constants, b.constantIndex[v.bits] = append(b.constants, v.bits), index
	}
	return b.Load(Address{buffer: constantBuffer, offset: int(index) * b.target.Lanes}, 1)
}
