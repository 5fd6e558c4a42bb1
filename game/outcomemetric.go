package game

// OutcomeMetric is a named number for each outcome of a finite or a Markov game, in the order of its payoffs.
type OutcomeMetric struct {
	Name   string
	Values []float64
}

// OutcomeMetricSource is a [Game] that reports the means of some [OutcomeMetric]s under a profile.
type OutcomeMetricSource interface {
	// ListOutcomeMetrics may return none. The caller must not modify them.
	ListOutcomeMetrics() []OutcomeMetric
	// NewMetricEvaluator returns a function that computes the mean of each. It is not safe for concurrent use.
	NewMetricEvaluator() func(profile [][]float64) []float64
}

// FindOutcomeMetricSource returns g as an [OutcomeMetricSource], or nil if it has no such metric.
func FindOutcomeMetricSource(g Game) OutcomeMetricSource {
	if source, ok := g.(OutcomeMetricSource); ok && len(source.ListOutcomeMetrics()) > 0 {
		return source
	}
	return nil
}
