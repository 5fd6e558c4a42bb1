package formula

import (
	"math"
	"slices"
	"sync"

	"example.com/settle.git/internal/numeric/proof"
	"example.com/settle.git/internal/numeric/symbolic"
)

// A boundsFunc bounds component k of an input, or all if k is negative, given the bounds of its arguments.
type boundsFunc func(k int, args []proof.Interval) proof.Interval

// newTableBounds bounds a table with the given number of rows, which has a column for each component.
func newTableBounds(rows, size int, at func(row, k int) float64) boundsFunc {
	return func(k int, _ []proof.Interval) proof.Interval {
		first, end := 0, size
		if k >= 0 {
			first, end = k, k+1
		}
		low, high := math.Inf(1), math.Inf(-1)
		for row := range rows {
			for k := first; k < end; k++ {
				x := at(row, k)
				low, high = min(low, x), max(high, x)
			}
		}
		return proof.NewEnclosingInterval(low, high)
	}
}

// newDrawBounds bounds the support of a draw or, if the expected game has it at its mean, that mean.
func (g *Game) newDrawBounds(d Draw, everyRound bool) boundsFunc {
	return func(_ int, args []proof.Interval) proof.Interval {
		switch atMean := everyRound && g.hasExactMean; {
		case atMean && d.Distribution == "uniform":
			return args[0].Add(args[1]).Mul(proof.NewEnclosingInterval(0.5))
		case atMean:
			return args[0]
		case d.Distribution == "uniform":
			return args[0].Hull(args[1])
		case d.Distribution == "bernoulli":
			return proof.NewEnclosingInterval(0, 1)
		case d.Distribution == "lognormal" || d.Distribution == "exponential":
			return args[0].Mul(proof.NewEnclosingInterval(0, math.Inf(1)))
		}
		return proof.Unbounded
	}
}

func (g *Game) computeLeafRange(leaf *symbolic.Node, k int, of func(*symbolic.Node) proof.Interval) proof.Interval {
	switch {
	case leaf.Op == symbolic.Round:
		return proof.NewEnclosingInterval(1, math.Inf(1))
	case leaf.Op == symbolic.Action:
		return g.groups[leaf.Over].actions[leaf.Index].computeRange(of)
	case g.inputBounds[leaf] == nil:
		return proof.Unbounded
	}
	args := make([]proof.Interval, len(leaf.Args))
	for i, arg := range leaf.Args {
		args[i] = of(arg)
	}
	return g.inputBounds[leaf](k, args)
}

func (a *action) computeRange(of func(*symbolic.Node) proof.Interval) proof.Interval {
	if a.radius != nil {
		return of(a.radius).Mul(proof.NewEnclosingInterval(-1, 1))
	}
	low, high := of(a.low).Low, math.Inf(1)
	if !a.high.IsNumber(high) {
		high = of(a.high).High
	}
	if a.maxTotal != nil && !a.maxTotal.IsNumber(math.Inf(1)) && a.low.Size == 1 {
		high = min(high, of(a.maxTotal).High-float64(a.node.Size-1)*low)
	}
	return proof.NewEnclosingInterval(low, high)
}

func (w *sparseWeights) buildProofNetwork() *proof.Network {
	players := len(w.start) - 1
	rowSums := func(part func(Link) float64) proof.Interval {
		return newTableBounds(players, 1, func(p, _ int) (sum float64) {
			for _, l := range w.incomingLinks(p) {
				sum += part(l)
			}
			return sum
		})(0, nil)
	}
	return &proof.Network{
		Positive: rowSums(func(l Link) float64 { return max(l.Weight, 0) }),
		Negative: rowSums(func(l Link) float64 { return min(l.Weight, 0) }),
		Self:     newTableBounds(players, 1, func(p, _ int) float64 { return w.findWeight(int32(p), int32(p)) })(0, nil),
		Norm:     sync.OnceValue(w.boundSpectralNorm),
		IsSymmetric: sync.OnceValue(func() bool {
			return !slices.ContainsFunc(w.links, func(l Link) bool { return w.findWeight(l.To, l.From) != l.Weight })
		}),
	}
}

// boundSpectralNorm bounds the spectral norm of |W|. No eigenvalue of |W|ᵀ|W| exceeds the largest factor by which it
// multiplies an entry of a positive vector, and a few steps of the power method make that tight.
func (w *sparseWeights) boundSpectralNorm() float64 {
	const steps = 16
	players, bound := len(w.start)-1, math.Inf(1)
	v, received, back := slices.Repeat([]float64{1}, players), make([]float64, players), make([]float64, players)
	for range steps {
		clear(received)
		clear(back)
		for _, l := range w.links {
			received[l.To] += math.Abs(l.Weight) * v[l.From]
		}
		for _, l := range w.links {
			back[l.From] += math.Abs(l.Weight) * received[l.To]
		}
		growth := 0.0
		for p := range v {
			growth = max(growth, back[p]/v[p])
		}
		if bound = min(bound, growth); growth == 0 {
			break
		}
		for p := range v {
			v[p] = back[p]/growth + v[p]/100 // stays positive
		}
	}
	return math.Sqrt(bound)
}
