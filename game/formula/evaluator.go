package formula

import (
	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// An evaluator records expressions at one profile.
type evaluator struct {
	*arena
	actions game.Profile
	sample  *tape.Value // of the expected game, or nil to draw
	prices  *tape.Value
	values  map[*symbolic.Node]*tape.Value
	actual  *evaluator // set if this one is counterfactual; see [evaluator.recordPayoffForEachChoice]
}

func (a *arena) newEvaluator(actions game.Profile) *evaluator {
	return &evaluator{arena: a, actions: actions, values: map[*symbolic.Node]*tape.Value{}}
}

func (s *evaluator) recordReplies(of func(*group) reply) []game.Reply {
	replies := make([]game.Reply, len(s.groups))
	for i, p := range s.groups {
		if s.deviation != nil && s.deviation.group != i {
			continue
		}
		var parts []*tape.Value
		for _, part := range of(p).gradient {
			parts = append(parts, s.averageOverSampleBlock(part))
		}
		replies[i] = game.Reply{Payoff: s.averageOverSampleBlock(of(p).payoff), Gradient: tape.Concat(parts...)}
	}
	return replies
}

func (s *evaluator) getShape(n *symbolic.Node) tape.Shape {
	if n.Family == symbolic.Shared {
		return tape.Shape{Size: n.Size}
	}
	return s.crowds[n.Family].Shape(n.Size)
}

func (s *evaluator) recordNode(n *symbolic.Node) *tape.Value {
	known := s.values
	if n.IsConstant() {
		known = s.constants
	}
	if known[n] == nil {
		args := make([]*tape.Value, len(n.Args))
		for i, arg := range n.Args {
			args[i] = s.recordNode(arg)
		}
		if known[n] = s.recordOperation(n, args); n.Size > 1 { // a scalar may hold a value for each choice; see [evaluator.recordPayoffForEachChoice]
			known[n] = known[n].Repeat(n.Size)
		}
	}
	return known[n]
}

func (s *evaluator) recordOperation(n *symbolic.Node, x []*tape.Value) *tape.Value {
	if s.actual != nil && (n.Op == symbolic.SumOverPlayers || n.Op == symbolic.Neighbours) {
		if s.deviation != nil && s.deviation.classifyNode(n) == noInfluence {
			return s.actual.recordNode(n)
		}
		return s.recordCounterfactualSum(n, x[0])
	}
	switch n.Op {
	case symbolic.Action:
		if p := s.groups[n.Over]; p.choices != nil {
			return p.actions[n.Index].recordGridValues(s, len(p.choices)).Dot(s.actions[n.Over])
		}
		return s.sets[n.Over].SplitByFactor(s.actions[n.Over])[n.Index]
	case symbolic.Input:
		return s.inputs[n.Index](s, x)
	case symbolic.SumOverPlayers:
		return s.crowds[n.Over].SumOverPlayers(x[0])
	case symbolic.Mul: // a gradient through neighbours has the weight of a link to oneself, which most networks lack
		for i, factor := range n.Args {
			if factor.Op == symbolic.Neighbours && factor.Index == int(symbolic.Self) && x[i].IsLiteral(0) {
				return x[i].Repeat(n.Size)
			}
		}
	case symbolic.Neighbours:
		return s.groups[n.Over].network[n.Index]().recordWeightedSums(s.crowds[n.Over], x[0])
	}
	if s.IsOnGrid() {
		if jump := symbolic.RecordWithTieTolerance(n, x, s.recordNode); jump != nil {
			return jump
		}
	}
	return symbolic.RecordNode(s.batch, n, x)
}
