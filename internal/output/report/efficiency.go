package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/solve/social"
)

func describeEfficiency(e *social.Efficiency, scale float64) []fact {
	if e == nil {
		return nil
	}
	if e.Optimum == nil {
		return append([]fact{{"efficiency", "not computed: " + e.Method}}, describeEfficiencyBound(e.Bound)...)
	}
	scale = maxFiniteMagnitude(maxFiniteMagnitude(scale, e.Welfare), *e.Optimum)
	welfare, optimum, kind := zeroRoundingError(e.Welfare, scale), zeroRoundingError(*e.Optimum, scale), e.Kind
	what, best, sign := "welfare", "an optimum", 1.0
	if welfare < 0 && optimum <= 0 {
		what, best, sign = "a cost of", "a minimum cost", -1
	}
	if kind == game.UpperBound && sign < 0 {
		kind = "lower-bound"
	}
	text := fmt.Sprintf("%s %s, against %s of %s: %s", what, formatNumber(sign*welfare), best, formatWithAccuracyKind(sign*optimum, kind), e.Method)
	if e.Ratio != nil {
		text = fmt.Sprintf("%.4g: %s", *e.Ratio, text)
	}
	return append([]fact{{"efficiency", text}}, describeEfficiencyBound(e.Bound)...)
}

func describeEfficiencyBound(b *social.Bound) []fact {
	if b == nil {
		return nil
	}
	return []fact{{"guarantee", fmt.Sprintf("an efficiency of %.4g (%s) with no regret, %s", b.Ratio, b.Kind, b.Reason)}}
}

func describeDesign(d *results.Design) []fact {
	if d == nil {
		return nil
	}
	var settings []string
	for _, key := range slices.Sorted(maps.Keys(d.Settings)) {
		settings = append(settings, fmt.Sprint(key, "=", d.Settings[key]))
	}
	text := fmt.Sprintf("%s %s: %s, from %s as written", d.Goal, d.Objective, formatNumber(float64(d.Value)), formatNumber(float64(d.Before)))
	if d.Confirmed != nil {
		text += "; " + formatNumber(float64(d.Confirmed.Mean)) + " on fresh random numbers"
	}
	return []fact{{"design", strings.Join(settings, ", ") + ", the best of " + plot.FormatCount(d.Trials, "trial") + " in " + formatDuration(d.Seconds)}, {"objective", text}}
}
