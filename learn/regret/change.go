package regret

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// The tests of [Forgetting.Adaptive] are cumulative sums (Page, 1954) of scores in standard deviations:
//
//	sum ← max(0, sum + min(score, maxScore) - slack),  and a change is detected at sum > threshold
//
// With no change, one is detected in fewer than one of exp(2 × slack × threshold) outcomes.
const (
	// maxScore keeps a few outliers from being detected as a change.
	maxScore = 3
	// restartSlack is half the smallest change that is detected quickly, a quarter of a standard deviation.
	restartSlack = 0.125
	// restartThreshold makes a false restart rarer than one in 250,000 outcomes, and detects a change of
	// one standard deviation in 60.
	restartThreshold = 50
	// riseSlack is larger than restartSlack, since a choice that is nearly the best must not be explored
	// much while nothing changes.
	riseSlack = 0.5
	// riseThreshold allows a false alarm in 3,000 outcomes of a choice, since that forgets only this choice.
	riseThreshold = 8
	// riseExplorationGain is the logarithm of the factor by which one standard deviation of evidence
	// multiplies a choice's exploration. A choice that is tried once in 200 rounds could not otherwise
	// gather its evidence within 1,000.
	riseExplorationGain = 1.5
	// riseExplorationOffset is subtracted from that factor, so that one high payoff adds little exploration.
	riseExplorationOffset = 2
	// maxRiseExploration bounds the weight that the evidence adds to a choice, beside the strategy's 1.
	maxRiseExploration = 0.2
	// adaptiveExplorationFactor lowers the default uniform exploration by what the evidence adds on average
	// with no change, so that the regret stays the same.
	adaptiveExplorationFactor = 0.7
	// minProbabilityRatio is the minimum probability, over that of exploring a choice, that a payoff is divided
	// by. A decision from before a restart may have had one too small for the restarted step.
	minProbabilityRatio = 0.5
)

// updateCumulativeSums records one step of a cumulative sum where isObserved is 1, and returns the sum.
func updateCumulativeSums(sum *tape.Var, score *tape.Value, slack float64, isObserved *tape.Value) *tape.Value {
	return sum.SetWhere(isObserved, sum.Get().Add(score.Min(score.Batch().Number(maxScore))).Plus(-slack).MaxScalar(0))
}

// A banditChangeDetector restarts its learner when the payoffs fall below the means of their choices. A
// choice that is rarely played may also become the best by rising. So it explores a choice more while
// that pays above both its own mean and the mean of all payoffs, and at last forgets its past.
type banditChangeDetector struct {
	funcLearner
	ownsFilter        bool // the learner itself does not clip payoffs
	fallSum, riseSums *tape.Var
	moments           choiceMoments
}

func newBanditChangeDetector(r funcLearner) banditChangeDetector {
	d := banditChangeDetector{funcLearner: r, ownsFilter: r.filter == nil, fallSum: r.newScalar("fall sum", 0, noDecay), riseSums: r.newVector("rise sums", noDecay)}
	d.moments = newChoiceMoments(r.choiceSet, "reference")
	if d.ownsFilter {
		d.filter = newOutlierFilter(r.choiceSet)
	}
	return d
}

// computeChoiceExploration returns the probability that the default exploration gives each choice.
func (d banditChangeDetector) computeChoiceExploration() *tape.Value {
	return d.computeDefaultExploration(d.filter.sampleCount.Get()).Div(d.choiceCount)
}

func (d banditChangeDetector) Decide() learn.Decision {
	decision := d.funcLearner.Decide()
	extra := d.riseSums.Get().Times(riseExplorationGain).Exp().Plus(-riseExplorationOffset).MaxScalar(0).Mul(d.computeChoiceExploration())
	decision.Action = normaliseWeights(decision.Action.Add(extra.Min(d.Number(maxRiseExploration))))
	return decision
}

func (d banditChangeDetector) Learn(memo []*tape.Value, o learn.Outcome) {
	isTaken := o.Choice.OneHot(d.set.Size())
	deviation := isTaken.Dot(d.moments.variances()).Max(d.filter.variance()).Sqrt()
	isScored := deviation.Mul(isTaken.Dot(d.moments.counts.Get())).Positive().Mul(o.Arrived)
	standardise := func(mean *tape.Value) *tape.Value {
		return o.Signal.Sub(mean).Div(deviation.MaxScalar(space.MinDivisor))
	}
	ownScore, overallScore := standardise(isTaken.Dot(d.moments.means.Get())), standardise(d.filter.mean.Get())

	o.Probability = o.Probability.Max(d.computeChoiceExploration().Times(minProbabilityRatio))
	d.funcLearner.Learn(memo, o)
	if d.ownsFilter {
		d.filter.addPayoff(o)
	}
	d.moments.addPayoff(d.filter.latest.clipped, isTaken.Mul(d.filter.latest.isValid))

	riseSums := updateCumulativeSums(d.riseSums, ownScore.Min(overallScore.Plus(riseSlack)), riseSlack, isTaken.Mul(isScored))
	d.resetChoices(d.Number(riseThreshold).Less(riseSums))
	d.resetState(d.Number(restartThreshold).Less(updateCumulativeSums(d.fallSum, ownScore.Times(-1), restartSlack, isScored)))
}

// A fullChangeDetector restarts its learner when some choice keeps paying more than the strategy.
type fullChangeDetector struct {
	funcLearner
	regretSums *tape.Var
	// The scale of the scores is the root mean square of each round's largest regret, of either sign.
	sampleCount, squareSum, maxSquare *tape.Var
}

func newFullChangeDetector(r funcLearner) fullChangeDetector {
	return fullChangeDetector{
		funcLearner: r, regretSums: r.newVector("regret sums", noDecay), sampleCount: r.newScalarSum("regret count"),
		squareSum: r.newScalarSum("regret squares"), maxSquare: r.newScalar("max regret square", 0, noDecay),
	}
}

func (d fullChangeDetector) Learn(memo []*tape.Value, o learn.Outcome) {
	gains, _ := d.subtractMax(o.Signal)
	regrets := gains.Sub(gains.Dot(d.strategy())).Mul(d.available)
	d.funcLearner.Learn(memo, o)

	square := regrets.Square().MaxComponent().Mul(o.Arrived)
	// A square counts up to the largest earlier one, so no single outlier sets the scale.
	meanSquare := d.squareSum.Add(square.Min(d.maxSquare.Get())).Div(d.sampleCount.Add(o.Arrived).MaxScalar(1))
	d.maxSquare.Set(d.maxSquare.Get().Max(square))
	sums := updateCumulativeSums(d.regretSums, regrets.Div(meanSquare.Sqrt().MaxScalar(space.MinDivisor)), restartSlack, o.Arrived)
	d.resetState(d.Number(restartThreshold).Less(sums.MaxComponent()))
}
