package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/random"
)

// SamplePosterior returns a model whose mean is a function drawn from the posterior, within the span of the
// anchors. It supports only prediction, and is valid until m changes.
func (m *Model) SamplePosterior(key random.Key) *Model {
	drawn := *m
	p, n := &drawn.state.Posterior, m.state.Posterior.Factor.Size
	if n == 0 {
		return &drawn
	}
	covariance := mat.NewSymDense(n, nil)
	for i := range n {
		for j, change := range p.CovarianceChange.row(i)[:i] {
			covariance.SetSym(i, j, change)
		}
		covariance.SetSym(i, i, 1+p.CovarianceChange.row(i)[i])
	}
	// Exact data leave the covariance singular, where a Cholesky factor would fail.
	var eigen mat.EigenSym
	var axes mat.Dense
	if !eigen.Factorize(covariance, true) {
		return &drawn
	}
	eigen.VectorsTo(&axes)
	p.Weights.Data = slices.Clone(p.Weights.Data)
	for j, variance := range eigen.Values(nil) {
		along := math.Sqrt(max(variance, 0)) * key.With(uint64(j)).Normal()
		for i := range n {
			p.Weights.row(i)[0] += along * axes.At(i, j)
		}
	}
	return &drawn
}
