package interim

import (
	"slices"

	"example.com/settle.git/internal/numeric/symbolic"
)

// maxProducts limits the products that a multiplication is distributed into. Each costs a pass over the types and choices.
const maxProducts = 64

// A product is coefficient × factor × multiplier. coefficient contains no statistic. multiplier is a sum
// statistic, or nil for 1.
type product struct{ coefficient, factor, multiplier *symbolic.Node }

// An expansion rewrites lowered expressions as sums of products.
type expansion struct {
	*Model
	cache map[*symbolic.Node][]product
}

// wrapAsProduct returns n as a single product.
func (m *Model) wrapAsProduct(n *symbolic.Node) []product {
	one := m.graph.Number(1)
	if !m.dependsOnOthers(n) {
		return []product{{n, one, nil}}
	}
	return []product{{one, n, nil}}
}

func (e expansion) expandNode(n *symbolic.Node) []product {
	if e.cache[n] == nil {
		e.cache[n] = e.mergeLikeProducts(e.expandUncached(n))
	}
	return e.cache[n]
}

func (e expansion) expandUncached(n *symbolic.Node) []product {
	g := e.graph
	if !e.dependsOnOthers(n) {
		return e.wrapAsProduct(n)
	}
	switch n.Op {
	case symbolic.Input:
		if e.leaves[n.Index].kind == sumStatistic {
			return []product{{g.Number(1), g.Number(1), n}}
		}
	case symbolic.Add:
		return slices.Concat(e.expandNode(n.Args[0]), e.expandNode(n.Args[1]))
	case symbolic.Sub:
		return slices.Concat(e.expandNode(n.Args[0]), e.transformProducts(n.Args[1], false, func(x *symbolic.Node) *symbolic.Node { return g.Scale(-1, x) }))
	case symbolic.Mul:
		if left, right := e.expandNode(n.Args[0]), e.expandNode(n.Args[1]); min(len(left), len(right)) == 1 || len(left)*len(right) <= maxProducts {
			return e.multiplyProducts(left, right)
		}
	case symbolic.Div:
		return e.transformProducts(n.Args[0], e.dependsOnOthers(n.Args[1]), func(x *symbolic.Node) *symbolic.Node { return g.Apply(symbolic.Div, x, n.Args[1]) })
	case symbolic.Where:
		condition, zero := n.Args[0], g.Number(0)
		return slices.Concat(
			e.transformProducts(n.Args[1], e.dependsOnOthers(condition), func(x *symbolic.Node) *symbolic.Node { return g.Apply(symbolic.Where, condition, x, zero) }),
			e.transformProducts(n.Args[2], e.dependsOnOthers(condition), func(x *symbolic.Node) *symbolic.Node { return g.Apply(symbolic.Where, condition, zero, x) }))
	}
	return e.wrapAsProduct(n)
}

// transformProducts expands n, and applies a linear map to the factor or else the coefficient of each product.
func (e expansion) transformProducts(n *symbolic.Node, transformsFactor bool, transform func(*symbolic.Node) *symbolic.Node) []product {
	products := slices.Clone(e.expandNode(n))
	for i, p := range products {
		if transformsFactor {
			products[i].factor = transform(p.factor)
		} else {
			products[i].coefficient = transform(p.coefficient)
		}
	}
	return products
}

func (e expansion) multiplyProducts(left, right []product) (products []product) {
	for _, a := range left {
		for _, b := range right {
			p := product{e.graph.Apply(symbolic.Mul, a.coefficient, b.coefficient), e.graph.Apply(symbolic.Mul, a.factor, b.factor), a.multiplier}
			if p.multiplier == nil {
				p.multiplier = b.multiplier
			} else if b.multiplier != nil {
				p.factor = e.graph.Apply(symbolic.Mul, p.factor, b.multiplier)
			}
			products = append(products, p)
		}
	}
	return products
}

// mergeLikeProducts adds the coefficients of products that are otherwise equal, and drops zeros.
func (e expansion) mergeLikeProducts(products []product) []product {
	merged, indices := []product{}, map[[2]*symbolic.Node]int{}
	for _, p := range products {
		key := [2]*symbolic.Node{p.factor, p.multiplier}
		if i, isListed := indices[key]; isListed {
			merged[i].coefficient = e.graph.Apply(symbolic.Add, merged[i].coefficient, p.coefficient)
		} else if !p.coefficient.IsNumber(0) {
			indices[key], merged = len(merged), append(merged, p)
		}
	}
	return merged
}
