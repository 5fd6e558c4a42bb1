// Package learn defines the interface between the engine and a learner.
//
// A learner observes only its own action set and its own feedback. It represents every player of a [tape.Crowd],
// and its methods are called once: they record on the tape the operations that then run in every round. Its state
// is in [tape.Var]s, unless it is [Stateful].
package learn

import (
	"slices"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// Rule is a learning algorithm with its settings. It is safe for concurrent use.
type Rule interface {
	// Name is the rule's name in an experiment file.
	Name() string
	Needs() Needs
	// Start returns a learner, or an error if the rule's settings are invalid or it does not support seat.Set.
	Start(seat Seat) (Learner, error)
}

// Needs lists a rule's requirements on the feedback. A mismatch is an error before round 1.
type Needs struct {
	// Feedback is the kind that the rule learns from, or empty if it uses none.
	Feedback feedback.Kind
	// Tree is true if the rule learns only in a game tree.
	Tree bool
	// ImmediateFeedback is true if the rule does not support delay.
	ImmediateFeedback bool
	// Lipschitz requests [Seat.Lipschitz].
	Lipschitz bool
	// Metric requests [Outcome.Metric], for natural gradient steps.
	Metric bool
	// RawOutcome requests a delayed gradient with its part normal to the set, unless the set can grow, and a
	// sampled choice without [Outcome.EquivalentChoices].
	RawOutcome bool
	// OwnModel requests the statistics of a [game.OwnModel]. Under full feedback they are exact, with the rewards in
	// [Outcome.Signal] and the rest in [Outcome.Metric]. Otherwise the steps come with [Outcome.ConstraintExcess].
	OwnModel bool
	// Replay is true if the rule's guarantee is for a replay of its past policies, whose gap is then measured too.
	Replay bool
	// UniformValues requests [Seat.UniformValues].
	UniformValues bool
}

// AnyFeedback is the need of a rule that learns from every kind.
const AnyFeedback feedback.Kind = "any"

// InferFeedbackKind returns the kind of feedback for an experiment that sets none: the most detailed
// one that a rule needs, and full feedback if none has a need.
func InferFeedbackKind(rules []Rule) feedback.Kind {
	for _, kind := range []feedback.Kind{feedback.Full, feedback.PayoffAndActions, feedback.Payoff} {
		if slices.ContainsFunc(rules, func(rule Rule) bool { return rule.Needs().Feedback == kind }) {
			return kind
		}
	}
	return feedback.Full
}

// InferGroupKinds returns a kind of feedback for each rule if no one kind suits them all, and otherwise nil.
func InferGroupKinds(rules []Rule) []feedback.Kind {
	var kinds []feedback.Kind
	for i := range rules {
		kinds = append(kinds, InferFeedbackKind(rules[i:i+1]))
	}
	if InferFeedbackKind(rules) != feedback.Full || !slices.ContainsFunc(kinds, func(kind feedback.Kind) bool { return kind != feedback.Full }) {
		return nil
	}
	return kinds
}

// Learner is a running instance of a [Rule].
type Learner interface {
	// Decide records choosing this round's action. It never waits for feedback. Under alternating updates it is
	// recorded again after Learn, for the action that later players face, so a second call must not repeat a
	// change of state. Learn receives the memo of the first call.
	Decide() Decision
	// Learn records learning from the outcome of a decision, this round's or an earlier one's. It
	// may run several times in a round, and must change nothing where the outcome has not arrived.
	Learn(memo []*tape.Value, o Outcome)
	// Strategy records the learner's reported strategy: its action without exploration.
	Strategy() *tape.Value
}

// Decision is an action, with what is needed to learn from it later.
type Decision struct {
	Action *tape.Value
	Memo   []*tape.Value
	// Values, if set, is a critic's value for each state of a Markov game. Full feedback is then each choice's
	// action value under those values, in place of the gradient.
	Values *tape.Value
	// Prices, if set, has the player's own price for each constraint of [Seat.Coupling]. Its feedback is then for the
	// reward less each price times its constraint's value, and comes with [Outcome.ConstraintExcess].
	Prices *tape.Value
	// Alternative, if set, is another action; see [Seat.Comparison]. Full feedback is then how much more
	// it would have paid, in place of the gradient.
	Alternative *tape.Value
	// Choice, if set, is the component of the policy that the learner takes in the current state; see [Seat.Period].
	// The engine then does not sample Action.
	Choice *tape.Value
	// Exploration, if set, is the share of uniform play at each infoset in the episode of a game tree.
	Exploration *tape.Value
}

// Prober is a learner that queries the game twice a round. Both signals arrive or neither does.
// While it probes, other learners repeat their action.
type Prober interface {
	// Probe records the second query. Only a rule with [Needs.ImmediateFeedback] may read first.
	Probe(d Decision, first Outcome) *tape.Value
}

// Averager marks a learner whose guarantee is for its average play, which is then the run's reported profile.
type Averager interface{ AveragesPlay() }

// SignalMerger is a learner that may take the signals that arrive in one round as one; see [Outcome.SignalCount].
type SignalMerger interface{ MergesSignals() bool }

// IterateAverager is a learner whose strategy may itself be an average of its play.
type IterateAverager interface{ IsAveraged() bool }

// BlockLearner is a learner that holds its centre for a block of rounds, in which the game must not change.
type BlockLearner interface{ BlockLength() int }

// Scorer is a learner whose action is the projection of a score.
type Scorer interface {
	Score() *tape.Value
}

// SignalAccumulator is a learner that may keep a running sum of its signals. A NaN or an infinity persists in that
// sum, so the engine need not check each signal.
type SignalAccumulator interface {
	// SignalSum returns the variable that holds the sum, or nil.
	SignalSum() *tape.Var
}

// Reporter is a learner with its own metrics, which are not certificates. If several learners report a name, the
// first one's value is used.
type Reporter interface {
	// Metrics records the metrics, and does not modify the learner.
	Metrics() []game.Metric
}
