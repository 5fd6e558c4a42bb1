package policy

import (
	"errors"
	"slices"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// ByState plays a rule for one mixed strategy in every state of a Markov game. The rule receives each choice's
// action value under the player's own critic, or an estimate of that from the episodes. With optimistic gradient
// it is the method of Wei, Lee, Zhang and Luo (2021).
type ByState struct{ learn.Rule }

// AdaptToMarkovGame wraps each of rules in [ByState], unless it already learns policies or ignores feedback. A
// rule that probes the game is not wrapped, and follows the gradient of the whole policy.
func AdaptToMarkovGame(rules []learn.Rule) []learn.Rule {
	adapted := slices.Clone(rules)
	for i, rule := range rules {
		if needs := rule.Needs(); needs.Feedback != learn.AnyFeedback && !needs.ImmediateFeedback && needs.Feedback != "" {
			adapted[i] = ByState{rule}
		}
	}
	return adapted
}

// Traits implements [learn.TraitSource].
func (r ByState) Traits() learn.Traits { return learn.ResolveRuleCapabilities(r.Rule).Traits }

// Needs implements [learn.Rule].
func (r ByState) Needs() learn.Needs {
	needs := r.Rule.Needs()
	needs.Feedback = learn.AnyFeedback
	return needs
}

// StepSchedule implements [learn.StepScheduler].
func (r ByState) StepSchedule() learn.Schedule { return learn.GetStepSchedule(r.Rule) }

// Start implements [learn.Rule].
func (r ByState) Start(seat learn.Seat) (learn.Learner, error) {
	if r.Rule.Needs().Feedback != feedback.Full {
		return nil, errors.New("it learns from one payoff a round, and here a round is a batch of episodes; use v-learning, which is a bandit in each state")
	}
	return actorCritic{actor: r.Rule, alwaysUsesCritic: true, signal: func(n stateOutcome, _ *tape.Value) *tape.Value { return n.actionValues }}.startLearner(seat)
}

// An actorCritic runs a learner in each state, on a signal computed from the critic's stateOutcome.
type actorCritic struct {
	actor   learn.Rule
	explore learn.Schedule
	// alwaysUsesCritic uses the critic on exact feedback too, in place of the true gradient.
	alwaysUsesCritic bool
	signal           func(n stateOutcome, policy *tape.Value) *tape.Value
}

func (r actorCritic) startLearner(seat learn.Seat) (learn.Learner, error) {
	c, err := newCritic(seat, r.explore)
	if err != nil {
		return nil, err
	}
	actor, err := r.actor.Start(c.Seat)
	if err != nil {
		return nil, err
	}
	l := &actorCriticLearner{actorCritic: r, critic: c, inner: actor}
	if _, averages := actor.(learn.Averager); averages || c.isSampled {
		l.average = c.Set.Var(c.Start)
	}
	return l, nil
}

type actorCriticLearner struct {
	actorCritic
	*critic
	inner   learn.Learner
	average *tape.Var // weighted by the visits so far; nil if the last policy is reported
}

func (l *actorCriticLearner) Decide() learn.Decision {
	inner := l.inner.Decide()
	d := l.buildDecision(inner.Action)
	for _, memo := range inner.Memo {
		d.Memo = append(d.Memo, l.policy.Flatten(memo))
	}
	if !l.alwaysUsesCritic {
		d.Values = nil
	}
	return d
}

func (l *actorCriticLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	n, policy := l.readOutcome(memo[0], o), l.inner.Strategy()
	if l.alwaysUsesCritic || l.isSampled {
		moveTowards(l.values, n.value, l.computeValueRate(n))
	}
	if l.average != nil {
		moveTowards(l.average, policy, computeLearningRate(n.visits, l.visits.Get(), linearWeights))
	}
	var inner []*tape.Value
	for _, part := range memo[1:] {
		inner = append(inner, l.policy.Unflatten(part))
	}
	n.Signal = l.signal(n, policy)
	l.inner.Learn(inner, n.Outcome)
}

func (l *actorCriticLearner) Strategy() *tape.Value {
	if l.average != nil {
		return l.policy.Flatten(l.average.Get())
	}
	return l.policy.Flatten(l.inner.Strategy())
}

func (l *actorCriticLearner) IsAveraged() bool { return l.average != nil }
