package bandit

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"example.com/settle.git/feedback"
	"example.com/settle.git/internal/kernel/lanewise"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// maxOrthogonalComponents limits the profile of orthogonal sampling, which takes twice as many rounds
// for one step.
const maxOrthogonalComponents = 4096

const (
	// With exact payoffs the default width is exactOrthogonalWidthFactor times the random-walk distance
	// of moves that decay by exactMoveDecay. That is 4 times their root mean square, so it shrinks with the error.
	exactOrthogonalWidthFactor = 2.9
	exactMoveDecay             = 0.7
	// maxRadiusShare limits the width, as a share of the largest that fits around the set's centre.
	maxRadiusShare = 0.25
	// maxMissingPayoffs is the expected number of a block's perturbations whose every payoff is lost. A
	// player skips its step unless there are none, and so makes about three in four of them.
	maxMissingPayoffs = 0.3
	// assumedLossRate is used for a loss that is a formula or a trace. maxLossRate replaces a rate of 1.
	assumedLossRate = 0.5
	maxLossRate     = 0.99
	// A block waits for randomDelayFactor times the mean of a random delay, which most delays are within.
	randomDelayFactor = 2
)

// orthogonal holds its centre for a block of rounds. Component j of the profile plays
//
//	centre + width × H[r, j], and then centre - width × H[r, j],
//
// for each row r of a Hadamard matrix H. The columns are orthogonal, so in
//
//	gradient[j] = Σ ±H[r, j] × payoff / (2 × rows × width)
//
// the first-order effects of all other components cancel, and the two signs cancel the second-order
// ones. Under loss and delay the block repeats the cycle of perturbations, and each counts once.
type orthogonal struct {
	*innerLearner
	set                      *space.Set
	cycleLength, blockLength int
	columnBits               []*tape.Value // of each component's index in the profile
	isStepGiven              bool
	centre, width            *tape.Var // held through a block
	sum, count               *tape.Var // of the block's payoffs
	// lastBlocks holds, for each perturbation, the last block in which its payoff arrived. It is nil if a
	// block is one cycle.
	lastBlocks *tape.Var
}

func startOrthogonalEstimator(r Estimator, seat learn.Seat) (learn.Learner, error) {
	switch {
	case r.TwoPoint || r.Raw || r.Infeasible || r.Gaussian:
		return nil, errors.New("orthogonal sampling is for one-point, with its default baseline and feasible")
	case seat.Clock == nil:
		return nil, errors.New("orthogonal sampling needs continuous actions, and players who share a clock in one run")
	case seat.Clock.ComponentCount > maxOrthogonalComponents:
		return nil, fmt.Errorf("the profile has %d components, and the limit of orthogonal sampling is %d", seat.Clock.ComponentCount, maxOrthogonalComponents)
	}
	set, b, clock := seat.Set, seat.Start.Batch(), seat.Clock
	zero, bitCount := b.Number(0), bits.Len(uint(clock.ComponentCount-1))
	seat.Delay, seat.PeerLag = zero, nil // a block waits for its payoffs
	inner, err := startInnerLearner(r, seat, seat.Noisy)
	if err != nil {
		return nil, err
	}
	l := &orthogonal{innerLearner: inner, set: set, cycleLength: 2 << bitCount, isStepGiven: r.StepSchedule().IsSet()}
	l.blockLength = l.cycleLength * countCyclesPerBlock(clock.Channel, l.cycleLength)
	l.columnBits = extractBits(clock.FirstComponent.Add(b.Indices(set.Size())), bitCount)
	l.centre, l.width = set.Var(seat.Start), set.Crowd.Var(inner.history.SumOfSquares().Size, zero)
	l.sum, l.count = set.Var(zero), set.Crowd.Var(1, zero)
	if l.blockLength > l.cycleLength {
		l.lastBlocks = set.Crowd.Var(l.cycleLength, b.Number(-1))
	}
	return l, nil
}

// countCyclesPerBlock returns the number of cycles in a block, so that most blocks get a payoff for each perturbation.
func countCyclesPerBlock(channel feedback.Channel, cycleLength int) int {
	_, lossRate := channel.Loss.Rate.Range()
	if channel.Loss.Formula != nil || channel.Loss.Trace != nil {
		lossRate = assumedLossRate
	}
	_, wait := channel.Delay.Mean.Range()
	if channel.Delay.IsRandom() {
		wait *= randomDelayFactor
		lossRate = max(lossRate, math.Exp(-randomDelayFactor)) // about the share of delays that are longer
	}
	cycles := 1.0
	if lossRate > 0 {
		cycles = math.Ceil(lanewise.Log.Evaluate(maxMissingPayoffs/float64(cycleLength)) / lanewise.Log.Evaluate(min(lossRate, maxLossRate)))
	}
	return int(cycles + math.Ceil((wait+channel.Loss.Burst)/float64(cycleLength)))
}

// divideIntegers records the quotient and remainder of integers that are not negative.
func divideIntegers(dividend *tape.Value, divisor int) (quotient, remainder *tape.Value) {
	quotient = dividend.Plus(0.5).Times(1 / float64(divisor)).Floor()
	return quotient, dividend.Sub(quotient.Times(float64(divisor)))
}

// extractBits records the lowest bits of an integer.
func extractBits(integer *tape.Value, count int) []*tape.Value {
	digits := make([]*tape.Value, count)
	for i := range digits {
		integer, digits[i] = divideIntegers(integer, 2)
	}
	return digits
}

// BlockLength implements [learn.BlockLearner].
func (l *orthogonal) BlockLength() int { return l.blockLength }

func (l *orthogonal) Decide() learn.Decision {
	elapsed := l.set.Crowd.Batch().Round().Plus(-1)
	block, position := divideIntegers(elapsed, l.blockLength)
	_, perturbation := divideIntegers(elapsed, l.cycleLength)
	isBlockStart := position.Positive().Not()
	l.startBlock(isBlockStart)

	// The lowest bit of the perturbation is its sign, and the rest is the row: H[r, j] = (-1)^(r · j).
	rowBits := extractBits(perturbation, len(l.columnBits)+1)
	sign := rowBits[0].Times(-2).Plus(1)
	for i, columnBit := range l.columnBits {
		sign = sign.Mul(columnBit.Mul(rowBits[i+1].Times(-2)).Plus(1))
	}
	direction, width := l.set.ProjectTangent(sign), l.width.Get()
	memo := []*tape.Value{direction.Div(width.Times(float64(l.cycleLength)).MaxScalar(space.MinDivisor))}
	if l.lastBlocks != nil {
		memo = append(memo, block, perturbation)
	}
	return learn.Decision{Action: l.set.Nearest(l.centre.Get().Add(direction.Mul(width))), Memo: memo}
}

// startBlock records taking the width and the centre of a block. The centre moves inwards until every
// perturbation is feasible, since a projection would mix the columns.
func (l *orthogonal) startBlock(isBlockStart *tape.Value) {
	b := isBlockStart.Batch()
	factor, maxShare, margin, zero := exactOrthogonalWidthFactor, b.Number(maxRadiusShare), 1.0, b.Number(0)
	if l.seat.Noisy {
		factor, maxShare = exactWidthFactor, maxShare.Mul(b.Round().PowScalar(-maxWidthDecay))
	}
	if l.seat.StaysInterior {
		margin += boundaryMargin
	}
	radius := l.set.JoinFactors(func(_ int, f space.Factor) *tape.Value { return computeMaxPerturbationWidth(f) })
	width := l.computePerturbationWidth(factor, radius.Mul(maxShare)).Min(radius.Times(1 / (1 + 2*boundaryMargin)))
	centre := l.set.NearestInside(l.gradientLearner.Decide().Action, width.Mul(radius.MaxScalar(space.MinDivisor).Reciprocal().Times(margin)))
	l.width.SetWhere(isBlockStart, width)
	l.centre.SetWhere(isBlockStart, centre)
	l.sum.SetWhere(isBlockStart, zero)
	l.count.SetWhere(isBlockStart, zero)
}

// computeMaxPerturbationWidth records the largest width at which every perturbation of a factor's centre is feasible.
func computeMaxPerturbationWidth(factor space.Factor) *tape.Value {
	size := float64(factor.Size())
	switch f := factor.(type) {
	case space.Ball:
		return f.Radius.Times(1 / math.Sqrt(size))
	case space.Budget:
		centre := f.Centre().Repeat(f.Size())
		distance := tape.Where(f.Low.Less(f.High), centre.Sub(f.Low).Min(f.High.Sub(centre)), f.Width())
		radius := distance.Times(-1).MaxComponent().Times(-1)
		if f.HasFixedSum() {
			return radius.Times(0.5) // subtracting their mean at most doubles the signs
		}
		total := centre.SumComponents()
		return radius.Min(total.Sub(f.MinSum).Min(f.MaxSum.Sub(total)).Times(1 / size))
	}
	return factor.Width().Times(0.5)
}

func (l *orthogonal) Learn(memo []*tape.Value, o learn.Outcome) {
	b, isNew := o.Arrived.Batch(), o.Arrived
	if l.lastBlocks != nil {
		block, _ := divideIntegers(b.Round().Plus(-1), l.blockLength)
		perturbation := memo[2].OneHot(l.cycleLength)
		isNew = isNew.Mul(memo[1].Equal(block)).Mul(l.lastBlocks.Get().Dot(perturbation).Less(block))
		l.lastBlocks.SetWhere(perturbation.Mul(isNew), block)
	}
	estimate := learn.Outcome{Signal: l.sum.Add(memo[0].Mul(o.Signal.Mul(isNew))), Reception: b.Number(1 / float64(l.blockLength))}
	estimate.Arrived = isNew.Mul(l.count.Add(isNew).Equal(b.Number(float64(l.cycleLength))))
	if l.isStepGiven {
		estimate.Reception = b.Number(1) // the step is for one block, and must not be reweighted
	}
	decayFactor := estimate.Arrived.Times(exactMoveDecay - 1).Plus(1)
	if l.seat.Noisy {
		decayFactor = learn.ComputeDecayFactor(estimate, l.seat.ComputeMemoryLength(estimate))
	}
	l.learnGradient(nil, estimate, decayFactor)
}
