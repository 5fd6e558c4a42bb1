package spec

import (
	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/solve"
)

// addOutcomeMetrics adds the means of the metrics of g, if it has any, to each equilibrium of solution.
func addOutcomeMetrics(g game.Game, solution *solve.Solution) {
	source := game.FindOutcomeMetricSource(g)
	if source == nil {
		return
	}
	metrics, computeMeans := source.ListOutcomeMetrics(), source.NewMetricEvaluator()
	addMeans := func(e *solve.Equilibrium) {
		means := make([]float64, len(metrics))
		for _, outcome := range e.Joint {
			floats.AddScaled(means, outcome.Probability, computeMeans(buildPureProfile(g.Groups(), outcome.Actions)))
		}
		if e.Joint == nil && e.Profile == nil {
			return
		} else if e.Joint == nil {
			means = computeMeans(e.Profile)
		}
		if e.Metrics == nil {
			e.Metrics = map[string]float64{}
		}
		for i, metric := range metrics {
			e.Metrics[metric.Name] = means[i]
		}
	}
	addMeans(&solution.Equilibrium)
	for i := range solution.Equilibria {
		addMeans(&solution.Equilibria[i])
	}
}

// buildPureProfile returns the profile in which the one player of each group takes the choice with the given index.
func buildPureProfile(groups []game.Group, choices []int) [][]float64 {
	profile := make([][]float64, len(groups))
	for player, choice := range choices {
		profile[player] = make([]float64, groups[player].ComponentCount())
		profile[player][choice] = 1
	}
	return profile
}
