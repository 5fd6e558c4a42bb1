package diagnosis

import (
	"fmt"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/numeral"
	"example.com/settle.git/rundata"
	"example.com/settle.git/solve"
)

// classifyEquilibrium completes e, of which only Tolerance is set. stats belongs to the first group.
func (r *Run) classifyEquilibrium(e *rundata.EquilibriumSummary, stats rundata.PayoffStats) {
	last, average := r.computeFinalMedian(game.LastGapMetric), r.computeFinalMedian(game.AverageGapMetric)
	coarse, correlated := r.computeFinalMedian(game.CCEGapMetric), r.computeFinalMedian(game.CEGapMetric)
	e.LastIsNash, e.AverageIsNash = last <= e.Tolerance, average <= e.Tolerance
	e.CoarseKind, e.JointKind = stats.RegretKind, stats.PayoffKind

	nash := "neither the last nor the average play is a Nash equilibrium"
	switch {
	case e.LastIsNash && e.AverageIsNash:
		nash = "both the last and the average play are a Nash equilibrium"
	case e.LastIsNash:
		nash = "the last play is a Nash equilibrium and the average is not"
	case e.AverageIsNash:
		nash = "the average play is a Nash equilibrium and the last is not"
	}

	joint, coarseText := "a correlated equilibrium"+formatGap(correlated, e.JointKind), "a coarse correlated equilibrium"+formatGap(coarse, e.CoarseKind)
	switch {
	case coarse > e.Tolerance:
		joint = "not even " + coarseText
	case stats.SwapRegret == nil:
		e.Joint, joint = solve.CoarseCorrelated, coarseText+", and too large to be tested for more"
	case correlated > e.Tolerance:
		e.Joint, joint = solve.CoarseCorrelated, coarseText+" and not "+joint
	default:
		e.Joint = solve.Correlated
	}
	e.Statement = fmt.Sprintf("to within %s, %s (gaps %s in the last, %s in the average); the joint play is %s",
		numeral.FormatApproximate(e.Tolerance), nash, numeral.FormatApproximate(last), numeral.FormatApproximate(average), joint)
}

func formatGap(gap float64, kind game.Kind) string {
	if kind == game.Estimate {
		return " (estimated gap " + numeral.FormatApproximate(gap) + ")"
	}
	return " (gap " + numeral.FormatApproximate(gap) + ")"
}
