package learn

// Capabilities holds a learner as each optional interface that the engine uses. A field is nil if the
// learner does not implement it.
type Capabilities struct {
	ActionValueSource ActionValueSource
	Averager          Averager
	BlockLearner      BlockLearner
	ChangeTracker     ChangeTracker
	IterateAverager   IterateAverager
	PayoffModeller    PayoffModeller
	Prober            Prober
	Reporter          Reporter
	Scorer            Scorer
	SignalAccumulator SignalAccumulator
	SignalMerger      SignalMerger
}

// ResolveCapabilities returns the optional interfaces that learner implements.
func ResolveCapabilities(learner Learner) (c Capabilities) {
	c.ActionValueSource, _ = learner.(ActionValueSource)
	c.Averager, _ = learner.(Averager)
	c.BlockLearner, _ = learner.(BlockLearner)
	c.ChangeTracker, _ = learner.(ChangeTracker)
	c.IterateAverager, _ = learner.(IterateAverager)
	c.PayoffModeller, _ = learner.(PayoffModeller)
	c.Prober, _ = learner.(Prober)
	c.Reporter, _ = learner.(Reporter)
	c.Scorer, _ = learner.(Scorer)
	c.SignalAccumulator, _ = learner.(SignalAccumulator)
	c.SignalMerger, _ = learner.(SignalMerger)
	return c
}

// RuleCapabilities holds what a rule declares through its optional interfaces.
type RuleCapabilities struct {
	// Traits is zero unless the rule is a [TraitSource].
	Traits Traits
	// Step is zero unless the rule is a [StepScheduler] that was given a step.
	Step Schedule
	// Team is nil unless the rule is a [Team].
	Team Team
}

// ResolveRuleCapabilities returns what rule declares.
func ResolveRuleCapabilities(rule Rule) (c RuleCapabilities) {
	if source, ok := rule.(TraitSource); ok {
		c.Traits = source.Traits()
	}
	c.Step = GetStepSchedule(rule)
	c.Team, _ = rule.(Team)
	return c
}
