package formula

import (
	"fmt"

	"github.com/expr-lang/expr/ast"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

func (g *Game) defineConstraints(texts []Text) error {
	if g.IsOnGrid() && len(texts) > 0 {
		return texts[0].errorf(0, "a game on a grid cannot have shared constraints; put a penalty in the rewards with where(…)")
	}
	var components []*symbolic.Node
	for _, text := range texts {
		excess, err := parseWithRootFunction(g.global, text, "this constraint", (*translator).translateConstraint)
		switch {
		case err != nil:
			return err
		case excess.Family != symbolic.Shared:
			return text.errorf(0, "a constraint is shared, and this one differs from player to player; use sum(…), or the action's range or total")
		case !excess.DependsOn(symbolic.OnActions) || excess.DependsOn(symbolic.OnDraws):
			return text.errorf(0, "a constraint must depend on the actions, and on nothing that is drawn every round")
		case len(components)+excess.Size > MaxVectorSize:
			return text.errorf(0, "the constraints may have %d components in all", MaxVectorSize)
		}
		for k := range excess.Size {
			label := text.Source
			if excess.Size > 1 {
				label = fmt.Sprintf("%s [%d]", label, k)
			}
			components, g.constraints = append(components, g.graph.Component(excess, k)), append(g.constraints, label)
		}
		if g.excess = excess; len(texts) > 1 {
			g.excess = g.graph.Concat(components...)
		}
	}
	if g.excess == nil {
		return nil
	}
	leaf := symbolic.Node{Size: g.excess.Size, Family: symbolic.Shared, Dependencies: symbolic.OnRound}
	g.prices = g.newInputNode(leaf, func(s *evaluator, _ []*tape.Value) *tape.Value { return s.prices })
	charges, err := g.buildReplies(g.graph.SumComponents(g.graph.Apply(symbolic.Mul, g.prices, g.excess)), g.groups...)
	if err != nil {
		return texts[0].errorf(0, "in the constraints, %w", err)
	}
	for i, p := range g.groups {
		p.charge = charges[i]
	}
	return nil
}

// translateConstraint translates a comparison to its excess, which is positive where it is violated.
func (r *translator) translateConstraint(syntax ast.Node) *symbolic.Node {
	if x, ok := syntax.(*ast.BinaryNode); ok {
		switch x.Operator {
		case "<=", "<":
			return r.ApplyWithBroadcastCheck(x, symbolic.Sub, r.TranslateNode(x.Left), r.TranslateNode(x.Right))
		case ">=", ">":
			return r.ApplyWithBroadcastCheck(x, symbolic.Sub, r.TranslateNode(x.Right), r.TranslateNode(x.Left))
		}
	}
	panic(r.NewError(syntax, `a constraint is one comparison with <= or >=, such as "sum(x) <= cap"; write an equality as two`))
}

// HasSharedConstraints reports whether the players share any constraint.
func (g *Game) HasSharedConstraints() bool { return g.excess != nil }

// Constraints implements [game.Constrained].
func (a *arena) Constraints() []string { return a.constraints }

// ConstraintExcess implements [game.Constrained].
func (a *arena) ConstraintExcess(actions game.Profile) *tape.Value {
	return a.newEvaluator(actions).withDeviation().recordNode(a.excess)
}

// ChargeConstraintPrices implements [game.Constrained].
func (a *arena) ChargeConstraintPrices(actions game.Profile, prices *tape.Value) []game.Reply {
	s := a.newEvaluator(actions)
	s.prices = prices
	return s.withDeviation().recordReplies(func(p *group) reply { return p.charge })
}
