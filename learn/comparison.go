package learn

// Comparison specifies whether a learner can observe the payoff of an alternative action; see [Decision].
type Comparison int

// A comparison is noisy if the feedback has noise, or the rewards are random.
const (
	NoComparison Comparison = iota
	ExactComparison
	NoisyComparison
)
