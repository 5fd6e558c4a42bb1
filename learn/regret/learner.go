package regret

import (
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// A funcLearner is a learner defined by two closures.
type funcLearner struct {
	choiceSet
	// strategy records the strategy.
	strategy func() *tape.Value
	// update records learning from an outcome, given the strategy that earned it.
	update func(played *tape.Value, o learn.Outcome)
	// ignoresPlayed is true if update does not read played, which a delayed message then need not carry.
	ignoresPlayed bool
	// greedyStrategy records the strategy without exploration. If it is nil, strategy is used.
	greedyStrategy func() *tape.Value
	// filter is set if update passes each payoff through it.
	filter *outlierFilter
}

func (r funcLearner) Decide() learn.Decision {
	d := learn.Decision{Action: r.strategy()}
	if !r.ignoresPlayed {
		d.Memo = []*tape.Value{d.Action}
	}
	return d
}

func (r funcLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	r.discountState(o)
	if r.ignoresPlayed {
		r.update(nil, o)
	} else {
		r.update(memo[0], o)
	}
}

func (r funcLearner) Strategy() *tape.Value {
	if r.greedyStrategy != nil {
		return r.greedyStrategy()
	}
	return r.strategy()
}

// startLearner calls build on the seat's choices, and adds a change detector if forgetting is adaptive.
func startLearner(seat learn.Seat, step learn.Schedule, forgetting Forgetting, build func(choiceSet) funcLearner) (learn.Learner, error) {
	m, err := newChoiceSet(seat, step, forgetting)
	if err != nil {
		return nil, err
	}
	r := build(m)
	r.choiceSet = m
	switch {
	case !forgetting.Adaptive:
		return r, nil
	case seat.SamplesChoice:
		return newBanditChangeDetector(r), nil
	}
	return newFullChangeDetector(r), nil
}
