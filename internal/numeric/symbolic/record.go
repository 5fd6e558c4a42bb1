package symbolic

import "example.com/settle.git/tape"

// RecordNode records n on b, given the values x of its arguments. n must be neither an action, an input nor a sum
// over players. The result may be a scalar that stands for n.Size equal components.
func RecordNode(b *tape.Batch, n *Node, x []*tape.Value) *tape.Value {
	switch n.Op {
	case Number:
		return b.Number(n.Number)
	case Round:
		return b.Round()
	case Repeat:
		return x[0]
	case Concat:
		return tape.Concat(x...)
	case SumComponents:
		return x[0].SumComponents()
	case Component:
		return x[0].Slice(n.Index, 1)
	case Embed:
		unit := make([]float64, n.Size)
		unit[n.Index] = 1
		return tape.Where(b.Vector(unit), x[0], b.Number(0))
	}
	return RecordOp(n.Op, x)
}

// RecordOp records an elementwise operation on the tape.
func RecordOp(op Op, x []*tape.Value) *tape.Value {
	switch op {
	case Where:
		return tape.Where(x[0], x[1], x[2])
	case Snap:
		return recordRoundingToShortValue(x[0], x[1])
	}
	if len(x) == 1 {
		return unaryOps[op](x[0])
	}
	return binaryOps[op](x[0], x[1])
}

var unaryOps = [...]func(*tape.Value) *tape.Value{
	Abs: (*tape.Value).Abs, Sqrt: (*tape.Value).Sqrt, Exp: (*tape.Value).Exp, Log: (*tape.Value).Log, Floor: (*tape.Value).Floor,
	Sin: (*tape.Value).Sin, Cos: (*tape.Value).Cos, Tanh: (*tape.Value).Tanh,
}

var binaryOps = [...]func(a, b *tape.Value) *tape.Value{
	Add: (*tape.Value).Add, Sub: (*tape.Value).Sub, Mul: (*tape.Value).Mul, Div: (*tape.Value).Div, Pow: (*tape.Value).Pow,
	Min: (*tape.Value).Min, Max: (*tape.Value).Max,
	Less: (*tape.Value).Less, LessEqual: (*tape.Value).LessEqual, Equal: (*tape.Value).Equal,
}
