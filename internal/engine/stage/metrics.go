package stage

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// learnerMetrics traces the metrics of each [learn.Reporter].
type learnerMetrics struct{ noOpStage }

// newLearnerMetricsStage never returns nil, since the learners have not started yet.
func newLearnerMetricsStage(state *State) Stage { return learnerMetrics{noOpStage{state}} }

// AddMetrics adds the first metric of each name.
func (s learnerMetrics) AddMetrics(m *Measurement) {
	var names []string
	for _, g := range s.GroupStates {
		if reporter := g.Capabilities.Reporter; reporter != nil {
			for _, metric := range reporter.Metrics() {
				if !slices.Contains(names, metric.Name) {
					names, m.Metrics = append(names, metric.Name), append(m.Metrics, metric)
				}
			}
		}
	}
}

// profileMetrics traces the metrics of a [game.ProfileMetricSource].
type profileMetrics struct {
	noOpStage
	source game.ProfileMetricSource
}

func newProfileMetricsStage(state *State) Stage {
	source := state.Capabilities.ProfileMetricSource
	if source == nil {
		return nil
	}
	return &profileMetrics{noOpStage{state}, source}
}

// AddMetrics adds those of the answer.
func (s *profileMetrics) AddMetrics(m *Measurement) {
	m.Metrics = append(m.Metrics, s.source.ProfileMetrics(m.Profile)...)
}

// roundMetrics traces running means of the metrics of a [game.RoundMetricSource].
type roundMetrics struct {
	noOpStage
	source game.RoundMetricSource
	names  []string
	means  []*tape.Var
}

func newRoundMetricsStage(state *State) Stage {
	source := state.Capabilities.RoundMetricSource
	if source == nil || state.IsBlackBox {
		return nil
	}
	return &roundMetrics{noOpStage: noOpStage{state}, source: source}
}

// AccumulateActions updates the means.
func (s *roundMetrics) AccumulateActions(q *Query) {
	const latePower = 9 // weights in effect the last tenth of any run
	for _, metric := range s.source.RoundMetrics(q.Actions) {
		s.names = append(s.names, game.MeanMetricPrefix+metric.Name, game.LateMetricPrefix+metric.Name)
		s.means = append(s.means, recordRunningMean(metric.Value, 0), recordRunningMean(metric.Value, latePower))
	}
}

// AddMetrics adds the means.
func (s *roundMetrics) AddMetrics(m *Measurement) {
	for i, name := range s.names {
		m.Metrics = append(m.Metrics, game.Metric{Name: name, Value: s.means[i].Get()})
	}
}

// recordRunningMean records a mean of v in which round n has a weight of about n^power.
func recordRunningMean(v *tape.Value, power float64) *tape.Var {
	b := v.Batch()
	mean := b.Var(1, b.Number(0))
	mean.Add(v.Sub(mean.Get()).Times(power + 1).Div(b.Round().Plus(power)))
	return mean
}
