package diagnosis

import (
	"context"
	"math"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// looseBoundRatio is the factor by which two values for one gap must differ to contradict each other.
const looseBoundRatio = 10

func (a *Assessor) getBestResponseSearch() *certify.Search {
	if a.search == nil {
		a.search = certify.NewSearch(a.Groups, a.Arena, a.Profile)
	}
	return a.search
}

// UpdateGapsAcrossJumps replaces the gaps that Meter has just measured along tangents, which say nothing
// of a reward that jumps, by those of a brief search.
func (a *Assessor) UpdateGapsAcrossJumps(ctx context.Context, round int) error {
	if !game.HasDiscontinuity(a.Game) {
		return nil
	}
	return a.getBestResponseSearch().UpdateMeter(ctx, round, a.Meter)
}

// needsBestResponseSearch reports whether the tangent gains of a replicate are no bound, or too loose a one.
func (a *Assessor) needsBestResponseSearch(t *Tracker, scale certify.Scale, isNegligible bool) bool {
	switch {
	case a.hasCurvature(game.Unknown):
		return true
	case !a.hasCurvature(game.Concave) || t.Trend.Status == certify.Converged || t.Trend.Status == certify.Interrupted:
		return false
	case isNegligible:
		return false
	}
	return scale.HasWideRange || scale.IsNearTolerance && !a.HasPrices && a.Until == 0 ||
		t.Trend.Status == certify.Stalled && !a.IsNoisy() || a.hasKinks()
}

func (a *Assessor) hasCurvature(curvature game.Curvature) bool {
	return slices.ContainsFunc(a.Groups, func(g game.Group) bool { return g.Curvature == curvature })
}

// hasKinks reports whether the game has a proof system that cannot show the rewards to be smooth.
func (a *Assessor) hasKinks() bool {
	_, isProver := a.Game.(game.Prover)
	return isProver && !a.IsPropertyProved(game.Smooth)
}

// allowsBudgetedSearch reports whether a replicate that needs a search may begin with a brief one. The answer of the
// run, a stationary point and a reward that jumps always get the full search.
func (a *Assessor) allowsBudgetedSearch(t *Tracker, isNegligible bool) bool {
	return t.AnswerGap == nil && !isNegligible && t.Trend.Status != certify.Converged && a.hasCurvature(game.Unknown) && !game.HasDiscontinuity(a.Game)
}

// refuteWithinBudget runs a search that costs a fraction of the replicates' rounds. It completes those in which it finds
// a gain that rules out convergence, and returns the others.
func (a *Assessor) refuteWithinBudget(ctx context.Context, round int, replicates []*Tracker) (unrefuted []*Tracker, err error) {
	const roundsPerEvaluation = 8 // an evaluation takes about as long as a round
	if len(replicates) == 0 {
		return nil, nil
	}
	search := a.getBestResponseSearch()
	if err := search.RunOnReplicates(ctx, round, listLanes(replicates), round/roundsPerEvaluation); err != nil {
		return nil, err
	}
	for _, t := range replicates {
		result := search.Result(t.Lane)
		if result.Gain() > a.Until && result.Gap.Value <= looseBoundRatio*result.Gain() && !a.scale.AcceptsSearch(search, t.Lane, false) {
			a.applySearchResult(ctx, t, result, false)
		} else {
			unrefuted = append(unrefuted, t)
		}
	}
	return unrefuted, nil
}

func listLanes(replicates []*Tracker) []int {
	lanes := make([]int, len(replicates))
	for i, t := range replicates {
		lanes[i] = t.Lane
	}
	return lanes
}

// searchBestResponses replaces the final gap of some replicates by the gain from a best response.
func (a *Assessor) searchBestResponses(ctx context.Context, round int, replicates []*Tracker) error {
	if len(replicates) == 0 {
		return nil
	}
	search, scale := a.getBestResponseSearch(), a.scale
	if err := search.RunOnReplicates(ctx, round, listLanes(replicates), math.MaxInt); err != nil {
		return err
	}
	// All results are read before the scan, so that no replicate depends on the others of its batch.
	var unbounded []*Tracker
	for _, t := range replicates {
		result, isNegligible := search.Result(t.Lane), scale.AcceptsSearch(search, t.Lane, true)
		if !isNegligible && result.Gap.Value > looseBoundRatio*result.Gain() && !search.IsTangentOnly() {
			unbounded = append(unbounded, t)
		} else {
			a.applySearchResult(ctx, t, result, isNegligible)
		}
	}
	if len(unbounded) == 0 {
		return nil
	}
	if err := search.ScanConcaveRewards(); err != nil {
		return err
	}
	for _, t := range unbounded {
		result := search.Result(t.Lane)
		useBounds := result.Gap.Value <= looseBoundRatio*result.Gain() || scale.AcceptsSearch(search, t.Lane, true)
		if !useBounds && !math.IsNaN(result.Gap.Value) {
			result.Gap.Value, result.Gap.Kind = result.Gain(), game.Estimate
		}
		a.applySearchResult(ctx, t, result, scale.AcceptsSearch(search, t.Lane, useBounds))
	}
	return nil
}

// applySearchResult sets a replicate's final gap and status from a search.
func (a *Assessor) applySearchResult(ctx context.Context, t *Tracker, result certify.SearchResult, isNegligible bool) {
	a.scale.IncludeBestResponses(a.search, t.Lane)
	trend, tangentGap, gap := &t.Trend, t.LatestGap(), result.Gap.Value
	if ctx.Err() != nil { // the search may have been cut short
		trend.Status = certify.Interrupted
	}
	if !tape.IsFinite(gap) {
		a.setStatus(t, false)
		return
	}
	if ctx.Err() != nil || a.violatesSharedConstraint(t) { // which the search does not count
		gap = max(gap, tangentGap)
		isNegligible = isNegligible && a.isTangentGapNegligible(t, a.scale.ComputeScale(t.Lane))
	}
	t.Trace.Last()[0] = gap
	if t.AnswerGap != nil {
		t.AnswerGap.Value = gap
		if result.Gap.Kind == game.Estimate {
			t.AnswerGap.Kind = game.Estimate
		}
	}
	isStationary := trend.Status == certify.Converged ||
		(trend.Status == certify.Improving || trend.Status == certify.Stalled) && result.Gain() > looseBoundRatio*max(tangentGap, trend.LateGap)
	a.setStatus(t, isNegligible)
	switch {
	case trend.Status == certify.Converged || trend.Status == certify.Interrupted || trend.IsNegligible:
	case isStationary && result.Deviation != nil:
		trend.Status, t.Deviation = certify.Stalled, result.Deviation
	case max(tangentGap, trend.LateGap) > looseBoundRatio*gap && a.hasKinks():
		*trend = t.History.ClassifyByMovement(*trend, gap/max(tangentGap, trend.LateGap))
	}
}

// violatesSharedConstraint reports whether a replicate's answer exceeds a shared constraint.
func (a *Assessor) violatesSharedConstraint(t *Tracker) bool {
	const rounding = 1e-12
	i := slices.Index(a.Meter.Names, game.ViolationMetric)
	return a.HasPrices && i >= 0 && t.Trace.Last()[i] > rounding
}
