package lanewise

import (
	"math"

	"example.com/settle.git/internal/kernel/jit"
	"example.com/settle.git/random"
)

// The functions here are the methods With, At, Uniform and Normal of [random.Key].

func mixKey(key, n value) value {
	z := key.AddInt(n)
	z = z.Xor(z.ShiftRight(30)).MulInt(jit.Integer(random.FirstMultiplier))
	z = z.Xor(z.ShiftRight(27)).MulInt(jit.Integer(random.SecondMultiplier))
	return z.Xor(z.ShiftRight(31))
}

func deriveDrawKey(oddKey, roundKey value) value {
	z := oddKey.MulInt(roundKey)
	return z.Xor(z.ShiftRight(32)).MulInt(jit.Integer(random.SecondMultiplier))
}

// toFraction returns n / 2^width + offset for an integer n, by writing n into the mantissa of a power of two.
func toFraction(n value, width int, offset float64) value {
	base := math.Ldexp(1, 52-width)
	return n.Or(jit.Constant(base)).Sub(jit.Constant(base - offset))
}

func drawUniform(oddKey, roundKey value) value {
	return toFraction(deriveDrawKey(oddKey, roundKey).ShiftRight(12), 52, 0x1p-53)
}

// Single precision is enough for a draw, and halves the polynomials.
var (
	// -2 ln(1 + f) / f, for 1 + f between √½ and √2.
	radiusSeries = []float64{
		-1.999999885220004, 1.0000072689057575, -0.6667022462445811, 0.499400942312797, -0.39797252433611835,
		0.3449489938544155, -0.32467447708715486, 0.20263537073820426,
	}
	// sin(πa) / a in a², for |a| ≤ ½.
	angleSeries = []float64{3.141592640130707, -5.167710083507896, 2.5500775232145503, -0.5982912856197538, 0.07765766030371653}
)

func drawNormal(oddKey, roundKey value) value {
	key := deriveDrawKey(oddKey, roundKey)
	k, fraction := splitExponent(toFraction(key.ShiftRight(33), 31, 0x1p-32))
	radius := evaluatePolynomial(fraction, radiusSeries).MulAdd(fraction, k.Mul(jit.Constant(-2*math.Ln2))).Sqrt()
	// One instruction sets the exponent's bits and flips the sign bit of the key's low half.
	const base = 0x1p20
	angle := key.And(jit.Integer(math.MaxUint32)).Xor(jit.Constant(base + 0.5)).Sub(jit.Constant(base + 0.5))
	return evaluatePolynomial(angle.Mul(angle), angleSeries).Mul(angle).Mul(radius)
}
