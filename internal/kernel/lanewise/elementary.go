package lanewise

import (
	"math"
	"slices"

	"example.com/settle.git/internal/kernel/jit"
)

// Each polynomial is a Taylor series, economised with Chebyshev polynomials over its range. The constant term
// comes first.
var (
	// (eʳ - 1 - r) / r², for |r| ≤ ln(2)/2.
	expSeries = []float64{
		0.5000000000000001, 0.1666666666666667, 0.04166666666662413, 0.008333333333326136, 0.001388888891721154,
		0.00019841269874817515, 2.4801521299750923e-05, 2.75572554044176e-06, 2.7620086491464514e-07, 2.5105215165649368e-08,
	}
	// (2 artanh s - 2s) / s³ in s², for |s| ≤ 3 - √8.
	logSeries = []float64{
		0.666666666666667, 0.3999999999989895, 0.28571428626199113, 0.22222211101879027, 0.18182891314269,
		0.15331654528864483, 0.1461722010170369,
	}
	// (sin r - r) / r³ and (cos r - 1 + r²/2) / r⁴ in r², for |r| ≤ π/4.
	sinSeries = []float64{
		-0.16666666666666666, 0.008333333333330948, -0.0001984126983675834, 2.7557316102351845e-06,
		-2.505113179039597e-08, 1.5918124622918354e-10,
	}
	cosSeries = []float64{
		0.041666666666666664, -0.0013888888888887398, 2.4801587298765455e-05, -2.7557317271565813e-07,
		2.087614622711128e-09, -1.1382629040483007e-11,
	}
)

const (
	// Adding rounder to a number rounds it to an integer, which it leaves in the lowest bits.
	rounder = 0x1.8p52
	// ln 2 in two parts, the first short enough that its product with an exponent is exact.
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

// evaluatePolynomial sums the even and the odd terms as two chains, which halves the latency.
func evaluatePolynomial(x value, coefficients []float64) value {
	square := x.Mul(x)
	var chains [2]value
	for k, coefficient := range slices.Backward(coefficients) {
		term := jit.Constant(coefficient)
		if k < len(coefficients)-2 {
			term = chains[k%2].MulAdd(square, term)
		}
		chains[k%2] = term
	}
	return chains[1].MulAdd(x, chains[0])
}

// reduceExponent writes x + correction as k ln 2 + r. It returns 2ᵏ⁻¹, r and (eʳ - 1)/r. Half of 2ᵏ is in range
// where 2ᵏ itself would overflow.
func reduceExponent(x, correction value) (halfScale, r, ratio value) {
	const biasedRounder = rounder + 1022
	rounded := x.MulAdd(jit.Constant(math.Log2E), jit.Constant(biasedRounder))
	k := rounded.Sub(jit.Constant(biasedRounder))
	r = k.MulAdd(jit.Constant(-ln2Low), k.MulAdd(jit.Constant(-ln2High), x))
	if correction != zero {
		r = r.Add(correction)
	}
	return rounded.ShiftLeft(52), r, evaluatePolynomial(r, expSeries).MulAdd(r, one)
}

// recordExp returns e to the power x + correction. A result below 2^-1021.5 is zero.
func recordExp(x, correction value) value {
	halfScale, r, ratio := reduceExponent(x.Clip(jit.Constant(-708.5), jit.Constant(709.9)), correction)
	return ratio.MulAdd(r.Add(r), two).Mul(halfScale)
}

func recordTanh(x value) value {
	const saturation = 40 // the result has rounded to 1
	magnitude := x.Abs()
	halfScale, r, ratio := reduceExponent(jit.Constant(saturation).Min(magnitude.Add(magnitude)), zero)
	halfExcess := halfScale.MulAdd(r.Mul(ratio), halfScale.Sub(half)) // (e^2|x| - 1) / 2
	return halfExcess.Div(halfExcess.Add(one)).Or(x.And(signBit))
}

// splitExponent writes a positive x as 2ᵏ (1 + fraction), with 1 + fraction between √½ and √2.
func splitExponent(x value) (k, fraction value) {
	minBits := math.Float64bits(math.Sqrt2 / 2)
	moved := x.AddInt(jit.Integer(math.Float64bits(1) - minBits))
	k = moved.ShiftRight(52).Or(jit.Constant(0x1p52)).Sub(jit.Constant(0x1p52 + 1023))
	return k, moved.And(jit.Integer(1<<52 - 1)).AddInt(jit.Integer(minBits)).Sub(one)
}

// handleLogLimits returns the logarithm of x, given its value where x is positive and finite.
func handleLogLimits(x, logarithm value) value {
	logarithm = x.Less(jit.Constant(math.Inf(1))).Blend(logarithm, x).Or(x.Less(zero))
	return x.Equal(zero).Blend(jit.Constant(math.Inf(-1)), logarithm)
}

// recordLog uses ln(1 + f) = 2 artanh s with s = f / (2 + f), in which 2s = f - s f.
func recordLog(x value) value {
	k, fraction := splitExponent(x)
	s := fraction.Div(fraction.Add(two))
	square := s.Mul(s)
	tail := evaluatePolynomial(square, logSeries).Mul(square).Sub(fraction)
	return handleLogLimits(x, k.MulAdd(jit.Constant(math.Ln2), s.MulAdd(tail, fraction)))
}

// recordExtendedLog returns the logarithm of x as the sum of two numbers, to about 60 bits.
func recordExtendedLog(x value) (high, low value) {
	k, fraction := splitExponent(x)
	denominator := fraction.Add(two)
	s := fraction.Div(denominator)
	negated, square := s.Xor(signBit), s.Mul(s)
	sError := negated.MulAdd(fraction.Sub(denominator.Sub(two)), negated.MulAdd(denominator, fraction)).Div(denominator)
	low = evaluatePolynomial(square, logSeries).MulAdd(s.Mul(square), k.MulAdd(jit.Constant(ln2Low), sError.Add(sError)))
	high, carry := addWithError(k.Mul(jit.Constant(ln2High)), s.Add(s))
	high, low = addWithError(high, low.Add(carry))
	return handleLogLimits(x, high), low
}

// addWithError returns the rounded sum and its error. larger is zero, or of the greater magnitude.
func addWithError(larger, smaller value) (sum, roundingError value) {
	sum = larger.Add(smaller)
	return sum, larger.Sub(sum).Add(smaller)
}

func recordPow(base, exponent value) value {
	const maxFiniteExponent = 710
	high, low := recordExtendedLog(base.Abs())
	product := exponent.Mul(high)
	correction := exponent.MulAdd(low, exponent.MulAdd(high, product.Xor(signBit)))
	power := recordExp(product, correction.And(product.Abs().Less(jit.Constant(maxFiniteExponent))))

	// A power of integers is an integer, which the last bit must not miss.
	isIntegral := func(x value) value { return x.Floor().Equal(x) }
	isExact := isIntegral(exponent).And(isIntegral(base)).And(zero.Less(exponent)).And(power.Less(jit.Constant(0x1p52)))
	power = isExact.Blend(power.Add(half).Floor(), power)

	halved := exponent.Mul(half)
	isOdd := halved.Sub(halved.Floor()).Equal(half)
	isUndefined := base.Less(zero).And(exponent.Floor().NotEqual(exponent))
	return exponent.Equal(zero).Or(base.Equal(one)).Blend(one, power.Or(isOdd.And(base).And(signBit)).Or(isUndefined))
}

// recordSine returns the sine of x plus some quarter turns. Above 2⁵¹, where x has no fraction left, the result is
// only a number between -1 and 1.
func recordSine(x value, quarterTurns float64) value {
	const (
		first  = 0x1.921fb54442d18p0
		second = 0x1.1a62633145c07p-54
		third  = math.Pi/2 - first - second
	)
	rounded := x.MulAdd(jit.Constant(2/math.Pi), jit.Constant(rounder+quarterTurns))
	k := rounded.Sub(jit.Constant(rounder + quarterTurns))
	r := k.MulAdd(jit.Constant(-third), k.MulAdd(jit.Constant(-second), k.MulAdd(jit.Constant(-first), x))).Clip(jit.Constant(-1), one)
	square := r.Mul(r)
	sine := evaluatePolynomial(square, sinSeries).MulAdd(r.Mul(square), r)
	cosine := evaluatePolynomial(square, cosSeries).MulAdd(square, jit.Constant(-0.5)).MulAdd(square, one)
	isEven := rounded.ShiftLeft(63).ShiftRight(1).Equal(zero)
	return isEven.Blend(sine, cosine).Xor(rounded.ShiftLeft(62).And(signBit))
}
