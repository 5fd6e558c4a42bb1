package learn

// Traits describes a rule as data, for an experiment's defaults and the advice on a run.
type Traits struct {
	// AlternatesByDefault makes the players update in order, unless the experiment sets its updates.
	AlternatesByDefault bool
	// Deterministic says that the rule makes no random draws, so that players with equal feedback stay equal.
	Deterministic bool
	// NeverLearns says that the strategy does not depend on the feedback.
	NeverLearns bool
	// PlainAscent says that the rule follows the current gradient with no look-ahead or regularisation, so it
	// cycles in a game that is merely monotone.
	PlainAscent bool
	// IgnoresLossModel says that the rule does not weight a signal by its known probability of arrival,
	// although a variant does. Loss that depends on play or on time then biases it.
	IgnoresLossModel bool
	// LookAheadOnly says that only a look-ahead damps the rule's cycles, so noise sustains them.
	LookAheadOnly bool
	// UsesContext says that the rule learns a strategy for each context.
	UsesContext bool
	// ComparesPayoffs says that the rule compares the payoffs of actions, so it detects a jump in a reward.
	ComparesPayoffs bool
	// LogitTemperature, if positive, says that the rule's rest points are logit responses at that constant temperature.
	LogitTemperature float64
	// ValuesGreedyPlay says that the rule's action values in a Markov game assume greedy play afterwards. They are then
	// not those of its policy, and LogitTemperature holds only in a finite game.
	ValuesGreedyPlay bool
}

// TraitSource is a [Rule] that declares its traits.
type TraitSource interface{ Traits() Traits }
