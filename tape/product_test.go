package tape

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestProductsAndTransposesMatchPlainOnesAtEveryWidth(t *testing.T) {
	for _, size := range [][3]int{{1, 3, 1}, {2, 1, 3}, {2, 2, 2}, {3, 5, 1}, {1, 4, 7}, {19, 17, 21}} {
		rows, inner, columns := size[0], size[1], size[2]
		var unbatched []float64
		for _, replicates := range []int{1, 20} {
			b := NewBatch(Options{Seed: 1, Replicates: replicates})
			left, right := b.Var(rows*inner, b.Draws("left", rows*inner).Normal()), b.Var(inner*columns, b.Draws("right", inner*columns).Normal())
			order := make([]int, rows*columns)
			for k := range order {
				order[k] = k%rows*columns + k/rows
			}
			actual := b.Var(len(order), MatMul(left.Get(), right.Get(), inner).Gather(order))
			read := func(v *Var, rows, columns, replicate int) *mat.Dense {
				return mat.NewDense(rows, columns, v.Array().ReadPlayer(make([]float64, rows*columns), 0, replicate))
			}
			var expected mat.Dense
			expected.Mul(read(left, rows, inner, replicates-1), read(right, inner, columns, replicates-1))
			if !mat.EqualApprox(read(actual, columns, rows, replicates-1), expected.T(), 1e-13) {
				t.Errorf("%v with %d replicates: the product is wrong", size, replicates)
			}
			if unbatched == nil {
				unbatched = read(actual, columns, rows, 0).RawMatrix().Data
			} else if !mat.Equal(mat.NewDense(columns, rows, unbatched), read(actual, columns, rows, 0)) {
				t.Errorf("%v: the first replicate depends on the width", size)
			}
		}
	}
}

func TestIterateStopsEachReplicateIndependently(t *testing.T) {
	for _, replicates := range []int{1, 20} {
		b := NewBatch(Options{Seed: 1, Replicates: replicates})
		start := b.Var(1, b.Draws("start", 1).Uniform().Times(100))
		halved := b.Var(1, Iterate([]*Value{start.Get()}, 6, func(state []*Value) ([]*Value, *Value) {
			half := state[0].Times(0.5)
			return []*Value{half}, half.Batch().Number(1).LessEqual(half)
		})[0])
		for r := range replicates {
			x := start.Array().At(0, 0, r)
			if expected := x / math.Exp2(min(max(math.Ceil(math.Log2(x)), 1), 6)); halved.Array().At(0, 0, r) != expected {
				t.Errorf("%v was halved to %v, expected %v", x, halved.Array().At(0, 0, r), expected)
			}
		}
	}
}
