package matrix_test

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game/finite"
	"example.com/settle.git/solve"
)

// computeJointGap is a player's maximum gain from a fixed action, or by a replacement for each of its own.
func computeJointGap(g *finite.Table, joint []solve.Outcome, concept solve.Concept) float64 {
	gap, strides := 0.0, g.Strides()
	for player, size := range g.ActionCounts() {
		gains := slices.Collect(slices.Chunk(make([]float64, size*size), size))
		for _, outcome := range joint {
			index, recommended := 0, outcome.Actions[player]
			for other, action := range outcome.Actions {
				index += action * strides[other]
			}
			row := gains[0]
			if concept == solve.Correlated {
				row = gains[recommended]
			}
			for deviation := range row {
				row[deviation] += outcome.Probability * (g.Payoffs[player][index+(deviation-recommended)*strides[player]] - g.Payoffs[player][index])
			}
		}
		total := 0.0
		for _, row := range gains {
			total += slices.Max(row)
		}
		gap = max(gap, total)
	}
	return gap
}

func TestChickenHasKnownCorrelatedEquilibria(t *testing.T) {
	g := mustNewTable(t, []int{2, 2}, []float64{6, 2, 7, 0}, []float64{6, 7, 2, 0})
	if err := g.SetNames([]string{"Ann", "Bob"}, [][]string{{"yield", "dare"}, {"yield", "dare"}}); err != nil {
		t.Fatal(err)
	}
	found := mustSolve(t, g, solve.Options{Concept: solve.Correlated})
	best, worst, joint := found.Equilibria[0], found.Equilibria[1], found.Tables[0]
	if !isClose(best.Metrics["welfare"], 10.5) || !isClose(worst.Metrics["welfare"], 7.2) || !isClose(best.Joint[0].Probability, 0.5) {
		t.Errorf("got %+v and %+v, expected welfares of 10.5 and 7.2", best, worst)
	}
	if !slices.Equal(joint.Columns, []string{"equilibrium", "Ann", "Bob", "probability"}) || !reflect.DeepEqual(joint.Rows[0][:3], []any{"best", "yield", "yield"}) {
		t.Errorf("got the table %v", joint)
	}
}

// In rock-paper-scissors where a loss costs double, the only correlated equilibrium is uniform play,
// but a coarse one may consist of ties.
func TestCoarseEquilibriaReachHigherWelfare(t *testing.T) {
	g := mustNewTable(t, []int{3, 3}, []float64{0, -2, 1, 1, 0, -2, -2, 1, 0}, []float64{0, 1, -2, -2, 0, 1, 1, -2, 0})
	for concept, expected := range map[solve.Concept]float64{solve.Correlated: -2.0 / 3, solve.CoarseCorrelated: 0} {
		if got := mustSolve(t, g, solve.Options{Concept: concept}).Metrics["welfare"]; !isClose(got, expected) {
			t.Errorf("the best %s has a welfare of %v, expected %v", concept, got, expected)
		}
	}
}

func TestWelfareRangesAreNested(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(families)) {
		for seed, sizes := range [][]int{{3}, {2, 2}, {4, 6}, {7, 7}, {8, 8}, {3, 2, 3}, {2, 2, 2, 2}} {
			g := families[name].generateRandomGame(t, uint64(seed), float64(seed%3)/2, sizes...)
			payoffs := slices.Concat(g.Payoffs...)
			slack := 1e-9*(slices.Max(payoffs)-slices.Min(payoffs)) + 1e-14*math.Abs(payoffs[0])
			high := floats.Sum(mustSolve(t, g, solve.Options{}).Payoffs)
			low := high
			for _, concept := range []solve.Concept{solve.Correlated, solve.CoarseCorrelated} {
				found := mustSolve(t, g, solve.Options{Concept: concept})
				for _, e := range found.Equilibria {
					if gap := computeJointGap(g, e.Joint, concept); gap > slack || math.Abs(gap-e.Gap.Value) > slack/10 {
						t.Errorf("%s %v: the %s %s has a gap of %g, and claims %g", name, sizes, e.Name, concept, gap, e.Gap.Value)
					}
				}
				best, worst := found.Equilibria[0].Metrics["welfare"], found.Equilibria[1].Metrics["welfare"]
				if best < high-10*slack || worst > low+10*slack {
					t.Errorf("%s %v: %s welfare is from %v to %v, which leaves out %v to %v", name, sizes, concept, worst, best, low, high)
				}
				low, high = worst, best
			}
		}
	}
}
