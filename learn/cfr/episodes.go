package cfr

import (
	"slices"

	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// episodeLearner is what the learners from sampled episodes share. A round costs time in proportion to the length of
// the player's path, and not to the size of its strategy.
//
// It averages the realization plans of all rounds exactly, although it visits only that path. An
// infoset's strategy is constant between its updates, so the weight that has reached its parent since the last one can
// be passed on to its actions later.
type episodeLearner struct {
	episodeState
	batch    *tape.Batch
	treeplex *space.Treeplex
	start    []float64
	steps    []pathStep // by flat index
	path     []int32    // scratch, with an entry for each infoset

	// updatePath changes Probabilities on a path, which lists its actions from the last.
	updatePath func(path []int32, m *message)
	// recordDecision records a call of updateAction.
	recordDecision func() learn.Decision
	decision       learn.Decision
}

// episodeState is stored in checkpoints. Its vectors are flat.
type episodeState struct {
	Probabilities, PlanSums []float64
	// PassedWeights has, for each infoset, the weight of its parent that PlanSums includes at its actions.
	PassedWeights []float64
	// Pending lists the messages that have arrived since the last decision.
	Pending []message
}

// message is the outcome of an episode.
type message struct {
	LastAction                           int32
	Probability, Reception, Payoff, Step float64
}

// pathStep is the infoset of an action, whose actions have the flat indices from first to before end.
type pathStep struct{ infoset, first, end, parent int32 }

func newEpisodeLearner(seat learn.Seat) (*episodeLearner, error) {
	behavior, isTree := seat.Set.Factors[0].(*space.Behavior)
	if !isTree || seat.Tree == nil {
		return nil, errNoTree
	}
	t := behavior.Treeplex
	l := &episodeLearner{batch: seat.Start.Batch(), treeplex: t, path: make([]int32, len(t.Parents)), start: seat.Start.Repeat(t.FlatSize()).Array().Vector(0, 0)}
	l.Probabilities, l.PlanSums, l.PassedWeights = slices.Clone(l.start), make([]float64, t.FlatSize()), make([]float64, len(t.Parents))
	for infoset, parent := range t.Parents {
		for range t.Offsets[infoset+1] - t.Offsets[infoset] {
			l.steps = append(l.steps, pathStep{int32(infoset), t.Offsets[infoset], t.Offsets[infoset+1], parent})
		}
	}
	l.batch.Remember(&l.episodeState)
	return l, nil
}

// Decide implements [learn.Learner]. A round has only one episode, so it has one decision.
func (l *episodeLearner) Decide() learn.Decision {
	if l.decision.Action == nil {
		l.decision = l.recordDecision()
	}
	return l.decision
}

// updateAction applies the pending messages. The action keeps its contents between rounds, so only their paths are
// copied to it.
func (l *episodeLearner) updateAction(round int, action []float64) {
	if round == 1 {
		copy(action, l.start)
	}
	for i := range l.Pending {
		l.applyMessage(&l.Pending[i], float64(round-1), action)
	}
	l.Pending = l.Pending[:0]
}

func (l *episodeLearner) applyMessage(m *message, totalWeight float64, action []float64) {
	steps, strategy, sums, passedWeights := l.steps, l.Probabilities, l.PlanSums, l.PassedWeights
	path, depth := l.path, 0
	for k := m.LastAction; k != space.NoAction; k = steps[k].parent {
		path[depth] = k
		depth++
	}
	path = path[:depth]
	for i, parentWeight := depth-1, totalWeight; i >= 0; i-- {
		step := &steps[path[i]]
		newWeight := parentWeight - passedWeights[step.infoset]
		for k := step.first; k < step.end; k++ {
			sums[k] += float64(newWeight * strategy[k])
		}
		passedWeights[step.infoset], parentWeight = parentWeight, sums[path[i]]
	}
	l.updatePath(path, m)
	for _, taken := range path {
		for k, end := steps[taken].first, steps[taken].end; k < end; k++ {
			action[k] = strategy[k]
		}
	}
}

// queueMessage records queueing the outcome with a step size, unless that is 0 or the outcome has not arrived.
func (l *episodeLearner) queueMessage(o learn.Outcome, step *tape.Value) {
	l.batch.Apply([]*tape.Value{o.Arrived, step, o.Choice, o.Probability, o.Reception, o.Signal}, nil, func(_ int, in, _ []tape.Array) error {
		if step := in[0].Data[0] * in[1].Data[0]; step != 0 {
			l.Pending = append(l.Pending, message{})
			m := &l.Pending[len(l.Pending)-1] // copying a complete message would wait for the stores of its fields
			m.LastAction, m.Probability, m.Reception, m.Payoff, m.Step = int32(in[2].Data[0]), in[3].Data[0], in[4].Data[0], in[5].Data[0], step
		}
		return nil
	})
}

// Strategy records the average, which is the current strategy at an infoset that the player has always avoided.
func (l *episodeLearner) Strategy() *tape.Value {
	t, sums := l.treeplex, make([]float64, len(l.start))
	return l.batch.Apply(nil, []tape.Shape{{Size: len(sums)}}, func(round int, _, out []tape.Array) error {
		average := out[0].Data
		copy(average, l.Probabilities)
		for infoset, parent := range t.Parents {
			parentWeight, total := float64(round), 0.0
			if parent != space.NoAction {
				parentWeight = sums[parent]
			}
			for k := t.Offsets[infoset]; k < t.Offsets[infoset+1]; k++ {
				sums[k] = l.PlanSums[k] + float64((parentWeight-l.PassedWeights[infoset])*average[k])
				total += sums[k]
			}
			for k := t.Offsets[infoset]; k < t.Offsets[infoset+1] && total != 0; k++ {
				average[k] = sums[k] / total
			}
		}
		return nil
	})[0]
}

// IsAveraged implements [learn.IterateAverager].
func (*episodeLearner) IsAveraged() bool { return true }
