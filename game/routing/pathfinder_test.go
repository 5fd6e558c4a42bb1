package routing

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

// newGridGame returns a grid in which every node is an origin. It has parallel links, loops, one-way links, and zones
// that routes may not pass through.
func newGridGame(t *testing.T, side int) *Game {
	t.Helper()
	const zoneCount = 3
	n, d := Network{FirstThruNode: zoneCount}, Demand{}
	addLinks := func(a, b int) { n.Links = append(n.Links, Link{From: a, To: b}, Link{From: b, To: a}) }
	for i := range side * side {
		node := zoneCount + i
		if i%side > 0 {
			addLinks(node, node-1)
		}
		if i >= side {
			addLinks(node, node-side)
		}
		if i%7 == 1 {
			n.Links = append(n.Links, Link{From: node, To: node}, Link{From: node, To: node - 1})
		}
		if i < 3*zoneCount {
			addLinks(node, i/3)
		}
		d.Trips = append(d.Trips, Trips{From: node, To: 0, Flow: 1})
	}
	d.Trips = append(d.Trips, Trips{From: 1, To: 0, Flow: 1})
	g, err := New(n, d)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func runBellmanFord(g *Game, origin int32, costs []float64) []float64 {
	distance := make([]float64, g.NodeCount)
	fillSlice(distance, math.Inf(1))
	distance[origin] = 0
	for changed := true; changed; {
		changed = false
		for i, arc := range g.Arcs {
			if candidate := distance[arc.Tail] + costs[i]; candidate < distance[arc.Head] {
				distance[arc.Head], changed = candidate, true
			}
		}
	}
	return distance
}

// sumParentCosts returns the cost of the parent arcs from origin to node, or +Inf if they do not lead there.
func sumParentCosts(g *Game, parentArc []int32, origin, node int32, costs []float64) (total float64) {
	for arcCount := 0; node != origin; arcCount++ {
		arc := parentArc[node]
		if arc == NoArc || arcCount > g.NodeCount || g.Arcs[arc].Head != node {
			return math.Inf(1)
		}
		total, node = total+costs[arc], g.Arcs[arc].Tail
	}
	return total
}

func TestHierarchyMatchesBellmanFord(t *testing.T) {
	g, r := newGridGame(t, 13), rand.New(rand.NewPCG(1, 0)) //nolint:gosec // test data
	finder, costs := g.NewPathFinder(1), make([]float64, len(g.Arcs))
	if finder.shortcuts == nil {
		t.Fatal("the game has no hierarchy")
	}
	for _, c := range []struct {
		name     string
		drawCost func() float64
	}{
		{"uniform", r.Float64},
		{"ties", func() float64 { return 0.1 * float64(1+r.IntN(2)) }},
		{"cycles of zero cost", func() float64 { return max(r.Float64()-0.4, 0) }},
		{"all zero", func() float64 { return 0 }},
		{"forty orders of magnitude", func() float64 { return math.Pow(10, 40*r.Float64()-20) }},
		{"closed arcs", func() float64 { return r.Float64() / float64(r.IntN(3)) }},
	} {
		for i := range costs {
			costs[i] = c.drawCost()
		}
		finder.SetCosts(costs)
		for _, origin := range g.Origins {
			paths := finder.FindPaths(0, origin.Node, &TreeCache{})
			for node, expected := range runBellmanFord(g, origin.Node, costs) {
				pathCost := sumParentCosts(g, paths.ParentArc, origin.Node, int32(node), costs)
				if !scalar.EqualWithinRel(paths.Distance[node], expected, 1e-14) || !scalar.EqualWithinRel(pathCost, expected, 1e-14) {
					t.Fatalf("%s: from %d to %d the distance is %g and the path costs %g, expected %g", c.name, origin.Node, node, paths.Distance[node], pathCost, expected)
				}
			}
		}
	}
}

func TestDenseNetworkHasNoHierarchy(t *testing.T) {
	const nodeCount, originCount = 120, 10
	var n Network
	var d Demand
	for i := range nodeCount * nodeCount {
		n.Links = append(n.Links, Link{From: i / nodeCount, To: i % nodeCount})
	}
	for origin := range originCount {
		d.Trips = append(d.Trips, Trips{From: origin, To: origin + 1, Flow: 1})
	}
	if g, err := New(n, d); err != nil || g.getHierarchy() != nil {
		t.Errorf("expected no hierarchy and no error, got the error %v", err)
	}
}
