package jit

import (
	"math"
	"sync"
	"unsafe"
)

var registerPool = sync.Pool{New: func() any { return new([]uint64) }}

// interpret runs the kernel in Go, and checks the bounds of every access.
func (k *Kernel) interpret() {
	p, lanes, slots := k.program, k.program.target.Lanes, k.getSlots()
	pooled := registerPool.Get().(*[]uint64)
	defer registerPool.Put(pooled)
	if len(*pooled) < len(p.instructions)*lanes {
		*pooled = make([]uint64, len(p.instructions)*lanes)
	}
	registers := *pooled
	getVector := func(id valueID) []uint64 { return registers[int(id)*lanes:][:lanes] }
	for id := valueID(1); int(id) < len(p.instructions); id++ {
		in := &p.instructions[id]
		switch s := &in.operands; {
		case in.op == opRemoved:
		case in.op < opGather:
			evaluateOp(in.op, in.immediate(), getVector(id), getVector(in.args[0]), getVector(in.args[1]), getVector(in.args[2]))
		case in.op.accessesMemory():
			data := k.externals[in.buffer()]
			if data == nil {
				data = k.frame[p.layout.offsets[in.buffer()]:][:p.buffers[in.buffer()].length]
			}
			evaluateAccess(in.op, reinterpret[uint64](data[slots[in.index()]/laneBytes+int64(in.offset()):]), getVector(id), getVector(in.args[0]))
		case in.op == opIndex:
			slots[s[0]] = slots[s[1]] + slots[s[2]]*slots[s[3]]
		case in.op == opBeginLoop:
			slots[s[0]] = slots[s[1]]
		case in.args[0] == 0 || isAnyLaneSet(getVector(in.args[0])):
			if slots[s[0]]++; slots[s[0]] < slots[s[1]] {
				id = in.loopStart()
			}
		}
	}
}

// reinterpret returns the same memory as integers.
func reinterpret[T int64 | uint64](data []float64) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)) //nolint:gosec // both types have eight bytes
}

func isAnyLaneSet(mask []uint64) bool {
	var union uint64
	for _, lane := range mask {
		union |= lane
	}
	return union != 0
}

func evaluateAccess(op opcode, memory, dst, a []uint64) {
	switch op {
	case opGather:
		mapLanes(dst, func(i int) uint64 { return memory[a[i]] })
	case opLoad:
		copy(dst, memory[:len(dst):len(memory)])
	case opBroadcast:
		mapLanes(dst, func(int) uint64 { return memory[0] })
	case opStore:
		copy(memory[:len(a):len(memory)], a)
	default:
		memory[0] = a[0]
	}
}

// evaluateOp is the definition of each arithmetic instruction.
func evaluateOp(op opcode, immediate int, dst, a, b, c []uint64) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	switch op {
	case opAdd:
		mapLanes(dst, func(i int) uint64 { return toBits(toNumber(a[i]) + toNumber(b[i])) })
	case opSub:
		mapLanes(dst, func(i int) uint64 { return toBits(toNumber(a[i]) - toNumber(b[i])) })
	case opMul:
		mapLanes(dst, func(i int) uint64 { return toBits(toNumber(a[i]) * toNumber(b[i])) })
	case opDiv:
		mapLanes(dst, func(i int) uint64 { return toBits(toNumber(a[i]) / toNumber(b[i])) })
	case opMulAdd:
		mapLanes(dst, func(i int) uint64 { return toBits(math.FMA(toNumber(a[i]), toNumber(b[i]), toNumber(c[i]))) })
	case opMin:
		mapLanes(dst, func(i int) uint64 { return flushDenormal(blend(toMask(toNumber(a[i]) < toNumber(b[i])), a[i], b[i])) })
	case opMax:
		mapLanes(dst, func(i int) uint64 { return flushDenormal(blend(toMask(toNumber(a[i]) > toNumber(b[i])), a[i], b[i])) })
	case opSqrt:
		mapLanes(dst, func(i int) uint64 { return toBits(math.Sqrt(toNumber(a[i]))) })
	case opFloor:
		mapLanes(dst, func(i int) uint64 { return toBits(math.Floor(toNumber(a[i]))) })
	case opLess:
		mapLanes(dst, func(i int) uint64 { return toMask(toNumber(a[i]) < toNumber(b[i])) })
	case opLessEqual:
		mapLanes(dst, func(i int) uint64 { return toMask(toNumber(a[i]) <= toNumber(b[i])) })
	case opEqual:
		mapLanes(dst, func(i int) uint64 { return toMask(toNumber(a[i]) == toNumber(b[i])) })
	case opNotEqual:
		mapLanes(dst, func(i int) uint64 { return toMask(toNumber(a[i]) != toNumber(b[i])) })
	default:
		evaluateIntegerOp(op, immediate, dst, a, b, c)
	}
}

func evaluateIntegerOp(op opcode, immediate int, dst, a, b, c []uint64) {
	switch op {
	case opAnd:
		mapLanes(dst, func(i int) uint64 { return a[i] & b[i] })
	case opOr:
		mapLanes(dst, func(i int) uint64 { return a[i] | b[i] })
	case opXor:
		mapLanes(dst, func(i int) uint64 { return a[i] ^ b[i] })
	case opBlend:
		mapLanes(dst, func(i int) uint64 { return blend(a[i], b[i], c[i]) })
	case opAddInt:
		mapLanes(dst, func(i int) uint64 { return a[i] + b[i] })
	case opMulLow32:
		mapLanes(dst, func(i int) uint64 { return a[i] & math.MaxUint32 * (b[i] & math.MaxUint32) })
	case opMulInt:
		mapLanes(dst, func(i int) uint64 { return a[i] * b[i] })
	case opShiftLeft:
		mapLanes(dst, func(i int) uint64 { return a[i] << (immediate & 63) })
	case opShiftRight:
		mapLanes(dst, func(i int) uint64 { return a[i] >> (immediate & 63) })
	default:
		mapLanes(dst, func(i int) uint64 { return a[i^immediate] })
	}
}

// mapLanes is small enough to inline, so that f inlines into the loop.
func mapLanes(dst []uint64, f func(lane int) uint64) {
	for i := range dst {
		dst[i] = f(i)
	}
}

func flushDenormal(bits uint64) uint64 {
	if bits<<1 < 1<<53 {
		bits &= 1 << 63
	}
	return bits
}

func toNumber(bits uint64) float64 { return math.Float64frombits(flushDenormal(bits)) }
func toBits(x float64) uint64      { return flushDenormal(math.Float64bits(x)) }

func toMask(condition bool) (mask uint64) {
	if condition {
		mask = math.MaxUint64
	}
	return mask
}

func blend(mask, a, b uint64) uint64 { return a&mask | b&^mask }
