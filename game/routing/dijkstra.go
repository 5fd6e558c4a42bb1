package routing

import (
	"math"
	"slices"
)

// NoArc is the arc index that means no arc.
const NoArc = -1

// TreeCache holds the previous shortest paths from one origin, from which Dijkstra's algorithm restarts. Its zero
// value is empty. Checkpoints store its fields.
type TreeCache struct {
	// ParentArc has the arc by which each node is reached, or [NoArc].
	ParentArc []int32 `cbor:"Last"`
	// Order lists those arcs in topological order.
	Order []int32
}

// dijkstraSearch holds one thread's scratch memory for Dijkstra's algorithm.
type dijkstraSearch struct {
	game      *Game
	distance  []float64 // by node, in the tree last updated
	queue     minHeap
	isOrdered []bool
	order     []int32
}

func (g *Game) newDijkstraSearch() *dijkstraSearch {
	return &dijkstraSearch{game: g, distance: make([]float64, g.NodeCount), isOrdered: make([]bool, g.NodeCount), order: make([]int32, g.NodeCount)}
}

// updateTree sets t to the shortest-path tree of origin at costs.
//
// Costs change little between calls, so it computes distances along the old tree, and runs Dijkstra's algorithm
// only from the arcs that shorten them.
func (s *dijkstraSearch) updateTree(t *TreeCache, origin int32, costs []float64) {
	arcs, distance := s.game.Arcs, s.distance
	if t.ParentArc == nil {
		t.ParentArc = slices.Repeat([]int32{NoArc}, len(distance))
	}
	for node := range distance {
		distance[node] = math.Inf(1)
	}
	distance[origin] = 0
	for _, a := range t.Order {
		distance[arcs[a].Head] = distance[arcs[a].Tail] + costs[a]
	}
	if t.Order == nil {
		s.queue.push(0, origin)
	} else {
		s.relaxArcs(t, costs, 0, int32(len(arcs)))
	}
	if len(s.queue) == 0 {
		return
	}
	for firstOut := s.game.firstOut; len(s.queue) > 0; {
		if queuedDistance, node := s.queue.pop(); queuedDistance == distance[node] {
			s.relaxArcs(t, costs, firstOut[node], firstOut[node+1])
		}
	}
	s.restoreTopologicalOrder(t)
}

// findShortestPath runs Dijkstra's algorithm from origin until it reaches destination, and reports whether it did.
// Only the path to destination is valid in t.
func (s *dijkstraSearch) findShortestPath(t *TreeCache, origin, destination int32, costs []float64) bool {
	for node := range s.distance {
		s.distance[node] = math.Inf(1)
	}
	s.distance[origin], t.ParentArc[origin] = 0, NoArc
	s.queue.push(0, origin)
	for firstOut := s.game.firstOut; len(s.queue) > 0; {
		if queuedDistance, node := s.queue.pop(); node == destination {
			s.queue = s.queue[:0]
			return true
		} else if queuedDistance == s.distance[node] {
			s.relaxArcs(t, costs, firstOut[node], firstOut[node+1])
		}
	}
	return false
}

// relaxArcs relaxes the arcs with indices in [first, end).
func (s *dijkstraSearch) relaxArcs(t *TreeCache, costs []float64, first, end int32) {
	arcs, distance := s.game.Arcs[first:end], s.distance
	costs = costs[first:end][:len(arcs)]
	for i, arc := range arcs {
		if candidateDistance := distance[arc.Tail] + costs[i]; candidateDistance < distance[arc.Head] {
			distance[arc.Head], t.ParentArc[arc.Head] = candidateDistance, first+int32(i)
			s.queue.push(candidateDistance, arc.Head)
		}
	}
}

// restoreTopologicalOrder repairs t.Order. Few arcs change, so it keeps the previous order where possible.
func (s *dijkstraSearch) restoreTopologicalOrder(t *TreeCache) {
	arcs, parentArc, isOrdered := s.game.Arcs, t.ParentArc, s.isOrdered[:len(t.ParentArc)]
	arcCount := 0
	for node, a := range parentArc {
		if isOrdered[node] = a == NoArc; a != NoArc {
			arcCount++
		}
	}
	if t.Order == nil || len(t.Order) != arcCount { // an arc that reopens may add nodes
		t.Order = slices.DeleteFunc(slices.Clone(parentArc), func(a int32) bool { return a == NoArc })
	}
	order, n := s.order, 0
	for _, old := range t.Order {
		node := arcs[old].Head
		if isOrdered[node] {
			continue
		}
		first := n
		for {
			a := parentArc[node]
			isOrdered[node], order[n], node = true, a, arcs[a].Tail
			if n++; isOrdered[node] {
				break
			}
		}
		if n-first > 1 {
			slices.Reverse(order[first:n])
		}
	}
	copy(t.Order, order)
}

// minHeap is a priority queue of nodes by distance. A node whose distance decreases is pushed again.
type minHeap []heapEntry

type heapEntry struct {
	distance uint64 // the bits of a non-negative float64, which have the same order as its value
	node     int32
}

func (h *minHeap) push(distance float64, node int32) {
	entry := heapEntry{math.Float64bits(distance), node}
	*h = append(*h, entry)
	h.siftUp(len(*h)-1, entry)
}

func (h minHeap) siftUp(i int, entry heapEntry) {
	for ; i > 0 && entry.distance < h[(i-1)/2].distance; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = entry
}

// pop moves the root's hole down to a leaf, which needs no unpredictable branch, and sifts the last entry up from
// there.
func (h *minHeap) pop() (distance float64, node int32) {
	q, end := *h, len(*h)-1
	nearest, hole := q[0], 0
	for child := 1; child < end; child = 2*hole + 1 {
		right := 0
		if q[child+1].distance < q[child].distance {
			right = 1
		}
		q[hole], hole = q[child+right], child+right
	}
	q.siftUp(hole, q[end])
	*h = q[:end]
	return math.Float64frombits(nearest.distance), nearest.node
}
