package tape

import (
	"math"
	"testing"
)

func TestSampleIndexFollowsProbabilitiesInEveryLayout(t *testing.T) {
	const rounds = 400
	probabilities, rewards := []float64{0.5, 0, 0.2, 0.3, 0}, []float64{1, 10, 100, 1000, 10_000}
	for _, c := range []struct{ players, replicates int }{{1, 1}, {1, 20}, {5, 3}, {1500, 1}} {
		b := NewBatch(Options{Seed: 3, Replicates: c.replicates, Threads: 2})
		crowd := b.Crowd(0, c.players, len(probabilities))
		counts, rewardSum := crowd.Var(len(probabilities), b.Number(0)), crowd.Var(1, b.Number(0))
		sampledIndex := b.Vector(probabilities).SampleIndex(crowd.Draws("pick", 1).Uniform())
		counts.Add(sampledIndex.OneHot(len(probabilities)))
		rewardSum.Add(sampledIndex.Lookup(rewards))
		if err := b.Compile().Run(1, rounds); err != nil {
			t.Fatal(err)
		}
		b.Close()
		total := 0.0
		for k, probability := range probabilities {
			count := counts.Array().At(c.players-1, k, c.replicates-1)
			if total += count * rewards[k]; math.Abs(count-rounds*probability) > 4*math.Sqrt(rounds*probability*(1-probability)) {
				t.Errorf("%+v: a probability of %v was sampled %v times", c, probability, count)
			}
		}
		if actual := rewardSum.Array().At(c.players-1, 0, c.replicates-1); actual != total {
			t.Errorf("%+v: the rewards sum to %v, expected %v", c, actual, total)
		}
	}
}
