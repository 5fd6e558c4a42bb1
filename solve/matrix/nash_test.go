package matrix_test

import (
	"context"
	"errors"
	"maps"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/matrix"
)

func TestEveryKindOfGameIsSolved(t *testing.T) {
	shapes := [][]int{{4}, {1, 5}, {2, 2}, {5, 7}, {3, 40}, {21, 18}, {2, 2, 2}, {3, 1, 3}, {4, 3, 5}, {2, 3, 2, 3}, {2, 2, 2, 2, 2, 2}}
	for _, name := range slices.Sorted(maps.Keys(families)) {
		for _, sizes := range shapes {
			for seed, competition := range []float64{0, 0.5, 0.9, 1, 1} {
				g := families[name].generateRandomGame(t, uint64(seed), competition, sizes...)
				found := mustSolve(t, g, solve.Options{})
				if relativeGap := computeRelativeGap(g, found.Profile); !(relativeGap <= 1e-9) || found.Gap.Kind != game.Exact {
					t.Errorf("%s %v, seed %d: a player gains %g of its range, at %+v", name, sizes, seed, relativeGap, found.Gap)
				}
			}
		}
	}
}

func TestGapIsSmallAtEachPlayersScale(t *testing.T) {
	for _, sizes := range [][]int{{4, 4}, {30, 30}, {3, 3, 3}} {
		g := families["uniform"].generateRandomGame(t, 1, 1, sizes...)
		for index := range g.Payoffs[0] {
			g.Payoffs[0][index] *= 1e12
		}
		if relativeGap := computeRelativeGap(g, mustSolve(t, g, solve.Options{}).Profile); !(relativeGap <= 1e-9) {
			t.Errorf("%v: a player gains %g of its range", sizes, relativeGap)
		}
	}
}

func TestLargePenaltiesKeepAccuracy(t *testing.T) {
	for _, sizes := range [][]int{{4, 4}, {20, 20}, {50, 40}, {4, 4, 4}} {
		for seed := range uint64(6) {
			g := families["uniform"].generateRandomGame(t, seed, 1-float64(seed%2)/10, sizes...)
			g.Payoffs[0][0], g.Payoffs[1][0] = -1e12, 1e12
			if gap := mustSolve(t, g, solve.Options{}).Gap.Value; gap > 1e-3 {
				t.Errorf("%v, seed %d: the gap is %g", sizes, seed, gap)
			}
		}
	}
}

func TestLargeGameWithPenaltyIsSolvedAccurately(t *testing.T) {
	g := families["uniform"].generateRandomGame(t, 0, 0.02, 160, 160)
	g.Payoffs[0][0], g.Payoffs[1][0] = -1e14, -1e14
	if found := mustSolve(t, g, solve.Options{}); found.Gap.Value > 1e-9 || !strings.Contains(found.Reason, "losses capped") {
		t.Errorf("the gap is %g; %s", found.Gap.Value, found.Reason)
	}
}

func TestSmallGamesAreSolvedInFractions(t *testing.T) {
	g := mustNewTable(t, []int{3, 3}, []float64{3, 0, -3, 0, 3, -4, 0, 0, 1}, []float64{-3, 0, 3, 0, -3, 4, 0, 0, -1})
	found := mustSolve(t, g, solve.Options{})
	if expected := [][]string{{"1/12", "1/12", "5/6"}, {"1/3", "5/12", "1/4"}}; !reflect.DeepEqual(found.Exact, expected) || !isClose(found.Payoffs[0], 0.25) {
		t.Errorf("got %v paying %v, expected %v", found.Exact, found.Payoffs, expected)
	}
}

func TestPayoffsEqualAsFloatsAreDistinguished(t *testing.T) {
	g := mustNewTable(t, []int{2}, []float64{1.0 / 3, 0})
	g.SetExactPayoff(0, 1, big.NewRat(1, 3))
	if found := mustSolve(t, g, solve.Options{All: true}); len(found.Equilibria) != 1 || found.Profile[0][1] != 1 {
		t.Errorf("a third is more than its decimal, but got %+v", found.Equilibria)
	}
}

func TestLargeZeroSumGamesAreSolved(t *testing.T) {
	for _, name := range []string{"uniform", "win-lose", "twins", "low-rank", "smooth"} {
		g := families[name].generateRandomGame(t, 1, 1, 150, 200)
		found := mustSolve(t, g, solve.Options{})
		if relativeGap := computeRelativeGap(g, found.Profile); !(relativeGap <= 1e-11) || !strings.Contains(found.Reason, "constant-sum") {
			t.Errorf("%s: a player gains %g of its range; %s", name, relativeGap, found.Reason)
		}
	}
}

func TestSolveStopsAtTargetGap(t *testing.T) {
	for _, sizes := range [][]int{{100, 100}, {5, 5, 5}} {
		g := families["uniform"].generateRandomGame(t, 2, 1, sizes...)
		if gap := mustSolve(t, g, solve.Options{Until: 0.01}).Gap.Value; gap > 0.01 || gap < 1e-8 {
			t.Errorf("%v: the target is 0.01, but the solver continued to %g", sizes, gap)
		}
		found, err := matrix.Solve(t.Context(), g, solve.Options{Until: 1e-30})
		if err != nil || found.Status != certify.Stalled || found.Gap.Value > 1e-11 {
			t.Errorf("%v: asked for 1e-30 and got %+v, %v", sizes, found, err)
		}
	}
}

func TestResultIsIndependentOfThreads(t *testing.T) {
	for _, c := range []struct {
		sizes   []int
		options solve.Options
	}{{[]int{40, 30}, solve.Options{}}, {[]int{3, 4, 3}, solve.Options{Seed: 5}}, {[]int{9, 9}, solve.Options{All: true}}} {
		g := families["digits"].generateRandomGame(t, 3, 0.5, c.sizes...)
		c.options.Threads = 1
		serial := mustSolve(t, g, c.options)
		c.options.Threads = 3
		if parallel := mustSolve(t, g, c.options); !reflect.DeepEqual(serial, parallel) {
			t.Errorf("%v: one thread gives %+v, and three %+v", c.sizes, serial, parallel)
		}
	}
}

func TestCancelledContextReturnsMeasuredProfile(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, sizes := range [][]int{{6, 6}, {40, 40}, {5, 5, 5}} {
		for _, competition := range []float64{0.9, 1} {
			g := families["uniform"].generateRandomGame(t, 2, competition, sizes...)
			for _, options := range []solve.Options{{}, {All: true}, {Concept: solve.Correlated}} {
				found, err := matrix.Solve(cancelled, g, options)
				if err != nil {
					t.Fatal(err)
				}
				if found.Status != certify.Interrupted || !(found.Gap.Value > 0) || found.Profile == nil && found.Joint == nil || options.All && (*found.Complete || found.Equilibria != nil) {
					t.Errorf("%v, %+v: got %+v", sizes, options, found)
				}
			}
		}
	}
}

func TestInvalidInputIsRejected(t *testing.T) {
	pennies := mustNewTable(t, []int{2, 2}, []float64{1, 0, 0, 1}, []float64{0, 1, 1, 0})
	cyclic := family(func(*rand.Rand, []int) func(int, []int) float64 {
		return func(player int, actions []int) float64 { return float64((actions[0] + actions[1] + player) % 2) }
	})
	for _, c := range []struct {
		sizes    []int
		options  solve.Options
		expected string
	}{
		{[]int{2, 300}, solve.Options{Concept: solve.Correlated}, "90004 deviations"},
		{[]int{2, 9000}, solve.Options{Concept: solve.CoarseCorrelated}, "18000 profiles times 9002 actions"},
		{[]int{2, 2, 2001}, solve.Options{}, "2005 actions"},
		{[]int{2, 2}, solve.Options{Concept: solve.Correlated, All: true}, "--all lists Nash"},
		{[]int{2, 2}, solve.Options{Concept: "perfect"}, "nash, ce, cce and qre"},
	} {
		_, err := matrix.Solve(t.Context(), cyclic.generateRandomGame(t, 0, 0, c.sizes...), c.options)
		if _, invalid := errors.AsType[*game.InputError](err); !invalid || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%v: got %v, expected %q", c.sizes, err, c.expected)
		}
	}
	pennies.Payoffs[0][0] = 1e308
	if _, err := matrix.Solve(t.Context(), pennies, solve.Options{}); err == nil {
		t.Error("a payoff of 1e308 was accepted")
	}
}
