package diagnosis

import (
	"cmp"
	"math"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/rundata"
)

// selectAdvice returns the likely cause of a run that did not converge, and what would do better. The
// first advice that applies is returned.
func (r *Run) selectAdvice(summary Summary) string {
	status, run := summary.Status, r.buildRunSummary(summary)
	gameAdvisor, _ := r.Game.(game.Advisor)
	if r.Traits.External {
		return queryAdvisor(gameAdvisor, run)
	}
	if advice := queryAdvisor(r.FirstAdvisor, run); advice != "" {
		return advice
	}
	if status == certify.Improving && r.Until > 0 && r.Rounds == 0 {
		return "Play was given up, because the gap falls too slowly to reach until; ask for a larger one, or give rounds."
	}
	if status != certify.Cycling && status != certify.Stalled && status != certify.Diverged {
		return ""
	}
	// A profitable deviation across a jump is no evidence about curvature.
	if !game.HasDiscontinuity(r.Game) && slices.ContainsFunc(r.Replicates, func(p rundata.Replicate) bool { return p.Deviation != nil }) {
		return "A reward is not concave, so following its gradient can stop short of the best action; try another start, or `settle solve`, which searches each player's whole set."
	}
	return cmp.Or(r.adviseOnSettings(status, summary.Rounds), queryAdvisor(gameAdvisor, run), r.adviseOnLearner(status),
		queryAdvisor(r.LastAdvisor, run), r.adviseOnGame())
}

// queryAdvisor returns the advice of advisor, which may be nil.
func queryAdvisor(advisor game.Advisor, run game.RunSummary) string {
	if advisor == nil {
		return ""
	}
	return advisor.Advise(run)
}

// buildRunSummary returns what a [game.Advisor] is told about the run.
func (r *Run) buildRunSummary(summary Summary) game.RunSummary {
	step := r.StepSchedule()
	run := game.RunSummary{
		Start: r.Start, HasFullFeedback: r.HasFullFeedback(), HasStep: step.IsSet(), StepDecay: step.Decay,
		HasDiverged: summary.Status == certify.Diverged, HasGap: r.hasGap(),
		HasLeftDomain:        slices.ContainsFunc(r.Replicates, func(p rundata.Replicate) bool { return p.Failure != "" }),
		HasMissingPayoff:     slices.ContainsFunc(summary.PayoffStats, func(s rundata.PayoffStats) bool { return math.IsNaN(s.Payoff) }),
		HasContextualLearner: r.hasLearner(func(t learn.Traits) bool { return t.UsesContext }),
		HasComparingLearner:  r.hasLearner(func(t learn.Traits) bool { return t.ComparesPayoffs }),
		ComputeFinalMean:     r.computeFinalMean,
	}
	for _, rule := range r.Rules {
		run.LearnerNames = append(run.LearnerNames, rule.Name())
	}
	return run
}

// hasLearner reports whether the traits of some rule satisfy predicate.
func (r *Run) hasLearner(predicate func(learn.Traits) bool) bool {
	return slices.ContainsFunc(r.RuleCapabilities, func(rule learn.RuleCapabilities) bool { return predicate(rule.Traits) })
}

// adviseOnSettings looks for a cause that no learner could overcome.
func (r *Run) adviseOnSettings(status certify.Status, roundCount int) string {
	_, maxLoss := r.Feedback.Loss.Rate.Range()
	// A violation above minViolationRatio of its value two thirds into the trace is not falling.
	const minViolationRatio = 0.9
	first := r.Replicates[0].Trace
	violation := slices.Index(r.MetricNames, game.ViolationMetric)
	switch {
	case r.hasLearner(func(t learn.Traits) bool { return t.NeverLearns }) && !r.Replicates[0].Trend.IsNegligible:
		return "A player who does not learn keeps its own gap open; give every player a learner to reach an equilibrium."
	case maxLoss == 1 || r.Feedback.Delay.IsEnabled() && r.Feedback.Delay.MaxRounds() >= roundCount && !r.Feedback.Delay.IsRandom():
		return "Some player never gets any feedback, so it cannot learn; lower its loss or its delay."
	case violation >= 0 && r.Traits.ViolationWeight == 0 && status != certify.Cycling && first.Last()[violation] > 0 && first.Last()[violation] > minViolationRatio*first.Row(len(first.Rounds) * 2 / 3)[violation]:
		return "The prices keep rising and a shared constraint is still violated, so it may be impossible to meet; `settle solve` will tell."
	case status == certify.Stalled && r.Replicates[0].Trend.IsNegligible:
		return "The gap is negligible on the game's own scale, and rounding may keep it from falling further; ask for a larger until."
	case r.Traits.TimeVarying:
		return "The game changes from round to round, so its equilibrium moves; a step that is constant, or left out so that it adapts, follows it more closely than one that falls."
	}
	return ""
}

// adviseOnLearner looks for a learner or a step size that does not suit the game or the feedback.
func (r *Run) adviseOnLearner(status certify.Status) string {
	step, hasPayoffFeedback := r.StepSchedule(), !r.HasFullFeedback()
	mayCycle := !isProvedAttracting(r.Setup)
	isPlainAscent := mayCycle && r.hasLearner(func(t learn.Traits) bool { return t.PlainAscent })
	switch {
	case r.hasLearner(func(t learn.Traits) bool { return t.IgnoresLossModel }) && r.Feedback.Loss.Formula != nil:
		return "The loss depends on play or on time, which bends the path of a learner that does not know it; rogd corrects for that."
	case step.Decay > 1:
		return "A step that decays faster than 1/n adds up to a finite distance, so play freezes; use a decay of at most 1, or leave the step out."
	case step.IsSet() && step.Decay == 0 && status == certify.Stalled && (r.Feedback.Noise.IsEnabled() || hasPayoffFeedback):
		return "A constant step never averages the noise away; give the step a decay, or leave it out so that it adapts."
	case isPlainAscent && (status != certify.Stalled || r.isMerelyMonotone()) && step.IsSet():
		return "Gradient play circles an equilibrium when the game is at best merely monotone, and overshoots it when the step is too large; try optimistic, and leave the step out so that it adapts."
	case isPlainAscent && status != certify.Stalled:
		return "Gradient play circles an equilibrium when the game is at best merely monotone, as zero-sum games are; try optimistic, which looks one step ahead."
	case step.IsSet() && status == certify.Stalled:
		return "The given step may be too small to get anywhere, or too large to settle; leave it out so that it adapts."
	case step.IsSet():
		return "The given step is probably too large for this game and feedback; lower it, or leave it out so that it adapts."
	case mayCycle && hasPayoffFeedback && !r.Traits.Finite && status == certify.Cycling:
		return "Estimated gradients circle an equilibrium when the game is at best merely monotone; try learner.gradient=anchored or tikhonov, which damp them."
	case mayCycle && r.Feedback.Noise.IsEnabled() && r.hasLearner(func(t learn.Traits) bool { return t.LookAheadOnly }):
		return "Noise keeps up the circling that looking ahead damps; try anchored or tikhonov, which pull harder."
	}
	return ""
}

func (r *Run) isMerelyMonotone() bool {
	return r.IsPropertyProved(game.ZeroSum) || r.IsPropertyProved(game.Monotone) && !isProvedAttracting(r.Setup)
}

// adviseOnGame says what follows from the proofs, when no other advice applies.
func (r *Run) adviseOnGame() string {
	switch {
	case r.IsNoisy():
		return "The feedback is noisy, so progress is slow and uneven; play more rounds, and use several replicates to see the trend."
	case isProvedAttracting(r.Setup):
		return "Gradient play with a small enough step is proved to settle in this game, so the learner's step is too short or too long; give a step or another start, or use `settle solve`."
	case r.IsPropertyProved(game.Monotone) || r.IsPropertyProved(game.ZeroSum):
		return "The game is proved monotone or zero-sum, so play may circle or creep towards an equilibrium; play more rounds, try optimistic or anchored, or use `settle solve`."
	case r.IsPropertyProved(game.VariationallyStable):
		return "The game is proved variationally stable, so the learner's step does not suit it; give a step or another start, or use `settle solve`."
	}
	return "The game may not be variationally stable, in which case gradient play need not settle; `settle check` tests that, and `settle solve` looks for an equilibrium with full knowledge."
}
