package certify

import (
	"math"

	"example.com/settle.git/tape"
)

// A singularitySearch bisects segments towards a pole, a jump or a narrow peak, which a scan may step
// over. It keeps the half in which the slopes at the ends explain less of the change in the reward.
type singularitySearch struct {
	left, right segmentEnd
	// endParameters holds the index of the component that a segment runs along, and a fraction of its range.
	endParameters                     *tape.Var
	moveToEnd, keepLeft, start, split *tape.Program
}

// segmentEnd is an action with its merit and slope.
type segmentEnd struct{ action, merit, gradient *tape.Var }

func newSingularitySearch(c *bestResponseSearch) *singularitySearch {
	// splitFraction is not a half, so that no trial lands exactly on a pole at a round number.
	const splitFraction = math.Sqrt2 / 3
	b, set := c.set.Crowd.Batch(), c.set
	zero, one := b.Number(0), b.Number(1)
	newEnd := func() segmentEnd { return segmentEnd{set.Var(zero), set.Crowd.Var(1, zero), set.Var(zero)} }
	s, trial := &singularitySearch{left: newEnd(), right: newEnd(), endParameters: b.Var(2, zero)}, segmentEnd{c.trial, c.merit, c.meritGradient}
	recordNextTrial := func() {
		c.trial.Set(set.Nearest(s.left.action.Get().Add(s.right.action.Get().Sub(s.left.action.Get()).Times(splitFraction))))
	}
	s.moveToEnd = b.Record(func() {
		low, high := set.Bounds()
		isMoved := b.Indices(set.Size()).Equal(s.endParameters.Get().Slice(0, 1))
		c.trial.Set(set.Nearest(tape.Where(isMoved, low.Add(high.Sub(low).Mul(s.endParameters.Get().Slice(1, 1))), c.actual)))
	})
	s.keepLeft = b.Record(func() { s.left.copyWhere(one, trial) })
	s.start = b.Record(func() {
		s.right.copyWhere(one, trial)
		recordNextTrial()
	})
	s.split = b.Record(func() {
		c.recordBestGain()
		isInRightPart := computeTrapezoidError(s.left, trial).Less(computeTrapezoidError(trial, s.right))
		s.left.copyWhere(isInRightPart, trial)
		s.right.copyWhere(isInRightPart.Not(), trial)
		recordNextTrial()
	})
	return s
}

func (e segmentEnd) copyWhere(condition *tape.Value, from segmentEnd) {
	e.action.SetWhere(condition, from.action.Get())
	e.merit.SetWhere(condition, from.merit.Get())
	e.gradient.SetWhere(condition, from.gradient.Get())
}

// computeTrapezoidError records the error of the trapezoid rule over a segment. It is infinite if the reward
// is finite at only one end, and 0 if at neither.
func computeTrapezoidError(from, to segmentEnd) *tape.Value {
	predicted := zeroNonFinite(from.gradient.Get().Add(to.gradient.Get())).Dot(to.action.Get().Sub(from.action.Get())).Times(0.5)
	mismatch := zeroNonFinite(to.merit.Get().Sub(from.merit.Get()).Sub(predicted).Abs())
	return tape.Where(isFinite(from.merit.Get()).Equal(isFinite(to.merit.Get())), mismatch, mismatch.Batch().Number(math.Inf(1)))
}

// zeroNonFinite records v with 0 for each component that is NaN or infinite.
func zeroNonFinite(v *tape.Value) *tape.Value { return tape.Where(isFinite(v), v, v.Batch().Number(0)) }

// searchSingularities divides the axes through the actual action into segments, and bisects each.
func (c *bestResponseSearch) searchSingularities() {
	const (
		skewExponent   = 1.03 // keeps the inner ends of the segments off round numbers
		splitCount     = 32   // which narrows to about 1e-10 of a segment
		budgetFraction = 8    // the divisor of evaluationBudget
	)
	size, segmentCount := c.set.Size(), c.evaluationBudget/budgetFraction/(splitCount+2)
	if segmentCount == 0 {
		return
	}
	if c.singularities == nil {
		c.singularities = newSingularitySearch(c)
	}
	s, perAxis := c.singularities, max(segmentCount/size, 1)
	for i := 0; i < min(segmentCount, perAxis*size) && c.ctx.Err() == nil; i++ {
		for end, keep := range []*tape.Program{s.keepLeft, s.start} {
			s.endParameters.Fill(float64(i/perAxis), math.Pow(float64(i%perAxis+end)/float64(perAxis), skewExponent))
			c.runPrograms(s.moveToEnd, c.evaluation, keep)
		}
		for range splitCount {
			c.runPrograms(c.evaluation, s.split)
		}
	}
}
