package gradient

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A stepRule sets the size of a learner's steps.
type stepRule interface {
	// computeStep records the step for a gradient of the given weight, to be taken from position.
	computeStep(gradient, weight, position *tape.Value) *tape.Value
	// addMove records how far that step moved the position.
	addMove(move *tape.Value, o learn.Outcome)
}

type scheduledStep struct{ step *tape.Value }

func (s scheduledStep) computeStep(_, _, _ *tape.Value) *tape.Value { return s.step }
func (scheduledStep) addMove(*tape.Value, learn.Outcome)            {}

// maxChangeGrowth limits the factor by which one gradient, as at a pole, raises the sum of changes.
// The step then shortens a hundredfold at most.
const maxChangeGrowth = 1e4

// adaGradStep is the step
//
//	half the width of the set / √(Σ ‖change in the gradient‖²).
//
// It is independent of units. It stays constant once the gradient converges, and falls like 1/√n under noise.
type adaGradStep struct {
	set                   *space.Set
	maxMove               *tape.Value
	lastGradient, changes *tape.Var
}

// newAdaGradStep starts the sum at the square of gradientScale, unless that is nil. The first step then does not cross
// half the set from an equilibrium.
func newAdaGradStep(set *space.Set, width, gradientScale *tape.Value) adaGradStep {
	b := width.Batch()
	changes := b.Number(space.MinDivisor)
	if gradientScale != nil {
		changes = changes.Add(gradientScale.Square())
	}
	last := set.Var(b.Number(0)).Named("last gradient")
	return adaGradStep{set, width.Times(0.5), last, set.Crowd.Var(set.SumCoupledComponents(last.Get()).Size, changes).Named("changes")}
}

// addGradient records a gradient of the given weight, and returns its squared change from the last.
func (s adaGradStep) addGradient(gradient, weight *tape.Value) (squaredChange *tape.Value) {
	squaredChange = s.set.SumCoupledComponents(gradient.Sub(s.lastGradient.Get()).Square()).Mul(weight.Square())
	s.lastGradient.SetWhere(weight, gradient)
	return squaredChange
}

// addChanges records adding squared changes to their sum. It returns the step, which the caller must keep from
// moving more than maxMove.
func (s adaGradStep) addChanges(squaredChanges *tape.Value) (step *tape.Value) {
	earlier := s.changes.Get()
	isFirst := earlier.LessEqual(earlier.Batch().Number(space.MinDivisor))
	return s.maxMove.Div(s.changes.Add(tape.Where(isFirst, squaredChanges, squaredChanges.Min(earlier.Times(maxChangeGrowth)))).Sqrt())
}

// enlargeStep records multiplying the step by a factor of at least 1.
func (s adaGradStep) enlargeStep(factor *tape.Value) {
	changes := s.changes.Get()
	s.changes.Set(changes.Div(factor.Square()).MaxScalar(2 * space.MinDivisor).Min(changes)) // Tiny itself means no gradient yet
}
