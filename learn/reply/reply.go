// Package reply has a learner for continuous games whose rewards jump. It compares payoffs, and uses
// no gradient.
package reply

import (
	"errors"
	"math"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// BetterReply proposes one alternative action in each round, and observes how much more that would have paid. It
// takes an alternative that pays more or, if comparisons are noisy, a small step towards it.
type BetterReply struct{}

// Name implements [learn.Rule].
func (BetterReply) Name() string { return "better-reply" }

// Traits implements [learn.TraitSource].
func (BetterReply) Traits() learn.Traits { return learn.Traits{ComparesPayoffs: true} }

// Needs implements [learn.Rule].
func (BetterReply) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Full} }

// Start implements [learn.Rule].
func (BetterReply) Start(seat learn.Seat) (learn.Learner, error) {
	switch seat.Comparison {
	case learn.ExactComparison:
		return newExactLearner(seat), nil
	case learn.NoisyComparison:
		return newNoisyLearner(seat), nil
	}
	return nil, errors.New("it needs the payoff of an action that was not played, which only a simulated formula game on ranges gives")
}

// An exactLearner draws its alternatives from the multiples of a power of two. All players share
// those, so they can tie exactly.
type exactLearner struct {
	learn.Seat
	action *tape.Var
	// depth is how many halvings of the set's width give the shortest move. It grows slowly, since a
	// price war in arbitrarily small steps would not end.
	depth *tape.Var
}

func newExactLearner(seat learn.Seat) *exactLearner {
	crowd := seat.Set.Crowd
	return &exactLearner{seat, seat.Set.Var(seat.Start).Named("action"), crowd.Var(1, crowd.Batch().Number(0)).Named("depth")}
}

const (
	// maxZoomHalvings allows for an action that is 10^8 times smaller than its range.
	maxZoomHalvings = 27
	// localHalvings is the range of lengths of most moves.
	localHalvings = 3
	// maxDepth adds the binary digits of a number.
	maxDepth = maxZoomHalvings + 53
)

// minExponent is that of the first entry of powersOfTwo.
const minExponent = -1000

var powersOfTwo = func() (powers []float64) {
	for exponent := minExponent; exponent <= -minExponent; exponent++ {
		powers = append(powers, math.Ldexp(1, exponent))
	}
	return powers
}()

func (l *exactLearner) Decide() learn.Decision {
	// Most moves are near the shortest allowed. The others have any greater length, or span the set.
	const localProbability, globalProbability, globalHalvings, maxSpacings = 0.6, 0.25, 12, 3
	const jointProbability = localProbability / 4
	crowd, action, size := l.Set.Crowd, l.action.Get(), l.Set.Size()
	b, draws := crowd.Batch(), crowd.Draws("alternative", 1)
	kind, share := draws.For("kind").Uniform(), draws.For("depth").Uniform()
	depth := tape.Where(kind.Less(b.Number(localProbability)), l.depth.Get().Sub(share.Times(localHalvings)), share.Mul(l.depth.Get()))
	isGlobal := b.Number(1 - globalProbability).Less(kind)
	// Half of those that span the set keep to a part of it near zero, in case its range is far too wide.
	zoomHalvings := draws.For("zoom").Uniform().Plus(-0.5).MaxScalar(0).Times(2 * maxZoomHalvings)
	depth = tape.Where(isGlobal, share.Times(globalHalvings).Add(zoomHalvings), depth).MaxScalar(0)

	low, high := l.Set.Bounds()
	exponent := high.Sub(low).Log().Times(1 / math.Ln2).Sub(depth).Floor()
	spacing := exponent.Clip(b.Number(minExponent), b.Number(-minExponent)).Plus(-minExponent).Lookup(powersOfTwo)
	position := crowd.Draws("alternative position", size).Uniform()
	origin := b.Number(0).Clip(low, high)
	distant := origin.Add(low.Add(position.Mul(high.Sub(low))).Sub(origin).Mul(zoomHalvings.Times(-math.Ln2).Exp()))
	target := tape.Where(isGlobal, distant, action.Add(position.Times(2).Plus(-1).Mul(spacing).Times(maxSpacings)))
	target = target.Div(spacing).Plus(0.5).Floor().Mul(spacing)
	if size > 1 { // all but a few short moves change one component, which keeps the others on their thresholds
		component := draws.For("component").Uniform().Times(float64(size)).Floor()
		target = tape.Where(b.Indices(size).Equal(component).Max(kind.Less(b.Number(jointProbability))), target, action)
	}
	alternative := l.Set.Nearest(target)
	return learn.Decision{Action: action, Alternative: alternative, Memo: []*tape.Value{action, alternative, depth}}
}

func (l *exactLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	// The moves shorten until fewer than one in ten pay, and reach maxDepth in 2,700 comparisons at best.
	const failureIncrement, successDecrement = 0.03, 0.3
	played, alternative, depth := memo[0], memo[1], memo[2]
	isCurrent := played.Equal(l.action.Get()).Not().SumComponents().Positive().Not() // a delayed comparison may refer to an earlier action
	isBetter := o.Signal.Positive().Mul(o.Arrived).Mul(isCurrent)
	l.action.SetWhere(isBetter, alternative)
	b, last := depth.Batch(), l.depth.Get()
	next := tape.Where(isBetter, last.Plus(-successDecrement).Min(depth.Plus(localHalvings)), last.Plus(failureIncrement))
	l.depth.SetWhere(o.Arrived.Mul(isCurrent), next.Clip(b.Number(0), b.Number(maxDepth)))
}

func (l *exactLearner) Strategy() *tape.Value { return l.action.Get() }
