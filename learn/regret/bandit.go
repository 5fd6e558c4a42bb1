package regret

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

const (
	// implicitExplorationRatio is the ratio of the bias to the step in Neu's theorem 1.
	implicitExplorationRatio = 0.5
	// exp3PStepRatio and exp3PExplorationRatio minimise the bound of Bubeck and Cesa-Bianchi's theorem 3.2.
	exp3PStepRatio, exp3PExplorationRatio = 0.95, 1.05
	// tsallisInitialStep is the step of Zimmert and Seldin's theorem 1 for the reduced-variance estimator.
	tsallisInitialStep = 4
	// tsallisBaselineShare puts the baseline in the middle of the range, which minimises its largest error.
	tsallisBaselineShare = 0.5
)

// Exp3 is Hedge on estimated losses (Auer, Cesa-Bianchi, Freund and Schapire, 2002):
//
//	total of the choice taken ← total - loss / its probability
//	probability of a choice ∝ exp(step × total),  step = √(ln K / Kn)
type Exp3 struct {
	banditFeedback
	Step       learn.Schedule
	Explore    Exploration
	Forgetting Forgetting
	// Baseline is the payoff that losses are measured from, in place of the highest seen.
	Baseline *float64
	// Unweighted leaves out the division by the probability. That is incorrect, and exists for demonstration:
	// probabilities then converge in proportion to 1 / loss, and regret never falls.
	Unweighted bool
}

// Name implements [learn.Rule].
func (Exp3) Name() string { return "exp3" }

// Start implements [learn.Rule].
func (r Exp3) Start(seat learn.Seat) (learn.Learner, error) {
	if err := r.Explore.validate(); err != nil {
		return nil, err
	}
	return startBandit(seat, r.Step, r.Forgetting, func(g scaleEstimator, lags *tape.Var) funcLearner {
		strategy := func() *tape.Value {
			return g.mixUniform(g.computeSoftmax(lags.Get(), g.computeDecayingStep(g.exp3StepFactor())), r.Explore.computeUniformShare(g.choiceSet, g.received.Get()))
		}
		return funcLearner{
			ignoresPlayed: true,
			strategy:      strategy,
			update: func(_ *tape.Value, o learn.Outcome) {
				observed := g.addOutcome(o, strategy())
				gain, probability := observed.loss.Times(-1), o.Probability
				if r.Baseline != nil {
					gain = observed.payoff.Plus(-*r.Baseline).Mul(observed.isValid)
				}
				if r.Unweighted {
					probability = g.Number(1)
				}
				g.addGains(lags, g.estimateByImportanceWeighting(o, gain, probability), observed.maxLead)
			},
		}
	})
}

// Exp3IX is Exp3 with implicit exploration (Neu, 2015), whose regret is small with high probability and not only
// on average:
//
//	total of the choice taken ← total - loss / (its probability + ½√(ln K / Kn))
type Exp3IX struct {
	banditFeedback
	Step       learn.Schedule
	Forgetting Forgetting
}

// Name implements [learn.Rule].
func (Exp3IX) Name() string { return "exp3-ix" }

// Start implements [learn.Rule].
func (r Exp3IX) Start(seat learn.Seat) (learn.Learner, error) {
	return startBandit(seat, r.Step, r.Forgetting, func(g scaleEstimator, lags *tape.Var) funcLearner {
		strategy := func() *tape.Value { return g.computeSoftmax(lags.Get(), g.computeDecayingStep(g.exp3StepFactor())) }
		return funcLearner{
			ignoresPlayed: true,
			strategy:      strategy,
			update: func(_ *tape.Value, o learn.Outcome) {
				observed := g.addOutcome(o, strategy())
				g.addGains(lags, g.estimateByImportanceWeighting(o, observed.loss.Times(-1), o.Probability.Add(g.computeDecayingShare(g.exp3StepFactor()).Times(implicitExplorationRatio))), observed.maxLead)
			},
		}
	})
}

// Exp3P is the high-probability form of Exp3 (Auer, Cesa-Bianchi, Freund and Schapire, 2002), with the constants
// of Bubeck and Cesa-Bianchi (2012). It estimates gains above the lowest payoff seen. With b = √(ln K / Kn):
//
//	total of each choice ← total + (gain, if it was taken, + b) / its probability
//	probability of a choice ∝ exp(0.95 b × total), mixed with a share 1.05 K b of uniform play
type Exp3P struct {
	banditFeedback
	Step       learn.Schedule
	Forgetting Forgetting
}

// Name implements [learn.Rule].
func (Exp3P) Name() string { return "exp3-p" }

// Start implements [learn.Rule].
func (r Exp3P) Start(seat learn.Seat) (learn.Learner, error) {
	return startBandit(seat, r.Step, r.Forgetting, func(g scaleEstimator, lags *tape.Var) funcLearner {
		stepFactor := g.exp3StepFactor()
		return funcLearner{
			strategy: func() *tape.Value {
				return g.mixUniform(g.computeSoftmax(lags.Get(), g.computeDecayingStep(stepFactor.Times(exp3PStepRatio))), g.computeDecayingShare(stepFactor.Mul(g.choiceCount).Times(exp3PExplorationRatio)))
			},
			update: func(played *tape.Value, o learn.Outcome) {
				observed := g.addOutcome(o, played)
				bonus := tape.Where(played, g.computeDecayingShare(stepFactor).Mul(g.payoffRange()).Mul(o.RecordImportanceWeight()).Div(played), g.Number(0))
				g.addGains(lags, g.estimateByImportanceWeighting(o, g.payoffRange().Sub(observed.loss), o.Probability).Add(bonus), observed.maxLead)
			},
		}
	})
}

// TsallisINF (Zimmert and Seldin, 2021) has regret of order √(Kn) against any opponent, and of order ln n against
// one who does not adapt if it does not explore. This is its reduced-variance form:
//
//	probability of a choice = 4 / (step × (z - total))², with z such that they add up to 1,  step = 4 / √n
//	total of each choice ← total - baseline - (loss - baseline, if it was taken) / its probability
//
// The baseline is half the range for a choice whose probability is at least 16 / n, and zero for the others.
type TsallisINF struct {
	banditFeedback
	Step       learn.Schedule
	Explore    Exploration
	Forgetting Forgetting
}

// Name implements [learn.Rule].
func (TsallisINF) Name() string { return "tsallis-inf" }

// Start implements [learn.Rule].
func (r TsallisINF) Start(seat learn.Seat) (learn.Learner, error) {
	if err := r.Explore.validate(); err != nil {
		return nil, err
	}
	return startBandit(seat, r.Step, r.Forgetting, func(g scaleEstimator, lags *tape.Var) funcLearner {
		stepFactor := g.Number(tsallisInitialStep)
		return funcLearner{
			strategy: func() *tape.Value {
				return g.mixUniform(g.computeTsallisStrategy(lags.Get(), g.computeDecayingStep(stepFactor)), r.Explore.computeUniformShare(g.choiceSet, g.received.Get()))
			},
			update: func(played *tape.Value, o learn.Outcome) {
				observed := g.addOutcome(o, played)
				baseline := g.computeDecayingShare(stepFactor).Square().LessEqual(played).Mul(g.payoffRange().Times(tsallisBaselineShare))
				g.addGains(lags, g.estimateByImportanceWeighting(o, baseline.Sub(observed.loss), o.Probability).Sub(baseline.Mul(o.RecordImportanceWeight())), observed.maxLead)
			},
		}
	})
}
