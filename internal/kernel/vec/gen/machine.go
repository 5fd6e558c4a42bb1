package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A machine emits vector code for one instruction set, so that each kernel is described once.
type machine struct {
	name   string
	bytes  int // in a vector register
	unroll int // vectors processed in parallel, to hide latency
}

// A value is a register or a memory operand for each unrolled copy.
type value []operand.Op

// A mask holds the result of a comparison.
type mask []operand.Op

func (m machine) isAVX512() bool { return m.bytes == 64 }

func (m machine) newRegister() operand.Op {
	if m.isAVX512() {
		return asm.ZMM()
	}
	return asm.YMM()
}

// emit makes a new register for each unrolled copy, and calls f to fill it.
func (m machine) emit(f func(copyIndex int, dst operand.Op)) value {
	v := make(value, m.unroll)
	for copyIndex := range v {
		v[copyIndex] = m.newRegister()
		f(copyIndex, v[copyIndex])
	}
	return v
}

func (m machine) memoryOperands(at operand.Mem) value {
	v := make(value, m.unroll)
	for copyIndex := range v {
		v[copyIndex] = at.Offset(copyIndex * m.bytes)
	}
	return v
}

// copy returns a in new registers.
func (m machine) copy(a value) value {
	return m.emit(func(copyIndex int, dst operand.Op) { asm.VMOVUPD(a[copyIndex], dst) })
}

// toRegisters returns a in registers, for the operands that cannot be memory.
func (m machine) toRegisters(a value) value {
	if operand.IsMem(a[0]) {
		return m.copy(a)
	}
	return a
}

func (m machine) assign(dst, a value) {
	for copyIndex, source := range m.toRegisters(a) {
		asm.VMOVUPD(source, dst[copyIndex])
	}
}

var constants = map[float64]operand.Mem{}

// constant returns x in every lane.
func (m machine) constant(x float64) value {
	at, isKnown := constants[x]
	if !isKnown {
		at = asm.GLOBL(fmt.Sprintf("c%016x", math.Float64bits(x)), attr.RODATA|attr.NOPTR)
		for lane := range 4 {
			asm.DATA(8*lane, operand.U64(math.Float64bits(x)))
		}
		constants[x] = at
	}
	if m.isAVX512() {
		return m.broadcastScalar(at)
	}
	return slices.Repeat(value{at}, m.unroll)
}

const twoTo52 = 0x1p52

// broadcastScalar returns the number at from in every lane, in one register for all unrolled copies.
func (m machine) broadcastScalar(from operand.Mem) value {
	r := m.newRegister()
	asm.VBROADCASTSD(from, r)
	return slices.Repeat(value{r}, m.unroll)
}

func (m machine) newZeros() value { return m.copy(m.constant(0)) }

// toInteger converts integral floats to integers.
func (m machine) toInteger(a value) value {
	return m.xor(m.add(a, m.constant(twoTo52)), m.constant(twoTo52))
}

type instruction = func(...operand.Op)

func (m machine) emitBinary(op instruction, a, b value) value {
	a = m.toRegisters(a)
	return m.emit(func(copyIndex int, dst operand.Op) { op(b[copyIndex], a[copyIndex], dst) })
}

func (m machine) add(a, b value) value { return m.emitBinary(asm.VADDPD, a, b) }
func (m machine) sub(a, b value) value { return m.emitBinary(asm.VSUBPD, a, b) }
func (m machine) mul(a, b value) value { return m.emitBinary(asm.VMULPD, a, b) }
func (m machine) or(a, b value) value  { return m.emitBinary(asm.VORPD, a, b) }
func (m machine) xor(a, b value) value { return m.emitBinary(asm.VXORPD, a, b) }

// min and max return b if either is NaN.
func (m machine) min(a, b value) value { return m.emitBinary(asm.VMINPD, a, b) }
func (m machine) max(a, b value) value { return m.emitBinary(asm.VMAXPD, a, b) }

func (m machine) mulAdd(a, b, c value) value {
	sum, a := m.copy(c), m.toRegisters(a)
	for copyIndex := range sum {
		asm.VFMADD231PD(b[copyIndex], a[copyIndex], sum[copyIndex])
	}
	return sum
}

func (m machine) floor(a value) value {
	const down = operand.U8(9) // towards minus infinity, raising no exception
	return m.emit(func(copyIndex int, dst operand.Op) {
		if m.isAVX512() {
			asm.VRNDSCALEPD(down, a[copyIndex], dst)
		} else {
			asm.VROUNDPD(down, a[copyIndex], dst)
		}
	})
}

func (m machine) shiftRight(a value, bitCount uint8) value {
	a = m.toRegisters(a)
	return m.emit(func(copyIndex int, dst operand.Op) { asm.VPSRLQ(operand.U8(bitCount), a[copyIndex], dst) })
}

// Predicates of VCMPPD. Neither holds for NaN.
const (
	equal     = 0x00
	lessEqual = 0x12
)

func (m machine) newMaskRegister() operand.Op {
	if m.isAVX512() {
		return asm.K()
	}
	return asm.YMM()
}

func (m machine) compare(a value, predicate uint8, b value) mask {
	a, result := m.toRegisters(a), make(mask, m.unroll)
	for copyIndex := range result {
		result[copyIndex] = m.newMaskRegister()
		asm.VCMPPD(operand.U8(predicate), b[copyIndex], a[copyIndex], result[copyIndex])
	}
	return result
}

func (m machine) blend(where mask, a, otherwise value) value {
	chosen := m.copy(otherwise)
	for copyIndex, dst := range chosen {
		if m.isAVX512() {
			asm.VMOVUPD(a[copyIndex], where[copyIndex], dst)
		} else {
			asm.VBLENDVPD(where[copyIndex], a[copyIndex], dst, dst)
		}
	}
	return chosen
}

// maskToFloat turns a mask into ones and zeros.
func (m machine) maskToFloat(where mask) value {
	one := m.constant(1)
	if !m.isAVX512() {
		return m.emitBinary(asm.VANDPD, value(where), one)
	}
	return m.emit(func(copyIndex int, dst operand.Op) { asm.VMOVUPD_Z(one[copyIndex], where[copyIndex], dst) })
}

func lowXMM(register operand.Op) operand.Op { return register.(reg.VecVirtual).AsX() }
