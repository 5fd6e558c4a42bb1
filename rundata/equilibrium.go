package rundata

import (
	"example.com/settle.git/game"
	"example.com/settle.git/solve"
)

// EquilibriumSummary says which kinds of equilibrium the play of a finite game reached, in the median
// replicate.
type EquilibriumSummary struct {
	// Tolerance is the largest gap that counts as an equilibrium: the experiment's Until, or else 1% of
	// the range of payoffs, and at most a tenth of the gap of uniform play.
	Tolerance float64 `json:"within"`
	// The last and the average strategies may each be a Nash equilibrium.
	LastIsNash    bool `json:"last_is_nash"`
	AverageIsNash bool `json:"average_is_nash"`
	// Joint classifies the joint play: a correlated equilibrium, a coarse one, or neither (empty).
	Joint solve.Concept `json:"joint"`
	// CoarseKind labels the metric cce_gap. JointKind labels ce_gap, joint_welfare and the joint table.
	CoarseKind game.Kind `json:"cce_kind"`
	JointKind  game.Kind `json:"joint_kind"`
	Statement  string    `json:"statement"`
}
