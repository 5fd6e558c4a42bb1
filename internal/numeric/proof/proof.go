// Package proof proves properties of formula games from their expressions.
//
// It writes a reward as a polynomial in atoms, differentiates it twice in a symbolic direction, and
// shows with intervals that the resulting quadratic keeps its sign. Sums over players and components
// stay symbolic, so a proof costs the same for a family of any size. A failed proof shows nothing.
//
// The arithmetic is floating point: what cancels to 14 digits counts as zero.
package proof

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/symbolic"
)

// Game is what is known of a formula game.
type Game struct {
	Graph  *symbolic.Graph
	Groups []Group
	// Range bounds a component of a leaf, or all if k is negative. It may ask for the same
	// component's bounds of other nodes.
	Range   func(leaf *symbolic.Node, k int, of func(*symbolic.Node) Interval) Interval
	Network func(family int) *Network
}

// Group is a player or a family.
type Group struct {
	Family  int
	Reward  *symbolic.Node
	Actions []*symbolic.Node
}

// Network describes the weights of a family's links.
type Network struct {
	// Positive and Negative bound the sums of the weights of each sign that a player receives.
	Positive, Negative Interval
	Self               Interval
	IsSymmetric        func() bool
	// Norm bounds the spectral norm of the weights' absolute values.
	Norm func() float64
}

// Budgets of terms. A quick proof takes a few milliseconds at worst.
const (
	QuickBudget    = 20_000
	ThoroughBudget = 5_000_000
)

// ProveCurvature returns what can be proved of a group's reward in one player's own action. A linear
// reward has a finite gradient on the entire set, so sqrt(x)² is only concave.
func (g *Game) ProveCurvature(group int) game.Curvature {
	reward, curvature := g.Groups[group].Reward, game.Unknown
	if g.isSyntacticallyAffine(reward, group) {
		return game.Linear
	}
	g.attemptProof(group, 4*QuickBudget, func(al *algebra) bool {
		if al.mayMaskInfiniteSlope(reward) {
			return false
		}
		if secondDerivative := al.differentiatePoly(al.differentiatePoly(al.convertNodeToPolynomial(reward, allComponents), al.scope), al.scope); len(secondDerivative) == 0 && !al.hasSingularEdge {
			curvature = game.Linear
		} else if al.proveNonNegative(secondDerivative.scale(-1)) {
			curvature = game.Concave
		}
		return curvature != game.Unknown
	})
	return curvature
}

// isSyntacticallyAffine reports whether the operations of n show that it is affine in the actions of group,
// which may be allGroups.
func (g *Game) isSyntacticallyAffine(n *symbolic.Node, group int) bool {
	al := algebra{scope: perturbation{group: group}, isActiveCache: map[*symbolic.Node]bool{}}
	return !slices.ContainsFunc(symbolic.CollectNodes(n, al.dependsOnScopedActions), func(n *symbolic.Node) bool {
		switch {
		case !al.dependsOnScopedActions(n), !n.Op.IsElementwise(), n.Op == symbolic.Add, n.Op == symbolic.Sub:
			return false
		case n.Op == symbolic.Mul:
			return al.dependsOnScopedActions(n.Args[0]) && al.dependsOnScopedActions(n.Args[1])
		}
		return n.Op != symbolic.Div || al.dependsOnScopedActions(n.Args[1])
	})
}

// ProveConvex reports whether each component of n is proved convex in all the actions together.
func (g *Game) ProveConvex(n *symbolic.Node, budget int) bool {
	return g.isSyntacticallyAffine(n, allGroups) || g.attemptProof(allGroups, budget, func(al *algebra) bool {
		return !slices.ContainsFunc(al.listComponents(n), func(k int) bool {
			return !al.proveNonNegative(al.differentiatePoly(al.differentiatePoly(al.convertNodeToPolynomial(n, k), al.scope), al.scope))
		})
	})
}

// ProveConstantSum reports whether the rewards are proved to have a sum that does not depend on the actions.
func (g *Game) ProveConstantSum(budget int) bool {
	return g.attemptProof(allGroups, budget, func(al *algebra) bool {
		var total poly
		for _, p := range g.Groups {
			total = append(total, al.sumOverGroup(al.expandBrackets(al.convertNodeToPolynomial(p.Reward, allComponents)), p.Family)...)
		}
		total = al.add(total)
		return computeSignature(total).dependencies&symbolic.OnActions == 0 || al.isIdenticallyZero(al.differentiatePoly(total, al.scope))
	})
}

// buildGradientProduct returns ⟨F, d⟩, where F stacks each player's gradient in its own action.
func (al *algebra) buildGradientProduct(direction int, rescaled bool) poly {
	var total poly
	for i, p := range al.Groups {
		if (i == 0 || p.Reward != al.Groups[i-1].Reward) && al.mayMaskInfiniteSlope(p.Reward) {
			abortProof()
		}
		own := al.differentiatePoly(al.convertNodeToPolynomial(p.Reward, allComponents), perturbation{i, direction})
		if rescaled {
			own = al.mul(own, al.computeRescaling(own))
		}
		total = append(total, al.sumOverGroup(own, p.Family)...)
	}
	return al.add(total)
}

// computeRescaling returns the reciprocal of the positive per-player parameters that multiply the other
// players' effect in own.
func (al *algebra) computeRescaling(own poly) poly {
	for _, t := range own {
		if computeSignature(poly{t}).dependencies&symbolic.OnOthers != 0 {
			weights, _ := t.partitionFactors(func(f factor) bool {
				return f.family != symbolic.Shared && f.degree == 0 && f.dependencies&(symbolic.OnActions|symbolic.OnRound) == 0 && f.bounds().Low > 0
			})
			return al.power(poly{weights}, -1, false)
		}
	}
	return newConstant(1)
}

// ProvePotential reports whether all share one reward, or the Jacobian of F is proved symmetric.
func (g *Game) ProvePotential(budget int) bool {
	shared := !slices.ContainsFunc(g.Groups, func(p Group) bool { return p.Reward != g.Groups[0].Reward || p.Reward.Family != symbolic.Shared })
	return shared || g.attemptProof(allGroups, budget, func(al *algebra) bool {
		return al.isIdenticallyZero(al.sub(al.differentiatePoly(al.buildGradientProduct(0, false), perturbation{allGroups, 1}), al.differentiatePoly(al.buildGradientProduct(1, false), perturbation{allGroups, 0})))
	})
}

// ProveAffine reports whether the Jacobian of F is proved the same in every round and replicate and at
// every profile, also outside the sets, so that finite differences of any step size are exact.
func (g *Game) ProveAffine(budget int) bool {
	unbounded := *g
	unbounded.Range = func(leaf *symbolic.Node, k int, of func(*symbolic.Node) Interval) Interval {
		if leaf.Op == symbolic.Action {
			return Unbounded
		}
		return g.Range(leaf, k, of)
	}
	return unbounded.attemptProof(allGroups, budget, func(al *algebra) bool {
		return computeSignature(al.differentiatePoly(al.buildGradientProduct(0, false), perturbation{allGroups, 1})).dependencies == 0 && !al.hasSingularEdge
	})
}

// ProveMonotone reports whether ⟨F(a) - F(b), a - b⟩ is proved never to be positive.
func (g *Game) ProveMonotone(budget int) bool {
	return g.attemptProof(allGroups, budget, func(al *algebra) bool { return al.proveNonNegative(al.buildJacobianForm(false)) })
}

// buildJacobianForm returns -⟨d, J d⟩, where J is the Jacobian of F.
func (al *algebra) buildJacobianForm(rescaled bool) poly {
	return al.differentiatePoly(al.buildGradientProduct(0, rescaled), al.scope).scale(-1)
}

// ProveModulus returns a μ for which ⟨F(a) - F(b), a - b⟩ ≤ -μ‖a - b‖² is proved, or 0. Only
// [ThoroughBudget] searches for the largest. If rescaled is true, each player's reward may be multiplied by
// a positive number.
func (g *Game) ProveModulus(budget int, rescaled bool) (modulus float64) {
	const minFraction, halvings = 1e-9, 30
	g.attemptProof(allGroups, budget, func(al *algebra) bool {
		jacobianForm := al.buildJacobianForm(rescaled)
		own, minCoefficient := al.boundDiagonal(jacobianForm)
		holds := func(weightFraction float64) bool {
			proved := al.proveNonNegative(al.sub(jacobianForm, own.scale(weightFraction)))
			if proved {
				modulus = weightFraction * minCoefficient
			}
			return proved
		}
		if !(minCoefficient > 0) || !holds(minFraction) {
			return false
		}
		if budget == ThoroughBudget && !holds(1) {
			for i, low, high := 0, minFraction, 1.0; i < halvings; i++ {
				if middle := math.Sqrt(low * high); holds(middle) {
					low = middle
				} else {
					high = middle
				}
			}
		}
		return true
	})
	return modulus
}

// boundDiagonal returns Σ c d², where c is a lower bound on the coefficient of each d² in q, and the minimum
// c.
func (al *algebra) boundDiagonal(q poly) (own poly, minCoefficient float64) {
	diagonal, minCoefficient := al.collectDiagonal(q, map[*atom]poly{}), math.MaxFloat64
	for _, p := range al.Groups {
		for _, action := range p.Actions {
			for _, k := range al.listComponents(action) {
				d := al.internDirection(component{action, k}, 0)
				c := al.computeBounds(diagonal[d]).Low
				if !(c > 0) {
					return nil, 0
				}
				own, minCoefficient = append(own, al.sumOverGroup(d.raiseTo(2).scale(c), p.Family)...), min(minCoefficient, c)
			}
		}
	}
	return al.add(own), minCoefficient
}
