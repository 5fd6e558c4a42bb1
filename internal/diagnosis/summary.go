package diagnosis

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/internal/numeric/quantile"
	"example.com/settle.git/rundata"
)

// Run is a run that has ended.
type Run struct {
	*setup.Setup
	// MetricNames names the columns of each replicate's trace.
	MetricNames []string
	// Replicates lists those that started, of which there is at least one.
	Replicates []rundata.Replicate
	// Equilibrium has only its Tolerance, or is nil.
	Equilibrium *rundata.EquilibriumSummary
	// FirstAdvisor and LastAdvisor hold advice that several families share, and may be nil. FirstAdvisor is
	// asked about every run, before any other advice. LastAdvisor is asked when a run did not converge and neither
	// its settings, its game nor its learners explain that.
	FirstAdvisor, LastAdvisor game.Advisor
}

// Summary describes a whole run. Package settle documents its fields.
type Summary struct {
	Status         certify.Status
	Reason, Advice string
	Rounds         int
	PayoffStats    []rundata.PayoffStats
}

// Summarize returns the summary of r. It also completes r.Equilibrium, and corrects the status of each
// replicate whose average play only lags behind its last.
func (r *Run) Summarize() Summary {
	for i, replicate := range r.Replicates {
		if _, isLagging := detectLaggingAverage(r.MetricNames, replicate); isLagging {
			r.Replicates[i].Trend.Status = certify.Improving
		}
	}
	typical, count := r.findTypicalReplicate()
	summary := Summary{Status: typical.Trend.Status, Reason: r.formatReason(typical)}
	summary.PayoffStats, summary.Rounds = r.averagePayoffStats()
	switch {
	case len(r.Replicates) < r.ReplicateCount:
		summary.Status = certify.Interrupted
		summary.Reason = fmt.Sprintf("the run was stopped with %d of its %d replicates started", len(r.Replicates), r.ReplicateCount)
	case r.ReplicateCount > 1:
		summary.Reason = fmt.Sprintf("%d of %d replicates ended so; in one of them, %s", count, r.ReplicateCount, summary.Reason)
	}
	if r.Equilibrium != nil {
		r.classifyEquilibrium(r.Equilibrium, summary.PayoffStats[0])
	}
	summary.Advice = r.selectAdvice(summary)
	return summary
}

// findTypicalReplicate returns a long replicate that has the run's status, and how many have that status.
func (r *Run) findTypicalReplicate() (typical rundata.Replicate, count int) {
	counts, typical := map[certify.Status]int{}, r.Replicates[0]
	for _, replicate := range r.Replicates {
		status := replicate.Trend.Status
		counts[status]++
		if hasStatusPrecedence(status, typical.Trend.Status, counts) || status == typical.Trend.Status && replicate.Rounds > typical.Rounds {
			typical = replicate
		}
	}
	return typical, counts[typical.Trend.Status]
}

// hasStatusPrecedence reports whether status describes a run better than other does. Interrupted comes first,
// Converged last, and the rest go by their counts.
func hasStatusPrecedence(status, other certify.Status, counts map[certify.Status]int) bool {
	switch {
	case status == certify.Interrupted || other == certify.Converged:
		return status != other
	case other == certify.Interrupted || status == certify.Converged:
		return false
	}
	return counts[status] > counts[other]
}

// averagePayoffStats returns each group's means over the replicates, and the rounds of the longest one.
func (r *Run) averagePayoffStats() (means []rundata.PayoffStats, maxRounds int) {
	means, count := make([]rundata.PayoffStats, len(r.Groups)), float64(len(r.Replicates))
	for _, replicate := range r.Replicates {
		for i, stats := range replicate.PayoffStats {
			mean := &means[i]
			if replicate.Rounds > maxRounds { // the longest replicate has the weakest kind
				mean.Name, mean.PayoffKind, mean.RegretKind = stats.Name, stats.PayoffKind, stats.RegretKind
			}
			mean.Payoff += stats.Payoff / count
			mean.Regret += stats.Regret / count
			if stats.SwapRegret != nil {
				mean.SwapRegret = cmp.Or(mean.SwapRegret, new(0.0))
				*mean.SwapRegret += *stats.SwapRegret / count
			}
		}
		maxRounds = max(maxRounds, replicate.Rounds)
	}
	return means, maxRounds
}

// hasGap is false if the run measured its movement instead.
func (r *Run) hasGap() bool { return slices.Index(r.MetricNames, game.Movement) != 0 }

// computeFinalMean returns the mean of a metric's last value, and whether the run has that metric.
func (r *Run) computeFinalMean(metric string) (float64, bool) {
	values, ok := rundata.CollectFinalValues(r.Replicates, r.MetricNames, metric)
	if !ok {
		return 0, false
	}
	return stat.Mean(values, nil), true
}

// computeFinalMedian returns the median of a metric's last value, or 0 if the run lacks that metric.
func (r *Run) computeFinalMedian(metric string) (median float64) {
	if values, ok := rundata.CollectFinalValues(r.Replicates, r.MetricNames, metric); ok {
		_, median, _ = quantile.Select(values)
	}
	return median
}
