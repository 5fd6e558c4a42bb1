package symbolic

import "slices"

// Simplify returns an equal expression that is cheaper to evaluate. It collects like terms, groups the
// constant ones so that they are added only once, and orders last those that depend on sums over players.
// The operands of floor and of comparisons stay as written.
func (g *Graph) Simplify(n *Node) *Node {
	if g.simplified[n] != nil {
		return g.simplified[n]
	}
	switch {
	case n.IsConstant() || n.Op == Floor || n.Op == Less || n.Op == LessEqual || n.Op == Equal:
		g.simplified[n] = n
	case n.Op == Snap && n.DependsOn(OnActions):
		g.simplified[n] = g.Simplify(n.Args[0])
	case isLinearOp(n):
		g.simplified[n] = g.Repeat(g.collectLikeTerms(n), n.Size)
	case n.Op == Div && n.Args[1].IsConstant():
		g.simplified[n] = g.Apply(Mul, g.Simplify(n.Args[0]), g.Apply(Div, g.Number(1), n.Args[1]))
	case n.Op == Div && (n.Args[1].Size < n.Size || n.Args[1].Family == Shared && n.Family != Shared): // one division serves many entries
		g.simplified[n] = g.Apply(Mul, g.Simplify(n.Args[0]), g.Apply(Div, g.Number(1), g.Simplify(n.Args[1])))
	default:
		args := make([]*Node, len(n.Args))
		for i, arg := range n.Args {
			args[i] = g.Simplify(arg)
		}
		g.simplified[n] = g.withArgs(n, args)
	}
	return g.simplified[n]
}

func isLinearOp(n *Node) bool {
	switch n.Op {
	case Add, Sub, Repeat:
		return true
	case Mul:
		return n.Args[0].Op == Number || n.Args[1].Op == Number
	case Div:
		return n.Args[1].Op == Number && !n.Args[1].IsNumber(0)
	}
	return false
}

// collectLikeTerms rewrites a linear combination as a sum of multiples of its distinct terms.
func (g *Graph) collectLikeTerms(root *Node) *Node {
	isExpandable := func(n *Node) bool { return isLinearOp(n) && !n.IsConstant() }
	weights, terms := map[*Node]float64{root: 1}, []*Node{}
	for _, n := range CollectNodes(root, isExpandable) {
		weight := weights[n]
		if !isExpandable(n) {
			terms = append(terms, n)
			continue
		}
		x, y := n.Args[0], n.Args[len(n.Args)-1]
		switch {
		case n.Op == Add:
			weights[x] += weight
			weights[y] += weight
		case n.Op == Sub:
			weights[x] += weight
			weights[y] -= weight
		case n.Op == Repeat:
			weights[x] += weight
		case n.Op == Div:
			weights[x] += weight / y.Number
		case y.Op == Number:
			weights[x] += float64(weight * y.Number)
		default:
			weights[y] += float64(weight * x.Number)
		}
	}
	slices.Reverse(terms)
	slices.SortStableFunc(terms, func(a, b *Node) int { return getEvaluationRank(a) - getEvaluationRank(b) })
	sum := g.Number(0)
	for _, term := range terms {
		if weights[term] == -1 && !sum.IsNumber(0) {
			sum = g.Apply(Sub, sum, g.Simplify(term))
		} else {
			sum = g.Apply(Add, sum, g.Scale(weights[term], g.Simplify(term)))
		}
	}
	return sum
}

func getEvaluationRank(n *Node) int {
	switch {
	case n.IsConstant():
		return 0
	case !n.DependsOn(OnOthers):
		return 1
	}
	return 2
}

// IsLinearInDraws reports whether the expectation of n is n at the means of the draws that are made
// in every round. It is so if n is linear in each of them.
func IsLinearInDraws(n *Node) bool {
	draws := map[*Node][]*Node{} // that each node depends on
	isRandom := func(n *Node) bool { return n.DependsOn(OnDraws) }
	for _, n := range slices.Backward(CollectNodes(n, isRandom)) {
		if !isRandom(n) {
			continue
		}
		switch n.Op {
		case Add, Sub, Repeat, Concat, SumComponents, Component, Embed, SumOverPlayers, Neighbours:
		case Mul:
			if slices.ContainsFunc(draws[n.Args[0]], func(draw *Node) bool { return slices.Contains(draws[n.Args[1]], draw) }) {
				return false
			}
		case Div, Where:
			if n.Op == Div && isRandom(n.Args[1]) || n.Op == Where && isRandom(n.Args[0]) {
				return false
			}
		default:
			if slices.ContainsFunc(n.Args, isRandom) {
				return false
			}
			draws[n] = []*Node{n}
		}
		for _, arg := range n.Args {
			for _, draw := range draws[arg] {
				if !slices.Contains(draws[n], draw) {
					draws[n] = append(draws[n], draw)
				}
			}
		}
	}
	return true
}
