package jit

import "math"

// MaxParts is the maximum number of vectors in a [Value].
const MaxParts = 4

// Value is a constant, or some vectors that go through the same instructions, whose latencies then overlap.
// A value of one vector is repeated to match the others in an operation. Operations on constants are folded.
type Value struct {
	builder *Builder // nil for a constant
	bits    uint64
	parts   [MaxParts]valueID
	count   int
}

// Constant returns x in every lane.
func Constant(x float64) Value { return Value{bits: math.Float64bits(x)} }

// Integer returns the given bits in every lane.
func Integer(bits uint64) Value { return Value{bits: bits} }

// Number returns the number of a constant. ok is false for other values.
func (v Value) Number() (x float64, ok bool) { return math.Float64frombits(v.bits), v.builder == nil }

// Part returns one of v's vectors.
func (v Value) Part(i int) Value {
	if v.count > 1 {
		v.parts[0], v.count = v.parts[i], 1
	}
	return v
}

func (v *Value) getPart(i int) valueID { return v.parts[min(i, v.count-1)] }

// Join returns the value whose vectors are those of parts, each of which has one.
func (b *Builder) Join(parts ...Value) Value {
	joined := Value{builder: b, count: len(parts)}
	for i, part := range parts {
		joined.parts[i] = b.Materialize(part).parts[0]
	}
	return joined
}

func recordOp(op opcode, immediate int, args ...Value) Value {
	var result Value
	for i := range args {
		if args[i].builder != nil {
			result.builder, result.count = args[i].builder, max(result.count, args[i].count)
		}
	}
	b := result.builder
	if b == nil {
		var lanes [4]uint64
		for i := range args {
			lanes[i] = args[i].bits
		}
		evaluateOp(op, immediate, lanes[3:], lanes[0:1], lanes[1:2], lanes[2:3])
		return Integer(lanes[3])
	}
	for i := range args {
		if args[i].builder == nil {
			args[i] = b.Materialize(args[i])
		}
	}
	for part := range result.count {
		id, in := b.appendBlank(op)
		result.parts[part], in.operands[0] = id, int32(immediate)
		for i := range args {
			in.args[i] = args[i].getPart(part)
			b.checkArgument(in.args[i])
		}
	}
	return result
}

// Add returns v + w.
func (v Value) Add(w Value) Value { return recordOp(opAdd, 0, v, w) }

// Sub returns v - w.
func (v Value) Sub(w Value) Value { return recordOp(opSub, 0, v, w) }

// Mul returns v × w.
func (v Value) Mul(w Value) Value { return recordOp(opMul, 0, v, w) }

// Div returns v / w.
func (v Value) Div(w Value) Value { return recordOp(opDiv, 0, v, w) }

// MulAdd returns v × factor + term, rounded once.
func (v Value) MulAdd(factor, term Value) Value { return recordOp(opMulAdd, 0, v, factor, term) }

// Min returns v where v < w, and w elsewhere. So it propagates a NaN only in w.
func (v Value) Min(w Value) Value { return recordOp(opMin, 0, v, w) }

// Max returns v where v > w, and w elsewhere. So it propagates a NaN only in w.
func (v Value) Max(w Value) Value { return recordOp(opMax, 0, v, w) }

// Clip returns v clamped between low and high, or NaN if v is.
func (v Value) Clip(low, high Value) Value { return high.Min(low.Max(v)) }

// Sqrt returns the square root of v.
func (v Value) Sqrt() Value { return recordOp(opSqrt, 0, v) }

// Floor returns the greatest integer not above v.
func (v Value) Floor() Value { return recordOp(opFloor, 0, v) }

// Abs returns |v|.
func (v Value) Abs() Value { return v.And(Integer(math.MaxInt64)) }

// Less returns the mask of v < w.
func (v Value) Less(w Value) Value { return recordOp(opLess, 0, v, w) }

// LessEqual returns the mask of v <= w.
func (v Value) LessEqual(w Value) Value { return recordOp(opLessEqual, 0, v, w) }

// Equal returns the mask of v == w.
func (v Value) Equal(w Value) Value { return recordOp(opEqual, 0, v, w) }

// NotEqual returns the mask of v != w.
func (v Value) NotEqual(w Value) Value { return recordOp(opNotEqual, 0, v, w) }

// And returns the bitwise conjunction of v and w.
func (v Value) And(w Value) Value { return recordOp(opAnd, 0, v, w) }

// Or returns the bitwise disjunction of v and w.
func (v Value) Or(w Value) Value { return recordOp(opOr, 0, v, w) }

// Xor returns the bitwise exclusive disjunction of v and w.
func (v Value) Xor(w Value) Value { return recordOp(opXor, 0, v, w) }

// Blend returns a where the mask v holds, and b elsewhere.
func (v Value) Blend(a, b Value) Value { return recordOp(opBlend, 0, v, a, b) }

// ToIndicator returns 1 where the mask v holds, and 0 elsewhere.
func (v Value) ToIndicator() Value {
	indicator := v.And(Constant(1))
	for _, id := range indicator.parts[:indicator.count] {
		v.builder.instructions[id].operands[1] = indicatorFlag
	}
	return indicator
}

// indicatorFlag marks the instructions of [Value.ToIndicator], whose first argument is the mask.
const indicatorFlag = 1

// ToMask returns the mask of v != 0. It undoes [Value.ToIndicator] at no cost.
func (v Value) ToMask() Value {
	mask := v
	for i, id := range v.parts[:v.count] {
		in := &v.builder.instructions[id]
		if in.op != opAnd || in.operands[1] != indicatorFlag {
			return v.NotEqual(Constant(0))
		}
		mask.parts[i] = in.args[0]
	}
	if v.builder == nil {
		return v.NotEqual(Constant(0))
	}
	return mask
}

// ToInteger returns the integer that v, an integral number from 0 to 2⁵², represents.
func (v Value) ToInteger() Value { return v.Add(Constant(0x1p52)).Xor(Constant(0x1p52)) }

// ToFloat is the inverse of [Value.ToInteger].
func (v Value) ToFloat() Value { return v.Or(Constant(0x1p52)).Sub(Constant(0x1p52)) }

// AddInt returns the integer v + w, modulo 2⁶⁴.
func (v Value) AddInt(w Value) Value { return recordOp(opAddInt, 0, v, w) }

// MulLow32 returns the integer product of the low 32 bits of v and w.
func (v Value) MulLow32(w Value) Value { return recordOp(opMulLow32, 0, v, w) }

// MulInt returns the integer v × w, modulo 2⁶⁴.
func (v Value) MulInt(w Value) Value {
	b := v.builder
	if b == nil {
		b = w.builder
	}
	if b == nil || b.target.hasMulInt {
		return recordOp(opMulInt, 0, v, w)
	}
	cross := v.ShiftRight(32).MulLow32(w).AddInt(v.MulLow32(w.ShiftRight(32)))
	return v.MulLow32(w).AddInt(cross.ShiftLeft(32))
}

// ShiftLeft returns the integer v shifted by 1 to 63 bits.
func (v Value) ShiftLeft(bitCount int) Value { return recordOp(opShiftLeft, bitCount, v) }

// ShiftRight returns the unsigned integer v shifted by 1 to 63 bits.
func (v Value) ShiftRight(bitCount int) Value { return recordOp(opShiftRight, bitCount, v) }

// SwapLanes exchanges each lane with the one at a distance, a power of two below the target's lanes.
func (v Value) SwapLanes(distance int) Value {
	if v.builder == nil {
		return v
	}
	return recordOp(opSwapLanes, distance, v)
}
