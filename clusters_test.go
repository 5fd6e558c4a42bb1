package settle_test

import (
	"fmt"
	"math"
	"testing"

	"example.com/settle.git/internal/testutil/spectest"
)

// Under small steps of Hedge, play reaches stag/stag from the starts above the stable manifold of the mixed equilibrium.
// With equal payoffs for the two conventions that manifold is the diagonal x + y = 1.
func TestClustersCountTheBasinsOfACoordinationGame(t *testing.T) {
	result := spectest.LoadAndRun(t, `
game: {type: finite, actions: [stag, hare], payoffs: [[[1, 0], [0, 1]], [[1, 0], [0, 1]]]}
start: random
learner: {type: hedge, step: 0.5}
replicates: 101
rounds: 3000`)
	stagCount := 0
	for _, replicate := range result.Replicates {
		if replicate.Start[0]+replicate.Start[2] > 1 {
			stagCount++
		}
	}
	expected := fmt.Sprintf("%d replicates reached stag/stag and %d hare/hare", stagCount, 101-stagCount)
	if stagCount <= 50 {
		expected = fmt.Sprintf("%d replicates reached hare/hare and %d stag/stag", 101-stagCount, stagCount)
	}
	if result.ClusterStatement != expected {
		t.Errorf("got %q, expected %q", result.ClusterStatement, expected)
	}
}

func TestClustersSeparateEquilibriaAndNotScatter(t *testing.T) {
	const wells = `game: {players: [{actions: {x: [-%[1]g, %[1]g]}, cost: ((x/%[2]g)^2 - 1)^2}]}`
	for _, scales := range [][2]float64{{2, 1}, {0.002, 0.001}, {3000, 1000}} {
		result := spectest.LoadAndRun(t, fmt.Sprintf(wells, scales[0], scales[1]), "start=random", "replicates=30", "rounds=2000")
		if c := result.Clusters; len(c) != 2 || math.Abs(c[0].Profile[0][0]*c[1].Profile[0][0]/(scales[1]*scales[1])+1) > 0.01 {
			t.Errorf("the wells at ±%v give %v", scales[1], c)
		}
	}
	for input, settings := range map[string][]string{
		spectest.ThreeFirms: {"feedback.noise=1"},
		"bilinear":          {"learner={type: ogd, step: {initial: 0.1, decay: 0}}"},
		"cournot":           {},
	} {
		if result := spectest.LoadAndRun(t, input, append(settings, "start=random", "replicates=60", "rounds=1000")...); result.Clusters != nil {
			t.Errorf("%s: %s", input, result.ClusterStatement)
		}
	}
}

// The expected moments are those of the uniform distributions.
func TestRandomStartsAreUniform(t *testing.T) {
	const replicateCount = 2000
	for _, c := range []struct {
		game           string
		mean, variance float64
	}{
		{`{players: [{actions: {x: [1, 3]}, reward: x}]}`, 2, 1.0 / 3},
		{`{players: [{actions: {x: {size: 3, radius: 2}}, reward: "x[0]"}]}`, 0, 4.0 / 5},
		{`{type: finite, payoffs: [[1, 0], [0, 1], [0, 0]]}`, 1.0 / 3, 1.0 / 18},
		{`{players: [{actions: {x: {size: 3, total: 1}}, reward: "x[0]"}]}`, 1.0 / 3, 1.0 / 18},
		{`{players: [{actions: {x: {size: 3, total: [0, 1]}}, reward: "x[0]"}]}`, 1.0 / 4, 3.0 / 80},
		{`{players: [{actions: {x: {size: 3, range: [0, 1], total: 1.5}}, reward: "x[0]"}]}`, 1.0 / 2, 5.0 / 72},
	} {
		mean, variance := 0.0, 0.0
		for _, replicate := range spectest.LoadAndRun(t, "game: "+c.game, "start=random", "rounds=1", "learner=fixed", fmt.Sprint("replicates=", replicateCount)).Replicates {
			x := replicate.Profile[0]
			mean, variance = mean+x/replicateCount, variance+(x-c.mean)*(x-c.mean)/replicateCount
		}
		if math.Abs(mean-c.mean) > 4*math.Sqrt(c.variance/replicateCount) || math.Abs(variance/c.variance-1) > 0.11 {
			t.Errorf("%s: the mean is %v and the variance %v, expected %v and %v", c.game, mean, variance, c.mean, c.variance)
		}
	}
}
