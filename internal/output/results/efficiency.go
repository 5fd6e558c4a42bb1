package results

import (
	"slices"

	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/rundata"
	"example.com/settle.git/solve/social"
)

// SetEfficiency adds a run's efficiency, which may be nil, and the spread of its ratio.
func (r *Run) SetEfficiency(e *social.Efficiency) {
	r.Efficiency = e
	for _, m := range r.computeEfficiencySamples() {
		r.Metrics[m.name] = computeSpread(m.values)
	}
}

// computeEfficiencySamples returns each replicate's efficiency ratio, if all have the same optimum.
func (r *Run) computeEfficiencySamples() []metricSamples {
	e := r.Efficiency
	if e == nil || e.Ratio == nil || e.Metric == "" {
		return nil
	}
	k := slices.Index(r.MetricNames, e.Metric)
	return []metricSamples{r.collectSamples(metric.Efficiency, func(p *rundata.Replicate) float64 {
		return social.ComputeEfficiencyRatio(e.Scale*p.Trace.Last()[k], *e.Optimum)
	})}
}
