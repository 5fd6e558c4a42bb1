package routing

import (
	"cmp"
	"slices"
)

// hierarchy is the part of a customisable contraction hierarchy (Dibbelt, Strasser and Wagner, 2016) that does not
// depend on costs. Nodes are eliminated one by one, and the remaining neighbours of each are joined by edges. Every
// shortest path then corresponds to edges that first ascend in the elimination order and then descend.
type hierarchy struct {
	order     []int32 // the nodes in order of elimination
	rank      []int32 // the index of each node in order
	firstEdge []int32 // by rank, the offset of the node's edges to higher ranks, followed by the edge count
	edges     []hierarchyEdge
	// closingEdges has, for each rank and each pair i < j of its edges, the edge between their upper nodes.
	closingEdges []int32
	sweepOrder   []int32 // the edges, each after all edges whose lower node is its upper node
	arcEdges     []int32 // the edge of each arc, or NoArc for a loop
}

type hierarchyEdge struct{ lower, upper int32 }

// buildHierarchy returns the hierarchy of g, or nil if Dijkstra's algorithm is faster: on a small network, with few
// origins, or on a network without small separators.
func (g *Game) buildHierarchy() *hierarchy {
	const (
		minOriginArcs         = 1 << 16 // below this, building takes longer than the searches that it saves
		originArcsPerTriangle = 4       // applying costs must take a small part of a search from every origin
		maxTriangles          = 1 << 25 // limits closingEdges to 128 MB
	)
	originArcs := len(g.Origins) * len(g.Arcs)
	if originArcs < minOriginArcs {
		return nil
	}
	neighbours := g.listNeighbours()
	order, triangleCount := eliminateByMinDegree(neighbours, min(originArcs/originArcsPerTriangle, maxTriangles))
	if order == nil {
		return nil
	}
	h := &hierarchy{order: order, rank: make([]int32, len(order)), firstEdge: make([]int32, 1, len(order)+1)}
	for rank, node := range order {
		h.rank[node] = int32(rank)
	}
	for _, node := range order {
		slices.SortFunc(neighbours[node], func(a, b int32) int { return cmp.Compare(h.rank[a], h.rank[b]) })
		for _, upper := range neighbours[node] {
			h.edges = append(h.edges, hierarchyEdge{node, upper})
		}
		h.firstEdge = append(h.firstEdge, int32(len(h.edges)))
	}
	h.indexArcs(g.Arcs)
	h.indexTriangles(triangleCount)
	h.orderSweep()
	return h
}

// listNeighbours returns the distinct other nodes that share an arc with each node.
func (g *Game) listNeighbours() [][]int32 {
	neighbours := make([][]int32, g.NodeCount)
	for _, arc := range g.Arcs {
		if arc.Tail != arc.Head {
			neighbours[arc.Tail], neighbours[arc.Head] = append(neighbours[arc.Tail], arc.Head), append(neighbours[arc.Head], arc.Tail)
		}
	}
	for node, list := range neighbours {
		slices.Sort(list)
		neighbours[node] = slices.Compact(list)
	}
	return neighbours
}

// eliminateByMinDegree returns an elimination order and its triangle count, and leaves in neighbours those that each
// node had when it was eliminated. The order is nil if the triangles, or the work of finding them, exceed maxTriangles.
func eliminateByMinDegree(neighbours [][]int32, maxTriangles int) (order []int32, triangleCount int) {
	const scansPerTriangle = 8 // about twice the usual number; it is far larger around a node of very high degree
	var queue minHeap
	for node, list := range neighbours {
		queue.push(float64(len(list)), int32(node))
	}
	isEliminated, lastMarker := make([]bool, len(neighbours)), make([]int, len(neighbours))
	for marker, scanCount := 0, 0; len(queue) > 0; {
		degree, node := queue.pop()
		clique := neighbours[node]
		if isEliminated[node] || int(degree) != len(clique) {
			continue
		}
		if triangleCount += len(clique) * (len(clique) - 1) / 2; triangleCount > maxTriangles || scanCount > scansPerTriangle*maxTriangles {
			return nil, 0
		}
		order, isEliminated[node] = append(order, node), true
		for _, member := range clique {
			marker++
			list := neighbours[member]
			list[slices.Index(list, node)], lastMarker[member] = list[len(list)-1], marker
			list = list[:len(list)-1]
			for _, other := range list {
				lastMarker[other] = marker
			}
			for _, other := range clique {
				if lastMarker[other] != marker {
					list = append(list, other)
				}
			}
			neighbours[member], scanCount = list, scanCount+len(list)
			queue.push(float64(len(list)), member)
		}
	}
	return order, triangleCount
}

func (h *hierarchy) getEdgeRange(node int32) (first, end int32) {
	return h.firstEdge[h.rank[node]], h.firstEdge[h.rank[node]+1]
}

func (h *hierarchy) indexArcs(arcs []Arc) {
	h.arcEdges = slices.Repeat([]int32{NoArc}, len(arcs))
	for i, arc := range arcs {
		edge := hierarchyEdge{arc.Tail, arc.Head}
		if h.rank[arc.Tail] > h.rank[arc.Head] {
			edge = hierarchyEdge{arc.Head, arc.Tail}
		}
		if first, end := h.getEdgeRange(edge.lower); arc.Tail != arc.Head {
			h.arcEdges[i] = first + int32(slices.Index(h.edges[first:end], edge))
		}
	}
}

func (h *hierarchy) indexTriangles(triangleCount int) {
	h.closingEdges = make([]int32, 0, triangleCount)
	for rank := range h.order {
		edges := h.edges[h.firstEdge[rank]:h.firstEdge[rank+1]]
		for i, edge := range edges {
			closing, _ := h.getEdgeRange(edge.upper)
			for _, later := range edges[i+1:] {
				for h.edges[closing].upper != later.upper {
					closing++
				}
				h.closingEdges = append(h.closingEdges, closing)
			}
		}
	}
}

// orderSweep sorts the edges by the depth of their upper node in the elimination tree. Edges of one depth have
// distinct lower nodes, so the processor can relax them concurrently.
func (h *hierarchy) orderSweep() {
	depth := make([]int32, len(h.order))
	for _, node := range slices.Backward(h.order) {
		if first, end := h.getEdgeRange(node); first < end {
			depth[node] = depth[h.edges[first].upper] + 1
		}
	}
	byDepth := make([][]int32, slices.Max(depth)+1)
	for i, edge := range h.edges {
		byDepth[depth[edge.upper]] = append(byDepth[depth[edge.upper]], int32(i))
	}
	h.sweepOrder = slices.Concat(byDepth...)
}
