package vec

import "math"

// A Product sets Dst to the transpose of B, times A: row i of Dst is the sum of A[j] × B[j, i] over the rows j,
// added in order and rounded once a term. B is finite, and followed by a block of padding.
type Product struct {
	Dst, A, B []float64
	// AStride is the length of a row of A and of Dst: 1, or whole blocks. If it is 1, a long row of B whose
	// weight is zero is never read.
	AStride, BStride int
	Rows, Columns    int // of B; both are positive
}

// Run computes the product.
func (p *Product) Run(isa ISA) {
	if isa != Plain {
		_, _, _ = p.Dst[:RoundUpToBlocks(p.Columns*p.AStride)], p.A[:p.Rows*p.AStride], p.B[:(p.Rows-1)*p.BStride+RoundUpToBlocks(p.Columns)]
		p.runKernel(isa)
		return
	}
	clear(p.Dst[:p.Columns*p.AStride])
	for j := range p.Rows {
		row := p.B[j*p.BStride:][:p.Columns]
		for lane, weight := range p.A[j*p.AStride:][:p.AStride] {
			for i, at := 0, lane; i < len(row) && weight != 0; i, at = i+1, at+p.AStride {
				p.Dst[at] = math.FMA(weight, row[i], p.Dst[at])
			}
		}
	}
}
