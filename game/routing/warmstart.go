package routing

import (
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// warmStart holds the routes and shares with which play starts.
type warmStart struct {
	tries     []routeTrie // by origin
	shares    [][]float64 // by pair, then slot
	minCosts  []float64   // by pair
	slotCount int
}

// WithStartFlows returns the game whose players start on routes that give originFlows, which has the flow of each
// origin on each arc in round 0. It overwrites originFlows.
func (g *Game) WithStartFlows(originFlows [][]float64) *Game {
	current, started := g.AtRound(0), *g
	start := &warmStart{tries: make([]routeTrie, len(g.Origins)), shares: make([][]float64, len(g.Pairs)), minCosts: make([]float64, len(g.Pairs)), slotCount: initialSlotCount}
	costs, buffer, finder := make([]float64, len(g.Arcs)), make([]float64, len(g.Arcs)), g.NewPathFinder(1)
	current.computeCosts(costs, SumFlows(originFlows))
	d := &decomposer{Game: current, start: start, positions: make([]int, g.NodeCount), children: map[trieStep]int32{}}
	for k, class := range current.Classes {
		finder.SetCosts(current.Classes[k].ApplyOffsets(buffer, costs))
		for i := class.First; i < class.End; i++ {
			d.decomposeOrigin(i, originFlows[i], finder.FindPaths(0, g.Origins[i].Node, &TreeCache{}))
		}
	}
	started.start = start
	return &started
}

// decomposer splits each origin's arc flows into routes.
type decomposer struct {
	*Game
	start     *warmStart
	positions []int // by node, 1 + the index in the current path of the arc that enters it, or 0
	children  map[trieStep]int32
	path      []int32 // from the destination backwards
}

// decomposeOrigin gives each pair of origin i the paths with the most remaining flow, which keeps the routes few.
func (d *decomposer) decomposeOrigin(i int, flows []float64, shortest ShortestPaths) {
	const relativeTolerance = 1e-11 // of a pair's flow; a smaller remainder is rounding error
	origin, trie := d.Origins[i], &d.start.tries[i]
	trie.Steps = make([]trieStep, 1)
	clear(d.children)
	for p := origin.First; p < origin.End; p++ {
		pair, assigned := d.Pairs[p], 0.0
		var amounts []float64
		addRoute := func(amount float64) {
			trie.Routes = append(trie.Routes, route{int32(p - d.Classes[origin.Class].firstPair), int32(len(amounts)), d.insertPath(trie)})
			amounts, assigned = append(amounts, amount), assigned+amount
		}
		for assigned < (1-relativeTolerance)*pair.Flow && d.traceLargestFlows(origin.Node, pair.Destination, flows) {
			if amount := removeFlow(flows, d.path, pair.Flow-assigned); amount > relativeTolerance*pair.Flow {
				addRoute(amount)
			}
		}
		if amounts == nil {
			d.path = d.extractOpenPath(origin.Node, pair.Destination, shortest)
			addRoute(1)
		}
		for slot := range amounts {
			amounts[slot] /= assigned
		}
		d.start.shares[p], d.start.slotCount = amounts, max(d.start.slotCount, len(amounts))
		if cost := shortest.Distance[pair.Destination]; tape.IsFinite(cost) {
			d.start.minCosts[p] = cost
		}
	}
}

// extractOpenPath returns the shortest path backwards or, for a pair that is cut off, a path over closed arcs.
func (d *decomposer) extractOpenPath(origin, destination int32, shortest ShortestPaths) []int32 {
	tree := TreeCache{ParentArc: shortest.ParentArc}
	if !tape.IsFinite(shortest.Distance[destination]) {
		tree = TreeCache{}
		d.newDijkstraSearch().updateTree(&tree, origin, make([]float64, len(d.Arcs)))
	}
	arcs := d.extractPath(tree.ParentArc, destination, nil).arcs
	slices.Reverse(arcs)
	return arcs
}

// traceLargestFlows sets d.path to the arcs of most flow from destination back to origin, and reports whether there
// is such a path. It removes the cycles and the dead ends of rounding error that it meets.
func (d *decomposer) traceLargestFlows(origin, destination int32, flows []float64) bool {
	truncatePath := func(length int) {
		for _, arc := range d.path[length:] {
			d.positions[d.Arcs[arc].Head] = 0
		}
		d.path = d.path[:length]
	}
	truncatePath(0)
	for node := destination; node != origin; {
		best, maxFlow := int32(NoArc), 0.0
		for _, arc := range d.IncomingArcs(node) {
			if flows[arc] > maxFlow {
				best, maxFlow = arc, flows[arc]
			}
		}
		switch position := d.positions[node]; {
		case position > 0:
			removeFlow(flows, d.path[position-1:], flows[d.path[position-1]])
			truncatePath(position - 1)
		case best != NoArc:
			d.path = append(d.path, best)
			d.positions[node], node = len(d.path), d.Arcs[best].Tail
		case len(d.path) == 0:
			return false
		default:
			last := d.path[len(d.path)-1]
			flows[last], node = 0, d.Arcs[last].Head
			truncatePath(len(d.path) - 1)
		}
	}
	for _, arc := range d.path {
		d.positions[d.Arcs[arc].Head] = 0
	}
	return true
}

// removeFlow subtracts from the arcs of path as much of maxAmount as all of them carry, and returns that amount.
func removeFlow(flows []float64, path []int32, maxAmount float64) float64 {
	for _, arc := range path {
		maxAmount = min(maxAmount, flows[arc])
	}
	for _, arc := range path {
		flows[arc] -= maxAmount
	}
	return maxAmount
}

// insertPath adds the missing steps of d.path to trie, and returns its last step.
func (d *decomposer) insertPath(trie *routeTrie) (end int32) {
	for _, arc := range slices.Backward(d.path) {
		step := trieStep{end, arc}
		if end = d.children[step]; end == 0 {
			end = int32(len(trie.Steps))
			d.children[step], trie.Steps = end, append(trie.Steps, step)
		}
	}
	return end
}

// copyStartRoutes gives the arena the routes of the warm start.
func (a *arena) copyStartRoutes() {
	for i, trie := range a.start.tries {
		a.tries[i] = routeTrie{Steps: slices.Clone(trie.Steps), Routes: slices.Clone(trie.Routes)}
		for _, r := range trie.Routes {
			a.setRouteSlot(a.Origins[i].Class, int(r.Pair), int(r.Slot), 1, slotInUse)
		}
	}
}

// RecordWarmStart implements [game.WarmStarter]. The scale of a pair's gradients is the cost of its trip.
func (a *arena) RecordWarmStart(group int) (action, gradientScale *tape.Value) {
	if a.start == nil {
		return nil, nil
	}
	crowd, first := a.crowds[group], a.Classes[group].firstPair
	action = crowd.Table(a.slotCount, func(player, slot int) float64 {
		if shares := a.start.shares[first+player]; slot < len(shares) {
			return shares[slot]
		}
		return 0
	})
	return crowd.Broadcast(action, a.slotCount), crowd.Table(1, func(player, _ int) float64 { return a.start.minCosts[first+player] })
}

var _ game.WarmStarter = (*arena)(nil)
