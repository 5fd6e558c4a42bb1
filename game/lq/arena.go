package lq

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/linear"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

type arena struct {
	*Game
	batch *tape.Batch
	sets  []*space.Set

	// profile is the last one recorded. It caches controls and stable, so that their loops are recorded once.
	profile  game.Profile
	controls []control
	stable   *tape.Value
}

// Open implements [game.Game].
func (g *Game) Open(b *tape.Batch) (game.Arena, error) { return g.newArena(b), nil }

func (g *Game) newArena(b *tape.Batch) *arena {
	a := &arena{Game: g, batch: b}
	for i, crowd := range game.NewCrowds(b, g.Groups()) {
		p := g.players[i]
		a.sets = append(a.sets, space.Product(crowd, space.ControllerGain{Columns: len(p.observed), Initial: b.Vector(g.nominalGains[i]), Scale: b.Number(p.computeGainScale(g.margin))}))
	}
	return a
}

func (a *arena) Sets() []*space.Set { return a.sets }

func (a *arena) computeControls(actions game.Profile) []control {
	if !slices.Equal(actions, a.profile) {
		a.profile = slices.Clone(actions)
		a.controls, a.stable = a.recordClosedLoop(linear.NewConstant(a.batch, a.a), a.players, a.recordStageCosts(actions), actions)
	}
	return a.controls
}

// replaceIfUnstable records v where the gains stabilise the system, and fallback elsewhere.
func (a *arena) replaceIfUnstable(v *tape.Value, fallback float64) *tape.Value {
	return tape.Where(a.stable, v, a.batch.Number(fallback))
}

func (a *arena) Play(actions game.Profile) (replies []game.Reply) {
	for _, c := range a.computeControls(actions) {
		replies = append(replies, game.Reply{
			Payoff: a.replaceIfUnstable(c.cost.Times(-1), math.Inf(-1)), Gradient: a.replaceIfUnstable(c.computeHalfGradient().Times(-2), math.NaN()),
			Metric: space.PackMetric(c.computeObservedCovariance().Value, c.computeDefiniteCurvature().Value, 1/float64(len(a.players))),
		})
	}
	return replies
}

// SampleRolloutPayoffs implements [game.RolloutSampler]. A rollout from x costs xᵀPx in all, so its steps need not
// be simulated.
func (a *arena) SampleRolloutPayoffs(actions game.Profile) (payoffs []*tape.Value) {
	starts := a.sampleInitialStates(a.batch, a.rolloutCount)
	for _, c := range a.computeControls(actions) {
		payoffs = append(payoffs, starts.MatMul(c.value).Dot(starts.Value).Times(-1/float64(a.rolloutCount)))
	}
	return payoffs
}

// sampleInitialStates records sampling count initial states, one per row.
func (g *Game) sampleInitialStates(b *tape.Batch, count int) matrix {
	var factors mat.Cholesky
	var root mat.TriDense
	factors.Factorize(mat.NewSymDense(g.stateCount, g.startCovariance.RawMatrix().Data))
	factors.UTo(&root)
	return matrix{Value: b.Draws("start", count*g.stateCount).Normal(), Columns: g.stateCount}.MatMul(linear.NewConstant(b, &root))
}

// IsInDomain implements [game.DomainChecker].
func (a *arena) IsInDomain(actions game.Profile) *tape.Value {
	a.computeControls(actions)
	return a.stable
}

// DescribeFailure implements [game.DomainChecker]. Stable gains have an infinite gap if an indefinite cost has no
// minimum against them. That is no failure, since play may leave them.
func (g *Game) DescribeFailure(gains [][]float64) string {
	const maxStableRadius = 1 - 1e-9 // a larger one may count as unstable in the sums of the costs
	if g.HasIndefiniteCosts() && g.SpectralRadius(gains) < maxStableRadius {
		return ""
	}
	const message = "the gains do not stabilise the system: the closed loop has the spectral radius %.6g, and costs are finite only below %.6g"
	limit := 1 / math.Sqrt(g.discount)
	return fmt.Sprintf(message, g.SpectralRadius(gains)*limit, limit)
}

// ComputeBestResponse implements [game.BestResponder].
func (a *arena) ComputeBestResponse(profile game.Profile) (best game.Profile, gains []*tape.Value, kind game.Kind) {
	for i, c := range a.computeControls(profile) {
		response, cost := a.computeBestResponse(c, profile[i])
		best, gains = append(best, response), append(gains, a.replaceIfUnstable(c.cost.Sub(cost), math.Inf(1)))
	}
	if a.isFullyObserved() {
		return best, gains, game.Exact
	}
	return best, gains, game.Estimate // such a cost may have several local minima
}

// EvaluateGap implements [game.GapEvaluator].
func (a *arena) EvaluateGap(profile game.Profile) (game.Gap, []game.Metric) {
	_, gains, kind := a.ComputeBestResponse(profile)
	gap, total := a.batch.Number(0), a.batch.Number(0)
	for i, c := range a.computeControls(profile) {
		gap, total = gap.Max(gains[i]), total.Add(c.cost)
	}
	return game.Gap{Value: gap, Measure: "nash", Kind: kind}, []game.Metric{{Name: game.TotalCostMetric, Value: a.replaceIfUnstable(total, math.Inf(1))}}
}
