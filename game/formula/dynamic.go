package formula

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/numeric/symbolic"
	"example.com/settle.git/rollout"
	"example.com/settle.git/tape"
)

// DynamicSpec describes a game that is played in steps. The players' actions are what they choose at each
// step, and their rewards what they earn at it. In its formulas t is the step, and a parameter that is
// drawn every round is drawn at every step.
type DynamicSpec struct {
	Params  []Param
	Players []Player
	State   []StateVariable
	Horizon Text
	// Outcomes are conditions on the last state, whose rates are measured.
	Outcomes []Outcome
	Seed     uint64
}

// StateVariable is a part of the state, which is held in a range.
type StateVariable struct {
	Name, Size, Low, High Text
	Start, Next           Text
	// Known is as much of Next as the players know. By default they expect no change.
	Known Text
}

// Outcome is a named condition.
type Outcome struct{ Name, Condition Text }

// A dynamicGame is a game whose last group is not a player: its actions represent the state.
type dynamicGame struct {
	*Game
	rollout.Rules
	players                                       []*group
	state                                         *group
	start, known, unknownParts, outcomeConditions []*symbolic.Node // a scalar each
	isTimeDependent                               bool             // the unknown dynamics depend on the step
}

// CompileDynamicGame compiles a dynamic game. The game that it also returns has the parameters and no players,
// for [Game.EvaluateNumber] and [Game.CompileQuantity].
func CompileDynamicGame(spec DynamicSpec) (*rollout.Environment, *Game, error) {
	if err := spec.checkSupported(); err != nil {
		return nil, nil, err
	}
	state := Player{Name: Of("state"), Reward: Of("0")}
	for _, v := range spec.State {
		state.Actions = append(state.Actions, Action{Name: v.Name, Size: v.Size, Low: v.Low, High: v.High})
	}
	g, err := New(Spec{Params: spec.Params, Players: append(slices.Clip(spec.Players), state), Seed: spec.Seed})
	if err != nil {
		return nil, nil, err
	}
	u := &dynamicGame{Game: g, players: g.groups[:len(spec.Players)], state: g.groups[len(spec.Players)]}
	if err := u.compileRules(spec); err != nil {
		return nil, nil, err
	}
	return u.buildEnvironment(), g.withoutPlayers(), nil
}

func (g *Game) withoutPlayers() *Game {
	stripped := *g
	stripped.groups = nil
	stripped.global = &scope{game: &stripped, names: map[string]*binding{}}
	for name, b := range g.global.names {
		if b.node == nil || !b.node.DependsOn(symbolic.OnActions) {
			stripped.global.names[name] = b
		}
	}
	return &stripped
}

// checkSupported rejects the features of formula games that dynamic games lack.
func (spec DynamicSpec) checkSupported() error {
	params := slices.Clone(spec.Params)
	for _, p := range spec.Players {
		if params = append(params, p.Params...); p.Count.isSet() || p.Network != nil {
			return p.Name.errorf(0, "a dynamic game has no families or networks; give each player an entry of its own")
		}
		for _, a := range p.Actions {
			if a.Points.isSet() || a.Radius.isSet() || a.MinTotal.isSet() {
				return a.Name.errorf(0, "an action in a dynamic game has a range, and no total, radius or points")
			}
		}
	}
	for _, p := range params {
		_, series := p.Value.(Series)
		if draw, _ := p.Value.(Draw); series || draw.Frequency == EveryReplicate {
			return p.Name.errorf(0, "in a dynamic game a parameter is fixed, a formula, or drawn once or at every step; to keep a draw for an episode, start a part of the state with it")
		}
	}
	return nil
}

func (u *dynamicGame) compileRules(spec DynamicSpec) (err error) {
	if u.Horizon, err = u.global.evaluateCount(spec.Horizon, "the horizon", rollout.MaxSteps); err != nil {
		return err
	}
	if u.State, err = u.listActionComponents(u.state); err != nil {
		return err
	}
	for _, p := range u.players {
		const hiddenUnits = 8
		controls, err := u.listActionComponents(p)
		if err != nil {
			return err
		}
		u.Players = append(u.Players, rollout.Player{Name: p.Name, Inputs: len(u.State) + 2, Hidden: hiddenUnits, Controls: controls})
	}
	for i, v := range spec.State {
		if err := u.compileVariable(v, u.state.actions[i].node); err != nil {
			return err
		}
	}
	for _, o := range spec.Outcomes {
		description := "the outcome " + source.QuoteTruncated(o.Name.Source)
		n, err := u.state.scope.compileScalar(o.Condition, description)
		if err != nil {
			return err
		}
		if containsNode(n, func(n *symbolic.Node) bool { return n.Op == symbolic.Action && n.Over < len(u.players) }) {
			return o.Condition.errorf(0, "%s is evaluated on the last state, after which nobody acts", description)
		}
		zero := u.graph.Number(0)
		u.Outcomes, u.outcomeConditions = append(u.Outcomes, o.Name.Source), append(u.outcomeConditions, u.graph.Apply(symbolic.Where, n, u.graph.Number(1), zero))
	}
	return nil
}

func containsNode(root *symbolic.Node, part func(*symbolic.Node) bool) bool {
	return slices.ContainsFunc(symbolic.CollectNodes(root, func(*symbolic.Node) bool { return true }), part)
}

// listActionComponents lists the components of a group's actions.
func (u *dynamicGame) listActionComponents(p *group) (all []rollout.Variable, _ error) {
	for _, a := range p.actions {
		if a.node.Size > rollout.MaxStateSize {
			return nil, a.Name.errorf(0, "%s has %d components, and the limit is %d", source.QuoteTruncated(a.Name.Source), a.node.Size, rollout.MaxStateSize)
		}
		for k := range a.node.Size {
			q := rollout.Variable{Name: a.Name.Source, Low: u.evaluateConstant(u.graph.Component(a.low, k)), High: u.evaluateConstant(u.graph.Component(a.high, k))}
			if !(q.Low < q.High && tape.IsFinite(q.High-q.Low)) {
				return nil, a.Name.errorf(0, "%s needs a finite range whose low end is below its high end", source.QuoteTruncated(q.Name))
			} else if a.node.Size > 1 {
				q.Name = fmt.Sprintf("%s[%d]", q.Name, k)
			}
			all = append(all, q)
		}
	}
	return all, nil
}

func (u *dynamicGame) compileVariable(v StateVariable, now *symbolic.Node) error {
	var first error
	compile := func(text Text, part string, forbidden symbolic.Dependencies, reason string) *symbolic.Node {
		if !text.isSet() {
			return now
		}
		description := fmt.Sprintf("the %s of %s", part, source.QuoteTruncated(v.Name.Source))
		n, err := u.state.scope.compileFormula(text, description)
		if err == nil && n.Size != 1 && n.Size != now.Size {
			err = text.errorf(0, "%s has %d numbers, and needs %d", description, n.Size, now.Size)
		} else if err == nil && n.DependsOn(forbidden) {
			err = text.errorf(0, "%s %s", description, reason)
		}
		first = cmp.Or(first, err)
		return n
	}
	if !v.Start.isSet() || !v.Next.isSet() {
		return v.Name.errorf(0, "%s needs a start and a next value", source.QuoteTruncated(v.Name.Source))
	}
	start, next := compile(v.Start, "start", symbolic.OnActions, "must not depend on the state or the actions"), compile(v.Next, "next value", 0, "")
	known := next
	if v.Known.Source != v.Next.Source {
		known = compile(v.Known, "known part", symbolic.OnDraws, "must not be random, unless it equals next")
	}
	if first != nil {
		return first
	}
	for k := range now.Size {
		if v.Known.Source != v.Next.Source {
			u.UnknownComponents, u.unknownParts = append(u.UnknownComponents, len(u.known)), append(u.unknownParts, u.graph.Component(u.graph.Apply(symbolic.Sub, next, known), k))
			u.isTimeDependent = u.isTimeDependent || containsNode(next, func(n *symbolic.Node) bool { return n.Op == symbolic.Round })
		}
		u.start, u.known = append(u.start, u.graph.Component(start, k)), append(u.known, u.graph.Component(known, k))
	}
	return nil
}
