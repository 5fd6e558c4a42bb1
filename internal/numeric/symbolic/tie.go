package symbolic

import (
	"math"

	"example.com/settle.git/tape"
)

// TieTolerance is the relative difference up to which two numbers on a grid tie. It allows for rounding, so
// that 0.1 + 0.2 ties with 0.3.
const TieTolerance = 1e-13

// RecordTieInterval returns the numbers that tie with x, if it was computed from numbers of the given magnitude.
func RecordTieInterval(x, magnitude *tape.Value) (low, high *tape.Value) {
	slack := magnitude.Min(x.Batch().Number(math.MaxFloat64)).Times(TieTolerance)
	return x.Sub(slack), x.Add(slack)
}

// RecordWithTieTolerance records an operation that jumps where two numbers tie, given the values x of its
// arguments. It returns nil for any other. recordNode returns the value of a node below n.
func RecordWithTieTolerance(n *Node, x []*tape.Value, recordNode func(*Node) *tape.Value) *tape.Value {
	if n.Op != Less && n.Op != LessEqual && n.Op != Equal && n.Op != Floor {
		return nil
	}
	magnitudes, last := map[*Node]*tape.Value{}, len(x)-1
	// A magnitude is the scale of a node's rounding error, which is larger than the node after a cancellation.
	var recordMagnitude func(n *Node) *tape.Value
	recordMagnitude = func(n *Node) *tape.Value {
		switch {
		case magnitudes[n] != nil:
		case n.Op == Add || n.Op == Sub:
			magnitudes[n] = recordMagnitude(n.Args[0]).Max(recordMagnitude(n.Args[1]))
		default:
			magnitudes[n] = recordNode(n).Abs()
		}
		return magnitudes[n]
	}
	switch low, high := RecordTieInterval(x[last], recordMagnitude(n.Args[0]).Max(recordMagnitude(n.Args[last]))); n.Op {
	case Less:
		return x[0].Less(low)
	case LessEqual:
		return x[0].LessEqual(high)
	case Equal:
		return low.LessEqual(x[0]).Mul(x[0].LessEqual(high))
	default:
		return high.Floor()
	}
}
