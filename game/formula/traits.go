package formula

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/symbolic"
)

// Traits implements [game.TraitSource].
func (g *Game) Traits() game.Traits {
	return game.Traits{TimeVarying: g.isTimeVarying(), Stochastic: g.isStochastic(), VariesByReplicate: g.variesByReplicate()}
}

// variesByReplicate reports whether some parameter is drawn once for each replicate.
func (g *Game) variesByReplicate() bool {
	for input := range g.inputBounds {
		if input.DependsOn(symbolic.OnReplicate) && !input.DependsOn(symbolic.OnDraws) {
			return true
		}
	}
	return false
}

// isTimeVarying reports whether the expected rewards change with the round.
func (g *Game) isTimeVarying() bool {
	return slices.ContainsFunc(g.groups, func(p *group) bool {
		nodes := symbolic.CollectNodes(p.reward.payoff, func(n *symbolic.Node) bool { return n.DependsOn(symbolic.OnRound) })
		return slices.ContainsFunc(nodes, func(n *symbolic.Node) bool { return n.DependsOn(symbolic.OnRound) && !n.DependsOn(symbolic.OnDraws) })
	})
}
