package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/settle.git/internal/kernel/vec"
)

// A slicePair walks two slices, the first of which gives the length.
type slicePair struct{ first, second, remaining reg.Register }

func loadSlicePair(first, second string) slicePair {
	return slicePair{asm.Load(asm.Param(first).Base(), asm.GP64()), asm.Load(asm.Param(second).Base(), asm.GP64()), asm.Load(asm.Param(first).Len(), asm.GP64())}
}

// emitLoop repeats body while step entries remain.
func (p slicePair) emitLoop(step int, body func(first, second operand.Mem)) {
	start, end := fmt.Sprint("start", step), fmt.Sprint("end", step)
	asm.CMPQ(p.remaining, operand.U8(step))
	asm.JL(operand.LabelRef(end))
	asm.Label(start)
	body(at(p.first), at(p.second))
	asm.ADDQ(operand.U32(8*step), p.first)
	asm.ADDQ(operand.U32(8*step), p.second)
	asm.SUBQ(operand.U8(step), p.remaining)
	asm.CMPQ(p.remaining, operand.U8(step))
	asm.JGE(operand.LabelRef(start))
	asm.Label(end)
}

// emitVectorLoops processes whole blocks, and then single vectors.
func (p slicePair) emitVectorLoops(m machine, body func(m machine, first, second value)) {
	for _, step := range []int{vec.Block, vec.DotLanes} {
		m.unroll = step / vec.DotLanes
		p.emitLoop(step, func(first, second operand.Mem) { body(m, m.memoryOperands(first), m.memoryOperands(second)) })
	}
}

// defineDot follows the order of vec's computePlainDot.
func (m machine) defineDot() {
	asm.TEXT("dot"+m.name, attr.NOSPLIT, "func(a, b []float64) float64")
	m.unroll = vec.Block / vec.DotLanes
	p, sums := loadSlicePair("a", "b"), m.newZeros()
	p.emitVectorLoops(m, func(m machine, a, b value) { emitMultiplyAdd(sums[:m.unroll], m.copy(a), b) })
	for m.unroll /= 2; m.unroll > 0; m.unroll /= 2 {
		sums = m.add(sums[:m.unroll], sums[m.unroll:])
	}
	total, other := asm.XMM(), asm.XMM()
	asm.VEXTRACTF128(operand.U8(1), sums[0], other)
	asm.VADDPD(other, lowXMM(sums[0]), total)
	asm.VUNPCKHPD(total, total, other)
	asm.VADDSD(other, total, total)
	p.emitLoop(1, func(a, b operand.Mem) {
		asm.VMOVSD(a, other)
		asm.VFMADD231SD(b, other, total)
	})
	asm.VZEROUPPER()
	asm.Store(total, asm.ReturnIndex(0))
	asm.RET()
}

func (m machine) defineAddScaled() {
	asm.TEXT("addScaled"+m.name, attr.NOSPLIT, "func(dst []float64, factor float64, x []float64)")
	p, factor, factors := loadSlicePair("dst", "x"), asm.Load(asm.Param("factor"), asm.XMM()), m.newRegister()
	asm.VBROADCASTSD(factor, factors)
	p.emitVectorLoops(m, func(m machine, dst, x value) {
		sums := m.copy(dst)
		for copyIndex, sum := range sums {
			asm.VFMADD231PD(x[copyIndex], factors, sum)
		}
		m.assign(dst, sums)
	})
	p.emitLoop(1, func(dst, x operand.Mem) {
		sum := asm.XMM()
		asm.VMOVSD(dst, sum)
		asm.VFMADD231SD(x, factor, sum)
		asm.VMOVSD(sum, dst)
	})
	asm.VZEROUPPER()
	asm.RET()
}
