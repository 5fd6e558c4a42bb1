package gradient

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Limits on a step and on its gain.
const (
	// minRelativeMove is two units of rounding. A shorter move would leave the position unchanged, and
	// so could never show that the step is too short.
	minRelativeMove = 0x1p-51
	// minGain keeps the squares of the moves from underflow.
	minGain = 1e-60
	// maxLogChange times the root of a period's updates limits its change in the logarithm of the gain.
	maxLogChange = 0.4
	// minNormRatio keeps the cosine of the first move finite.
	minNormRatio = 1e-6
)

// The rule for exact gradients.
const (
	// In a steady drift, the logarithm of the gain rises by the sum of these two weights over one memory length.
	// The cosine is small in an oscillation. The projection damps an oscillation faster, but oscillates with it,
	// and under delay would amplify it; so its weight is divided by 1 + the pending updates.
	exactCosineWeight     = 0.8
	exactProjectionWeight = 0.5
	// A squared move above burstThreshold times the recent mean is the onset of an instability. The
	// squared change in the move then cuts the gain with burstWeight, before the instability spreads.
	burstThreshold = 3
	burstWeight    = 4
	// maxBurstCut limits that cut in a period. After one jump at a kink, a deeper cut would make the way back a
	// steady drift, in which the gain would recover.
	maxBurstCut = 0.6
	// maxRelativeChange limits that squared change, in squared moves. A reversal gives 4, and a larger
	// value is a gradient that has just vanished.
	maxRelativeChange = 16
	// memoryExtensionRate is what the memory gains in each update without progress. In an oscillation that
	// persists, the gain then rests at ever slower rotations, and changes ever less.
	memoryExtensionRate = 0.3
	// Progress is a steady drift, or a sum of squared moves below progressThreshold times its own mean
	// over progressWindow memory lengths.
	progressThreshold = 0.3
	progressWindow    = 3
	// maxMomentum is the share of a steady drift that momentum supplies, which makes it ten times as fast.
	maxMomentum = 0.9
)

// The rule for noisy gradients.
const (
	// These weights are lower, so that noise seldom moves the gain by more than a factor of 2.
	noisyCosineWeight     = 0.5
	noisyProjectionWeight = 0.25
	// noisyBias raises the gain in a random walk. The gain rests where the iterate returns towards its
	// mean in about two memory lengths.
	noisyBias = 0.18
	// A move is at most trustRadiusFactor times the random-walk distance of the recent ones, plus
	// minTrustRadius / n² of the largest move, so that an outlier or a pole costs little.
	trustRadiusFactor = 2
	minTrustRadius    = 100
)

// adaptiveStep is the AdaGrad step times a gain. The gain grows while the moves agree with the drift, which is
// their decayed sum, and shrinks while they oppose it. So the step recovers from a gradient that was huge or a
// range that is too wide, finds the edge of stability where gradients are exact, and under noise keeps the
// iterate's relaxation time near the memory length.
//
// That costs several plain updates, so it is done once a period, from the sums in [periodState].
type adaptiveStep struct {
	adaGradStep
	seat    learn.Seat
	history learn.MoveHistory
	drift   *tape.Var
	// laggedDrift is approximately the drift as of the decision whose gradient arrives. It is nil without delay,
	// and with periods, which have [periodState.unseenMove] instead.
	laggedDrift *tape.Var
	// gain is at most 1. What exceeds 1 moves into the AdaGrad step, which then still reacts to large moves.
	gain *tape.Var
	// extraMemory and meanSquares are nil under noise; see memoryExtensionRate.
	extraMemory, meanSquares *tape.Var
	// moveShare is the share of a step by which the position moves.
	moveShare *tape.Value

	periodState *periodState // nil if every update is a period

	// These describe the update being recorded, if it ends a period.
	period periodSums
	// uncutStep is the step without the trust radius, and maxStep the one that moves maxMove.
	uncutStep, maxStep, squaredMoveChanges *tape.Value
	isTooShort, isCapped                   *tape.Value // the step was raised to minRelativeMove; it was cut to the trust radius
}

func newAdaptiveStep(seat learn.Seat, width *tape.Value) *adaptiveStep {
	set, b, history := seat.Set, width.Batch(), learn.NewMoveHistory(seat.Set, "step trail")
	s := &adaptiveStep{
		adaGradStep: newAdaGradStep(set, width, seat.GradientScale), seat: seat, history: history, moveShare: b.Number(1),
		drift: set.Var(b.Number(0)).Named("heading"), gain: set.Crowd.Var(history.SumOfSquares().Size, b.Number(1)).Named("gain"),
	}
	if seat.Set.IsContinuous() && !seat.AdaptsEveryUpdate {
		s.periodState = newPeriodState(seat, s.gain.Get().Size)
	} else if !seat.Delay.IsLiteral(0) {
		s.laggedDrift = set.Var(b.Number(0)).Named("lagged heading")
	}
	if poolCount := s.gain.Get().Size; !seat.Noisy {
		s.extraMemory = set.Crowd.Var(poolCount, b.Number(0)).Named("extra memory")
		s.meanSquares = set.Crowd.Var(poolCount, b.Number(0)).Named("mean squares")
	}
	return s
}

// newAscentStep returns the step of a learner that does not look ahead, which delay shortens from the start.
func newAscentStep(seat learn.Seat, width *tape.Value) *adaptiveStep {
	return newAdaptiveStep(seat, width.Div(seat.Delay.Plus(1)))
}

// atPeriodEnd calls record, whose assignments take effect only in the rounds that end a period.
func (s *adaptiveStep) atPeriodEnd(record func()) {
	if s.periodState == nil {
		record()
	} else {
		s.maxMove.Batch().AtPeriodEnd(record)
	}
}

func (s *adaptiveStep) computeStep(gradient, weight, position *tape.Value) (step *tape.Value) {
	squaredChange := s.addGradient(gradient, weight)
	heldStep := s.periodState.addChange(&s.period, squaredChange, weight)
	s.atPeriodEnd(func() { step = s.addChanges(s.period.squaredChanges).Mul(s.gain.Get()) })

	squaredGradient := s.set.SumCoupledComponents(gradient.Square()).Mul(weight.Square())
	stepPerMove := squaredGradient.Sqrt().MaxScalar(space.MinDivisor).Reciprocal()
	minMove := s.set.SumCoupledComponents(position.Abs()).Mul(s.moveShare.Reciprocal().Times(minRelativeMove))
	minStep := minMove.Mul(stepPerMove)
	// A gradient that has just vanished says nothing of the next ones.
	s.uncutStep = step.Max(minMove.Div(squaredGradient.Max(s.period.squaredChanges).Sqrt().MaxScalar(space.MinDivisor)))
	s.maxStep = s.maxMove.Mul(stepPerMove)
	if s.seat.Noisy { // the part of a gradient that does not change may point out of the set, and move nothing
		floor := s.maxMove.Mul(weight.Batch().Round().PowScalar(-2).Times(minTrustRadius))
		radius := s.history.SumOfSquares().Sqrt().Times(trustRadiusFactor).Add(floor)
		trustedStep := radius.Div(squaredGradient.Min(squaredChange).Sqrt().MaxScalar(space.MinDivisor))
		s.isCapped, step = trustedStep.Less(step), step.Min(trustedStep)
	}
	s.isTooShort, step = step.Less(minStep), step.Max(minStep).Min(s.maxStep)
	s.squaredMoveChanges = s.period.squaredChanges.Mul(step).Mul(step).Mul(s.moveShare.Square())
	if s.periodState == nil {
		return step
	}
	return tape.ChooseByPeriod(step, heldStep)
}

func (s *adaptiveStep) computeMemoryLength(o learn.Outcome) *tape.Value {
	if s.extraMemory == nil {
		return s.seat.ComputeMemoryLength(o)
	}
	return s.seat.ComputeMemoryLength(o).Add(s.extraMemory.Get())
}

// computeMomentum records a move along the drift. It is maxMomentum of the mean move in a steady drift, and
// vanishes in an oscillation, so it speeds up flat directions and leaves the steep ones stable.
func (s *adaptiveStep) computeMomentum(o learn.Outcome) *tape.Value {
	memoryLength, drift := s.computeMemoryLength(o), s.drift.Get()
	steadiness := s.set.SumCoupledComponents(drift.Square()).Div(s.history.SumOfSquares().Mul(memoryLength).Times(2).Plus(space.MinDivisor))
	return drift.Mul(steadiness.Min(drift.Batch().Number(1)).Sqrt().Mul(o.Arrived.Div(memoryLength).Times(maxMomentum)))
}

func (s *adaptiveStep) addMove(move *tape.Value, o learn.Outcome) {
	s.periodState.addMove(&s.period, move, s.seat, o)
	s.atPeriodEnd(func() {
		factor := s.scaleGain(s.computeLogChange(o), s.period.count)
		s.periodState.holdStep(s.uncutStep.Mul(factor).Min(s.maxStep), s.history.SumOfSquares().Div(s.moveShare.Square()), s.period, o)
	})
}

// computeLogChange records adding a period's moves to the drift and the history, and returns the change that they
// call for in the logarithm of the gain. It approximates the sum of the changes from each update.
func (s *adaptiveStep) computeLogChange(o learn.Outcome) *tape.Value {
	p, pending, memoryLength := &s.period, s.seat.ComputePendingUpdateCount(o), s.computeMemoryLength(o)
	b, sumByPool, rate, count := pending.Batch(), s.set.SumCoupledComponents, o.Arrived.Div(memoryLength), p.count.MaxScalar(1)
	// The earlier moves decay over the whole period, and its own over some of it: between 1 and firstFactor.
	firstFactor := approximateDecay(rate, count.Plus(-1))
	p.decayFactor = firstFactor.Mul(rate.Not())
	meanFactor, earlierSquares, earlierDrift := firstFactor.Plus(1).Times(0.5), s.history.SumOfSquares(), s.drift.Get().Mul(rate.Not())
	s.history.AddSquares(p.squaredMoves.Mul(firstFactor.Square().Plus(1).Times(0.5)), p.decayFactor)
	s.drift.Set(earlierDrift.Mul(firstFactor).Add(p.move.Mul(meanFactor)))
	meanDrift := earlierDrift.Add(s.drift.Get().Sub(p.move.Div(count))).Times(0.5) // before a move

	// The sum of each move times the drift before it has a part from the earlier drift, and one from the period's pairs.
	reference, pairs := earlierDrift.Mul(meanFactor), sumByPool(p.move.Square()).Sub(p.squaredMoves).Mul(meanFactor.Times(0.5))
	if s.laggedDrift != nil {
		reference = s.laggedDrift.Add(reference.Sub(s.laggedDrift.Get()).Mul(computeLagRate(s.seat, o)))
	} else if p.unseenProducts != nil {
		pairs = pairs.Sub(p.unseenProducts)
	}

	// A steady drift has squaredDrift = 2 × memoryLength × squares, and a random walk about squares.
	squaredDrift, squares := sumByPool(meanDrift.Square()), s.history.SumOfSquares().Plus(space.MinDivisor)
	steadyLevel, inverseNorm := squares.Mul(memoryLength), squaredDrift.Add(squares).Reciprocal()
	isSteady := steadyLevel.Less(squaredDrift)
	// The projection of a move on the drift, times cosineFactor, is their cosine over memoryLength.
	projection := sumByPool(p.move.Mul(reference)).Add(pairs).Mul(inverseNorm)
	cosineFactor := steadyLevel.Mul(inverseNorm).Times(2).MaxScalar(minNormRatio).Sqrt().Reciprocal()
	var change *tape.Value
	if s.seat.Noisy {
		change = projection.Add(p.squaredMoves.Mul(inverseNorm).Times(noisyBias)).Mul(cosineFactor.Times(noisyCosineWeight).Plus(noisyProjectionWeight))
		change = change.Sub(s.isCapped.Mul(p.squaredMoves.Positive()).Mul(count.Sqrt().Reciprocal()))
	} else {
		change = projection.Mul(cosineFactor.Times(exactCosineWeight).Add(pending.Plus(1).Reciprocal().Times(exactProjectionWeight)))
		meanSquare := p.squaredMoves.Div(count)
		relativeMove := meanSquare.Mul(memoryLength).Div(earlierSquares.Mul(rate.Not().Square()).Add(meanSquare).Plus(space.MinDivisor)).Times(0.5) // to the recent ones
		burst := s.squaredMoveChanges.Min(p.squaredMoves.Times(maxRelativeChange)).Mul(inverseNorm).Mul(b.Number(burstThreshold).Less(relativeMove))
		change = change.Sub(burst.Mul(pending.Plus(1).Times(burstWeight)).Min(b.Number(maxBurstCut)))
		s.extendMemory(isSteady, memoryLength, o)
	}
	// Moves of a unit of rounding go back and forth at an equilibrium, whatever the gain is.
	return change.Mul(isSteady.Max(s.isTooShort.Not()))
}

// extendMemory grows the extra memory, or decays it where the learner makes progress.
func (s *adaptiveStep) extendMemory(isSteady, memoryLength *tape.Value, o learn.Outcome) {
	squares, count := s.history.SumOfSquares(), s.period.count
	mean := s.meanSquares.Add(squares.Sub(s.meanSquares.Get()).Mul(approximateDecay(memoryLength.Times(progressWindow).Reciprocal(), count).Not()))
	isProgressing := isSteady.Max(squares.LessEqual(mean.Times(progressThreshold)))
	decayed := s.extraMemory.Get().Mul(approximateDecay(s.seat.ComputeMemoryLength(o).Reciprocal(), count))
	s.extraMemory.Set(tape.Where(isProgressing, decayed, s.extraMemory.Get().Add(count.Times(memoryExtensionRate))))
}

// scaleGain records multiplying the gain by the exponential of logChange, which comes from updateCount updates.
// It returns that factor.
func (s *adaptiveStep) scaleGain(logChange, updateCount *tape.Value) (factor *tape.Value) {
	b, limit := logChange.Batch(), updateCount.Sqrt().Times(maxLogChange)
	logChange = logChange.Clip(limit.Times(-1), limit)
	if factor = logChange.Exp(); s.periodState == nil {
		factor = logChange.Mul(logChange.Times(0.5).Plus(1)).Plus(1) // the second order is enough for one update
	}
	gain := s.gain.Get().Mul(factor)
	s.enlargeStep(gain.MaxScalar(1))
	s.gain.Set(gain.Clip(b.Number(minGain), b.Number(1)))
	return factor
}
