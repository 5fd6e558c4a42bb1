package formula

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// MaxChoices limits the points of a player's grid, over all its actions together.
const MaxChoices = 4096

// IsOnGrid reports whether the actions have points, which makes the game finite.
func (g *Game) IsOnGrid() bool { return len(g.groups) > 0 && g.groups[0].choices != nil }

// compilePoints compiles the number of the action's points, or the list of them.
func (a *action) compilePoints(s *scope) (err error) {
	description := "the points of " + a.description()
	if a.pointList, err = s.compileFormula(a.Points, description); err != nil {
		return err
	}
	switch hasRange := a.Low.isSet() && a.High.isSet(); {
	case a.node.Size > 1 || a.Radius.isSet() || a.MinTotal.isSet():
		return a.Name.errorf(0, "%s has points, so it cannot have a size, a total or a radius; give each component an action of its own", a.description())
	case !a.pointList.IsConstant():
		return a.Points.errorf(0, "%s must not change with the actions or the round", description)
	case hasRange == (a.pointList.Size > 1):
		return a.Name.errorf(0, "%s needs either a range and a number of points, or a list of points", a.description())
	case !hasRange:
		a.pointCount = a.pointList.Size
		return nil
	}
	a.pointList = nil
	if a.pointCount, err = s.evaluateCount(a.Points, description, MaxChoices); err == nil && a.pointCount < 2 {
		return a.Points.errorf(0, "%s needs at least 2 points, for the ends of its range", a.description())
	}
	return err
}

// buildGrid makes a group's choices: every combination of its actions' points, with the first action
// varying slowest.
func (g *Game) buildGrid(p *group, player Player) error {
	count := 1
	for _, a := range slices.Backward(p.actions) {
		if (a.pointCount > 0) != (g.groups[0].actions[0].pointCount > 0) {
			return a.Name.errorf(0, "either every action has points or none does, and %s differs from the first", a.description())
		}
		if a.stride, count = count, count*a.pointCount; count > MaxChoices {
			return player.Name.errorf(0, "the grid of %s has more than the limit of %d points", source.QuoteTruncated(p.Name), MaxChoices)
		}
	}
	if count == 0 {
		return nil
	} else if g.spec.isBayesian { // the points may depend on the type; see [bayesianCompiler.defineActions]
		p.choices = make([]string, count)
		return nil
	}
	s, labels := g.newArena(tape.NewBatch(tape.Options{Seed: g.seed, Replicates: 1})).newEvaluator(nil), make([][]string, count)
	for _, a := range p.actions {
		values := a.recordGridValues(s, count).Array()
		for k := range labels {
			label, err := a.formatPointLabel(values, k)
			if err != nil {
				return err
			} else if len(p.actions) > 1 {
				label = a.Name.Source + "=" + label
			}
			labels[k] = append(labels[k], label)
		}
	}
	for _, parts := range labels {
		p.choices = append(p.choices, strings.Join(parts, " "))
	}
	return nil
}

// formatPointLabel names the action's point in a choice: by its value, if that is the same for all.
func (a *action) formatPointLabel(values tape.Array, choice int) (string, error) {
	for p := range values.Players {
		if !tape.IsFinite(values.At(p, choice, 0)) {
			return "", a.Name.errorf(0, "%s needs finite points", a.description())
		}
	}
	if values.Players > 1 || a.hasRandomPoints() {
		return fmt.Sprintf("point %d of %d", choice/a.stride%a.pointCount+1, a.pointCount), nil
	}
	return strconv.FormatFloat(values.At(0, choice, 0), 'g', 10, 64), nil
}

// hasRandomPoints reports whether the points differ from one replicate to the next.
func (a *action) hasRandomPoints() bool {
	return slices.ContainsFunc([]*symbolic.Node{a.pointList, a.low, a.high}, func(n *symbolic.Node) bool { return n != nil && n.DependsOn(symbolic.OnReplicate) })
}

// recordGridValues records the action's value in each of its player's choices.
func (a *action) recordGridValues(s *evaluator, choices int) *tape.Value {
	if s.grids[a] != nil {
		return s.grids[a]
	}
	parts, last := make([]*tape.Value, choices), a.pointCount-1
	for k := range parts {
		if point := k / a.stride % a.pointCount; a.pointList != nil {
			parts[k] = s.recordNode(a.pointList).Slice(point, 1)
		} else {
			parts[k] = s.recordNode(a.low).Times(float64(last - point)).Add(s.recordNode(a.high).Times(float64(point))).Div(s.batch.Number(float64(last)))
		}
	}
	s.grids[a] = tape.Concat(parts...).Apply(roundToDecimal)
	return s.grids[a]
}

// asFiniteGroup returns the group as the engine sees it on a grid, where an action is a mixed strategy.
func (p *group) asFiniteGroup() game.Group {
	return game.NewFiniteGroup(p.Name, p.Players, "strategy", p.choices)
}
