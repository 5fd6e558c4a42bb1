package policy

import (
	"errors"
	"fmt"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gradient"
	"example.com/settle.git/tape"
)

// PrimalDual is Lagrangian play under coupling constraints. Each player keeps its own price for each constraint, and
// learns its policy for the reward less each price times its constraint's value, while
//
//	multiplier ← max(0, multiplier + step × excess)
//	price      ← max(0, multiplier + penalty × excess)
//
// The penalty is that of an augmented Lagrangian, and damps the oscillation of prices and policies. From episodes, a
// critic of each constraint estimates the excess. Play may violate the constraints on the way, and need not converge
// even in a potential game.
type PrimalDual struct {
	// Primal learns the policy. The default is optimistic gradient in each state.
	Primal learn.Rule
	// PriceStep, if it is given, selects the plain rule: no penalty, and that step divided by the reception.
	PriceStep learn.Schedule
}

func (r PrimalDual) getPrimalRule() learn.Rule {
	if r.Primal == nil {
		return ByState{gradient.Optimistic{}}
	}
	return AdaptToMarkovGame([]learn.Rule{r.Primal})[0]
}

// Name implements [learn.Rule].
func (PrimalDual) Name() string { return "primal-dual" }

// Needs implements [learn.Rule].
func (r PrimalDual) Needs() learn.Needs {
	return learn.Needs{Feedback: learn.AnyFeedback, Metric: r.getPrimalRule().Needs().Metric}
}

// StepSchedule implements [learn.StepScheduler].
func (r PrimalDual) StepSchedule() learn.Schedule { return learn.GetStepSchedule(r.getPrimalRule()) }

// Start implements [learn.Rule].
func (r PrimalDual) Start(seat learn.Seat) (learn.Learner, error) {
	coupling, primal := seat.Coupling, r.getPrimalRule()
	if coupling == nil {
		return nil, errNoCoupling
	}
	if needs := primal.Needs(); needs.Feedback != learn.AnyFeedback || needs.OwnModel || primal.Name() == r.Name() {
		return nil, errors.New("primal: " + primal.Name() + " does not learn a policy from priced rewards; use optimistic or policy-gradient")
	}
	l, b := &primalDualLearner{priceStep: r.PriceStep, seat: seat}, seat.Set.Crowd.Batch()
	var err error
	if l.primal, err = primal.Start(seat); err != nil {
		return nil, fmt.Errorf("primal: %w", err)
	}
	for k := 0; k < len(coupling.Limits) && seat.FeedbackKind != feedback.Full; k++ {
		c, _ := newCritic(seat, learn.Schedule{}) // the seat is tabular
		l.critics = append(l.critics, c)
	}
	l.multipliers, l.prices = seat.Set.Crowd.Var(len(coupling.Limits), b.Number(0)), seat.Set.Crowd.Var(len(coupling.Limits), b.Number(0))
	return l, validateSchedule("price_step", r.PriceStep)
}

type primalDualLearner struct {
	priceStep           learn.Schedule
	seat                learn.Seat
	primal              learn.Learner
	multipliers, prices *tape.Var
	critics             []*critic // by constraint; nil under exact feedback
}

func (l *primalDualLearner) Decide() learn.Decision {
	d := l.primal.Decide()
	d.Prices = l.prices.Get()
	return d
}

func (l *primalDualLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	excess := o.ConstraintExcess
	if l.critics != nil {
		excess = l.estimateExcess(o)
	}
	l.primal.Learn(memo, o)
	step, penalty := l.recordPriceSteps(o)
	multipliers := l.multipliers.SetWhere(o.Arrived, l.multipliers.Get().Add(excess.Mul(step)).MaxScalar(0))
	l.prices.SetWhere(o.Arrived, multipliers.Add(excess.Mul(penalty)).MaxScalar(0))
}

// recordPriceSteps records the step and the penalty of each constraint.
func (l *primalDualLearner) recordPriceSteps(o learn.Outcome) (step, penalty *tape.Value) {
	// These are in typical prices for an excess of the constraint's range. On random games of 12 states, three times the
	// step oscillated, and half the penalty converged more slowly. Under noise the step falls like 1/√round.
	const exactStep, initialNoisyStep, relativePenalty = 0.1, 0.3, 8
	b, coupling := l.seat.Set.Crowd.Batch(), l.seat.Coupling
	if l.priceStep.IsSet() {
		return l.priceStep.CurrentValue(l.seat).Mul(o.RecordImportanceWeight()), b.Number(0)
	}
	unit := b.Vector(coupling.PriceScales).Div(b.Vector(coupling.ValueRanges))
	if step = b.Number(exactStep).Div(l.seat.Delay.Plus(1)); l.seat.Noisy || l.critics != nil {
		step = step.Min(b.Number(initialNoisyStep).Div(b.Round().Sqrt()))
	}
	return unit.Mul(step), unit.Times(relativePenalty)
}

// estimateExcess records updating each constraint's critic from the steps of o, and returns the excesses that they imply.
func (l *primalDualLearner) estimateExcess(o learn.Outcome) *tape.Value {
	coupling, stepValues, excesses := l.seat.Coupling, o.ConstraintExcess, make([]*tape.Value, len(l.critics))
	for k, c := range l.critics {
		o.Signal = stepValues.Slice(k*o.Signal.Size, o.Signal.Size)
		n, states := c.readOutcome(l.primal.Strategy(), o), c.Set.Crowd
		// The rate has a floor of 1/√visits, since a price that follows a slower estimate overshoots.
		rate := c.computeValueRate(n).Max(n.visits.Div(c.visits.Get().MaxScalar(1).Sqrt()).Min(n.Arrived))
		weights := states.Table(1, func(state, _ int) float64 { return coupling.Weight * coupling.Start[state] })
		excesses[k] = states.SumOverPlayers(moveTowards(c.values, n.value, rate).Mul(weights)).Plus(-coupling.Limits[k])
	}
	return tape.Concat(excesses...)
}

func (l *primalDualLearner) Strategy() *tape.Value { return l.primal.Strategy() }

func (l *primalDualLearner) IsAveraged() bool {
	averager, ok := l.primal.(learn.IterateAverager)
	return ok && averager.IsAveraged()
}

// Metrics implements [learn.Reporter], with the price of the first constraint.
func (l *primalDualLearner) Metrics() []game.Metric {
	return []game.Metric{{Name: "price", Value: l.seat.Set.Crowd.SumOverPlayers(l.prices.Get().Slice(0, 1))}}
}
