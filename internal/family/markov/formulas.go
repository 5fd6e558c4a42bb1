package markov

import (
	"example.com/settle.git/game/finite"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/game/markov"
	finitefamily "example.com/settle.git/internal/family/finite"
	formulafamily "example.com/settle.git/internal/family/formula"
	"example.com/settle.git/internal/input/spec"
)

// readFormulas reads and tabulates game.params, game.state and game.players. The model is nil after an error.
func readFormulas(section spec.Node, memory int) (markov.Spec, *formula.MarkovModel) {
	s := formula.MarkovSpec{Params: formulafamily.ReadParams(section.Get("params")), Memory: memory, Seed: section.Document().Seed}
	names, variables := section.Get("state").Entries()
	for i, name := range names {
		s.State = append(s.State, readGridVariable(name, variables[i]))
	}
	players := section.Get("players")
	players.Require(players.IsList() && players.Len() > 0, "a list of players")
	for i, player := range players.Items() {
		s.Players = append(s.Players, formulafamily.ReadPlayer(player, i))
	}
	if section.HasFailed() {
		return markov.Spec{}, nil
	}
	model, err := formula.CompileMarkovModel(s)
	if !section.RecordError(err) {
		return markov.Spec{}, nil
	}
	table, err := model.BuildSpec()
	if !section.RecordError(err) {
		return markov.Spec{}, nil
	}
	section.Document().RejectShadowedColumns(s.Params)
	section.Document().Formulas = model.Parameters()
	return table, model
}

func readGridVariable(name, n spec.Node) formula.GridVariable {
	n.Require(n.IsMapping(), "a mapping with range, points, start and next")
	n.AllowKeys("range", "points", "start", "next")
	v := formula.GridVariable{Name: name.Formula(), Points: spec.ReadPointCountOrList(n.Get("points")), Start: n.Get("start").Formula(), Next: spec.RequireFormula(n.Get("next"))}
	if bounds := n.Get("range"); bounds.IsSet() {
		v.Low, v.High = spec.ReadInterval(bounds)
	}
	return v
}

// readStageGame reads game.stage, a finite game, as a Markov game of one state.
func readStageGame(n spec.Node) markov.Spec {
	n = n.ExpandShorthand("file")
	n.AllowKeys(spec.AppendKeyNames(nil, finitefamily.Descriptor.Keys)...)
	if metrics := n.Get("metrics"); metrics.IsSet() {
		metrics.Failf("give these as game.metrics")
	}
	if n.HasFailed() {
		return markov.Spec{}
	}
	table, isRead := finitefamily.Descriptor.Read(n).(*finite.Table)
	if !isRead {
		n.Failf("a repeated game has one table for all the replicates; set payoffs.every to once")
	}
	if !isRead || !n.RecordError(markov.CheckSize(1, float64(len(table.Payoffs[0])), float64(len(table.Players)+1))) {
		return markov.Spec{}
	}
	outcomes, repeat := make([]markov.Outcome, len(table.Payoffs[0])), []markov.Transition{{Probability: 1}}
	for profile := range outcomes {
		outcomes[profile].Transitions = repeat
		for _, payoffs := range table.Payoffs {
			outcomes[profile].Rewards = append(outcomes[profile].Rewards, payoffs[profile])
		}
	}
	return markov.Spec{Players: table.Players, States: []markov.State{{Name: markov.SingleStateName, Choices: table.Actions, Outcomes: outcomes}}}
}
