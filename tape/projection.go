package tape

import (
	"math/bits"

	"example.com/settle.git/internal/kernel/jit"
)

// ProjectionShift returns the scalar of least magnitude to subtract from every component of point so that the
// components, clamped between low and high, have a sum between minSum and maxSum. low and high are finite.
func ProjectionShift(point, low, high, minSum, maxSum *Value) *Value {
	s := joinShapes(point, low, high, minSum, maxSum)
	return point.batch.recordOp(Value{kind: projectionShift, Shape: Shape{s.crowd, 1}, args: []*Value{point.broadcastTo(s), low, high, minSum, maxSum}})
}

// SimplexShift returns the scalar to subtract from every component of point so that the positive components add up
// to sum, which is positive. It is several times as fast as [ProjectionShift].
func SimplexShift(point, sum *Value) *Value {
	s := joinShapes(point, sum)
	return point.batch.recordOp(Value{kind: simplexShift, Shape: Shape{s.crowd, 1}, args: []*Value{point.broadcastTo(s), sum}})
}

const (
	// maxShiftIterations lets bisection alone reach the precision of a float64.
	maxShiftIterations = 200
	// shiftTolerance is the rounding of a sum, relative to its terms.
	shiftTolerance = 0x1p-51
)

// recordProjectionShift finds the multiplier of the projection by Newton's method, from zero and inside a shrinking
// bracket. A lane that has finished keeps its shift, and so finds again that it has, while the others continue.
func (l *lowering) recordProjectionShift(t *task) {
	zero, size := jit.Constant(0), t.inputs[0].Size
	loadRow := func(k jit.Position) (point, low, high jit.Value) {
		return l.load(t.inputs[0], k), l.load(t.inputs[1], k), l.load(t.inputs[2], k)
	}
	isBetween := func(low, x, high jit.Value) jit.Value { return low.Less(x).And(x.Less(high)) }
	bracket := l.reduceComponents(t, size, []reducer{minReducer, maxReducer, sumReducer}, func(k jit.Position) items {
		point, low, high := loadRow(k)
		return items{point.Sub(high), point.Sub(low), point.Clip(low, high)}
	})
	span := bracket[1].Sub(bracket[0])
	below, above, shift := l.newScratch(bracket[0].Sub(span)), l.newScratch(bracket[1].Add(span)), l.newScratch(zero)
	target := l.newScratch(bracket[2].Clip(l.load(t.inputs[3], jit.At(0)), l.load(t.inputs[4], jit.At(0))))
	l.DoWhile(maxShiftIterations, func() jit.Value {
		sums := l.reduceComponents(t, size, []reducer{sumReducer, sumReducer, sumReducer}, func(k jit.Position) items {
			point, low, high := loadRow(k)
			x := point.Sub(shift.get()).Clip(low, high)
			return items{x, x.Abs(), isBetween(low, x, high).ToIndicator()}
		})
		current, excess, magnitude, freeCount := shift.get(), sums[0].Sub(target.get()), sums[1], sums[2]
		isMoving := freeCount.MulAdd(current.Abs(), magnitude).Mul(jit.Constant(shiftTolerance)).Less(excess.Abs())
		isOver := zero.Less(excess)
		below.set(isOver.Blend(current, below.get()))
		above.set(isOver.Blend(above.get(), current))
		next := current.Add(excess.Div(freeCount))
		next = isBetween(below.get(), next, above.get()).Blend(next, below.get().Add(above.get()).Mul(jit.Constant(0.5)))
		isMoving = isMoving.And(isBetween(below.get(), next, above.get()))
		shift.set(isMoving.Blend(next, current))
		return isMoving
	})
	l.store(t, jit.At(0), shift.get())
}

// recordSimplexShift uses that the shift is the greatest of (the sum of the n largest components - sum) / n.
func (l *lowering) recordSimplexShift(t *task) {
	const maxSortedSize = 12 // sorting costs as much as the usual number of iterations
	findShift := l.findShiftByIteration
	if t.inputs[0].Size <= maxSortedSize {
		findShift = l.findShiftBySorting
	}
	// A point that is in the simplex, up to rounding, stays where it is.
	shift := findShift(t)
	l.store(t, jit.At(0), shift.And(l.load(t.inputs[1], jit.At(0)).Mul(jit.Constant(shiftTolerance)).Less(shift.Abs())))
}

func (l *lowering) findShiftBySorting(t *task) (shift jit.Value) {
	components := make([]jit.Value, t.inputs[0].Size)
	for k := range components {
		components[k] = l.load(t.inputs[0], jit.At(k))
	}
	// Batcher's merge exchange.
	for top, bit := 1<<bits.Len(uint(len(components)-1))/2, 1<<bits.Len(uint(len(components)-1))/2; bit > 0; bit /= 2 {
		for q, match, distance := top, 0, bit; distance > 0; q, match, distance = q/2, bit, q-bit {
			for i := range len(components) - distance {
				if a, b := components[i], components[i+distance]; i&bit == match {
					components[i], components[i+distance] = a.Max(b), a.Min(b)
				}
			}
		}
	}
	excess := components[0].Sub(l.load(t.inputs[1], jit.At(0)))
	shift = excess
	for n := 2; n <= len(components); n++ {
		excess = excess.Add(components[n-1])
		shift = shift.Max(excess.Mul(jit.Constant(1 / float64(n))))
	}
	return shift
}

// findShiftByIteration is Michelot's method, which rises to the shift from a lower bound.
func (l *lowering) findShiftByIteration(t *task) jit.Value {
	point, sum, size := t.inputs[0], t.inputs[1], t.inputs[0].Size
	bounds := l.reduceComponents(t, size, []reducer{maxReducer, sumReducer}, func(k jit.Position) items {
		x := l.load(point, k)
		return items{x, x}
	})
	shift := l.newScratch(bounds[1].Sub(l.load(sum, jit.At(0))).Div(jit.Constant(float64(size))).Max(bounds[0].Sub(l.load(sum, jit.At(0)))))
	l.DoWhile(size, func() jit.Value {
		sums := l.reduceComponents(t, size, []reducer{sumReducer, sumReducer}, func(k jit.Position) items {
			x := l.load(point, k)
			isPositive := shift.get().Less(x)
			return items{x.And(isPositive), isPositive.ToIndicator()}
		})
		current, next := shift.get(), sums[0].Sub(l.load(sum, jit.At(0))).Div(sums[1])
		shift.set(next.Max(current))
		return current.Less(next)
	})
	return shift.get()
}
