package certify

import (
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

func (c *bestResponseSearch) isConcave() bool { return c.Curvature != game.Unknown }

// recordScaledAscentStep records a move along slope, with each component measured in its own width.
func (c *bestResponseSearch) recordScaledAscentStep(slope, step *tape.Value) *tape.Value {
	return slope.Mul(c.set.Width().Square()).Mul(step)
}

// recordUnitAscentStep records the step size that moves about one width along slope.
func (c *bestResponseSearch) recordUnitAscentStep(slope *tape.Value) *tape.Value {
	const minNorm = 1e-200 // keeps the step finite where slope is 0
	return slope.Abs().Mul(c.set.Width()).SumComponents().MaxScalar(minNorm).Reciprocal()
}

// recordAscentStart records the start of an ascent. If the gradient at the trial action is not finite, the
// ascent falls back to a point slightly further inside the set.
func (c *bestResponseSearch) recordAscentStart() {
	const inwardFraction = 1e-6 // of the distance to the centre
	b, trial := c.set.Crowd.Batch(), c.trial.Get()
	c.iterate.Set(trial.Add(c.set.Centre().Sub(trial).Times(inwardFraction)))
	c.iterateMerit.Set(b.Number(math.Inf(-1)))
	for _, v := range []*tape.Var{c.iterateGradient, c.step, c.stalledSteps} {
		v.Set(b.Number(0))
	}
}

// recordAscentStep records one step of projected ascent, whose length comes from the last secant.
// A player that has finished keeps trying the same action, so that no replicate depends on another.
func (c *bestResponseSearch) recordAscentStep() {
	const (
		maxStalledSteps = 24
		initialStep     = 0.01 // of a width
		// Factors on the last step size: where the secant shows no curvature, and the limit after a success.
		flatGrowth, maxGrowth      = 4, 1e6
		minBacktrack, maxBacktrack = 1.0 / 16, 0.5 // the range of that factor after a rejected step
	)
	c.recordBestGain()
	b := c.set.Crowd.Batch()
	trial, merit, slope := c.trial.Get(), c.merit.Get(), c.meritGradient.Get()
	move, isFirstStep := trial.Sub(c.iterate.Get()), isFinite(c.iterateMerit.Get()).Not()
	before, after := c.set.ProjectTangent(c.iterateGradient.Get()).Dot(move), c.set.ProjectTangent(slope).Dot(move)
	active := c.stalledSteps.Get().Less(b.Number(maxStalledSteps))

	higher, progress := c.iterateMerit.Get().Sub(c.recordRoundingError()).LessEqual(merit), c.iterateMerit.Get().Add(c.recordRoundingError()).Less(merit)
	finished := move.Abs().SumComponents().LessEqual(trial.Abs().SumComponents().Times(payoffRounding)).Mul(isFirstStep.Not())
	if c.isConcave() {
		higher = higher.Max(after.Positive())
		lowered, closed := c.recordGainBound(active, before, after)
		progress, finished = progress.Max(lowered), finished.Max(closed)
	}
	accepted := higher.Mul(isFinite(after.Add(merit))).Mul(active)

	length := move.Div(c.set.Width().MaxScalar(space.MinDivisor)).Square().SumComponents()
	taken := tape.Where(before.Positive(), length.Div(before).Min(c.step.Get()), c.step.Get()) // the projection may have shortened it
	secant := tape.Where(after.Less(before), length.Div(before.Sub(after)), taken.Times(flatGrowth))
	step := tape.Where(accepted, secant.Min(taken.Times(maxGrowth)), secant.Clip(taken.Times(minBacktrack), taken.Times(maxBacktrack)))
	step = c.step.Set(tape.Where(isFirstStep.Mul(accepted), c.recordUnitAscentStep(c.set.ProjectTangent(slope)).Times(initialStep), step))

	c.iterateMerit.SetWhere(accepted, merit)
	point, iterateGradient := c.iterate.SetWhere(accepted, trial), c.iterateGradient.SetWhere(accepted, slope)
	stalledSteps := tape.Where(progress.Mul(accepted), b.Number(0), c.stalledSteps.Get().Plus(1))
	active = c.stalledSteps.Set(tape.Where(finished.Max(active.Not()), b.Number(maxStalledSteps), stalledSteps)).Less(b.Number(maxStalledSteps))
	c.trial.SetWhere(active, c.set.Nearest(point.Add(c.recordScaledAscentStep(c.set.ProjectTangent(iterateGradient), step))))
	c.isActive.Set(c.set.Crowd.MaxOverPlayers(active))
}

// recordGainBound bounds the gain by the tangent at the trial action. If the move passed the maximum, it
// takes the convex combination of the tangents at both ends whose slope along the move is 0, which closes
// the bound at a kink too. closed is 1 if the player's gain is known, or cannot be the group's maximum.
func (c *bestResponseSearch) recordGainBound(active, before, after *tape.Value) (lowered, closed *tape.Value) {
	const relativeTolerance = 1e-12
	const minProgress = 0.01 // of the distance from the bound to the best gain
	trial, merit, slope := c.trial.Get(), c.merit.Get(), c.meritGradient.Get()
	passed, fraction := before.Positive().Mul(after.Times(-1).Positive()), after.Div(after.Sub(before))
	merit = tape.Where(passed, merit.Add(fraction.Mul(c.iterateMerit.Get().Add(before).Sub(merit))), merit)
	slope = tape.Where(passed, slope.Add(fraction.Mul(c.iterateGradient.Get().Sub(slope))), slope)
	moved := trial.Sub(c.actual).Abs().SumComponents().Positive()
	bound := merit.Sub(c.payoff.Get()).Add(c.set.MaxLinearGain(slope, trial)).Add(c.recordRoundingError().Mul(moved))

	lowered = bound.Less(c.gainBound.Get().Sub(c.gainBound.Get().Sub(c.gain.Get()).Times(minProgress)))
	gainBound := c.gainBound.SetWhere(bound.Less(c.gainBound.Get()).Mul(isFinite(bound)).Mul(active), bound)
	return lowered, gainBound.LessEqual(c.set.Crowd.MaxOverPlayers(c.gain.Get()).Times(1 + relativeTolerance).Add(c.recordMinGain().Times(2)))
}
