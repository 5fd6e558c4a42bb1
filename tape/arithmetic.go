package tape

import (
	"math"
	"slices"

	"example.com/settle.git/internal/kernel/lanewise"
)

// Add returns v + w.
func (v *Value) Add(w *Value) *Value {
	if v.IsLiteral(0) {
		return w
	}
	if w.IsLiteral(0) {
		return v
	}
	for _, pair := range [][2]*Value{{w, v}, {v, w}} {
		product, rest := pair[0], pair[1]
		// A product that changes less often than the sum is cheaper to compute separately.
		if product.kind == elementwise && product.op == lanewise.Mul && product.variability == dynamic {
			return recordElementwise(lanewise.MulAdd, product.args[0], product.args[1], rest)
		}
	}
	return recordElementwise(lanewise.Add, v, w)
}

// Sub returns v - w.
func (v *Value) Sub(w *Value) *Value {
	if w.IsLiteral(0) {
		return v
	}
	return recordElementwise(lanewise.Sub, v, w)
}

// Mul returns v × w.
func (v *Value) Mul(w *Value) *Value {
	if v.IsLiteral(1) {
		return w
	}
	if w.IsLiteral(1) {
		return v
	}
	return recordElementwise(lanewise.Mul, v, w)
}

// Div returns v / w.
func (v *Value) Div(w *Value) *Value {
	if w.IsLiteral(1) {
		return v
	}
	return recordElementwise(lanewise.Div, v, w)
}

// Plus returns v + x.
func (v *Value) Plus(x float64) *Value { return v.Add(v.batch.Number(x)) }

// Times returns v × x.
func (v *Value) Times(x float64) *Value { return v.Mul(v.batch.Number(x)) }

// Reciprocal returns 1 / v. Multiplying by the inverse of a constant is faster than dividing by it.
func (v *Value) Reciprocal() *Value { return v.batch.Number(1).Div(v) }

// Not returns 1 - v: the negation of a condition, or the complement of a probability.
func (v *Value) Not() *Value { return v.batch.Number(1).Sub(v) }

// Min returns the smaller of v and w, or NaN if either is.
func (v *Value) Min(w *Value) *Value { return recordElementwise(lanewise.Min, v, w) }

// Max returns the larger of v and w, or NaN if either is.
func (v *Value) Max(w *Value) *Value { return recordElementwise(lanewise.Max, v, w) }

// MaxScalar returns the larger of v and x.
func (v *Value) MaxScalar(x float64) *Value { return v.Max(v.batch.Number(x)) }

// Clip returns v clamped between low and high.
func (v *Value) Clip(low, high *Value) *Value { return recordElementwise(lanewise.Clip, v, low, high) }

// Abs returns |v|.
func (v *Value) Abs() *Value { return recordElementwise(lanewise.Abs, v) }

// Sqrt returns the square root of v.
func (v *Value) Sqrt() *Value { return recordElementwise(lanewise.Sqrt, v) }

// Floor returns the greatest integer not above v.
func (v *Value) Floor() *Value { return recordElementwise(lanewise.Floor, v) }

// Exp returns e to the power v.
func (v *Value) Exp() *Value { return recordElementwise(lanewise.Exp, v) }

// Log returns the natural logarithm of v.
func (v *Value) Log() *Value { return recordElementwise(lanewise.Log, v) }

// Square returns v × v.
func (v *Value) Square() *Value { return v.Mul(v) }

// Pow returns v to the power w.
func (v *Value) Pow(w *Value) *Value {
	if v.kind == literal && w.kind != literal && v.number > 0 && v.number != math.Floor(v.number) {
		return w.Mul(v.Log()).Exp()
	}
	if v.kind == literal || w.kind != literal {
		return recordElementwise(lanewise.Pow, v, w)
	}
	switch n := w.number; {
	case n == 0:
		return v.batch.Number(1)
	case n == 1:
		return v
	case n == 0.5:
		return v.Sqrt()
	case n != math.Floor(n):
		return v.Log().Mul(w).Exp()
	case math.Abs(n) > 64:
		return recordElementwise(lanewise.Pow, v, w)
	case n < 0:
		return v.PowScalar(-n).Reciprocal()
	default:
		return v.PowScalar(math.Floor(n / 2)).Square().Mul(v.PowScalar(math.Mod(n, 2)))
	}
}

// PowScalar returns v to the power x.
func (v *Value) PowScalar(x float64) *Value { return v.Pow(v.batch.Number(x)) }

// Sin returns the sine of v.
func (v *Value) Sin() *Value { return recordElementwise(lanewise.Sin, v) }

// Cos returns the cosine of v.
func (v *Value) Cos() *Value { return recordElementwise(lanewise.Cos, v) }

// Tanh returns the hyperbolic tangent of v.
func (v *Value) Tanh() *Value { return recordElementwise(lanewise.Tanh, v) }

// Less returns 1 where v < w and 0 elsewhere.
func (v *Value) Less(w *Value) *Value { return recordElementwise(lanewise.Less, v, w) }

// LessEqual returns 1 where v <= w and 0 elsewhere.
func (v *Value) LessEqual(w *Value) *Value { return recordElementwise(lanewise.LessEqual, v, w) }

// Equal returns 1 where v == w and 0 elsewhere.
func (v *Value) Equal(w *Value) *Value { return recordElementwise(lanewise.Equal, v, w) }

// Positive returns 1 where v > 0 and 0 elsewhere.
func (v *Value) Positive() *Value { return v.batch.Number(0).Less(v) }

// Where returns a where the condition is not zero, and b elsewhere.
func Where(condition, a, b *Value) *Value {
	switch {
	case a == b:
		return a
	case condition.IsLiteral(0):
		return b
	case condition.kind == literal:
		return a
	}
	return recordElementwise(lanewise.Select, condition, a, b)
}

// SumComponents returns the sum of v's components.
func (v *Value) SumComponents() *Value { return v.reduceComponents(lanewise.Add) }

// MaxComponent returns the maximum of v's components. It may ignore a NaN.
func (v *Value) MaxComponent() *Value { return v.reduceComponents(lanewise.Max) }

// Dot returns the sum over the components of v × w.
func (v *Value) Dot(w *Value) *Value { return v.Mul(w).SumComponents() }

func (v *Value) reduceComponents(op lanewise.Op) *Value {
	if v.Size == 1 {
		return v
	}
	return v.batch.recordOp(Value{kind: overComponents, op: op, Shape: Shape{v.crowd, 1}, args: []*Value{v}})
}

// Repeat returns a vector of size components that all equal v, or v if it is that vector already.
func (v *Value) Repeat(size int) *Value { return v.broadcastTo(Shape{v.crowd, size}) }

// Slice returns size components of v, starting at from.
func (v *Value) Slice(from, size int) *Value {
	if from < 0 || size < 1 || from+size > v.Size {
		panic("tape: slice out of range")
	}
	if size == v.Size {
		return v
	}
	return v.batch.recordOp(Value{kind: slice, Shape: Shape{v.crowd, size}, args: []*Value{v}, from: from})
}

// Concat returns the components of parts, in order.
func Concat(parts ...*Value) *Value {
	if len(parts) == 1 {
		return parts[0]
	}
	joint, args := Shape{}, slices.Clone(parts)
	for _, part := range parts {
		joint.Size += part.Size
		if part.crowd != nil {
			joint.crowd = part.crowd
		}
	}
	for i, part := range parts {
		args[i] = part.broadcastTo(Shape{joint.crowd, part.Size})
	}
	return parts[0].batch.recordOp(Value{kind: concatenation, Shape: joint, args: args})
}
