package regret

import (
	"fmt"

	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// UCB takes the choice with the highest upper confidence bound on its mean payoff (Auer, Cesa-Bianchi
// and Fischer, 2002). It suits payoffs whose distributions are fixed, and has no guarantee against
// an opponent who adapts.
//
//	index of a choice = its mean payoff + scale × √(2 ln n / its count of payoffs)
type UCB struct {
	banditFeedback
	// Scale is the range of the payoffs, which gives UCB1 as published: payoffs are not clipped, and
	// the default is no exploration. Zero takes the standard deviation of the choice's payoffs or of all
	// payoffs, whichever is larger.
	Scale      float64
	Explore    Exploration
	Forgetting Forgetting
}

// Name implements [learn.Rule].
func (UCB) Name() string { return "ucb" }

// Start implements [learn.Rule].
func (r UCB) Start(seat learn.Seat) (learn.Learner, error) {
	return startIndexPolicy(seat, r.Scale, r.Explore, r.Forgetting, func(_ choiceSet, totalCount *tape.Value) *tape.Value {
		return totalCount.MaxScalar(1).Log().Times(2).Sqrt()
	})
}

// ThompsonSampling takes the choice that is best in one draw from a normal posterior of the mean payoffs
// (Thompson, 1933; Agrawal and Goyal, 2013). Like [UCB], it suits payoffs whose distributions are fixed.
//
//	index of a choice = its mean payoff + scale × a standard normal draw / √(its count of payoffs)
type ThompsonSampling struct {
	banditFeedback
	// Scale is the standard deviation of a payoff, and otherwise acts as [UCB.Scale] does.
	Scale      float64
	Explore    Exploration
	Forgetting Forgetting
}

// Name implements [learn.Rule].
func (ThompsonSampling) Name() string { return "thompson-sampling" }

// Start implements [learn.Rule].
func (r ThompsonSampling) Start(seat learn.Seat) (learn.Learner, error) {
	return startIndexPolicy(seat, r.Scale, r.Explore, r.Forgetting, func(m choiceSet, _ *tape.Value) *tape.Value {
		return m.set.Crowd.Draws("posterior", m.set.Size()).Normal()
	})
}

// selectHighestIndexChoices returns the strategy that splits the prior among the choices with the highest index.
func (m choiceSet) selectHighestIndexChoices(index *tape.Value) *tape.Value {
	index = m.maskUnavailable(index)
	return normaliseWeights(m.prior.Mul(index.Equal(index.MaxComponent())))
}

// startIndexPolicy starts a learner whose index is a choice's mean payoff plus some standard errors.
// An untried choice comes first. A mean needs no reweighting for lost feedback, nor for exploration.
func startIndexPolicy(seat learn.Seat, scale float64, explore Exploration, forgetting Forgetting, standardErrors func(m choiceSet, totalCount *tape.Value) *tape.Value) (learn.Learner, error) {
	if !seat.SamplesChoice {
		return nil, errNoSampledChoice
	} else if !(scale >= 0 && tape.IsFinite(scale)) {
		return nil, fmt.Errorf("scale: must be positive, not %v", scale)
	} else if err := explore.validate(); err != nil {
		return nil, err
	}
	explore.None = explore.None || scale > 0 && !explore.Share.IsSet()
	return startLearner(seat, learn.Schedule{}, forgetting, func(m choiceSet) funcLearner {
		moments, surplus := newChoiceMoments(m, "choice"), m.newVectorSum("surplus")
		var filter *outlierFilter
		if scale == 0 {
			filter = newOutlierFilter(m)
		}
		inverseCounts := func() *tape.Value { return moments.counts.Get().MaxScalar(space.MinDivisor).Reciprocal() }
		// The surplus is the total of the credited payoffs minus that of the clipped ones.
		means := func() *tape.Value { return moments.means.Get().Add(surplus.Get().Mul(inverseCounts())) }
		return funcLearner{
			ignoresPlayed: true, filter: filter,
			strategy: func() *tape.Value {
				counts, deviation := moments.counts.Get(), m.Number(scale)
				if filter != nil { // an outlier widens the interval of its own choice, which is then tried again
					deviation = moments.variances().Max(filter.variance()).Sqrt()
				}
				index := means().Add(deviation.Mul(inverseCounts().Sqrt()).Mul(standardErrors(m, counts.SumComponents())))
				return m.mixUniform(m.selectHighestIndexChoices(tape.Where(counts, index, m.Number(unsetBound))), explore.computeUniformShare(m, counts.SumComponents()))
			},
			greedyStrategy: func() *tape.Value {
				return m.selectHighestIndexChoices(tape.Where(moments.counts.Get(), means(), m.Number(-unsetBound)))
			},
			update: func(_ *tape.Value, o learn.Outcome) {
				payoff := filteredPayoff{o.Signal, o.Signal, o.Arrived}
				if filter != nil {
					payoff = filter.addPayoff(o)
				}
				isTaken := o.Choice.OneHot(m.set.Size()).Mul(payoff.isValid)
				moments.addPayoff(payoff.clipped, isTaken)
				surplus.Add(payoff.credited.Sub(payoff.clipped).Mul(isTaken))
			},
		}
	})
}
