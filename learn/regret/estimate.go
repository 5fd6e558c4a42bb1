package regret

import (
	"cmp"
	"errors"
	"math"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// banditFeedback marks the rules that observe only the payoff of their own choice. In their comments, K counts the
// choices and n the payoffs received; a loss is the maximum of the payoff range minus this one, and steps are per
// unit of that range. See [scaleEstimator] for the range.
type banditFeedback struct{}

// Needs implements [learn.Rule].
func (banditFeedback) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Payoff} }

var errNoSampledChoice = errors.New("it learns from the payoff of one drawn choice, and this game is not finite; give the actions points, or use one-point")

// A scaleEstimator estimates the horizon and the range of the payoffs online. With an adaptive step that is the
// typical range of an [outlierFilter]. With a given step it is the lowest and highest payoff, and nothing is
// clipped.
type scaleEstimator struct {
	choiceSet
	filter                   *outlierFilter // nil with a given step
	low, high                *tape.Var      // nil with an adaptive step
	received, squaredWeights *tape.Var      // the count of outcomes, and the sum of their squared weights
}

func newScaleEstimator(m choiceSet) scaleEstimator {
	g := scaleEstimator{choiceSet: m, received: m.newScalarSum("received"), squaredWeights: m.newScalar("squared weights", 0, squaredDecay)}
	if m.step.IsSet() {
		g.low, g.high = m.newScalar("lowest", 0, noDecay), m.newScalar("highest", 0, noDecay)
	} else {
		g.filter = newOutlierFilter(m)
		m.AddMigration(migratePayoffRange)
	}
	return g
}

// An observation is a payoff as a learner counts it.
type observation struct {
	payoff, loss *tape.Value
	isValid      *tape.Value // 0 where the payoff does not count, and the loss is then 0
	// maxLead is for [choiceSet.addGains]. A payoff above the typical range, divided by a small probability, would
	// give its choice a lead that takes most of a run to undo. So the lead is limited to what the
	// payoff would add to the likeliest choice. One that recurs then does so where it counts in full.
	maxLead *tape.Value
}

// addOutcome records o, given the strategy that was played or a recent one.
func (g scaleEstimator) addOutcome(o learn.Outcome, strategy *tape.Value) observation {
	isFirst := g.received.Get().Equal(g.Number(0))
	g.received.Add(o.Arrived)
	g.squaredWeights.Add(o.RecordImportanceWeight().Square())
	if g.filter == nil {
		g.low.SetWhere(o.Arrived, tape.Where(isFirst, o.Signal, g.low.Get().Min(o.Signal)))
		g.high.SetWhere(o.Arrived, tape.Where(isFirst, o.Signal, g.high.Get().Max(o.Signal)))
		return observation{payoff: o.Signal, loss: g.high.Get().Sub(o.Signal).Mul(o.Arrived), isValid: o.Arrived}
	}
	filtered := g.filter.addPayoff(o)
	payoff, isValid := filtered.credited, filtered.isValid
	_, high := g.filter.computeTypicalRange()
	loss := high.Sub(payoff).Mul(isValid)
	maxLead := g.payoffRange().Sub(loss).Mul(o.RecordImportanceWeight()).Div(strategy.MaxComponent().MaxScalar(space.MinDivisor))
	return observation{payoff, loss, isValid, tape.Where(high.Less(o.Signal), maxLead, g.Number(math.Inf(1)))}
}

func (g scaleEstimator) payoffRange() *tape.Value {
	if g.filter == nil {
		return g.high.Get().Sub(g.low.Get())
	}
	low, high := g.filter.computeTypicalRange()
	return high.Sub(low).MaxScalar(0)
}

// computeDecayingStep records the given step, or else stepFactor / (range × √n).
func (g scaleEstimator) computeDecayingStep(stepFactor *tape.Value) *tape.Value {
	return g.computeLearningRate(stepFactor, g.payoffRange().Mul(g.squaredWeights.Get().Sqrt()))
}

// computeDecayingShare records min(stepFactor / √n, 1).
func (g scaleEstimator) computeDecayingShare(stepFactor *tape.Value) *tape.Value {
	return computeDecayedShare(stepFactor, g.received.Get())
}

// computeDecayedShare returns initial / √outcomeCount, up to 1.
func computeDecayedShare(initial, outcomeCount *tape.Value) *tape.Value {
	return initial.Div(outcomeCount.MaxScalar(1).Sqrt()).Min(initial.Batch().Number(1))
}

// exp3StepFactor is √(ln K / K).
func (g scaleEstimator) exp3StepFactor() *tape.Value {
	return g.logChoiceCount().Div(g.choiceCount).Sqrt()
}

// estimateByImportanceWeighting records amount / probability for the choice taken and its equivalents, and zero for the
// others. With their true probability, the estimate is unbiased for every choice.
func (m choiceSet) estimateByImportanceWeighting(o learn.Outcome, amount, probability *tape.Value) *tape.Value {
	return cmp.Or(o.EquivalentChoices, o.Choice.OneHot(m.set.Size())).Mul(amount.Mul(o.RecordImportanceWeight()).Div(probability.MaxScalar(space.MinDivisor)))
}

func startBandit(seat learn.Seat, step learn.Schedule, forgetting Forgetting, build func(g scaleEstimator, lags *tape.Var) funcLearner) (learn.Learner, error) {
	if !seat.SamplesChoice {
		return nil, errNoSampledChoice
	}
	return startLearner(seat, step, forgetting, func(m choiceSet) funcLearner {
		g := newScaleEstimator(m)
		r := build(g, m.newVectorSum("lags"))
		r.filter = g.filter
		return r
	})
}
