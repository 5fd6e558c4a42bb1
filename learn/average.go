package learn

import (
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

const (
	// In the average, round n has the weight n^(averageRate - 1). These weights forget the start sooner than equal
	// weights, for 20% more variance.
	averageRate = 1.7
	// maxAverageLag limits the distance from the iterate to its average, in random-walk distances of the
	// recent moves. Noise seldom carries it so far, so a greater distance is progress, or a drift.
	maxAverageLag = 6
)

// IterateAverage is the weighted average of a noisy learner's iterates, which is its reported strategy. The step
// can then stay large enough for the slowest direction, while the average cancels the noise in all. A nil
// IterateAverage reports the iterate itself.
type IterateAverage struct {
	set    *space.Set
	offset *tape.Var // the average minus the iterate
}

// NewIterateAverage returns nil unless seat.ReportsAverage is set.
func NewIterateAverage(seat Seat) *IterateAverage {
	if !seat.ReportsAverage {
		return nil
	}
	return &IterateAverage{seat.Set, seat.Set.Var(seat.Start.Batch().Number(0)).Named("average offset")}
}

// AddMove records a move of the iterate, which is zero where nothing arrived. It leaves the average where it is.
func (a *IterateAverage) AddMove(move *tape.Value) {
	if a != nil {
		a.offset.Set(a.offset.Get().Sub(move))
	}
}

// AddIterate records giving the iterate the weight of updateCount updates, where the outcome arrived. history
// already holds their moves.
func (a *IterateAverage) AddIterate(updateCount *tape.Value, history MoveHistory, o Outcome) {
	if a == nil {
		return
	}
	b, offset := updateCount.Batch(), a.offset.Get()
	decayFactor := o.RecordImportanceWeight().Mul(updateCount).Mul(b.Number(averageRate).Div(b.Round().Plus(1))).Min(b.Number(1)).Not()
	limit := history.SumOfSquares().Div(a.set.SumCoupledComponents(offset.Square()).Plus(space.MinDivisor)).Sqrt().Times(maxAverageLag)
	a.offset.SetWhere(o.Arrived, offset.Mul(decayFactor.Min(limit)))
}

// ComputeAverage records the average, given the last iterate.
func (a *IterateAverage) ComputeAverage(iterate *tape.Value) *tape.Value {
	if a == nil {
		return iterate
	}
	return a.set.Nearest(iterate.Add(a.offset.Get())) // which undoes only rounding
}
