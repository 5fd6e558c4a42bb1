package routing

import (
	"cmp"
	"math"
	"slices"
)

// maxDetourFactor is the multiple of the shortest path's cost at which a route is no longer a candidate.
const maxDetourFactor = 3

// path is a route as a list of arcs, with its free-flow cost.
type path struct {
	arcs      []int32
	cost      float64
	spurIndex int // the index of the first arc at which it deviates from the path that generated it
}

// extractPath returns the arcs of prefix followed by the path along parentArc to node.
func (g *Game) extractPath(parentArc []int32, node int32, prefix []int32) path {
	p := path{arcs: slices.Clone(prefix), spurIndex: len(prefix)}
	for ; parentArc[node] != NoArc; node = g.Arcs[parentArc[node]].Tail {
		p.arcs = append(p.arcs, parentArc[node])
	}
	slices.Reverse(p.arcs[p.spurIndex:])
	for _, a := range p.arcs {
		p.cost += g.CostFunctions[a].Fixed
	}
	return p
}

// findShortestPaths returns up to count shortest loopless paths, given first, the shortest. It is Yen's algorithm:
// each path deviates from an earlier one at a spur node, and continues by the shortest path.
func (s *dijkstraSearch) findShortestPaths(first path, count int, freeFlowCosts []float64) []path {
	g, found, costs := s.game, []path{first}, slices.Clone(freeFlowCosts)
	destination := g.Arcs[first.arcs[len(first.arcs)-1]].Head
	tree := TreeCache{ParentArc: make([]int32, g.NodeCount)}
	var candidates []path
	for len(found) < count {
		previous := found[len(found)-1]
		for spurIndex := previous.spurIndex; spurIndex < len(previous.arcs); spurIndex++ {
			root := previous.arcs[:spurIndex]
			copy(costs, freeFlowCosts)
			for _, a := range root { // block the nodes of the root path
				for out := g.firstOut[g.Arcs[a].Tail]; out < g.firstOut[g.Arcs[a].Tail+1]; out++ {
					costs[out] = math.Inf(1)
				}
			}
			for _, p := range found {
				if len(p.arcs) > spurIndex && slices.Equal(p.arcs[:spurIndex], root) {
					costs[p.arcs[spurIndex]] = math.Inf(1)
				}
			}
			if s.findShortestPath(&tree, g.Arcs[previous.arcs[spurIndex]].Tail, destination, costs) {
				candidates = append(candidates, g.extractPath(tree.ParentArc, destination, root))
			}
		}
		slices.SortStableFunc(candidates, func(a, b path) int { return cmp.Compare(a.cost, b.cost) })
		if len(candidates) == 0 || candidates[0].cost >= maxDetourFactor*first.cost {
			break
		}
		found, candidates = append(found, candidates[0]), candidates[1:]
	}
	return found
}
