package space

import (
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// SampleUniform returns a constant point for each player and replicate, uniformly distributed over the set. purpose
// keys the draws. A factor of another package gets the projection of a point of its bounding box.
func (s *Set) SampleUniform(purpose string) *tape.Value {
	return s.JoinFactors(func(i int, f Factor) *tape.Value {
		purpose := fmt.Sprint(purpose, " ", i)
		draws, scalarDraw := s.Crowd.Draws(purpose, f.Size()).FixedPerReplicate(), s.Crowd.Draws(purpose, 1).For("scalar").FixedPerReplicate()
		switch f := f.(type) {
		case Simplex: // normalised exponential variates are uniform on a simplex
			weights := draws.Uniform().Log().Times(-1).Mul(f.Available)
			return weights.Div(weights.SumComponents())
		case *Policy:
			return f.Flatten(f.States.SampleUniform(fmt.Sprint(purpose, " of player ", s.Crowd.FirstPlayer())))
		case *ByType:
			return f.Flatten(f.Types.SampleUniform(purpose))
		case Ball:
			return f.MapVariates(draws.Normal(), scalarDraw.Uniform())
		case Budget:
			return f.sampleUniform(scalarDraw.Uniform())
		}
		return MapUnitCube(f, draws.Uniform())
	})
}

// MapUnitCube maps a point of the unit cube to the bounding box of f, and projects it on f.
func MapUnitCube(f Factor, point *tape.Value) *tape.Value {
	low, high := f.Bounds()
	nearest, _ := f.Project(low.Add(point.Mul(high.Sub(low))))
	return nearest
}

// MapVariates maps a standard normal vector and a uniform scalar to a uniform point of the ball.
func (b Ball) MapVariates(normal, uniform *tape.Value) *tape.Value {
	radiusFraction := uniform.PowScalar(1 / float64(b.Components))
	return normal.Mul(b.Radius.Mul(radiusFraction).Div(normal.Dot(normal).MaxScalar(MinDivisor).Sqrt()))
}

// sampleUniform returns a uniform point of the set. The bits of seed key each player's draws.
func (b Budget) sampleUniform(seed *tape.Value) *tape.Value {
	size := b.Components
	low, high := b.Bounds()
	low, high = low.Repeat(size), high.Repeat(size)
	// The slack below the maximum sum is one more component, which makes the sum fixed.
	maxSum := b.MaxSum.Min(high.SumComponents())
	slackWidth, total := maxSum.Sub(b.MinSum.Max(low.SumComponents())), maxSum.Sub(low.SumComponents())
	inputs := []*tape.Value{high.Sub(low), slackWidth, total, seed}
	offsets := b.Crowd.PerPlayer(inputs, size, func() func(in [][]float64, out []float64) {
		widths, point := make([]float64, size+1), make([]float64, size+1)
		return func(in [][]float64, out []float64) {
			copy(widths, in[0])
			widths[size] = max(in[1][0], 0)
			sampleFixedSum(point, widths, in[2][0], random.Seed(math.Float64bits(in[3][0])))
			copy(out, point)
		}
	})
	nearest, _ := b.Project(low.Add(offsets))
	return nearest
}

// sampleFixedSum fills point with a uniform sample of the vectors between 0 and widths that sum to total.
//
// All components but the widest are proposed from the density exp(-rate × x), which is constant where the sum is
// fixed, and the widest takes the remainder. Rejection makes that exact for any rate, and takes about √n proposals.
func sampleFixedSum(point, widths []float64, total float64, key random.Key) {
	widthSum := 0.0
	for _, width := range widths {
		widthSum += width
	}
	if total > widthSum/2 { // reflection keeps the rate positive
		sampleFixedSum(point, widths, widthSum-total, key)
		for k, width := range widths {
			point[k] = width - point[k]
		}
		return
	}
	if clear(point); !(total > 0 && tape.IsFinite(widthSum)) {
		return
	}
	rate, widest := findTiltRate(widths, total), slices.Index(widths, slices.Max(widths))
	for proposal := uint64(0); ; proposal++ {
		draws, remainder := key.With(proposal), total
		for k, width := range widths {
			if k != widest {
				// Single precision drops the last bits of the logarithm, which depend on the processor.
				variate := float32(-math.Log1p(draws.With(uint64(k)).Uniform() * math.Expm1(-rate*width)))
				point[k] = min(float64(variate)/rate, width)
				remainder -= point[k]
			}
		}
		if point[widest] = remainder; remainder >= 0 && remainder <= widths[widest] && draws.For("accept").Uniform() < math.Exp(-rate*remainder) {
			return
		}
	}
}

// findTiltRate returns about the rate at which exponential variates, truncated at widths, have the mean sum total.
func findTiltRate(widths []float64, total float64) float64 {
	const bisectionCount = 16 // finds the mean to well within a standard deviation for a million components
	const minRateFraction = 1e-9
	high := float64(len(widths)) / total // no mean exceeds 1/rate
	low := high * minRateFraction
	for range bisectionCount {
		rate, mean := math.Sqrt(low)*math.Sqrt(high), 0.0
		for _, width := range widths {
			if width > 0 {
				mean += 1/rate - width/math.Expm1(rate*width)
			}
		}
		if mean > total {
			low = rate
		} else {
			high = rate
		}
	}
	return high
}
