package symbolic

import (
	"errors"
	"slices"
)

// errTooNested is returned for the one form that has no cheap exact gradient.
var errTooNested = errors.New("neighbours(…) of neighbours(…) of another sum cannot be differentiated; remove one level")

// Differentiate returns the derivative of each player's reward in its own actions, a node for each. The
// actions are those of one group, or of several if all their players have the same reward.
//
// It is reverse-mode differentiation, except at a sum over the players. There a player's action
// counts in its own term, and in every term through the sums that are nested inside.
func (g *Graph) Differentiate(reward *Node, actions []*Node) ([]*Node, error) {
	d := &differentiator{Graph: g, isActive: map[*Node]bool{}, adjoints: adjoints{}}
	for _, action := range actions {
		d.isActive[action] = true
	}
	nodes := CollectNodes(reward, func(n *Node) bool { return n.DependsOn(OnActions) })
	for _, n := range slices.Backward(nodes) {
		d.isActive[n] = d.isActive[n] || slices.ContainsFunc(n.Args, func(arg *Node) bool { return d.isActive[arg] })
	}
	d.adjoints[reward] = adjoint{Node: g.Number(1)}
	for _, n := range nodes {
		if a, ok := d.adjoints[n]; !ok || !d.isActive[n] {
			continue
		} else if n.Op == SumOverPlayers || n.Op == Neighbours {
			d.differentiateSum(n, a)
		} else {
			d.propagateAdjoint(d.adjoints, n, a)
		}
	}
	gradient := make([]*Node, len(actions))
	for i, action := range actions {
		gradient[i] = g.Repeat(g.Number(0), action.Size)
		if a, ok := d.adjoints[action]; ok {
			gradient[i] = g.Repeat(a.Node, action.Size)
		}
	}
	return gradient, d.err
}

type differentiator struct {
	*Graph
	isActive map[*Node]bool // whether a node depends on the actions
	adjoints adjoints
	err      error
}

// An adjoint is the derivative of the reward in a node. A scalar stands for every component.
type adjoint struct {
	*Node
	// isMasked is true if the adjoint is zero where a branch was not taken. It must then stay zero, even if the
	// branch's own derivative is infinite or NaN there.
	isMasked bool
}

type adjoints map[*Node]adjoint

func (d *differentiator) accumulateAdjoint(all adjoints, n *Node, a adjoint) {
	if earlier, ok := all[n]; ok {
		a = adjoint{d.Apply(Add, earlier.Node, a.Node), a.isMasked || earlier.isMasked}
	}
	all[n] = a
}

func (d *differentiator) applyChainRule(a adjoint, op Op, factor *Node) adjoint {
	product := d.Apply(op, a.Node, factor)
	if a.isMasked && factor.Op != Number {
		product = d.Apply(Where, a.Node, product, d.Number(0))
	}
	return adjoint{product, a.isMasked}
}

// propagateAdjoint propagates the adjoint a of n to its arguments.
func (d *differentiator) propagateAdjoint(all adjoints, n *Node, a adjoint) {
	for i, arg := range n.Args {
		if !d.isActive[arg] {
			continue
		}
		contribution := a
		switch n.Op {
		case Less, LessEqual, Equal, Floor, Input: // an input that depends on the actions is a contest, which has no slope in one's own term
			continue
		case SumComponents:
		case Component:
			contribution.Node = d.EmbedInZeroVector(a.Node, n.Index, arg.Size)
		case Embed:
			contribution.Node = d.Component(a.Node, n.Index)
		case Concat:
			contribution.Node = d.Component(a.Node, i)
		default:
			if contribution = d.computePartial(n, i, a); arg.Size < n.Size {
				contribution.Node = d.SumComponents(d.Repeat(contribution.Node, n.Size))
			}
		}
		d.accumulateAdjoint(all, arg, contribution)
	}
}

// computePartial returns a times the derivative of an elementwise node in its i-th argument.
func (d *differentiator) computePartial(n *Node, i int, a adjoint) adjoint {
	x, y, zero, one := n.Args[0], n.Args[len(n.Args)-1], d.Number(0), d.Number(1)
	branch := func(condition *Node, first bool) adjoint {
		if first {
			return adjoint{d.Apply(Where, condition, a.Node, zero), true}
		}
		return adjoint{d.Apply(Where, condition, zero, a.Node), true}
	}
	switch n.Op {
	case Sub:
		return d.applyChainRule(a, Mul, d.Number(float64(1-2*i)))
	case Mul:
		return d.applyChainRule(a, Mul, n.Args[1-i])
	case Div:
		if a = d.applyChainRule(a, Div, y); i == 0 {
			return a
		}
		return d.applyChainRule(a, Mul, d.Scale(-1, n))
	case Pow:
		if i == 0 {
			return d.applyChainRule(a, Mul, d.Apply(Mul, y, d.Apply(Pow, x, d.Apply(Sub, y, one))))
		}
		return d.applyChainRule(a, Mul, d.Apply(Mul, n, d.Apply(Log, x)))
	case Min:
		return branch(d.Apply(LessEqual, x, y), i == 0)
	case Max:
		return branch(d.Apply(LessEqual, y, x), i == 0)
	case Where:
		if i == 0 {
			return adjoint{Node: zero}
		}
		return branch(x, i == 1)
	case Abs:
		return d.applyChainRule(a, Mul, d.Apply(Sub, d.Apply(Less, zero, x), d.Apply(Less, x, zero)))
	case Sqrt:
		return d.applyChainRule(a, Div, d.Scale(2, n))
	case Exp:
		return d.applyChainRule(a, Mul, n)
	case Log:
		return d.applyChainRule(a, Div, x)
	case Sin:
		return d.applyChainRule(a, Mul, d.Apply(Cos, x))
	case Cos:
		return d.applyChainRule(a, Mul, d.Scale(-1, d.Apply(Sin, x)))
	case Tanh:
		return d.applyChainRule(a, Mul, d.Apply(Sub, one, d.Apply(Mul, n, n)))
	}
	return a // of Add, Repeat and Snap
}

// affectsOtherTerms reports whether a node inside a sum's term lets one player change another's term.
func affectsOtherTerms(n *Node) bool { return n.Family == Shared || n.Op == Neighbours }

// findBoundaries returns where the differentiation of a sum's term stops: at actions, and at nested sums.
func (d *differentiator) findBoundaries(term *Node) (nodes, boundaries []*Node) {
	nodes = CollectNodes(term, func(n *Node) bool { return d.isActive[n] && !affectsOtherTerms(n) })
	for _, n := range nodes {
		if d.isActive[n] && (n.Op == Action || affectsOtherTerms(n)) {
			boundaries = append(boundaries, n)
		}
	}
	return nodes, boundaries
}

// differentiateTerm differentiates one player's term, and calls f with each boundary node and its adjoint.
func (d *differentiator) differentiateTerm(term *Node, seed adjoint, f func(boundary *Node, a adjoint)) {
	nodes, boundaries := d.findBoundaries(term)
	local := adjoints{term: seed}
	for _, n := range nodes {
		if a, ok := local[n]; ok && d.isActive[n] && !affectsOtherTerms(n) {
			d.propagateAdjoint(local, n, a)
		}
	}
	for _, boundary := range boundaries {
		if a, ok := local[boundary]; ok {
			f(boundary, a)
		}
	}
}

func (d *differentiator) differentiateSum(sum *Node, a adjoint) {
	term := sum.Args[0]
	if _, boundaries := d.findBoundaries(term); !slices.ContainsFunc(boundaries, affectsOtherTerms) {
		d.differentiateTerm(term, d.applySelfWeight(sum, a), func(action *Node, a adjoint) { d.accumulateAdjoint(d.adjoints, action, a) })
		return
	}
	// The adjoint is one player's and the terms are everyone's, so it must stay outside the sum.
	for k := range term.Size {
		seed := adjoint{Node: d.EmbedInZeroVector(d.Number(1), k, term.Size)}
		d.differentiateAllTerms(sum, term, seed, adjoint{d.Component(a.Node, k), a.isMasked})
	}
}

func (d *differentiator) applySelfWeight(sum *Node, a adjoint) adjoint {
	if sum.Op == SumOverPlayers {
		return a
	}
	return d.applyChainRule(a, Mul, d.SumOverNeighbours(d.Number(1), sum.Over, Self))
}

// differentiateAllTerms accumulates outer times the derivative of the sum of ⟨seed, term⟩, for a scalar outer.
func (d *differentiator) differentiateAllTerms(sum, term *Node, seed, outer adjoint) {
	d.differentiateTerm(term, seed, func(boundary *Node, a adjoint) {
		switch {
		case boundary.Family == Shared:
			d.accumulateAdjoint(d.adjoints, boundary, d.applyChainRule(outer, Mul, d.withArgs(sum, []*Node{a.Node})))
		case boundary.Op == Action:
			d.accumulateAdjoint(d.adjoints, boundary, d.applyChainRule(d.applySelfWeight(sum, outer), Mul, a.Node))
		case sum.Op == SumOverPlayers:
			d.differentiateAllTerms(sum, boundary.Args[0], adjoint{d.SumOverNeighbours(a.Node, boundary.Over, Outgoing), a.isMasked}, outer)
		default:
			d.differentiateTerm(boundary.Args[0], adjoint{d.SumOverNeighbours(a.Node, boundary.Over, Mutual), a.isMasked}, func(inner *Node, a adjoint) {
				if affectsOtherTerms(inner) {
					d.err = errTooNested
					return
				}
				d.accumulateAdjoint(d.adjoints, inner, d.applyChainRule(outer, Mul, a.Node))
			})
		}
	})
}
