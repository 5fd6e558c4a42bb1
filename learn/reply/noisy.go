package reply

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A noisyLearner is Kiefer and Wolfowitz's method. A difference across a shrinking width includes the jumps within
// it, so its mean is the slope of the expected reward. The strategy is an average of its play.
type noisyLearner struct {
	learn.Seat
	action, average        *tape.Var
	count, meanSquaredGain *tape.Var
}

func newNoisyLearner(seat learn.Seat) *noisyLearner {
	crowd := seat.Set.Crowd
	zero := crowd.Batch().Number(0)
	return &noisyLearner{
		Seat: seat, action: seat.Set.Var(seat.Start).Named("action"), average: seat.Set.Var(seat.Start).Named("average"),
		count: crowd.Var(1, zero).Named("count"), meanSquaredGain: crowd.Var(1, zero).Named("mean squared gain"),
	}
}

// computeScale records the length scale of the moves: the set's width, or less if the action is far smaller.
func (l *noisyLearner) computeScale(count *tape.Value) *tape.Value {
	const maxActionMultiple = 6 // a smaller multiple would trap a player that noise has moved near zero
	width := l.Set.Width()
	return l.Set.SumCoupledComponents(l.average.Get().Abs()).Times(maxActionMultiple).Add(width.Div(count.Sqrt())).Min(width)
}

func (l *noisyLearner) Decide() learn.Decision {
	const initialWidth, widthDecay = 0.4, 0.25 // which balances the bias at a kink against the variance
	action, count := l.action.Get(), l.count.Get().Plus(1)
	width := l.computeScale(count).Mul(count.PowScalar(-widthDecay)).Times(initialWidth)
	draw := l.Set.Crowd.Draws("alternative direction", l.Set.Size()).Uniform()
	direction := l.Set.ProjectTangent(draw.Sub(draw.Less(draw.Batch().Number(0.5)))) // from 0.5 to 1 in size, of either sign
	alternative := l.Set.Nearest(action.Add(direction.Mul(width)))
	return learn.Decision{Action: action, Alternative: alternative, Memo: []*tape.Value{alternative.Sub(action).Div(width.MaxScalar(space.MinDivisor))}}
}

func (l *noisyLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	const initialStep, stepDecay = 0.4, 0.6 // a decay below 1 lets the average reach the best rate
	const forgetting = 3                    // the means weigh round n by about n^(forgetting - 1)
	count := l.count.Get().Plus(1)
	weight := count.Plus(forgetting - 1).Reciprocal().Times(forgetting)
	updateMean := func(mean *tape.Var, sample *tape.Value) *tape.Value {
		return mean.SetWhere(o.Arrived, mean.Get().Add(sample.Sub(mean.Get()).Mul(weight)))
	}
	gain := o.Signal.Div(updateMean(l.meanSquaredGain, o.Signal.Square()).MaxScalar(space.MinDivisor).Sqrt())
	step := l.computeScale(count).Mul(count.Add(l.Delay).PowScalar(-stepDecay)).Times(initialStep)
	updateMean(l.average, l.action.SetWhere(o.Arrived, l.Set.Nearest(l.action.Get().Add(step.Mul(gain).Mul(memo[0])))))
	l.count.SetWhere(o.Arrived, count)
}

func (l *noisyLearner) Strategy() *tape.Value { return l.average.Get() }

// IsAveraged implements [learn.IterateAverager].
func (*noisyLearner) IsAveraged() bool { return true }
