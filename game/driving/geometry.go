package driving

import "example.com/settle.git/tape"

// A box is a rectangle on the road, rotated by the angle whose sine and cosine it stores.
type box struct {
	x, y, sin, cos        *tape.Value
	halfLength, halfWidth float64
}

func newCarBox(x, y, heading *tape.Value) box {
	// The Taylor series is accurate to 3e-9 at maxHeading and, unlike the sine, runs on vector kernels.
	square := heading.Square()
	sin := square.Times(1.0 / 120).Plus(-1.0 / 6).Mul(square).Plus(1).Mul(heading)
	return box{x, y, sin, sin.Square().Not().Sqrt(), carLength / 2, carWidth / 2}
}

func (c Closure) boundingBox(b *tape.Batch) box {
	return box{b.Number((c.From + c.To) / 2), b.Number(laneCentre(c.Lane)), b.Number(0), b.Number(1), (c.To - c.From) / 2, laneWidth / 2}
}

// laneCentre returns the distance from the right edge of the road to the centre of lane.
func laneCentre(lane int) float64 { return (float64(lane) - 0.5) * laneWidth }

// The distances in metres below which the proximity penalty applies.
const longitudinalMargin, lateralMargin = 5, 1.5

// computeClearance records the largest separation of a and b along the axes of either box, as a fraction of
// longitudinalMargin or lateralMargin. It is negative exactly where they overlap.
func computeClearance(a, b box) *tape.Value {
	dx, dy := b.x.Sub(a.x), b.y.Sub(a.y)
	cos := a.cos.Mul(b.cos).Add(a.sin.Mul(b.sin)) // of the angle between them
	sin := a.cos.Mul(b.sin).Sub(a.sin.Mul(b.cos)).Abs()
	computeSeparation := func(own, other box) *tape.Value {
		ahead := dx.Mul(own.cos).Add(dy.Mul(own.sin)).Abs().Sub(cos.Times(other.halfLength).Add(sin.Times(other.halfWidth).Plus(own.halfLength)))
		beside := dy.Mul(own.cos).Sub(dx.Mul(own.sin)).Abs().Sub(cos.Times(other.halfWidth).Add(sin.Times(other.halfLength).Plus(own.halfWidth)))
		return ahead.Times(1.0 / longitudinalMargin).Max(beside.Times(1 / lateralMargin))
	}
	return computeSeparation(a, b).Max(computeSeparation(b, a))
}
