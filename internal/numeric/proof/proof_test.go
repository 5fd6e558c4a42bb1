package proof_test

import (
	"math"
	"testing"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/proof"
	"example.com/settle.git/internal/numeric/symbolic"
)

type node = symbolic.Node

// A builder makes two-player games, with actions x and y in [0, 1].
type builder struct {
	*symbolic.Graph
	x, y *node
}

func newBuilder() builder {
	g := symbolic.NewGraph()
	g.PlayerCounts = []int{1, 1}
	newAction := func(group int) *node {
		return g.InternLeaf(node{Op: symbolic.Action, Over: group, Size: 1, Family: symbolic.Shared, Dependencies: symbolic.OnActions})
	}
	return builder{g, newAction(0), newAction(1)}
}

func (b builder) newGame(first, second *node) *proof.Game {
	return &proof.Game{
		Graph: b.Graph,
		Groups: []proof.Group{
			{Family: symbolic.Shared, Reward: first, Actions: []*node{b.x}}, {Family: symbolic.Shared, Reward: second, Actions: []*node{b.y}},
		},
		Range: func(*node, int, func(*node) proof.Interval) proof.Interval { return proof.NewEnclosingInterval(0, 1) },
	}
}

func (b builder) sub(u, v *node) *node                { return b.Apply(symbolic.Sub, u, v) }
func (b builder) mul(u, v *node) *node                { return b.Apply(symbolic.Mul, u, v) }
func (b builder) pow(u *node, exponent float64) *node { return b.Power(u, b.Number(exponent)) }
func (b builder) shift(u *node, offset float64) *node { return b.sub(u, b.Number(offset)) }
func (b builder) positivePart(u *node) *node          { return b.Apply(symbolic.Max, u, b.Number(0)) }

func TestCurvatureProofHandlesKinksJumpsAndPoles(t *testing.T) {
	b := newBuilder()
	for name, c := range map[string]struct {
		reward   *node
		expected game.Curvature
	}{
		"bilinear":               {b.mul(b.x, b.y), game.Linear},
		"convex kink outside":    {b.positivePart(b.shift(b.x, 1.2)), game.Linear},
		"convex kink on a bound": {b.positivePart(b.shift(b.x, 1)), game.Unknown},
		"convex kink inside":     {b.positivePart(b.shift(b.x, 0.5)), game.Unknown},
		"concave shared kink":    {b.Apply(symbolic.Min, b.x, b.y), game.Concave},
		"kink from a root":       {b.pow(b.pow(b.shift(b.x, 0.5), 2), 0.5), game.Unknown},
		"NaN slope on a bound":   {b.pow(b.pow(b.x, 2), 0.5), game.Concave},
		"jump in own action":     {b.Apply(symbolic.Less, b.x, b.y), game.Unknown},
		"jump in other's action": {b.mul(b.x, b.Apply(symbolic.Floor, b.Scale(3, b.y))), game.Linear},
		"hole in the domain":     {b.Scale(-1, b.pow(b.shift(b.pow(b.shift(b.x, 0.5), 2), 0.04), 1.5)), game.Unknown},
		"convex, and underflows": {b.Apply(symbolic.Exp, b.shift(b.x, 900)), game.Unknown},
		"root in a branch":       {b.Apply(symbolic.Min, b.pow(b.x, 0.5), b.y), game.Concave},
		"masked infinite slope":  {b.Apply(symbolic.Min, b.pow(b.pow(b.x, 0.5), 2), b.y), game.Unknown},
		"pole inside":            {b.Scale(-1, b.pow(b.shift(b.x, 0.5), -2)), game.Unknown},
		"pole on a bound":        {b.Scale(-1, b.pow(b.x, -2)), game.Concave},
		"convex beside a pole":   {b.pow(b.shift(b.x, 2), -2), game.Unknown},
	} {
		if actual := b.newGame(c.reward, b.y).ProveCurvature(0); actual != c.expected {
			t.Errorf("%s: curvature %d, expected %d", name, actual, c.expected)
		}
	}
}

func TestQuadraticGamesMatchTheirJacobian(t *testing.T) {
	b := newBuilder()
	for _, c := range [][2]float64{{0, 0}, {1, 1}, {3, -3}, {1, 2}, {2, 2}, {2, 3}, {-5, 0}} {
		// The symmetric part of the Jacobian has the eigenvalues -2 ± (c[0] + c[1]) / 2.
		product, modulus := b.mul(b.x, b.y), 2-math.Abs(c[0]+c[1])/2
		g := b.newGame(b.sub(b.Scale(c[0], product), b.pow(b.x, 2)), b.sub(b.Scale(c[1], product), b.pow(b.y, 2)))
		if g.ProveMonotone(proof.QuickBudget) != (modulus >= 0) || g.ProvePotential(proof.QuickBudget) != (c[0] == c[1]) || !g.ProveAffine(proof.QuickBudget) {
			t.Errorf("%v: monotone %v, potential %v, affine %v", c, g.ProveMonotone(proof.QuickBudget), g.ProvePotential(proof.QuickBudget), g.ProveAffine(proof.QuickBudget))
		}
		if actual := g.ProveModulus(proof.ThoroughBudget, false); math.Abs(actual-max(modulus, 0)) > 1e-6 {
			t.Errorf("%v: modulus %v, expected %v", c, actual, max(modulus, 0))
		}
	}
}

func TestAffineRequiresNoKinkOutsideTheSets(t *testing.T) {
	b := newBuilder()
	if b.newGame(b.sub(b.mul(b.x, b.y), b.positivePart(b.shift(b.x, 1.2))), b.y).ProveAffine(proof.ThoroughBudget) {
		t.Error("F is proved affine, and has a jump at x = 1.2")
	}
}

func TestConstantSumSeesJumps(t *testing.T) {
	b := newBuilder()
	jump := b.Apply(symbolic.Less, b.x, b.y)
	if !b.newGame(jump, b.Scale(-1, jump)).ProveConstantSum(proof.QuickBudget) || b.newGame(jump, jump).ProveConstantSum(proof.QuickBudget) {
		t.Error("expected a constant sum only where the jumps cancel")
	}
}

func TestMayHaveSharedKink(t *testing.T) {
	b := newBuilder()
	difference := b.sub(b.x, b.y)
	for name, c := range map[string]struct {
		reward   *node
		expected bool
	}{
		"min(x, y)":          {b.Apply(symbolic.Min, b.x, b.y), true},
		"abs(x - y)":         {b.Apply(symbolic.Abs, difference), true},
		"(x - y)^1.5":        {b.pow(difference, 1.5), true},
		"sqrt(x - y)^3":      {b.pow(b.Apply(symbolic.Sqrt, difference), 3), true},
		"sqrt(x - y)":        {b.Apply(symbolic.Sqrt, difference), false},
		"y max(x - 0.5, 0)":  {b.mul(b.y, b.positivePart(b.shift(b.x, 0.5))), false},
		"max(x - y, 0)^2":    {b.pow(b.positivePart(difference), 2), false},
		"max(x - y - 2, 0)":  {b.positivePart(b.shift(difference, 2)), false},
		"x max(y - 0.5, 0)":  {b.mul(b.x, b.positivePart(b.shift(b.y, 0.5))), false},
		"max(x - y, 0.25)^2": {b.pow(b.Apply(symbolic.Max, difference, b.Number(0.25)), 2), true},
	} {
		if actual := b.newGame(c.reward, b.y).MayHaveSharedKink(nil, proof.QuickBudget); actual != c.expected {
			t.Errorf("%s: got %v, expected %v", name, actual, c.expected)
		}
	}
	if !b.newGame(b.x, b.y).MayHaveSharedKink(b.Apply(symbolic.Max, b.x, b.y), proof.QuickBudget) {
		t.Error("the kink of the constraint max(x, y) was missed")
	}
}

func TestProveSmoothRoots(t *testing.T) {
	b := newBuilder()
	if !b.newGame(b.Apply(symbolic.Sqrt, b.mul(b.x, b.y)), b.pow(b.y, 0.3)).ProveSmoothRoots(nil, proof.QuickBudget) {
		t.Error("sqrt(x y) and y^0.3 have no kink")
	}
	if b.newGame(b.Apply(symbolic.Sqrt, b.pow(b.sub(b.x, b.y), 2)), b.y).ProveSmoothRoots(nil, proof.QuickBudget) {
		t.Error("sqrt((x - y)^2) has a kink")
	}
}
