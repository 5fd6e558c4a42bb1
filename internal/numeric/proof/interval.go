package proof

import "math"

// Interval holds every value that something takes where it is defined.
type Interval struct{ Low, High float64 }

// Unbounded is the interval of all numbers.
var Unbounded = Interval{math.Inf(-1), math.Inf(1)}

var (
	unitInterval = Interval{0, 1}
	nonNegative  = Interval{0, math.Inf(1)}
)

// NewEnclosingInterval returns the smallest interval around some numbers, or [Unbounded] if one is NaN.
func NewEnclosingInterval(first float64, rest ...float64) Interval {
	v := Interval{first, first}
	for _, x := range rest {
		v = Interval{min(v.Low, x), max(v.High, x)}
	}
	if !(v.Low <= v.High) {
		return Unbounded
	}
	return v
}

// Hull returns the smallest interval around both.
func (v Interval) Hull(w Interval) Interval {
	return NewEnclosingInterval(v.Low, v.High, w.Low, w.High)
}

// Add returns the interval of a sum.
func (v Interval) Add(w Interval) Interval {
	return NewEnclosingInterval(addWithCancellation(v.Low, w.Low), addWithCancellation(v.High, w.High))
}

// Mul returns the interval of a product.
func (v Interval) Mul(w Interval) Interval {
	times := func(a, b float64) float64 {
		if a == 0 || b == 0 { // an infinite end is never reached
			return 0
		}
		return a * b
	}
	return NewEnclosingInterval(times(v.Low, w.Low), times(v.Low, w.High), times(v.High, w.Low), times(v.High, w.High))
}

func (v Interval) intersect(w Interval) Interval {
	return NewEnclosingInterval(max(v.Low, w.Low), min(v.High, w.High))
}

func (v Interval) maxAbs() float64 { return max(-v.Low, v.High) }

func (v Interval) mapIncreasing(increasing func(float64) float64) Interval {
	return NewEnclosingInterval(increasing(v.Low), increasing(v.High))
}

func (v Interval) pow(power float64) Interval {
	switch {
	case power == 1:
		return v
	case !isInteger(power) || v.Low >= 0:
		return NewEnclosingInterval(math.Pow(max(v.Low, 0), power), math.Pow(max(v.High, 0), power))
	case isInteger(power / 2):
		return Interval{max(-v.High, 0), v.maxAbs()}.pow(power)
	case v.High <= 0:
		return NewEnclosingInterval(-v.High, -v.Low).pow(power).Mul(NewEnclosingInterval(-1))
	case power > 0:
		return NewEnclosingInterval(math.Pow(v.Low, power), math.Pow(v.High, power))
	}
	return Unbounded
}

func isInteger(x float64) bool { return x == math.Floor(x) }

// addWithCancellation returns a + b, or 0 if that is the rounding error of a cancellation, as in 3×0.1 -
// 0.3.
func addWithCancellation(a, b float64) float64 {
	const rounding = 1e-14
	if sum := a + b; !(math.Abs(sum) < rounding*math.Abs(a)) {
		return sum
	}
	return 0
}
