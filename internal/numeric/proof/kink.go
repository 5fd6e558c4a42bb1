package proof

import (
	"slices"

	"example.com/settle.git/internal/numeric/symbolic"
)

// MayHaveSharedKink reports whether it could not be proved that every jump of F, and of the gradient
// of excess, is at a location that one player alone controls. excess may be nil.
//
// At a shared kink, such as that of min(x, y), each player may be at an optimum by a different
// one-sided derivative. F can then be strongly monotone in a game with a continuum of equilibria.
func (g *Game) MayHaveSharedKink(excess *symbolic.Node, budget int) bool {
	candidates := slices.DeleteFunc(g.listOperations(excess), func(n *symbolic.Node) bool {
		isKink := n.Op == symbolic.Min || n.Op == symbolic.Max || n.Op == symbolic.Abs
		return !isKink && !isFractionalPower(n) || !dependsOnSeveralPlayers(n)
	})
	return len(candidates) > 0 && !g.attemptProof(allGroups, budget, func(al *algebra) bool {
		gradient := al.buildGradientProduct(0, false)
		if slices.ContainsFunc(candidates, func(n *symbolic.Node) bool { return isFractionalPower(n) && al.mayBlockAtDomainEdge(n, gradient) }) {
			return false
		}
		if excess != nil && slices.ContainsFunc(al.listComponents(excess), func(k int) bool {
			return containsSharedImpulse(al.differentiatePoly(al.differentiatePoly(al.convertNodeToPolynomial(excess, k), al.scope), al.scope))
		}) {
			return false
		}
		return !containsSharedImpulse(al.differentiatePoly(gradient, al.scope))
	})
}

// isFractionalPower reports whether n is a square root or a power whose exponent may be fractional.
func isFractionalPower(n *symbolic.Node) bool {
	return n.Op == symbolic.Sqrt || n.Op == symbolic.Pow && !(n.Args[1].Op == symbolic.Number && isInteger(n.Args[1].Number))
}

// mayBlockAtDomainEdge reports whether the base of root may be negative, and gradient has no infinite
// slope where it is 0, as for u^1.5. That edge then blocks each player as a kink does.
func (al *algebra) mayBlockAtDomainEdge(root *symbolic.Node, gradient poly) bool {
	return slices.ContainsFunc(al.listComponents(root.Args[0]), func(k int) bool {
		base := al.convertNodeToPolynomial(root.Args[0], k)
		return al.computeBounds(base).Low < 0 && !containsNegativePower(gradient, al.internBracketAtom(base, true))
	})
}

func containsNegativePower(p poly, a *atom) bool {
	return slices.ContainsFunc(p, func(t term) bool {
		return t.getExponent(a) < 0 || slices.ContainsFunc(t.factors, func(f factor) bool { return containsNegativePower(f.inner, a) })
	})
}

func dependsOnSeveralPlayers(n *symbolic.Node) bool {
	groups := map[int]bool{}
	for _, part := range symbolic.CollectNodes(n, dependsOnActions) {
		if part.Op == symbolic.Action {
			groups[part.Over] = true
		}
	}
	return n.DependsOn(symbolic.OnOthers) || len(groups) > 1
}

// containsSharedImpulse reports whether the second derivative p has an impulse at a shared kink. An
// impulse that is multiplied by zero, as in the second derivative of max(u, 0)², does not count.
func containsSharedImpulse(p poly) bool {
	return slices.ContainsFunc(p, func(t term) bool {
		return slices.ContainsFunc(t.factors, func(f factor) bool {
			if f.kink == nil {
				return containsSharedImpulse(f.inner)
			}
			return t.getExponent(f.kink.zeroFactor) <= 0 && dependsOnSeveralPlayers(f.kink.node)
		})
	})
}

// ProveSmoothRoots reports whether every root and fractional power in the rewards and in excess is proved
// not to form a kink, as sqrt(x²) does at 0: each base is zero only at the edge of its domain.
func (g *Game) ProveSmoothRoots(excess *symbolic.Node, budget int) bool {
	return !slices.ContainsFunc(g.listOperations(excess), func(n *symbolic.Node) bool {
		return isFractionalPower(n) && dependsOnActions(n.Args[0]) && !g.attemptProof(allGroups, budget, func(al *algebra) bool {
			for _, k := range al.listComponents(n.Args[0]) {
				al.power(al.convertNodeToPolynomial(n.Args[0], k), 0.5, true) // aborts at a cusp
			}
			return true
		})
	})
}

// mayMaskInfiniteSlope reports whether the computed gradient of reward may be a wrong 0. Inside a
// branch 0 × ∞ counts as 0, so min(sqrt(x) × sqrt(y), 1) has the gradient 0 at the origin. That is no
// supergradient, and a tangent there bounds nothing.
func (al *algebra) mayMaskInfiniteSlope(reward *symbolic.Node) bool {
	isInBranch, mayHaveZeroFactor := map[*symbolic.Node]bool{}, map[*symbolic.Node]bool{}
	for _, n := range symbolic.CollectNodes(reward, al.dependsOnScopedActions) {
		if !al.dependsOnScopedActions(n) {
			continue
		}
		if isInBranch[n] && mayHaveZeroFactor[n] && al.mayHaveInfiniteSlope(n) {
			return true
		}
		isBranch := n.Op == symbolic.Min || n.Op == symbolic.Max || n.Op == symbolic.Where
		addsFactor := n.Op == symbolic.Pow || n.Op == symbolic.Exp || n.Op == symbolic.Tanh ||
			(n.Op == symbolic.Div || n.Op == symbolic.Mul && al.dependsOnScopedActions(n.Args[0])) && al.dependsOnScopedActions(n.Args[1])
		for _, arg := range n.Args {
			isInBranch[arg] = isInBranch[arg] || isInBranch[n] || isBranch
			mayHaveZeroFactor[arg] = mayHaveZeroFactor[arg] || mayHaveZeroFactor[n] || addsFactor
		}
	}
	return false
}

// mayHaveInfiniteSlope reports whether n is a root, logarithm or reciprocal of something that can be 0.
func (al *algebra) mayHaveInfiniteSlope(n *symbolic.Node) bool {
	var argument *symbolic.Node
	switch {
	case n.Op == symbolic.Div:
		argument = n.Args[1]
	case isFractionalPower(n), n.Op == symbolic.Log, n.Op == symbolic.Pow && n.Args[1].Number < 0:
		argument = n.Args[0]
	default:
		return false
	}
	return al.dependsOnScopedActions(argument) && slices.ContainsFunc(al.listComponents(argument), func(k int) bool {
		v := al.computeBounds(al.convertNodeToPolynomial(argument, k))
		return v.Low <= 0 && v.High >= 0
	})
}

// listOperations returns the nodes of the rewards and of excess that depend on the actions.
func (g *Game) listOperations(excess *symbolic.Node) (nodes []*symbolic.Node) {
	roots, isVisited := []*symbolic.Node{excess}, map[*symbolic.Node]bool{nil: true}
	for _, group := range g.Groups {
		roots = append(roots, group.Reward)
	}
	for _, root := range roots {
		if isVisited[root] {
			continue
		}
		for _, n := range symbolic.CollectNodes(root, func(n *symbolic.Node) bool { return dependsOnActions(n) && !isVisited[n] }) {
			if dependsOnActions(n) && !isVisited[n] {
				nodes, isVisited[n] = append(nodes, n), true
			}
		}
	}
	return nodes
}
