package certify

import (
	"context"
	"math"
	"slices"

	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// A bestResponseSearch finds the best responses of one group.
type bestResponseSearch struct {
	*deviationEvaluator
	// Each phase of the search is scaled to evaluationBudget, which is fullBudget unless the search is brief.
	evaluationBudget, fullBudget int
	replicates                   []int // those that are searched

	payoff                        *tape.Var // at the actual profile
	best, gain                    *tape.Var
	gainBound                     *tape.Var // an upper bound on the gain, if the reward is concave
	rewardScale, excessScale      *tape.Var // the largest sampled change in the player's reward, and in each excess
	initialPrices                 *tape.Var // of the shared constraints
	sampleParameters              *tape.Var // of the next sample: its index, its position along the first component, and a radius
	iterate                       *tape.Var // the best action of this ascent
	iterateMerit, iterateGradient *tape.Var // the merit and its gradient there
	step, stalledSteps            *tape.Var
	isActive                      *tape.Var
	thresholds                    *thresholdScan // compiled when first needed
	magnitudes                    *magnitudeScan // likewise

	moveToActual, initialise, moveToSample, updateScales, keepBestSample, resetPenalties, startAscent, stepAscent, updatePrices, moveToIterate, moveToBest *tape.Program

	isPoleFree    bool               // see [game.PoleFree]
	singularities *singularitySearch // compiled when first needed

	ctx   context.Context
	round int
	err   error
}

func newBestResponseSearch(p *deviationEvaluator, entries int) *bestResponseSearch {
	// workBudget bounds evaluations × entries, where the fixed cost of an evaluation counts as overhead entries.
	const workBudget, overhead, minEvaluations, maxEvaluations = 50_000_000, 128, 200, 4000
	b, crowd := p.set.Crowd.Batch(), p.set.Crowd
	zero := b.Number(0)
	c := &bestResponseSearch{
		deviationEvaluator: p, fullBudget: min(max(workBudget/((entries+overhead)*p.sampleCount*p.turnCount), minEvaluations), maxEvaluations),
		payoff: crowd.Var(1, zero), best: p.set.Var(zero), gain: crowd.Var(1, zero), gainBound: crowd.Var(1, zero),
	}
	c.evaluationBudget, c.moveToActual = c.fullBudget, b.Record(func() { c.trial.Set(c.actual) })
	if c.isLinear() || c.isTooLarge {
		c.initialise = b.Record(c.recordTangentGain)
		return c
	}
	c.sampleParameters, c.isActive, c.iterate, c.iterateGradient = b.Var(3, zero), b.Var(1, zero), p.set.Var(zero), p.set.Var(zero)
	c.iterateMerit, c.step, c.stalledSteps = crowd.Var(1, zero), crowd.Var(1, zero), crowd.Var(1, zero)
	if c.constraintCount > 0 {
		c.rewardScale, c.excessScale, c.initialPrices = crowd.Var(1, zero), crowd.Var(c.constraintCount, zero), b.Var(c.constraintCount, zero)
		c.updateScales, c.resetPenalties, c.updatePrices = b.Record(c.recordScaleUpdate), b.Record(c.recordPenaltyReset), b.Record(c.recordPriceUpdate)
	}
	c.initialise, c.moveToSample, c.keepBestSample = b.Record(c.recordInitialisation), b.Record(c.recordSampleMove), b.Record(c.recordBestSample)
	c.startAscent, c.stepAscent = b.Record(c.recordAscentStart), b.Record(c.recordAscentStep)
	c.moveToIterate = b.Record(func() {
		c.trial.Set(c.iterate.Get())
		c.iterateMerit.Set(b.Number(math.Inf(-1)))
	})
	c.moveToBest = b.Record(func() { c.trial.Set(c.best.Get()) })
	return c
}

// runPrograms runs programs in order and skips nil ones. c.evaluation is run once for each sample and turn.
func (c *bestResponseSearch) runPrograms(programs ...*tape.Program) {
	for _, program := range programs {
		switch {
		case c.err != nil || program == nil:
		case program == c.evaluation:
			c.err = c.evaluateTrial(c.round)
		default:
			c.err = program.Run(c.round, 1)
		}
	}
}

func (c *bestResponseSearch) findBestResponses(ctx context.Context, round int) error {
	const scaleSampleCount = 17
	c.ctx, c.round = ctx, round
	if c.runPrograms(c.evaluation, c.initialise); c.isLinear() || c.isTooLarge {
		return c.err
	}
	for i := 0; i < scaleSampleCount && c.constraintCount > 0; i++ {
		c.sampleParameters.Fill(float64(i), float64(i)/(scaleSampleCount-1), 0)
		c.runPrograms(c.moveToSample, c.evaluation, c.updateScales)
	}
	c.runPrograms(c.moveToActual)
	if c.maximizeReward(c.evaluationBudget); !c.isConcave() {
		c.scanActionSet()
	}
	return c.err
}

// The evaluations of one scan: samples, and steps of the ascent from the best one.
const samplesPerScan, stepsPerScan = 64, 40

// scanActionSet samples the entire set, and ascends from the best sample of each part.
func (c *bestResponseSearch) scanActionSet() {
	const maxLocalScans, radiusFactor = 6, 16 // the last local scan covers about 6e-8 of the range
	// Most scans cover one slice of the set each. The rest cover shrinking neighbourhoods of the actual action.
	scans := c.evaluationBudget / (samplesPerScan + stepsPerScan)
	near := min(scans/4, maxLocalScans)
	wide := scans - near
	for scan := 0; scan < scans && c.ctx.Err() == nil; scan++ {
		c.runPrograms(c.moveToIterate, c.resetPenalties)
		for i := range samplesPerScan {
			count := float64(scan*samplesPerScan + i)
			if scan < wide {
				c.sampleParameters.Fill(count, count/float64(wide*samplesPerScan-1), 0)
			} else {
				c.sampleParameters.Fill(count, float64(i)/(samplesPerScan-1), math.Pow(radiusFactor, float64(wide-1-scan)))
			}
			c.runPrograms(c.moveToSample, c.evaluation, c.keepBestSample)
		}
		c.runPrograms(c.moveToIterate)
		c.maximizeReward(stepsPerScan)
	}
	c.scanMagnitudes()
	c.scanThresholds(c.moveToActual, c.moveToBest)
	c.followThresholds()
	if !c.isConcave() && !c.isPoleFree {
		c.searchSingularities()
	}
	c.runPrograms(c.moveToBest)
	c.maximizeReward(c.evaluationBudget / 2)
}

// maximizeReward ascends from the trial action, and under constraints again after each update of the prices.
func (c *bestResponseSearch) maximizeReward(maxSteps int) {
	const maxPriceUpdates, minSteps = 12, 20
	if c.constraintCount == 0 {
		c.ascendGradient(maxSteps)
		return
	}
	c.runPrograms(c.resetPenalties)
	for i := 0; i < maxPriceUpdates && c.ascendGradient(max(maxSteps/maxPriceUpdates, minSteps)) > 1; i++ {
		c.runPrograms(c.moveToIterate, c.evaluation, c.updatePrices)
	}
}

// ascendGradient returns the number of steps that it took. It is 1 if the start cannot be improved.
func (c *bestResponseSearch) ascendGradient(maxSteps int) (stepCount int) {
	c.runPrograms(c.startAscent)
	for isActive := true; isActive && stepCount < maxSteps && c.err == nil; stepCount++ {
		c.runPrograms(c.evaluation, c.stepAscent)
		isActive = c.isAnyReplicateActive() && c.ctx.Err() == nil
	}
	return stepCount
}

func (c *bestResponseSearch) isAnyReplicateActive() bool {
	isActive := c.isActive.Array().Data
	return slices.ContainsFunc(c.replicates, func(replicate int) bool { return isActive[replicate] > 0 })
}

// recordTangentGain records the gain along the tangent, and the best response if the reward is linear.
func (c *bestResponseSearch) recordTangentGain() {
	const far = 1e6 // widths; the projection of so long a step maximizes a linear reward
	slope := c.set.ProjectTangent(c.meritGradient.Get())
	best := c.set.Nearest(c.set.Nearest(c.actual.Add(c.recordScaledAscentStep(slope, c.recordUnitAscentStep(slope).Times(far)))))
	gain := slope.Dot(best.Sub(c.actual))
	c.payoff.Set(c.reward.Get())
	if c.best.Set(c.actual); c.isLinear() {
		c.best.Set(best)
		c.gain.Set(gain.Mul(c.meritGradient.Get().Abs().Dot(c.actual.Abs()).Times(payoffRounding).Less(gain)))
	}
	c.gainBound.Set(c.set.MaxLinearGain(c.meritGradient.Get(), c.actual))
}

func (c *bestResponseSearch) recordInitialisation() {
	b := c.set.Crowd.Batch()
	c.payoff.Set(c.reward.Get())
	c.best.Set(c.actual)
	c.gain.Set(b.Number(0))
	c.gainBound.Set(b.Number(math.Inf(1)))
	if c.constraintCount > 0 {
		c.actualExcess.Set(c.excess.Get())
		c.rewardScale.Set(b.Number(0))
		c.excessScale.Set(b.Number(0))
	}
}

// recordSampleMove records moving to the next point of a low-discrepancy sequence over the set.
func (c *bestResponseSearch) recordSampleMove() {
	const overshoot = 0.1 // so that faces and corners are sampled too
	b, size := c.set.Crowd.Batch(), c.set.Size()
	count, along, radius := c.sampleParameters.Get().Slice(0, 1), c.sampleParameters.Get().Slice(1, 1), c.sampleParameters.Get().Slice(2, 1)
	strides, isFirst := make([]float64, size), make([]float64, size)
	for k := range strides {
		strides[k] = random.Seed(uint64(k)).Uniform()
	}
	isFirst[0], strides[min(1, size-1)] = 1, math.Phi
	phase := count.Mul(b.Vector(strides))
	fraction := tape.Where(b.Vector(isFirst), along, phase.Sub(phase.Floor()).Times(1+2*overshoot).Plus(-overshoot))
	low, high := c.set.Bounds()
	nearby := c.actual.Add(fraction.Plus(-0.5).Mul(high.Sub(low)).Mul(radius))
	c.trial.Set(c.set.Nearest(tape.Where(radius, nearby, low.Add(fraction.Mul(high.Sub(low))))))
}

func (c *bestResponseSearch) recordScaleUpdate() {
	raise := func(v *tape.Var, change *tape.Value) {
		v.SetWhere(v.Get().Less(change.Abs()).Mul(isFinite(change)), change.Abs())
	}
	raise(c.rewardScale, c.reward.Get().Sub(c.payoff.Get()))
	raise(c.excessScale, c.excess.Get().Sub(c.actualExcess.Get()))
}

func (c *bestResponseSearch) recordPenaltyReset() {
	const penaltyFactor = 10 // the penalty of a typical excess then outweighs a typical change in the reward
	one := c.set.Crowd.Batch().Number(1)
	stiffness := c.rewardScale.Get().Times(penaltyFactor).Div(c.excessScale.Get().Square())
	c.penalty.Set(tape.Where(stiffness.Positive().Mul(isFinite(stiffness)), stiffness, one))
	c.prices.Set(c.initialPrices.Get())
}

func (c *bestResponseSearch) recordPriceUpdate() {
	c.prices.Set(c.recordPrices(c.excess.Get()))
	c.penalty.Set(c.penalty.Get().Times(2))
}

// recordBestSample records keeping the trial action as the iterate, if its merit is the highest of its scan.
func (c *bestResponseSearch) recordBestSample() {
	c.recordBestGain()
	higher := c.iterateMerit.Get().Less(c.merit.Get())
	c.iterate.SetWhere(higher, c.trial.Get())
	c.iterateMerit.SetWhere(higher, c.merit.Get())
}

// recordBestGain records keeping the trial action, if it is feasible and the best so far.
func (c *bestResponseSearch) recordBestGain() {
	const minExcessScale = 1e-100 // keeps the quotient finite
	const tolerance = 1e-12       // of a constraint, as a fraction of excessScale; its price is subtracted from the gain
	gain := c.reward.Get().Sub(c.payoff.Get())
	allowed := c.set.Crowd.Batch().Number(1)
	if c.constraintCount > 0 {
		over := c.recordAddedExcess(c.excess.Get()).MaxScalar(0)
		allowed = over.LessEqual(c.excessScale.Get().Times(tolerance)).Not().SumComponents().Not().Positive()
		gain = gain.Sub(over.Dot(c.prices.Get().Max(c.rewardScale.Get().Div(c.excessScale.Get().MaxScalar(minExcessScale)))).Times(2))
	}
	better := c.gain.Get().Max(c.recordMinGain()).Less(gain).Mul(allowed)
	c.best.SetWhere(better, c.trial.Get())
	c.gain.SetWhere(better, gain)
}

// payoffRounding is the relative rounding error of a payoff: 4 units in the last digit.
const payoffRounding = 0x1p-50

// recordRoundingError records the rounding error of a difference of payoffs.
func (c *bestResponseSearch) recordRoundingError() *tape.Value {
	return c.payoff.Get().Abs().Times(payoffRounding)
}

// recordMinGain records the smallest gain that counts. Constraints hold only to within rounding too.
func (c *bestResponseSearch) recordMinGain() *tape.Value {
	if c.constraintCount == 0 {
		return c.recordRoundingError()
	}
	const constraintRounding = 1e-11 // of rewardScale; 10 times the tolerance of a constraint
	return c.recordRoundingError().Add(c.rewardScale.Get().Times(constraintRounding))
}

func isFinite(v *tape.Value) *tape.Value { return v.Abs().LessEqual(v.Batch().Number(math.MaxFloat64)) }
