// Package homotopy follows the curve on which n equations in n+1 variables hold, with an Euler predictor and a Newton
// corrector. The last variable is the parameter.
package homotopy

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"
	"gonum.org/v1/gonum/floats"
)

const (
	minStepSize       = 1e-7 // below which the path is abandoned
	maxCorrectorSteps = 8
	maxDistanceFactor = 3   // a first correction above this multiple of TargetDistance suggests another branch
	maxResidual       = 0.1 // that [Equations] may return at the end of a step
)

// Equations writes a row for each equation at position: its n+1 derivatives, and then its value. It returns the
// maximum relative residual, or 0 if the length of a correction alone is to decide.
type Equations func(position []float64, rows [][]float64) (residual float64)

// Settings control the steps. They may be changed between steps.
type Settings struct {
	StepSize, MaxStepSize float64 // in arc length; a negative StepSize goes backwards
	TargetDistance        float64 // of a prediction from the path
	Tolerance             float64 // the length of a correction that ends the corrector
}

// Tracer is a point on a path.
type Tracer struct {
	Settings
	Position, Tangent []float64

	equations Equations
	// orientation is the sign of the system's determinant. It is constant along a path, so a change indicates a
	// jump to another branch.
	orientation bool
	// system has the Jacobian of the equations, and then the tangent as its last row. Two extra columns are the
	// right-hand sides for the correction and the next tangent.
	system                  [][]float64
	correction, nextTangent []float64
}

// NewTracer starts at position, in the direction of an increasing parameter. [Tracer.CorrectAtFixedParameter] must be
// called before the first step.
func NewTracer(equations Equations, position []float64, settings Settings) *Tracer {
	size := len(position)
	return &Tracer{
		Settings: settings, Position: position, Tangent: make([]float64, size), equations: equations,
		system:     slices.Collect(slices.Chunk(make([]float64, size*(size+2)), size+2)),
		correction: make([]float64, size), nextTangent: make([]float64, size),
	}
}

// CorrectAtFixedParameter takes a Newton step that keeps the parameter, unless the system is singular, and returns its
// length. It resets the tangent to the parameter's axis.
func (t *Tracer) CorrectAtFixedParameter() (distance float64) {
	clear(t.Tangent)
	t.Tangent[len(t.Tangent)-1] = 1
	t.buildNewtonSystem(t.Position)
	t.orientation = t.solveNewtonSystem()
	if distance = floats.Norm(t.correction, 2); distance < math.Inf(1) {
		floats.Sub(t.Position, t.correction)
	}
	return distance
}

// AlignTangent replaces the tangent with the true one of the latest correction.
func (t *Tracer) AlignTangent() {
	floats.ScaleTo(t.Tangent, 1/floats.Norm(t.nextTangent, 2), t.nextTangent)
}

func (t *Tracer) buildNewtonSystem(position []float64) (residual float64) {
	n := len(position) - 1
	residual = t.equations(position, t.system[:n])
	for _, row := range t.system[:n] {
		row[n+2] = 0
	}
	t.system[n] = append(append(t.system[n][:0], t.Tangent...), 0, 1)
	return residual
}

// AdvanceStep takes a step along the path, halving the step size as needed, and reports whether it succeeded.
func (t *Tracer) AdvanceStep() bool {
	for ; math.Abs(t.StepSize) > minStepSize; t.StepSize /= 2 {
		if predictorError, ok := t.tryStep(); ok {
			t.StepSize = min(t.StepSize*min(math.Sqrt(t.TargetDistance/predictorError), 2), t.MaxStepSize)
			return true
		}
	}
	return false
}

// tryStep takes one step of the current size. It fails if the corrector suggests that the step left the path.
func (t *Tracer) tryStep() (predictorError float64, ok bool) {
	position := floats.AddScaledTo(make([]float64, len(t.Position)), t.Position, t.StepSize, t.Tangent)
	maxCorrection := maxDistanceFactor * t.TargetDistance
	for iteration := range maxCorrectorSteps {
		residual := t.buildNewtonSystem(position)
		orientation := t.solveNewtonSystem()
		distance := floats.Norm(t.correction, 2)
		if !(distance <= max(maxCorrection, t.Tolerance)) {
			return 0, false
		}
		if iteration == 0 {
			predictorError = distance
		}
		floats.Sub(position, t.correction)
		if maxCorrection = distance / 2; distance > t.Tolerance || residual > maxResidual {
			continue
		}
		secant := floats.Norm(t.nextTangent, 2) // of the turning angle, since its dot product with the old tangent is 1
		if secant > 1+t.TargetDistance || orientation != t.orientation {
			return 0, false
		}
		t.Position = position
		t.AlignTangent()
		return predictorError, true
	}
	return 0, false
}

// solveNewtonSystem solves the system by Gaussian elimination, and reports whether its determinant is positive. If
// it is singular, the correction is not finite.
func (t *Tracer) solveNewtonSystem() (positive bool) {
	rows, n := t.system, len(t.system)
	positive = true
	for j := range rows {
		pivotRow := j
		for i := j + 1; i < n; i++ {
			if math.Abs(rows[i][j]) > math.Abs(rows[pivotRow][j]) {
				pivotRow = i
			}
		}
		rows[j], rows[pivotRow] = rows[pivotRow], rows[j]
		if (pivotRow != j) != (rows[j][j] < 0) {
			positive = !positive
		}
		from := max(j-(j-n-2)&7, 0) // full SIMD vectors are faster, and entries before the pivot are never read
		for _, row := range rows[j+1:] {
			f64.AddScaled(row[from:], -row[j]/rows[j][j], rows[j][from:])
		}
	}
	for i, row := range slices.Backward(rows) {
		t.correction[i] = (row[n] - f64.DotProduct(row[i+1:n], t.correction[i+1:])) / row[i]
		t.nextTangent[i] = (row[n+1] - f64.DotProduct(row[i+1:n], t.nextTangent[i+1:])) / row[i]
	}
	return positive
}
