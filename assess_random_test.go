package settle_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/internal/testutil/randomgame"
	"example.com/settle.git/internal/testutil/spectest"
)

// Set SETTLE_RANDOM_GAMES=2000 for the full test.
func TestRandomGamesHaveNoFalseCertificateOrConvergence(t *testing.T) {
	learnerSettings := [][]string{
		{}, {}, {}, {"feedback.kind=payoff"}, {"feedback.loss=0.3"}, {"learner=fixed"},
		{"learner={type: ogd, step: 0.05}"}, {"learner={type: ogd, step: {initial: 0.5, decay: 2}}"},
	}
	counts := map[certify.Status]int{}
	for seed := range uint64(randomgame.GameCount(40)) {
		g, rng := randomgame.Generate(seed, randomgame.Options{Jumps: true}), rand.New(rand.NewPCG(seed, 1))
		settings := append([]string{"rounds=2000"}, learnerSettings[rng.IntN(len(learnerSettings))]...)
		if rng.IntN(2) == 0 {
			settings = append(settings, "start="+strings.ReplaceAll(fmt.Sprint(g.SampleProfile(rng)), " ", ","))
		}
		result, err := runRandomGame(t, g, settings)
		if _, isInputError := errors.AsType[*game.InputError](err); isInputError {
			counts["refused"]++ // a reward or a gradient is not finite
			continue
		} else if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		counts[result.Status]++
		deviation := g.FindBestDeviation(result.Profile)
		payoff := g.EvaluateReward(deviation.Player, result.Profile)
		describe := func() string {
			return fmt.Sprintf("seed %d, %v: %s with gap %v at %v, but %+v\n%s", seed, settings, result.Status, result.Gap, result.Profile, deviation, g.YAML())
		}
		if result.Gap.Kind != game.Estimate && result.Gap.Value < deviation.Gain*(1-1e-6) {
			t.Errorf("certificate below the true gap: %s", describe())
		}
		if result.Status == certify.Converged && deviation.Gain > 1e-6*max(1, math.Abs(payoff.Value)) {
			t.Errorf("false convergence: %s", describe())
		}
	}
	if t.Log(counts); counts[certify.Converged] == 0 {
		t.Error("no game converged")
	}
}

func runRandomGame(t *testing.T, g *randomgame.Game, settings []string) (*settle.Result, error) {
	e, err := spectest.Open(t, g.YAML(), settings...).ReadExperiment(t.Context())
	if err != nil {
		return nil, err
	}
	e.Threads = 1
	return settle.Run(t.Context(), e)
}
