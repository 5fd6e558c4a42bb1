package game

// Traits describes a game as data. The zero value suits an ordinary continuous game.
type Traits struct {
	// Finite and Markov are [HasFiniteActionSets] and [IsMarkov] of the game's groups. [ResolveTraits] sets them.
	Finite, Markov bool
	// Tree is [IsTree] of them.
	Tree bool
	// Bayesian says that the players have private types, and that the arena is a [Bayesian].
	Bayesian bool
	// Unbatched says that an arena holds only one replicate.
	Unbatched bool
	// Nonatomic says that each player is a mass of small agents, so that a payoff is the gradient times
	// the action. A negligible share of the agents explores, which therefore changes no gradient.
	Nonatomic bool
	// TimeVarying says that the expected rewards change with the round.
	TimeVarying bool
	// VariesByReplicate says that each replicate plays a game of its own.
	VariesByReplicate bool
	// Stochastic says that some reward depends on random draws made in every round.
	Stochastic bool
	// Simulated says that payoffs and gradients come from simulating episodes. Rounds are then slow,
	// regret is an estimate, and a few samples cannot refute a property.
	Simulated bool
	// Continuing says that a round is one period of a Markov game's unending episode. The arena is a [Continuing].
	Continuing bool
	// External says that another program computes the payoffs, so that the game cannot be analysed.
	External bool
	// ApproximateGradients says that the gradients are finite differences.
	ApproximateGradients bool
	// ViolationWeight, if positive, says that the gap ignores the metric [ViolationMetric]. A run's status then
	// depends on the greater of the gap and the violation times this weight.
	ViolationWeight float64
	// CounterfactualCost is about how many rounds of play it costs to compute the payoffs of the choices
	// not taken, or 0 if that is cheap. A run that does not need them counts regret in fewer rounds.
	CounterfactualCost int
}

// TraitSource is a [Game] that declares its traits.
type TraitSource interface {
	// Traits need not set Finite and Markov.
	Traits() Traits
}

// ChangeSource is a [Game] that is stationary except for changes in known rounds. A run does not stop at its target
// before the last change, and its status rests on the rounds since the latest.
type ChangeSource interface {
	// ChangeRounds returns the first round of each change, in ascending order.
	ChangeRounds() []int
}

// ResolveTraits returns the traits that g declares, with those that follow from its groups.
func ResolveTraits(g Game) (traits Traits) {
	if source, ok := g.(TraitSource); ok {
		traits = source.Traits()
	}
	groups := g.Groups()
	traits.Finite, traits.Markov = HasFiniteActionSets(groups), IsMarkov(groups)
	traits.Tree = IsTree(groups)
	return traits
}
