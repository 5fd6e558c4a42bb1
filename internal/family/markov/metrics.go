package markov

import (
	"slices"
	"strings"

	"example.com/settle.git/game/formula"
	"example.com/settle.git/game/markov"
	finitefamily "example.com/settle.git/internal/family/finite"
	"example.com/settle.git/internal/input/spec"
)

// applyMetrics returns g with game.metrics. s is the spec of g, and model is nil unless it came from formulas.
func applyMetrics(section spec.Node, g *markov.Game, s markov.Spec, model *formula.MarkovModel) *markov.Game {
	if !section.Get("metrics").IsSet() {
		return g
	}
	return g.WithMetrics(finitefamily.ReadOutcomeMetrics(section, g.OutcomeCount(), func(text formula.Text, description string) ([]float64, error) {
		if model != nil {
			return model.TabulateFormula(text, description)
		}
		values, err := newOutcomeTable(s).TabulateFormula(text, description)
		if err != nil {
			return nil, err
		}
		return repeatForHistories(values, s, g.OutcomeCount()/max(s.Horizon, 1)), nil
	}))
}

// newOutcomeTable returns the outcomes of s, with a further column for each of its quantities as NAME and as c_NAME.
func newOutcomeTable(s markov.Spec) formula.LazyTable {
	stages := make([]finitefamily.Stage, len(s.States))
	for i, state := range s.States {
		getPayoff := func(player, outcome int) float64 { return state.Outcomes[outcome].Rewards[player] }
		stages[i] = finitefamily.Stage{Name: state.Name, Choices: state.Choices, GetPayoff: getPayoff}
	}
	t, quantities := finitefamily.NewOutcomeTable(s.Players, stages), map[string][]float64{}
	for _, quantity := range s.Quantities {
		name := strings.ReplaceAll(quantity.Name, " ", "_")
		quantities[name], quantities["c_"+name], t.Names = quantity.Values, quantity.Values, slices.Insert(t.Names, 0, name, "c_"+name)
	}
	computeColumn := t.ComputeColumn
	t.ComputeColumn = func(name string) []float64 {
		if values, isQuantity := quantities[name]; isQuantity {
			return values
		}
		return computeColumn(name)
	}
	return t
}
