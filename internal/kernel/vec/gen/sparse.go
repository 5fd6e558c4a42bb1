package main

import (
	"math"
	"slices"
	"unsafe"

	"github.com/mmcloughlin/avo/attr"
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/settle.git/internal/kernel/vec"
)

// tailMasks is ones and then zeros, so a window on it keeps a vector's first lanes.
var tailMasks operand.Mem

func defineTailMasks() {
	tailMasks = asm.GLOBL("tailMasks", attr.RODATA|attr.NOPTR)
	for lane, mask := range append(slices.Repeat([]operand.U64{math.MaxUint64}, vec.SparseUnroll), make([]operand.U64, vec.SparseUnroll)...) {
		asm.DATA(8*lane, mask)
	}
}

// emitSweepKernel follows [vec.Sweep.Run]. It loads numbers one by one, which is faster than a gather.
func emitSweepKernel(_ machine, owner reg.Register) {
	var s vec.Sweep
	of := func(offset uintptr) operand.Mem { return structField(owner, offset) }
	columns, entries, x := load(of(unsafe.Offsetof(s.Columns))), load(of(unsafe.Offsetof(s.Entries))), load(of(unsafe.Offsetof(s.X)))
	row, remaining, masks := load(of(unsafe.Offsetof(s.Row))), load(of(unsafe.Offsetof(s.Dst)).Offset(8)), asm.GP64()
	asm.LEAQ(tailMasks, masks)
	offset, last, sum := asm.GP64(), asm.GP64(), asm.YMM()
	products := func() operand.Op {
		all, upper := asm.YMM(), asm.XMM()
		for pair, half := range []operand.Op{all.AsX(), upper} {
			even, odd := asm.GP64(), asm.GP64()
			asm.MOVL(at(columns).Idx(offset, 4).Offset(8*pair), even.As32())
			asm.MOVL(at(columns).Idx(offset, 4).Offset(8*pair+4), odd.As32())
			asm.VMOVSD(at(x).Idx(even, 8), half)
			asm.VMOVHPD(at(x).Idx(odd, 8), half, half)
		}
		asm.VINSERTF128(operand.U8(1), upper, all, all)
		asm.VMULPD(at(entries).Idx(offset, 8), all, all)
		return all
	}

	asm.Label("row")
	first := at(load(of(unsafe.Offsetof(s.RowOffsets)))).Idx(row, 4)
	asm.MOVLQSX(first, offset)
	asm.MOVLQSX(first.Offset(4), last)
	asm.SUBQ(operand.U8(vec.SparseUnroll), last)
	asm.VXORPD(sum, sum, sum)
	asm.CMPQ(offset, last)
	asm.JGE(operand.LabelRef("tail"))
	asm.Label("group")
	asm.VADDPD(products(), sum, sum)
	emitLoopEnd("group", offset, vec.SparseUnroll, last)
	asm.Label("tail")
	tail, half := products(), asm.XMM()
	asm.SUBQ(last, offset)
	asm.VANDPD(at(masks).Idx(offset, 8), tail, tail)
	asm.VADDPD(tail, sum, sum)

	total := asm.XMM()
	asm.VEXTRACTF128(operand.U8(1), sum, half)
	asm.VADDPD(half, sum.AsX(), total)
	asm.VUNPCKHPD(total, total, half)
	asm.VADDSD(half, total, total)
	asm.VMULSD(of(unsafe.Offsetof(s.Scale)), total, total)
	asm.VADDSD(at(load(of(unsafe.Offsetof(s.Base)))).Idx(row, 8), total, total)
	asm.VMOVSD(total, at(load(of(unsafe.Offsetof(s.Dst)))).Idx(row, 8))
	asm.ADDQ(of(unsafe.Offsetof(s.Step)), row)
	jumpToNextRow(remaining)
}
