package routing

import (
	"math"
	"slices"
	"testing"
)

func TestRingLayoutKeepsNeighboursNearest(t *testing.T) {
	for _, nodes := range []int{12, 200} {
		var ring [][2]int
		for i := range nodes {
			ring = append(ring, [2]int{i, (i + 1) % nodes})
		}
		xs, ys := layOutGraph(nodes, ring)
		distance := func(i, j int) float64 { return math.Hypot(xs[i]-xs[j%nodes], ys[i]-ys[j%nodes]) }
		if slices.ContainsFunc(ring, func(l [2]int) bool { return !(3*distance(l[0], l[1]) < distance(l[0], l[0]+nodes/2)) }) {
			t.Errorf("%v %v", xs, ys)
		}
	}
}
