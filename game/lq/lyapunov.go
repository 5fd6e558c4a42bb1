package lq

import (
	"example.com/settle.git/internal/numeric/linear"
	"example.com/settle.git/tape"
)

// solveLyapunov records the infinite sums under the closed loop F: Σ (Fᵗ)ᵀ W Fᵗ for each W in weights, and the
// state covariance Σ Fᵗ start (Fᵗ)ᵀ. They are meaningless where stable is 0.
func solveLyapunov(closed, start matrix, weights []matrix) (values []matrix, covariance matrix, stable *tape.Value) {
	if closed.Columns <= 2 {
		return solveLyapunovClosedForm(closed, start, weights)
	}
	const (
		maxDoublings                      = 40 // a state that has not decayed after 10¹² steps counts as unstable
		decayThreshold, overflowThreshold = 1e-18, 1e100
	)
	first := []*tape.Value{closed.Value, start.Value}
	for _, w := range weights {
		first = append(first, w.Value)
	}
	// Each iteration doubles the horizon of the sums.
	last := tape.Iterate(first, maxDoublings, func(state []*tape.Value) ([]*tape.Value, *tape.Value) {
		power, covariance := closed.WithEntries(state[0]), closed.WithEntries(state[1])
		transposed, squared := power.Transpose(), power.MatMul(power)
		next := []*tape.Value{squared.Value, covariance.AddMatrix(power.MatMul(covariance).MatMul(transposed)).Value}
		for _, sum := range state[2:] {
			next = append(next, sum.Add(transposed.MatMul(closed.WithEntries(sum).MatMul(power)).Value))
		}
		size, b := squared.SquaredNorm(), power.Batch()
		return next, b.Number(decayThreshold).Less(size).Mul(size.Less(b.Number(overflowThreshold)))
	})
	for _, sum := range last[2:] {
		values = append(values, closed.WithEntries(sum))
	}
	return values, closed.WithEntries(last[1]), closed.WithEntries(last[0]).SquaredNorm().LessEqual(closed.Batch().Number(decayThreshold))
}

// solveLyapunovClosedForm handles one or two states, where every power of F is a linear combination of F and the
// identity. With d = det F, c = tr F / (1 + d) and M = F - cdI, the sum is (W + MᵀWM / (1 - c²)) / (1 - d²), and F
// is stable if and only if |c| and |d| are below 1.
func solveLyapunovClosedForm(f, start matrix, weights []matrix) (values []matrix, covariance matrix, stable *tape.Value) {
	b := f.Batch()
	d, c, m := b.Number(0), f.Value, f
	if f.Columns == 2 {
		d = f.Entry(0, 0).Mul(f.Entry(1, 1)).Sub(f.Entry(0, 1).Mul(f.Entry(1, 0)))
		c = f.Entry(0, 0).Add(f.Entry(1, 1)).Div(d.Plus(1))
		m = f.WithEntries(f.Sub(linear.NewConstant(b, newIdentity(2)).Mul(c.Mul(d))))
	}
	inner, outer := c.Square().Not(), d.Square().Not()
	first, second, transposed := outer.Reciprocal(), outer.Mul(inner).Reciprocal(), m.Transpose()
	sum := func(left, w, right matrix) matrix {
		return f.WithEntries(left.MatMul(w.MatMul(right)).Mul(second).Add(w.Mul(first)))
	}
	for _, w := range weights {
		values = append(values, sum(transposed, w, m))
	}
	return values, sum(m, start, transposed), inner.Min(outer).Positive()
}
