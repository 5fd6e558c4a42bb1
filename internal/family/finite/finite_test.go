package finite_test

import (
	"math"
	"strings"
	"testing"

	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/solve"
)

func TestDefaultLearnerConvergesInFiniteGames(t *testing.T) {
	const (
		zeroSum    = "game: {type: finite, payoffs: [[3, 0, -3], [0, 3, -4], [0, 0, 1]]}\n"
		generalSum = "game: {type: finite, payoffs: [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]}\n"
	)
	for experiment, expected := range map[string]string{
		zeroSum + "until: 1e-9":              "optimistic,",
		zeroSum + "feedback: {noise: 0.1}":   "regret-matching+,",
		generalSum:                           "optimistic-hedge,",
		generalSum + "feedback: {delay: 20}": "regret-matching+,",
		generalSum + "feedback: payoff":      "tsallis-inf,",
	} {
		doc, result := spectest.OpenAndRun(t, spectest.WriteTempFile(t, "game.yaml", experiment))
		if !strings.HasPrefix(doc.LearnerChoice, expected) || !result.Reached.LastIsNash && !result.Reached.AverageIsNash {
			t.Errorf("%s\nplayed %s: %s", experiment, doc.LearnerChoice, result.Reached.Statement)
		}
	}
}

func TestFiniteExamplesMatchTheirDescriptions(t *testing.T) {
	if _, result := spectest.OpenAndRun(t, "rock-paper-scissors"); result.Reached.LastIsNash || !result.Reached.AverageIsNash {
		t.Errorf("rock-paper-scissors: %s", result.Reached.Statement)
	}
	if _, result := spectest.OpenAndRun(t, "shapley"); result.Reached.AverageIsNash || result.Reached.Joint != solve.CoarseCorrelated {
		t.Errorf("shapley: %s", result.Reached.Statement)
	}
	if _, result := spectest.OpenAndRun(t, "shapley", "learner=swap-regret"); result.Reached.Joint != solve.Correlated {
		t.Errorf("shapley with swap-regret: %s", result.Reached.Statement)
	}
	if _, result := spectest.OpenAndRun(t, "importance-weight"); math.Abs(result.Profile[0][0]-0.8) > 0.01 {
		t.Errorf("without its weight the bandit plays %v", result.Profile)
	}
	if _, result := spectest.OpenAndRun(t, "auction", "rounds=1000"); result.Profile[2][16] < 0.9 {
		t.Errorf("the bidder with the highest value does not bid the second value: %v", result.Profile[2])
	}
	doc, _ := spectest.OpenAndRun(t, "dominated")
	found, err := doc.Solve(t.Context(), solve.Options{Concept: solve.CoarseCorrelated})
	if err != nil || math.Abs(found.Equilibria[0].Payoffs[0]-1.75) > 1e-9 {
		t.Errorf("dominated: %+v, %v", found, err)
	}
}

func TestAGridIsSolvedByItsTable(t *testing.T) {
	doc, _ := spectest.OpenAndRun(t, "price-war", "rounds=1")
	if found, err := doc.Solve(t.Context(), solve.Options{}); err != nil || found.Gap.Value > 1e-9 || len(found.Profile) != 4 {
		t.Errorf("%+v, %v", found, err)
	}
}
