package settle

import (
	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/quantile"
	"example.com/settle.git/rundata"
)

// Result is where the learners ended up.
type Result struct {
	// Status is the most common one among the replicates that did not converge, if there are any.
	Status certify.Status
	Reason string // one plain sentence
	// Advice gives the likely cause of a run that did not settle, and what would do better.
	Advice string
	// ProgramError is the failure of the user's program that interrupted the run, or nil.
	ProgramError error
	// Reached says which kinds of equilibrium the play of a finite game reached. It is nil for others.
	Reached *rundata.EquilibriumSummary
	Rounds  int // the maximum over the replicates
	Seconds float64
	Reused  int // the replicates that came from the archive
	// ReusedFrom lists the builds, other than [rundata.CurrentBuild], that played those replicates.
	ReusedFrom []rundata.Build

	// Profile is the first replicate's answer, with a vector for each player. It is nil if one of the
	// tables is the answer. ProfileIs is "last" or "average". Gap, Path and Tables belong to it.
	Profile   [][]float64
	ProfileIs string
	Gap       certify.Gap
	Prices    []float64 // of the shared constraints
	Path      rundata.Path
	Tables    []game.Table

	// PayoffStats has an entry for each group, averaged over the replicates.
	PayoffStats []rundata.PayoffStats
	// Metrics names the values of each trace. The first is "gap", or [game.Movement] where there can be none.
	Metrics []string
	// Replicates leaves out those that an interrupted run did not start.
	Replicates []rundata.Replicate
	// Clusters lists the points at which the replicates ended, the most frequent first, if there are several distinct
	// ones. ClusterStatement is a sentence on them.
	Clusters         []rundata.Cluster
	ClusterStatement string
	// Iterates is nil unless the experiment requests them.
	Iterates *rundata.Iterates
}

// Final returns the spread of a metric's last value, and whether the result has that metric.
func (r *Result) Final(metric string) (Spread, bool) {
	values, ok := rundata.CollectFinalValues(r.Replicates, r.Metrics, metric)
	if !ok {
		return Spread{}, false
	}
	return ComputeSpread(values), true
}

// Spread describes a number over the replicates. Low and High are the 10% and 90% quantiles.
type Spread struct {
	Mean   float64 `json:"mean"`
	Median float64 `json:"median"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// ComputeSpread returns the spread of values, which it reorders. It is NaN if one of them is.
func ComputeSpread(values []float64) Spread {
	s := Spread{Mean: stat.Mean(values, nil)}
	s.Low, s.Median, s.High = quantile.Select(values)
	return s
}
