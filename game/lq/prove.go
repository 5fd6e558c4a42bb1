package lq

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/game"
)

// ProveProperties implements [game.Prover].
func (g *Game) ProveProperties(p game.Property, _ bool) game.Proof {
	switch p {
	case game.Smooth:
		return game.Proof{Holds: true}
	case game.ZeroSum:
		return game.Proof{Holds: g.hasCrossTerms() && g.hasZeroTotalCost(), Reason: "the players' cost matrices add up to zero"}
	case game.Potential:
		if g.hasCrossTerms() && !slices.ContainsFunc(g.players, func(p *player) bool { return !mat.Equal(p.jointCost, g.players[0].jointCost) }) {
			return game.Proof{Holds: true, Reason: "the players share one cost"}
		}
		return game.Proof{Holds: g.hasPotential(), Reason: "each player controls and observes only its own part of the state, and any two have equal costs for the products of their parts"}
	default:
		return game.Proof{}
	}
}

func (g *Game) hasZeroTotalCost() bool {
	const rounding = 1e-14
	return mat.Norm(g.sumJointCosts(), 1) <= rounding*mat.Norm(g.players[0].jointCost, 1)
}

// hasPotential tests for decoupled dynamics with cross costs that agree. The potential is then the
// sum of the players' costs in their own parts and inputs, with each pair's cross cost counted once.
func (g *Game) hasPotential() bool {
	owner := slices.Repeat([]*player{nil}, g.stateCount)
	for _, p := range g.players {
		for _, state := range p.observed {
			if owner[state] != nil {
				return false
			}
			owner[state] = p
		}
	}
	for i, rowOwner := range owner {
		for _, p := range g.players {
			if p != rowOwner && slices.ContainsFunc(p.b.RawRowView(i), func(x float64) bool { return x != 0 }) {
				return false
			}
		}
		for j, columnOwner := range owner {
			if rowOwner != columnOwner && g.a.At(i, j) != 0 {
				return false
			}
		}
	}
	if g.hasCrossTerms() {
		for _, p := range g.players {
			owner = append(owner, slices.Repeat([]*player{p}, p.inputCount)...)
		}
	}
	return hasEqualCrossCosts(owner)
}

// hasEqualCrossCosts reports whether any two players have equal costs for the products of their components. owner has
// the player of each row of the coupled cost, or nil.
func hasEqualCrossCosts(owner []*player) bool {
	for i, rowOwner := range owner {
		for j, columnOwner := range owner {
			if rowOwner != nil && columnOwner != nil && rowOwner.getCoupledCost().At(i, j) != columnOwner.getCoupledCost().At(i, j) {
				return false
			}
		}
	}
	return true
}
