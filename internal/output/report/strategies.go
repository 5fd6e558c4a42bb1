package report

import (
	"fmt"
	"slices"

	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/solve"
)

// isMixedStrategyProfile reports whether e consists only of a mixed strategy for each player.
func isMixedStrategyProfile(groups []results.Group, e solve.Equilibrium) bool {
	isMixedStrategy := func(g results.Group) bool { return len(g.Actions) == 1 && g.Actions[0].Choices != nil }
	return e.Profile != nil && e.Metrics == nil && e.Values == nil && !slices.ContainsFunc(groups, func(g results.Group) bool { return !isMixedStrategy(g) })
}

// buildEquilibriaTable lists one or more mixed-strategy equilibria in a single table.
func (r layoutLimits) buildEquilibriaTable(s *results.Solution) textTable {
	if len(s.Equilibria) == 0 {
		t := r.buildStrategyTable(s.Players, s.Equilibrium)
		t.Title = getAnswerTitle(s.Status)
		return t
	}
	t := textTable{Title: "Equilibria", Columns: []string{"", "player", "plays", "payoff", "gap"}}
	for i, e := range s.Equilibria[:min(len(s.Equilibria), r.maxRows)] {
		number, gap := tableCell{fmt.Sprint(i + 1), true}, tableCell{text: formatWithAccuracyKind(e.Gap.Value, e.Gap.Kind)}
		for _, row := range r.buildStrategyTable(s.Players, e).Rows {
			t.Rows = append(t.Rows, slices.Concat([]tableCell{number}, row, []tableCell{gap}))
			number, gap = tableCell{}, tableCell{}
		}
	}
	t.Note = r.describeOmittedEquilibria(s)
	return t
}

func (r layoutLimits) describeOmittedEquilibria(s *results.Solution) string {
	if omitted := len(s.Equilibria) - r.maxRows; omitted > 0 {
		return "… and " + plot.FormatInteger(omitted) + " more equilibria, in the JSON summary"
	}
	return ""
}

// buildStrategyTable has a row for each player, or one for a family whose members have the same strategy.
func (r layoutLimits) buildStrategyTable(groups []results.Group, e solve.Equilibrium) textTable {
	t, first := textTable{Columns: []string{"player", "plays", "payoff"}}, 0
	for i, g := range groups {
		var strategies []string
		for ; len(strategies) < g.Count && first < len(e.Profile); first++ {
			var exact []string
			if first < len(e.Exact) {
				exact = e.Exact[first]
			}
			strategies = append(strategies, r.formatSupport(g.Actions[0].Choices, e.Profile[first], exact))
		}
		var payoff any
		if i < len(e.Payoffs) {
			payoff = e.Payoffs[i]
		}
		if distinct := slices.Compact(slices.Clone(strategies)); len(distinct) == 1 {
			t.addRow(formatGroupName(g), distinct[0], payoff)
			continue
		}
		for member, strategy := range strategies {
			t.addRow(fmt.Sprint(g.Name, " ", member+1), strategy, nil)
		}
		t.addRow(formatGroupName(g), "(mean)", payoff)
	}
	return t
}

// formatSupport lists the choices with positive probability, or only names the choice of a pure strategy.
func (r layoutLimits) formatSupport(choices []string, probabilities []float64, exact []string) string {
	var names, fractions []string
	var positive []float64
	for i, probability := range probabilities[:min(len(probabilities), len(choices))] {
		if probability > 0 {
			names, positive = append(names, choices[i]), append(positive, probability)
		}
		if probability > 0 && i < len(exact) {
			fractions = append(fractions, exact[i])
		}
	}
	if len(names) == 1 {
		return names[0]
	}
	formatted := formatProbabilities(positive, fractions)
	return r.formatMixedStrategy(names, positive, func(i int) string { return formatted[i] })
}

// formatProbabilities returns the fractions if all are known and short enough to read, or else decimals.
func formatProbabilities(probabilities []float64, fractions []string) []string {
	const maxFractionLength = 11
	if len(fractions) == len(probabilities) && !slices.ContainsFunc(fractions, func(f string) bool { return f == "" || len(f) > maxFractionLength }) {
		return fractions
	}
	decimals := make([]string, len(probabilities))
	for i, probability := range probabilities {
		decimals[i] = formatNumber(probability)
	}
	return decimals
}

// buildJointTable lists the most probable outcomes of a correlated equilibrium.
func (r layoutLimits) buildJointTable(title string, groups []results.Group, outcomes []solve.Outcome) textTable {
	t := textTable{Title: title}
	for _, g := range groups {
		for member := range min(g.Count, len(outcomes[0].Choices)) {
			t.Columns = append(t.Columns, formatMemberName(g, member))
		}
	}
	t.Columns = append(t.Columns, "probability")
	var probabilities []float64
	var fractions []string
	for _, outcome := range outcomes[:min(len(outcomes), r.maxRows)] {
		probabilities, fractions = append(probabilities, outcome.Probability), append(fractions, outcome.Exact)
	}
	for i, probability := range formatProbabilities(probabilities, fractions) {
		var row []tableCell
		for _, choice := range outcomes[i].Choices {
			row = append(row, tableCell{text: choice})
		}
		t.Rows = append(t.Rows, append(row, tableCell{probability, true}))
	}
	t.noteOmittedRows(len(outcomes)-len(t.Rows), "joint.csv and the JSON summary")
	return t
}
