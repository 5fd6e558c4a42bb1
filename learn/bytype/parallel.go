package bytype

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A parallelLearner runs the learners of all types in the lanes of one crowd.
type parallelLearner struct {
	inner learn.Learner
	set   *space.ByType
	types *tape.Value // see [learn.TypeSpec]
	// isSampled says that only the drawn type learns. Its index is then the last entry of a memo.
	isSampled bool
	decision  learn.Decision // the last of inner
}

func (r rule) startParallelLearner(seat learn.Seat, set *space.ByType) (learn.Learner, error) {
	inner, err := r.startTypeLearner(seat, set.Types, set.Unflatten)
	if err != nil {
		return nil, err
	}
	parallel := &parallelLearner{inner: inner, set: set, types: r.Types, isSampled: seat.SamplesChoice}
	if prober, isProber := inner.(learn.Prober); isProber {
		return probingLearner{parallel, prober}, nil
	}
	return parallel, nil
}

func (l *parallelLearner) Decide() learn.Decision {
	l.decision = l.inner.Decide()
	d := learn.Decision{Action: l.set.FlattenChoices(l.decision.Action)}
	for _, part := range l.decision.Memo {
		d.Memo = append(d.Memo, l.set.Flatten(part))
	}
	if l.isSampled {
		d.Memo = append(d.Memo, l.types)
	}
	return d
}

// SampleChoice implements [learn.ChoiceSampler].
func (l *parallelLearner) SampleChoice() (choice, probability *tape.Value) {
	choiceCount := l.set.Types.Size()
	return drawChoice(space.MixedStrategies(l.set.Players, choiceCount), l.set.SelectType(l.decision.Action.Repeat(choiceCount), l.types))
}

func (l *parallelLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	memo, o = l.unflattenAll(memo), convertOutcome(o, l.set.Unflatten)
	if last := len(memo) - 1; l.isSampled {
		laneTypes := l.set.Types.Crowd.Table(1, func(lane, _ int) float64 { return float64(lane % l.set.TypeCount) })
		memo, o.Arrived = memo[:last], o.Arrived.Mul(laneTypes.Equal(memo[last]))
	}
	l.inner.Learn(memo, o)
}

func (l *parallelLearner) unflattenAll(flat []*tape.Value) []*tape.Value {
	byType := make([]*tape.Value, len(flat))
	for i, v := range flat {
		byType[i] = l.set.Unflatten(v)
	}
	return byType
}

func (l *parallelLearner) Strategy() *tape.Value { return l.set.FlattenChoices(l.inner.Strategy()) }

// IsAveraged implements [learn.IterateAverager].
func (l *parallelLearner) IsAveraged() bool { return isAverage(l.inner) }

// A probingLearner is a parallelLearner whose types make a second query.
type probingLearner struct {
	*parallelLearner
	prober learn.Prober
}

// Probe implements [learn.Prober].
func (l probingLearner) Probe(d learn.Decision, first learn.Outcome) *tape.Value {
	byType := learn.Decision{Action: l.set.Unflatten(d.Action), Memo: l.unflattenAll(d.Memo)}
	return l.set.FlattenChoices(l.prober.Probe(byType, convertOutcome(first, l.set.Unflatten)))
}
