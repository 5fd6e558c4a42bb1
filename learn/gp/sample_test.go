package gp

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.com/settle.git/random"
)

// With the kernel xy and unit noise, the slope after (1, 2) and (2, 3) has mean 8/6 and variance 1/6.
func TestDrawsFollowThePosterior(t *testing.T) {
	m, err := New(Options{Inputs: 1, Noise: 1, Mean: new(0.0), Kernel: Kernel{Type: Linear, Variance: 1, Length: []float64{1}}})
	if err != nil {
		t.Fatal(err)
	}
	if err := m.AddObservations([]float64{1, 2}, 2, 3); err != nil {
		t.Fatal(err)
	}
	gradient := make([]float64, 4000)
	for i := range gradient {
		m.SamplePosterior(random.Seed(uint64(i))).Predict([]float64{1}, gradient[i:i+1], []float64{0})
	}
	if mean, variance := stat.MeanVariance(gradient, nil); math.Abs(mean-8.0/6) > 0.02 || math.Abs(variance-1.0/6) > 0.012 {
		t.Errorf("the draws have mean %v and variance %v", mean, variance)
	}
}
