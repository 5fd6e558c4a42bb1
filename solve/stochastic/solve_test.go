package stochastic_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/certify"
	"example.com/settle.git/game/markov"
	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/testutil/shareddata"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/stochastic"
)

func mustSolve(t *testing.T, input string, o solve.Options) *solve.Solution {
	t.Helper()
	doc, err := catalog.Builtin.Load(input, nil)
	if err != nil {
		t.Fatal(err)
	}
	found, err := doc.Solve(t.Context(), o)
	if err != nil || found.Status != certify.Converged {
		t.Fatal(found, err)
	}
	return found
}

func TestRatioGameHasKnownEquilibrium(t *testing.T) {
	s := mustSolve(t, "ratio", solve.Options{})
	if got := []float64{s.Profile[0][0], s.Profile[1][0], s.Values[1][0]}; !floats.EqualApprox(got, []float64{0.9519410160, 0.0504852540, -0.6058230480}, 1e-9) {
		t.Error(got)
	}
}

func TestRockPaperScissorsMatchesPublishedSolution(t *testing.T) {
	const third = 1.0 / 3
	expected := []float64{0, 1.0 / 9, -1.0 / 9, 0.368519, 0.298148, third, 0.257407, 0.409259, third, 0.479630, 0.187037, third}
	for _, layout := range []string{"phi", "to_state"} {
		s := mustSolve(t, shareddata.Dir(t, "markov", "dynamic_rps_"+layout+".csv"), solve.Options{})
		if got := slices.Concat(s.Values[0], s.Profile[0]); floats.Distance(got, expected, math.Inf(1)) > 1e-6 {
			t.Error(layout, got)
		}
	}
}

func TestOnlyTheTruceIsStrict(t *testing.T) {
	var strict []solve.Equilibrium
	for _, e := range mustSolve(t, "truce", solve.Options{All: true}).Equilibria {
		if e.Name != "not strict" {
			strict = append(strict, e)
		}
	}
	if len(strict) != 1 || !floats.EqualApprox(strict[0].Values[0], []float64{4, 5}, 1e-9) {
		t.Error(strict)
	}
}

func TestRandomGamesAreSolved(t *testing.T) {
	for seed := range uint64(24) {
		rng, zeroSum := rand.New(rand.NewPCG(seed, 0)), seed%4 == 0
		players, states, discount := 2+int(seed%2), 6, 0.95
		if zeroSum {
			states, discount = 130, 0.99
		}
		s := markov.Spec{Players: []string{"x", "y", "z"}[:players], Discounts: slices.Repeat([]float64{discount}, players)}
		for name := range states {
			state := markov.State{Name: fmt.Sprint(name), Choices: slices.Repeat([][]string{{"a", "b"}}, players)}
			for range 1 << players {
				rewards := []float64{rng.Float64(), rng.Float64(), rng.Float64()}[:players]
				if zeroSum {
					rewards[1] = -rewards[0]
				}
				state.Outcomes = append(state.Outcomes, markov.Outcome{Rewards: rewards, Transitions: []markov.Transition{{State: rng.IntN(states), Probability: 1}}})
			}
			s.States = append(s.States, state)
		}
		g, err := markov.New(s)
		if err != nil {
			t.Fatal(err)
		}
		found, err := stochastic.Solve(t.Context(), g, solve.Options{Threads: 2})
		if err != nil || found.Status != certify.Converged || g.NewEvaluator().Evaluate(found.Profile).Gap > 1e-8 {
			t.Errorf("seed %d: %s, with the gap %v; %v", seed, found.Reason, found.Gap.Value, err)
		}
	}
}
