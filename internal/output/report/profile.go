package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/solve"
)

// buildProfileTable has a row for each action of each player. A family that does not fit shows its first
// members, and the range of the rest.
func (r layoutLimits) buildProfileTable(title string, groups []results.Group, e solve.Equilibrium) textTable {
	const minActions, abridged = 4, "… the rest is in the JSON summary"
	t := textTable{Title: title, Columns: []string{"player", "action", "value"}}
	rowCount := 0
	for _, g := range groups {
		rowCount += g.Count * len(g.Actions)
	}
	first, maxCount := 0, 2*r.maxRows
	if r.compact {
		maxCount = r.maxRows
	}
	for _, g := range groups {
		members := e.Profile[first:][:min(max(g.Count, 0), len(e.Profile)-first)]
		shown := len(members)
		if rowCount > r.maxRows {
			shown = min(shown, max(r.maxRows/2/max(len(groups)*len(g.Actions), 1), 1))
		}
		for i, values := range members[:shown] {
			var exact []string
			if first+i < len(e.Exact) {
				exact = e.Exact[first+i]
			}
			actions := g.Actions[:min(len(g.Actions), max(maxCount/len(groups), minActions))]
			if r.addPlayerRows(&t, formatMemberName(g, i), actions, values, exact); len(actions) < len(g.Actions) {
				t.Note = abridged
			}
		}
		if shown < len(members) {
			addRangeRows(&t, g, members[shown:])
		}
		if first += len(members); len(t.Rows) > maxCount {
			t.Rows, t.Note = t.Rows[:maxCount], abridged
			break
		}
	}
	return t
}

func (r layoutLimits) addPlayerRows(t *textTable, name string, actions []results.Action, values []float64, exact []string) {
	from := 0
	for _, action := range actions {
		entries := clampSlice(values, from, action.Size)
		if len(action.Choices) == len(entries) {
			entries = r.roundProbabilities(entries)
		}
		formatEntry := func(i int) string {
			if from+i < len(exact) {
				return exact[from+i]
			}
			return formatNumber(entries[i])
		}
		if len(action.Choices) == len(entries) {
			t.addRow(name, action.Name, r.formatMixedStrategy(action.Choices, entries, formatEntry))
		} else {
			t.addRow(name, action.Name, r.formatVector(len(entries), formatEntry))
		}
		from += action.Size
	}
}

// roundProbabilities removes rounding error, or rounds to four decimals in a compact layout.
func (r layoutLimits) roundProbabilities(probabilities []float64) []float64 {
	rounded := slices.Clone(probabilities)
	for i, probability := range probabilities {
		if rounded[i] = zeroRoundingError(probability, 1); r.compact {
			rounded[i] = math.Round(probability*1e4) / 1e4
		}
	}
	return rounded
}

// clampSlice returns values[from:from+size], clamped to the bounds of values.
func clampSlice[T any](values []T, from, size int) []T {
	values = values[min(max(from, 0), len(values)):]
	return values[:min(max(size, 0), len(values))]
}

func (r layoutLimits) formatVector(size int, formatEntry func(int) string) string {
	words := make([]string, min(size, r.maxEntries))
	for i := range words {
		words[i] = formatEntry(i)
	}
	if len(words) < size {
		words = append(words, "… ("+plot.FormatInteger(size)+" in all)")
	}
	return strings.Join(words, ", ")
}

// formatMixedStrategy lists the choices with their probabilities. Beyond maxEntries, it lists only the
// most probable ones.
func (r layoutLimits) formatMixedStrategy(choices []string, probabilities []float64, formatEntry func(int) string) string {
	var listed []int
	for i, probability := range probabilities {
		if probability > 0 || len(probabilities) <= r.maxEntries {
			listed = append(listed, i)
		}
	}
	if len(listed) > r.maxEntries {
		slices.SortStableFunc(listed, func(i, j int) int { return cmp.Compare(probabilities[j], probabilities[i]) })
	}
	return r.formatVector(len(listed), func(i int) string { return choices[listed[i]] + ": " + formatEntry(listed[i]) })
}

func addRangeRows(t *textTable, g results.Group, rest [][]float64) {
	from := 0
	for _, action := range g.Actions {
		low, high := math.Inf(1), math.Inf(-1)
		for _, values := range rest {
			for _, x := range clampSlice(values, from, action.Size) {
				low, high = min(low, x), max(high, x)
			}
		}
		t.addRow("… "+plot.FormatInteger(len(rest))+" more", action.Name, "from "+formatNumber(low)+" to "+formatNumber(high))
		from += action.Size
	}
}
