package policy

import (
	"cmp"
	"errors"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// QLearning is Watkins's rule, used by each player as if the others were part of the environment:
//
//	q of the choice taken ← q + step × (reward + discount × highest q in the next state - q)
//
// In a finite game there is no next state. Its strategy is a choice with the highest q, so it cannot find an
// equilibrium that needs mixing, unless it keeps a constant Temperature.
type QLearning struct {
	// Step decays with the count of each choice if it is not given.
	Step learn.Schedule
	// Explore is as in [Gradient]. With Boltzmann it is 0 if it is not given.
	Explore learn.Schedule
	// Boltzmann plays each choice in proportion to exp(q / Temperature). A Temperature that is not given falls
	// with the visits to each state. At a constant one, that mixed strategy is also the answer.
	Boltzmann   bool
	Temperature learn.Schedule
	// Initial, if set, is the first q of every choice. UniformOpponents makes it the discounted sum of the choice's mean
	// reward against uniform play (Calvano, Calzolari, Denicolò and Pastorello, 2020). With neither, the first
	// feedback sets it.
	Initial          *float64
	UniformOpponents bool
}

// Name implements [learn.Rule].
func (QLearning) Name() string { return "q-learning" }

// Needs implements [learn.Rule].
func (r QLearning) Needs() learn.Needs {
	return learn.Needs{Feedback: learn.AnyFeedback, UniformValues: r.UniformOpponents}
}

// Traits implements [learn.TraitSource].
func (r QLearning) Traits() learn.Traits {
	if r.Explore.ConstantValue() > 0 { // the others then face a different strategy from the answer
		return learn.Traits{}
	}
	return learn.Traits{LogitTemperature: r.Temperature.ConstantValue(), ValuesGreedyPlay: true}
}

// Start implements [learn.Rule].
func (r QLearning) Start(seat learn.Seat) (learn.Learner, error) {
	if err := r.validate(seat); err != nil {
		return nil, err
	}
	switch {
	case !isTabular(seat):
		return r.startStateless(seat)
	case seat.Period != nil:
		return r.startContinuing(seat), nil
	}
	t, err := newQTable(seat, r.Explore)
	if err != nil {
		return nil, err
	}
	t.exploresByDefault = !r.Boltzmann
	if initial := r.getInitialValues(seat); initial != nil {
		t.setInitialValues(t.policy.Unflatten(initial))
		return qLearner{t, r, t.Set.Var(recordGreedyStrategy(t.Set, t.q.Get(), t.Start))}, nil
	}
	return qLearner{t, r, t.Set.Var(t.Start)}, nil
}

func (r QLearning) validate(seat learn.Seat) error {
	switch {
	case r.Initial != nil && (r.UniformOpponents || !tape.IsFinite(*r.Initial)):
		return errors.New("initial: must be one finite number, or uniform-opponents")
	case r.UniformOpponents && seat.UniformValues == nil:
		return errors.New("initial: uniform-opponents needs a finite or Markov game whose rewards are known; give a number")
	case r.Temperature.IsSet() && !r.Boltzmann:
		return errors.New("temperature: applies only with exploration: boltzmann")
	}
	return cmp.Or(validateShare("step", r.Step), validateShare("explore", r.Explore), validateSchedule("temperature", r.Temperature))
}

// getInitialValues returns the first q in the layout of the seat's set, or nil if the first feedback sets it.
func (r QLearning) getInitialValues(seat learn.Seat) *tape.Value {
	if r.Initial != nil {
		return seat.Set.Crowd.Batch().Number(*r.Initial)
	}
	return seat.UniformValues
}

// answersWithMix reports whether the strategy is the Boltzmann distribution, which then never becomes greedy.
func (r QLearning) answersWithMix() bool { return r.Temperature.IsSet() && r.Temperature.Decay == 0 }

// recordBoltzmannStrategy records the softmax of q on the simplices of set. visits is read only without a Temperature,
// which is then in units of the advantage of the best choice over uniform play.
func (r QLearning) recordBoltzmannStrategy(seat learn.Seat, set *space.Set, q, visits *tape.Value) *tape.Value {
	var temperature *tape.Value
	if r.Temperature.IsSet() {
		temperature = r.Temperature.CurrentValue(seat)
	} else {
		temperature = set.MaxLinearGain(q, set.Centre()).Mul(visits.Plus(1).PowScalar(-temperatureDecay))
	}
	return regret.ComputeSmoothedResponse(set, q, temperature.MaxScalar(minScale).Reciprocal(), false)
}

// recordGreedyChoices records 1 for each choice that has the highest q of its simplex of set.
func recordGreedyChoices(set *space.Set, q *tape.Value) *tape.Value {
	_, available := set.Bounds()
	return set.MaxLinearGain(q, q.Batch().Number(0)).LessEqual(q).Mul(available)
}

// recordGreedyStrategy records sharing play among the greedy choices in proportion to start, or evenly if it has none of them.
func recordGreedyStrategy(set *space.Set, q, start *tape.Value) *tape.Value {
	isGreedy := recordGreedyChoices(set, q)
	weights := tape.Where(isGreedy.Dot(start).Positive(), isGreedy.Mul(start), isGreedy)
	return weights.Div(weights.SumComponents())
}

// qLearner learns from a batch of episodes, or from exact action values, in every state at once.
type qLearner struct {
	qTable
	rule   QLearning
	greedy *tape.Var
}

func (l qLearner) Decide() learn.Decision {
	if l.rule.Boltzmann {
		return l.buildDecision(l.rule.recordBoltzmannStrategy(l.Seat, l.Set, l.q.Get(), l.visits.Get()))
	}
	return l.buildDecision(l.greedy.Get())
}

func (l qLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	n := l.readOutcome(memo[0], o)
	q := l.updateValues(n, l.rule.Step, 0)
	best := l.values.SetWhere(n.Arrived, l.Set.MaxLinearGain(q, l.Number(0)))
	tied := best.LessEqual(q).Mul(l.available)
	l.greedy.SetWhere(n.Arrived, tied.Div(tied.SumComponents()))
}

func (l qLearner) Strategy() *tape.Value {
	if l.rule.answersWithMix() {
		return l.policy.Flatten(l.rule.recordBoltzmannStrategy(l.Seat, l.Set, l.q.Get(), nil))
	}
	return l.policy.Flatten(l.greedy.Get())
}

func (l qLearner) ActionValues() *tape.Value { return l.policy.Flatten(l.q.Get()) }

// statelessQLearner plays a finite game. Full feedback updates the q of every choice.
type statelessQLearner struct {
	learn.Seat
	rule                           QLearning
	q, counts, greedy, updateCount *tape.Var
}

func (r QLearning) startStateless(seat learn.Seat) (learn.Learner, error) {
	_, isSimplex := seat.Set.Factors[0].(space.Simplex)
	if !isSimplex || len(seat.Set.Factors) > 1 || !seat.SamplesChoice && seat.FeedbackKind != feedback.Full {
		return nil, errors.New("it needs a list of choices, as in a finite or a Markov game; give the actions points")
	}
	set, zero := seat.Set, seat.Set.Crowd.Batch().Number(0)
	l := statelessQLearner{Seat: seat, rule: r, counts: set.Var(zero).Named("counts"), updateCount: set.Crowd.Var(1, zero).Named("updates")}
	initial, greedy := r.getInitialValues(seat), seat.Start
	if l.q = set.Var(cmp.Or(initial, zero)).Named("q"); initial != nil {
		greedy = recordGreedyStrategy(set, l.q.Get(), seat.Start)
	}
	l.greedy = set.Var(greedy).Named("greedy")
	return l, nil
}

func (l statelessQLearner) Decide() learn.Decision {
	strategy := l.greedy.Get()
	if l.rule.Boltzmann {
		strategy = l.rule.recordBoltzmannStrategy(l.Seat, l.Set, l.q.Get(), l.updateCount.Get())
	}
	if l.rule.Explore.IsSet() || l.SamplesChoice && !l.rule.Boltzmann {
		strategy = mixWithUniform(l.Set, strategy, recordExplorationShare(l.Seat, l.rule.Explore, l.updateCount.Get()))
	}
	return learn.Decision{Action: strategy}
}

func (l statelessQLearner) Learn(_ []*tape.Value, o learn.Outcome) {
	isUpdated := o.Arrived
	if l.SamplesChoice {
		isUpdated = o.Choice.OneHot(l.Set.Size()).Mul(o.Arrived)
	}
	if l.rule.getInitialValues(l.Seat) == nil {
		l.q.SetWhere(o.Arrived.Mul(l.updateCount.Get().Positive().Not()), o.Signal)
	}
	l.updateCount.Add(o.Arrived)
	share := computeLearningRate(isUpdated, l.counts.Add(isUpdated), linearWeights)
	if l.rule.Step.IsSet() {
		share = isUpdated.Mul(l.rule.Step.CurrentValue(l.Seat))
	}
	isGreedy := recordGreedyChoices(l.Set, moveTowards(l.q, o.Signal, share))
	l.greedy.SetWhere(o.Arrived, isGreedy.Div(isGreedy.SumComponents()))
}

func (l statelessQLearner) Strategy() *tape.Value {
	if l.rule.answersWithMix() {
		return l.rule.recordBoltzmannStrategy(l.Seat, l.Set, l.q.Get(), nil)
	}
	return l.greedy.Get()
}

func (l statelessQLearner) ActionValues() *tape.Value { return l.q.Get() }
