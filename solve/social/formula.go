package social

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/internal/numeric/localsearch"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

func (m *measurer) openField(g game.Game) (*field.Field, error) {
	return field.Open(g, m.Seed, m.Round, cmp.Or(m.Threads, runtime.GOMAXPROCS(0)))
}

// openTeamGame opens the game in which every player's payoff is the welfare. On failure it returns a nil field and
// sets m.Method to the reason.
func (m *measurer) openTeamGame(g *formula.Game) (f *field.Field, team *formula.Game) {
	team, err := g.BuildTeamGame()
	if err == nil {
		f, err = m.openField(team)
	}
	if err != nil {
		m.Method = "the formulas are too complex to sum"
	}
	return f, team
}

func (m *measurer) measureFormulaGame(ctx context.Context, g *formula.Game) {
	const (
		smallGameEntries             = 256    // up to which the search is negligible
		largeGameEntries             = 10_000 // above which vectors exceed the cache
		minEvaluations               = 200    // a smaller budget is not worth starting
		smallGameEvaluations         = 2000
		maxEvaluations               = 100_000
		smallGameRoundsPerEvaluation = 32 // its rounds fill the vectors with replicates, and run without returning to Go
		evaluationOverhead           = 32 // the fixed cost of an evaluation, in actions
	)
	if g.IsOnGrid() {
		m.measureGridGame(ctx, g)
		return
	}
	_, entries := game.CountPlayersAndEntries(g.Groups())
	isStationary := game.ProveProperties(g, game.Stationary, false).Holds
	if g.HasWelfareMetric() {
		m.readWelfare(1, formula.WelfareMetric)
	} else if game.ProveProperties(g, game.ZeroSum, false).Holds || !m.readWelfare(1, game.WelfareMetric) {
		return
	}
	roundsPerEvaluation := 4 // the cost of a solver's evaluation
	if entries > largeGameEntries {
		roundsPerEvaluation = 40 // its vectors no longer stay in the cache, as a round's tiles do
	}
	if !m.checkSearchBudget(entries <= smallGameEntries, minEvaluations*roundsPerEvaluation) {
		return
	}
	f, team := m.openTeamGame(g)
	if f == nil {
		return
	}
	defer f.Close()
	start := f.Flatten(m.Profile)
	if !isStationary || m.Metric == "" { // each replicate may have its own optimum
		m.Metric, m.Welfare = "", f.ComputePayoffs(start)[0]
	}
	evaluations := min(m.Budget/roundsPerEvaluation, maxEvaluations)
	if entries <= smallGameEntries {
		evaluations = min(max(m.Budget/smallGameRoundsPerEvaluation, smallGameEvaluations), maxEvaluations)
	}
	optimum, kind := localsearch.MaximizeTeamPayoff(ctx, team, f, start, max(evaluations*(f.ActionCount+evaluationOverhead)/f.EvaluationCost(), minEvaluations/4))
	if kind == game.Estimate && entries <= smallGameEntries && len(f.Constraints) == 0 {
		optimum = max(optimum, sampleSmallActions(f))
	}
	if kind == game.Exact && math.Abs(optimum) <= measureWelfareRoundingError(f, f.Flatten(m.Profile)) {
		optimum = 0 // a ratio of two rounding errors has no meaning
	}
	method := map[game.Kind]string{game.Exact: "the maximum of a welfare that is proved concave", game.Estimate: "the best point that a search found"}[kind]
	if !isStationary {
		method += ", in the last round of the first replicate"
	}
	m.setOptimum(optimum, kind, method)
	if len(f.Constraints) == 0 {
		m.Bound = m.estimateValidUtilityBound(g, f)
	}
}

// measureWelfareRoundingError returns the change in welfare when the actions z change in their last digits, or 0
// if that is not finite.
func measureWelfareRoundingError(team *field.Field, z []float64) float64 {
	const relativeError = 0x1p-46 // 64 units in the last digit, which an iteration may accumulate
	shifted := team.NewVector()
	for i, action := range z {
		shifted[i] = action * (1 + relativeError)
	}
	welfare := team.ComputePayoffs(z)[0]
	if change := math.Abs(team.ComputePayoffs(shifted)[0] - welfare); tape.IsFinite(change) {
		return change
	}
	return 0
}

// sampleSmallActions returns the maximum welfare at random profiles whose actions lie at all orders of magnitude
// from 0, or from the bound nearest to it. Gradient ascent misses an optimum next to a pole or a discontinuity
// there, as in a contest.
func sampleSmallActions(team *field.Field) float64 {
	const sampleCount, decadeCount = 64, 12
	best, origin := math.Inf(-1), team.Project(team.NewVector(), team.NewVector())
	for i := range uint64(sampleCount) {
		key := random.Seed(i).For("small actions")
		z := team.SamplePoint(key)
		for k := range z {
			z[k] = origin[k] + (z[k]-origin[k])*math.Pow(10, -decadeCount*key.For("decade").With(uint64(k)).Uniform())
		}
		if welfare := team.ComputePayoffs(team.Project(team.NewVector(), z))[0]; tape.IsFinite(welfare) {
			best = max(best, welfare)
		}
	}
	return best
}

// estimateValidUtilityBound tests the conditions of Sessa, Kamgarpour and Krause (2019) at random profiles:
// welfare is increasing in every action with diminishing returns, the rewards sum to at most the welfare, and each
// reward is at least its player's marginal contribution. It returns their bound, or nil if a condition fails.
func (m *measurer) estimateValidUtilityBound(g game.Game, team *field.Field) *Bound {
	const samples, tolerance = 32, 1e-9
	zero := team.NewVector()
	if floats.Min(team.Low) < 0 || floats.Max(team.Project(team.NewVector(), zero)) > 0 {
		return nil
	}
	computeGradient := func(z []float64) []float64 { return team.ComputeGradient(team.NewVector(), z) }
	isLessEqual := func(a, b []float64) bool {
		slack := tolerance * (floats.Norm(a, 1) + floats.Norm(b, 1)) / float64(len(a))
		return slices.EqualFunc(a, b, func(x, y float64) bool { return x <= y+slack })
	}
	// The theorem adds two profiles, so the conditions must hold on the action sets scaled by 2.
	maxGradient, minGradient := computeGradient(zero), computeGradient(floats.ScaleTo(team.NewVector(), 2, team.High))
	if !(team.ComputePayoffs(zero)[0] >= 0) || !isLessEqual(zero, computeGradient(team.High)) {
		return nil
	}
	original, err := m.openField(g)
	if err != nil {
		return nil
	}
	defer original.Close()
	holdsOnDoubledSets := isLessEqual(zero, minGradient)
	for i := range uint64(samples) {
		key := random.Seed(m.Seed).For("valid utility").With(i)
		z, larger := team.SamplePoint(key), team.SamplePoint(key.For("more"))
		floats.Add(larger, z)
		holdsOnDoubledSets = holdsOnDoubledSets && isLessEqual(computeGradient(larger), computeGradient(z)) && isLessEqual(minGradient, computeGradient(larger))
		for k, high := range team.High {
			larger[k] = min(larger[k], high)
		}
		welfare, rewards, withoutPlayer := team.ComputePayoffs(z)[0], original.ComputePayoffs(z), team.SplitByPlayer(z)
		player := int(key.For("player").Uniform() * float64(len(rewards)))
		clear(withoutPlayer[player])
		if !isLessEqual(computeGradient(larger), computeGradient(z)) || !isLessEqual(computeGradient(z), maxGradient) ||
			!isLessEqual([]float64{floats.Sum(rewards), welfare}, []float64{welfare, rewards[player] + team.ComputePayoffs(team.Flatten(withoutPlayer))[0]}) {
			return nil
		}
	}
	curvature := 1.0
	if holdsOnDoubledSets {
		curvature = 0
		for k, first := range maxGradient {
			if first > 0 {
				curvature = max(curvature, min(1-minGradient[k]/first, 1))
			}
		}
	}
	return &Bound{1 / (1 + curvature), game.Estimate, fmt.Sprintf("that of a valid-utility game of curvature %.3g, whose conditions held at %d random profiles", curvature, samples)}
}
