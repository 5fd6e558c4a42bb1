package game

import (
	"example.com/settle.git/tape"
)

// GapEvaluator is an arena with its own measure of equilibrium, instead of the Nash gap.
type GapEvaluator interface {
	// EvaluateGap records the gap of a profile, and any other metrics. It changes nothing in the arena.
	EvaluateGap(profile Profile) (Gap, []Metric)
}

// Gap is a recorded measure of how far a profile is from equilibrium, shared by all players.
type Gap struct {
	Value   *tape.Value
	Measure string
	Kind    Kind
}

// Metric is a recorded number that describes a profile, shared by all players.
type Metric struct {
	Name  string
	Value *tape.Value
}

// Kind says how far a value can be trusted.
type Kind string

// An estimate comes from search or sampling, and the true value may be larger.
const (
	Exact      Kind = "exact"
	UpperBound Kind = "upper-bound"
	Estimate   Kind = "estimate"
)

// RegretAccumulator is an arena that measures regret itself, because its players' sets do not hold all
// their choices.
type RegretAccumulator interface {
	// AccumulateRegret records adding the round just played to its totals, multiplied by weight.
	AccumulateRegret(actions Profile, weight *tape.Value)
	// BestFixedPayoffs records, for each group, the sum over its players of the weighted total payoff that
	// each would have had from its best fixed action.
	BestFixedPayoffs() []*tape.Value
}

// TableSource is an arena that describes a profile in tables of its own, such as link flows.
type TableSource interface {
	// BuildResultTables describes the profile of the batch's first replicate.
	BuildResultTables(profile []tape.Array) []Table
}

// Table is written to the output directory as NAME.csv. Its cells are strings, ints and float64s.
type Table struct {
	Name    string
	Columns []string
	Rows    [][]any
	// IsAnswer says that the table replaces the profile, which means nothing without it.
	IsAnswer bool
	// IsMean says that a run's result has the mean over the replicates in each cell of type float64; see [MeanTableSource].
	IsMean bool `cbor:",omitempty"`
}

// BestResponder is an arena that computes best responses itself, so that they need no search.
type BestResponder interface {
	// ComputeBestResponse records each player's best response to a profile, and what it gains by it.
	ComputeBestResponse(profile Profile) (best Profile, gains []*tape.Value, kind Kind)
}

// RoundMetricSource is an arena with metrics of its own for a round, which a run averages.
type RoundMetricSource interface {
	RoundMetrics(actions Profile) []Metric
}
