package formula

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/interim"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/tape"
)

// Limits on a [Bayesian] game, beyond which it is rejected.
const (
	maxBayesianPlayers = 1000
	// maxStrategyEntries limits the probabilities of a profile.
	maxStrategyEntries = 1 << 22
	// maxInterimEntries limits the product of players, types, choices and unobserved values, to which the time of
	// a round with full feedback is proportional.
	maxInterimEntries = 1 << 25
)

type table64 = interim.Table[float64]

// A bayesianCompiler builds the tables of a [Bayesian] game. It is the [interim.Resolver] of its formulas.
type bayesianCompiler struct {
	*Bayesian
	constants     *evaluator
	constantCache map[componentKey]*interim.Variable
}

type componentKey struct {
	node      *symbolic.Node
	component int
}

// ResolveVariable implements [interim.Resolver].
func (c *bayesianCompiler) ResolveVariable(n *symbolic.Node, component int) (*interim.Variable, error) {
	key := componentKey{n, component}
	switch {
	case c.variables[n] != nil:
		return c.variables[n], nil
	case n.Op == symbolic.Number:
		return &interim.Variable{Values: interim.NewTable(interim.ScalarExtents, func(interim.Index) float64 { return n.Number })}, nil
	case n.IsConstant() && !n.DependsOn(symbolic.OnReplicate):
		if c.constantCache[key] == nil {
			c.constantCache[key] = c.tabulateConstant(n, component)
		}
		return c.constantCache[key], nil
	case n.Op == symbolic.Round || n.Op == symbolic.Input && !slices.Contains(c.formulas.contestNodes, n):
		return nil, errors.New("it uses t, a series or a parameter that is drawn for each replicate, and a game with private values must be the same in every round and replicate")
	}
	return nil, nil
}

func (c *bayesianCompiler) tabulateConstant(n *symbolic.Node, component int) *interim.Variable {
	array, extents := c.constants.recordNode(n).Array(), interim.ScalarExtents
	for player := range array.Players {
		if array.At(player, component, 0) != array.At(0, component, 0) {
			extents[interim.PlayerAxis] = array.Players
		}
	}
	return &interim.Variable{Group: n.Family, Values: interim.NewTable(extents, func(index interim.Index) float64 { return array.At(index[interim.PlayerAxis], component, 0) })}
}

// IsWinShare implements [interim.Resolver].
func (c *bayesianCompiler) IsWinShare(contest *symbolic.Node) bool {
	return slices.Contains(c.formulas.stepNodes, contest)
}

// FindWeight implements [interim.Resolver].
func (c *bayesianCompiler) FindWeight(group, receiver, sender int) float64 {
	return c.formulas.groups[group].network[symbolic.Incoming]().findWeight(int32(sender), int32(receiver))
}

// layOutAxes assigns each random variable its digit of an axis, and creates the model.
func (c *bayesianCompiler) layOutAxes() error {
	g, scenarioExtents := c.formulas, interim.ScalarExtents
	var groups []*interim.Group
	for _, p := range g.groups {
		groups = append(groups, &interim.Group{Extents: interim.Extents{p.Players, 1, 1, len(p.choices), 1}})
	}
	for _, b := range g.randomParams {
		pointCount, err := b.countPoints()
		if err != nil {
			return err
		}
		c.randomVariables = append(c.randomVariables, &randomVariable{binding: b, group: slices.Index(g.groups, b.scope.group), pointCount: pointCount})
	}
	// The first private value that is written varies slowest.
	for _, v := range slices.Backward(slices.SortedStableFunc(slices.Values(c.randomVariables), compareWrittenOrder)) {
		extents := &scenarioExtents
		if v.axis = interim.ScenarioAxis; v.group != symbolic.Shared {
			if extents, v.axis = &groups[v.group].Extents, interim.HiddenAxis; v.isPrivate() {
				v.axis = interim.TypeAxis
			}
		}
		if v.stride, extents[v.axis] = extents[v.axis], extents[v.axis]*v.pointCount; extents[v.axis] > maxStrategyEntries {
			return v.Name.errorf(0, "with %s, the random values have more than the limit of %d combinations; give them fewer points", v.description(), maxStrategyEntries)
		}
	}
	for _, group := range groups {
		group.Extents = group.Extents.Union(scenarioExtents)
	}
	for _, v := range c.randomVariables {
		v.extents = groups[max(v.group, 0)].Extents
	}
	c.model, c.interim = interim.NewModel(groups, c), &interim.Game{Groups: groups}
	return c.checkSize()
}

// compareWrittenOrder orders the private values of a group as they are written.
func compareWrittenOrder(a, b *randomVariable) int {
	findPosition := func(v *randomVariable) int {
		if !v.isPrivate() {
			return -1
		}
		return slices.IndexFunc(v.scope.game.spec.Players[v.group].Private, func(p Param) bool { return p.Name.Source == v.Name.Source })
	}
	return cmp.Compare(findPosition(a), findPosition(b))
}

func (c *bayesianCompiler) checkSize() error {
	playerCount, strategyEntries, interimEntries := 0, 0.0, 0.0
	for i, group := range c.interim.Groups {
		e, name := group.Extents, c.formulas.spec.Players[i].Name
		entries := float64(e[interim.PlayerAxis]) * float64(e[interim.TypeAxis]) * float64(e[interim.ChoiceAxis])
		playerCount, strategyEntries = playerCount+e[interim.PlayerAxis], strategyEntries+entries
		switch interimEntries += entries * float64(e[interim.ScenarioAxis]) * float64(e[interim.HiddenAxis]); {
		case playerCount > maxBayesianPlayers:
			return name.errorf(0, "a game with private values may have %d players, and this one has %d", maxBayesianPlayers, playerCount)
		case strategyEntries > maxStrategyEntries:
			return name.errorf(0, "players × types × choices is %.0f, and the limit is %d; use fewer points", strategyEntries, maxStrategyEntries)
		case interimEntries > maxInterimEntries:
			return name.errorf(0, "players × types × choices × the points of the random parameters is %.0f, and the limit is %d; use fewer points", interimEntries, maxInterimEntries)
		}
	}
	return nil
}

// defineRandomVariables tabulates the values of the random variables and their joint distribution.
func (c *bayesianCompiler) defineRandomVariables() error {
	factors := map[int][]*table64{}
	for _, v := range c.randomVariables {
		values, probabilities, err := c.discretise(v)
		if err != nil {
			return err
		}
		c.addVariable(v.node, &interim.Variable{Group: v.group, Values: values})
		factors[v.group] = append(factors[v.group], probabilities)
	}
	c.scenarios = multiplyTables(c.interim.Groups[0].Extents.Select(interim.ScenarioAxis), factors[symbolic.Shared])
	for i, group := range c.interim.Groups {
		c.conditionals = append(c.conditionals, multiplyTables(group.Extents.Select(interim.HiddenAxis, interim.TypeAxis), factors[i]))
		c.model.SetProbabilities(i, c.scenarios, c.conditionals[i])
	}
	return nil
}

func (c *bayesianCompiler) addVariable(n *symbolic.Node, v *interim.Variable) {
	c.variables[n], c.variableNodes = v, append(c.variableNodes, n)
}

// multiplyTables returns the product of factors, with at least the given extents.
func multiplyTables(extents interim.Extents, factors []*table64) *table64 {
	for _, factor := range factors {
		extents = extents.Union(factor.Extents)
	}
	return interim.NewTable(extents, func(index interim.Index) float64 {
		product := 1.0
		for _, factor := range factors {
			product *= factor.At(index)
		}
		return product
	})
}

// offGridShifts move one action, in steps of its grid, to the points at which the gap off the grid is estimated: just
// past a point on either side, which breaks a tie, and halfway to the next.
var offGridShifts = [...]float64{-1e-6, 1e-6, 0.5}

// defineActions tabulates each action of a group by choice, on the grid and off it.
func (c *bayesianCompiler) defineActions(groupIndex int) error {
	p, group := c.formulas.groups[groupIndex], c.interim.Groups[groupIndex]
	rangedActions := slices.DeleteFunc(slices.Clone(p.actions), func(a *action) bool { return a.pointList != nil })
	choiceCount := len(p.choices)
	group.OffGridChoiceCount = choiceCount * max(len(offGridShifts)*len(rangedActions), 1)
	for _, a := range p.actions {
		tables, extents, err := c.tabulateActionBounds(groupIndex, a)
		if err != nil {
			return err
		}
		getValue := func(index interim.Index, shift float64) float64 {
			point, last := index[interim.ChoiceAxis]%choiceCount/a.stride%a.pointCount, float64(a.pointCount-1)
			if a.pointList != nil {
				return tables[point].At(index)
			}
			return interpolateGrid(tables[0].At(index), tables[1].At(index), min(max(float64(point)+shift, 0), last), last)
		}
		extents[interim.ChoiceAxis] = choiceCount
		v := &interim.Variable{Group: groupIndex, Values: interim.NewTable(extents, func(index interim.Index) float64 { return getValue(index, 0) })}
		extents[interim.ChoiceAxis] = group.OffGridChoiceCount
		v.OffGridValues = interim.NewTable(extents, func(index interim.Index) float64 {
			if variant := index[interim.ChoiceAxis] / choiceCount; a.pointList == nil && rangedActions[variant/len(offGridShifts)] == a {
				return getValue(index, offGridShifts[variant%len(offGridShifts)])
			}
			return getValue(index, 0)
		})
		c.addVariable(a.node, v)
	}
	return nil
}

// tabulateActionBounds returns the ends of an action's range, or each of its listed points.
func (c *bayesianCompiler) tabulateActionBounds(group int, a *action) (tables []*table64, extents interim.Extents, err error) {
	nodes := []*symbolic.Node{a.low, a.high}
	if a.pointList != nil {
		nodes = []*symbolic.Node{a.pointList}
	}
	tables, extents, err = c.tabulateComponents(group, nodes...)
	switch {
	case err != nil:
		return nil, extents, a.Name.errorf(0, "cannot compute the points of %s: %w", a.description(), err)
	case extents != extents.Select(interim.PlayerAxis, interim.TypeAxis):
		return nil, extents, a.Name.errorf(0, "the range of %s depends on a random parameter that the player does not see", a.description())
	case slices.ContainsFunc(tables, func(t *table64) bool {
		return slices.ContainsFunc(t.Values, func(x float64) bool { return !tape.IsFinite(x) })
	}):
		return nil, extents, a.Name.errorf(0, "%s needs finite points", a.description())
	}
	return tables, extents, nil
}

// formatValues names the values of some variables at an index, as in "v=0.5 b=0.25".
func (g *Bayesian) formatValues(variables []namedVariable, index interim.Index) string {
	parts := make([]string, len(variables))
	for i, v := range variables {
		parts[i] = v.name + "=" + strconv.FormatFloat(v.Values.At(index), 'g', 10, 64)
	}
	return strings.Join(parts, " ")
}

// describeGroup returns a group as the engine sees it. Types and choices that differ between players, or choices
// that differ between types, are named by their numbers.
func (g *Bayesian) describeGroup(groupIndex int) game.Group {
	p, extents := g.formulas.groups[groupIndex], g.interim.Groups[groupIndex].Extents
	listLabels := func(variables []namedVariable, axis int, noun string) (labels []string) {
		isFixed := !slices.ContainsFunc(variables, func(v namedVariable) bool { return v.Values.Extents != v.Values.Extents.Select(axis) })
		for index := range extents.Select(axis).Indices() {
			if labels = append(labels, fmt.Sprint(noun, " ", index[axis]+1)); isFixed {
				labels[index[axis]] = g.formatValues(variables, index)
			}
		}
		return labels
	}
	return game.Group{
		Name: p.Name, Players: p.Players, Curvature: game.Linear,
		Actions: []game.Action{{Name: "strategy", Size: extents[interim.TypeAxis] * extents[interim.ChoiceAxis]}},
		Types:   listLabels(g.listPrivateValues(groupIndex), interim.TypeAxis, "type"), TypeChoices: listLabels(g.listActions(groupIndex), interim.ChoiceAxis, "choice"),
	}
}

// defineRewards compiles each group's reward on the grid and, where that is possible, off it.
func (c *bayesianCompiler) defineRewards() error {
	for i, p := range c.formulas.groups {
		player := c.formulas.spec.Players[i]
		text := player.Reward
		if !text.isSet() {
			text = player.Cost
		}
		plan, err := c.compilePlan(i, p.reward.payoff, text, "the reward of "+source.QuoteTruncated(p.Name))
		if err != nil {
			return err
		}
		c.interim.Rewards = append(c.interim.Rewards, plan)
	}
	hasRange := func(p *group) bool {
		return slices.ContainsFunc(p.actions, func(a *action) bool { return a.pointList == nil })
	}
	if !slices.ContainsFunc(c.formulas.groups, hasRange) {
		return nil
	}
	for i, p := range c.formulas.groups {
		plan, err := c.model.NewPlan(i, p.reward.payoff, interim.Options{IsOffGrid: true})
		if c.interim.OffGridRewards = append(c.interim.OffGridRewards, plan); err != nil {
			c.interim.OffGridRewards, c.notices = nil, append(c.notices, fmt.Sprintf("the gap off the grid is not estimated, since for the reward of %s there %v", source.QuoteTruncated(p.Name), err))
			break
		}
	}
	return nil
}

// compilePlan compiles n for a group. An error has the position of text, and names description.
func (c *bayesianCompiler) compilePlan(group int, n *symbolic.Node, text Text, description string) (*interim.Plan, error) {
	plan, err := c.model.NewPlan(group, n, interim.Options{})
	if nonFinite, is := errors.AsType[*interim.NonFiniteError](err); is {
		values := c.formatValues(slices.Concat(c.listPrivateValues(group), c.listActions(group)), nonFinite.Index)
		return nil, text.errorf(0, "%s can be %v, as at %s; give that case a finite value with where(…)", description, nonFinite.Value, values)
	} else if errors.Is(err, interim.ErrTooLarge) {
		return nil, text.errorf(0, "cannot compute the mean of %s: %w; use fewer points or players, and no sum or contest inside another", description, err)
	} else if err != nil {
		return nil, text.errorf(0, "cannot compute the mean of %s: %w", description, err)
	}
	return plan, nil
}

// defineMetrics compiles the metrics of the spec.
func (c *bayesianCompiler) defineMetrics() error {
	for i, m := range c.formulas.spec.Metrics {
		metric := interim.Metric{Name: m.Name.Source}
		if err := c.addMetricTerms(&metric, m.Formula, c.formulas.metrics[i], 1); err != nil {
			return err
		}
		c.interim.Metrics = append(c.interim.Metrics, metric)
	}
	return nil
}

// addMetricTerms adds weight × n to metric. The mean of a sum over players is the sum of their means, so a contest
// inside such a sum costs no more than it does in a reward.
func (c *bayesianCompiler) addMetricTerms(metric *interim.Metric, text Text, n *symbolic.Node, weight float64) error {
	isNumber := func(arg int) bool { return n.Args[arg].IsConstant() && !n.Args[arg].DependsOn(symbolic.OnReplicate) }
	group := 0
	switch {
	case n.Op == symbolic.Add || n.Op == symbolic.Sub:
		if err := c.addMetricTerms(metric, text, n.Args[0], weight); err != nil {
			return err
		} else if n.Op == symbolic.Sub {
			weight = -weight
		}
		return c.addMetricTerms(metric, text, n.Args[1], weight)
	case n.Op == symbolic.Mul && isNumber(0):
		return c.addMetricTerms(metric, text, n.Args[1], weight*c.formulas.evaluateConstant(n.Args[0]))
	case n.Op == symbolic.Mul && isNumber(1):
		return c.addMetricTerms(metric, text, n.Args[0], weight*c.formulas.evaluateConstant(n.Args[1]))
	case n.Op == symbolic.Div && isNumber(1):
		return c.addMetricTerms(metric, text, n.Args[0], weight/c.formulas.evaluateConstant(n.Args[1]))
	case n.Op == symbolic.SumOverPlayers:
		group, n = n.Over, n.Args[0]
	default: // every player of the first group expects the same of it
		weight /= float64(c.formulas.groups[0].Players)
	}
	const maxTerms = 256 // names made with let can double the terms at each step
	if len(metric.Plans) == maxTerms {
		return text.errorf(0, "with private values, the metric %s may add up %d terms", source.QuoteTruncated(metric.Name), maxTerms)
	}
	plan, err := c.compilePlan(group, n, text, "the metric "+source.QuoteTruncated(metric.Name))
	metric.Plans, metric.Weights = append(metric.Plans, plan), append(metric.Weights, weight)
	return err
}
