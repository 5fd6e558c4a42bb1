package gradient

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A held step is suspended for the rest of its period once the gradient has changed by more than these factors
// allow, as it does in an instability, at a pole or for an outlier. Both apply to sums of squares.
const (
	// allowedMoveFactor multiplies the squared distance that the recent moves would have covered as a random walk.
	allowedMoveFactor = 16
	// allowedChangeFactor multiplies the last period's changes, which may have pointed out of the set and moved nothing.
	allowedChangeFactor = 4
)

// periodState holds an adaptive step through a period, and sums what the next adaptation needs. A learner's period
// ends with the tape's if an outcome arrives in that round, and otherwise goes on.
type periodState struct {
	step, allowedChanges                      *tape.Var
	count, move, squaredMoves, squaredChanges *tape.Var
	// unseenMove is the part of the drift that is more recent than the decision whose gradient arrives, and
	// unseenProducts sums each move times that. Both are nil without delay.
	unseenMove, unseenProducts *tape.Var
}

// periodSums are the sums over a period where it ends, and zero elsewhere.
type periodSums struct {
	count, move, squaredMoves, squaredChanges, unseenProducts *tape.Value
	decayFactor                                               *tape.Value // of a memory, over the period
}

func newPeriodState(seat learn.Seat, poolCount int) *periodState {
	newVar := func(name string, size int) *tape.Var {
		return seat.Set.Crowd.Var(size, seat.Start.Batch().Number(0)).Named(name)
	}
	p := &periodState{
		step: newVar("held step", poolCount), allowedChanges: newVar("allowed changes", poolCount),
		count: newVar("period count", 1), move: newVar("period move", seat.Set.Size()),
		squaredMoves: newVar("period squared moves", poolCount), squaredChanges: newVar("period squared changes", poolCount),
	}
	if !seat.Delay.IsLiteral(0) {
		p.unseenMove, p.unseenProducts = newVar("unseen move", seat.Set.Size()), newVar("period unseen products", poolCount)
	}
	return p
}

// accumulate records adding term to sum. It returns the total where isEnding is not zero, and restarts the sum there.
func accumulate(sum *tape.Var, term, isEnding *tape.Value) *tape.Value {
	total, zero := sum.Add(term), term.Batch().Number(0)
	term.Batch().AtPeriodEnd(func() { sum.SetWhere(isEnding, zero) })
	return tape.Where(isEnding, total, zero)
}

// addChange records a squared change in the gradient, and returns the step to take unless the period ends.
func (p *periodState) addChange(sums *periodSums, squaredChange, weight *tape.Value) (step *tape.Value) {
	if sums.squaredChanges = squaredChange; p == nil {
		return nil
	}
	isAllowed := p.squaredChanges.Get().Add(squaredChange).LessEqual(p.allowedChanges.Get())
	sums.squaredChanges = accumulate(p.squaredChanges, squaredChange, weight)
	return tape.Where(isAllowed, p.step.Get(), weight.Batch().Number(0))
}

// addMove records a move, which is zero where the outcome did not arrive.
func (p *periodState) addMove(sums *periodSums, move *tape.Value, seat learn.Seat, o learn.Outcome) {
	squaredMove := seat.Set.SumCoupledComponents(move.Square())
	if sums.count, sums.move, sums.squaredMoves = o.Arrived, move, squaredMove; p == nil {
		return
	}
	sums.count, sums.move = accumulate(p.count, o.Arrived, o.Arrived), accumulate(p.move, move, o.Arrived)
	sums.squaredMoves = accumulate(p.squaredMoves, squaredMove, o.Arrived)
	if p.unseenMove != nil {
		unseen := p.unseenMove.Get().Mul(computeLagRate(seat, o).Not())
		p.unseenMove.Set(unseen.Add(move))
		sums.unseenProducts = accumulate(p.unseenProducts, seat.Set.SumCoupledComponents(move.Mul(unseen)), o.Arrived)
	}
}

// computeLagRate records the share of the unseen moves that an outcome makes known.
func computeLagRate(seat learn.Seat, o learn.Outcome) *tape.Value {
	return o.Arrived.Mul(seat.ComputePendingUpdateCount(o).Plus(1).Reciprocal())
}

// holdStep records the step of the next period. squaredDistance is the random-walk distance of the recent steps.
func (p *periodState) holdStep(step, squaredDistance *tape.Value, sums periodSums, o learn.Outcome) {
	if p == nil {
		return
	}
	p.step.SetWhere(o.Arrived, step)
	changesInDistance := squaredDistance.Sqrt().Div(step.MaxScalar(space.MinDivisor)).Square()
	p.allowedChanges.SetWhere(o.Arrived, changesInDistance.Times(allowedMoveFactor).Add(sums.squaredChanges.Times(allowedChangeFactor)))
}

// approximateDecay records about (1 - rate) to the power count. It is exact at a count of 0 or 1, and not negative.
func approximateDecay(rate, count *tape.Value) *tape.Value {
	loss := rate.Mul(count)
	return loss.Div(loss.Sub(rate).Times(0.5).Plus(1)).Not().MaxScalar(0)
}
