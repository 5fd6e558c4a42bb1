package gp

import (
	"math"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/internal/kernel/vec"
)

// marginalLikelihood differentiates the log likelihood of a dataset with respect to its covariance matrix K.
type marginalLikelihood struct {
	*dataset
	priorMean *float64 // the prior mean; an unknown one is integrated out
	w         *workspace

	queries, anchors, covariances, perturbed, whitener matrix
	factor                                             choleskyFactor
	gradient                                           matrix // of the log likelihood in each entry of K
	noiseDerivative                                    float64
}

func newMarginalLikelihood(data *dataset, priorMean *float64, w *workspace) *marginalLikelihood {
	n := len(data.Moments)
	return &marginalLikelihood{dataset: data, priorMean: priorMean, w: w, factor: choleskyFactor{Inverse: matrix{}.enlarge(n, n)}}
}

func (e *marginalLikelihood) computeGramMatrix(dst *matrix, k *Kernel, origin []float64) {
	n := len(e.Moments)
	e.queries.reshape(k.liftedSize(), vec.RoundUpToBlocks(n))
	e.anchors.reshape(k.liftedSize(), vec.RoundUpToBlocks(n))
	k.liftPoints(e.queries, matrix{e.Points, e.Inputs}, n, origin, queryRole)
	k.liftPoints(e.anchors, matrix{e.Points, e.Inputs}, n, origin, anchorRole)
	k.computeCovariances(dst.reshape(n, vec.RoundUpToBlocks(n)).Data, e.queries, e.anchors, n, e.w)
}

// computeGradient sets e.gradient to (aaᵀ - P)/2, where P is the precision of the data and a = Py, and sets
// e.noiseDerivative.
func (e *marginalLikelihood) computeGradient(k *Kernel, noise float64, origin []float64) {
	n := len(e.Moments)
	row, y, weightedTargets := make([]float64, n), make([]float64, n), make([]float64, n)
	e.computeGramMatrix(&e.covariances, k, origin)
	e.factor.Size, e.factor.Lower = 0, e.factor.Lower[:0]
	e.whitener.reshape(n, vec.RoundUpToBlocks(n))
	for i, t := range e.Moments {
		copy(row, e.covariances.row(i))
		e.factor.solveLower(row)
		e.factor.appendRow(row, math.Sqrt(max(row[i]-vec.Dot(row[:i], row[:i]), 0)+max(noise, minNoiseRatio*row[i])/t.Count))
		for j := range i + 1 {
			e.whitener.row(i)[j] = e.factor.Inverse.row(j)[i]
		}
		y[i] = t.Mean
	}
	precision := e.gradient.reshape(n, vec.RoundUpToBlocks(n))
	multiplyTransposed(precision.Data, e.whitener, e.whitener, n, n)
	if e.priorMean == nil {
		for i := range row {
			row[i] = f64.Sum(precision.row(i)[:n])
		}
		for i, total := 0, f64.Sum(row); i < n; i++ {
			vec.AddScaled(precision.row(i)[:n], -row[i]/total, row)
		}
	}
	for i := range weightedTargets {
		weightedTargets[i] = vec.Dot(precision.row(i)[:n], y)
	}
	e.noiseDerivative = 0
	for i, t := range e.Moments {
		gradient := precision.row(i)[:n]
		f64.Scale(gradient, gradient, -0.5)
		vec.AddScaled(gradient, weightedTargets[i]/2, weightedTargets)
		e.noiseDerivative += gradient[i]/t.Count + (t.SquaredDeviations/noise-t.Count+1)/(2*noise)
	}
}

// computeLikelihoodChange returns the first-order change in the log likelihood if the kernel is replaced by k.
func (e *marginalLikelihood) computeLikelihoodChange(k *Kernel, origin []float64) float64 {
	e.computeGramMatrix(&e.perturbed, k, origin)
	change := e.perturbed.Data[:len(e.Moments)*e.perturbed.Stride]
	f64.Sub(change, change, e.covariances.Data)
	return vec.Dot(change, e.gradient.Data)
}
