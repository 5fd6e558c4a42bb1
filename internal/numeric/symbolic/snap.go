package symbolic

import (
	"math"

	"example.com/settle.git/tape"
)

// The relative rounding errors that a [Snap] removes.
const (
	// logarithmTolerance covers two logarithms and their quotient.
	logarithmTolerance = 0x1p-51
	// powerTolerance covers exp(p log x), whose error grows with the logarithm of the result, up to
	// results of about 1e15.
	powerTolerance = 0x1p-46
)

// Power returns base to the power exponent. A fractional power is computed through a logarithm, so it
// is wrapped in a [Snap], which restores an exact result such as 1000^(1/3) = 10. [Graph.Simplify] removes
// that from a function of the actions unless the result is rounded or compared.
func (g *Graph) Power(base, exponent *Node) *Node {
	power := g.Apply(Pow, base, exponent)
	if exponent.Op == Number && (exponent.Number == math.Floor(exponent.Number) || exponent.Number == 0.5) {
		return power
	}
	return g.Apply(Snap, power, g.Number(powerTolerance))
}

// Logarithm returns the logarithm of n to the given base, wrapped in a [Snap] as in [Graph.Power].
func (g *Graph) Logarithm(n *Node, base float64) *Node {
	return g.Apply(Snap, g.Apply(Div, g.Apply(Log, n), g.Apply(Log, g.Number(base))), g.Number(logarithmTolerance))
}

// recordRoundingToShortValue records the nearest number of 36 significant bits if that is within the relative
// tolerance of x, and x otherwise.
func recordRoundingToShortValue(x, tolerance *tape.Value) *tape.Value {
	const splitter = 1<<(53-36) + 1 // of Veltkamp's splitting
	scaled := x.Times(splitter)
	rounded := scaled.Sub(scaled.Sub(x))
	return tape.Where(rounded.Sub(x).Abs().LessEqual(x.Abs().Mul(tolerance)), rounded, x)
}
