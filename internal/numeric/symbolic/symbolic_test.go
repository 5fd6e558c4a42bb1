package symbolic

import (
	"math"
	"slices"
	"testing"
)

func newAction(g *Graph, index, size int) *Node {
	return g.InternLeaf(Node{Op: Action, Index: index, Size: size, Family: Shared, Dependencies: OnActions})
}

// evaluateAt substitutes values for the scalar actions in n, by their Index, and folds the result.
func evaluateAt(g *Graph, n *Node, values ...float64) float64 {
	var substitute func(*Node) *Node
	substitute = func(n *Node) *Node {
		if n.Op == Action {
			return g.Number(values[n.Index])
		}
		args := make([]*Node, len(n.Args))
		for i, arg := range n.Args {
			args[i] = substitute(arg)
		}
		return g.withArgs(n, args)
	}
	return substitute(n).Number
}

func containsOperation(root *Node, op Op) bool {
	return slices.ContainsFunc(CollectNodes(root, func(*Node) bool { return true }), func(n *Node) bool { return n.Op == op })
}

func TestGraphInternsAndSimplifies(t *testing.T) {
	g := NewGraph()
	x, v, zero, one := newAction(g, 0, 1), newAction(g, 1, 3), g.Number(0), g.Number(1)
	for name, pair := range map[string][2]*Node{
		"equal nodes":     {g.Apply(Exp, x), g.Apply(Exp, newAction(g, 0, 1))},
		"constants":       {g.Apply(Mul, g.Number(3), g.Number(4)), g.Number(12)},
		"x + 0":           {g.Apply(Add, x, zero), x},
		"1 * x":           {g.Apply(Mul, one, x), x},
		"x^0":             {g.Apply(Pow, x, zero), one},
		"0 * v":           {g.Apply(Mul, zero, v), g.Repeat(zero, 3)},
		"where(0, x, 1)":  {g.Apply(Where, zero, x, one), one},
		"[1, x][1]":       {g.Component(g.Concat(one, x), 1), x},
		"total of repeat": {g.SumComponents(g.Repeat(x, 3)), g.Scale(3, x)},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: got %+v, expected %+v", name, *pair[0], *pair[1])
		}
	}
	if _, _, conflict := ComputeBroadcastShape(v, x, newAction(g, 2, 2)); conflict == nil {
		t.Error("vectors of sizes 3 and 2 were joined")
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	const step, tolerance = 1e-6, 1e-7
	g := NewGraph()
	x, y := newAction(g, 0, 1), newAction(g, 1, 1)
	u, v := g.Apply(Mul, x, y), g.Apply(Add, x, g.Scale(0.5, y))
	rewards := []*Node{g.Power(u, g.Number(0.3)), g.Logarithm(u, 10), g.Apply(Where, g.Apply(Less, x, y), u, v)}
	for _, op := range []Op{Add, Sub, Mul, Div, Pow, Min, Max} {
		rewards = append(rewards, g.Apply(op, u, v))
	}
	for _, op := range []Op{Abs, Sqrt, Exp, Log, Sin, Cos, Tanh, Floor} {
		rewards = append(rewards, g.Apply(op, u))
	}
	for i, reward := range rewards {
		gradient, err := g.Differentiate(reward, []*Node{x, y})
		if err != nil {
			t.Fatal(err)
		}
		for _, point := range [][]float64{{0.3, 0.9}, {2.1, 1.7}} {
			for k := range point {
				above, below := slices.Clone(point), slices.Clone(point)
				above[k], below[k] = point[k]+step, point[k]-step
				expected := (evaluateAt(g, reward, above...) - evaluateAt(g, reward, below...)) / (2 * step)
				if actual := evaluateAt(g, g.Simplify(gradient[k]), point...); !(math.Abs(actual-expected) <= tolerance*(1+math.Abs(expected))) {
					t.Errorf("reward %d at %v: derivative %d is %v, expected %v", i, point, k, actual, expected)
				}
			}
		}
	}
}

func TestGradientIgnoresUndefinedBranchNotTaken(t *testing.T) {
	g := NewGraph()
	x := newAction(g, 0, 1)
	gradient, _ := g.Differentiate(g.Apply(Where, g.Apply(Less, g.Number(0), x), g.Apply(Sqrt, x), g.Scale(2, x)), []*Node{x})
	if actual := evaluateAt(g, gradient[0], -1); actual != 2 {
		t.Errorf("the derivative at -1 is %v, expected 2", actual)
	}
}

func TestSimplifyCollectsLikeTerms(t *testing.T) {
	g := NewGraph()
	x := newAction(g, 0, 1)
	if actual := g.Simplify(g.Apply(Sub, g.Scale(3, g.Apply(Add, x, x)), g.Apply(Div, x, g.Number(2)))); actual != g.Scale(5.5, x) {
		t.Errorf("got %+v, expected 5.5 x", *actual)
	}
}

func TestSimplifyKeepsExactnessOnlyWhereRounded(t *testing.T) {
	g := NewGraph()
	x := newAction(g, 0, 1)
	if actual := evaluateAt(g, g.Simplify(g.Apply(Floor, g.Apply(Div, x, g.Number(49)))), 49); actual != 1 {
		t.Errorf("floor(49 / 49) is %v", actual)
	}
	if actual := evaluateAt(g, g.Simplify(g.Apply(Floor, g.Logarithm(x, 10))), 1000); actual != 3 {
		t.Errorf("floor(log10(1000)) is %v", actual)
	}
	if containsOperation(g.Simplify(g.Logarithm(x, 10)), Snap) {
		t.Error("log10(x) keeps its Snap, which costs time in every round")
	}
}

func TestIsLinearInDraws(t *testing.T) {
	g := NewGraph()
	newDraw := func(index int) *Node {
		return g.InternLeaf(Node{Op: Input, Index: index, Size: 1, Family: Shared, Dependencies: OnRound | OnDraws})
	}
	x, d, e := newAction(g, 0, 1), newDraw(0), newDraw(1)
	for i, c := range []struct {
		reward   *Node
		expected bool
	}{
		{g.Apply(Mul, d, g.Apply(Exp, x)), true}, {g.Apply(Mul, d, e), true}, {g.Apply(Div, d, x), true}, {g.Apply(Where, x, d, e), true},
		{g.Apply(Mul, d, g.Apply(Add, d, x)), false}, {g.Apply(Div, x, d), false}, {g.Apply(Min, x, d), false}, {g.Apply(Where, d, x, e), false},
	} {
		if actual := IsLinearInDraws(c.reward); actual != c.expected {
			t.Errorf("case %d: got %v, expected %v", i, actual, c.expected)
		}
	}
}
