package main

import (
	"math/bits"
	"unsafe"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorBytes = 32
	isEqual     = 0 // the predicate of a comparison of floats
)

// emitScan is Table.findGreedyChoice for player i, whose greedy choice has the value best. Its labels start with prefix.
func (k *kernel) emitScan(prefix string, i int, best reg.VecVirtual) {
	greedyField, rowBytes := k.addressSummaryField(i, unsafe.Offsetof(summary.Greedy)), k.addressPlayerField(i, unsafe.Offsetof(player.ValueRowBytes))
	values := k.emitRowAddress(i)
	asm.VMOVSD(best, addressElement(values, loadInteger(greedyField), wordBytes))
	top, second := k.emitTopTwo(prefix+"Maximum", values, rowBytes)
	asm.VMOVSD(top.AsX(), k.addressSummaryField(i, unsafe.Offsetof(summary.Best)))
	asm.VMOVSD(second.AsX(), k.addressSummaryField(i, unsafe.Offsetof(summary.Bound)))

	// The vectors are searched from the last, so that the first match remains.
	offset, greedy, match, isTop := loadInteger(rowBytes), asm.GP64(), asm.GP64(), asm.YMM()
	asm.XORL(greedy.As32(), greedy.As32())
	asm.Label(prefix + "Search")
	asm.VCMPPD(operand.U8(isEqual), addressElement(values, offset, 1).Offset(-vectorBytes), top, isTop)
	asm.VPMOVMSKB(isTop, match.As32())
	asm.TZCNTL(match.As32(), match.As32())
	asm.LEAQ(addressElement(match, offset, 1).Offset(-vectorBytes), match)
	asm.CMOVQCC(match, greedy)
	asm.SUBQ(operand.U8(vectorBytes), offset)
	asm.JNE(operand.LabelRef(prefix + "Search"))

	asm.SHRQ(operand.U8(bits.TrailingZeros(wordBytes)), greedy)
	lastChange := k.addressPlayerField(i, unsafe.Offsetof(player.LastChange))
	asm.MOVQ(lastChange, match)
	asm.CMPQ(greedy, greedyField)
	asm.CMOVQNE(k.row, match)
	asm.MOVQ(match, lastChange)
	asm.MOVQ(greedy, greedyField)
}

// emitTopTwo returns the highest and the second highest of the values, in every lane of a vector.
func (k *kernel) emitTopTwo(label string, values reg.Register, rowBytes operand.Mem) (top, second reg.VecVirtual) {
	top, second = asm.YMM(), asm.YMM()
	other, lower, offset := asm.YMM(), asm.YMM(), loadInteger(rowBytes)
	emitMerge := func() {
		asm.VMINPD(other, top, lower)
		asm.VMAXPD(other, top, top)
		asm.VMAXPD(lower, second, second)
	}
	asm.VMOVAPD(k.negativeInfinity, top)
	asm.VMOVAPD(k.negativeInfinity, second)
	asm.Label(label)
	asm.VMOVUPD(addressElement(values, offset, 1).Offset(-vectorBytes), other)
	emitMerge()
	asm.SUBQ(operand.U8(vectorBytes), offset)
	asm.JNE(operand.LabelRef(label))
	const swapHalves, swapNeighbours = 1, 0b0101
	for _, emitSwap := range []func(from, to reg.VecVirtual){
		func(from, to reg.VecVirtual) { asm.VPERM2F128(operand.U8(swapHalves), from, from, to) },
		func(from, to reg.VecVirtual) { asm.VPERMILPD(operand.U8(swapNeighbours), from, to) },
	} {
		emitSwap(second, other)
		asm.VMAXPD(other, second, second)
		emitSwap(top, other)
		emitMerge()
	}
	return top, second
}
