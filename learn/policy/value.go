package policy

import (
	"cmp"

	"example.com/settle.git/learn"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A qTable holds a running mean of the action value of each choice.
type qTable struct {
	*critic
	q, counts        *tape.Var
	hasInitialValues bool
}

func newQTable(seat learn.Seat, explore learn.Schedule) (qTable, error) {
	c, err := newCritic(seat, explore)
	if err != nil {
		return qTable{}, err
	}
	return qTable{critic: c, q: c.newVector(), counts: c.newVector()}, nil
}

// setInitialValues starts q at initial, and each state's value at the highest.
func (t *qTable) setInitialValues(initial *tape.Value) {
	t.q, t.hasEpisode, t.hasInitialValues = t.Set.Var(initial), t.Var(1, t.Number(1)), true
	t.values = t.Set.Crowd.Var(1, t.Set.MaxLinearGain(t.q.Get(), t.Number(0)))
}

// updateValues records learning from n. By default a choice that has not been taken starts at its state's value.
// Without a step, a noisy sample has a weight of at least minRateFactor / √count.
func (t qTable) updateValues(n stateOutcome, step learn.Schedule, minRateFactor float64) *tape.Value {
	counts := t.counts.Add(n.counts)
	share := n.counts.Positive()
	if step.IsSet() {
		share = share.Mul(step.CurrentValue(t.Seat))
	} else if t.Noisy {
		share = computeLearningRate(n.counts, counts, t.Horizon).Max(n.counts.Times(minRateFactor).Div(counts.MaxScalar(1).Sqrt()).Min(share))
	}
	if !t.hasInitialValues {
		t.q.SetWhere(n.Arrived.Mul(counts.Equal(n.counts)), t.values.Get())
	}
	return moveTowards(t.q, n.targets.Div(n.counts.MaxScalar(1)), share)
}

// SmoothedBestResponse moves slowly towards a smoothed best response to a running estimate of the action values,
// with Shannon's entropy (Chen, Zhang, Mazumdar, Ozdaglar and Wierman, 2023) or Tsallis's (Ouhamma and Kamgarpour,
// 2023):
//
//	policy ← policy + step × (response(q / temperature) - policy)
//
// Their outer loop of value iteration is here a critic that follows the value of the policy.
type SmoothedBestResponse struct {
	Tsallis bool
	// Step and Temperature fall with the visits to each state if they are not given.
	Step, Temperature learn.Schedule
	// Explore is as in [Gradient].
	Explore learn.Schedule
}

// Name implements [learn.Rule].
func (SmoothedBestResponse) Name() string { return "smoothed-best-response" }

// Needs implements [learn.Rule].
func (SmoothedBestResponse) Needs() learn.Needs { return learn.Needs{Feedback: learn.AnyFeedback} }

// StepSchedule implements [learn.StepScheduler].
func (r SmoothedBestResponse) StepSchedule() learn.Schedule { return r.Step }

// Traits implements [learn.TraitSource].
func (r SmoothedBestResponse) Traits() learn.Traits {
	if r.Tsallis {
		return learn.Traits{}
	}
	return learn.Traits{LogitTemperature: r.Temperature.ConstantValue()}
}

// Start implements [learn.Rule].
func (r SmoothedBestResponse) Start(seat learn.Seat) (learn.Learner, error) {
	t, err := newQTable(seat, r.Explore)
	if err = cmp.Or(err, validateShare("step", r.Step), validateSchedule("temperature", r.Temperature)); err != nil {
		return nil, err
	}
	return smoothedResponseLearner{r, t, t.Set.Var(t.Start), t.newScalar()}, nil
}

const (
	// The default temperature falls like visits^-temperatureDecay, so that the smoothing bias vanishes.
	temperatureDecay = 0.25
	// Play cycles unless q adapts faster than the policy by the square of the response's sharpness, which
	// is √visits. So a sample's weight in q is at least minResponseRateFactor / √count.
	minResponseRateFactor = 4
)

type smoothedResponseLearner struct {
	rule SmoothedBestResponse
	qTable
	strategy      *tape.Var
	meanAdvantage *tape.Var // of the best choice over uniform play; it is the unit of the temperature
}

func (l smoothedResponseLearner) Decide() learn.Decision { return l.buildDecision(l.strategy.Get()) }

func (l smoothedResponseLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	n := l.readOutcome(memo[0], o)
	q, visits := l.updateValues(n, learn.Schedule{}, minResponseRateFactor), l.visits.Get()
	moveTowards(l.values, q.Dot(l.strategy.Get()), l.computeValueRate(n))
	meanAdvantage := moveTowards(l.meanAdvantage, l.Set.MaxLinearGain(q, l.Set.Centre()), computeLearningRate(n.visits, visits, uniformWeights))
	temperature, step := meanAdvantage.Mul(visits.Plus(1).PowScalar(-temperatureDecay)), computeLearningRate(n.visits, visits, linearWeights).Mul(n.Arrived)
	if l.rule.Temperature.IsSet() {
		temperature = l.rule.Temperature.CurrentValue(l.Seat)
	}
	if l.rule.Step.IsSet() {
		step = l.rule.Step.CurrentValue(l.Seat).Mul(n.Arrived)
	}
	moveTowards(l.strategy, regret.ComputeSmoothedResponse(l.Set, q, temperature.MaxScalar(minScale).Reciprocal(), l.rule.Tsallis), step)
}

func (l smoothedResponseLearner) Strategy() *tape.Value { return l.policy.Flatten(l.strategy.Get()) }

// minScale keeps a rate finite, and its square too.
const minScale = 1e140 * space.MinDivisor
