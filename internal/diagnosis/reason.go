package diagnosis

import (
	"fmt"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/base/numeral"
	"example.com/settle.git/rundata"
)

// detectLaggingAverage reports whether only its early rounds keep the average play from converging:
// its gap does not fall yet, and that of the last play, which it returns, was far lower through the last
// half of the run.
func detectLaggingAverage(metrics []string, p rundata.Replicate) (lastGap float64, isLagging bool) {
	// A gap above minStallRatio of its early value is not falling, and one maxGapRatio times smaller is far lower.
	const minStallRatio, maxGapRatio = 0.7, 10
	i, t := slices.Index(metrics, game.LastGapMetric), p.Trend
	if i < 0 || slices.Contains(metrics, game.NashGapMetric) || p.Failure != "" || t.Basis == certify.BasisStability || t.Status == certify.Converged || t.Status == certify.Interrupted || t.LateGap < minStallRatio*t.EarlyGap {
		return 0, false
	}
	half, _ := slices.BinarySearch(p.Trace.Rounds, p.Rounds/2)
	return p.Trace.Last()[i], slices.Max(p.Trace.Column(i)[half:]) < t.LateGap/maxGapRatio
}

// formatReason says in one sentence how a replicate ended.
func (r *Run) formatReason(replicate rundata.Replicate) string {
	if !r.hasGap() {
		return describeMovement(replicate)
	}
	t, gap, round := replicate.Trend, replicate.Trace.Last()[0], replicate.Rounds
	if replicate.Deviation != nil {
		return fmt.Sprintf("by round %d play had come to rest at a stationary point that is no equilibrium: %s", round, replicate.Deviation)
	}
	if replicate.Failure != "" {
		return fmt.Sprintf("play stopped in round %d, because %s", round, replicate.Failure)
	}
	if t.Basis == certify.BasisStability {
		return fmt.Sprintf("by round %d no greedy action had changed for %d rounds, and the gap was %s", round, r.StableRounds, numeral.FormatApproximate(gap))
	}
	if lastGap, isLagging := detectLaggingAverage(r.MetricNames, replicate); isLagging {
		return fmt.Sprintf("by round %d the last play had a gap of only %s, and the average play, with %s, had yet to follow it", round, numeral.FormatApproximate(lastGap), numeral.FormatApproximate(gap))
	}
	if slices.Contains(r.MetricNames, game.NashGapMetric) {
		return "measured from the logit equilibrium of the constant temperature, " + r.describeTrend(replicate)
	}
	if r.Traits.Simulated && t.Status == certify.Converged {
		return r.describeTrend(replicate) + ", by a local search, which may miss a better policy"
	}
	if r.Traits.ViolationWeight > 0 && t.LastGap != gap && t.Status != certify.Converged {
		return "with the violation of a constraint counted as a gap, " + r.describeTrend(replicate)
	}
	if t.LastGap != gap && t.Basis == certify.BasisGap && t.Status != certify.Converged && t.Status != certify.Interrupted {
		return fmt.Sprintf("the gap ended at %s, by a search for best responses; judged by the gradients, %s", numeral.FormatApproximate(gap), r.describeTrend(replicate))
	}
	return r.describeTrend(replicate)
}

// describeTrend describes the gap that was measured during play. A search may have replaced its last value.
func (r *Run) describeTrend(replicate rundata.Replicate) string {
	t, gap, round := replicate.Trend, replicate.Trace.Last()[0], replicate.Rounds
	early, late := numeral.FormatApproximate(t.EarlyGap), numeral.FormatApproximate(t.LateGap)
	if t.Basis != certify.BasisGap && t.Status != certify.Converged && t.Status != certify.Interrupted {
		return describeGapWithoutTrend(t, numeral.FormatApproximate(gap), round)
	}
	switch t.Status {
	case certify.Converged:
		if r.Until > 0 && t.LastGap > r.Until {
			return fmt.Sprintf("the gap was %s in round %d, which is below %g", numeral.FormatApproximate(gap), round, r.Until)
		} else if r.Until > 0 {
			return fmt.Sprintf("the gap fell below %g in round %d", r.Until, round)
		}
		return fmt.Sprintf("the gap was down to %s by round %d", numeral.FormatApproximate(gap), round)
	case certify.Improving:
		if t.LastGap >= t.EarlyGap || t.LastGap > 2*t.LateGap { // the last gap is not typical
			return fmt.Sprintf("the gap was falling unevenly, from about %s in round %d to about %s, and was %s in round %d", early, t.EarlyRound, late, numeral.FormatApproximate(t.LastGap), round)
		}
		return fmt.Sprintf("the gap was still falling, from about %s in round %d to %s by round %d", early, t.EarlyRound, numeral.FormatApproximate(t.LastGap), round)
	case certify.Cycling:
		return fmt.Sprintf("play kept going round without settling, with a gap near %s that was %s in round %d", late, numeral.FormatApproximate(t.LastGap), round)
	case certify.Diverged:
		return fmt.Sprintf("the gap grew from %s in round %d to %s in round %d", early, t.EarlyRound, numeral.FormatApproximate(t.LastGap), round)
	case certify.Interrupted:
		return fmt.Sprintf("the run was stopped in round %d, with a gap of %s", round, numeral.FormatApproximate(gap))
	}
	text := fmt.Sprintf("the gap stopped falling, and stayed near %s from round %d to round %d", late, t.EarlyRound, round)
	if last := numeral.FormatApproximate(t.LastGap); last != late {
		text += ", when it was " + last
	}
	return text
}

// describeGapWithoutTrend describes a replicate whose status does not rest on a trend in its gap.
func describeGapWithoutTrend(t certify.Trend, gap string, round int) string {
	switch {
	case t.Basis == certify.BasisInconclusive:
		return fmt.Sprintf("the gap was %s in round %d, and the run is too short or too noisy to show whether it has stopped falling", gap, round)
	case t.Status == certify.Improving:
		return fmt.Sprintf("the actions were still closing in, with a gap of %s in round %d", gap, round)
	}
	return fmt.Sprintf("the actions had stopped closing in, with a gap of %s in round %d", gap, round)
}

func describeMovement(replicate rundata.Replicate) string {
	t, round := replicate.Trend, replicate.Rounds
	moved := fmt.Sprintf("the strategies moved by about %.2g%% of their range in the last half of the %d rounds", 100*t.LateGap, round)
	switch t.Status {
	case certify.Converged:
		return fmt.Sprintf("play had come to rest by round %d", round)
	case certify.Improving:
		return "play was slowing down: " + moved
	case certify.Interrupted:
		return fmt.Sprintf("the run was stopped in round %d", round)
	}
	return "play did not settle: " + moved
}
