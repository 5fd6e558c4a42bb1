package game

import "example.com/settle.git/tape"

// Coupled is the arena of a Markov game whose players share constraints on discounted values.
type Coupled interface {
	// DescribeCoupling returns what every player knows of the constraints.
	DescribeCoupling() Coupling
	// RecordCouplingExcess records by how much the policies exceed each constraint.
	RecordCouplingExcess(policies Profile) *tape.Value
	// ConstraintArena returns an arena with the same sets and episodes, in which each player's reward is the
	// constraint's value.
	ConstraintArena(constraint int) ModelArena
	// NewOwnModel returns the model of a player.
	NewOwnModel(player int) OwnModel
	// RecordOwnModel records the exact statistics of a player's [OwnModel], in two parts: the reward of each
	// component of its policy, and the rest.
	RecordOwnModel(policies Profile, player int) (rewards, rest *tape.Value)
}

// ModelArena is the arena of a Markov game whose table is known.
type ModelArena interface {
	Arena
	KnownModel
}

// Coupling describes constraints of the form Weight × Σ discountᵗ × value ≤ limit, in expectation from Start.
type Coupling struct {
	Names  []string
	Limits []float64
	// ValueRanges has the range of each constraint's values, or 1 if they are constant.
	ValueRanges []float64
	// PriceScales has a typical price for each constraint: the range of the rewards over that of its values.
	PriceScales []float64
	Weight      float64
	Start       []float64 // by state
}

// OwnModel is the constrained decision process that one player faces while the others' policies are fixed. Its
// statistics are sums over observations, so they may be added and scaled. It is not safe for concurrent use.
type OwnModel interface {
	StatisticCount() int
	// AddStep adds one step to statistics. choice and next are as in [Steps], and values has one for each constraint.
	AddStep(statistics []float64, choice, next int, reward float64, values []float64)
	// ImprovePolicy moves the occupancy measure of policy by the fraction step towards the best one that keeps
	// the constraints, each by margin times the range of its values. If none does, the target is the best of
	// those that violate them least. It does nothing and returns false if some choice has no observation.
	ImprovePolicy(statistics, policy []float64, step, margin float64) bool
}
