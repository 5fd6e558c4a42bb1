package matrix

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/numeric/lp"
)

// zeroSumSolver works in two stages. Regret matching quickly estimates the support, but converges slowly. The
// simplex method starts from that support, and needs few pivots to finish.
type zeroSumSolver struct {
	// matrix has the row player's payoffs, shifted and divided by scale so that the value lies between 1 and 2.
	matrix        *lp.Dense
	scale         float64
	rows, columns *regretMatcher
}

// buildZeroSumMethods returns the two stages. The second continues from the first.
func (s *solver) buildZeroSumMethods(ctx context.Context, t *finite.Table) []method {
	z := newZeroSumSolver(t)
	z.matrix.Threads = s.Threads
	return []method{
		{name: "ran regret matching on the constant-sum game", approximate: true, find: func() candidate {
			z.runRegretMatching(ctx, s.Until)
			return candidate{profile: [][]float64{normaliseWeights(z.rows.strategySum), normaliseWeights(z.columns.strategySum)}}
		}},
		{name: "ran regret matching on the constant-sum game, and then the simplex method", find: func() candidate {
			return candidate{profile: z.runSimplex(ctx)}
		}},
	}
}

func newZeroSumSolver(t *finite.Table) *zeroSumSolver {
	payoffs, rows, columns := t.Payoffs[0], len(t.Actions[0]), len(t.Actions[1])
	lowerBound, upperBound := math.Inf(-1), slices.Min(computeBestResponsePayoffs(t, 0)) // of the value, from pure strategies
	for row := range slices.Chunk(payoffs, columns) {
		lowerBound = max(lowerBound, f64.Min(row))
	}
	// The payoff range alone would be a poor scale, since a few huge payoffs can widen it.
	scale := max(upperBound-lowerBound, relativeGapTolerance*(f64.Max(payoffs)-f64.Min(payoffs)), minScale)
	matrix := lp.NewDense(rows, columns, func(i int, row []float64) {
		f64.AddScalar(row, payoffs[i*columns:][:columns], -lowerBound)
		f64.Affine(row, row, 1/scale, 1)
	})
	return &zeroSumSolver{matrix, scale, newRegretMatcher(rows), newRegretMatcher(columns)}
}

// runRegretMatching runs alternating regret matching+, with more weight on later rounds. It stops at the gap
// until, or when pivoting becomes the faster method.
func (z *zeroSumSolver) runRegretMatching(ctx context.Context, until float64) {
	const (
		roundFactor    = 8 // times the square root of the smaller dimension: enough to estimate the support
		weightExponent = 4 // so that early, inaccurate rounds hardly affect the averages
	)
	rounds := roundFactor * math.Sqrt(float64(min(z.matrix.Size())))
	x, y := z.rows, z.columns
	z.matrix.Apply(x.payoffs, y.strategy)
	for round := 1.0; round <= rounds; round++ {
		x.updateStrategy()
		z.matrix.ApplyTransposed(y.payoffs, x.strategy)
		f64.Neg(y.payoffs, y.payoffs)
		y.updateStrategy()
		z.matrix.Apply(x.payoffs, y.strategy)
		weight := math.Pow(round, weightExponent)
		if gap := x.accumulateRound(weight) + y.accumulateRound(weight); gap*z.scale <= until || ctx.Err() != nil {
			return
		}
	}
}

// runSimplex maximises Σy subject to Ay ≤ 1. The column player's strategy is proportional to y, and the row
// player's to the dual prices.
func (z *zeroSumSolver) runSimplex(ctx context.Context) [][]float64 {
	rows, columns := z.matrix.Size()
	x, xSupportSize := z.rows.rankActions()
	y, ySupportSize := z.columns.rankActions()
	supportSize := max(xSupportSize, ySupportSize)
	const simplexTolerance = 1e-12 // well below relativeGapTolerance
	found, _ := lp.Problem{        // a failure shows in the measured gap
		Matrix: z.matrix, Objective: slices.Repeat([]float64{1}, columns), Tolerance: simplexTolerance,
		Columns: slices.Repeat([]lp.Range{lp.AtLeast(0)}, columns), Rows: slices.Repeat([]lp.Range{lp.AtMost(1)}, rows),
		WarmStart: lp.WarmStart{Rows: x[:min(supportSize, rows)], Columns: y[:min(supportSize, columns)]},
	}.Solve(ctx)
	return [][]float64{normaliseWeights(found.Prices), normaliseWeights(found.X)}
}

// regretMatcher is the state of regret matching+ for one player.
type regretMatcher struct {
	strategy, payoffs, regrets []float64
	// strategySum and payoffSum are the weighted sums of the strategies and of the payoffs.
	strategySum, payoffSum []float64
	weightSum              float64
}

func newRegretMatcher(size int) *regretMatcher {
	zeros := func() []float64 { return make([]float64, size) }
	return &regretMatcher{strategy: newUniformStrategy(size), payoffs: zeros(), regrets: zeros(), strategySum: zeros(), payoffSum: zeros()}
}

// updateStrategy accumulates the regrets for m.payoffs, and sets the strategy proportional to their positive
// parts.
func (m *regretMatcher) updateStrategy() {
	f64.AddScalar(m.regrets, m.regrets, -f64.DotProduct(m.payoffs, m.strategy))
	f64.Add(m.regrets, m.regrets, m.payoffs)
	f64.ReLUInPlace(m.regrets)
	if total := f64.Sum(m.regrets); total > minScale {
		f64.Scale(m.strategy, m.regrets, 1/total)
	}
}

// accumulateRound adds a round to the sums, and returns the best payoff against the opponent's mean strategy.
func (m *regretMatcher) accumulateRound(weight float64) float64 {
	f64.AddScaled(m.strategySum, weight, m.strategy)
	f64.AddScaled(m.payoffSum, weight, m.payoffs)
	m.weightSum += weight
	return f64.Max(m.payoffSum) / m.weightSum
}

// rankActions sorts the actions by mean probability minus normalised payoff slack, in decreasing order.
// supportSize is the number of actions for which that score is positive.
func (m *regretMatcher) rankActions() (actions []int, supportSize int) {
	slacks := make([]float64, len(m.payoffSum))
	f64.SubFromScalar(slacks, m.payoffSum, f64.Max(m.payoffSum))
	scores := normaliseWeights(m.strategySum)
	f64.Sub(scores, scores, normaliseWeights(slacks))
	for action := range scores {
		if actions = append(actions, action); scores[action] > 0 {
			supportSize++
		}
	}
	slices.SortStableFunc(actions, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return actions, supportSize
}
