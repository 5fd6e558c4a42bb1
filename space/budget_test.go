package space

import (
	"math"
	"testing"

	"example.com/settle.git/tape"
)

func TestSimplexGainEqualsTheGreedyGain(t *testing.T) {
	b := tape.NewBatch(tape.Options{Replicates: 20, Seed: 1})
	defer b.Close()
	crowd := b.Crowd(0, 3, 4)
	low, from := b.Vector([]float64{0, 0.5, -1, 0.25}), b.Vector([]float64{0.5, 0.5, 0, 1})
	direction := crowd.Draws("direction", 4).FixedPerRun().Uniform().Plus(-0.7)
	for _, high := range [][]float64{{9, 9, 9, 9}, {9, 0.5, 9, 9}, {1, 1, 1, 1}} {
		for _, minSum := range []float64{2, 1, -5} {
			budget := Budget{Crowd: crowd, Components: 4, Low: low, High: b.Vector(high), MinSum: b.Number(minSum), MaxSum: b.Number(2)}
			actual, expected := budget.MaxLinearGain(direction, from).Array(), budget.recordGreedyGain(direction, from).Array()
			for i := range 3 * 20 {
				if x, y := actual.At(i%3, 0, i/3), expected.At(i%3, 0, i/3); !(math.Abs(x-y) <= 1e-14) {
					t.Fatalf("high %v and a sum from %v give a gain of %v, expected %v", high, minSum, x, y)
				}
			}
		}
	}
}
