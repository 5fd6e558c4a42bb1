package space

import (
	"math"

	"example.com/settle.git/tape"
)

// ControllerGain is the set of a linear controller's gains: all matrices of one shape, in row-major order. The
// set is unbounded, so Initial gives its starting point, and Scale the length scale of steps and exploration.
type ControllerGain struct {
	Columns        int
	Initial, Scale *tape.Value
}

// PackMetric returns the metric that accompanies the gradient of a [ControllerGain]. The square matrices
// covariance and curvature are in row-major order, and weight the gain's columns and rows. stepFraction is
// the fraction of a full step that each player can take if all move simultaneously.
func PackMetric(covariance, curvature *tape.Value, stepFraction float64) *tape.Value {
	return tape.Concat(covariance, curvature, covariance.Batch().Number(stepFraction))
}

// UnpackMetric is the inverse of [PackMetric].
func (g ControllerGain) UnpackMetric(metric *tape.Value) (covariance, curvature, stepFraction *tape.Value) {
	covariance = metric.Slice(0, g.Columns*g.Columns)
	return covariance, metric.Slice(covariance.Size, g.RowCount()*g.RowCount()), metric.Slice(metric.Size-1, 1)
}

// RowCount returns the number of rows of the gain.
func (g ControllerGain) RowCount() int { return g.Size() / g.Columns }

// Size implements [Factor].
func (g ControllerGain) Size() int { return g.Initial.Size }

// Project implements [Factor].
func (ControllerGain) Project(point *tape.Value) (nearest, normalized *tape.Value) {
	return point, point
}

// ProjectionDerivative implements [Factor].
func (ControllerGain) ProjectionDerivative(_, direction *tape.Value) *tape.Value { return direction }

// MaxLinearGain implements [Factor]. It is infinite on an unbounded set.
func (g ControllerGain) MaxLinearGain(_, _ *tape.Value) *tape.Value {
	return g.Initial.Batch().Number(math.Inf(1))
}

// ProjectTangent implements [Factor].
func (ControllerGain) ProjectTangent(direction *tape.Value) *tape.Value { return direction }

// SumCoupledComponents implements [Factor].
func (ControllerGain) SumCoupledComponents(v *tape.Value) *tape.Value { return v.SumComponents() }

// Width implements [Factor].
func (g ControllerGain) Width() *tape.Value { return g.Scale }

// Bounds implements [Factor], with the box around Initial whose diagonal is Scale.
func (g ControllerGain) Bounds() (low, high *tape.Value) {
	half := g.Scale.Times(0.5 / math.Sqrt(float64(g.Size())))
	return g.Initial.Sub(half), g.Initial.Add(half)
}

// Centre implements [Factor].
func (g ControllerGain) Centre() *tape.Value { return g.Initial }
