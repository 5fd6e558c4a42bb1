package metric

import (
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
)

// The names of the metrics that package results derives from a run.
const (
	// Rate is the slope of the gap against the round, on logarithmic scales.
	Rate = "rate"
	// RoundsToGap is infinite in a replicate that did not reach the experiment's target gap.
	RoundsToGap = "rounds_to_gap"
	// ReachedGap is 1 in a replicate that reached the target gap, and otherwise 0.
	ReachedGap = "reached_gap"
	// LogGap is the base-10 logarithm of the gap, so that a difference is a ratio of gaps.
	LogGap = "log10_gap"
	// Efficiency is the ratio of welfare to the social optimum.
	Efficiency = "efficiency"

	// PayoffPrefix, RegretPrefix and SwapRegretPrefix precede the name of a group of players.
	PayoffPrefix     = "payoff:"
	RegretPrefix     = "regret:"
	SwapRegretPrefix = "swap_regret:"
)

const otherGapsFigure = "other_gaps"

// General defines the metrics that belong to no family.
var General = Definitions{
	{Name: game.GapMetric, LowerIsBetter: true},
	{Name: game.NashGapMetric, Role: Secondary, Description: "The Nash gap is the maximum that one player gains by deviating. It is positive at a logit equilibrium."},
	{Name: game.LastGapMetric, Role: Diagnostic, Figure: otherGapsFigure, AxisLabel: game.GapMetric},
	{Name: game.AverageGapMetric, Role: Diagnostic, Figure: otherGapsFigure, AxisLabel: game.GapMetric},
	{Name: game.CCEGapMetric, Role: Diagnostic, Figure: otherGapsFigure, AxisLabel: game.GapMetric},
	{Name: game.CEGapMetric, Role: Diagnostic, Figure: otherGapsFigure, AxisLabel: game.GapMetric},
	{Name: game.JointWelfareMetric, Role: Diagnostic, Figure: game.WelfareMetric},
	{Name: game.DistanceMetric, Role: Secondary},
	{Name: game.TrackingErrorMetric, Description: "The tracking error is the distance from the equilibrium of the current round."},
	{Name: game.DynamicRegretMetric, Description: "Dynamic regret is the mean gain from a best response in each round so far, as an estimate."},
	{Name: game.EnergyMetric, Role: Diagnostic},
	{Name: game.ContextualCCEGapMetric, Role: Diagnostic},
	{Name: game.ConstrainedCCEGapMetric, Role: Diagnostic},
	{Name: learn.InformationGainMetric, Role: Diagnostic},
	{Name: Rate, Description: "The rate is the slope of the gap against the round, on log scales."},
	{Name: RoundsToGap, LowerIsBetter: true},
}

// GapMeasures describes the measures of a gap that belong to no family, by name.
var GapMeasures = map[string]string{
	"nash":            "the maximum that one player gains by deviating",
	game.LogitMeasure: "the maximum that one player gains, entropy included, by its logit response",
	"ce":              "the maximum that one player gains by departing from its recommendations",
	"cce":             "the maximum that one player gains by a fixed action",

	"contextual-cce":  "the maximum that one player would have gained by a fixed choice for each context",
	"constrained-cce": "the maximum that one player would have gained by feasible choices, or its mean violation if that is more",
}
