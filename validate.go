package settle

import (
	"cmp"
	"fmt"
	"reflect"

	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/bandit"
	"example.com/settle.git/learn/cfr"
	"example.com/settle.git/learn/gradient"
	"example.com/settle.git/learn/policy"
	"example.com/settle.git/learn/regret"
	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// isNil also detects a nil pointer in an interface, which is what a failed constructor returns.
func isNil(part any) bool {
	v := reflect.ValueOf(part)
	return part == nil || v.Kind() == reflect.Pointer && v.IsNil()
}

func (e Experiment) validate() error {
	groups := e.Game.Groups()
	for _, g := range groups {
		if g.Players < 1 || g.ComponentCount() < 1 {
			return game.NewInputError("game", "%q has no players, or nothing to choose", g.Name)
		}
	}
	switch {
	case len(groups) == 0:
		return game.NewInputError("game", "a game needs a player")
	case e.Rounds < 0 || e.Rounds > MaxRounds:
		return game.NewInputError("rounds", "must be between 1 and %d", MaxRounds)
	case !(e.Until >= 0 && tape.IsFinite(e.Until)):
		return game.NewInputError("until", "must be a positive gap")
	case e.Replicates < 1 || e.Replicates > MaxReplicates:
		return game.NewInputError("replicates", "must be between 1 and %d", MaxReplicates)
	case e.RandomStart && e.Start.IsSet():
		return game.NewInputError("start", "give Start or RandomStart, not both")
	case e.Threads < 1:
		return game.NewInputError("threads", "must be at least 1")
	case len(e.Learners) != 1 && len(e.Learners) != len(groups):
		return game.NewInputError("learner", "the list has %d entries; give one learner, or one for each of the %d entries of players", len(e.Learners), len(groups))
	}
	if err := e.Start.Validate(groups, true); err != nil {
		return &game.InputError{Key: "start", Cause: err}
	}
	if err := e.Reference.Validate(groups, true); err != nil {
		return &game.InputError{Key: "reference", Cause: err}
	}
	if err := e.Feedback.Validate(groups); err != nil {
		return err
	}
	return cmp.Or(e.checkStability(), e.checkTeamLearners(), e.checkFeedbackNeeds(), e.checkUpdates(), e.checkIterates())
}

// checkStability refuses a StableRounds that is out of range, or that no greedy action defines.
func (e Experiment) checkStability() error {
	switch traits := game.ResolveTraits(e.Game); {
	case e.StableRounds < 0 || e.StableRounds > MaxRounds:
		return game.NewInputError("stable_rounds", "must be between 1 and %d", MaxRounds)
	case e.StableRounds > 0 && !traits.Finite && !traits.Markov:
		return game.NewInputError("stable_rounds", "needs a finite or a Markov game, whose players have greedy actions; use until")
	}
	return nil
}

// checkFeedbackNeeds refuses learners that cannot use the feedback.
func (e Experiment) checkFeedbackNeeds() error {
	if game.ResolveTraits(e.Game).Continuing && e.Feedback.HasKind(feedback.Full) {
		return game.NewInputError("feedback.kind", "continuing play gives a player the reward of one period; set it to payoff, or game.continuing to false")
	}
	for group := range max(len(e.Learners), len(e.Feedback.GroupKinds)) {
		rule := e.Learners[min(group, len(e.Learners)-1)]
		needs, kind, recipient := rule.Needs(), e.Feedback.ForGroup(group).EffectiveKind(), ""
		if e.Feedback.GroupKinds != nil {
			recipient = fmt.Sprintf(" to %q", e.Game.Groups()[group].Name)
		}
		switch {
		case needs.Tree && !game.IsTree(e.Game.Groups()):
			return game.NewInputError("learner", "%s learns in a game tree, and this game is not one; leave the learner out to get one that suits it", rule.Name())
		case needs.Feedback == feedback.Full && kind != feedback.Full:
			return game.NewInputError("learner", "%s needs full feedback, and this experiment gives %s%s; use %s, or set feedback.kind to full", rule.Name(), kind, recipient, recommendPayoffRule(game.ResolveTraits(e.Game)).Name())
		case needs.Feedback == feedback.Payoff && kind == feedback.Full:
			return game.NewInputError("learner", "%s learns from payoffs, and this experiment gives full feedback%s; set feedback.kind to payoff", rule.Name(), recipient)
		case needs.ImmediateFeedback && e.Feedback.Delay.IsEnabled():
			return game.NewInputError("learner", "%s needs an answer within the round, and feedback is late; use %s, or remove the delay", rule.Name(), gradient.Optimistic{}.Name())
		}
	}
	return nil
}

// recommendPayoffRule returns a rule that needs only payoffs, for a game with the given traits.
func recommendPayoffRule(traits game.Traits) learn.Rule {
	switch {
	case traits.Finite, traits.Bayesian:
		return regret.TsallisINF{}
	case traits.Tree:
		return cfr.MCCFR{}
	case traits.Markov:
		return policy.Gradient{}
	}
	return bandit.Estimator{}
}

// checkTeamLearners refuses a team that lacks a player, or a game to model.
func (e Experiment) checkTeamLearners() error {
	team := setup.FindTeamRule(e.Learners)
	if team == nil {
		return nil
	}
	name := team.(learn.Rule).Name()
	dynamic, ok := e.Game.(rollout.Game)
	if !ok {
		return game.NewInputError("learner", "%s learns dynamics, so it needs a game of the type driving, dynamic or lq", name)
	}
	if len(e.Learners) > 1 {
		return game.NewInputError("learner", "%s plans for all the players in one model; give it once, as the learner of them all", name)
	}
	if e.Feedback.EffectiveKind() == feedback.Payoff {
		return game.NewInputError("learner", "%s observes the states and controls, and payoff feedback hides them; set feedback.kind to payoff-and-actions", name)
	}
	if team.NeedsTrueDynamics() && dynamic.Environment().UnknownDynamics == nil {
		return game.NewInputError("learner", "%s cannot plan with the true dynamics of an external simulator; choose another model", name)
	}
	return dynamic.Environment().Validate()
}
