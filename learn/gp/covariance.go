package gp

import (
	"math"

	"github.com/tphakala/simd/f64"

	"example.com/settle.git/internal/kernel/lanewise"
)

// Every kernel is a function of one inner product between lifted forms of the two points. A block of covariances
// is therefore a matrix product, followed by a few elementwise passes.

// A liftRole selects which argument of the kernel a point is lifted for.
type liftRole int

const (
	queryRole liftRole = iota
	anchorRole
)

// liftedSize returns the dimension of a lifted point.
func (k *Kernel) liftedSize() int {
	switch k.Type {
	case Linear:
		return len(k.Inputs)
	case Polynomial:
		return len(k.Inputs) + 1
	case Additive:
		return len(k.Inputs) * k.Degree
	case SquaredExponential, Matern:
		return len(k.Inputs) + 2
	}
	size := 0
	for i := range k.Parts {
		size += k.Parts[i].liftedSize()
	}
	return size
}

// liftPoints writes the lifted form of each of the first count rows of points to a column of dst. Distances are
// measured from origin, which is near the data, to avoid cancellation.
func (k *Kernel) liftPoints(dst, points matrix, count int, origin []float64, s liftRole) {
	if k.isComposite() {
		for i := range k.Parts {
			k.Parts[i].liftPoints(dst, points, count, origin, s)
			dst = dst.submatrix(k.Parts[i].liftedSize(), 0)
		}
		return
	}
	powers, stationary := k.powerCount(), k.isStationary()
	for i, input := range k.Inputs {
		scaled, centre, length := dst.row(i * powers)[:count], 0.0, k.Length[i]
		if stationary {
			centre = origin[input]
		}
		for j := range scaled {
			scaled[j] = (points.Data[j*points.Stride+input] - centre) / length
		}
		for p := i*powers + 1; p < (i+1)*powers; p++ {
			f64.Mul(dst.row(p)[:count], dst.row(p - 1)[:count], scaled)
		}
	}
	switch end := len(k.Inputs); {
	case stationary: // the inner product is -r²/2
		ones, halves := dst.row(end + int(s))[:count], dst.row(end+int(1-s))
		for j := range ones {
			ones[j], halves[j] = 1, -k.sumSquares(dst, j)/2
		}
	case k.Type == Polynomial:
		for j := range count {
			dst.row(end)[j] = 1
		}
	}
}

// powerCount returns the number of powers of each input in a lifted point.
func (k *Kernel) powerCount() int {
	if k.Type == Additive {
		return k.Degree
	}
	return 1
}

// sumSquares returns the sum of the squared input powers in one column of lifted.
func (k *Kernel) sumSquares(lifted matrix, column int) (sum float64) {
	for row := range len(k.Inputs) * k.powerCount() {
		power := lifted.Data[row*lifted.Stride+column]
		sum += float64(power * power)
	}
	return sum
}

// priorVariance returns the variance, before any data, at a column of lifted points.
func (k *Kernel) priorVariance(lifted matrix, column int) (variance float64) {
	switch {
	case k.isStationary():
		return k.Variance
	case k.Type == Polynomial:
		return k.Variance * math.Pow(1+k.sumSquares(lifted, column), float64(k.Degree))
	case !k.isComposite():
		return k.Variance * k.sumSquares(lifted, column)
	}
	for i := range k.Parts {
		own := k.Parts[i].priorVariance(lifted, column)
		if lifted = lifted.submatrix(k.Parts[i].liftedSize(), 0); i > 0 && k.Type == Product {
			variance *= own
		} else {
			variance += own
		}
	}
	return variance
}

// computeCovariances fills dst with a row for each of the first count anchors, and a column for each query.
func (k *Kernel) computeCovariances(dst []float64, queries, anchors matrix, count int, w *workspace) {
	if dst = dst[:count*queries.Stride]; count == 0 {
		return
	}
	if k.isComposite() {
		k.combineCovariances(dst, queries, anchors, count, w)
		return
	}
	multiplyTransposed(dst, queries, anchors, k.liftedSize(), count)
	switch k.Type {
	case SquaredExponential:
		lanewise.ExpInPlace(dst)
	case Matern:
		k.applyMatern(dst, w)
	case Polynomial:
		base := w.acquireBuffer(len(dst))
		copy(base.Data, dst)
		for range k.Degree - 1 {
			f64.Mul(dst, dst, base.Data)
		}
		w.releaseBuffer(base)
	}
	f64.Scale(dst, dst, k.Variance)
}

func (k *Kernel) combineCovariances(dst []float64, queries, anchors matrix, count int, w *workspace) {
	combine, other := f64.Add, w.acquireBuffer(len(dst))
	if k.Type == Product {
		combine = f64.Mul
	}
	for i := range k.Parts {
		part := &k.Parts[i]
		if i == 0 {
			part.computeCovariances(dst, queries, anchors, count, w)
		} else {
			part.computeCovariances(other.Data, queries, anchors, count, w)
			combine(dst, dst, other.Data)
		}
		queries, anchors = queries.submatrix(part.liftedSize(), 0), anchors.submatrix(part.liftedSize(), 0)
	}
	w.releaseBuffer(other)
}

// applyMatern turns -r²/2 into eˢ times 1, 1 - s or 1 - s + s²/3, where s = -r √(2 × smoothness).
func (k *Kernel) applyMatern(x []float64, w *workspace) {
	const rounding = 1e-13 // rounding error in r², whose square root would give a point a distance from itself
	f64.Affine(x, x, -4*k.Smoothness, -rounding)
	f64.ReLUInPlace(x)
	f64.Sqrt(x, x)
	buffer := w.acquireBuffer(len(x))
	decay := buffer.Data[:len(x)]
	f64.Neg(decay, x)
	lanewise.ExpInPlace(decay)
	switch k.Smoothness {
	case 0.5:
		copy(x, decay)
	case 1.5:
		f64.FMA(x, x, decay, decay)
	default:
		f64.AddScalar(x, x, 1.5)
		f64.Mul(x, x, x)
		f64.Affine(x, x, 1.0/3, 0.25)
		f64.Mul(x, x, decay)
	}
	w.releaseBuffer(buffer)
}
