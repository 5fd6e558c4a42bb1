package regret

import (
	"math"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// fullFeedback marks the rules that observe the payoff of every choice.
type fullFeedback struct{}

// Needs implements [learn.Rule].
func (fullFeedback) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Full} }

// Traits implements [learn.TraitSource].
func (fullFeedback) Traits() learn.Traits { return learn.Traits{Deterministic: true} }

// Hedge is multiplicative weights (Freund and Schapire, 1997):
//
//	probability of a choice ∝ exp(step × its total payoff)
//
// With no step it is AdaHedge (de Rooij, van Erven, Grünwald and Koolen, 2014), whose step is ln K over the
// cumulative mixability gap: the rise of the soft maximum minus its own payoff.
type Hedge struct {
	fullFeedback
	Step       learn.Schedule
	Forgetting Forgetting
}

// Name implements [learn.Rule].
func (Hedge) Name() string { return "hedge" }

// Start implements [learn.Rule].
func (r Hedge) Start(seat learn.Seat) (learn.Learner, error) {
	return startLearner(seat, r.Step, r.Forgetting, func(m choiceSet) funcLearner {
		h := newHedgeState(m, "hedge")
		return funcLearner{strategy: h.computeStrategy, ignoresPlayed: true, update: func(_ *tape.Value, o learn.Outcome) { h.update(o.Signal.Mul(o.RecordImportanceWeight()), nil) }}
	})
}

// A hedgeState is one instance of Hedge, for use inside other rules.
type hedgeState struct {
	choiceSet
	lags, mixabilityGap *tape.Var
}

func newHedgeState(m choiceSet, name string) hedgeState {
	return hedgeState{m, m.newVectorSum(name + " lags"), m.newScalarSum(name + " shortfall")}
}

func (h hedgeState) computeCurrentRate() *tape.Value {
	return h.computeLearningRate(h.logChoiceCount(), h.mixabilityGap.Get())
}

func (h hedgeState) computeStrategy() *tape.Value {
	return pruneProbabilities(h.computeSoftmax(h.lags.Get(), h.computeCurrentRate()))
}

// pruneProbabilities drops the probabilities that are far below rounding, since a large game is quicker to play
// against a sparse strategy. The totals are unchanged, so those choices can return.
func pruneProbabilities(strategy *tape.Value) *tape.Value {
	const maxDenseChoices = 16 // with at most this many choices, sparsity saves no time
	const negligible = 1e-20   // four digits below the rounding of a total of 1
	if strategy.Size <= maxDenseChoices {
		return strategy
	}
	return strategy.Plus(-negligible).MaxScalar(0)
}

// update adds gains to the totals, with the limit maxLead of [choiceSet.addGains].
func (h hedgeState) update(gains, maxLead *tape.Value) {
	rate, strategy := h.computeCurrentRate(), h.computeStrategy()
	sumWeights := func() *tape.Value { return h.computeWeights(h.lags.Get(), rate).SumComponents() }
	before := sumWeights()
	lead := h.addGains(h.lags, gains, maxLead)
	if !h.step.IsSet() {
		rise := lead.Add(sumWeights().Div(before).Log().Div(rate))
		mixabilityGap := rise.Sub(strategy.Dot(gains)).MaxScalar(0)
		if maxLead != nil { // a payoff above the typical range does not shorten a step that is already finite
			isTypical := maxLead.Equal(h.Number(math.Inf(1)))
			mixabilityGap = tape.Where(h.mixabilityGap.Get(), mixabilityGap.Mul(isTypical), mixabilityGap)
		}
		h.mixabilityGap.Add(mixabilityGap)
	}
}

// OptimisticHedge is Hedge that counts the latest payoffs twice, as a forecast of the next (Rakhlin and Sridharan,
// 2013):
//
//	probability of a choice ∝ exp(step × (its total payoff + its latest payoff))
//
// With no step it takes √(ln K / the summed squared errors of its forecasts), each error measured as the range
// over the choices. That stops falling once play converges.
type OptimisticHedge struct {
	fullFeedback
	Step       learn.Schedule
	Forgetting Forgetting
}

// Name implements [learn.Rule].
func (OptimisticHedge) Name() string { return "optimistic-hedge" }

// Start implements [learn.Rule].
func (r OptimisticHedge) Start(seat learn.Seat) (learn.Learner, error) {
	return startLearner(seat, r.Step, r.Forgetting, func(m choiceSet) funcLearner {
		lags, latest, errors := m.newVectorSum("lags"), m.newVector("latest", noDecay), m.newScalar("errors", 0, squaredDecay)
		return funcLearner{
			ignoresPlayed: true,
			strategy: func() *tape.Value {
				lag, _ := m.subtractMax(lags.Get().Add(latest.Get()))
				return pruneProbabilities(m.computeSoftmax(lag, m.computeLearningRate(m.logChoiceCount().Sqrt(), errors.Get().Sqrt())))
			},
			update: func(_ *tape.Value, o learn.Outcome) {
				gains, _ := m.subtractMax(o.Signal.Mul(o.RecordImportanceWeight()))
				forecastError, _ := m.subtractMax(gains.Sub(latest.Get()))
				errors.Add(forecastError.Square().MaxComponent().Mul(o.Arrived))
				m.addGains(lags, gains, nil)
				latest.SetWhere(o.Arrived, gains)
			},
		}
	})
}

// FictitiousPlay (Brown, 1951) takes the choice with the highest total payoff so far, and splits ties by the
// prior. With two players that is the best response to the other's average play. An opponent who knows this can
// force linear regret.
type FictitiousPlay struct {
	fullFeedback
	Forgetting Forgetting
}

// Name implements [learn.Rule].
func (FictitiousPlay) Name() string { return "fictitious-play" }

// Start implements [learn.Rule].
func (r FictitiousPlay) Start(seat learn.Seat) (learn.Learner, error) {
	const rounding = 1e-12 // of a round's payoffs; totals as close as that are tied
	return startLearner(seat, learn.Schedule{}, r.Forgetting, func(m choiceSet) funcLearner {
		lags, slack := m.newVectorSum("lags"), m.newScalarSum("slack")
		return funcLearner{
			ignoresPlayed: true,
			strategy:      func() *tape.Value { return normaliseWeights(m.prior.Mul(slack.Get().LessEqual(lags.Get()))) },
			update: func(_ *tape.Value, o learn.Outcome) {
				gains := o.Signal.Mul(o.RecordImportanceWeight())
				m.addGains(lags, gains, nil)
				slack.Set(slack.Get().Min(gains.Abs().Mul(m.available).MaxComponent().Times(-rounding)))
			},
		}
	})
}
