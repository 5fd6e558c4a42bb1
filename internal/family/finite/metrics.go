package finite

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/game/markov"
	formulafamily "example.com/settle.git/internal/family/formula"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/spec"
)

// MetricsKey is game.metrics, in a game of finitely many outcomes.
var MetricsKey = spec.Key{
	Name: "metrics", Description: "Named formulas of an outcome, whose means under the answer are reported.",
	Schema: `{type: object, additionalProperties: {$ref: "#/$defs/number"}}`,
}

// builtInMetrics lists the names that finite and Markov games use, beside those that no game's metric may have.
var builtInMetrics = []string{
	game.WelfareMetric, formula.WelfareMetric, game.LastGapMetric, game.AverageGapMetric, game.CCEGapMetric, game.CEGapMetric, game.JointWelfareMetric,
	game.TransitionsMetric, markov.PathGapMetric, markov.CycleLengthMetric, markov.DeterrenceMetric, markov.ProfitGainMetric,
}

// ReadOutcomeMetrics reads game.metrics, for a game of outcomeCount outcomes. tabulate evaluates a formula in each of them.
func ReadOutcomeMetrics(section spec.Node, outcomeCount int, tabulate func(text formula.Text, description string) ([]float64, error)) (metrics []game.OutcomeMetric) {
	names, _ := section.Get("metrics").Entries()
	for _, name := range names {
		if slices.Contains(builtInMetrics, name.Text()) {
			name.Failf("Settle reports a metric of this name; choose another")
		}
	}
	formulas := formulafamily.ReadNamedMetrics(section.Get("metrics"))
	if limit := finite.MaxPayoffs / outcomeCount; len(formulas) > limit {
		section.Get("metrics").Failf("there are %d, and the limit for this game is %d", len(formulas), limit)
	}
	for i := 0; i < len(formulas) && !section.HasFailed(); i++ {
		name := formulas[i].Name.Source
		values, err := tabulate(formulas[i].Formula, "the metric "+source.QuoteTruncated(name))
		section.RecordError(err)
		metrics = append(metrics, game.OutcomeMetric{Name: name, Values: values})
	}
	return metrics
}

// Stage is a payoff table, or one state of a Markov game. Its outcomes are ordered with the first player's choice varying slowest.
type Stage struct {
	Name    string     // empty in a finite game
	Choices [][]string // by player
	// GetPayoff returns a player's payoff in one of the stage's outcomes.
	GetPayoff func(player, outcome int) float64
}

func (s *Stage) countOutcomes() int {
	count := 1
	for _, choices := range s.Choices {
		count *= len(choices)
	}
	return count
}

// An outcome is a row of the table that metrics are evaluated on.
type outcome struct {
	*Stage
	index   int
	choices []int // by player
}

func iterateOutcomes(stages []Stage) iter.Seq[outcome] {
	return func(yield func(outcome) bool) {
		for i := range stages {
			o := outcome{Stage: &stages[i], choices: make([]int, len(stages[i].Choices))}
			for count := o.countOutcomes(); o.index < count; o.index++ {
				if !yield(o) {
					return
				}
				for player := range slices.Backward(o.choices) {
					if o.choices[player] = (o.choices[player] + 1) % len(o.Choices[player]); o.choices[player] > 0 {
						break
					}
				}
			}
		}
	}
}

// indicateChoice returns 1 if player takes the choice with the given label, and otherwise 0.
func (o outcome) indicateChoice(player int, label string) float64 {
	return indicate(o.Choices[player][o.choices[player]] == label)
}

// readChoiceNumber returns the number that labels the choice of player, or else its index.
func (o outcome) readChoiceNumber(player int) float64 {
	if x, err := strconv.ParseFloat(o.Choices[player][o.choices[player]], 64); err == nil {
		return x
	}
	return float64(o.choices[player])
}

func indicate(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// toIdentifier replaces each character of name that a formula cannot have in a name by an underscore.
func toIdentifier(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, name)
}

// NewOutcomeTable returns the table whose rows are the outcomes of stages. Its columns are PLAYER, payoff_PLAYER, PLAYER_CHOICE,
// state_STATE and CHOICE, and the first definition of a name counts.
func NewOutcomeTable(players []string, stages []Stage) (t formula.LazyTable) {
	definitions := map[string]func(outcome) float64{}
	define := func(name string, evaluate func(outcome) float64) {
		if name = toIdentifier(name); definitions[name] == nil {
			definitions[name], t.Names = evaluate, append(t.Names, name)
		}
	}
	for player, name := range players {
		define(name, func(o outcome) float64 { return o.readChoiceNumber(player) })
		define("payoff_"+name, func(o outcome) float64 { return o.GetPayoff(player, o.index) })
	}
	for _, stage := range stages {
		if t.RowCount += stage.countOutcomes(); stage.Name != "" {
			define("state_"+stage.Name, func(o outcome) float64 { return indicate(o.Name == stage.Name) })
		}
		for player, labels := range stage.Choices {
			for _, label := range labels {
				define(players[player]+"_"+label, func(o outcome) float64 { return o.indicateChoice(player, label) })
				define(label, func(o outcome) (count float64) {
					for player := range players {
						count += o.indicateChoice(player, label)
					}
					return count / float64(len(players))
				})
			}
		}
	}
	t.ComputeColumn = func(name string) []float64 {
		column, evaluate := make([]float64, 0, t.RowCount), definitions[name]
		for o := range iterateOutcomes(stages) {
			column = append(column, evaluate(o))
		}
		return column
	}
	return t
}

// readTableMetrics reads game.metrics for a payoff table.
func readTableMetrics(section spec.Node, t *finite.Table) []game.OutcomeMetric {
	if !section.Get("metrics").IsSet() {
		return nil
	}
	stage := Stage{Choices: t.Actions, GetPayoff: func(player, profile int) float64 { return t.Payoffs[player][profile] }}
	return ReadOutcomeMetrics(section, len(t.Payoffs[0]), NewOutcomeTable(t.Players, []Stage{stage}).TabulateFormula)
}
