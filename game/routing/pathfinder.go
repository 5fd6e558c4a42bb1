package routing

import "math"

// PathFinder finds the shortest paths from many origins at the same arc costs. It uses the game's contraction
// hierarchy if there is one, and otherwise updates each origin's previous tree.
type PathFinder struct {
	costs     []float64
	shortcuts *shortcutGraph // nil without a hierarchy
	workers   []pathWorker
}

type pathWorker struct {
	*dijkstraSearch
	parentArc     []int32
	lastWalk      []int // by node, the last walk of findDetachedNodes that reached it
	walkCount     int
	detachedNodes []int32
	isDetached    []bool // by node
}

// ShortestPaths are the shortest paths from one origin, by node.
type ShortestPaths struct {
	Distance []float64
	// ParentArc has the arc by which each node is reached, or [NoArc]. Its cost equals the difference of its nodes'
	// distances up to rounding error.
	ParentArc []int32
}

// NewPathFinder returns a path finder for a pool of the given number of threads.
func (g *Game) NewPathFinder(threads int) *PathFinder {
	f := &PathFinder{costs: make([]float64, len(g.Arcs)), workers: make([]pathWorker, threads)}
	if h := g.getHierarchy(); h != nil {
		f.shortcuts = newShortcutGraph(h, g.Arcs)
	}
	for i := range f.workers {
		f.workers[i] = pathWorker{
			dijkstraSearch: g.newDijkstraSearch(), parentArc: make([]int32, g.NodeCount),
			lastWalk: make([]int, g.NodeCount), isDetached: make([]bool, g.NodeCount),
		}
	}
	return f
}

// SetCosts copies the cost of each arc for the following searches.
func (f *PathFinder) SetCosts(costs []float64) {
	if copy(f.costs, costs); f.shortcuts != nil {
		f.shortcuts.setCosts(costs)
	}
}

// CountSearchesPerUpdate returns about how many calls of [PathFinder.FindPaths] take as long as one of
// [PathFinder.SetCosts]. It depends only on the game.
func (f *PathFinder) CountSearchesPerUpdate() int {
	const edgesPerTriangle, edgesPerEdge = 4, 20 // the time of an update, in units of a search's time for one edge
	if f.shortcuts == nil {
		return 0
	}
	return edgesPerEdge + edgesPerTriangle*len(f.shortcuts.closingEdges)/len(f.shortcuts.edges)
}

// FindPaths returns the shortest paths from the node origin, which are valid until the next call with the same worker
// or cache. Each origin needs a cache of its own, which may decide between paths of equal cost.
func (f *PathFinder) FindPaths(worker int, origin int32, cache *TreeCache) ShortestPaths {
	w := &f.workers[worker]
	if f.shortcuts == nil {
		w.updateTree(cache, origin, f.costs)
		return ShortestPaths{w.distance, cache.ParentArc}
	}
	f.shortcuts.searchFrom(origin, w.distance, w.parentArc)
	if f.findDetachedNodes(w); len(w.detachedNodes) > 0 {
		f.reattachNodes(w)
	}
	return ShortestPaths{w.distance, w.parentArc}
}

// findDetachedNodes lists the nodes whose parent arcs lead into a cycle, which rounding can cause where arcs of
// negligible cost form one.
func (f *PathFinder) findDetachedNodes(w *pathWorker) {
	s, firstWalk := f.shortcuts, w.walkCount+1
	w.detachedNodes = w.detachedNodes[:0]
	for _, arc := range s.negligibleArcs {
		w.walkCount++
		node, start, isAttached := s.arcs[arc].Head, len(w.detachedNodes), false
		for !isAttached && w.lastWalk[node] < firstWalk {
			w.lastWalk[node], w.detachedNodes = w.walkCount, append(w.detachedNodes, node)
			arc = w.parentArc[node]
			if isAttached = arc == NoArc || f.costs[arc] > s.maxNegligibleCost; !isAttached {
				node = s.arcs[arc].Tail
			}
		}
		if isAttached || w.lastWalk[node] != w.walkCount && !w.isDetached[node] {
			w.detachedNodes = w.detachedNodes[:start]
		}
		for _, node := range w.detachedNodes[start:] {
			w.isDetached[node], w.distance[node] = true, math.Inf(1)
		}
	}
}

// reattachNodes runs Dijkstra's algorithm on w.detachedNodes.
func (f *PathFinder) reattachNodes(w *pathWorker) {
	g := w.game
	relaxArc := func(arc int32) {
		tail, head := g.Arcs[arc].Tail, g.Arcs[arc].Head
		if candidate := w.distance[tail] + f.costs[arc]; w.isDetached[head] && candidate < w.distance[head] {
			w.distance[head], w.parentArc[head] = candidate, arc
			w.queue.push(candidate, head)
		}
	}
	for _, node := range w.detachedNodes {
		for _, arc := range g.IncomingArcs(node) {
			relaxArc(arc)
		}
	}
	for len(w.queue) > 0 {
		if _, node := w.queue.pop(); w.isDetached[node] {
			w.isDetached[node] = false
			for arc := g.firstOut[node]; arc < g.firstOut[node+1]; arc++ {
				relaxArc(arc)
			}
		}
	}
}
