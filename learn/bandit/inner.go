package bandit

import (
	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

const (
	// minRelativeWidth is the minimum width as a share of the centre's magnitude. Below it, rounding hides the
	// change in a payoff.
	minRelativeWidth = 1e-7
	// At a centre of 0 the minimum width is a share of the largest: 1/n², which reaches the scale of a range that
	// is a million times too wide within a few thousand rounds, and no less than minWidthShare.
	minWidthShare = 1e-14
	// Late feedback calls for short steps, so the centre hardly moves at first, even far from equilibrium. A width
	// that followed it would leave the gradient below the noise. So the width stays at its largest for
	// wideDelayCount mean delays, and its minimum share then falls like 1/n³.
	wideDelayCount = 100
)

// innerLearner is the gradient learner that an estimator wraps, with the history of its moves that sets the
// default width and the average.
type innerLearner struct {
	gradientLearner learn.Learner
	seat            learn.Seat // of the gradient learner
	widthSchedule   learn.Schedule
	history         learn.MoveHistory
	average         *learn.IterateAverage
}

// startInnerLearner starts the gradient learner of r. isNoisy is true if the gradient estimates are noisy.
func startInnerLearner(r Estimator, seat learn.Seat, isNoisy bool) (*innerLearner, error) {
	l := &innerLearner{widthSchedule: r.Width, history: learn.NewMoveHistory(seat.Set, "width trail")}
	if isNoisy && !r.StepSchedule().IsSet() {
		l.average = learn.NewIterateAverage(seat)
	}
	seat.FeedbackKind, seat.Noisy, seat.SamplesChoice, seat.ReportsAverage = feedback.Full, isNoisy, false, false
	seat.StaysInterior = seat.StaysInterior && !r.Infeasible && !r.StepSchedule().IsSet()
	seat.AdaptsEveryUpdate = true
	var err error
	l.seat = seat
	l.gradientLearner, err = r.innerRule().Start(seat)
	return l, err
}

// computePerturbationWidth records the given width, or else factor times the random-walk distance of the recent moves.
// That is narrow when payoffs are exact, and stays wide under noise, whatever the ranges are.
func (l *innerLearner) computePerturbationWidth(factor float64, maxWidth *tape.Value) *tape.Value {
	b := maxWidth.Batch()
	if l.widthSchedule.IsSet() {
		return l.widthSchedule.CurrentValue(l.seat)
	}
	minShare := b.Round().PowScalar(-2).MaxScalar(minWidthShare)
	if delay := l.seat.Delay; !delay.IsLiteral(0) {
		minShare = minShare.Max(delay.Times(wideDelayCount).PowScalar(3).Mul(b.Round().PowScalar(-3)))
	}
	minWidth := l.seat.Set.SumCoupledComponents(l.gradientLearner.Strategy().Abs()).Times(minRelativeWidth).Max(maxWidth.Mul(minShare))
	return l.history.SumOfSquares().Sqrt().Times(factor).Max(minWidth).Min(maxWidth)
}

// learnGradient records learning from the estimate in o.Signal. The earlier moves decay by decayFactor.
func (l *innerLearner) learnGradient(memo []*tape.Value, o learn.Outcome, decayFactor *tape.Value) {
	before := l.gradientLearner.Strategy()
	l.gradientLearner.Learn(memo, o)
	if l.average != nil || !l.widthSchedule.IsSet() {
		move := l.gradientLearner.Strategy().Sub(before)
		l.history.AddMove(move, decayFactor)
		l.average.AddMove(move)
		l.average.AddIterate(move.Batch().Number(1), l.history, o)
	}
}

// Strategy implements [learn.Learner].
func (l *innerLearner) Strategy() *tape.Value {
	return l.average.ComputeAverage(l.gradientLearner.Strategy())
}

// IsAveraged implements [learn.IterateAverager].
func (l *innerLearner) IsAveraged() bool { return l.average != nil }
