package formula

import (
	"cmp"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/interim"
)

// The tables of [Bayesian.BuildStrategyTables].
const (
	// StrategyTable has a row for each player and type, with the private values and the mean of each action.
	StrategyTable = "strategies"
	// ResponseCurveTable has each action as a function of each private value, for figures.
	ResponseCurveTable = "response_curves"
)

// BuildStrategyTables describes a profile, which has a vector for each player. A cell is empty if the player has no
// private value or action of that name.
func (g *Bayesian) BuildStrategyTables(profile [][]float64) []game.Table {
	const maxCurvePlayers = 4 // of a group, whose curves one panel can show
	strategies := game.Table{Name: StrategyTable, Columns: []string{"player"}}
	curves := game.Table{Name: ResponseCurveTable, Columns: []string{"group", "player", "private", "action", "value", "mean", "low", "high"}}
	var names []string
	for _, list := range []func(int) []namedVariable{g.listPrivateValues, g.listActions} {
		for i := range g.groups {
			for _, v := range list(i) {
				if !slices.Contains(names, v.name) {
					names = append(names, v.name)
				}
			}
		}
	}
	strategies.Columns = append(strategies.Columns, names...)
	for i, group := range g.groups {
		privateValues, actions := g.listPrivateValues(i), g.listActions(i)
		for player, strategy := range profile[:group.Players] {
			for typeIndex := range group.Types {
				row := append([]any{group.PlayerName(player)}, slices.Repeat([]any{""}, len(names))...)
				index := interim.Index{interim.PlayerAxis: player, interim.TypeAxis: typeIndex}
				for _, v := range privateValues {
					row[1+slices.Index(names, v.name)] = v.Values.At(index)
				}
				for _, a := range actions {
					row[1+slices.Index(names, a.name)] = computeMeanOutcome(appendOutcomes(nil, a, strategy, index, 1))
				}
				strategies.Rows = append(strategies.Rows, row)
			}
			if player < maxCurvePlayers {
				curves.Rows = append(curves.Rows, g.listCurveRows(i, player, strategy)...)
			}
		}
		profile = profile[group.Players:]
	}
	return []game.Table{strategies, curves}
}

// An actionOutcome is a value of an action, with a weight that is proportional to its probability.
type actionOutcome struct{ value, weight float64 }

// appendOutcomes appends an action's value in each choice of the player and type at index.
func appendOutcomes(dst []actionOutcome, a namedVariable, strategy []float64, index interim.Index, typeWeight float64) []actionOutcome {
	choiceCount := a.Values.Extents[interim.ChoiceAxis]
	dst = slices.Grow(dst, choiceCount)
	for choice, probability := range strategy[index[interim.TypeAxis]*choiceCount:][:choiceCount] {
		index[interim.ChoiceAxis] = choice
		dst = append(dst, actionOutcome{a.Values.At(index), typeWeight * probability})
	}
	return dst
}

func computeMeanOutcome(outcomes []actionOutcome) float64 {
	sum, totalWeight := 0.0, 0.0
	for _, o := range outcomes {
		sum, totalWeight = sum+float64(o.value*o.weight), totalWeight+o.weight
	}
	return sum / totalWeight
}

// findQuantile returns the least value at which the share of the weight reaches level. outcomes must be ascending.
func findQuantile(outcomes []actionOutcome, level float64) float64 {
	remaining := 0.0
	for _, o := range outcomes {
		remaining += float64(level * o.weight)
	}
	for _, o := range outcomes {
		if remaining -= o.weight; remaining <= 0 {
			return o.value
		}
	}
	return outcomes[len(outcomes)-1].value
}

// listCurveRows returns the mean and the 10% and 90% quantiles of each of a player's actions, given each point of each
// private value that can occur.
func (g *Bayesian) listCurveRows(groupIndex, player int, strategy []float64) (rows [][]any) {
	group, probabilities := g.groups[groupIndex], g.interim.Groups[groupIndex].TypeProbabilities.Row(interim.Index{interim.PlayerAxis: player})
	var outcomes []actionOutcome
	for _, v := range g.listPrivateValues(groupIndex) {
		values := v.Values.Row(interim.Index{interim.PlayerAxis: player})
		for _, a := range g.listActions(groupIndex) {
			for _, point := range slices.Compact(slices.Sorted(slices.Values(values))) {
				outcomes = outcomes[:0]
				for typeIndex, value := range values {
					if value == point && probabilities[typeIndex] > 0 {
						outcomes = appendOutcomes(outcomes, a, strategy, interim.Index{interim.PlayerAxis: player, interim.TypeAxis: typeIndex}, probabilities[typeIndex])
					}
				}
				if slices.SortFunc(outcomes, func(x, y actionOutcome) int { return cmp.Compare(x.value, y.value) }); len(outcomes) > 0 {
					rows = append(rows, []any{group.Name, group.PlayerName(player), v.name, a.name, point, computeMeanOutcome(outcomes), findQuantile(outcomes, 0.1), findQuantile(outcomes, 0.9)})
				}
			}
		}
	}
	return rows
}
