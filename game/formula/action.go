package formula

import (
	"fmt"
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// An action has a node for each of its bounds that is given.
type action struct {
	Action
	node                                  *symbolic.Node
	low, high, minTotal, maxTotal, radius *symbolic.Node

	pointCount, stride int            // on a grid; consecutive points are stride choices apart
	pointList          *symbolic.Node // the points, unless they are spaced over a range
	isStateVariable    bool           // it is the grid of a [GridVariable]
}

func (g *Game) declareActions(i int, player Player) error {
	p := g.groups[i]
	if len(player.Actions) == 0 {
		return player.Name.errorf(0, "%s has no actions", source.QuoteTruncated(p.Name))
	}
	for index, spec := range player.Actions {
		a, size := &action{Action: spec}, 1
		b, err := p.scope.declareParam(Param{Name: spec.Name})
		if err == nil && spec.Size.isSet() {
			size, err = p.scope.evaluateCount(spec.Size, "the size of "+a.description(), MaxVectorSize)
		}
		if err != nil {
			return err
		}
		a.node = g.graph.InternLeaf(symbolic.Node{Op: symbolic.Action, Size: size, Family: p.family, Over: i, Index: index, Dependencies: symbolic.OnActions})
		b.node = a.node
		p.actions, p.Actions = append(p.actions, a), append(p.Actions, game.Action{Name: spec.Name.Source, Size: size})
		if err := a.compileBounds(p.scope); err != nil {
			return err
		}
	}
	if err := g.buildGrid(p, player); err != nil {
		return err
	}
	if _, entries := game.CountPlayersAndEntries(g.Groups()); entries > maxEntries {
		return player.Name.errorf(0, "the players choose %d numbers in all, and the limit is %d", entries, maxEntries)
	}
	return nil
}

func (a *action) description() string {
	if a.isStateVariable {
		return "the state variable " + source.QuoteTruncated(a.Name.Source)
	}
	return "the action " + source.QuoteTruncated(a.Name.Source)
}

func (a *action) compileBounds(s *scope) error {
	switch hasRange, hasTotal := a.Low.isSet() && a.High.isSet(), a.MinTotal.isSet() && a.MaxTotal.isSet(); {
	case a.Points.isSet():
		if err := a.compilePoints(s); err != nil {
			return err
		}
	case a.Radius.isSet() && (hasRange || hasTotal):
		return a.Name.errorf(0, "%s has a radius, so it cannot have a range or a total too", a.description())
	case !a.Radius.isSet() && !hasRange && !hasTotal:
		return a.Name.errorf(0, "%s needs a range, a total or a radius", a.description())
	case hasTotal && !hasRange:
		a.Low, a.High = Of("0"), Of("1/0")
	}
	for _, bound := range []struct {
		text Text
		node **symbolic.Node
		size int
	}{{a.Low, &a.low, a.node.Size}, {a.High, &a.high, a.node.Size}, {a.MinTotal, &a.minTotal, 1}, {a.MaxTotal, &a.maxTotal, 1}, {a.Radius, &a.radius, 1}} {
		if !bound.text.isSet() {
			continue
		}
		n, err := s.compileFormula(bound.text, "a bound of "+a.description())
		switch {
		case err != nil:
			return err
		case !n.IsConstant() && (!s.game.spec.isBayesian || n.DependsOn(symbolic.OnActions)):
			return bound.text.errorf(0, "a bound of %s must not change with the actions or the round; a limit that players share belongs in constraints", a.description())
		case n.Size != 1 && n.Size != bound.size:
			return bound.text.errorf(0, "this bound of %s has %d numbers, and needs %d", a.description(), n.Size, bound.size)
		}
		*bound.node = n
	}
	return nil
}

// recordActionSet records the action's set, and checks that every player's is non-empty and bounded.
func (a *action) recordActionSet(s *evaluator, crowd *tape.Crowd) (space.Factor, error) {
	size, maxFinite := a.node.Size, s.batch.Number(math.MaxFloat64)
	require := func(holds *tape.Value, cause string) error {
		ok := holds.Array()
		for p := range ok.Players {
			for i := range ok.Size * s.batch.ReplicateCount() {
				if ok.At(p, i%ok.Size, i/ok.Size) != 0 {
					continue
				} else if ok.Players > 1 {
					cause += fmt.Sprintf(" (for player number %d)", p+1)
				}
				return a.Name.errorf(0, "%s %s", a.description(), cause)
			}
		}
		return nil
	}
	if a.radius != nil {
		radius := s.recordNode(a.radius)
		return space.Ball{Components: size, Radius: radius}, require(radius.Positive().Mul(radius.LessEqual(maxFinite)), "needs a positive, finite radius")
	}
	box := space.Box{Components: size, Low: s.recordNode(a.low), High: s.recordNode(a.high)}
	if err := require(box.Low.LessEqual(box.High), "has a range whose low end is above its high end"); err != nil {
		return nil, err
	}
	var factor space.Factor = box
	if a.minTotal != nil {
		budget := space.Budget{Crowd: crowd, Box: box, MinSum: s.recordNode(a.minTotal), MaxSum: s.recordNode(a.maxTotal)}
		lowest, highest := box.Low.Repeat(size).SumComponents(), box.High.Repeat(size).SumComponents()
		slack := lowest.Abs().Add(budget.MinSum.Max(lowest).Abs()).Times(1e-12) // for the rounding of the sums
		reachable := budget.MinSum.Max(lowest).LessEqual(budget.MaxSum.Min(highest).Add(slack))
		if err := require(reachable, "has a total that its range cannot reach"); err != nil {
			return nil, err
		}
		// The total may be all that bounds a component.
		box.High = tape.Where(box.High.LessEqual(maxFinite), box.High, box.Low.Add(budget.MaxSum.Sub(lowest)))
		budget.Box = box
		factor = budget
	}
	return factor, require(box.Width().LessEqual(maxFinite), "needs a finite range: learners and gaps work on bounded sets")
}
