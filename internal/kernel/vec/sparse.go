package vec

// Sparse is a matrix in compressed sparse row format. The kernels read up to [SparseUnroll] columns and entries beyond the last row's,
// and require every column index, including those, to lie within the vector that they multiply.
type Sparse struct {
	RowOffsets []int32 // by row, and then the end
	Columns    []int32
	Entries    []float64
}

// SparseUnroll is the number of a row's entries that are processed at a time.
const SparseUnroll = 4

// A Sweep sets Dst to Base + Scale × Mx, one row after another. If Dst is X, that is a step of Gauss and
// Seidel's method.
type Sweep struct {
	Scale float64
	Sparse
	Dst, Base, X []float64
	Row, Step    int // the first row, and 1 or -1 for the direction
}

// Run processes as many rows as Dst has.
func (s *Sweep) Run(isa ISA) {
	end := s.RowOffsets[len(s.Dst)] + SparseUnroll
	_, _, _ = s.Columns[:end], s.Entries[:end], s.Base[len(s.Dst)-1]
	if isa != Plain {
		s.runKernel()
		return
	}
	for row := s.Row; uint(row) < uint(len(s.Dst)); row += s.Step {
		var sums [SparseUnroll]float64
		entries := s.Entries[s.RowOffsets[row]:s.RowOffsets[row+1]]
		for k, column := range s.Columns[s.RowOffsets[row]:][:len(entries)] {
			sums[k%SparseUnroll] += float64(entries[k] * s.X[column])
		}
		s.Dst[row] = s.Base[row] + float64(s.Scale*((sums[0]+sums[2])+(sums[1]+sums[3])))
	}
}
