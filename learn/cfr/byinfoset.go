// Package cfr holds the learners of game trees: counterfactual regret minimization with any learner at each infoset,
// and the learners from sampled episodes.
package cfr

import (
	"errors"
	"fmt"
	"slices"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

var errNoTree = errors.New("it learns in a game tree, and this player has no infosets")

// ByInfoset plays a rule for one mixed strategy at every infoset of a game tree, with the counterfactual values as its
// payoffs. The player's regret is then at most the sum of those at its infosets (Zinkevich, Johanson, Bowling and
// Piccione, 2007). If the rule reports its average play, so does the player, weighted by its own reach.
type ByInfoset struct{ learn.Rule }

// AdaptToTree wraps each of rules that needs one kind of feedback in [ByInfoset], unless it is made for trees.
func AdaptToTree(rules []learn.Rule) []learn.Rule {
	adapted := slices.Clone(rules)
	for i, rule := range rules {
		_, isWrapped := rule.(ByInfoset)
		if needs := rule.Needs(); !isWrapped && !needs.Tree && needs.Feedback != "" && needs.Feedback != learn.AnyFeedback {
			adapted[i] = ByInfoset{rule}
		}
	}
	return adapted
}

// Traits implements [learn.TraitSource].
func (r ByInfoset) Traits() learn.Traits { return learn.ResolveRuleCapabilities(r.Rule).Traits }

// StepSchedule implements [learn.StepScheduler].
func (r ByInfoset) StepSchedule() learn.Schedule { return learn.GetStepSchedule(r.Rule) }

// Start implements [learn.Rule].
func (r ByInfoset) Start(seat learn.Seat) (learn.Learner, error) {
	if r.Needs().Feedback != feedback.Full {
		return nil, errors.New("it learns one mixed strategy from payoffs, and here an episode passes several infosets; use mccfr or ixomd")
	}
	return startAtInfosets(seat, r.Rule.Start, 0)
}

// infosetLearner has a learner for each block of the player's treeplex.
type infosetLearner struct {
	behavior *space.Behavior
	start    *tape.Value // packed
	learners []learn.Learner
	// decisions holds the learners' first decisions of the round.
	decisions  []learn.Decision
	hasDecided bool

	// planSum adds up the realization plans, with round t weighted by t^averagePower. It is nil if the last
	// strategy is reported.
	planSum      *tape.Var
	averagePower float64
}

func startAtInfosets(seat learn.Seat, start func(learn.Seat) (learn.Learner, error), averagePower float64) (learn.Learner, error) {
	behavior, isTree := seat.Set.Factors[0].(*space.Behavior)
	if !isTree {
		return nil, errNoTree
	}
	b, l := seat.Start.Batch(), &infosetLearner{behavior: behavior, start: behavior.Pack(seat.Start), averagePower: averagePower}
	for i, set := range behavior.BlockSets {
		var learner learn.Learner
		var err error
		seat.Set, seat.Start = set, behavior.SplitBlocks(l.start)[i]
		if b.WithNamePrefix(fmt.Sprint(set.Size(), " actions"), func() { learner, err = start(seat) }); err != nil {
			return nil, err
		}
		l.learners = append(l.learners, learner)
	}
	if len(l.learners) == 0 {
		return l, nil
	}
	capabilities := learn.ResolveCapabilities(l.learners[0])
	if capabilities.Averager != nil {
		l.planSum = b.Var(behavior.Treeplex.PackedSize(), b.Number(0)).Named("plan sum")
	}
	if capabilities.Prober != nil {
		return probingLearner{l}, nil
	}
	return l, nil
}

// joinBlocks records a packed value from a part for each block.
func (l *infosetLearner) joinBlocks(part func(block int) *tape.Value) *tape.Value {
	parts := make([]*tape.Value, len(l.learners))
	for i := range parts {
		parts[i] = part(i)
	}
	return l.behavior.JoinBlocks(parts)
}

func (l *infosetLearner) Decide() learn.Decision {
	var decisions []learn.Decision
	for _, learner := range l.learners {
		decisions = append(decisions, learner.Decide())
	}
	strategy := l.joinBlocks(func(i int) *tape.Value { return decisions[i].Action })
	if !l.hasDecided {
		if l.hasDecided, l.decisions = true, decisions; l.planSum != nil {
			l.planSum.Add(l.behavior.ComputePlan(strategy).Mul(strategy.Batch().Round().PowScalar(l.averagePower)))
		}
	}
	d := learn.Decision{Action: l.behavior.Flatten(strategy, 1)}
	for k := 0; len(decisions) > 0 && k < len(decisions[0].Memo); k++ {
		d.Memo = append(d.Memo, l.joinBlocks(func(i int) *tape.Value { return decisions[i].Memo[k] }))
	}
	return d
}

// selectBlock returns the part of o that belongs to a block.
func (l *infosetLearner) selectBlock(o learn.Outcome, block int) learn.Outcome {
	for _, signal := range []**tape.Value{&o.Signal, &o.ProbeSignal} {
		if *signal != nil {
			*signal = l.behavior.SplitBlocks(l.behavior.Pack(*signal))[block]
		}
	}
	return o
}

func (l *infosetLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	for i, learner := range l.learners {
		parts := make([]*tape.Value, len(memo))
		for k, packed := range memo {
			parts[k] = l.behavior.SplitBlocks(packed)[i].Slice(0, l.decisions[i].Memo[k].Size) // a scalar was broadcast
		}
		learner.Learn(parts, l.selectBlock(o, i))
	}
}

func (l *infosetLearner) Strategy() *tape.Value {
	strategy := l.joinBlocks(func(i int) *tape.Value { return l.learners[i].Strategy() })
	if l.planSum != nil {
		strategy = strategy.Batch().Transform([]*tape.Value{l.planSum.Get(), strategy}, l.behavior.PackedShape(), func(in []tape.Array, out tape.Array) {
			l.behavior.Treeplex.NormalizeWeights(out.Data, in[0].Data, in[1].Data)
		})
	}
	return l.behavior.Flatten(strategy, 1)
}

// IsAveraged implements [learn.IterateAverager].
func (l *infosetLearner) IsAveraged() bool { return l.planSum != nil }

// probingLearner is an infosetLearner whose learners are each a [learn.Prober].
type probingLearner struct{ *infosetLearner }

func (l probingLearner) Probe(_ learn.Decision, first learn.Outcome) *tape.Value {
	return l.behavior.Flatten(l.joinBlocks(func(i int) *tape.Value {
		return l.learners[i].(learn.Prober).Probe(l.decisions[i], l.selectBlock(first, i))
	}), 1)
}
