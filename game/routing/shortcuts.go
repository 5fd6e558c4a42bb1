package routing

import (
	"math"
	"slices"
)

// shortcutGraph is a [hierarchy] at given arc costs. A search in it is two linear passes with no priority queue, as
// in PHAST (Delling, Goldberg, Nowatzyk and Werneck, 2011).
type shortcutGraph struct {
	*hierarchy
	arcs []Arc
	// paths has, by edge, the cheapest paths through nodes of lower rank, and distances the cheapest of all.
	paths, distances []edgeCosts
	lastArcs         []struct{ up, down int32 } // of paths

	// Only the paths that are shortest become shortcuts.
	ascending, descending []shortcut
	firstAscending        []int32 // by rank, followed by the length of ascending
	// negligibleArcs have a cost that may be lost in the rounding error of a distance, up to maxNegligibleCost.
	negligibleArcs    []int32
	maxNegligibleCost float64
}

type edgeCosts struct{ up, down float64 }

type shortcut struct {
	tail, head, lastArc int32
	cost                float64
}

func newShortcutGraph(h *hierarchy, arcs []Arc) *shortcutGraph {
	n := len(h.edges)
	return &shortcutGraph{
		hierarchy: h, arcs: arcs, paths: make([]edgeCosts, n), distances: make([]edgeCosts, n), lastArcs: make([]struct{ up, down int32 }, n),
		firstAscending: make([]int32, len(h.firstEdge)),
	}
}

func (s *shortcutGraph) setCosts(costs []float64) {
	for i := range s.paths {
		s.paths[i] = edgeCosts{math.Inf(1), math.Inf(1)}
	}
	for arc, edge := range s.arcEdges {
		if edge == NoArc {
			continue
		}
		cost, lastArc := &s.paths[edge].down, &s.lastArcs[edge].down
		if s.edges[edge].lower == s.arcs[arc].Tail {
			cost, lastArc = &s.paths[edge].up, &s.lastArcs[edge].up
		}
		if costs[arc] < *cost {
			*cost, *lastArc = costs[arc], int32(arc)
		}
	}
	s.computePaths()
	s.computeDistances()
	s.selectShortcuts()
	s.findNegligibleArcs(costs)
}

// computePaths offers the path through each node to the edges between its upper neighbours.
func (s *shortcutGraph) computePaths() {
	closingEdges, paths, lastArcs := s.closingEdges, s.paths, s.lastArcs
	for rank := range s.order {
		end := s.firstEdge[rank+1]
		for i := s.firstEdge[rank]; i < end-1; i++ {
			near, later := paths[i], paths[i+1:end]
			for j, closing := range closingEdges[:len(later)] {
				far, path := later[j], &paths[closing]
				if cost := near.down + far.up; cost < path.up {
					path.up, lastArcs[closing].up = cost, lastArcs[int(i)+1+j].up
				}
				if cost := far.down + near.up; cost < path.down {
					path.down, lastArcs[closing].down = cost, lastArcs[i].up
				}
			}
			closingEdges = closingEdges[len(later):]
		}
	}
}

// computeDistances offers the edges of each node the paths through its other upper neighbours.
func (s *shortcutGraph) computeDistances() {
	closingEdges, distances := s.closingEdges, s.distances
	copy(distances, s.paths)
	for rank := range slices.Backward(s.order) {
		end := s.firstEdge[rank+1]
		for i := end - 2; i >= s.firstEdge[rank]; i-- {
			near, later := distances[i], distances[i+1:end]
			offset := len(closingEdges) - len(later)
			for j, closing := range closingEdges[offset:][:len(later)] {
				far, between := &later[j], distances[closing]
				lowerCost(&near.up, far.up+between.down)
				lowerCost(&near.down, between.up+far.down)
				lowerCost(&far.up, near.up+between.up)
				lowerCost(&far.down, between.down+near.down)
			}
			distances[i], closingEdges = near, closingEdges[:offset]
		}
	}
}

func lowerCost(cost *float64, candidate float64) {
	if candidate < *cost {
		*cost = candidate
	}
}

func (s *shortcutGraph) selectShortcuts() {
	const tieFactor = 1 + 1e-12 // rounding error must not remove both of two equally short paths
	isShortest := func(path, distance float64) bool { return path <= tieFactor*distance && path < math.Inf(1) }
	s.ascending, s.descending = s.ascending[:0], s.descending[:0]
	for rank := range s.order {
		for i := s.firstEdge[rank]; i < s.firstEdge[rank+1]; i++ {
			if isShortest(s.paths[i].up, s.distances[i].up) {
				s.ascending = append(s.ascending, shortcut{s.edges[i].lower, s.edges[i].upper, s.lastArcs[i].up, s.paths[i].up})
			}
		}
		s.firstAscending[rank+1] = int32(len(s.ascending))
	}
	for _, i := range s.sweepOrder {
		if isShortest(s.paths[i].down, s.distances[i].down) {
			s.descending = append(s.descending, shortcut{s.edges[i].upper, s.edges[i].lower, s.lastArcs[i].down, s.paths[i].down})
		}
	}
}

// findNegligibleArcs lists the arcs that can form a cycle of parent arcs: the costs around such a cycle add up to no
// more than the rounding error of the distances.
func (s *shortcutGraph) findNegligibleArcs(costs []float64) {
	const relativeError = 0x1p-44 // of a distance, with a wide margin; total is an upper bound on every distance
	total, hasIncoming, hasOutgoing := 0.0, make([]bool, len(s.order)), make([]bool, len(s.order))
	for i, arc := range s.arcs {
		if costs[i] < math.Inf(1) {
			total, hasIncoming[arc.Head], hasOutgoing[arc.Tail] = total+costs[i], true, true
		}
	}
	s.negligibleArcs, s.maxNegligibleCost = s.negligibleArcs[:0], relativeError*total
	for i, arc := range s.arcs {
		if costs[i] <= s.maxNegligibleCost && hasIncoming[arc.Tail] && hasOutgoing[arc.Head] {
			s.negligibleArcs = append(s.negligibleArcs, int32(i))
		}
	}
}

// searchFrom sets distance and parentArc, by node, to the shortest paths from origin. The parent arcs may have a
// cycle of negligibleArcs.
func (s *shortcutGraph) searchFrom(origin int32, distance []float64, parentArc []int32) {
	fillSlice(distance, math.Inf(1))
	fillSlice(parentArc, NoArc)
	distance[origin] = 0
	for rank := s.rank[origin]; s.firstEdge[rank] < s.firstEdge[rank+1]; rank = s.rank[s.edges[s.firstEdge[rank]].upper] {
		relaxShortcuts(s.ascending[s.firstAscending[rank]:s.firstAscending[rank+1]], distance, parentArc)
	}
	relaxShortcuts(s.descending, distance, parentArc)
}

// relaxShortcuts compares the bits of distances, which have the same order as their values, so that the compiler emits
// conditional moves instead of an unpredictable branch.
func relaxShortcuts(shortcuts []shortcut, distance []float64, parentArc []int32) {
	parentArc = parentArc[:len(distance)]
	for i := range shortcuts {
		s := &shortcuts[i]
		head, lastArc, candidate := s.head, s.lastArc, math.Float64bits(distance[s.tail]+s.cost)
		best, arc := math.Float64bits(distance[head]), parentArc[head]
		if candidate < best {
			best, arc = candidate, lastArc
		}
		distance[head], parentArc[head] = math.Float64frombits(best), arc
	}
}

// fillSlice sets every element of values, which must not be empty, by copies of doubling length.
func fillSlice[T any](values []T, value T) {
	values[0] = value
	for filled := 1; filled < len(values); filled *= 2 {
		copy(values[filled:], values[:filled])
	}
}
