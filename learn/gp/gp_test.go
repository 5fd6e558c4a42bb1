package gp_test

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/learn/gp"
)

type covariance func(x, y []float64) float64

func squaredExponential(x, y []float64) float64 {
	return 2 * math.Exp(-math.Pow(floats.Distance(x, y, 2)/0.3, 2)/2)
}

var smoothKernel = gp.Kernel{Variance: 2, Length: []float64{0.3}}

func drawUniform(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.Float64()
	}
	return x
}

func factoriseGram(t *testing.T, k covariance, points []float64, noise float64) *mat.Cholesky {
	n := len(points) / 2
	gram := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i {
			gram.SetSym(i, j, k(points[2*i:][:2], points[2*j:][:2]))
		}
		gram.SetSym(i, i, k(points[2*i:][:2], points[2*i:][:2])+noise*noise)
	}
	var factor mat.Cholesky
	if !factor.Factorize(gram) {
		t.Fatal("the reference failed")
	}
	return &factor
}

// computeDensePosterior is the textbook posterior.
func computeDensePosterior(t *testing.T, k covariance, points, values, queries []float64, noise float64) (mean, sd []float64) {
	factor := factoriseGram(t, k, points, noise)
	for x := range slices.Chunk(queries, 2) {
		cross, weights := mat.NewVecDense(len(values), nil), new(mat.VecDense)
		for i := range values {
			cross.SetVec(i, k(x, points[2*i:][:2]))
		}
		_ = factor.SolveVecTo(weights, cross)
		mean, sd = append(mean, floats.Dot(weights.RawVector().Data, values)), append(sd, math.Sqrt(k(x, x)-mat.Dot(weights, cross)))
	}
	return mean, sd
}

func newTrainedModel(t *testing.T, o gp.Options, points, values []float64) *gp.Model {
	m, err := gp.New(o)
	for i := 0; i < len(values) && err == nil; i++ {
		err = m.AddObservations(points[i*o.Inputs:][:o.Inputs], values[i])
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func predictAll(m *gp.Model, queries []float64) (mean, sd []float64) {
	mean, sd = make([]float64, len(queries)/2), make([]float64, len(queries)/2)
	m.Predict(queries, mean, sd)
	return mean, sd
}

func computeMaxDistance(a, b []float64) float64 { return floats.Distance(a, b, math.Inf(1)) }

func sampleSinusoid(rng *rand.Rand, points []float64, noise float64) (values []float64) {
	for x := range slices.Chunk(points, 2) {
		values = append(values, math.Sin(7*x[0])+x[1]+noise*rng.NormFloat64())
	}
	return values
}

func TestPosteriorEqualsTheDenseOne(t *testing.T) {
	one := []float64{1}
	matern := func(nu float64, poly func(s float64) float64) covariance {
		return func(x, y []float64) float64 {
			s := math.Sqrt(2*nu) * math.Hypot((x[0]-y[0])/0.5, (x[1]-y[1])/2)
			return poly(s) * math.Exp(-s)
		}
	}
	newMatern := func(nu float64) gp.Kernel {
		return gp.Kernel{Type: gp.Matern, Variance: 1, Length: []float64{0.5, 2}, Smoothness: nu}
	}
	line := gp.Kernel{Type: gp.Linear, Variance: 3, Length: one, Inputs: []int{1}}
	for i, c := range []struct {
		kernel   gp.Kernel
		expected covariance
	}{
		{smoothKernel, squaredExponential},
		{newMatern(0.5), matern(0.5, func(float64) float64 { return 1 })},
		{newMatern(1.5), matern(1.5, func(s float64) float64 { return 1 + s })},
		{newMatern(2.5), matern(2.5, func(s float64) float64 { return 1 + s + s*s/3 })},
		{line, func(x, y []float64) float64 { return 3 * x[1] * y[1] }},
		{gp.Kernel{Type: gp.Polynomial, Variance: 1, Length: one, Degree: 3}, func(x, y []float64) float64 { return math.Pow(1+floats.Dot(x, y), 3) }},
		{gp.Kernel{Type: gp.Additive, Variance: 1, Length: one}, func(x, y []float64) float64 {
			first, second := x[0]*y[0], x[1]*y[1]
			return first + second + first*first + second*second
		}},
		{gp.Kernel{Type: gp.Sum, Parts: []gp.Kernel{line, {Type: gp.Product, Parts: []gp.Kernel{smoothKernel, line}}}}, func(x, y []float64) float64 {
			return 3 * x[1] * y[1] * (1 + squaredExponential(x, y))
		}},
	} {
		rng := rand.New(rand.NewPCG(1, 2))
		points, queries := drawUniform(rng, 300), drawUniform(rng, 90)
		points = append(points, points[:100]...)
		for _, x := range points[:100] { // nearly repeated
			if c.kernel.Smoothness != 0.5 {
				points = append(points, x+1e-9*rng.Float64())
			}
		}
		values := sampleSinusoid(rng, points, 0.2)
		m := newTrainedModel(t, gp.Options{Inputs: 2, Kernel: c.kernel, Noise: 0.2, Mean: new(0.0)}, points, values)
		expectedMean, expectedSD := computeDensePosterior(t, c.expected, points, values, queries, 0.2)
		expectedGain := factoriseGram(t, c.expected, points, 0.2).LogDet()/2 - float64(len(values))*math.Log(0.2)
		for _, method := range []string{"point by point", "rebuilt"} {
			mean, sd := predictAll(m, queries)
			if t.Log(i, method, computeMaxDistance(mean, expectedMean), computeMaxDistance(sd, expectedSD)); !(computeMaxDistance(mean, expectedMean)+computeMaxDistance(sd, expectedSD) < 1e-8) {
				t.Errorf("kernel %d, %s: the posterior is off", i, method)
			}
			if !(math.Abs(m.InformationGain()-expectedGain) < 1e-6) {
				t.Errorf("kernel %d, %s: the gain is %v, expected %v", i, method, m.InformationGain(), expectedGain)
			}
			m.Fit()
		}
	}
}

func TestAnUnknownMeanIsAVeryWideConstant(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	points, queries := drawUniform(rng, 20), drawUniform(rng, 20)
	values := sampleSinusoid(rng, points, 0.2)
	m := newTrainedModel(t, gp.Options{Inputs: 2, Kernel: smoothKernel, Noise: 0.2}, points, values)
	mean, sd := predictAll(m, queries)
	meanOnly := make([]float64, len(mean))
	m.PredictMean(queries, meanOnly)
	expectedMean, expectedSD := computeDensePosterior(t, func(x, y []float64) float64 { return squaredExponential(x, y) + 1e6 }, points, values, queries, 0.2)
	if deviation := computeMaxDistance(mean, expectedMean) + computeMaxDistance(meanOnly, expectedMean) + computeMaxDistance(sd, expectedSD); !(deviation < 1e-5) {
		t.Errorf("off by %v", deviation)
	}
}

func TestBandsCoverDrawsFromThePrior(t *testing.T) {
	const draws, projected, queryCount = 60, 60, 40
	for name, c := range map[string]struct {
		gp.Options
		minCoverage, maxCoverage float64
	}{
		"given":       {gp.Options{Inputs: 2, Kernel: smoothKernel, Noise: 0.3, Mean: new(0.0)}, 0.935, 0.965},
		"few anchors": {gp.Options{Inputs: 2, Kernel: smoothKernel, Noise: 0.3, Mean: new(0.0), Anchors: 20}, 0.93, 0.97},
		"fitted":      {gp.Options{Inputs: 2}, 0.9, 0.97},
	} {
		rng, covered := rand.New(rand.NewPCG(1, 4)), 0.0
		for range draws {
			points, normals := drawUniform(rng, 2*(projected+queryCount)), mat.NewVecDense(projected+queryCount, nil)
			for i := range projected + queryCount {
				normals.SetVec(i, rng.NormFloat64())
			}
			var truth mat.VecDense
			truth.MulVec(factoriseGram(t, squaredExponential, points, 1e-5).RawU().T(), normals)
			values := make([]float64, projected)
			for i := range values {
				values[i] = truth.AtVec(i) + 0.3*rng.NormFloat64()
			}
			m := newTrainedModel(t, c.Options, nil, nil)
			if err := m.AddObservations(points[:2*projected], values...); err != nil {
				t.Fatal(err)
			}
			mean, sd := predictAll(m, points[2*projected:])
			for i := range mean {
				if math.Abs(mean[i]-truth.AtVec(projected+i)) <= 1.96*sd[i] {
					covered += 1.0 / (draws * queryCount)
				}
			}
		}
		if t.Log(name, covered); covered < c.minCoverage || covered > c.maxCoverage {
			t.Errorf("%s: the 95%% band covers %.3f", name, covered)
		}
	}
}

func TestFitIsScaleInvariant(t *testing.T) {
	for _, noise := range []float64{0, 0.1} {
		rng := rand.New(rand.NewPCG(1, 5))
		points, queries := drawUniform(rng, 300), drawUniform(rng, 100)
		values := sampleSinusoid(rng, points, noise)
		m := newTrainedModel(t, gp.Options{Inputs: 2}, points, values)
		mean, _ := predictAll(m, queries)
		deviation, lengths := computeMaxDistance(mean, sampleSinusoid(rng, queries, 0)), m.Kernel().Length
		if t.Log(deviation, lengths, m.NoiseStandardDeviation()); !(deviation < 0.005+2*noise && math.Abs(m.NoiseStandardDeviation()-noise) < 0.002+noise/4 && lengths[1] > 2*lengths[0]) {
			t.Errorf("noise %v: the fit is poor", noise)
		}
		floats.Scale(1e-3, points)
		floats.Scale(1e-3, queries)
		floats.Scale(1e6, values)
		floats.AddConst(1e9, values)
		scaled, _ := predictAll(newTrainedModel(t, gp.Options{Inputs: 2}, points, values), queries)
		floats.AddConst(-1e9, scaled)
		if floats.Scale(1e-6, scaled); !(computeMaxDistance(scaled, mean) < 1e-3) {
			t.Errorf("noise %v: other units move the mean by %v", noise, computeMaxDistance(scaled, mean))
		}
	}
}

func TestLongRunsStayBoundedAndRestoreExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 6))
	points, queries := drawUniform(rng, 3000), drawUniform(rng, 100)
	values := sampleSinusoid(rng, points, 0.1)
	m, restored := newTrainedModel(t, gp.Options{Inputs: 2, Anchors: 24, Memory: 100}, points, values[:700]), new(gp.Model)
	saved, _ := json.Marshal(m)
	if err := json.Unmarshal(saved, restored); err != nil {
		t.Fatal(err)
	}
	for i := 700; i < len(values); i++ {
		_, _ = m.AddObservations(points[2*i:][:2], values[i]), restored.AddObservations(points[2*i:][:2], values[i])
	}
	later, _ := json.Marshal(m)
	if again, _ := json.Marshal(restored); !slices.Equal(later, again) || len(later) > len(saved)*5/4 {
		t.Errorf("the state went from %d to %d bytes, and the restored one to %d", len(saved), len(later), len(again))
	}
	if mean, _ := predictAll(m, queries); !(computeMaxDistance(mean, sampleSinusoid(rng, queries, 0)) < 0.25) {
		t.Errorf("the mean is off by %v", computeMaxDistance(mean, sampleSinusoid(rng, queries, 0)))
	}
}

func TestManyNoiselessRepeatsKeepPosteriorAccurate(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 7))
	sites := drawUniform(rng, 40)
	points := slices.Repeat(sites, 500)
	for i := range 100 {
		points[40+i] += 1e-10 * rng.Float64()
	}
	mean, sd := predictAll(newTrainedModel(t, gp.Options{Inputs: 2}, points, sampleSinusoid(rng, points, 0)), sites)
	if deviation := computeMaxDistance(mean, sampleSinusoid(rng, sites, 0)); !(deviation < 1e-4 && slices.Max(sd) < 1e-3) {
		t.Errorf("off by %v, with a standard deviation of %v", deviation, slices.Max(sd))
	}
}

func TestInvalidInputIsRejected(t *testing.T) {
	for _, k := range []gp.Kernel{
		{Type: "cubic"}, {Type: gp.Sum}, {Length: []float64{1, 2, 3}}, {Length: []float64{0}}, {Variance: -1},
		{Inputs: []int{2}}, {Smoothness: 2}, {Degree: -1}, {Parts: []gp.Kernel{{}}},
	} {
		if _, err := gp.New(gp.Options{Inputs: 2, Kernel: k}); err == nil {
			t.Errorf("accepted %+v", k)
		}
	}
	m := newTrainedModel(t, gp.Options{Inputs: 1}, nil, nil)
	if m.AddObservations([]float64{1, 2}, 1, math.NaN()) == nil || m.AddObservations([]float64{1, 2}, 1) == nil || m.ObservationCount() != 0 {
		t.Error("accepted bad observations")
	}
}

func Example() {
	model, _ := gp.New(gp.Options{Inputs: 1})
	for x := 0.0; x < 6; x += 0.5 {
		_ = model.AddObservations([]float64{x}, math.Sin(x))
	}
	mean, sd := make([]float64, 1), make([]float64, 1)
	model.Predict([]float64{math.Pi / 2}, mean, sd)
	fmt.Printf("%.2f ± %.2f\n", mean[0], sd[0])
	// Output: 1.00 ± 0.00
}
