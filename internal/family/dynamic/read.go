package dynamic

import (
	"example.com/settle.git/game"
	"example.com/settle.git/game/dynamic"
	"example.com/settle.git/game/formula"
	formulafamily "example.com/settle.git/internal/family/formula"
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/rollout"
)

func readGame(section spec.Node) game.Game {
	environment := ReadEnvironment(section, readVariable)
	if environment == nil {
		return nil
	}
	g, err := dynamic.New(environment, nil)
	if !section.RecordError(err) {
		return nil
	}
	return g
}

// ReadEnvironment reads the section's params, horizon, state, players and outcomes, with readVariable for each state
// variable. It returns nil after it has recorded an error.
func ReadEnvironment(section spec.Node, readVariable func(name, n spec.Node) formula.StateVariable) *rollout.Environment {
	s := formula.DynamicSpec{Params: formulafamily.ReadParams(section.Get("params")), Horizon: spec.RequireFormula(section.Get("horizon")), Seed: section.Document().Seed}
	names, variables := section.Get("state").Entries()
	section.Get("state").Require(len(names) > 0, "a mapping from names to their range, start and next")
	for i, name := range names {
		s.State = append(s.State, readVariable(name, variables[i]))
	}
	players := section.Get("players")
	players.Require(len(players.Items()) > 0, "a list of players")
	for i, player := range players.Items() {
		s.Players = append(s.Players, formulafamily.ReadPlayer(player, i))
	}
	names, conditions := section.Get("outcomes").Entries()
	for i, name := range names {
		s.Outcomes = append(s.Outcomes, formula.Outcome{Name: name.Formula(), Condition: spec.RequireFormula(conditions[i])})
	}
	if section.HasFailed() {
		return nil
	}
	environment, formulas, err := formula.CompileDynamicGame(s)
	if !section.RecordError(err) {
		return nil
	}
	section.Document().Formulas = formulas
	return environment
}

func readVariable(name, n spec.Node) formula.StateVariable {
	n.Require(n.IsMapping(), "a mapping with range, start and next")
	n.AllowKeys("range", "size", "start", "next", "known")
	v := formula.StateVariable{Name: name.Formula(), Size: n.Get("size").Formula(), Start: spec.RequireFormula(n.Get("start")), Next: spec.RequireFormula(n.Get("next"))}
	switch known := n.Get("known"); {
	case known.HasText("true"):
		v.Known = v.Next
	case !known.HasText("false"):
		v.Known = known.Formula()
	}
	v.Low, v.High = spec.ReadInterval(n.Get("range"))
	return v
}
