// Package bytype runs a learner of one mixed strategy for each private type of a player.
//
// Under full feedback every type learns in every round, from its payoffs given that type. Under payoff feedback
// only the type that was drawn plays and learns. A message that is lost is lost for all of a player's types.
package bytype

import (
	"errors"

	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// Wrap returns the rule that runs inner for each type, in a seat whose set is one [space.ByType].
func Wrap(inner learn.Rule, spec learn.TypeSpec) learn.Rule { return rule{inner, spec} }

type rule struct {
	learn.Rule
	learn.TypeSpec
}

// Start implements [learn.Rule].
func (r rule) Start(seat learn.Seat) (learn.Learner, error) {
	set := seat.Set.Factors[0].(*space.ByType)
	if seat.Lipschitz != nil { // the game's gradient is an interim payoff times the type's probability
		seat.Lipschitz = seat.Lipschitz.Times(float64(set.TypeCount))
	}
	if seat.SamplesChoice && r.HasUniformStart && r.Needs().Feedback != "" {
		return r.startDrawnTypeLearner(seat, set)
	}
	if r.IsSymmetric && learn.ResolveRuleCapabilities(r.Rule).Traits.Deterministic {
		set.ShareLanes()
	}
	return r.startParallelLearner(seat, set)
}

// startTypeLearner starts the wrapped rule on set. selectValue converts a value of the players to one of set's crowd.
func (r rule) startTypeLearner(seat learn.Seat, set *space.Set, selectValue func(*tape.Value) *tape.Value) (learn.Learner, error) {
	seat.Set, seat.Start, seat.Delay = set, selectValue(seat.Start), selectValue(seat.Delay)
	if seat.PeerLag != nil {
		seat.PeerLag = selectValue(seat.PeerLag)
	}
	l, err := r.Rule.Start(seat)
	if err != nil {
		return nil, err
	}
	if _, isProber := l.(learn.Prober); isProber && r.Types != nil {
		return nil, errors.New("it makes two queries a round, and a drawn type takes one choice; use tsallis-inf")
	}
	if _, isAverager := l.(learn.Averager); isAverager {
		return &averagingLearner{l, set.Var(seat.Start).Named("type average"), set.Crowd.Var(1, set.Crowd.Batch().Number(0)).Named("type updates")}, nil
	}
	return l, nil
}

// averagePower is the exponent of the weight of a type's n-th strategy in its average. Equal weights would keep
// the uniform start in the mean bid for thousands of rounds.
const averagePower = 3

// An averagingLearner reports the weighted average of the strategies that a learner held when outcomes arrived.
type averagingLearner struct {
	learn.Learner
	average, updateCount *tape.Var
}

func (l *averagingLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	rate := o.Arrived.Times(averagePower + 1).Div(l.updateCount.Get().Plus(averagePower + 1))
	l.average.Add(l.Learner.Strategy().Sub(l.average.Get()).Mul(rate))
	l.updateCount.Add(o.Arrived)
	l.Learner.Learn(memo, o)
}

func (l *averagingLearner) Strategy() *tape.Value { return l.average.Get() }

// isAverage reports whether the strategy of a learner from startTypeLearner is an average.
func isAverage(l learn.Learner) bool {
	_, isWrapped := l.(*averagingLearner)
	averager, mayAverage := l.(learn.IterateAverager)
	return isWrapped || mayAverage && averager.IsAveraged()
}

// convertOutcome applies convert to each field of o that is set.
func convertOutcome(o learn.Outcome, convert func(*tape.Value) *tape.Value) learn.Outcome {
	for _, field := range []**tape.Value{&o.Arrived, &o.Reception, &o.Signal, &o.ProbeSignal, &o.Choice, &o.Probability} {
		if *field != nil {
			*field = convert(*field)
		}
	}
	return o
}

// drawChoice records the index of a choice drawn from strategy for each player of set, and its probability.
func drawChoice(set *space.Set, strategy *tape.Value) (choice, probability *tape.Value) {
	choice = set.SampleChoice(strategy, 0)
	return choice, strategy.Dot(choice.OneHot(strategy.Size))
}
