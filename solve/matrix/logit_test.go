package matrix_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/finite"
	"example.com/settle.git/random"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/matrix"
)

func solveLogit(t *testing.T, sizes []int, payoffs [][]float64, lambda float64) *solve.Solution {
	t.Helper()
	table, err := finite.NewTable(sizes, payoffs)
	if err != nil {
		t.Fatal(err)
	}
	found, err := matrix.Solve(t.Context(), table, solve.Options{Concept: solve.Logit, Lambda: lambda})
	if err != nil || found.Status != certify.Converged || found.Gap.Measure != game.LogitMeasure {
		t.Fatalf("lambda %v: the solution is %+v, with the error %v", lambda, found, err)
	}
	return found
}

// computeLogitResponse sums over every pure profile.
func computeLogitResponse(payoffs []float64, profile [][]float64, player int, lambda float64) []float64 {
	values := make([]float64, len(profile[player]))
	for index, payoff := range payoffs {
		own, stride := 0, len(payoffs)
		for other, strategy := range profile {
			stride /= len(strategy)
			if action := index / stride % len(strategy); other == player {
				own = action
			} else {
				payoff *= strategy[action]
			}
		}
		values[own] += lambda * payoff
	}
	logTotal := floats.LogSumExp(values)
	for action := range values {
		values[action] = math.Exp(values[action] - logTotal)
	}
	return values
}

func TestLogitEquilibriumIsAFixedPoint(t *testing.T) {
	for seed, sizes := range [][]int{{4}, {2, 2}, {1, 3}, {6, 5}, {9, 9}, {3, 3, 3}, {2, 2, 2, 2}} {
		profileCount := 1
		for _, size := range sizes {
			profileCount *= size
		}
		payoffs := make([][]float64, len(sizes))
		for player := range payoffs {
			for index := range profileCount {
				payoffs[player] = append(payoffs[player], float64(1+3*player)*random.Seed(uint64(seed)).With(uint64(player)).With(uint64(index)).Uniform())
			}
		}
		for _, lambda := range []float64{0, 1e-6, 1, 30, 1e4} {
			profile := solveLogit(t, sizes, payoffs, lambda).Profile
			for player := range sizes {
				if expected := computeLogitResponse(payoffs[player], profile, player, lambda); !floats.EqualApprox(profile[player], expected, 1e-10) {
					t.Errorf("sizes %v, lambda %v: player %d plays %v, expected %v", sizes, lambda, player, profile[player], expected)
				}
			}
		}
	}
}

// In a pure coordination game, uniform play splits at lambda 2 into the solutions of m = tanh(lambda m / 2), for m = 2p − 1.
func TestLogitBranchSplits(t *testing.T) {
	for _, lambda := range []float64{1, 2, 3, 10} {
		t.Run(fmt.Sprint(lambda), func(t *testing.T) {
			found, m := solveLogit(t, []int{2, 2}, [][]float64{{1, 0, 0, 1}, {1, 0, 0, 1}}, lambda), 0.0
			if lambda > 2 {
				m = 1
				for range 200 {
					m = math.Tanh(lambda * m / 2)
				}
			}
			if p := found.Profile[0][0]; math.Abs(p-(1+m)/2) > 1e-12 || strings.Contains(found.Reason, "splits") != (lambda > 2) {
				t.Errorf("the probability is %v, expected %v; the reason is %q", p, (1+m)/2, found.Reason)
			}
		})
	}
}
