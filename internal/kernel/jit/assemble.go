package jit

import "math/bits"

// A register is the number of a vector register or of a general one.
type register int8

const noRegister register = -1

// A memoryOperand is a general register plus a displacement in bytes.
type memoryOperand struct {
	base         register
	displacement int32
}

// An encoder writes the machine code of one architecture.
type encoder interface {
	// describeRegisters returns the number of vector registers, the frame's general register, and those for pointers.
	describeRegisters() (vectorCount int, frame register, pointers []register)
	// canFold reports whether an argument may stay in memory. Only one does in an instruction.
	canFold(op opcode, arg int) bool
	// canOverwrite reports whether the result may take the register of an argument.
	canOverwrite(op opcode, arg int) bool

	// encodeOp takes noRegister for the argument that is in memory. A gather reads memory too.
	encodeOp(op opcode, immediate int, dst register, args [3]register, memory memoryOperand)
	encodeAccess(op opcode, vector register, memory memoryOperand)
	// encodePointer sets dst to the sum of two slots.
	encodePointer(dst register, pointer, index slot)
	encodeIndex(dst, base, counter, stride slot)
	encodeBeginLoop(counter, first slot) (label int)
	encodeEndLoop(counter, end slot, label int, mask register)
	// finish appends the return, and returns the code.
	finish() []byte
}

// An assembler allocates registers while it passes instructions to an encoder. When none is free, it evicts the
// value whose next use is farthest (Belady's rule).
type assembler struct {
	*program
	encoder encoder

	values    []valueState
	nextUses  [][3]valueID // by instruction and argument: the next instruction that reads the same value, or zero
	occupants []valueID    // by vector register
	free      uint64       // the set of unoccupied vector registers

	spillLength int // in lanes
	freeSpills  []int32

	frame            register
	pointerRegisters []register
	pointers         []cachedPointer // by entry of pointerRegisters
	clock            int
}

type valueState struct {
	nextUse      valueID
	register     register
	isRepeatable bool  // a load whose memory stays unchanged until its last use, so it is delayed and never spilled
	spillOffset  int32 // in bytes from the frame; zero if it is not spilled
}

type cachedPointer struct {
	pointer, index slot
	lastUsed       int // zero if the entry is empty
}

func assemble(p *program) (code []byte, spillLength int) {
	a := &assembler{program: p, encoder: p.target.newEncoder()}
	var vectorCount int
	vectorCount, a.frame, a.pointerRegisters = a.encoder.describeRegisters()
	a.occupants, a.free, a.pointers = make([]valueID, vectorCount), 1<<vectorCount-1, make([]cachedPointer, len(a.pointerRegisters))
	a.analyzeUses()
	var labels []int
	for i := range p.instructions {
		in, id := &p.instructions[i], valueID(i)
		switch s := &in.operands; {
		case in.op == opRemoved || a.values[id].isRepeatable:
		case in.op.isLoad():
			a.values[id].register = a.allocateRegister(id, 0)
			a.encoder.encodeAccess(in.op, a.values[id].register, a.locateAccess(in))
		case in.op.isStore():
			source := a.materialize(in.args[0], 0)
			a.encoder.encodeAccess(in.op, source, a.locateAccess(in))
			a.releaseArguments(id)
		case in.op == opIndex:
			a.encoder.encodeIndex(s[0], s[1], s[2], s[3])
		case in.op == opBeginLoop:
			labels = append(labels, a.encoder.encodeBeginLoop(s[0], s[1]))
			clear(a.pointers)
		case in.op == opEndLoop:
			mask := noRegister
			if in.args[0] != 0 {
				mask = a.materialize(in.args[0], 0)
				a.releaseArguments(id)
			}
			a.encoder.encodeEndLoop(s[0], s[1], labels[len(labels)-1], mask)
			labels = labels[:len(labels)-1]
		default:
			a.assembleOp(id)
		}
	}
	return a.encoder.finish(), a.spillLength
}

func (a *assembler) analyzeUses() {
	a.values, a.nextUses = make([]valueState, len(a.instructions)), make([][3]valueID, len(a.instructions))
	nextStores := make([]valueID, len(a.buffers))
	for i := len(a.instructions) - 1; i > 0; i-- {
		in := &a.instructions[i]
		a.values[i].register = noRegister
		if in.op.isStore() {
			nextStores[in.buffer()] = valueID(i)
		} else if in.op.isLoad() {
			a.values[i].isRepeatable = nextStores[in.buffer()] == 0 || a.lastUses[i] <= nextStores[in.buffer()]
		}
		for k, arg := range in.args {
			a.nextUses[i][k] = a.values[arg].nextUse
		}
		for _, arg := range in.args {
			a.values[arg].nextUse = valueID(i)
		}
	}
}

func (a *assembler) assembleOp(id valueID) {
	in := &a.instructions[id]
	args, folded := [3]register{noRegister, noRegister, noRegister}, a.chooseFoldedArgument(id)
	var pinned uint64
	for _, arg := range in.args {
		if r := a.values[arg].register; arg != 0 && r != noRegister {
			pinned |= 1 << r
		}
	}
	for k, arg := range in.args {
		if arg != 0 && k != folded {
			args[k] = a.materialize(arg, pinned)
			pinned |= 1 << args[k]
		}
	}
	dst := noRegister
	for k, r := range args {
		if r != noRegister && a.nextUses[id][k] == 0 && a.encoder.canOverwrite(in.op, k) {
			dst = r
		}
	}
	if dst == noRegister {
		dst = a.allocateRegister(id, pinned)
	}
	var memory memoryOperand
	if in.op == opGather {
		memory = a.locateAccess(in)
	} else if folded >= 0 {
		memory = a.locateValue(in.args[folded])
	}
	a.encoder.encodeOp(in.op, in.immediate(), dst, args, memory)
	a.releaseArguments(id)
	a.values[id].register, a.occupants[dst], a.free = dst, id, a.free&^(1<<dst)
}

// chooseFoldedArgument returns the argument to read from memory, or -1. One that is needed again is loaded
// instead, if a register is free.
func (a *assembler) chooseFoldedArgument(id valueID) int {
	in := &a.instructions[id]
	for k := len(in.args) - 1; k >= 0; k-- {
		arg := in.args[k]
		v := &a.values[arg]
		isInMemory := arg != 0 && v.register == noRegister && (!v.isRepeatable || a.instructions[arg].op == opLoad)
		isRepeated := arg == in.args[(k+1)%3] || arg == in.args[(k+2)%3]
		if isInMemory && !isRepeated && a.encoder.canFold(in.op, k) && (a.nextUses[id][k] == 0 || bits.OnesCount64(a.free) < 2) {
			return k
		}
	}
	return -1
}

// materialize returns the register of a value, and loads it if necessary.
func (a *assembler) materialize(id valueID, pinned uint64) register {
	v := &a.values[id]
	if v.register == noRegister {
		op := opLoad
		if v.isRepeatable {
			op = a.instructions[id].op
		}
		v.register = a.allocateRegister(id, pinned)
		a.encoder.encodeAccess(op, v.register, a.locateValue(id))
	}
	return v.register
}

// allocateRegister assigns a value a register outside the pinned set.
func (a *assembler) allocateRegister(id valueID, pinned uint64) register {
	if a.free == 0 {
		victim := valueID(0)
		for r, occupant := range a.occupants {
			if pinned>>r&1 == 0 && (victim == 0 || a.values[occupant].nextUse > a.values[victim].nextUse) {
				victim = occupant
			}
		}
		a.evict(&a.values[victim])
	}
	r := register(bits.TrailingZeros64(a.free))
	a.occupants[r], a.free = id, a.free&^(1<<r)
	return r
}

func (a *assembler) evict(v *valueState) {
	if !v.isRepeatable && v.spillOffset == 0 {
		if n := len(a.freeSpills); n > 0 {
			v.spillOffset, a.freeSpills = a.freeSpills[n-1], a.freeSpills[:n-1]
		} else {
			v.spillOffset = int32((a.layout.length + a.spillLength) * laneBytes)
			a.spillLength += a.target.Lanes
		}
		a.encoder.encodeAccess(opStore, v.register, memoryOperand{a.frame, v.spillOffset})
	}
	v.register, a.free = noRegister, a.free|1<<v.register
}

// releaseArguments frees the registers and spills of the arguments that an instruction was the last to read.
func (a *assembler) releaseArguments(id valueID) {
	for k, arg := range a.instructions[id].args {
		v := &a.values[arg]
		if v.nextUse = a.nextUses[id][k]; arg == 0 || v.nextUse != 0 {
			continue
		}
		if v.register != noRegister {
			a.free |= 1 << v.register
		}
		if v.spillOffset != 0 {
			a.freeSpills = append(a.freeSpills, v.spillOffset)
		}
		v.register, v.spillOffset = noRegister, 0
	}
}

// locateValue returns the memory of a value that is in no register.
func (a *assembler) locateValue(id valueID) memoryOperand {
	if a.values[id].isRepeatable {
		return a.locateAccess(&a.instructions[id])
	}
	return memoryOperand{a.frame, a.values[id].spillOffset}
}

// locateAccess returns the memory of a load or a store. The least recently used pointer gives up its register.
func (a *assembler) locateAccess(in *instruction) memoryOperand {
	pointer, displacement := a.buffers[in.buffer()].pointer, (a.layout.offsets[in.buffer()]+in.offset())*laneBytes
	if pointer == frameSlot && in.index() == zeroSlot {
		return memoryOperand{a.frame, displacement}
	}
	a.clock++
	oldest := 0
	for i := range a.pointers {
		cached := &a.pointers[i]
		if cached.pointer == pointer && cached.index == in.index() {
			cached.lastUsed = a.clock
			return memoryOperand{a.pointerRegisters[i], displacement}
		}
		if cached.lastUsed < a.pointers[oldest].lastUsed {
			oldest = i
		}
	}
	a.pointers[oldest] = cachedPointer{pointer, in.index(), a.clock}
	a.encoder.encodePointer(a.pointerRegisters[oldest], pointer, in.index())
	return memoryOperand{a.pointerRegisters[oldest], displacement}
}
