package proof

import (
	"math"
	"slices"

	"example.com/settle.git/internal/numeric/symbolic"
)

// An algebra holds the expressions of one attempt at a proof.
type algebra struct {
	*Game
	scope          perturbation // the widest that will be differentiated in
	isPerComponent bool         // each component has atoms of its own
	budget         int          // terms that may still be handled
	// hasSingularEdge is true once a root, logarithm or divisor is found whose argument can reach 0.
	hasSingularEdge bool

	atoms         map[atomKey]*atom
	polys         map[component]poly
	isActiveCache map[*symbolic.Node]bool
}

// A component with the index allComponents represents all components of a node.
type component struct {
	node  *symbolic.Node
	index int
}

const allComponents = -1

type abortSignal struct{}

// abortProof ends the current attempt as a failure.
func abortProof() { panic(abortSignal{}) }

func (al *algebra) consumeBudget(terms int) {
	if al.budget -= terms; al.budget < 0 {
		abortProof()
	}
}

// attemptProof tries a proof with one atom for all the components of a vector, which costs the same at
// any size, and then with one atom for each component.
func (g *Game) attemptProof(group, budget int, prove func(*algebra) bool) bool {
	try := func(isPerComponent bool) bool {
		defer func() {
			if cause := recover(); cause != nil && cause != (abortSignal{}) {
				panic(cause)
			}
		}()
		return prove(&algebra{
			Game: g, scope: perturbation{group: group}, isPerComponent: isPerComponent, budget: budget,
			atoms: map[atomKey]*atom{}, polys: map[component]poly{}, isActiveCache: map[*symbolic.Node]bool{},
		})
	}
	return try(false) || g.hasVectors() && try(true)
}

func (g *Game) hasVectors() bool {
	distinct := slices.CompactFunc(slices.Clone(g.Groups), func(a, b Group) bool { return a.Reward == b.Reward })
	return slices.ContainsFunc(distinct, func(p Group) bool {
		return slices.ContainsFunc(symbolic.CollectNodes(p.Reward, dependsOnActions), func(n *symbolic.Node) bool { return n.Size > 1 })
	})
}

func dependsOnActions(n *symbolic.Node) bool { return n.DependsOn(symbolic.OnActions) }

// dependsOnScopedActions reports whether n depends on the actions in the algebra's scope.
func (al *algebra) dependsOnScopedActions(n *symbolic.Node) bool {
	moves, known := al.isActiveCache[n]
	switch {
	case !dependsOnActions(n) || al.scope.group == allGroups:
		return dependsOnActions(n)
	case known:
		return moves
	case n.Op == symbolic.Action:
		return n.Over == al.scope.group
	}
	al.isActiveCache[n] = slices.ContainsFunc(n.Args, al.dependsOnScopedActions)
	return al.isActiveCache[n]
}

// convertNodeToPolynomial returns component k of n as a polynomial.
func (al *algebra) convertNodeToPolynomial(n *symbolic.Node, k int) poly {
	if n.Size == 1 {
		k = allComponents
	}
	c := component{n, k}
	p, known := al.polys[c]
	if !known {
		al.consumeBudget(1)
		if dependsOnActions(n) && !al.dependsOnScopedActions(n) && n.Op != symbolic.Action {
			p = al.internOpaqueAtom(c, "others' part", func() Interval { return al.computeBounds(al.convertOperation(n, k)) })
		} else {
			p = al.convertOperation(n, k)
		}
		al.polys[c] = p
	}
	return p
}

func (al *algebra) convertOperation(n *symbolic.Node, k int) poly {
	c := component{n, k}
	switch n.Op {
	case symbolic.Number:
		return al.add(newConstant(n.Number))
	case symbolic.Round, symbolic.Input, symbolic.Action:
		return al.convertLeaf(c)
	case symbolic.Repeat:
		return al.convertNodeToPolynomial(n.Args[0], allComponents)
	case symbolic.SumComponents:
		var terms poly
		for _, k := range al.listComponents(n.Args[0]) {
			terms = append(terms, al.convertNodeToPolynomial(n.Args[0], k)...)
		}
		if al.isPerComponent {
			return al.add(terms)
		}
		return al.sumOverAxis(terms, newComponentAxis(n.Args[0].Size))
	case symbolic.Component:
		if !al.isPerComponent && dependsOnActions(n) {
			return al.internOpaqueAtom(c, "pick", func() Interval { return al.computeBounds(al.convertNodeToPolynomial(n.Args[0], allComponents)) })
		}
		return al.convertNodeToPolynomial(n.Args[0], n.Index)
	case symbolic.Concat:
		if k != allComponents {
			return al.convertNodeToPolynomial(n.Args[k], allComponents)
		}
		return al.internOpaqueAtom(c, "list", func() Interval {
			v := al.computeBounds(al.convertNodeToPolynomial(n.Args[0], allComponents))
			for _, arg := range n.Args[1:] {
				v = v.Hull(al.computeBounds(al.convertNodeToPolynomial(arg, allComponents)))
			}
			return v
		})
	case symbolic.SumOverPlayers:
		return al.sumOverAxis(al.convertNodeToPolynomial(n.Args[0], k), al.newPlayerAxis(n.Over))
	case symbolic.Neighbours:
		return al.sumOverNeighbours(al.convertNodeToPolynomial(n.Args[0], k), al.newPlayerAxis(n.Over))
	}
	return al.convertElementwise(c)
}

// listComponents lists the components by which the algebra converts n.
func (al *algebra) listComponents(n *symbolic.Node) []int {
	if !al.isPerComponent || n.Size == 1 {
		return []int{allComponents}
	}
	al.consumeBudget(n.Size)
	all := make([]int, n.Size)
	for k := range all {
		all[k] = k
	}
	return all
}

func (al *algebra) convertElementwise(c component) poly {
	arg := func(i int) poly { return al.convertNodeToPolynomial(c.node.Args[i], c.index) }
	switch c.node.Op {
	case symbolic.Add:
		return al.add(arg(0), arg(1))
	case symbolic.Sub:
		return al.sub(arg(0), arg(1))
	case symbolic.Mul:
		return al.mul(arg(0), arg(1))
	case symbolic.Div:
		return al.mul(arg(0), al.power(arg(1), -1, false))
	case symbolic.Sqrt:
		return al.power(arg(0), 0.5, true)
	case symbolic.Pow:
		if power := arg(1); len(power) == 1 && len(power[0].factors) == 0 {
			return al.power(arg(0), power[0].weight, false)
		} else if al.computeBounds(arg(0)).Low >= 0 {
			return al.exp(al.mul(power, al.log(arg(0))))
		}
	case symbolic.Snap:
		return arg(0)
	case symbolic.Exp:
		return al.exp(arg(0))
	case symbolic.Log:
		return al.log(arg(0))
	case symbolic.Tanh:
		return al.tanh(arg(0))
	case symbolic.Sin:
		return al.applySinusoid(arg(0), 0)
	case symbolic.Cos:
		return al.applySinusoid(arg(0), 1)
	case symbolic.Abs:
		return al.applyMax(c.node, arg(0), arg(0).scale(-1))
	case symbolic.Max:
		return al.applyMax(c.node, arg(0), arg(1))
	case symbolic.Min:
		return al.applyMax(c.node, arg(0).scale(-1), arg(1).scale(-1)).scale(-1)
	case symbolic.Floor:
		return al.internOpaqueAtom(c, "floor", func() Interval { return al.computeBounds(arg(0)).mapIncreasing(math.Floor) })
	case symbolic.Less, symbolic.LessEqual, symbolic.Equal:
		return al.internOpaqueAtom(c, "comparison", newConstantBounds(unitInterval))
	case symbolic.Where:
		condition := component{c.node.Args[0], c.index}
		return al.add(al.mul(al.internOpaqueAtom(condition, "if", newConstantBounds(unitInterval)), arg(1)), al.mul(al.internOpaqueAtom(condition, "unless", newConstantBounds(unitInterval)), arg(2)))
	}
	return al.internOpaqueAtom(c, "unknown", newConstantBounds(Unbounded))
}

func (c component) computeSignature() signature {
	shape := signature{family: c.node.Family, size: 1, dependencies: c.node.Dependencies}
	if c.index == allComponents {
		shape.size = c.node.Size
	}
	return shape
}

// internOpaqueAtom returns an atom that has bounds, and no derivative if it depends on the actions in scope.
func (al *algebra) internOpaqueAtom(c component, label string, computeRange func() Interval) poly {
	a := atom{signature: c.computeSignature(), bounds: computeRange}
	if al.dependsOnScopedActions(c.node) {
		a.differentiate = func(perturbation) poly { abortProof(); return nil }
	} else {
		a.dependencies &^= symbolic.OnOthers
	}
	return al.internAtom(atomKey{label: label, node: c.node, index: c.index}, a).raiseTo(1)
}

func (al *algebra) convertLeaf(c component) poly {
	a := atom{signature: c.computeSignature(), bounds: func() Interval {
		return al.Range(c.node, c.index, func(n *symbolic.Node) Interval { return al.computeBounds(al.convertNodeToPolynomial(n, c.index)) })
	}}
	if c.node.Op == symbolic.Action {
		a.differentiate = func(w perturbation) poly {
			if w.group != allGroups && w.group != c.node.Over {
				return nil
			}
			return al.internDirection(c, w.directionIndex).raiseTo(1)
		}
	} else if c.node.Dependencies == 0 && c.node.Family == symbolic.Shared && a.size == 1 {
		if v := a.bounds(); v.Low == v.High { // an entry of a table
			return al.add(newConstant(v.Low))
		}
	}
	return al.internAtom(atomKey{label: "leaf", node: c.node, index: c.index}, a).raiseTo(1)
}

func (al *algebra) internDirection(c component, directionIndex int) *atom {
	shape := c.computeSignature()
	shape.dependencies, shape.degree = 0, 1
	return al.internAtom(atomKey{[]string{"direction", "another direction"}[directionIndex], c.node, c.index, ""}, atom{kind: directionAtom, signature: shape, bounds: newConstantBounds(Unbounded)})
}
