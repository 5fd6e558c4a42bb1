package randomgame_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/settle.git/internal/numeric/field"
	"example.com/settle.git/internal/testutil/randomgame"
	"example.com/settle.git/internal/testutil/spectest"
)

func TestBestDeviationInCournot(t *testing.T) {
	firm := randomgame.Player{Action: "x", Size: 1, High: 1, Reward: "x * (1 - sum(x))"}
	best := randomgame.New(true, firm, firm).FindBestDeviation([][]float64{{0.4}, {0.2}})
	if best.Player != 1 || math.Abs(best.Action[0]-0.3) > 1e-6 || math.Abs(best.Gain-0.01) > 1e-12 {
		t.Errorf("got %+v, expected player 1 to gain 0.01 at 0.3", best)
	}
}

func TestCompiledGameMatchesReference(t *testing.T) {
	for seed := range uint64(randomgame.GameCount(100)) {
		reference, rng := randomgame.Generate(seed, randomgame.Options{Jumps: true}), rand.New(rand.NewPCG(seed, 1))
		compiled, err := field.Open(spectest.Open(t, reference.YAML()).Game, 1, 1, 1)
		if err != nil {
			t.Fatal(err)
		}
		for range 8 {
			profile := reference.SampleProfile(rng)
			rewards, gradients := compiled.ComputePayoffs(compiled.Flatten(profile)), compiled.SplitByPlayer(compiled.ComputeGradient(compiled.NewVector(), compiled.Flatten(profile)))
			compare := func(name string, actual float64, expected randomgame.Number) {
				if expected.IsFinite() && math.Abs(actual-expected.Value) > expected.Error {
					t.Errorf("seed %d: %s at %v is %v, expected %+v\n%s", seed, name, profile, actual, expected, reference.YAML())
				}
			}
			for i := range profile {
				expected := reference.EvaluateReward(i, profile)
				compare("reward", rewards[i], expected)
				for k, derivative := range reference.EvaluateGradient(i, profile) {
					if expected.IsFinite() {
						compare("gradient", gradients[i][k], derivative)
					}
				}
			}
		}
		compiled.Close()
	}
}
