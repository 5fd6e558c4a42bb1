package localsearch

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/tape"
)

// FollowGradientSigns follows the directions of the gradients alone, halving a player's step size whenever
// its gradient reverses. That converges to a kink, where Newton's method has no zero to find.
func (n *NewtonSolver) FollowGradientSigns(ctx context.Context, z []float64) {
	const workBudget, minCount, maxCount = 1 << 28, 200, 5000
	n.chooseScalingUnits(z)
	n.updateAnchorNorm(z)
	stepSizes, gradient, last := floats.ScaleTo(n.NewVector(), 1e-3, n.Width), n.NewVector(), n.NewVector()
	for i := n.ActionCount; i < len(z); i++ {
		stepSizes[i] = 1e-3 * n.anchorNorm * n.unit[i]
	}
	maxStepSizes := floats.ScaleTo(n.NewVector(), 100, stepSizes)
	for range min(max(workBudget/n.EvaluationCost(), minCount), maxCount) {
		n.ProjectTangent(gradient, n.ComputeGradient(gradient, z))
		if !tape.IsFinite(floats.Sum(gradient)) || ctx.Err() != nil {
			return
		}
		agreement, squares := n.SumStepGroups(n.a, floats.MulTo(n.a, gradient, last)), n.SumStepGroups(n.b, floats.MulTo(n.b, gradient, gradient))
		for i := range z {
			if agreement[i] < 0 {
				stepSizes[i] /= 2
			} else if agreement[i] > 0 {
				stepSizes[i] = min(stepSizes[i]*1.2, maxStepSizes[i])
			}
			n.c[i] = z[i] + stepSizes[i]*gradient[i]/replaceInvalidScale(math.Sqrt(squares[i]))
		}
		if slices.Equal(n.Project(n.c, n.c), z) {
			return
		}
		floats.SubTo(last, n.c, z)
		copy(z, n.c)
	}
}
