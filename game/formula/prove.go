package formula

import (
	"math"
	"slices"
	"sync"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/proof"
	"example.com/settle.git/internal/numeric/symbolic"
)

// setCurvatures proves what it can of each reward in its player's own action.
func (g *Game) setCurvatures(asTeam bool) {
	const maxTeamGroups = 16 // groups, each of whose proofs processes the entire welfare
	networks := make([]func() *proof.Network, len(g.groups))
	g.prover = &proof.Game{Graph: g.graph, Range: g.computeLeafRange, Network: func(family int) *proof.Network { return networks[family]() }}
	for i, p := range g.groups {
		known := proof.Group{Family: p.family, Reward: p.reward.payoff}
		for _, a := range p.actions {
			known.Actions = append(known.Actions, a.node)
		}
		g.prover.Groups = append(g.prover.Groups, known)
		networks[i] = sync.OnceValue(func() *proof.Network { return p.network[symbolic.Incoming]().buildProofNetwork() })
	}
	g.hasContest = g.anyNodeSatisfies(isWinsOrRivalCall)
	for i, p := range g.groups {
		if !g.hasContest && (!asTeam || len(g.groups) <= maxTeamGroups) {
			p.Curvature = g.prover.ProveCurvature(i)
		}
	}
}

// ProveProperties implements [game.Prover]. Where rewards are random, it is of the expected game.
func (g *Game) ProveProperties(p game.Property, thorough bool) game.Proof {
	budget := proof.QuickBudget
	if thorough {
		budget = proof.ThoroughBudget
	}
	if g.IsOnGrid() {
		if table, err := g.smallTable(); table != nil && err == nil {
			return game.ProveProperties(table, p, thorough)
		}
		return game.Proof{}
	}
	if g.hasContest && p != game.Stationary { // the proofs would take it for a parameter
		return game.Proof{}
	}
	switch p {
	case game.Monotone:
		return game.Proof{Holds: g.prover.ProveMonotone(budget), Reason: "the formulas' Jacobian is negative semidefinite all over the sets"}
	case game.StronglyMonotone, game.RescaledMonotone:
		modulus := g.prover.ProveModulus(budget, p == game.RescaledMonotone)
		if modulus > 0 && g.prover.MayHaveSharedKink(nil, budget) {
			return game.Proof{}
		}
		return game.Proof{Holds: modulus > 0, Modulus: modulus, Reason: "the formulas' Jacobian is negative definite all over the sets"}
	case game.UniqueEquilibrium:
		if g.prover.MayHaveSharedKink(g.excess, budget) {
			return game.Proof{}
		}
		if g.excess != nil {
			holds := g.prover.ProveModulus(budget, false) > 0 && g.prover.ProveConvex(g.excess, budget)
			return game.Proof{Holds: holds, Reason: "the game is strongly monotone, so just one equilibrium has the same prices for all"}
		} else if g.prover.ProveModulus(budget, false) > 0 {
			return game.Proof{Holds: true, Reason: "the game is strongly monotone"}
		}
		return game.Proof{Holds: g.prover.ProveModulus(budget, true) > 0, Reason: "the game is strongly monotone once each reward is rescaled"}
	case game.PossibleSharedKink:
		return game.Proof{Holds: g.prover.MayHaveSharedKink(g.excess, budget)}
	case game.Potential:
		return game.Proof{Holds: g.prover.ProvePotential(budget), Reason: "the formulas' Jacobian is symmetric"}
	case game.ZeroSum:
		return game.Proof{Holds: g.prover.ProveConstantSum(budget), Reason: "the actions cancel from the sum of the formulas"}
	case game.Affine:
		return game.Proof{Holds: g.prover.ProveAffine(budget)}
	case game.ConvexConstraints:
		return game.Proof{Holds: g.excess == nil || g.prover.ProveConvex(g.excess, budget)}
	case game.Smooth:
		hasRoughOperation := g.anyNodeSatisfies(func(n *symbolic.Node) bool {
			return n.DependsOn(symbolic.OnActions) && slices.Contains(nonsmoothOps, n.Op)
		})
		return game.Proof{Holds: !hasRoughOperation && g.prover.ProveSmoothRoots(g.excess, budget)}
	case game.PoleFree:
		return game.Proof{Holds: !g.anyNodeSatisfies(mayHavePole)}
	case game.RegularBounds:
		return game.Proof{Holds: !g.anyNodeSatisfies(func(n *symbolic.Node) bool { return mayHavePole(n) || isRootOfActions(n) })}
	case game.Stationary:
		return game.Proof{Holds: g.hasExactMean && !g.anyNodeSatisfies(func(n *symbolic.Node) bool {
			isLeaf := n.Op == symbolic.Round || n.Op == symbolic.Input
			return isLeaf && n.DependsOn(symbolic.OnRound|symbolic.OnReplicate) && !n.DependsOn(symbolic.OnDraws)
		})}
	}
	return game.Proof{}
}

var nonsmoothOps = []symbolic.Op{symbolic.Min, symbolic.Max, symbolic.Abs, symbolic.Floor, symbolic.Less, symbolic.LessEqual, symbolic.Equal, symbolic.Where}

// isRootOfActions reports whether a node is a root or a fractional power of something that actions change.
func isRootOfActions(n *symbolic.Node) bool {
	isRoot := n.Op == symbolic.Sqrt || n.Op == symbolic.Pow && n.Args[1].Number != math.Floor(n.Args[1].Number)
	return isRoot && n.Args[0].DependsOn(symbolic.OnActions)
}

// mayHavePole reports whether a node may be unbounded near some actions at which its arguments are finite.
func mayHavePole(n *symbolic.Node) bool {
	switch n.Op {
	case symbolic.Div:
		return n.Args[1].DependsOn(symbolic.OnActions)
	case symbolic.Pow:
		return n.Args[0].DependsOn(symbolic.OnActions) && (n.Args[1].Op != symbolic.Number || n.Args[1].Number < 0)
	default:
		return n.Op == symbolic.Log && n.DependsOn(symbolic.OnActions)
	}
}

// anyNodeSatisfies reports whether any part of the rewards, sets or constraints passes a test.
func (g *Game) anyNodeSatisfies(test func(*symbolic.Node) bool) bool {
	roots := []*symbolic.Node{g.excess}
	for i, p := range g.groups {
		if i == 0 || p.reward.payoff != roots[1] { // a team has one
			roots = append(roots, p.reward.payoff)
		}
		for _, a := range p.actions {
			roots = append(roots, a.low, a.high, a.minTotal, a.maxTotal, a.radius)
		}
	}
	return slices.ContainsFunc(roots, func(root *symbolic.Node) bool {
		return root != nil && containsNode(root, test)
	})
}
