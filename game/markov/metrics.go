package markov

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
)

// WithMetrics returns g with the given metrics, each of which has a value for each outcome of one step of a horizon.
func (g *Game) WithMetrics(metrics []game.OutcomeMetric) *Game {
	changed := *g
	changed.metrics = nil
	for _, metric := range metrics {
		changed.metrics = append(changed.metrics, game.OutcomeMetric{Name: metric.Name, Values: slices.Repeat(metric.Values, g.stageCount)})
	}
	return &changed
}

// ListOutcomeMetrics implements [game.OutcomeMetricSource].
func (g *Game) ListOutcomeMetrics() []game.OutcomeMetric { return g.metrics }

// NewMetricEvaluator implements [game.OutcomeMetricSource]. The mean is over the steps from the start distribution, weighted by
// the first player's discount. In continuing play it is over the long run instead.
func (g *Game) NewMetricEvaluator() func(profile [][]float64) []float64 {
	evaluator := g.NewEvaluator()
	return func(profile [][]float64) []float64 {
		var weights []float64
		if g.isContinuing {
			weights = g.buildProfileChain(profile).computeLongRun(g.start)
		} else {
			weights = evaluator.ComputeStartOccupancy(profile)
		}
		means := make([]float64, len(g.metrics))
		for state, weight := range weights {
			if weight == 0 {
				continue
			}
			g.forEachPlayedOutcome(profile, state, noDeviator, 0, func(outcome int, probability float64) {
				for i, metric := range g.metrics {
					means[i] += float64(weight * probability * metric.Values[outcome])
				}
			})
		}
		floats.Scale(1/floats.Sum(weights), means)
		return means
	}
}
