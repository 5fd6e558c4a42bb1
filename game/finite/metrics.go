package finite

import "example.com/settle.git/game"

// ListOutcomeMetrics implements [game.OutcomeMetricSource].
func (t *Table) ListOutcomeMetrics() []game.OutcomeMetric { return t.Metrics }

// NewMetricEvaluator implements [game.OutcomeMetricSource], for independent mixed strategies.
func (t *Table) NewMetricEvaluator() func(profile [][]float64) []float64 {
	return func(profile [][]float64) []float64 {
		means := make([]float64, len(t.Metrics))
		for i, metric := range t.Metrics {
			means[i] = computeExpectation(metric.Values, profile)
		}
		return means
	}
}

// computeExpectation returns the mean of values, by profile of choices, under the given strategies.
func computeExpectation(values []float64, strategies [][]float64) (mean float64) {
	if len(strategies) == 0 {
		return values[0]
	}
	stride := len(values) / len(strategies[0])
	for choice, probability := range strategies[0] {
		if probability != 0 {
			mean += float64(probability * computeExpectation(values[choice*stride:][:stride], strategies[1:]))
		}
	}
	return mean
}
