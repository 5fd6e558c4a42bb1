package space

import (
	"cmp"
	"math"
	"slices"

	"example.com/settle.git/tape"
)

// Budget is the subset of a box whose components sum to between MinSum and MaxSum. The sum is fixed if the two
// are the same value.
type Budget struct {
	Crowd *tape.Crowd
	Box
	MinSum, MaxSum *tape.Value
}

// HasFixedSum reports whether the sum is a single number.
func (b Budget) HasFixedSum() bool { return b.MinSum == b.MaxSum }

// Project implements [Factor].
func (b Budget) Project(point *tape.Value) (nearest, normalized *tape.Value) {
	shifted := point.Sub(b.recordShift(point))
	if b.HasFixedSum() {
		point = shifted
	}
	return shifted.Clip(b.Low, b.High), point
}

// recordShift records the multiplier of the sum's constraint. Where only the sum limits a component from above,
// the set is a simplex, whose multiplier is quicker to find.
func (b Budget) recordShift(point *tape.Value) *tape.Value {
	lowest := b.sumComponents(b.Low)
	maxExcess, minExcess := b.MaxSum.Sub(lowest), b.MinSum.Sub(lowest)
	excess := point.Sub(b.Low).Repeat(b.Components)
	switch isSimplex := maxExcess.Positive().Mul(b.Low.Add(maxExcess).LessEqual(b.High)).IsAlwaysTrue(); {
	case isSimplex && b.HasFixedSum():
		return tape.SimplexShift(excess, maxExcess)
	case isSimplex && minExcess.Positive().Not().IsAlwaysTrue():
		return tape.SimplexShift(excess, maxExcess).MaxScalar(0)
	}
	return tape.ProjectionShift(point, b.Low, b.High, b.MinSum, b.MaxSum)
}

// MaxLinearGain implements [Factor]. In a simplex, which may have fixed components, the maximiser is a vertex.
func (b Budget) MaxLinearGain(direction, from *tape.Value) *tape.Value {
	lowest, isFree := b.sumComponents(b.Low), b.Low.Less(b.High)
	maxExcess, minExcess := b.MaxSum.Sub(lowest), b.MinSum.Sub(lowest).MaxScalar(0)
	isVertexFeasible := b.Low.Add(maxExcess).LessEqual(b.High)
	if !isVertexFeasible.Max(isFree.Not()).Mul(isFree.MaxComponent()).IsAlwaysTrue() {
		return b.recordGreedyGain(direction, from)
	}
	direction = direction.Repeat(b.Components)
	best := tape.Where(isFree, direction, direction.Batch().Number(math.Inf(-1))).MaxComponent()
	return best.Mul(tape.Where(best.Positive(), maxExcess, minExcess)).Sub(direction.Dot(from.Sub(b.Low)))
}

// recordGreedyGain fills the components in decreasing order of their coefficients.
func (b Budget) recordGreedyGain(direction, from *tape.Value) *tape.Value {
	inputs := []*tape.Value{direction, from, b.Low.Repeat(b.Components), b.High.Repeat(b.Components), b.MinSum, b.MaxSum}
	return b.Crowd.PerPlayer(inputs, 1, func() func([][]float64, []float64) {
		order := make([]int, b.Components)
		return func(in [][]float64, out []float64) {
			coefficients, from, low, high, minSum, maxSum := in[0], in[1], in[2], in[3], in[4][0], in[5][0]
			sum, gain := 0.0, 0.0
			for k := range order {
				order[k], sum = k, sum+low[k]
			}
			slices.SortFunc(order, func(i, j int) int { return cmp.Compare(coefficients[j], coefficients[i]) })
			for _, k := range order {
				limit := minSum
				if coefficients[k] > 0 {
					limit = maxSum
				}
				increment := max(min(high[k]-low[k], limit-sum), 0)
				sum, gain = sum+increment, gain+float64(coefficients[k]*(low[k]+increment-from[k]))
			}
			out[0] = gain
		}
	})
}

// ProjectTangent implements [Factor].
func (b Budget) ProjectTangent(direction *tape.Value) *tape.Value {
	if !b.HasFixedSum() {
		return direction
	}
	return subtractMaskedMean(direction, b.Low.Less(b.High))
}

// SumCoupledComponents implements [Factor].
func (b Budget) SumCoupledComponents(v *tape.Value) *tape.Value { return v.SumComponents() }

// Width implements [Factor].
func (b Budget) Width() *tape.Value {
	low, high := b.Bounds()
	return computeNorm(high.Sub(low).Repeat(b.Components)).Min(b.MaxSum.Sub(b.sumComponents(low))).Min(b.sumComponents(high).Sub(b.MinSum))
}

// Bounds implements [Factor].
func (b Budget) Bounds() (low, high *tape.Value) {
	return b.Low.Max(b.High.Sub(b.sumComponents(b.High).Sub(b.MinSum))), b.High.Min(b.Low.Add(b.MaxSum.Sub(b.sumComponents(b.Low))))
}

// Centre implements [Factor]. It is the point of the box's diagonal whose sum is the midpoint of the feasible
// range.
func (b Budget) Centre() *tape.Value {
	low, high := b.Bounds()
	lowest, highest := b.sumComponents(low), b.sumComponents(high)
	middle := b.MinSum.Max(lowest).Add(b.MaxSum.Min(highest)).Times(0.5)
	return low.Add(high.Sub(low).Mul(middle.Sub(lowest).Div(highest.Sub(lowest).MaxScalar(MinDivisor))))
}

func (b Budget) sumComponents(v *tape.Value) *tape.Value {
	return v.Repeat(b.Components).SumComponents()
}

// MinDivisor is a floor for divisors that may be zero, small enough to change nothing else.
const MinDivisor = 1e-280

// subtractMaskedMean subtracts the mean of the available components, and zeroes the others.
func subtractMaskedMean(v, available *tape.Value) *tape.Value {
	count := available.Repeat(v.Size).SumComponents().MaxScalar(1)
	return v.Sub(v.Dot(available).Mul(count.Reciprocal())).Mul(available)
}
