package stage

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// outcomeMetrics traces the metrics of a [game.OutcomeMetricSource].
type outcomeMetrics struct {
	noOpStage
	source game.OutcomeMetricSource
}

func newOutcomeMetricsStage(state *State) Stage {
	source := game.FindOutcomeMetricSource(state.Game)
	if source == nil {
		return nil
	}
	return &outcomeMetrics{noOpStage{state}, source}
}

// AddMetrics adds their means under the answer.
func (s *outcomeMetrics) AddMetrics(m *Measurement) {
	metrics, computeMeans := s.source.ListOutcomeMetrics(), s.source.NewMetricEvaluator()
	means := s.Batch.Apply(m.Profile, slices.Repeat([]tape.Shape{{Size: 1}}, len(metrics)), func(_ int, in, out []tape.Array) error {
		for lane := range s.Options.Replicates {
			for i, mean := range computeMeans(tape.CopyRows(in, lane)) {
				out[i].Data[lane] = mean
			}
		}
		return nil
	})
	for i, metric := range metrics {
		m.Metrics = append(m.Metrics, game.Metric{Name: metric.Name, Value: means[i]})
	}
}
