package proof

import (
	"slices"

	"example.com/settle.git/internal/numeric/symbolic"
)

func (al *algebra) newPlayerAxis(family int) axis { return axis{family, al.Graph.PlayerCounts[family]} }

// applyLinearOperator applies a linear operator over an axis term by term, factoring out what is constant along it.
func (al *algebra) applyLinearOperator(p poly, x axis, apply func(inner term) poly) poly {
	var result poly
	for _, t := range al.substituteAtoms(p, func(a *atom) poly { // so that nested sums are factored out too
		if a.kind != bracketAtom || a.dependencies&symbolic.OnOthers == 0 || x.family == symbolic.Shared {
			return nil
		}
		return a.inner
	}) {
		inner, outer := t.partitionFactors(func(f factor) bool { return f.variesOver(x) })
		result = append(result, al.mul(poly{outer}, apply(inner))...)
	}
	return al.add(result)
}

// sumOverAxis adds p up over an axis. Equal sums of directions get one form: over components outermost.
func (al *algebra) sumOverAxis(p poly, x axis) poly {
	if x.length == 1 && x.family == symbolic.Shared {
		return p
	}
	return al.applyLinearOperator(p, x, func(t term) poly {
		if len(t.factors) == 0 {
			return newConstant(float64(x.length))
		}
		directional, rest := t.partitionFactors(func(f factor) bool { return f.degree > 0 })
		if len(directional.factors) == 1 && x.family != symbolic.Shared && computeSignature(poly{rest}).size == 1 {
			if f := directional.factors[0]; f.kind == sumAtom && f.power == 1 {
				return al.sumOverAxis(al.sumOverAxis(al.mul(f.inner, poly{rest}), x), f.axis)
			}
		}
		return al.internSum(al.canonicaliseNetworkTerm(t, x), x).raiseTo(1)
	})
}

// canonicaliseNetworkTerm picks one of the two forms of Σ a × neighbours(b) = Σ b × neighbours(a), which holds in a
// network whose weights are symmetric.
func (al *algebra) canonicaliseNetworkTerm(t term, x axis) poly {
	i := slices.IndexFunc(t.factors, func(f factor) bool { return f.kind == networkAtom && f.degree == 1 && f.power == 1 })
	if i < 0 || x.family == symbolic.Shared || !al.Network(x.family).IsSymmetric() {
		return poly{t}
	}
	a, b := t.removeAtom(t.factors[i].atom), t.factors[i].inner
	if computeSignature(poly{a}).degree != 1 || compareTerms(a, b[0]) <= 0 {
		return poly{t}
	}
	return al.mul(b, al.internNeighbourSum(poly{a}, x).raiseTo(1))
}

func (al *algebra) internSum(inner poly, x axis) *atom {
	shape := computeSignature(inner)
	if x.family == symbolic.Shared {
		shape.size = 1
	} else {
		shape.family, shape.dependencies = symbolic.Shared, addAggregateDependency(shape.dependencies)
	}
	return al.internAtom(atomKey{label: "sum", index: x.family, operands: inner.formatKey()}, atom{
		kind: sumAtom, signature: shape, inner: inner, axis: x,
		bounds: func() Interval { return boundTermwise(inner).Mul(NewEnclosingInterval(float64(x.length))) },
		differentiate: func(w perturbation) poly {
			if al.movesOneTerm(inner, x, w) {
				return al.differentiatePoly(inner, w)
			}
			return al.sumOverAxis(al.differentiatePoly(inner, w), x)
		},
	})
}

// internSumOfOthers returns a sum without one of its terms.
func (al *algebra) internSumOfOthers(sum *atom) *atom {
	return al.internAtom(atomKey{label: "others", index: sum.id}, atom{
		signature: sum.signature, bounds: func() Interval {
			return boundTermwise(sum.inner).Mul(NewEnclosingInterval(float64(sum.axis.length - 1)))
		},
	})
}

func (al *algebra) sumOverNeighbours(p poly, x axis) poly {
	return al.applyLinearOperator(p, x, func(t term) poly { return al.internNeighbourSum(poly{t}, x).raiseTo(1) })
}

func (al *algebra) internNeighbourSum(inner poly, x axis) *atom {
	shape, links := computeSignature(inner), al.Network(x.family)
	shape.family, shape.dependencies = x.family, addAggregateDependency(shape.dependencies)
	return al.internAtom(atomKey{label: "neighbours", index: x.family, operands: inner.formatKey()}, atom{
		kind: networkAtom, signature: shape, inner: inner, axis: x,
		bounds: func() Interval {
			v := boundTermwise(inner)
			return v.Mul(links.Positive).Add(v.Mul(links.Negative))
		},
		differentiate: func(w perturbation) poly {
			switch {
			case !al.movesOneTerm(inner, x, w):
				return al.sumOverNeighbours(al.differentiatePoly(inner, w), x)
			case links.Self == Interval{}:
				return nil
			}
			self := al.internAtom(atomKey{label: "self", index: x.family}, atom{family: x.family, size: 1, bounds: newConstantBounds(links.Self)})
			return al.mul(self.raiseTo(1), al.differentiatePoly(inner, w))
		},
	})
}

func addAggregateDependency(dependencies symbolic.Dependencies) symbolic.Dependencies {
	if dependencies&symbolic.OnActions != 0 {
		dependencies |= symbolic.OnOthers
	}
	return dependencies
}

// movesOneTerm reports whether w changes only the mover's own term of a sum over players. It aborts the
// proof if one player of a family affects the others' terms through a nested sum.
func (al *algebra) movesOneTerm(inner poly, x axis, w perturbation) bool {
	if x.family == symbolic.Shared || w.group == allGroups || al.Groups[w.group].Family == symbolic.Shared {
		return false
	}
	if computeSignature(inner).dependencies&symbolic.OnOthers != 0 {
		abortProof()
	}
	return x.family == w.group
}
