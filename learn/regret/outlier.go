package regret

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// A payoff's deviation from the mean is clipped in units of the root of the summed squared deviations,
// which is √n standard deviations. An outlier then costs of order √n, as learning itself does, while the
// bias on heavy tails vanishes as n grows. A payoff beyond all earlier ones is clipped at one unit, so it
// at most doubles the variance.
const (
	// repeatedPayoffLimit is the limit, in units, for a payoff that an earlier one has equalled or exceeded.
	// It is wider so that a rare payoff that recurs soon counts in full, and finite so that a second outlier
	// is still limited.
	repeatedPayoffLimit = 4
	// A high payoff is credited to its choice up to creditLimitGrowth units plus creditLimitOffset standard
	// deviations. The choice is then played for about as long as the payoff would pay for, which shows
	// whether it recurs. The offset lets a payoff of a hundred ranges count in full from the start. A low
	// payoff needs no such test: its choice matters only if it is played, and then the payoff recurs.
	creditLimitGrowth, creditLimitOffset = 6, 256
	// typicalRangeRadius limits the range that sets the step to this many standard deviations around the mean.
	// That covers normal noise and 0/1 payoffs with a mean from 0.06 to 0.94, and excludes heavy tails.
	typicalRangeRadius = 4
	// unsetBound stands for an infinite bound before the first payoff, since saved state must be finite.
	unsetBound = 1e300
)

// An outlierFilter clips payoffs and estimates their typical range, with no scale known beforehand. It
// commutes with scaling and shifting the payoffs, and no single payoff sets the range.
type outlierFilter struct {
	choiceSet
	minPayoff, maxPayoff    *tape.Var
	secondMin, secondMax    *tape.Var // the extremes that two payoffs have reached
	sampleCount             *tape.Var
	mean, squaredDeviations *tape.Var // of the clipped payoffs

	latest filteredPayoff // as last recorded
}

func newOutlierFilter(m choiceSet) *outlierFilter {
	return &outlierFilter{
		choiceSet: m,
		minPayoff: m.newScalar("min payoff", unsetBound, noDecay), maxPayoff: m.newScalar("max payoff", -unsetBound, noDecay),
		secondMin: m.newScalar("second min payoff", unsetBound, noDecay), secondMax: m.newScalar("second max payoff", -unsetBound, noDecay),
		sampleCount: m.newScalarSum("sample count"), mean: m.newScalar("mean payoff", 0, noDecay), squaredDeviations: m.newScalarSum("squared deviations"),
	}
}

// A filteredPayoff is a payoff after clipping.
type filteredPayoff struct {
	credited *tape.Value // for totals and means
	clipped  *tape.Value // for variances; it is at most credited
	// isValid is 0 where nothing arrived, and for the first two payoffs if they differ, since either may
	// be an outlier.
	isValid *tape.Value
}

// addPayoff records an outcome.
func (f *outlierFilter) addPayoff(o learn.Outcome) filteredPayoff {
	low := f.secondMin.SetWhere(o.Arrived, o.Signal.Max(f.minPayoff.Get()).Min(f.secondMin.Get()))
	high := f.secondMax.SetWhere(o.Arrived, o.Signal.Min(f.maxPayoff.Get()).Max(f.secondMax.Get()))
	f.minPayoff.SetWhere(o.Arrived, f.minPayoff.Get().Min(o.Signal))
	f.maxPayoff.SetWhere(o.Arrived, f.maxPayoff.Get().Max(o.Signal))
	isValid := low.LessEqual(high).Mul(o.Arrived)

	mean, unit := f.mean.Get(), f.squaredDeviations.Get().Sqrt()
	repeated := o.Signal.Clip(low, high)
	limit := repeated.Sub(mean).Abs().Clip(unit, unit.Times(repeatedPayoffLimit))
	creditLimit := unit.Times(creditLimitGrowth).Add(f.standardDeviation().Times(creditLimitOffset))
	// Until two payoffs differ there is no unit, and only what has been reached twice counts.
	clipped := tape.Where(unit, o.Signal.Clip(mean.Sub(limit), mean.Add(limit)), repeated)
	credited := tape.Where(unit, o.Signal.Clip(clipped, mean.Add(creditLimit)), repeated)
	f.latest = filteredPayoff{credited, clipped, isValid}

	deviation := clipped.Sub(mean).Mul(isValid)
	meanChange := deviation.Div(f.sampleCount.Add(isValid).MaxScalar(1))
	f.mean.Add(meanChange)
	f.squaredDeviations.Add(deviation.Mul(deviation.Sub(meanChange)))
	return f.latest
}

func (f *outlierFilter) standardDeviation() *tape.Value { return f.variance().Sqrt() }

func (f *outlierFilter) variance() *tape.Value {
	return f.squaredDeviations.Get().Div(f.sampleCount.Get().MaxScalar(1))
}

// computeTypicalRange returns an interval that holds all but the rare payoffs. Its width is not positive until
// two payoffs differ.
func (f *outlierFilter) computeTypicalRange() (low, high *tape.Value) {
	radius := f.standardDeviation().Times(typicalRangeRadius)
	return f.mean.Get().Sub(radius).Max(f.secondMin.Get()), f.mean.Get().Add(radius).Min(f.secondMax.Get())
}

// migratePayoffRange converts format 1, which saved only the lowest and the highest payoff. They become
// the typical range, so the strategy is unchanged. Their distribution is unknown, and is taken as the
// widest: half of the payoffs at each end.
func migratePayoffRange(saved tape.SavedState) {
	lowest, highest, received := saved.Get("lowest"), saved.Get("highest"), saved.Get("received")
	if lowest == nil || highest == nil || received == nil {
		return
	}
	saved.Delete("lowest")
	saved.Delete("highest")
	if received[0] == 0 {
		return
	}
	radius := (highest[0] - lowest[0]) / 2
	saved.Set("min payoff", lowest...)
	saved.Set("second min payoff", lowest...)
	saved.Set("max payoff", highest...)
	saved.Set("second max payoff", highest...)
	saved.Set("sample count", received...)
	saved.Set("mean payoff", lowest[0]+radius)
	saved.Set("squared deviations", received[0]*radius*radius)
}
