// Command gen writes the AVX2 and AVX-512 kernels of package vec, which declares them.
package main

import (
	"github.com/mmcloughlin/avo/attr"
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	asm.ConstraintExpr("!purego")
	defineTailMasks()
	avx2, avx512 := machine{name: "AVX2", bytes: 32, unroll: 2}, machine{name: "AVX512", bytes: 64, unroll: 2}
	for _, m := range []machine{avx2, avx512} {
		m.defineKernel("multiplyShort", emitShortProduct)
		m.defineKernel("multiplyLong", emitLongProduct)
		m.defineKernel("multiplyWide", emitWideProduct)
		m.defineKernel("sampleEpisodes", sampleEpisodes)
	}
	avx2.defineKernel("sweep", emitSweepKernel)
	avx2.defineDot()
	avx2.defineAddScaled()
	asm.Generate()
}

// defineKernel writes a function that takes a pointer to a struct, and runs body with denormal numbers flushed to zero.
func (m machine) defineKernel(name string, body func(m machine, arguments reg.Register)) {
	const denormalsAreZero = 0x8040
	asm.TEXT(name+m.name, attr.NOSPLIT, "func(arguments *struct{})")
	saved, flushing, status := asm.AllocLocal(8), asm.AllocLocal(8), asm.GP32()
	asm.VSTMXCSR(saved)
	asm.MOVL(saved, status)
	asm.ORL(operand.U32(denormalsAreZero), status)
	asm.MOVL(status, flushing)
	asm.VLDMXCSR(flushing)
	body(m, asm.Load(asm.Param("arguments"), asm.GP64()))
	asm.VLDMXCSR(saved)
	asm.VZEROUPPER()
	asm.RET()
}

func structField(owner reg.Register, offset uintptr) operand.Mem {
	return at(owner).Offset(int(offset))
}

func at(base reg.Register) operand.Mem { return operand.Mem{Base: base} }

func load(source operand.Op) reg.Register {
	r := asm.GP64()
	asm.MOVQ(source, r)
	return r
}

func newZeroRegister() reg.Register {
	r := asm.GP64()
	asm.XORL(r.As32(), r.As32())
	return r
}

// emitLoopEnd adds step to the counter, and jumps back to the label while it is below the limit.
func emitLoopEnd(label string, counter reg.Register, step int, limit operand.Op) {
	asm.ADDQ(operand.U32(step), counter)
	asm.CMPQ(counter, limit)
	asm.JL(operand.LabelRef(label))
}

// jumpToNextRow jumps back to the label "row" until the counter reaches zero.
func jumpToNextRow(remaining reg.Register) {
	asm.DECQ(remaining)
	asm.JG(operand.LabelRef("row"))
}
