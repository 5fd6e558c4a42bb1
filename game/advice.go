package game

import "slices"

// Advisor is a [Game] that has its own advice on a run. It is asked about a run that cycled, stalled or
// diverged for no cause in the experiment's settings. A game with the trait External is asked about
// every run, and no general advice is added.
type Advisor interface {
	// Advise returns the likely cause and a remedy, or "" to leave the run to the general advice.
	Advise(run RunSummary) string
}

// RunSummary is what an [Advisor] is told about a finished run.
type RunSummary struct {
	LearnerNames []string
	// HasContextualLearner says that some learner has a strategy for each context, and HasComparingLearner
	// that some learner compares the payoffs of actions instead of following gradients.
	HasContextualLearner, HasComparingLearner bool
	// Start is unset if play began at the default.
	Start           PerPlayer
	HasFullFeedback bool
	// HasStep says that some learner was given a step size, which decays with the exponent StepDecay.
	HasStep   bool
	StepDecay float64

	HasDiverged bool
	// HasLeftDomain says that some replicate played a profile that a [DomainChecker] rejected.
	HasLeftDomain bool
	// HasGap is false if the run measured [Movement] instead.
	HasGap bool
	// HasMissingPayoff says that some group never received a payoff.
	HasMissingPayoff bool
	// ComputeFinalMean returns the mean over the replicates of a metric's last value, and whether the run has
	// that metric.
	ComputeFinalMean func(metric string) (float64, bool)
}

// HasLearner reports whether some learner has one of the names.
func (r RunSummary) HasLearner(names ...string) bool {
	return slices.ContainsFunc(r.LearnerNames, func(name string) bool { return slices.Contains(names, name) })
}
