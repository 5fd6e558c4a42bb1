package results

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/internal/numeric/powerlaw"
	"example.com/settle.git/internal/output/metric"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/rundata"
	"example.com/settle.git/tape"
)

// Spread is a [settle.Spread] whose non-finite values are null in JSON.
type Spread struct {
	Mean   Number `json:"mean"`
	Median Number `json:"median"`
	Low    Number `json:"low"`
	High   Number `json:"high"`
	Interval
}

// Interval is a 95% confidence interval of a mean, by Student's t. One value gives none.
type Interval struct {
	CILow  *Number `json:"ci_low,omitzero"`
	CIHigh *Number `json:"ci_high,omitzero"`
}

// computeSpread returns the statistics of values, without reordering them.
func computeSpread(values []float64) Spread {
	s := settle.ComputeSpread(slices.Clone(values))
	return Spread{Number(s.Mean), Number(s.Median), Number(s.Low), Number(s.High), ComputeConfidenceInterval(values)}
}

// ComputeConfidenceInterval returns the confidence interval of the mean of values.
func ComputeConfidenceInterval(values []float64) Interval {
	if len(values) < 2 {
		return Interval{}
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	margin := getStudentQuantile(len(values)-1) * deviation / math.Sqrt(float64(len(values)))
	if !tape.IsFinite(margin) {
		return Interval{}
	}
	return Interval{new(Number(mean - margin)), new(Number(mean + margin))}
}

var studentQuantileCache sync.Map // by degrees of freedom; computing one costs as much as a small cell

func getStudentQuantile(degreesOfFreedom int) float64 {
	quantile, found := studentQuantileCache.Load(degreesOfFreedom)
	if !found {
		quantile = distuv.StudentsT{Sigma: 1, Nu: float64(degreesOfFreedom)}.Quantile(0.975)
		studentQuantileCache.Store(degreesOfFreedom, quantile)
	}
	return quantile.(float64)
}

// metricSamples holds one metric's value for each replicate.
type metricSamples struct {
	name   string
	values []float64
}

func (r *Run) collectSamples(name string, getValue func(*rundata.Replicate) float64) metricSamples {
	m := metricSamples{name, make([]float64, len(r.ReplicateResults))}
	for i := range r.ReplicateResults {
		m.values[i] = getValue(&r.ReplicateResults[i])
	}
	return m
}

// collectFinalSamples returns each metric's last value.
func (r *Run) collectFinalSamples() (samples []metricSamples) {
	for k, name := range r.MetricNames {
		samples = append(samples, r.collectSamples(name, func(p *rundata.Replicate) float64 { return p.Trace.Last()[k] }))
	}
	return append(samples, r.computeEfficiencySamples()...)
}

// collectPayoffSamples returns each group's payoff and regrets.
func (r *Run) collectPayoffSamples() (samples []metricSamples) {
	for g, player := range r.Players {
		samples = append(samples,
			r.collectSamples(metric.PayoffPrefix+player.Name, func(p *rundata.Replicate) float64 { return p.PayoffStats[g].Payoff }),
			r.collectSamples(metric.RegretPrefix+player.Name, func(p *rundata.Replicate) float64 { return p.PayoffStats[g].Regret }))
		if player.SwapRegret != nil {
			samples = append(samples, r.collectSamples(metric.SwapRegretPrefix+player.Name, func(p *rundata.Replicate) float64 { return *p.PayoffStats[g].SwapRegret }))
		}
	}
	return samples
}

// computeSpeedSamples returns the metrics of convergence speed.
func (r *Run) computeSpeedSamples() []metricSamples {
	samples := []metricSamples{r.collectSamples(metric.Rate, func(p *rundata.Replicate) float64 { return fitConvergenceRate(p.Trace) })}
	if r.Until == 0 {
		return samples
	}
	rounds := r.collectSamples(metric.RoundsToGap, func(p *rundata.Replicate) float64 {
		if p.Trend.Status != certify.Converged {
			return math.Inf(1)
		}
		return float64(p.Rounds)
	})
	return append(samples, rounds, r.collectSamples(metric.ReachedGap, func(p *rundata.Replicate) float64 {
		if p.Trend.Status != certify.Converged {
			return 0
		}
		return 1
	}))
}

// fitConvergenceRate returns the log-log slope of the gap, or NaN if the trace is too short.
func fitConvergenceRate(trace rundata.Trace) float64 {
	if line, ok := powerlaw.FitConvergence(plot.ToFloats(trace.Rounds), trace.Column(0)); ok {
		return line.Slope
	}
	return math.NaN()
}
