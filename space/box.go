package space

import "example.com/settle.git/tape"

// Box is the set of vectors whose components each lie between finite bounds.
type Box struct {
	Components int
	Low, High  *tape.Value
}

// Size implements [Factor].
func (b Box) Size() int { return b.Components }

// Project implements [Factor].
func (b Box) Project(point *tape.Value) (nearest, normalized *tape.Value) {
	return point.Clip(b.Low, b.High), point
}

// MaxLinearGain implements [Factor].
func (b Box) MaxLinearGain(direction, from *tape.Value) *tape.Value {
	return direction.Mul(b.High.Sub(from)).Max(direction.Mul(b.Low.Sub(from))).SumComponents()
}

// ProjectTangent implements [Factor].
func (b Box) ProjectTangent(direction *tape.Value) *tape.Value { return direction }

// SumCoupledComponents implements [Factor].
func (b Box) SumCoupledComponents(v *tape.Value) *tape.Value { return v }

// Width implements [Factor].
func (b Box) Width() *tape.Value { return b.High.Sub(b.Low) }

// Bounds implements [Factor].
func (b Box) Bounds() (low, high *tape.Value) { return b.Low, b.High }

// Centre implements [Factor].
func (b Box) Centre() *tape.Value { return b.Low.Add(b.High).Times(0.5) }

// Ball is the set of vectors no longer than a radius.
type Ball struct {
	Components int
	Radius     *tape.Value
}

// Size implements [Factor].
func (b Ball) Size() int { return b.Components }

// Project implements [Factor].
func (b Ball) Project(point *tape.Value) (nearest, normalized *tape.Value) {
	return point.Mul(b.Radius.Div(computeNorm(point).Max(b.Radius))), point
}

// MaxLinearGain implements [Factor].
func (b Ball) MaxLinearGain(direction, from *tape.Value) *tape.Value {
	return computeNorm(direction).Mul(b.Radius).Sub(direction.Dot(from))
}

// ProjectTangent implements [Factor].
func (b Ball) ProjectTangent(direction *tape.Value) *tape.Value { return direction }

// SumCoupledComponents implements [Factor].
func (b Ball) SumCoupledComponents(v *tape.Value) *tape.Value { return v.SumComponents() }

// Width implements [Factor].
func (b Ball) Width() *tape.Value { return b.Radius.Times(2) }

// Bounds implements [Factor].
func (b Ball) Bounds() (low, high *tape.Value) { return b.Radius.Times(-1), b.Radius }

// Centre implements [Factor].
func (b Ball) Centre() *tape.Value { return b.Radius.Batch().Number(0) }

func computeNorm(v *tape.Value) *tape.Value { return v.Dot(v).Sqrt() }
