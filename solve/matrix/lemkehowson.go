package matrix

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/game/finite"
	"example.com/settle.git/internal/numeric/lp"
	"example.com/settle.git/random"
)

// lemkeHowson follows complementary pivoting paths on two players' best-response polytopes, in floating point.
// Labels are as in package exact.
type lemkeHowson struct {
	polytopes   [2]*polytope
	key         random.Key
	failedPaths int // paths abandoned because of rounding errors
}

// polytope is a player's {x ≥ 0 : Ax ≤ 1}, where A has the opponent's payoffs. Its variables are the player's
// weights and then the opponent's slacks.
type polytope struct {
	*lp.Basis                   // of −A
	actionCount, firstLabel int // the number of the player's actions, and the label of the first
	// perturbedValues are the values under a random right-hand side instead of 1, and break ties.
	values, perturbedValues []float64
	origin                  [2][]float64 // values and perturbedValues at x = 0
	column                  []float64
}

// newLemkeHowson caps each player's losses at lossCap times the typical difference between its payoffs.
func newLemkeHowson(t *finite.Table, lossCap float64, threads int, key random.Key) *lemkeHowson {
	l, sizes := &lemkeHowson{key: key}, t.ActionCounts()
	for player, actionCount := range sizes {
		matrix := buildScaledLosses(t, 1-player, lossCap)
		matrix.Threads = threads
		zeros := func() []float64 { return make([]float64, sizes[0]+sizes[1]) }
		p := &polytope{lp.NewBasis(matrix), actionCount, player * sizes[0], zeros(), zeros(), [2][]float64{zeros(), zeros()}, zeros()}
		for v := actionCount; v < len(p.values); v++ {
			p.origin[0][v], p.origin[1][v] = 1, 1+key.With(uint64(v)).Uniform()
		}
		l.polytopes[player] = p
	}
	return l
}

// buildScaledLosses returns the loss of each action of player, by row, relative to the best response to each
// opponent action, scaled to lie between -2 and -1.
func buildScaledLosses(t *finite.Table, player int, lossCap float64) *lp.Dense {
	best, columns := computeBestResponsePayoffs(t, player), len(t.Actions[1])
	losses := func(i int, row []float64) {
		if payoffs := t.Payoffs[player][i*columns:][:columns]; player == 0 {
			f64.Sub(row, best, payoffs)
		} else {
			f64.SubFromScalar(row, payoffs, best[i])
		}
	}
	scale, row := minScale, make([]float64, columns)
	for i := range t.Actions[0] {
		losses(i, row)
		scale = max(scale, f64.Max(row))
	}
	if step := estimatePayoffStep(t.Payoffs[player]); step > 0 {
		scale = max(min(scale, lossCap*step), minScale)
	}
	matrix := lp.NewDense(len(t.Actions[0]), columns, func(i int, row []float64) {
		losses(i, row)
		f64.Clamp(row, row, 0, scale)
		f64.Affine(row, row, 1/scale, -2)
	})
	if player == 1 {
		return matrix.Transposed()
	}
	return matrix
}

// findFirstEquilibrium returns an equilibrium, or nil. Path lengths vary by orders of magnitude, so it divides a
// pivot budget equally between many short attempts, fewer longer ones, and so on, and then increases the budget.
func (l *lemkeHowson) findFirstEquilibrium(ctx context.Context) [][]float64 {
	const minPivots, growth, maxFailedPaths = 16, 4, 10
	labels := len(l.polytopes[0].values)
	start, tried := int(l.key%random.Key(labels)), map[int]int{} // the number of paths tried, by pivot limit
	// The few games whose paths all exceed this budget are left to another method.
	for pivotBudget := minPivots; pivotBudget <= labels*labels*labels; pivotBudget *= growth {
		for pivots := minPivots; pivots <= pivotBudget; pivots *= growth {
			for ; tried[pivots] < min(pivotBudget/pivots, labels); tried[pivots]++ {
				equilibrium := l.followPath(ctx, (start+tried[pivots])%labels, pivots)
				if equilibrium != nil || l.failedPaths >= maxFailedPaths || ctx.Err() != nil {
					return equilibrium
				}
			}
		}
	}
	return nil
}

// collectEquilibria returns the equilibria at the ends of short paths, one for each support.
func (l *lemkeHowson) collectEquilibria(ctx context.Context) [][][]float64 {
	var found [][][]float64
	labels, seen := len(l.polytopes[0].values), map[string]bool{}
	const (
		pivotBudget       = 1 << 27 // pivots × labels, over all paths
		maxPivotsPerLabel = 20      // longer paths are rare, and would use up the budget
		minProbability    = 1e-12   // below which a probability is rounding error
	)
	for label := 0; label < labels && ctx.Err() == nil; label++ {
		equilibrium := l.followPath(ctx, label, min(pivotBudget/labels/labels, maxPivotsPerLabel*labels))
		var support []int
		for action, probability := range slices.Concat(equilibrium...) {
			if probability > minProbability {
				support = append(support, action)
			}
		}
		if name := fmt.Sprint(support); equilibrium != nil && !seen[name] {
			found, seen[name] = append(found, equilibrium), true
		}
	}
	return found
}

// followPath returns the equilibrium at the end of the path for droppedLabel. It returns nil if the path needs
// more than pivots steps, or fails because of rounding errors.
func (l *lemkeHowson) followPath(ctx context.Context, droppedLabel, pivots int) [][]float64 {
	for _, p := range l.polytopes {
		p.resetToOrigin()
	}
	player, entering := min(droppedLabel/l.polytopes[0].actionCount, 1), droppedLabel
	for step := 1; step <= pivots && ctx.Err() == nil; player, step = 1-player, step+1 {
		entering = l.polytopes[player].pivotOnLabel(entering)
		const (
			refactorisationInterval = 2000 // pivots
			minWeightSum            = 0.1  // the scaling makes the weights sum to at least 1/2 at any vertex but the origin
		)
		isValid := entering >= 0
		if isValid && (entering == droppedLabel || step%refactorisationInterval == 0) {
			isValid = l.polytopes[0].recomputeVertex(ctx) && l.polytopes[1].recomputeVertex(ctx)
		}
		x, y := l.polytopes[0].ownWeights(), l.polytopes[1].ownWeights()
		if !isValid || entering == droppedLabel && min(f64.Sum(x), f64.Sum(y)) < minWeightSum {
			l.failedPaths++
			break
		}
		if entering == droppedLabel {
			return [][]float64{normaliseWeights(x), normaliseWeights(y)}
		}
	}
	return nil
}

func (p *polytope) ownWeights() []float64 { return p.values[:p.actionCount] }

func (p *polytope) resetToOrigin() {
	p.Reset()
	copy(p.values, p.origin[0])
	copy(p.perturbedValues, p.origin[1])
}

// pivotOnLabel increases the variable of label until a basic variable reaches zero, and returns that variable's
// label, or -1.
func (p *polytope) pivotOnLabel(label int) int {
	// Smaller rates are rounding error, and values closer than tieTolerance are tied in the ratio test.
	const pivotTolerance, tieTolerance = 1e-10, 1e-12
	entering := (label - p.firstLabel + len(p.values)) % len(p.values)
	p.ComputeColumn(p.column, entering)
	maxStep := math.Inf(1)
	for v, rate := range p.column {
		if p.values[v]+tieTolerance < -rate*maxStep && rate < -pivotTolerance {
			maxStep = (max(p.values[v], 0) + tieTolerance) / -rate
		}
	}
	leaving, perturbedStep := -1, math.Inf(1)
	for v, rate := range p.column {
		if p.values[v] < -rate*maxStep && rate < -pivotTolerance && p.perturbedValues[v] < -rate*perturbedStep {
			leaving, perturbedStep = v, p.perturbedValues[v]/-rate
		}
	}
	if leaving < 0 {
		return -1
	}
	f64.AddScaled(p.values, max(p.values[leaving], 0)/-p.column[leaving], p.column)
	f64.AddScaled(p.perturbedValues, perturbedStep, p.column)
	p.values[leaving], p.perturbedValues[leaving] = 0, 0
	p.Pivot(leaving, entering, p.column)
	return (leaving + p.firstLabel) % len(p.values)
}

// recomputeVertex recomputes the current vertex from a fresh factorisation, and reports whether it is feasible.
func (p *polytope) recomputeVertex(ctx context.Context) bool {
	if !p.Refactorise(ctx) {
		return false
	}
	for i, values := range [][]float64{p.values, p.perturbedValues} {
		f64.Sub(values, values, p.origin[i])
		p.SolveBasicVariables(values)
		p.SolveBasicVariables(values)
		f64.Add(values, values, p.origin[i])
	}
	const feasibilityTolerance = 1e-10
	return f64.Min(p.values) >= -feasibilityTolerance
}
