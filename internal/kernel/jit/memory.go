package jit

// Address is the position of a float64 in a buffer. Kernels do not check that it lies within the buffer.
type Address struct {
	buffer int32
	index  slot // added to the address, in bytes
	offset int  // in lanes
}

// Plus returns the address n lanes after a.
func (a Address) Plus(n int) Address {
	a.offset += n
	return a
}

// Buffer returns the address of data. Slices that overlap must start at the same entry.
func (b *Builder) Buffer(data []float64) Address {
	id, isKnown := b.externalBuffers[&data[0]]
	if !isKnown {
		id = b.appendBuffer(buffer{pointer: b.appendSlot(0)}, data[:cap(data)])
		b.externalBuffers[&data[0]] = id
	}
	return Address{buffer: id}
}

// Temporary returns the address of length lanes that keep their contents from the first store to the last load
// in the order of recording. If every load is forwarded from a store, the temporary takes no memory.
func (b *Builder) Temporary(length int) Address {
	return Address{buffer: b.appendBuffer(buffer{pointer: frameSlot, length: int32(length)}, nil)}
}

func (b *Builder) appendBuffer(info buffer, data []float64) int32 {
	b.buffers, b.externals, b.lastStore = append(b.buffers, info), append(b.externals, data), append(b.lastStore, 0)
	return int32(len(b.buffers) - 1)
}

// Offset returns the address p × stride lanes after a.
func (b *Builder) Offset(a Address, p Position, stride int) Address {
	a.offset += p.offset * stride
	if p.counter != zeroSlot && stride != 0 {
		a.index = b.getIndexSlot(a.index, p.counter, b.getIntegerSlot(p.scale*stride*laneBytes))
	}
	return a
}

// getIndexSlot returns a slot that holds base + counter × stride. Every loop runs at least once, so the first
// computation serves the rest of the counter's loop.
func (b *Builder) getIndexSlot(base, counter, stride slot) slot {
	s, isKnown := b.indexSlots[[3]slot{base, counter, stride}]
	if !isKnown {
		s = b.appendSlot(0)
		b.indexSlots[[3]slot{base, counter, stride}] = s
		b.appendInstruction(instruction{op: opIndex, operands: [4]int32{s, base, counter, stride}})
	}
	return s
}

// Offsets holds a computed offset for each lane of a value.
type Offsets struct{ first slot }

// StoreOffsets saves integer offsets, in lanes, for [Builder.OffsetByLane].
func (b *Builder) StoreOffsets(offsets Value) Offsets {
	return b.storeByteOffsets(offsets.ShiftLeft(3), max(offsets.count, 1))
}

func (b *Builder) storeByteOffsets(bytes Value, partCount int) Offsets {
	for len(b.slots)%b.target.Lanes != 0 {
		b.appendSlot(0)
	}
	first := len(b.slots)
	b.slots = append(b.slots, make([]int64, partCount*b.target.Lanes)...)
	b.Store(Address{buffer: slotBuffer, offset: first}, bytes, partCount)
	return Offsets{slot(first)}
}

// OffsetByLane returns a, moved by the offset of a lane.
func (b *Builder) OffsetByLane(a Address, offsets Offsets, lane int) Address {
	if s := offsets.first + slot(lane); a.index == zeroSlot {
		a.index = s
	} else {
		a.index = b.getIndexSlot(a.index, s, b.getIntegerSlot(1))
	}
	return a
}

// Load returns partCount consecutive vectors.
func (b *Builder) Load(a Address, partCount int) Value {
	v := Value{builder: b, count: partCount}
	for i := range partCount {
		v.parts[i] = b.recordLoad(b.newAccess(opLoad, a.Plus(i*b.target.Lanes)), opStore)
	}
	return v
}

// Broadcast returns one entry in every lane.
func (b *Builder) Broadcast(a Address) Value {
	return Value{builder: b, count: 1, parts: [MaxParts]valueID{b.recordLoad(b.newAccess(opBroadcast, a), opStoreLane)}}
}

// Gather returns the entries at integer indices from a.
func (b *Builder) Gather(a Address, indices Value) Value {
	v := b.Materialize(indices)
	for i := range v.count {
		in := b.newAccess(opGather, a)
		in.args[0] = v.parts[i]
		v.parts[i] = b.appendInstruction(in)
	}
	return v
}

// ScatterAdd adds each of the first laneCount lanes of terms[i] to its own entry, i × stride lanes after a and moved
// by the lane's integer offset.
func (b *Builder) ScatterAdd(a Address, offsets Value, terms []Value, stride, laneCount int) {
	partCount := (laneCount + b.target.Lanes - 1) / b.target.Lanes
	termLength := partCount * b.target.Lanes
	base, saved := b.Broadcast(Address{buffer: slotBuffer, offset: int(a.index)}), b.Temporary(len(terms)*termLength)
	indices := b.storeByteOffsets(offsets.ShiftLeft(3).AddInt(base), partCount)
	for i, term := range terms {
		b.Store(saved.Plus(i*termLength), term, partCount)
	}
	for lane := range laneCount {
		for i := range terms {
			entry := Address{a.buffer, indices.first + slot(lane), a.offset + i*stride + lane}
			b.StoreUniform(entry, b.Broadcast(entry).Add(b.Broadcast(saved.Plus(i*termLength+lane))))
		}
	}
}

// Store writes partCount consecutive vectors.
func (b *Builder) Store(a Address, v Value, partCount int) {
	v = b.Materialize(v)
	for i := range partCount {
		b.recordStore(b.newAccess(opStore, a.Plus(i*b.target.Lanes)), v.getPart(i))
	}
}

// StoreUniform writes one entry, from a value whose lanes are all equal.
func (b *Builder) StoreUniform(a Address, v Value) {
	b.recordStore(b.newAccess(opStoreLane, a), b.Materialize(v).parts[0])
}

func (b *Builder) newAccess(op opcode, a Address) instruction {
	const maxOffset = 1 << 26                 // leaves a 32-bit displacement room for the position in the frame
	if a.offset < 0 || a.offset > maxOffset { // the encoders take no negative displacement
		a.index, a.offset = b.getIndexSlot(a.index, b.getIntegerSlot(a.offset), b.getIntegerSlot(laneBytes)), 0
	}
	return instruction{op: op, operands: [4]int32{a.buffer, a.index, int32(a.offset)}}
}

func (b *Builder) recordStore(in instruction, value valueID) {
	in.args[0], in.operands[3] = value, b.lastStore[in.buffer()]
	b.lastStore[in.buffer()] = b.appendInstruction(in)
}

// recordLoad returns the value that a store of the same block wrote at the address, or else appends the load.
func (b *Builder) recordLoad(load instruction, matchingStore opcode) valueID {
	const maxSearchLength = 256 // keeps the time linear in a long block
	end := func(in *instruction) int32 {
		if in.op == opLoad || in.op == opStore {
			return in.offset() + int32(b.target.Lanes)
		}
		return in.offset() + 1
	}
	for id, n := b.lastStore[load.buffer()], 0; id > b.blockStart && n < maxSearchLength; n++ {
		store := &b.instructions[id]
		if store.op == matchingStore && store.index() == load.index() && store.offset() == load.offset() {
			return store.args[0]
		}
		if store.index() != load.index() || store.offset() < end(&load) && load.offset() < end(store) {
			break
		}
		id = store.previousStore()
	}
	return b.appendInstruction(load)
}
