package space

import "example.com/settle.git/tape"

// ProjectionDerivative implements [Factor].
func (b Box) ProjectionDerivative(point, direction *tape.Value) *tape.Value {
	return direction.Mul(b.interiorMask(point))
}

func (b Box) interiorMask(point *tape.Value) *tape.Value {
	return b.Low.Less(point).Mul(point.Less(b.High))
}

// ProjectionDerivative implements [Factor].
func (b Ball) ProjectionDerivative(point, direction *tape.Value) *tape.Value {
	distance := computeNorm(point).Max(b.Radius)
	normal := point.Mul(b.Radius.Less(distance).Div(distance))
	return direction.Sub(normal.Mul(normal.Dot(direction))).Mul(b.Radius.Div(distance))
}

// ProjectionDerivative implements [Factor].
func (b Budget) ProjectionDerivative(point, direction *tape.Value) *tape.Value {
	shift := tape.ProjectionShift(point, b.Low, b.High, b.MinSum, b.MaxSum)
	free := b.interiorMask(point.Sub(shift))
	isBinding := shift.Abs().Positive().Max(b.MinSum.Equal(b.MaxSum))
	return tape.Where(isBinding, subtractMaskedMean(direction, free), direction.Mul(free))
}

// ProjectionDerivative implements [Factor].
func (s Simplex) ProjectionDerivative(point, direction *tape.Value) *tape.Value {
	nearest, _ := s.Project(point)
	return subtractMaskedMean(direction, nearest.Positive())
}

// ProjectionDerivative implements [Factor].
func (s *Set) ProjectionDerivative(point, direction *tape.Value) *tape.Value {
	points, directions := s.SplitByFactor(point), s.SplitByFactor(direction)
	return s.JoinFactors(func(i int, f Factor) *tape.Value { return f.ProjectionDerivative(points[i], directions[i]) })
}
