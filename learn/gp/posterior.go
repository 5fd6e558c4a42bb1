package gp

import (
	"math"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/internal/kernel/lanewise"
	"example.com/settle.git/internal/kernel/vec"
)

// nugget is the share of its prior variance that is added at each anchor, to keep the factor stable.
const nugget = 1e-12

// A posterior describes the function by its values at some anchors. With L the Cholesky factor of
// their covariance, a point's features are L⁻¹ × its covariances with them. The function is the
// features times weights that are standard normal a priori, plus a residual that is zero at anchors.
// An observation is a Kalman update of the weights.
type posterior struct {
	Kernel Kernel  // with every hyperparameter set
	Noise  float64 // a variance
	Origin []float64

	Anchors  matrix // lifted, a column each
	Factor   choleskyFactor
	Capacity int `json:"Room"` // the number of anchors that the matrices can hold
	// CovarianceChange is the covariance of the weights, minus the identity.
	CovarianceChange matrix `json:"Shrunk"`
	// Weights has two columns: the mean weights given the observations, and given observations that are all 1. The
	// second is used to remove an unknown constant mean from the first.
	Weights matrix
	// WeightedMean / Precision estimates that constant.
	WeightedMean float64 `json:"Level"`
	Precision    float64
	Gain         float64 // the information gain
}

// A projection is a point expressed in the posterior's features, which are stored in the workspace.
type projection struct {
	features        []float64
	prior, residual float64 // variances
}

func (p *posterior) projectPoint(x []float64, w *workspace) projection {
	n := p.Factor.Size
	s := projection{features: w.features.reshape(n+1, 1).Data[:n]}
	p.Kernel.liftPoints(w.queries.reshape(p.Kernel.liftedSize(), 1), matrix{Data: x}, 1, p.Origin, queryRole)
	s.prior = p.Kernel.priorVariance(w.queries, 0)
	p.Kernel.computeCovariances(s.features, w.queries, p.Anchors, n, w)
	p.Factor.solveLower(s.features)
	s.residual = max(s.prior-vec.Dot(s.features, s.features), 0)
	return s
}

// addAnchor makes x an anchor, and returns its new projection. The new weight is independent of all observations
// at the other anchors.
func (p *posterior) addAnchor(x []float64, s projection) projection {
	n := p.Factor.Size
	if n == p.Capacity {
		p.Capacity += max(vec.Block, vec.RoundUpToBlocks(p.Capacity/4))
		p.Anchors = p.Anchors.enlarge(p.Kernel.liftedSize(), p.Capacity)
		p.Factor.Inverse, p.CovarianceChange = p.Factor.Inverse.enlarge(p.Capacity, p.Capacity), p.CovarianceChange.enlarge(p.Capacity, p.Capacity)
		p.Weights = matrix{append(p.Weights.Data, make([]float64, 2*p.Capacity+vec.Block-len(p.Weights.Data))...), 2}
	}
	own := math.Sqrt(s.residual + float64(nugget*s.prior))
	p.Kernel.liftPoints(p.Anchors.submatrix(0, n), matrix{Data: x}, 1, p.Origin, anchorRole)
	p.Factor.appendRow(s.features, own)
	return projection{features: append(s.features, own), prior: s.prior}
}

// applyKalmanUpdate conditions on the mean of count observations at the point s. Its residual counts as noise.
func (p *posterior) applyKalmanUpdate(s projection, mean, count float64, w *workspace) {
	n, features := len(s.features), matrix{s.features, 1}
	gain, expected := w.product.reshape(n, 1).Data[:n], w.sums.reshape(2, 1).Data
	multiplyTransposed(gain, features, p.CovarianceChange, n, n)
	multiplyTransposed(expected, features, p.Weights, n, 2)
	f64.Add(gain, gain, s.features)
	noise := max(p.Noise, minNoiseRatio*s.prior) / count
	innovationVariance := max(vec.Dot(gain, s.features), 0) + s.residual + noise
	innovation, constantResidual := (mean-expected[0])/innovationVariance, (1-expected[1])/innovationVariance
	for i, g := range gain {
		vec.AddScaled(p.CovarianceChange.row(i)[:n], -g/innovationVariance, gain)
		p.Weights.Data[2*i] += float64(g * innovation)
		p.Weights.Data[2*i+1] += float64(g * constantResidual)
	}
	p.WeightedMean += float64(innovation * constantResidual * innovationVariance)
	p.Precision += float64(constantResidual * constantResidual * innovationVariance)
	p.Gain += lanewise.Log.Evaluate(innovationVariance/noise) / 2
}

// computeAnchorCovariances returns the covariance of each anchor with each of points, and fills variances with
// their prior variances.
func (p *posterior) computeAnchorCovariances(points, variances []float64, w *workspace) matrix {
	n, inputs, lanes := p.Factor.Size, len(p.Origin), vec.RoundUpToBlocks(len(variances))
	queries := w.queries.reshape(p.Kernel.liftedSize(), lanes)
	clear(queries.Data)
	p.Kernel.liftPoints(queries, matrix{points, inputs}, len(variances), p.Origin, queryRole)
	for i := range variances {
		variances[i] = p.Kernel.priorVariance(queries, i)
	}
	p.Kernel.computeCovariances(w.covariances.reshape(n, lanes).Data, queries, p.Anchors, n, w)
	return w.covariances
}

// computeMeanWeights expresses the posterior mean as priorMean plus column times the covariances with the anchors.
func (p *posterior) computeMeanWeights(unknownMean bool, w *workspace) (column matrix, priorMean float64) {
	if unknownMean && p.Precision > 0 {
		priorMean = p.WeightedMean / p.Precision
	}
	n := p.Factor.Size
	column = w.product.reshape(n, 1)
	for i := range n {
		column.Data[i] = p.Weights.Data[2*i] - float64(priorMean*p.Weights.Data[2*i+1])
	}
	for i := range n {
		column.Data[i] = vec.Dot(p.Factor.Inverse.row(i)[i:n], column.Data[i:n])
	}
	return column, priorMean
}

// predictBatch is [Model.Predict] for at most predictBatchSize points. The prior mean is zero unless unknownMean
// is set.
func (p *posterior) predictBatch(points, mean, sd []float64, unknownMean bool, w *workspace) {
	n, lanes := p.Factor.Size, vec.RoundUpToBlocks(len(mean))
	features, sums := w.features.reshape(n, lanes), w.sums.reshape(3, lanes)
	p.Factor.multiplyInverse(features, p.computeAnchorCovariances(points, sd, w))
	multiplyTransposed(sums.Data, features, p.Weights, n, 2)
	multiplyTransposed(w.product.reshape(n, lanes).Data, features, p.CovarianceChange, n, n)
	dotColumns(sums.row(2), features, w.product, n)
	for i := range mean {
		mean[i], sd[i] = sums.Data[i], max(sd[i]+sums.row(2)[i], 0)
		if constantResidual := 1 - sums.row(1)[i]; unknownMean && p.Precision > 0 {
			mean[i] += constantResidual * p.WeightedMean / p.Precision
			sd[i] += constantResidual * constantResidual / p.Precision
		}
		sd[i] = math.Sqrt(sd[i])
	}
}
