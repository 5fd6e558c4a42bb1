package certify

import (
	"math"

	"example.com/settle.git/tape"
)

// A magnitudeScan tries actions that are ever nearer to zero, or to the bound that is nearest to it.
// In a range that is far too wide, evenly spaced points all miss the part that matters.
type magnitudeScan struct {
	fraction *tape.Var // of the way to the upper bounds or, if negative, to the lower ones
	move     *tape.Program
}

func (c *bestResponseSearch) scanMagnitudes() {
	const minExponent, maxExponent = 6, 36   // of two: from the resolution of even samples, to ranges 10^9 times too wide
	const minEvaluations, maxSteps = 300, 40 // the budget of the largest games is smaller
	if c.evaluationBudget < minEvaluations || c.ctx.Err() != nil {
		return
	}
	if b := c.set.Crowd.Batch(); c.magnitudes == nil {
		fraction := b.Var(1, b.Number(0))
		c.magnitudes = &magnitudeScan{fraction, b.Record(func() {
			low, high := c.set.Bounds()
			origin := b.Number(0).Clip(low, high)
			c.trial.Set(c.set.Nearest(origin.Add(fraction.Get().Abs().Mul(tape.Where(fraction.Get().Positive(), high, low).Sub(origin)))))
		})}
	}
	c.runPrograms(c.moveToIterate, c.resetPenalties)
	for exponent := minExponent; exponent <= maxExponent; exponent++ {
		for _, sign := range []float64{1, -1} {
			c.magnitudes.fraction.Fill(math.Ldexp(sign, -exponent))
			c.runPrograms(c.magnitudes.move, c.evaluation, c.keepBestSample)
		}
	}
	c.runPrograms(c.moveToIterate)
	c.maximizeReward(maxSteps)
}
