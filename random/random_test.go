package random

import (
	"math"
	"slices"
	"testing"
)

const sampleCount = 50_000

// Seed(0) is the first output of SplitMix64 from state 0, and each Increment advances that state.
func TestWithMatchesSplitMix64(t *testing.T) {
	for i, expected := range []Key{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f} {
		if actual := Seed(uint64(i) * Increment); actual != expected {
			t.Errorf("output %d is %#x, expected %#x", i, actual, expected)
		}
	}
}

// Stored results depend on these streams. The expected values come from a separate implementation.
func TestStreamsAreFrozen(t *testing.T) {
	for i, c := range []struct {
		key, expected   Key
		uniform, normal float64
	}{
		{Seed(1), 0x910a2dec89025cc1, 0.5665615751722809, -1.0594835947570862},
		{Seed(1).With(7), 0x1f19b669ed0688ec, 0.12148609243470265, -0.4737984803233464},
		{Seed(1).For("loss"), 0x8d8e0b754695cb4c, 0.5529486810033496, 0.8293576352526182},
		{Seed(42).With(3).At(Seed(42).For("noise 0").With(9)), 0xaca963d129e3f2e8, 0.674459684911099, 0.43641682229068307},
	} {
		if c.key != c.expected || c.key.Uniform() != c.uniform || math.Abs(c.key.Normal()-c.normal) > 1e-14 {
			t.Errorf("case %d: got %#x, %v, %v; expected %#x, %v, %v", i, c.key, c.key.Uniform(), c.key.Normal(), c.expected, c.uniform, c.normal)
		}
	}
}

func TestExtremeKeysGiveBoundedDraws(t *testing.T) {
	for _, key := range []Key{0, 1 << 31, math.MaxInt32, math.MaxUint64} {
		if u, z := key.Uniform(), key.Normal(); !(0 < u && u < 1 && math.Abs(z) < 6.7) {
			t.Errorf("key %#x gives %v and %v, expected draws in (0, 1) and (-6.7, 6.7)", key, u, z)
		}
	}
}

func TestDrawsFollowTheirDistributions(t *testing.T) {
	const criticalValue = 1.95 // of the Kolmogorov-Smirnov statistic, at a significance of 0.001
	root := Seed(1)
	getRoundKey := func(i uint64) Key { return root.At(root.For("round").With(i)) }
	for stream, getKey := range map[string]func(uint64) Key{"Seed": Seed, "With": root.With, "At": getRoundKey} {
		for distribution, evaluateCDF := range map[string]func(Key) float64{
			"uniform": Key.Uniform,
			"normal":  func(k Key) float64 { return math.Erfc(-k.Normal()/math.Sqrt2) / 2 },
		} {
			quantiles, distance := make([]float64, sampleCount), 0.0
			for i := range quantiles {
				quantiles[i] = evaluateCDF(getKey(uint64(i)))
			}
			slices.Sort(quantiles)
			for i, q := range quantiles {
				distance = max(distance, q-float64(i)/sampleCount, float64(i+1)/sampleCount-q)
			}
			if statistic := distance * math.Sqrt(sampleCount); !(statistic < criticalValue) {
				t.Errorf("%s draws from %s: the statistic is %.2f, expected below %v", distribution, stream, statistic, criticalValue)
			}
		}
	}
}

func TestRelatedKeysAreIndependent(t *testing.T) {
	const (
		binCount      = 8
		criticalValue = 103.4 // of χ² with 63 degrees of freedom, at a significance of 0.001
		expected      = float64(sampleCount) / (binCount * binCount)
	)
	root, rounds := Seed(2), Seed(2).For("round")
	for name, getPair := range map[string]func(i uint64) (Key, Key){
		"adjacent seeds":   func(i uint64) (Key, Key) { return Seed(2 * i), Seed(2*i + 1) },
		"adjacent indices": func(i uint64) (Key, Key) { return root.With(2 * i), root.With(2*i + 1) },
		"swapped indices":  func(i uint64) (Key, Key) { return root.With(i).With(i + 1), root.With(i + 1).With(i) },
		"parent and child": func(i uint64) (Key, Key) { return root.With(i), root.With(i).With(0) },
		"purposes":         func(i uint64) (Key, Key) { return root.For("noise 0").With(i), root.For("noise 1").With(i) },
		"adjacent rounds":  func(i uint64) (Key, Key) { return root.At(rounds.With(2 * i)), root.At(rounds.With(2*i + 1)) },
		"adjacent players": func(i uint64) (Key, Key) { return root.With(0).At(rounds.With(i)), root.With(1).At(rounds.With(i)) },
	} {
		var counts [binCount * binCount]float64
		for i := range uint64(sampleCount) {
			a, b := getPair(i)
			counts[int(binCount*a.Uniform())*binCount+int(binCount*b.Uniform())]++
		}
		statistic := 0.0
		for _, count := range counts {
			statistic += (count - expected) * (count - expected) / expected
		}
		if statistic > criticalValue {
			t.Errorf("%s: χ² is %.1f, expected at most %v", name, statistic, criticalValue)
		}
	}
}

func TestSampleIndexFollowsProbabilities(t *testing.T) {
	probabilities := []float64{0, 0.5, 0, 0.2, 0.3, 0}
	counts := make([]float64, len(probabilities))
	for i := range uint64(sampleCount) {
		counts[Seed(3).With(i).SampleIndex(probabilities)]++
	}
	for i, p := range probabilities {
		if expected := sampleCount * p; math.Abs(counts[i]-expected) > 4*math.Sqrt(expected*(1-p)) {
			t.Errorf("index %d was drawn %v times, expected about %v", i, counts[i], expected)
		}
	}
}

func TestQuantileIndexSkipsZeroProbabilities(t *testing.T) {
	probabilities := []float64{0, 0.25, 0, 0.7499, 0} // the sum is below 1
	for quantile, expected := range map[float64]int{0: 1, 0.2499: 1, 0.25: 3, 0.99999: 3} {
		if actual := QuantileIndex(probabilities, quantile); actual != expected {
			t.Errorf("quantile %v gives index %d, expected %d", quantile, actual, expected)
		}
	}
}
