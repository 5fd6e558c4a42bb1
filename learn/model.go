package learn

import "example.com/settle.git/tape"

// ObservationSpec describes what a player with finitely many choices observes under payoff-and-actions feedback.
// It contains no information on the payoffs.
type ObservationSpec struct {
	// ActionFeatures has, for each coordinate, a constant with its value in each choice.
	ActionFeatures []*tape.Value
	// OtherActionsSize is the size of [Outcome.OtherActions], which may be 0.
	OtherActionsSize int
	// Context is observed before the player chooses. It is nil if the game has none.
	Context *tape.Value
	// SharesResources is true if the coordinates are resources. ActionFeatures and [Outcome.OtherActions] are then
	// loads on them, and Context multiplies their capacities.
	SharesResources bool
	// ConstraintCount is the size of [Outcome.ConstraintExcess], which may be 0.
	ConstraintCount int
}

// PayoffModeller is a learner with a model of its payoff.
type PayoffModeller interface {
	// PredictPayoffs records the mean and the standard deviation of each choice's payoff. others and context are
	// nil where the [ObservationSpec] has none.
	PredictPayoffs(others, context *tape.Value) (mean, sd *tape.Value)
	// ModelMetrics records named numbers for each player, which a run reports as their means.
	ModelMetrics() (names []string, values []*tape.Value)
}

// InfeasibleMetric names the share of its decisions at which a player found that no choice meets its
// constraints.
const InfeasibleMetric = "infeasible"

// InformationGainMetric names the information gain of a player's observations about its payoff model.
const InformationGainMetric = "information_gain"

// Stateful is a learner with state besides its [tape.Var]s.
type Stateful interface {
	// State returns a pointer to the state of one player, as plain data. Writing it as JSON between rounds, and
	// reading that into the state of a learner that was started with the same rule and seat, restores it exactly.
	State(player, replicate int) any
}
