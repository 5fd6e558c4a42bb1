package settle_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	settle "example.com/settle.git"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/rundata"
)

func TestDensePathSamplesEveryEarlyRoundAndChangesNothingElse(t *testing.T) {
	e := spectest.LoadExperiment(t, "rock-paper-scissors", "rounds=3000", "replicates=2")
	plain := spectest.Run(t, e)
	e.ClosePath = true
	dense := spectest.Run(t, e)
	if !reflect.DeepEqual(dense.Replicates, plain.Replicates) || !reflect.DeepEqual(dense.Profile, plain.Profile) {
		t.Error("the result changed")
	}
	if dense.Path.Names[6] != "row: rock"+rundata.LastPlaySuffix || !slices.IsSorted(dense.Path.Rounds) || dense.Path.Rounds[149] != 150 {
		t.Fatal(dense.Path.Names, dense.Path.Rounds)
	}
	// The average after a round takes in the play that the round before left.
	average, last := dense.Path.Column(0), dense.Path.Column(6)
	for n := 2.0; n <= 150; n++ {
		if i := int(n) - 1; math.Abs(n*average[i]-(n-1)*average[i-1]-last[i-1]) > 1e-10 {
			t.Fatalf("round %v: the average went from %v to %v by playing %v", n, average[i-1], average[i], last[i-1])
		}
	}
}

func TestSpreadIsThatOfTheSortedValues(t *testing.T) {
	draws := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		values, distinct := make([]float64, 1+draws.IntN(120)), 1+draws.IntN(200)
		for i := range values {
			values[i] = float64(draws.IntN(distinct) - distinct/2)
		}
		sorted, s := slices.Sorted(slices.Values(values)), settle.ComputeSpread(values)
		for q, actual := range map[float64]float64{0.1: s.Low, 0.5: s.Median, 0.9: s.High} {
			position := q * float64(len(sorted)-1)
			below, above := sorted[int(math.Floor(position))], sorted[int(math.Ceil(position))]
			if expected := below + (above-below)*math.Mod(position, 1); math.Abs(actual-expected) > 1e-12 {
				t.Fatalf("quantile %v of %v is %v, expected %v", q, sorted, actual, expected)
			}
		}
	}
	inf := math.Inf(1)
	if s := settle.ComputeSpread([]float64{inf, inf, 1, inf, inf}); s.Median != inf {
		t.Errorf("the median is %v", s.Median)
	}
}
