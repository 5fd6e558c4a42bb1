package main

import (
	"fmt"
	"unsafe"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/settle.git/internal/kernel/vec"
)

// productFields locates the fields of a [vec.Product], and some of them converted to bytes.
type productFields struct {
	dst, a, b, rows, columns                operand.Mem
	aStrideBytes, bStrideBytes, columnBytes operand.Mem
}

func locateProductFields(arguments reg.Register) productFields {
	var p vec.Product
	locate := func(offset uintptr) operand.Mem { return structField(arguments, offset) }
	toBytes := func(offset uintptr) operand.Mem {
		count, local := load(locate(offset)), asm.AllocLocal(8)
		asm.SHLQ(operand.U8(3), count)
		asm.MOVQ(count, local)
		return local
	}
	return productFields{
		locate(unsafe.Offsetof(p.Dst)), locate(unsafe.Offsetof(p.A)), locate(unsafe.Offsetof(p.B)), locate(unsafe.Offsetof(p.Rows)), locate(unsafe.Offsetof(p.Columns)),
		toBytes(unsafe.Offsetof(p.AStride)), toBytes(unsafe.Offsetof(p.BStride)), toBytes(unsafe.Offsetof(p.Columns)),
	}
}

// emitMultiplyAdd adds a × b to sum, in place.
func emitMultiplyAdd(sum, a, b value) {
	for copyIndex := range sum {
		asm.VFMADD231PD(b[copyIndex], a[copyIndex], sum[copyIndex])
	}
}

// emitShortProduct keeps the sums of up to a block of columns in registers.
func emitShortProduct(m machine, arguments reg.Register) {
	p := locateProductFields(arguments)
	m.unroll = 8 * vec.Block / m.bytes
	weight, row, remaining, sum := load(p.a), load(p.b), load(p.rows), m.newZeros()
	asm.Label("row")
	emitMultiplyAdd(sum, m.broadcastScalar(at(weight)), m.memoryOperands(at(row)))
	asm.ADDQ(operand.U8(8), weight)
	asm.ADDQ(p.bStrideBytes, row)
	jumpToNextRow(remaining)
	m.assign(m.memoryOperands(at(load(p.dst))), sum)
}

// emitLongProduct adds rowsPerPass rows at a time to sums in memory. It never reads a row whose weight is zero.
func emitLongProduct(m machine, arguments reg.Register) {
	p := locateProductFields(arguments)
	const rowsPerPass = 4
	m.unroll = 1
	weight, next, remaining, dst, position := load(p.a), load(p.b), load(p.rows), load(p.dst), newZeroRegister()
	asm.Label("clear")
	m.assign(m.memoryOperands(at(dst).Idx(position, 1)), m.constant(0))
	emitLoopEnd("clear", position, m.bytes, p.columnBytes)

	asm.Label("rows")
	var rows [rowsPerPass]reg.Register
	var weights [rowsPerPass]value
	for i := range rows {
		seek, found := fmt.Sprint("seek", i), fmt.Sprint("found", i)
		rows[i], weights[i] = load(p.b), m.newZeros() // which add nothing, if the rows have run out
		asm.Label(seek)
		asm.DECQ(remaining)
		asm.JL(operand.LabelRef(found))
		asm.MOVQ(next, rows[i])
		asm.ADDQ(p.bStrideBytes, next)
		asm.ADDQ(operand.U8(8), weight)
		asm.CMPQ(at(weight).Offset(-8), operand.U8(0))
		asm.JE(operand.LabelRef(seek))
		asm.VBROADCASTSD(at(weight).Offset(-8), weights[i][0])
		asm.Label(found)
	}
	column := newZeroRegister()
	asm.Label("columns")
	sum := m.copy(m.memoryOperands(at(dst).Idx(column, 1)))
	for i, row := range rows {
		emitMultiplyAdd(sum, weights[i], m.memoryOperands(at(row).Idx(column, 1)))
	}
	m.assign(m.memoryOperands(at(dst).Idx(column, 1)), sum)
	emitLoopEnd("columns", column, m.bytes, p.columnBytes)
	asm.CMPQ(remaining, operand.U8(0))
	asm.JG(operand.LabelRef("rows"))
}

// emitWideProduct is a product of two matrices. It keeps a tile of columns by lanes in registers.
func emitWideProduct(m machine, arguments reg.Register) {
	p := locateProductFields(arguments)
	sums := make([]value, m.bytes/8)
	columns, tile, dst, stride := load(p.columns), load(p.b), load(p.dst), load(p.aStrideBytes)
	asm.Label("tile")
	lane := newZeroRegister()
	asm.Label("lanes")
	for i := range sums {
		sums[i] = m.newZeros()
	}
	weight, row, remaining := load(p.a), load(tile), load(p.rows)
	asm.Label("row")
	weights := m.copy(m.memoryOperands(at(weight).Idx(lane, 1)))
	for i, sum := range sums {
		emitMultiplyAdd(sum, weights, m.broadcastScalar(at(row).Offset(8*i)))
	}
	asm.PREFETCHT1(at(row).Offset(64)) // for the next tile, since rows far apart defeat the hardware prefetcher
	asm.ADDQ(stride, weight)
	asm.ADDQ(p.bStrideBytes, row)
	jumpToNextRow(remaining)

	address := load(dst)
	for i, sum := range sums {
		asm.CMPQ(columns, operand.U8(i))
		asm.JLE(operand.LabelRef("stored"))
		m.assign(m.memoryOperands(at(address).Idx(lane, 1)), sum)
		asm.ADDQ(stride, address)
	}
	asm.Label("stored")
	emitLoopEnd("lanes", lane, m.unroll*m.bytes, p.aStrideBytes)
	asm.MOVQ(address, dst)
	asm.ADDQ(operand.U8(8*len(sums)), tile)
	asm.SUBQ(operand.U8(len(sums)), columns)
	asm.JG(operand.LabelRef("tile"))
}
