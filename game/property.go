package game

// Property is something that may be true of a game. F stacks each player's gradient in its own action.
type Property string

// The properties that are reported to users.
const (
	Monotone         Property = "monotone"          // ⟨F(a) - F(b), a - b⟩ ≤ 0
	StronglyMonotone Property = "strongly_monotone" // and at most -μ‖a - b‖², for a modulus μ > 0
	// VariationallyStable is ⟨F(a), a - a*⟩ < 0 for every equilibrium a* and every a that is not one.
	VariationallyStable Property = "variationally_stable"
	LocallyStable       Property = "locally_stable" // the same, near one equilibrium
	Potential           Property = "potential"      // F is the gradient of one function
	ZeroSum             Property = "zero_sum"       // the rewards add up to a constant
	OwnConcave          Property = "concave"        // each reward is, in its player's own action
	UniqueEquilibrium   Property = "unique_equilibrium"
	PerfectRecall       Property = "perfect_recall"      // no player of a game tree forgets what it did or knew
	PerfectInformation  Property = "perfect_information" // each infoset of a game tree is one node
)

// The properties that other proofs are built on.
const (
	// RescaledMonotone is strongly monotone once each reward is multiplied by some positive number.
	RescaledMonotone  Property = "rescaled_monotone"
	Affine            Property = "affine" // F is, also outside the sets, with the same slope in every round and replicate
	Smooth            Property = "smooth" // no reward has a kink or a jump
	ConvexConstraints Property = "convex_constraints"
	// PossibleSharedKink holds unless a game with kinks proves that none depends on the actions of
	// several players, as that of min(x, y) does. Monotonicity then implies nothing about equilibria.
	PossibleSharedKink Property = "possible_shared_kink"
	// PoleFree says that no action enters a divisor, a logarithm, or a power that may be negative.
	PoleFree Property = "pole_free"
	// RegularBounds says that no action enters a root or a fractional power either, so that the rewards
	// and their gradients are finite on the boundary.
	RegularBounds Property = "regular_bounds"
	// Stationary says that the expected game is the same in every round and replicate.
	Stationary Property = "steady"
)

// Prover is a [Game] that can prove properties of itself. A proof that fails shows nothing.
type Prover interface {
	// ProveProperties takes a few milliseconds at most, unless it is to be thorough.
	ProveProperties(p Property, thorough bool) Proof
}

// Proof is the outcome of an attempt to prove a property.
type Proof struct {
	Holds   bool
	Reason  string  // a clause that says how, for a property that is reported to users
	Modulus float64 // of strong monotonicity
}

// ProveProperties returns what a game or an arena can prove of itself.
func ProveProperties(g any, p Property, thorough bool) Proof {
	if prover, ok := g.(Prover); ok {
		return prover.ProveProperties(p, thorough)
	}
	return Proof{}
}

// Deviator is an arena that can try a deviation of every player of a group at once.
type Deviator interface {
	// IsolateDeviations returns an arena, with the same capabilities, in which each player of the group meets
	// the rest of the actual profile, whatever the others of its group play. Only that group gets
	// replies, and each of its players has its own excess and prices. It returns nil if the players
	// must deviate in turn.
	IsolateDeviations(group int, actual Profile) Arena
}
