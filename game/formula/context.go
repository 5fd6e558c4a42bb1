package formula

import (
	"slices"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

func (g *Game) defineContext(texts []Text) error {
	for _, text := range texts {
		n, err := g.global.compileFormula(text, "the context")
		switch {
		case err != nil:
			return err
		case !g.IsOnGrid():
			return text.errorf(0, "only players with a list of choices are shown a context; give the actions points")
		case n.DependsOn(symbolic.OnActions) || !n.DependsOn(symbolic.OnRound):
			return text.errorf(0, "the context must change with the round, as a draw or a series does, and not with the actions")
		}
		g.context = append(g.context, n)
	}
	return nil
}

func (g *Game) definePrivateConstraints(i int, player Player) error {
	p := g.groups[i]
	for _, text := range player.Constraints {
		excess, err := parseWithRootFunction(p.scope, text, "this constraint", (*translator).translateConstraint)
		switch {
		case err != nil:
			return err
		case !g.IsOnGrid():
			return text.errorf(0, "only a player with a list of choices can learn constraints of its own; give the actions points")
		case excess.Size > 1:
			return text.errorf(0, "a player's own constraint compares two numbers; write one for each component")
		case excess.Family != symbolic.Shared && excess.Family != p.family || !excess.DependsOn(symbolic.OnActions) || !dependsOnOwnActionOnly(excess, i, map[*symbolic.Node]bool{}):
			return text.errorf(0, "a constraint of %s must depend on its own action, and on no one else's", source.QuoteTruncated(p.Name))
		}
		p.privateExcesses = append(p.privateExcesses, excess)
	}
	return nil
}

// dependsOnOwnActionOnly reports whether an expression depends on no action but that of a group's player itself.
func dependsOnOwnActionOnly(n *symbolic.Node, group int, checked map[*symbolic.Node]bool) bool {
	if checked[n] || !n.DependsOn(symbolic.OnActions) {
		return true
	}
	switch checked[n] = true; n.Op {
	case symbolic.Action:
		return n.Over == group
	case symbolic.SumOverPlayers, symbolic.Neighbours, symbolic.Input:
		return false
	}
	return !slices.ContainsFunc(n.Args, func(arg *symbolic.Node) bool { return !dependsOnOwnActionOnly(arg, group, checked) })
}

// Context implements [game.Contextual].
func (a gridArena) Context() *tape.Value {
	if a.context == nil {
		return nil
	}
	s, parts := a.newEvaluator(nil), make([]*tape.Value, len(a.context))
	for i, n := range a.context {
		parts[i] = s.recordNode(n)
	}
	return tape.Concat(parts...)
}

// PrivateConstraintExcess implements [game.PrivatelyConstrained].
func (a gridArena) PrivateConstraintExcess(group int) (excesses []*tape.Value) {
	p := a.groups[group]
	for _, limit := range p.privateExcesses {
		byChoice := make([]*tape.Value, len(p.choices))
		for k := range byChoice {
			s := a.newEvaluator(nil)
			for _, action := range p.actions {
				s.values[action.node] = action.recordGridValues(s, len(p.choices)).Slice(k, 1)
			}
			byChoice[k] = s.recordNode(limit)
		}
		excesses = append(excesses, tape.Concat(byChoice...))
	}
	return excesses
}

// ActionFeatures implements [game.FeatureSource].
func (a gridArena) ActionFeatures(group int) (features []*tape.Value) {
	p := a.groups[group]
	for _, action := range p.actions {
		features = append(features, action.recordGridValues(a.newEvaluator(nil), len(p.choices)))
	}
	return features
}
