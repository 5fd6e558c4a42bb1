package jit

import "encoding/binary"

// A neonEncoder writes AArch64 code, with vectors of two lanes.
type neonEncoder struct{ code []byte }

const (
	neonFrame register = 0
	// Scratch registers: three general ones, one for a long displacement, and two vectors.
	x14, x15, x16, x17 register = 14, 15, 16, 17
	v30, v31           register = 30, 31
)

// Instructions, with their register fields zero.
const (
	fmla    = 0x4e60cc00
	fmax    = 0x4e60f400
	fcmeq   = 0x4e60e400
	fcmge   = 0x6e60e400
	fcmgt   = 0x6ee0e400
	orr     = 0x4ea01c00
	bsl     = 0x6e601c00
	bit     = 0x6ea01c00
	not     = 0x6e205800
	shl     = 0x4f005400
	ushr    = 0x6f000400
	xtn     = 0x0ea12800
	umull   = 0x2ea0c000
	ext8    = 0x6e004000
	dup     = 0x4e080400 // the first lane to both
	insHigh = 0x6e180400 // the first lane to the second
	umov    = 0x4e083c00 // with the lane in bit 20
	umaxv   = 0x6eb0a800
	fmovW   = 0x1e260000
	addX    = 0x8b000000
	addOne  = 0x91000400
	madd    = 0x9b000000
	cmpX    = 0xeb00001f
	movz    = 0xd2800000
	movk16  = 0xf2a00000
	cbzW    = 0x34000000
	bge     = 0x5400000a
	branch  = 0x14000000
	ret     = 0xd65f03c0

	ldrScaledIndex = 0xfc607800 // a lane, from a base plus eight times an index
)

var neonOpcodes = [...]uint32{
	opAdd: 0x4e60d400, opSub: 0x4ee0d400, opMul: 0x6e60dc00, opDiv: 0x6e60fc00, opSqrt: 0x6ee1f800, opFloor: 0x4e619800,
	opEqual: fcmeq, opAnd: 0x4e201c00, opOr: orr, opXor: 0x6e201c00, opAddInt: 0x4ee08400,
}

// A transfer is a load or a store in its two forms: with a scaled immediate, and with a register offset.
type transfer struct {
	withImmediate, withRegister uint32
	bytes                       int32
}

var (
	loadX, storeX = transfer{0xf9400000, 0xf8606800, 8}, transfer{0xf9000000, 0xf8206800, 8}
	neonTransfers = [...]transfer{
		opLoad: {0x3dc00000, 0x3ce06800, 16}, opStore: {0x3d800000, 0x3ca06800, 16},
		opBroadcast: {0xfd400000, 0xfc606800, 8}, opStoreLane: {0xfd000000, 0xfc206800, 8},
	}
)

func (e *neonEncoder) describeRegisters() (vectorCount int, frame register, pointers []register) {
	return int(v30), neonFrame, []register{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}
}

func (e *neonEncoder) canFold(opcode, int) bool { return false }

func (e *neonEncoder) canOverwrite(op opcode, arg int) bool {
	return op != opMulAdd && op != opBlend || arg == 2
}

// encode writes an instruction with the fields Rd, Rn and Rm.
func (e *neonEncoder) encode(word uint32, d, n, m register) {
	e.code = binary.LittleEndian.AppendUint32(e.code, word|uint32(d)|uint32(n)<<5|uint32(m)<<16)
}

func (e *neonEncoder) encodeOp(op opcode, immediate int, dst register, args [3]register, memory memoryOperand) {
	a, b, c := args[0], max(args[1], 0), args[2]
	switch op {
	case opMulAdd:
		e.encodeMove(dst, c)
		e.encode(fmla, dst, a, b)
	case opBlend:
		e.encodeMove(dst, c)
		e.encode(bit, dst, b, a)
	case opMin:
		e.encodeSelectGreater(dst, b, a, a, b)
	case opMax:
		e.encodeSelectGreater(dst, a, b, a, b)
	case opLess:
		e.encode(fcmgt, dst, b, a)
	case opLessEqual:
		e.encode(fcmge, dst, b, a)
	case opNotEqual:
		e.encode(fcmeq, dst, a, b)
		e.encode(not, dst, dst, 0)
	case opMulLow32:
		e.encode(xtn, v30, a, 0)
		e.encode(xtn, v31, b, 0)
		e.encode(umull, dst, v30, v31)
	case opShiftLeft:
		e.encode(shl|uint32(64+immediate)<<16, dst, a, 0)
	case opShiftRight:
		e.encode(ushr|uint32(128-immediate)<<16, dst, a, 0)
	case opSwapLanes:
		e.encode(ext8, dst, a, a)
	case opGather:
		e.encodeDisplacement(memory.displacement)
		e.encode(addX, x17, memory.base, x17)
		e.encode(umov, x15, a, 0)
		e.encode(umov|1<<20, x16, a, 0)
		e.encode(ldrScaledIndex, dst, x17, x15)
		e.encode(ldrScaledIndex, v31, x17, x16)
		e.encode(insHigh, dst, v31, 0)
	default:
		e.encode(neonOpcodes[op], dst, a, b)
	}
}

func (e *neonEncoder) encodeMove(dst, source register) {
	if dst != source {
		e.encode(orr, dst, source, source)
	}
}

// encodeSelectGreater sets dst to a where left > right, and to b elsewhere. The processor's own minimum and maximum
// treat NaN and signed zeros differently from the other targets.
func (e *neonEncoder) encodeSelectGreater(dst, left, right, a, b register) {
	mask := dst
	if dst == a || dst == b {
		mask = v31
	}
	e.encode(fcmgt, mask, left, right)
	selected := mask
	if dst == b {
		selected = dst
		e.encode(bit, dst, a, mask)
	} else {
		e.encode(bsl, mask, a, b)
	}
	e.encode(fmax, dst, selected, selected) // a move that flushes a denormal number
}

// encodeDisplacement sets x17.
func (e *neonEncoder) encodeDisplacement(displacement int32) {
	if e.encode(movz|uint32(displacement&0xffff)<<5, x17, 0, 0); displacement>>16 != 0 {
		e.encode(movk16|uint32(displacement>>16)<<5, x17, 0, 0)
	}
}

func (e *neonEncoder) encodeTransfer(t transfer, r register, memory memoryOperand) {
	if scaled := memory.displacement / t.bytes; scaled < 1<<12 && scaled*t.bytes == memory.displacement {
		e.encode(t.withImmediate|uint32(scaled)<<10, r, memory.base, 0)
		return
	}
	e.encodeDisplacement(memory.displacement)
	e.encode(t.withRegister, r, memory.base, x17)
}

func (e *neonEncoder) encodeAccess(op opcode, vector register, memory memoryOperand) {
	if e.encodeTransfer(neonTransfers[op], vector, memory); op == opBroadcast {
		e.encode(dup, vector, vector, 0)
	}
}

func (e *neonEncoder) encodeSlotTransfer(t transfer, r register, s slot) {
	e.encodeTransfer(t, r, memoryOperand{neonFrame, s * laneBytes})
}

func (e *neonEncoder) encodePointer(dst register, pointer, index slot) {
	if e.encodeSlotTransfer(loadX, dst, pointer); index != zeroSlot {
		e.encodeSlotTransfer(loadX, x16, index)
		e.encode(addX, dst, dst, x16)
	}
}

func (e *neonEncoder) encodeIndex(dst, base, counter, stride slot) {
	e.encodeSlotTransfer(loadX, x14, base)
	e.encodeSlotTransfer(loadX, x15, counter)
	e.encodeSlotTransfer(loadX, x16, stride)
	e.encode(madd|uint32(x14)<<10, x14, x15, x16)
	e.encodeSlotTransfer(storeX, x14, dst)
}

func (e *neonEncoder) encodeBeginLoop(counter, first slot) (label int) {
	e.encodeSlotTransfer(loadX, x15, first)
	e.encodeSlotTransfer(storeX, x15, counter)
	return len(e.code)
}

func (e *neonEncoder) encodeEndLoop(counter, end slot, label int, mask register) {
	const wordBytes = 4
	if mask != noRegister {
		e.encode(umaxv, v31, mask, 0)
		e.encode(fmovW, x15, v31, 0)
		e.encode(cbzW, x15, 0, 0) // past the rest
		defer func(start int) {
			word := e.code[start:]
			binary.LittleEndian.PutUint32(word, binary.LittleEndian.Uint32(word)|uint32(len(word)/wordBytes)<<5)
		}(len(e.code) - wordBytes)
	}
	e.encodeSlotTransfer(loadX, x15, counter)
	e.encodeSlotTransfer(loadX, x16, end)
	e.encode(addOne, x15, x15, 0)
	e.encodeSlotTransfer(storeX, x15, counter)
	e.encode(cmpX, 0, x15, x16)
	e.encode(bge|2<<5, 0, 0, 0) // over the next, whose range is longer
	e.encode(branch|uint32((label-len(e.code))/wordBytes)&(1<<26-1), 0, 0, 0)
}

func (e *neonEncoder) finish() []byte {
	e.encode(ret, 0, 0, 0)
	return e.code
}
