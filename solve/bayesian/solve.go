// Package bayesian finds a Bayes–Nash equilibrium of a game with private values.
package bayesian

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
	"example.com/settle.git/internal/numeric/interim"
	"example.com/settle.git/random"
	"example.com/settle.git/solve"
)

const (
	// defaultRelativeGap is the default target, as a fraction of the highest gain from one choice against uniform play.
	defaultRelativeGap = 1e-8
	// maxPaths limits the paths that are traced. All but the first have a random prior, whose path has no branches.
	maxPaths = 4
	// maxWork limits the evaluations of the payoffs times the entries of each, to about a minute.
	maxWork = 1 << 34
)

// Solve returns one equilibrium, in which the players of a family that nothing distinguishes have the same strategy.
func Solve(ctx context.Context, g *formula.Bayesian, o solve.Options) (*solve.Solution, error) {
	if cmp.Or(o.Concept, solve.Nash) != solve.Nash || o.All {
		return nil, game.NewInputError("game", "with private values, solve finds one Bayes–Nash equilibrium; leave out --concept and --all")
	}
	t := newPathTracer(g.Interim(), o.Until)
	for path := 0; path < maxPaths && t.bestGap > t.targetGap && t.evaluationCount < t.maxEvaluations && ctx.Err() == nil; path++ {
		t.tracePath(ctx)
		key := random.Seed(o.Seed).For("prior").With(uint64(path))
		for i := range t.prior {
			t.prior[i] = key.With(uint64(i)).Uniform()
		}
	}
	found := describeSolution(g, t.viewAsMatrices(t.best.strategies))
	switch found.Status, found.Reason = certify.Converged, "logit equilibria were followed from uniform play to a Bayes–Nash equilibrium"; {
	case t.bestGap <= t.targetGap:
	case ctx.Err() != nil:
		found.Status, found.Reason = certify.Interrupted, "the search was stopped, and this is the best profile so far"
	default:
		found.Status = certify.Stalled
		found.Reason = fmt.Sprintf("no path of logit equilibria was followed to a gap of %.3g within the limit on work, and this is the best profile found; use fewer points, or `settle run`", t.targetGap)
	}
	return found, nil
}

func newPathTracer(g *interim.Game, targetGap float64) *pathTracer {
	t := &pathTracer{logitSystem: newLogitSystem(g)}
	t.best = t.newPoint(t.newVector(), 0)
	t.bestGap = t.computeGap(t.best)
	payoffScale := max(slices.Max(t.best.payoffs), -slices.Min(t.best.payoffs))
	const rounding = 1e-14 // of a payoff
	t.targetGap = cmp.Or(targetGap, max(defaultRelativeGap*slices.Max(t.best.advantages), rounding*payoffScale))
	t.initialPrecision = 0.1 / math.Max(slices.Max(t.best.advantages), -slices.Min(t.best.advantages))
	const overhead = 2000 // of an evaluation, in entries
	t.maxEvaluations = maxWork / (overhead + len(t.agents)*(2+g.Groups[0].Extents[interim.ScenarioAxis]))
	return t
}

// describeSolution returns the solution with the given strategies by group, without its status.
func describeSolution(g *formula.Bayesian, strategies []interim.Matrix) *solve.Solution {
	measurement := g.Interim().NewMeter().Measure(strategies)
	found := &solve.Solution{Gap: certify.Gap{Value: measurement.Gap, Measure: "nash", Kind: g.GapKind()}, Metrics: map[string]float64{}}
	names, values := g.ListMetrics(measurement)
	for i, name := range names {
		found.Metrics[name] = values[i]
	}
	for i, group := range g.Groups() {
		found.Payoffs = append(found.Payoffs, measurement.Payoffs[i]/float64(group.Players))
		for player := range group.Players {
			flat := make([]float64, group.ComponentCount())
			for choice := range group.TypeChoices {
				for typeIndex, probability := range strategies[i].Row(player, choice, len(group.Types)) {
					flat[typeIndex*len(group.TypeChoices)+choice] = probability
				}
			}
			found.Profile = append(found.Profile, flat)
		}
	}
	found.Tables = g.BuildStrategyTables(found.Profile)
	return found
}
