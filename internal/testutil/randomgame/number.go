package randomgame

import "math"

// Number is a floating-point result with a first-order bound on its rounding error.
type Number struct{ Value, Error float64 }

// roundingError is the relative error allowed for one operation. It is several units in the last
// place, so that it also covers an implementation that reorders sums or has its own exp and log.
const roundingError = 0x1p-49

// IsFinite reports whether both the value and its error bound are finite.
func (a Number) IsFinite() bool { return math.Abs(a.Value)+a.Error <= math.MaxFloat64 }

// newNumber returns the result of one operation, whose arguments contribute propagatedError.
func newNumber(value, propagatedError float64) Number {
	const underflowError = 1e-300
	return Number{value, propagatedError + roundingError*math.Abs(value) + underflowError}
}

// Add returns a + b.
func (a Number) Add(b Number) Number {
	return Number{a.Value + b.Value, a.Error + b.Error + roundingError*(math.Abs(a.Value)+math.Abs(b.Value))}
}

// Sub returns a - b.
func (a Number) Sub(b Number) Number { return a.Add(Number{-b.Value, b.Error}) }

// Mul returns a × b.
func (a Number) Mul(b Number) Number {
	return newNumber(a.Value*b.Value, a.Error*math.Abs(b.Value)+b.Error*math.Abs(a.Value)+a.Error*b.Error)
}

// apply returns f(a). The error bound is the change in f over the error interval of a.
func (a Number) apply(f func(float64) float64) Number {
	value := f(a.Value)
	return newNumber(value, max(math.Abs(f(a.Value+a.Error)-value), math.Abs(f(a.Value-a.Error)-value)))
}

func (a Number) pow(exponent float64) Number {
	result := a.apply(func(x float64) float64 { return math.Pow(x, exponent) })
	if exponent < 0 && a.Error >= math.Abs(a.Value) { // the error interval contains the pole
		result.Error = math.Inf(1)
	}
	return result
}

// A dual is a value with its derivative in one component of one action.
type dual struct{ value, derivative Number }

func (a dual) add(b dual) dual { return dual{a.value.Add(b.value), a.derivative.Add(b.derivative)} }

func (a dual) negate() dual {
	return dual{Number{-a.value.Value, a.value.Error}, Number{-a.derivative.Value, a.derivative.Error}}
}

func (a dual) mul(b dual) dual {
	return dual{a.value.Mul(b.value), a.derivative.Mul(b.value).Add(a.value.Mul(b.derivative))}
}

// applyChainRule returns f(a), given value = f(a) and slope = f'(a).
func (a dual) applyChainRule(value, slope Number) dual {
	if a.derivative.Value == 0 && !slope.IsFinite() {
		return dual{value: value}
	}
	return dual{value, slope.Mul(a.derivative)}
}

func (a dual) pow(exponent float64) dual {
	return a.applyChainRule(a.value.pow(exponent), a.value.pow(exponent-1).Mul(Number{Value: exponent}))
}

// max returns the greater of a and b. If rounding could reverse their order, the error bound of the
// derivative covers both branches.
func (a dual) max(b dual) dual {
	if math.IsNaN(b.value.Value) || a.value.Value < b.value.Value {
		a, b = b, a
	}
	if difference := a.value.Sub(b.value); !(difference.Value > difference.Error) {
		a.value.Error += b.value.Error
		a.derivative.Error += b.derivative.Error + math.Abs(a.derivative.Value-b.derivative.Value)
	}
	return a
}
