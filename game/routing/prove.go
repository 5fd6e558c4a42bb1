package routing

import "example.com/settle.git/game"

// ProveProperties implements [game.Prover]. The properties hold for the route flows, in which each pair is weighted by its
// demand.
func (*Game) ProveProperties(p game.Property, _ bool) game.Proof {
	switch p {
	case game.Monotone:
		return game.Proof{Holds: true, Reason: "no link's cost decreases with its flow, so route costs are monotone in route flows"}
	case game.Potential:
		return game.Proof{Holds: true, Reason: "route costs are the gradient of Beckmann's function in the route flows"}
	}
	return game.Proof{}
}
