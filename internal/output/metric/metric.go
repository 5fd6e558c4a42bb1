// Package metric defines how results and reports treat each metric. The general definitions are in
// [General], and a family's own are in its descriptor.
package metric

import (
	"cmp"
	"slices"
	"strings"

	"example.com/settle.git/game"
)

// Definition describes one metric. A metric without a definition gets the defaults of [Definitions.Get].
type Definition struct {
	// Name is the column in users' files. The label is Name with spaces for underscores.
	Name string
	// Description is a sentence for the caption of each figure of the metric, if the label needs one.
	Description string
	Role        Role
	// LowerIsBetter makes a study compare its learners by this metric. It applies only in [General].
	LowerIsBetter bool
	// IsPayoffSum means that the terms may cancel, so that a value within their rounding error prints as 0.
	IsPayoffSum bool
	// IsFinalOnly means that only the last value has a meaning, so that a run draws no figure of it by round.
	IsFinalOnly bool
	// Figure is the name of the metric's default figure, which metrics with the same Figure share.
	// AxisLabel labels a shared figure. Each defaults to the metric's quantity.
	Figure, AxisLabel string
	// BaselineOf names the metric for which this one is a reference value. Tables show it in that metric's
	// row, in a column titled BaselineLabel.
	BaselineOf, BaselineLabel string
	// Supersedes names a metric that becomes [Diagnostic] in a run that has this one.
	Supersedes string
}

// Role decides where a report shows a metric.
type Role int

// The roles, from the most prominent.
const (
	Headline   Role = iota // an outcome of the game, by which a study compares its cells
	Secondary              // listed in every summary, but not compared
	Diagnostic             // the progress of learning; the terminal omits it
)

// Definitions is a list of metrics with distinct names.
type Definitions []Definition

// Get returns the definition of a metric with its defaults set. Naming conventions give the rest: the
// suffixes _regret and _estimate make a metric [Secondary], and the suffix welfare makes it a payoff sum.
func (all Definitions) Get(name string) Definition {
	d := Definition{Name: name}
	if i := slices.IndexFunc(all, func(d Definition) bool { return d.Name == name }); i >= 0 {
		d = all[i]
	} else if strings.HasSuffix(name, "_regret") || strings.HasSuffix(name, "_estimate") {
		d.Role = Secondary
	}
	d.IsPayoffSum = d.IsPayoffSum || strings.HasSuffix(name, game.WelfareMetric)
	d.Figure = cmp.Or(d.Figure, trimAveragePrefix(name))
	d.AxisLabel = cmp.Or(d.AxisLabel, d.Figure)
	return d
}

// IsMinor reports whether a short summary of a run with the metrics runMetrics omits the metric name: a
// diagnostic, a baseline, a superseded metric, or an average of which the run has a more recent variant.
func (all Definitions) IsMinor(name string, runMetrics []string) bool {
	d, quantity := all.Get(name), trimAveragePrefix(name)
	supersedes := func(other Definition) bool {
		return other.Supersedes == name && slices.Contains(runMetrics, other.Name)
	}
	return d.Role == Diagnostic || d.BaselineOf != "" || slices.ContainsFunc(all, supersedes) ||
		name != quantity && slices.Contains(runMetrics, quantity) ||
		strings.HasPrefix(name, game.MeanMetricPrefix) && slices.Contains(runMetrics, game.LateMetricPrefix+quantity)
}

func trimAveragePrefix(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, game.MeanMetricPrefix), game.LateMetricPrefix)
}
