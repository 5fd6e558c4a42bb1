// Package gp is Gaussian-process regression that learns as data arrives.
//
// A [Model] needs nothing but the number of its inputs: it fits its own mean, amplitude, lengths and noise. Its
// posterior is exact until it has seen more distinct points than it may have anchors (inducing points). After that
// it keeps the anchors that span the points best, and the residual variance of an observation counts as noise (the
// FITC approximation). So time and memory stay bounded.
package gp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/internal/kernel/vec"
)

// Options describe a model. Only Inputs is required.
type Options struct {
	Inputs int
	Kernel Kernel
	// Noise is the standard deviation of an observation. It is fitted if it is zero.
	Noise float64
	// Mean is the prior mean. If it is nil, the mean is an unknown constant.
	Mean *float64
	// Widths optionally gives the range of each input, from which the lengths are initialised before the data
	// cover it.
	Widths []float64

	// Anchors is the maximum number of anchors, [DefaultAnchors] if zero. Prediction time is quadratic in it.
	Anchors int
	// Tolerance reduces the number of anchors: a point does not become one if the existing anchors determine its
	// value to within Tolerance times the noise's standard deviation.
	Tolerance float64
	// Memory is the maximum number of distinct points stored for fitting and for choosing anchors, 4096 if zero.
	// Beyond it the oldest quarter is dropped.
	Memory int
}

// Defaults of [Options].
const (
	DefaultAnchors = 256
	defaultMemory  = 4096
)

const (
	// A fit is due when the observations have grown by 1 / refitDivisor, so all fits cost a constant
	// multiple of the last one.
	refitDivisor = 3
	// A full memory drops 1 / evictionDivisor of its points, so that the refit that follows is rare.
	evictionDivisor = 4
)

// Model is a posterior over functions. Any number of goroutines may read it while none changes it.
// Its JSON or CBOR form restores it exactly.
type Model struct{ state state }

// state is stored by live agents. The JSON names of its fields, and of the types below it, are format 1.
type state struct {
	Options       Options
	Data          dataset `json:"Record"` // with Offset subtracted
	Offset        float64
	Posterior     posterior
	LogParameters []float64 `json:"Dials"` // see [fitter]

	Count        int  // of the observations
	NextFitCount int  `json:"Due"`     // the value of Count at the next fit
	IsConstant   bool `json:"Flat"`    // all observations were equal at the last fit, which therefore had no scale
	LacksAnchors bool `json:"Crowded"` // since the last fit, a point was not made an anchor because of Options.Anchors
}

// New returns a model with no observations.
func New(o Options) (_ *Model, err error) {
	o.Anchors, o.Memory, o.Widths = cmp.Or(o.Anchors, DefaultAnchors), cmp.Or(o.Memory, defaultMemory), slices.Clone(o.Widths)
	switch {
	case o.Inputs < 1 || o.Widths != nil && len(o.Widths) != o.Inputs:
		return nil, errors.New("the option Inputs must be at least 1, and Widths must be nil or have one entry for each input")
	case o.Noise != 0 && !isPositiveFinite(o.Noise*o.Noise) || o.Noise < 0 || !(o.Tolerance >= 0):
		return nil, errors.New("the noise and the tolerance must not be negative")
	case o.Anchors < 1 || o.Memory < evictionDivisor:
		return nil, errors.New("the option Anchors must be at least 1, and Memory at least 4")
	}
	if o.Kernel, err = o.Kernel.withDefaults(o.Inputs); err != nil {
		return nil, err
	}
	m := &Model{state{Options: o, Data: dataset{Inputs: o.Inputs}, NextFitCount: 1}}
	if o.Mean != nil {
		m.state.Offset, m.state.Options.Mean = *o.Mean, new(*o.Mean)
	}
	m.Fit()
	return m, nil
}

// AddObservations conditions the model on values. points holds their inputs, concatenated. The hyperparameters are refitted
// whenever the observation count has grown by a third. On error the model is unchanged.
func (m *Model) AddObservations(points []float64, values ...float64) error {
	const maxMagnitude = 1e100 // a product of two variances must not overflow
	s, inputs := &m.state, m.state.Options.Inputs
	if len(points) != inputs*len(values) {
		return fmt.Errorf("%d observations need %d inputs, not %d", len(values), inputs*len(values), len(points))
	}
	for _, numbers := range [][]float64{points, values} {
		if i := slices.IndexFunc(numbers, func(x float64) bool { return !(math.Abs(x) <= maxMagnitude) }); i >= 0 {
			return fmt.Errorf("cannot model the value %g; its magnitude must be at most 1e100", numbers[i])
		}
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	isStale := false
	for i, y := range values {
		if s.Count++; s.Count == 1 && s.Options.Mean == nil {
			s.Offset = y
		}
		x, full := points[i*inputs:][:inputs], len(s.Data.Moments) > s.Options.Memory
		if full {
			s.Data.dropOldest(s.Options.Memory / evictionDivisor)
		}
		isNew := s.Data.addObservation(x, y-s.Offset)
		needsFit := len(s.LogParameters) > 0 || s.LacksAnchors || s.Count == 1
		if isStale = isStale || needsFit && (s.Count >= s.NextFitCount || full) || s.IsConstant && y != s.Offset; !isStale {
			s.addObservation(x, y-s.Offset, isNew, w)
		}
	}
	if isStale {
		m.Fit()
	}
	return nil
}

func (s *state) addObservation(x []float64, y float64, isNew bool, w *workspace) {
	p := &s.Posterior
	projected := p.projectPoint(x, w)
	if isNew && projected.prior > 0 && projected.residual >= s.minResidualVariance() {
		if p.Factor.Size < s.Options.Anchors {
			projected = p.addAnchor(x, projected)
		} else {
			s.LacksAnchors = true
		}
	}
	p.applyKalmanUpdate(projected, y, 1, w)
}

// minResidualVariance returns the residual variance below which a point needs no anchor.
func (s *state) minResidualVariance() float64 {
	return s.Options.Tolerance * s.Options.Tolerance * s.Posterior.Noise
}

// Fit fits the hyperparameters and chooses the anchors immediately, ahead of the schedule of [Model.AddObservations].
func (m *Model) Fit() {
	const maxFitPoints = 160 // fitting time is cubic in the number of points
	s, w := &m.state, workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	var priorMean *float64
	if s.Options.Mean != nil {
		priorMean = new(0.0)
	}
	variance := s.Data.computeMeanSquare(priorMean)
	f := fitter{Options: &s.Options, variance: cmp.Or(variance, s.Offset*s.Offset, 1), logParameters: s.LogParameters}
	f.measureInputRanges(&s.Data)
	if f.computeHyperparameters(); len(f.logParameters) > 0 && variance > 0 {
		f.maximisePosterior(s.Data.subsample(maxFitPoints), priorMean, w)
	}
	s.Posterior = posterior{Origin: f.origin}
	s.Posterior.Kernel, s.Posterior.Noise = f.computeHyperparameters()
	s.LogParameters, s.NextFitCount, s.IsConstant, s.LacksAnchors = f.logParameters, s.Count+max(s.Count/refitDivisor, 1), variance == 0 && len(f.logParameters) > 0, false
	s.chooseAnchors(w)
	for i, t := range s.Data.Moments {
		s.Posterior.applyKalmanUpdate(s.Posterior.projectPoint(s.Data.point(i), w), t.Mean, t.Count, w)
	}
}

// chooseAnchors greedily adds the point with the largest residual variance as an anchor.
func (s *state) chooseAnchors(w *workspace) {
	p, n := &s.Posterior, len(s.Data.Moments)
	var lifted, features matrix // of all the points, a column each
	lifted.reshape(p.Kernel.liftedSize(), n)
	features.reshape(min(n, s.Options.Anchors), n)
	residuals := make([]float64, n)
	p.Kernel.liftPoints(lifted, matrix{s.Data.Points, s.Data.Inputs}, n, p.Origin, anchorRole)
	for i := range residuals {
		residuals[i] = p.Kernel.priorVariance(lifted, i) * (1 + nugget)
	}
	for m := range min(n, s.Options.Anchors) {
		maxIndex := f64.MaxIdx(residuals)
		if residuals[maxIndex] <= s.minResidualVariance() {
			return
		}
		x, row, explained := s.Data.point(maxIndex), features.row(m)[:n], w.product.reshape(n, 1).Data
		projected := p.addAnchor(x, p.projectPoint(x, w))
		p.Kernel.computeCovariances(row, w.queries, lifted, n, w)
		multiplyTransposed(explained, matrix{projected.features, 1}, features, m, n)
		for i := range row {
			row[i] = (row[i] - explained[i]) / projected.features[m]
			residuals[i] -= float64(row[i] * row[i])
		}
		residuals[maxIndex] = 0
	}
}

// predictBatchSize is the number of points that are predicted together.
const predictBatchSize = 32

// Predict fills mean and sd with the posterior mean and standard deviation of the function, excluding noise.
// points holds the concatenated inputs for each entry of mean. Large batches are fastest.
func (m *Model) Predict(points, mean, sd []float64) {
	s, w := &m.state, workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	for first := 0; first < len(mean); first += predictBatchSize {
		end := min(first+predictBatchSize, len(mean))
		s.Posterior.predictBatch(points[first*s.Options.Inputs:], mean[first:end], sd[first:end], s.Options.Mean == nil, w)
	}
	f64.AddScalar(mean, mean, s.Offset)
}

// PredictMean is [Model.Predict] for the mean alone. Its time is linear in the number of anchors.
func (m *Model) PredictMean(points, mean []float64) {
	s, w := &m.state, workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	weights, priorMean := s.Posterior.computeMeanWeights(s.Options.Mean == nil, w)
	for first := 0; first < len(mean); first += predictBatchSize {
		subset := mean[first:min(first+predictBatchSize, len(mean))]
		sums := w.sums.reshape(1, vec.RoundUpToBlocks(len(subset)))
		multiplyTransposed(sums.Data, s.Posterior.computeAnchorCovariances(points[first*s.Options.Inputs:], subset, w), weights, s.Posterior.Factor.Size, 1)
		f64.AddScalar(subset, sums.Data[:len(subset)], priorMean+s.Offset)
	}
}

// ObservationCount returns the number of observations.
func (m *Model) ObservationCount() int { return m.state.Count }

// Kernel returns the kernel with its fitted hyperparameters. The caller must not modify its slices.
func (m *Model) Kernel() Kernel { return m.state.Posterior.Kernel }

// NoiseStandardDeviation returns the standard deviation of an observation, as given or fitted.
func (m *Model) NoiseStandardDeviation() float64 { return math.Sqrt(m.state.Posterior.Noise) }

// InformationGain returns the mutual information of the observations and the function: ½ ln det(I + K / noise²).
func (m *Model) InformationGain() float64 { return m.state.Posterior.Gain }
