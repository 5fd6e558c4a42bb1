package market

import (
	"fmt"
	"slices"
	"strings"

	"example.com/settle.git/internal/input/source"
)

// RejectMisspeltBuses refuses a bus that looks like a typing error in the table of lines: a dead end with no plant and
// no demand, whose name is nearly another's. Such a bus carries no flow, so its line would be lost.
func (g Grid) RejectMisspeltBuses() error {
	const maxSuggestionCount = 3
	for _, bus := range g.listDeadEndBuses() {
		name := g.Buses[bus]
		var suggestions []string
		for _, other := range g.Buses {
			if len(suggestions) < maxSuggestionCount && source.IsPossibleMisspelling(name, other) {
				suggestions = append(suggestions, source.QuoteTruncated(other))
			}
		}
		if suggestions != nil {
			return newInputError("lines", "bus %s is a dead end with no plant and no demand; did you mean %s? If not, leave its line out, since it carries nothing",
				source.QuoteTruncated(name), strings.Join(suggestions, " or "))
		}
	}
	return nil
}

// ListSimilarFirms returns a notice for each firm whose name is close to another's. A misspelt owner is one
// more competitor.
func (g Grid) ListSimilarFirms() (notices []string) {
	var names []string
	plantCounts := map[string]int{}
	for _, p := range g.Plants {
		if plantCounts[p.Firm]++; plantCounts[p.Firm] == 1 {
			names = append(names, p.Firm)
		}
	}
	suspects := make([]int, len(names))
	for i := range suspects {
		suspects[i] = len(names) - 1 - i
	}
	slices.SortStableFunc(suspects, func(a, b int) int { return plantCounts[names[a]] - plantCounts[names[b]] })
	for _, pair := range source.FindMisspellings(names, suspects) {
		notices = append(notices, fmt.Sprintf("the firm %s is close to %s, and competes with it; if it is a misspelling, correct it",
			source.QuoteTruncated(names[pair[0]]), source.QuoteTruncated(names[pair[1]])))
	}
	return notices
}

// listDeadEndBuses returns the first few buses that have one neighbour, and nothing of their own.
func (g Grid) listDeadEndBuses() (buses []int) {
	const maxDeadEndCount = 64 // each is compared with every name
	neighbour, used := slices.Repeat([]int{-1}, len(g.Buses)), make([]bool, len(g.Buses))
	join := func(bus, other int) {
		used[bus], neighbour[bus] = used[bus] || neighbour[bus] >= 0 && neighbour[bus] != other, other
	}
	for _, l := range g.Lines {
		join(l.From, l.To)
		join(l.To, l.From)
	}
	for _, p := range g.Plants {
		used[p.Bus] = true
	}
	for bus := range used {
		if !used[bus] && len(buses) < maxDeadEndCount && !slices.ContainsFunc(g.Demand, func(loads []float64) bool { return loads[bus] != 0 }) {
			buses = append(buses, bus)
		}
	}
	return buses
}
