package formula

import (
	"math"

	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

type learner struct {
	*program
	shape actionShape
	seat  learn.Seat
	batch *tape.Batch
	// available is 0 for a component of a mixed strategy that holds no choice, and otherwise 1.
	available   *tape.Value
	state       []*tape.Var
	updateCount *tape.Var // nil unless update reads it
	hasDecided  bool      // Decide has been recorded
}

type averagingLearner struct{ *learner }

// AveragesPlay implements [learn.Averager].
func (averagingLearner) AveragesPlay() {}

// Start implements [learn.Rule].
func (r *Rule) Start(seat learn.Seat) (learn.Learner, error) {
	crowd := seat.Set.Crowd
	l := &learner{seat: seat, batch: crowd.Batch(), available: crowd.Batch().Number(1), shape: actionShape{size: seat.Set.Size(), lacksChoice: !seat.SamplesChoice}}
	if simplex, isSimplex := seat.Set.Factors[0].(space.Simplex); isSimplex && len(seat.Set.Factors) == 1 {
		l.available, l.shape.isMixed, l.shape.hasUnusedSlots = simplex.Available, true, !simplex.Available.IsLiteral(1)
	}
	var err error
	if l.program, err = r.compileProgram(l.shape); err != nil {
		return nil, err
	}
	e := l.newEvaluator()
	for i, initial := range l.initial.stores {
		l.state = append(l.state, crowd.Var(initial.Size, e.recordNode(initial)).Named("state "+r.spec.State[i].Name))
	}
	if l.usesUpdateCount {
		l.updateCount = crowd.Var(1, l.batch.Number(0)).Named("update count")
	}
	if r.spec.ReportsAverage {
		return averagingLearner{l}, nil
	}
	return l, nil
}

// Decide changes the state only in its first call; see [learn.Learner].
func (l *learner) Decide() learn.Decision {
	e := l.newEvaluator()
	d := learn.Decision{Action: e.recordNode(l.action.node)}
	for _, n := range l.memo {
		d.Memo = append(d.Memo, e.recordNode(n))
	}
	if !l.hasDecided {
		if l.hasDecided = true; l.seat.ChecksValues {
			e.recordDecisionChecks()
		}
		e.storeState(l.decide, l.batch.Number(1))
	}
	return d
}

func (l *learner) Learn(memo []*tape.Value, o learn.Outcome) {
	e := l.newEvaluator()
	if e.savedValues, e.outcome = memo, o; l.updateCount != nil {
		l.updateCount.Add(o.Arrived)
	}
	if l.seat.ChecksValues {
		e.recordUpdateCheck()
	}
	e.storeState(l.update, o.Arrived)
}

// Strategy is NaN where a mixed strategy is invalid. The engine then replays the replicate with
// [learn.Seat.ChecksValues], so an ordinary round has no check.
func (l *learner) Strategy() *tape.Value {
	e := l.newEvaluator()
	strategy := e.recordNode(l.strategy.node)
	if !l.shape.isMixed {
		return strategy
	}
	return tape.Where(isMixedStrategy(strategy).Mul(isMixedStrategy(e.recordNode(l.action.node))), strategy, l.batch.Number(math.NaN()))
}

// An evaluator records nodes at the current values of the state variables.
type evaluator struct {
	*learner
	// savedValues and outcome are set for an update.
	savedValues []*tape.Value
	outcome     learn.Outcome
	values      map[valueKey]*tape.Value
}

type valueKey struct {
	node *symbolic.Node
	// isExact is true for an operand of floor or of a comparison, where a different rounding could change the result.
	isExact bool
}

func (l *learner) newEvaluator() *evaluator {
	return &evaluator{learner: l, values: map[valueKey]*tape.Value{}}
}

// storeState records the block's assignments to the state variables, where condition is not zero. An unused slot
// keeps the initial value, with which a choice that is added later starts.
func (e *evaluator) storeState(b block, condition *tape.Value) {
	values := make([]*tape.Value, len(b.stores))
	for i, n := range b.stores {
		if n == nil {
			continue
		}
		if values[i] = e.recordNode(n); e.shape.hasUnusedSlots && n.Size == e.shape.size {
			values[i] = tape.Where(e.available, values[i], e.recordNode(e.initial.stores[i]))
		}
	}
	for i, value := range values { // after all of them have read the previous state
		if value != nil {
			e.state[i].SetWhere(condition, value)
		}
	}
}

func (e *evaluator) recordNode(n *symbolic.Node) *tape.Value { return e.recordValue(valueKey{node: n}) }

func (e *evaluator) recordValue(key valueKey) *tape.Value {
	n := key.node
	key.isExact = key.isExact && n.Op != symbolic.Input
	if e.values[key] != nil {
		return e.values[key]
	}
	isJump := n.Op == symbolic.Floor || n.Op == symbolic.Less || n.Op == symbolic.LessEqual || n.Op == symbolic.Equal
	args := make([]*tape.Value, len(n.Args))
	for i, arg := range n.Args {
		args[i] = e.recordValue(valueKey{arg, key.isExact || isJump})
	}
	var value *tape.Value
	switch {
	case n.Op == symbolic.Input:
		value = e.inputs[n.Index](e, args)
	case n.Op == symbolic.SumComponents:
		value = e.fillUnusedSlots(args[0], 0).SumComponents()
	case n.Op == symbolic.Div && !key.isExact && args[1].IsConstant() && !args[0].IsConstant():
		value = args[0].Mul(args[1].Reciprocal())
	case n.Op == symbolic.Snap && !key.isExact && n.DependsOn(symbolic.OnActions):
		value = args[0]
	default:
		value = symbolic.RecordNode(e.batch, n, args)
	}
	e.values[key] = value.Repeat(n.Size)
	return e.values[key]
}

// fillUnusedSlots returns v with filler in the unused slots, if v has a component for each slot.
func (e *evaluator) fillUnusedSlots(v *tape.Value, filler float64) *tape.Value {
	if v.Size != e.shape.size {
		return v
	}
	return tape.Where(e.available, v, e.batch.Number(filler))
}

func (e *evaluator) recordMaxComponent(v *tape.Value) *tape.Value {
	return e.fillUnusedSlots(v, math.Inf(-1)).MaxComponent()
}

// recordGradient subtracts the mean over the choices if the set can grow, so that zero is neutral for a new choice.
func (e *evaluator) recordGradient() *tape.Value {
	gradient := e.outcome.Signal.Repeat(e.shape.size)
	if e.seat.Growing {
		gradient = e.seat.Set.ProjectTangent(gradient)
	}
	return e.fillUnusedSlots(gradient, 0)
}
