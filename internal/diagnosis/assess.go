// Package diagnosis says how a run ended: the status of each replicate and of the whole run, the reason
// for it, and advice on what would do better.
package diagnosis

import (
	"context"
	"math"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/rundata"
)

// Tracker holds one replicate's record while it is played.
type Tracker struct {
	*rundata.Replicate
	Lane    int
	History certify.GapHistory
	// AnswerGap is the gap of the run's answer, if this is the experiment's first replicate and it has ended.
	AnswerGap *certify.Gap
}

// LatestGap returns the gap that was measured last.
func (t *Tracker) LatestGap() float64 { return t.History[len(t.History)-1].Gap }

// Assessor decides the status of the replicates of one batch.
type Assessor struct {
	*setup.Setup
	Arena game.Arena
	// Profile is the answer, and Meter measures its gap during play.
	Profile game.Profile
	Meter   *certify.Meter
	// HasPrices says that the game has shared constraints, and HasPolicyGap that Meter measures the
	// policies over the whole run instead of Profile.
	HasPrices, HasPolicyGap bool

	// These are compiled when first needed.
	scale  *certify.ScaleMeter
	search *certify.Search
}

// AssessReplicates gives finished replicates their final gap and status. Their trend so far rests on the
// gap that was measured during play, which has no scale, is loose at a kink, and is 0 at any stationary
// point.
func (a *Assessor) AssessReplicates(ctx context.Context, round int, ended []*Tracker) error {
	test := certify.NewConvergenceTest()
	ended = slices.DeleteFunc(slices.Clone(ended), func(t *Tracker) bool { return t.Failure != "" })
	if _, hasOwnGap := a.Arena.(game.GapEvaluator); hasOwnGap || a.HasPolicyGap || a.Meter.LabelGap(0).Measure == game.LogitMeasure {
		for _, t := range ended {
			a.setStatus(t, a.isOwnGapNegligible(test, t))
		}
	} else if err := a.assessNashGaps(ctx, round, test, ended); err != nil {
		return err
	}
	noise := classifyNoise(a.Setup)
	for _, t := range ended {
		if t.Deviation == nil {
			t.Trend = t.History.DowngradeUnsupportedStatus(t.Trend, noise)
		}
		if t.Trend.Status == certify.Cycling && noise != certify.NoNoise && isProvedAttracting(a.Setup) {
			t.Trend.Status = certify.Stalled // the oscillation is the noise
		}
	}
	return nil
}

// setStatus makes a replicate converged if its final gap meets Until or, with no Until, is negligible.
func (a *Assessor) setStatus(t *Tracker, isNegligible bool) {
	trend := &t.Trend
	isConverged := isNegligible
	if a.Until > 0 {
		isConverged = t.Trace.Last()[0] <= a.Until && (a.Traits.ViolationWeight == 0 || t.LatestGap() <= a.Until)
		trend.IsNegligible = isNegligible && !isConverged
	}
	switch {
	case trend.Status == certify.Interrupted:
	case isConverged:
		trend.Status = certify.Converged
	case trend.Status == certify.Converged:
		trend.Status = certify.Stalled
	}
}

// isOwnGapNegligible applies the test in a game that measures its own gap.
func (a *Assessor) isOwnGapNegligible(test certify.ConvergenceTest, t *Tracker) bool {
	gap, label := t.LatestGap(), a.Meter.LabelGap(0)
	if a.Traits.Simulated || gap > 0 && label.Kind != game.Exact {
		gap = max(gap, t.Trend.LateGap) // one estimate may be low by sampling error
	}
	if label.Measure == game.Movement || label.Measure == game.RelativeMeasure {
		return gap <= test.RelativeTolerance
	}
	payoff := 0.0
	for _, name := range []string{game.TotalCostMetric, game.WelfareMetric, game.RewardMetric} {
		if i := slices.Index(a.Meter.Names, name); i >= 0 {
			payoff = t.Trace.Last()[i]
		}
	}
	return gap <= test.ComputeTolerance(payoff, t.History.PeakGap())
}

// assessNashGaps applies the test to the tangent gains, and searches for best responses where those
// cannot decide.
func (a *Assessor) assessNashGaps(ctx context.Context, round int, test certify.ConvergenceTest, ended []*Tracker) error {
	if a.Traits.Finite { // the gap is exact, the regret is within range, and an evaluation may be costly
		ended = slices.DeleteFunc(slices.Clone(ended), func(t *Tracker) bool { return !a.mayHaveNegligibleGap(test, t) })
	}
	if len(ended) == 0 {
		return nil
	}
	if a.scale == nil {
		a.scale = certify.NewScaleMeter(test, a.Groups, a.Arena, a.Profile, game.HasDiscontinuity(a.Game))
	}
	if err := a.scale.Measure(round); err != nil {
		return err
	}
	var unconverged, undecided []*Tracker
	for _, t := range ended {
		scale := a.scale.ComputeScale(t.Lane)
		isNegligible := a.isTangentGapNegligible(t, scale)
		switch {
		case !a.needsBestResponseSearch(t, scale, isNegligible):
			a.setStatus(t, isNegligible)
		case a.allowsBudgetedSearch(t, isNegligible):
			unconverged = append(unconverged, t)
		default:
			undecided = append(undecided, t)
		}
	}
	unrefuted, err := a.refuteWithinBudget(ctx, round, unconverged)
	if err != nil {
		return err
	}
	if err := a.searchBestResponses(ctx, round, append(undecided, unrefuted...)); err != nil || a.Traits.Finite {
		return err
	}
	return a.clampRegretsToPayoffRange(round, ended)
}

// mayHaveNegligibleGap reports whether the gap of a finite game could pass the test, and whether the status
// could depend on that.
func (a *Assessor) mayHaveNegligibleGap(test certify.ConvergenceTest, t *Tracker) bool {
	size := max(test.UnitSize, t.History.PeakGap())
	for _, e := range t.PayoffStats {
		size = max(size, math.Abs(e.Payoff))
	}
	const margin = 1000 // the payoff at the answer may exceed the mean payoff
	return t.Trend.Status != certify.Converged && t.LatestGap() <= margin*test.RelativeTolerance*size
}

// isTangentGapNegligible applies the test to the gap that was measured during play.
func (a *Assessor) isTangentGapNegligible(t *Tracker, scale certify.Scale) bool {
	// The scale meter's own gains have no prices, and only one sample.
	sampler, isRandom := a.Arena.(game.ExpectationSampler)
	isComparable := !a.HasPrices && (!isRandom || sampler.SampleCount() == 1)
	return t.LatestGap() <= scale.MaxTolerance && (scale.IsWithinTolerance || !isComparable)
}
