package exact

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

// Pivots on entries of every size, which convert between int64 and big.Int in both directions.
func TestExchangeMatchesFractions(t *testing.T) {
	const n = 4
	rng, conversionCount := rand.New(rand.NewPCG(1, 1)), 0
	for trial := range 600 {
		var expected [n][n]*big.Rat
		g := newIntegerMatrix(n, n, func(i, j int) *big.Int {
			entry := big.NewInt(int64(rng.Uint64()) >> (trial % 62) << rng.IntN(2))
			expected[i][j] = new(big.Rat).SetInt(entry)
			return entry
		})
		for range 8 {
			row, column := rng.IntN(n), rng.IntN(n)
			if g.cellSign(g.cellIndex(row, column)) <= 0 {
				continue
			}
			var next integerMatrix
			if next.pivotFrom(&g, row, column); next.usesBigInts != g.usesBigInts {
				conversionCount++
			}
			old := expected
			for i := range n {
				for j := range n {
					weight, entry, rest := old[i][column], old[row][j], old[i][j]
					if i == row {
						weight, rest = big.NewRat(-1, 1), new(big.Rat)
					}
					if j == column {
						entry, rest = big.NewRat(1, 1), new(big.Rat)
					}
					term := new(big.Rat).Mul(weight, entry)
					expected[i][j] = term.Sub(rest, term.Quo(term, old[row][column]))
					if got := new(big.Rat).SetFrac(next.getCell(next.cellIndex(i, j)), next.getCell(next.denominatorIndex())); got.Cmp(expected[i][j]) != 0 {
						t.Fatalf("trial %d: entry (%d, %d) is %v, expected %v", trial, i, j, got, expected[i][j])
					}
				}
			}
			g = next
			left, right := new(big.Rat).Mul(expected[0][0], expected[1][1]), new(big.Rat).Mul(expected[0][1], expected[1][0])
			if got := g.compareProducts(g.cellIndex(0, 0), g.cellIndex(1, 1), g.cellIndex(0, 1), g.cellIndex(1, 0)); got != left.Cmp(right) {
				t.Fatalf("trial %d: %v against %v compares as %d", trial, left, right, got)
			}
		}
	}
	if conversionCount < 100 {
		t.Errorf("only %d pivots changed the representation", conversionCount)
	}
}

func TestVertexBoundMatchesKnownValues(t *testing.T) {
	// A segment, a polygon, a simple 3-polytope (2f − 4), and the dual of a cyclic 4-polytope (f(f − 3)/2).
	for _, c := range [][3]int{{1, 9, 2}, {7, 2, 9}, {3, 5, 12}, {4, 4, 20}} {
		if got := ComputeVertexBound(c[0], c[1]); got != float64(c[2]) {
			t.Errorf("%d×%d: got %v, expected %d", c[0], c[1], got, c[2])
		}
	}
}
