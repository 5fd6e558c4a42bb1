package regret

import (
	"errors"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// SharedUCB is for a family of identical players who each take one of the same resources, whose value is unknown
// and rises and falls together from round to round. It follows D-SubUCB (Sessa, Bogunovic, Krause and Kamgarpour,
// 2021). The family pools its choices and payoffs in one model,
//
//	√payoff = (level of the round + effect of the resource) × congestion factor^(others who took it) + noise
//
// and each player feeds [Hedge] the upper confidence bound on what every resource would have paid it. The root
// suits payoffs that are counts. With no step, round n counts n times, since early bounds are imprecise.
type SharedUCB struct {
	Step learn.Schedule
	// Confidence is the number of standard deviations that are added to each estimate.
	Confidence float64
}

// Name implements [learn.Rule].
func (SharedUCB) Name() string { return "shared-ucb" }

// Needs implements [learn.Rule].
func (SharedUCB) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Payoff} }

// Start implements [learn.Rule].
func (r SharedUCB) Start(seat learn.Seat) (learn.Learner, error) {
	if !seat.SamplesChoice {
		return nil, errNoSampledChoice
	} else if !(r.Confidence >= 0) {
		return nil, errors.New("confidence: must be 0 or more")
	}
	return startLearner(seat, r.Step, Forgetting{}, func(m choiceSet) funcLearner {
		h, model := newHedgeState(m, "hedge"), newResourceModel(m)
		return funcLearner{strategy: h.computeStrategy, ignoresPlayed: true, update: func(_ *tape.Value, o learn.Outcome) {
			own := o.Choice.OneHot(m.set.Size()).Mul(o.Arrived)
			others := m.set.Crowd.SumOverPlayers(own).Sub(own)
			level := model.addPayoffs(own, own.Dot(others), o.Signal.MaxScalar(0).Sqrt())
			bound := level.Add(model.effects.Get()).Add(model.standardDeviations().Times(r.Confidence)).MaxScalar(0)
			gains := bound.Mul(model.computeCongestionFactor(others)).Square().Mul(o.RecordImportanceWeight())
			if !r.Step.IsSet() {
				gains = gains.Mul(m.Round())
			}
			h.update(gains, nil)
		}}
	})
}

// A resourceModel is the model that a family shares. It is a Kalman filter that keeps only the variances, which
// are in units of the noise's.
type resourceModel struct {
	choiceSet
	effects, visits *tape.Var // by resource
	// Each of these is a mean over the rounds so far.
	level, noise, congestionFactor runningMean
}

// The prior variances of a resource's effect and of a round's level. At 1, each prior weighs as one observation.
const effectPriorVariance, levelPriorVariance = 1.0, 1.0

func newResourceModel(m choiceSet) resourceModel {
	shared := func(name string, size int) *tape.Var { return m.Var(size, m.Number(0)).Named(name) }
	mean := func(name string) runningMean { return runningMean{shared(name, 1), shared(name+" weight", 1)} }
	return resourceModel{m, shared("effects", m.set.Size()), shared("visits", m.set.Size()), mean("level"), mean("noise"), mean("thinning")}
}

type runningMean struct{ sum, weight *tape.Var }

func (r runningMean) addSamples(sum, weight *tape.Value) { r.sum.Add(sum); r.weight.Add(weight) }
func (r runningMean) mean() *tape.Value {
	return r.sum.Get().Div(r.weight.Get().MaxScalar(space.MinDivisor))
}

func (w resourceModel) variances() *tape.Value {
	return w.visits.Get().Plus(1 / effectPriorVariance).Reciprocal()
}
func (w resourceModel) standardDeviations() *tape.Value {
	return w.variances().Mul(w.noise.mean()).Sqrt()
}

// computeCongestionFactor records the fraction of √payoff that remains with the given count of others at a
// resource. The prior is that two players split it equally. The factor stays below 1, since players who all chose
// one resource would learn nothing more.
func (w resourceModel) computeCongestionFactor(others *tape.Value) *tape.Value {
	const (
		priorFactor = 0.7  // √½, the root of the payoff that is left when two players split a resource
		minFactor   = 0.01 // keeps the logarithm finite
		maxFactor   = 0.85 // below 1, so that a congested resource always looks worse than an empty one
	)
	prior := w.level.mean().MaxScalar(space.MinDivisor)
	ratio := w.congestionFactor.sum.Get().Add(prior.Times(priorFactor)).Div(w.congestionFactor.weight.Get().Add(prior))
	return ratio.Clip(w.Number(minFactor), w.Number(maxFactor)).Log().Mul(others).Exp()
}

// addPayoffs records an update from root, the square root of each player's payoff. own marks its resource, and
// rivals counts the others there. It returns the level of the round.
func (w resourceModel) addPayoffs(own, rivals, root *tape.Value) *tape.Value {
	sum, arrived, factor := w.set.Crowd.SumOverPlayers, own.SumComponents(), w.computeCongestionFactor(rivals)
	// Players at one resource make one observation between them, whose weight falls with the congestion.
	weight := arrived.Mul(factor.Square()).Div(rivals.Plus(1))
	effect := own.Dot(w.effects.Get())
	residual := root.Div(factor.MaxScalar(space.MinDivisor)).Sub(effect)
	precision := weight.Div(own.Dot(w.variances()).Mul(weight).Plus(1))

	priorPrecision := w.level.weight.Get().Positive().Times(1 / levelPriorVariance)
	level := sum(precision.Mul(residual)).Add(priorPrecision.Mul(w.level.mean())).Div(sum(precision).Add(priorPrecision).MaxScalar(space.MinDivisor))
	innovation, hasArrived := residual.Sub(level), sum(arrived).Positive()

	w.level.addSamples(level.Mul(hasArrived), hasArrived)
	w.noise.addSamples(sum(precision.Mul(innovation.Square())), sum(arrived.Div(rivals.Plus(1))))
	// The factor is the observed root over the model's prediction with one rival fewer.
	rivalCount := arrived.Mul(rivals)
	w.congestionFactor.addSamples(sum(rivalCount.Mul(root)), sum(rivalCount.Mul(level.Add(effect).MaxScalar(0)).Mul(w.computeCongestionFactor(rivals.Plus(-1)))))
	w.visits.Add(sum(own.Mul(weight)))
	w.effects.Add(sum(own.Mul(weight.Mul(innovation))).Mul(w.variances()))
	return level
}
