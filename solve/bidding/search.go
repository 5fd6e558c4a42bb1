package bidding

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/game/market"
	"example.com/settle.git/random"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/matrix"
)

// A search keeps the profile with the minimum gap among those that it tries.
type search struct {
	*market.Game
	solve.Options
	best   solve.Solution
	target float64
	// clearingBudget is about how many clearings best responses may take, within the limits on their steps.
	clearingBudget int
}

func newSearch(g *market.Game, o solve.Options) *search {
	s := &search{Game: g, Options: o, clearingBudget: 400_000}
	s.best.Gap.Value = math.Inf(1)
	return s
}

// isCancelled reports whether ctx has ended. That is no error: the best profile so far is still returned.
func isCancelled(ctx context.Context) bool { return ctx.Err() != nil }

func (s *search) isDone(ctx context.Context) bool {
	return s.best.Gap.Value <= s.target || isCancelled(ctx)
}

func (s *search) buildSolution(ctx context.Context) *solve.Solution {
	switch {
	case s.best.Gap.Value <= s.target:
		s.best.Status = certify.Converged
	case isCancelled(ctx):
		s.best.Status, s.best.Reason = certify.Interrupted, "stopped early, with the best profile so far"
	default:
		s.best.Status, s.best.Reason = certify.Stalled, "neither best responses nor mixing among them reached an equilibrium; this is the nearest profile that they met"
	}
	return &s.best
}

// A response is a markup that pays a firm more than its strategy.
type response struct {
	firm, markup int
	gain         float64
}

// evaluateProfile measures the gap of profile, which method reached.
func (s *search) evaluateProfile(ctx context.Context, profile [][]float64, method string) (responses []response, err error) {
	const rounding = 1e-7
	profits, kind, err := s.ComputeProfits(ctx, profile)
	if err != nil {
		return nil, err
	}
	payoffs, gap := make([]float64, len(profile)), 0.0
	for i, own := range profits {
		payoffs[i] = floats.Dot(own, profile[i])
		responses = append(responses, response{i, floats.MaxIdx(own), floats.Max(own) - payoffs[i]})
		gap = max(gap, responses[i].gain)
	}
	if gap < s.best.Gap.Value {
		s.best.Profile, s.best.Payoffs, s.best.Reason = slices.Clone(profile), payoffs, method
		s.best.Gap, s.target = certify.Gap{Value: gap, Measure: "nash", Kind: kind}, cmp.Or(s.Until, rounding*floats.Norm(payoffs, math.Inf(1)))
	}
	return slices.DeleteFunc(responses, func(r response) bool { return r.gain <= s.target }), nil
}

// iterateBestResponses starts every firm at one choice, and lets a third of the firms that can gain take their best response in each step. If all moved
// at once, they would overshoot together for ever.
func (s *search) iterateBestResponses(ctx context.Context, start int) error {
	const minSteps, maxSteps = 40, 1000
	firms, entries := game.CountPlayersAndEntries(s.Groups())
	profile := slices.Repeat([][]float64{s.buildPureStrategy(start)}, firms)
	method := "no firm gains by leaving a markup of " + s.ChoiceLabels()[start]
	for step := range min(max(s.clearingBudget/(entries*len(s.Demand)), minSteps), maxSteps) {
		responses, err := s.evaluateProfile(ctx, profile, method)
		if err != nil || s.isDone(ctx) {
			return err
		}
		key := random.Seed(s.Seed).For("movers").With(uint64(step))
		slices.SortFunc(responses, func(a, b response) int { return cmp.Compare(key.With(uint64(a.firm)), key.With(uint64(b.firm))) })
		for _, r := range responses[:(len(responses)+2)/3] {
			profile[r.firm] = s.buildPureStrategy(r.markup)
		}
		method = "best responses from truthful bids reached a pure equilibrium"
	}
	return nil
}

func (s *search) buildPureStrategy(markup int) []float64 {
	strategy := make([]float64, s.ChoiceCount())
	strategy[markup] = 1
	return strategy
}

// runDoubleOracle is the double oracle method: it solves the game among a few markups, and adds the best response
// to that. When the game grows too large, it keeps only the markups in use.
func (s *search) runDoubleOracle(ctx context.Context) error {
	const steps, maxProfileCount = 100, 1 << 12
	profile, maxSteps := s.best.Profile, float64(min(s.MaxProfileCount()/16, maxProfileCount))
	allowed := slices.Clone(profile)
	for range steps {
		responses, err := s.evaluateProfile(ctx, profile, "solved the game among the best responses, adding to them until no firm could do better")
		if err != nil || s.isDone(ctx) || len(responses) == 0 {
			return err
		}
		r := slices.MaxFunc(responses, func(a, b response) int { return cmp.Compare(a.gain, b.gain) })
		if allowed[r.firm][r.markup] > 0 { // the smaller game was not solved
			return nil
		}
		if 2*countProfiles(allowed) > maxSteps {
			allowed = slices.Clone(profile)
		}
		if allowed[r.firm] = floats.AddTo(s.buildPureStrategy(r.markup), s.buildPureStrategy(r.markup), allowed[r.firm]); countProfiles(allowed) > maxSteps {
			return nil
		}
		if profile, err = s.solveSubgame(ctx, allowed); err != nil {
			return err
		}
	}
	return nil
}

func listSupport(weights []float64) []int {
	markups, _ := floats.Find(nil, func(x float64) bool { return x > 0 }, weights, -1) // it fails only to find a set number
	return markups
}

func countProfiles(allowed [][]float64) float64 {
	profiles := 1.0
	for _, weights := range allowed {
		profiles *= float64(len(listSupport(weights)))
	}
	return profiles
}

// solveSubgame returns an equilibrium among the markups that have a weight.
func (s *search) solveSubgame(ctx context.Context, allowed [][]float64) ([][]float64, error) {
	all, err := s.BuildSubgame(ctx, allowed)
	if err != nil {
		return nil, err
	}
	var sizes []int
	var payoffs [][]float64
	for i, size := range all.ActionCounts() {
		if size > 1 {
			sizes, payoffs = append(sizes, size), append(payoffs, all.Payoffs[i])
		}
	}
	choosingFirms, err := finite.NewTable(sizes, payoffs)
	if err != nil {
		return nil, err
	}
	found, err := matrix.Solve(ctx, choosingFirms, solve.Options{Seed: s.Seed, Threads: s.Threads})
	if err != nil {
		return nil, err
	}
	profile, mixes := make([][]float64, len(allowed)), found.Profile
	for i, weights := range allowed {
		markups := listSupport(weights)
		if profile[i] = s.buildPureStrategy(markups[0]); len(markups) > 1 {
			for k, markup := range markups {
				profile[i][markup] = mixes[0][k]
			}
			mixes = mixes[1:]
		}
	}
	return profile, nil
}
