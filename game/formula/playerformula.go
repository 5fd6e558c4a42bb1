package formula

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// CompilePlayerFormula compiles a formula of the round and of the parameters of the groups at groupIndices. With
// no index it may use only the parameters that all players share, and suits a crowd of any game. The result is nil
// if the formula is one number for all players, rounds and replicates, which [Game.EvaluateNumber] returns.
func (g *Game) CompilePlayerFormula(description string, text Text, groupIndices []int) (game.PlayerFormula, error) {
	scopes := []*scope{g.global}
	for _, index := range groupIndices {
		scopes = append(scopes, g.groups[index].scope)
	}
	scopes = scopes[min(len(groupIndices), 1):]
	nodes := make([]*symbolic.Node, len(scopes))
	for i, s := range scopes {
		var err error
		if nodes[i], err = s.compileScalar(text, description); err != nil {
			return nil, err
		}
		if nodes[i].DependsOn(symbolic.OnActions) {
			return nil, text.errorf(0, "%s may depend on t and on parameters, but not on the actions", description)
		}
	}
	if n, err := g.global.compileScalar(text, description); err == nil && n.IsConstant() && !n.DependsOn(symbolic.OnReplicate) &&
		!slices.ContainsFunc(nodes, func(other *symbolic.Node) bool { return other != n }) {
		return nil, nil
	}
	return func(crowd *tape.Crowd) *tape.Value {
		a, n := g.newArena(crowd.Batch()), nodes[0]
		for i, index := range groupIndices {
			if a.crowds[index].FirstPlayer() == crowd.FirstPlayer() {
				a.crowds[index], n = crowd, nodes[i]
			}
		}
		return a.newEvaluator(nil).recordNode(n)
	}, nil
}
