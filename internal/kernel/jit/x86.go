package jit

import "encoding/binary"

// An x86Encoder writes AVX2 code with VEX prefixes, or AVX-512 code with EVEX prefixes.
type x86Encoder struct {
	code     []byte
	isAVX512 bool
}

const (
	rax register = 0 // scratch
	rdi register = 7 // the frame
	k1  register = 1 // the only mask register in use
)

// Opcode maps and mandatory prefixes, as VEX and EVEX number them.
const (
	map0F, map0F38, map0F3A      = 1, 2, 3
	prefix66, prefixF3, prefixF2 = 1, 2, 3
)

// A vectorOpcode identifies a vector instruction. EVEX.W is set for all of these.
type vectorOpcode struct {
	opcodeMap, prefix, opcode byte
	vexW                      bool
}

var x86Opcodes = [...]vectorOpcode{
	opAdd: {map0F, prefix66, 0x58, false}, opSub: {map0F, prefix66, 0x5c, false},
	opMul: {map0F, prefix66, 0x59, false}, opDiv: {map0F, prefix66, 0x5e, false},
	opMin: {map0F, prefix66, 0x5d, false}, opMax: {map0F, prefix66, 0x5f, false},
	opSqrt: {map0F, prefix66, 0x51, false}, opFloor: {map0F3A, prefix66, 0x09, false},
	opAnd: {map0F, prefix66, 0x54, false}, opOr: {map0F, prefix66, 0x56, false}, opXor: {map0F, prefix66, 0x57, false},
	opAddInt: {map0F, prefix66, 0xd4, false}, opMulLow32: {map0F, prefix66, 0xf4, false}, opMulInt: {map0F38, prefix66, 0x40, true},
	opShiftLeft: {map0F, prefix66, 0x73, false}, opShiftRight: {map0F, prefix66, 0x73, false},
	opGather: {map0F38, prefix66, 0x93, true},
	opLoad:   {map0F, prefix66, 0x10, false}, opBroadcast: {map0F38, prefix66, 0x19, false},
	opStore: {map0F, prefix66, 0x11, false}, opStoreLane: {map0F, prefixF2, 0x11, false},
}

var (
	vfmadd132pd = vectorOpcode{map0F38, prefix66, 0x98, true}
	vfmadd213pd = vectorOpcode{map0F38, prefix66, 0xa8, true}
	vfmadd231pd = vectorOpcode{map0F38, prefix66, 0xb8, true}
	vcmppd      = vectorOpcode{map0F, prefix66, 0xc2, false}
	vblendvpd   = vectorOpcode{map0F3A, prefix66, 0x4b, false}
	vpternlogq  = vectorOpcode{map0F3A, prefix66, 0x25, true}
	vpmovm2q    = vectorOpcode{map0F38, prefixF3, 0x38, true}
	vpermilpd   = vectorOpcode{map0F3A, prefix66, 0x05, false}
	vperm2f128  = vectorOpcode{map0F3A, prefix66, 0x06, false}
	vshuff64x2  = vectorOpcode{map0F3A, prefix66, 0x23, true}
	vpcmpeqd    = vectorOpcode{map0F, prefix66, 0x76, false}
	vtestpd     = vectorOpcode{map0F38, prefix66, 0x0f, false}
	vptestmq    = vectorOpcode{map0F38, prefix66, 0x27, true}
)

// comparisonPredicates holds the immediates of vcmppd. None signals on NaN.
var comparisonPredicates = [...]byte{opLess: 0x11, opLessEqual: 0x12, opEqual: 0x00, opNotEqual: 0x04}

// describeRegisters leaves out rsp, rbp and r14, which Go needs, and r12, whose encoding as a base differs.
// AVX2 keeps its last vector register for the mask of a gather.
func (e *x86Encoder) describeRegisters() (vectorCount int, frame register, pointers []register) {
	if vectorCount = gatherMask; e.isAVX512 {
		vectorCount = 32
	}
	return vectorCount, rdi, []register{1, 2, 3, 6, 8, 9, 10, 11, 13, 15}
}

const gatherMask = 15

func (e *x86Encoder) canFold(op opcode, arg int) bool {
	switch op {
	case opMulAdd, opAdd, opMul, opAnd, opOr, opXor, opAddInt, opMulLow32, opMulInt, opEqual, opNotEqual:
		return true
	case opSub, opDiv, opMin, opMax, opLess, opLessEqual, opBlend:
		return arg == 1
	}
	return false
}

func (e *x86Encoder) canOverwrite(op opcode, arg int) bool {
	return op != opGather && (op != opBlend || !e.isAVX512 || arg == 2)
}

func (e *x86Encoder) encodeOp(op opcode, immediate int, dst register, args [3]register, memory memoryOperand) {
	a, b, c := args[0], args[1], args[2]
	if a == noRegister { // the operation is commutative
		a, b = b, a
	}
	switch op {
	case opMulAdd:
		e.encodeMulAdd(dst, a, b, c, memory)
	case opSqrt:
		e.encodeVector(x86Opcodes[op], dst, 0, a, memory)
	case opFloor:
		e.encodeVector(x86Opcodes[op], dst, 0, a, memory, 0x09) // down, with no exception
	case opLess, opLessEqual, opEqual, opNotEqual:
		if !e.isAVX512 {
			e.encodeVector(vcmppd, dst, a, b, memory, comparisonPredicates[op])
			return
		}
		e.encodeVector(vcmppd, k1, a, b, memory, comparisonPredicates[op])
		e.encodeVector(vpmovm2q, dst, 0, k1, memory)
	case opBlend:
		if !e.isAVX512 {
			e.encodeVector(vblendvpd, dst, c, b, memory, byte(a)<<4)
			return
		}
		e.encodeMove(dst, c, memory)
		e.encodeVector(vpternlogq, dst, a, b, memory, 0xb8) // the second operand selects the third, or else the first
	case opShiftLeft:
		e.encodeVector(x86Opcodes[op], 6, dst, a, memory, byte(immediate))
	case opShiftRight:
		e.encodeVector(x86Opcodes[op], 2, dst, a, memory, byte(immediate))
	case opSwapLanes:
		e.encodeSwapLanes(immediate, dst, a)
	case opGather:
		e.encodeGather(dst, a, memory)
	default:
		e.encodeVector(x86Opcodes[op], dst, a, b, memory)
	}
}

// encodeMulAdd selects the form that overwrites dst. b or c may be in memory.
func (e *x86Encoder) encodeMulAdd(dst, a, b, c register, memory memoryOperand) {
	if dst == b {
		a, b = b, a
	}
	switch {
	case dst == a && c == noRegister:
		e.encodeVector(vfmadd213pd, dst, b, c, memory)
	case dst == a:
		e.encodeVector(vfmadd132pd, dst, c, b, memory)
	default:
		e.encodeMove(dst, c, memory)
		e.encodeVector(vfmadd231pd, dst, a, b, memory)
	}
}

func (e *x86Encoder) encodeMove(dst, source register, memory memoryOperand) {
	if dst != source {
		e.encodeVector(x86Opcodes[opLoad], dst, 0, source, memory)
	}
}

func (e *x86Encoder) encodeSwapLanes(distance int, dst, a register) {
	switch {
	case distance == 1:
		e.encodeVector(vpermilpd, dst, 0, a, memoryOperand{}, 0x55)
	case !e.isAVX512:
		e.encodeVector(vperm2f128, dst, a, a, memoryOperand{}, 0x01)
	case distance == 2:
		e.encodeVector(vshuff64x2, dst, a, a, memoryOperand{}, 0xb1)
	default:
		e.encodeVector(vshuff64x2, dst, a, a, memoryOperand{}, 0x4e)
	}
}

// encodeGather first clears dst, which the instruction would otherwise wait for, and fills the mask.
func (e *x86Encoder) encodeGather(dst, indices register, memory memoryOperand) {
	e.encodeVector(x86Opcodes[opXor], dst, dst, dst, memory)
	if e.isAVX512 {
		e.code = append(e.code, 0xc5, 0xfd, 0x46, 0xc8) // kxnorb k1, k0, k0
		e.encodeEVEX(x86Opcodes[opGather], dst, indices&16, indices>>3&1, memory.base>>3, k1)
	} else {
		e.encodeVector(vpcmpeqd, gatherMask, gatherMask, gatherMask, memory)
		e.encodeVEX(x86Opcodes[opGather], dst, gatherMask, indices>>3, memory.base>>3)
	}
	const hasIndexAndDisplacement, scale8 = 0x84, 0xc0
	e.code = append(e.code, hasIndexAndDisplacement|byte(dst&7)<<3, scale8|byte(indices&7)<<3|byte(memory.base&7))
	e.code = binary.LittleEndian.AppendUint32(e.code, uint32(memory.displacement))
}

func (e *x86Encoder) encodeAccess(op opcode, vector register, memory memoryOperand) {
	e.encodeVector(x86Opcodes[op], vector, 0, noRegister, memory)
}

// encodeVector writes an instruction with the fields reg, vvvv and r/m. rm is noRegister for memory.
func (e *x86Encoder) encodeVector(op vectorOpcode, reg, vvvv, rm register, memory memoryOperand, immediate ...byte) {
	x, b, displacementScale := rm>>4, rm>>3&1, int32(1)
	if rm == noRegister {
		x, b = 0, memory.base>>3
	}
	if e.isAVX512 {
		// A short displacement counts in operands.
		if displacementScale = 64; op == x86Opcodes[opBroadcast] || op == x86Opcodes[opStoreLane] {
			displacementScale = laneBytes
		}
		e.encodeEVEX(op, reg, vvvv, x, b, 0)
	} else {
		e.encodeVEX(op, reg, vvvv, x, b)
	}
	if rm == noRegister {
		e.encodeMemory(reg, memory, displacementScale)
	} else {
		e.code = append(e.code, 0xc0|byte(reg&7)<<3|byte(rm&7))
	}
	e.code = append(e.code, immediate...)
}

// encodeVEX writes the prefix and the opcode. x and b extend the index and the base.
func (e *x86Encoder) encodeVEX(op vectorOpcode, reg, vvvv, x, b register) {
	last := byte(^vvvv&15)<<3 | op.prefix
	if op != x86Opcodes[opStoreLane] {
		last |= 1 << 2 // 256 bits
	}
	if x == 0 && b == 0 && !op.vexW && op.opcodeMap == map0F {
		e.code = append(e.code, 0xc5, byte(^reg>>3&1)<<7|last, op.opcode)
		return
	}
	if op.vexW {
		last |= 1 << 7
	}
	e.code = append(e.code, 0xc4, byte(^reg>>3&1)<<7|byte(^x&1)<<6|byte(^b&1)<<5|op.opcodeMap, last, op.opcode)
}

func (e *x86Encoder) encodeEVEX(op vectorOpcode, reg, vvvv, x, b, mask register) {
	last := byte(^vvvv>>4&1)<<3 | byte(mask)
	if op != x86Opcodes[opStoreLane] {
		last |= 2 << 5 // 512 bits
	}
	e.code = append(e.code, 0x62, byte(^reg>>3&1)<<7|byte(^x&1)<<6|byte(^b&1)<<5|byte(^reg>>4&1)<<4|op.opcodeMap,
		0x84|byte(^vvvv&15)<<3|op.prefix, last, op.opcode)
}

func (e *x86Encoder) encodeMemory(reg register, memory memoryOperand, displacementScale int32) {
	fields := byte(reg&7)<<3 | byte(memory.base&7)
	if short := memory.displacement / displacementScale; short < 128 && short*displacementScale == memory.displacement {
		e.code = append(e.code, 0x40|fields, byte(short))
	} else {
		e.code = binary.LittleEndian.AppendUint32(append(e.code, 0x80|fields), uint32(memory.displacement))
	}
}

// The opcodes of the scalar instructions between a register and memory.
const x86Load, x86Store, x86Add, x86Compare = 0x8b, 0x89, 0x03, 0x3b

func (e *x86Encoder) encodeScalar(reg register, s slot, opcode ...byte) {
	e.code = append(append(e.code, 0x48|byte(reg>>3)<<2), opcode...)
	e.encodeMemory(reg, memoryOperand{rdi, s * laneBytes}, 1)
}

func (e *x86Encoder) encodePointer(dst register, pointer, index slot) {
	if e.encodeScalar(dst, pointer, x86Load); index != zeroSlot {
		e.encodeScalar(dst, index, x86Add)
	}
}

func (e *x86Encoder) encodeIndex(dst, base, counter, stride slot) {
	e.encodeScalar(rax, counter, x86Load)
	e.encodeScalar(rax, stride, 0x0f, 0xaf) // imul
	if base != zeroSlot {
		e.encodeScalar(rax, base, x86Add)
	}
	e.encodeScalar(rax, dst, x86Store)
}

func (e *x86Encoder) encodeBeginLoop(counter, first slot) (label int) {
	e.encodeScalar(rax, first, x86Load)
	e.encodeScalar(rax, counter, x86Store)
	return len(e.code)
}

func (e *x86Encoder) encodeEndLoop(counter, end slot, label int, mask register) {
	if mask != noRegister {
		if e.isAVX512 {
			e.encodeVector(vptestmq, k1, mask, mask, memoryOperand{})
			e.code = append(e.code, 0xc5, 0xf9, 0x98, 0xc9) // kortestb k1, k1
		} else {
			e.encodeVector(vtestpd, mask, 0, mask, memoryOperand{})
		}
		e.code = append(e.code, 0x74, 0) // jz past the rest
		defer func(start int) { e.code[start-1] = byte(len(e.code) - start) }(len(e.code))
	}
	e.encodeScalar(rax, counter, x86Load)
	e.code = append(e.code, 0x48, 0xff, 0xc0) // inc rax
	e.encodeScalar(rax, counter, x86Store)
	e.encodeScalar(rax, end, x86Compare)
	e.code = append(e.code, 0x0f, 0x8c) // jl
	e.code = binary.LittleEndian.AppendUint32(e.code, uint32(label-len(e.code)-4))
}

func (e *x86Encoder) finish() []byte { return append(e.code, 0xc3) }
