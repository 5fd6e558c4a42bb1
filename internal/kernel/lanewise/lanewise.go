// Package lanewise describes each elementwise operation once, in the instructions of package jit. That description
// is what every target runs, and what folds constants.
package lanewise

import (
	"math"

	"example.com/settle.git/internal/kernel/jit"
)

// Op is an operation. In the comments a, b and c are its arguments.
type Op uint8

// The operations.
const (
	Copy      Op = iota // a
	Add                 // a + b
	Sub                 // a - b
	Mul                 // a × b
	Div                 // a / b
	MulAdd              // a×b + c, rounded once
	Min                 // NaN if either is
	Max                 // NaN if either is
	Clip                // a clamped between b and c
	Abs                 // |a|
	Sqrt                // √a
	Floor               // ⌊a⌋
	Exp                 // eᵃ
	Log                 // ln a
	Less                // 1 if a < b, else 0
	LessEqual           // 1 if a <= b, else 0
	Equal               // 1 if a == b, else 0
	Select              // b if a != 0, else c
	Mix                 // the bits of a and b hashed into a new key
	Uniform             // the draw from (0, 1) of the odd key a for the round key b
	Bernoulli           // 1 if that draw times c is below 1, else 0
	Normal              // the standard normal draw of the odd key a for the round key b
	Pow                 // aᵇ
	Sin                 // sin a
	Cos                 // cos a
	Tanh                // tanh a
)

type value = jit.Value

var (
	zero, half, one, two = jit.Constant(0), jit.Constant(0.5), jit.Constant(1), jit.Constant(2)
	signBit              = jit.Integer(1 << 63)
)

var definitions = [...]struct {
	cost   int // about the number of instructions
	record func(a, b, c value) value
}{
	Copy:      {1, func(a, _, _ value) value { return a }},
	Add:       {1, func(a, b, _ value) value { return a.Add(b) }},
	Sub:       {1, func(a, b, _ value) value { return a.Sub(b) }},
	Mul:       {1, func(a, b, _ value) value { return a.Mul(b) }},
	Div:       {2, func(a, b, _ value) value { return a.Div(b) }},
	MulAdd:    {1, value.MulAdd},
	Min:       {2, func(a, b, _ value) value { return propagateNaN(value.Min, a, b) }},
	Max:       {2, func(a, b, _ value) value { return propagateNaN(value.Max, a, b) }},
	Clip:      {2, value.Clip},
	Abs:       {1, func(a, _, _ value) value { return a.Abs() }},
	Sqrt:      {2, func(a, _, _ value) value { return a.Sqrt() }},
	Floor:     {1, func(a, _, _ value) value { return a.Floor() }},
	Exp:       {22, func(a, _, _ value) value { return recordExp(a, zero) }},
	Log:       {26, func(a, _, _ value) value { return recordLog(a) }},
	Less:      {2, func(a, b, _ value) value { return a.Less(b).ToIndicator() }},
	LessEqual: {2, func(a, b, _ value) value { return a.LessEqual(b).ToIndicator() }},
	Equal:     {2, func(a, b, _ value) value { return a.Equal(b).ToIndicator() }},
	Select:    {2, func(a, b, c value) value { return a.ToMask().Blend(b, c) }},
	Mix:       {21, func(a, b, _ value) value { return mixKey(a, b) }},
	Uniform:   {19, func(a, b, _ value) value { return drawUniform(a, b) }},
	Bernoulli: {22, func(a, b, c value) value { return drawUniform(a, b).Mul(c).Less(one).ToIndicator() }},
	Normal:    {48, func(a, b, _ value) value { return drawNormal(a, b) }},
	Pow:       {90, func(a, b, _ value) value { return recordPow(a, b) }},
	Sin:       {32, func(a, _, _ value) value { return recordSine(a, 0) }},
	Cos:       {32, func(a, _, _ value) value { return recordSine(a, 1) }},
	Tanh:      {26, func(a, _, _ value) value { return recordTanh(a) }},
}

// Record returns the result of op. It ignores the arguments that op does not have.
func (op Op) Record(args [3]jit.Value) jit.Value {
	return definitions[op].record(args[0], args[1], args[2])
}

// Cost returns about the number of instructions that op takes for one vector.
func (op Op) Cost() int { return definitions[op].cost }

// Evaluate returns the result of op on single numbers.
func (op Op) Evaluate(args ...float64) float64 {
	if op == Pow && args[1] == math.Trunc(args[1]) {
		return math.Pow(args[0], args[1]) // repeated multiplication, which is exact where the result is
	}
	var constants [3]value
	for i, x := range args {
		constants[i] = jit.Constant(x)
	}
	result, _ := op.Record(constants).Number()
	return result
}

// propagateNaN wraps an instruction that drops a NaN in its first argument.
func propagateNaN(choose func(a, b value) value, a, b value) value {
	if x, ok := b.Number(); ok && !math.IsNaN(x) {
		return choose(b, a)
	}
	if x, ok := a.Number(); ok && !math.IsNaN(x) {
		return choose(a, b)
	}
	return choose(a, b).Or(a.NotEqual(a))
}
