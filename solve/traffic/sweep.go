package traffic

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game/routing"
)

// originSearch is what a sweep keeps of the search from one origin, until the origin's flow has been shifted.
type originSearch struct {
	parentArc []int32
	// nonShortestArcs carry the origin's flow although they are on no shortest path. excess is the cost of that.
	nonShortestArcs []arcExcess
	excess          float64
}

type arcExcess struct {
	arc    int32
	excess float64
}

// chooseBlockSize returns the number of origins that search at the same costs, and so can search in parallel.
func chooseBlockSize(g *routing.Game, finder *routing.PathFinder) int {
	const blockCount, maxBlockSize = 24, 32 // larger blocks would search at staler costs
	return max(min(1+len(g.Origins)/blockCount, maxBlockSize), finder.CountSearchesPerUpdate())
}

// iterateOriginBlocks yields the ranges of origins that search at the same costs.
func (a *assignment) iterateOriginBlocks(yield func(first, end int) bool) {
	for first := 0; first < len(a.origins); {
		end := min(first+len(a.blockSearches), a.Classes[a.Origins[first].Class].End)
		if !yield(first, end) {
			return
		}
		first = end
	}
}

// searchBlock finds the shortest paths of the origins in [first, end) in parallel, and calls visit with each.
func (a *assignment) searchBlock(first, end int, visit func(worker, origin int, paths routing.ShortestPaths)) {
	a.classCosts = a.Classes[a.Origins[first].Class].ApplyOffsets(a.costBuffer, a.costs)
	a.finder.SetCosts(a.classCosts)
	a.pool.ParallelFor(end-first, func(worker, i int) {
		visit(worker, first+i, a.finder.FindPaths(worker, a.Origins[first+i].Node, &a.origins[first+i].treeCache))
	})
}

// loadOrigins loads each origin's trips on its shortest paths, at the costs that the earlier blocks produce.
func (a *assignment) loadOrigins() {
	scratch := make([][]nodeLoad, a.pool.WorkerCount())
	for worker := range scratch {
		scratch[worker] = make([]nodeLoad, a.NodeCount)
	}
	for first, end := range a.iterateOriginBlocks {
		a.searchBlock(first, end, func(worker, origin int, paths routing.ShortestPaths) {
			a.origins[origin].flows = a.assignAllOrNothing(a.Origins[origin], paths.ParentArc, scratch[worker])
		})
		for _, o := range a.origins[first:end] {
			floats.Add(a.flows, o.flows)
		}
		a.recomputeCosts()
	}
}

type nodeLoad struct {
	flow         float64
	pendingCount int // of children whose flow has not been added, or -1 once the node's own has been
}

// assignAllOrNothing returns the flows of origin's trips on the tree parentArc.
func (a *assignment) assignAllOrNothing(origin routing.Origin, parentArc []int32, loads []nodeLoad) arcFlows {
	flows := make(arcFlows, len(a.Arcs))
	clear(loads)
	for _, pair := range a.Pairs[origin.First:origin.End] {
		loads[pair.Destination].flow = pair.Flow
	}
	for _, arc := range parentArc {
		if arc != routing.NoArc {
			loads[a.Arcs[arc].Tail].pendingCount++
		}
	}
	for node, arc := range parentArc {
		for load := &loads[node]; load.pendingCount == 0 && arc != routing.NoArc; {
			tail := a.Arcs[arc].Tail
			parent := &loads[tail]
			flows[arc], load.pendingCount = load.flow, -1
			parent.flow, parent.pendingCount = parent.flow+load.flow, parent.pendingCount-1
			load, arc = parent, parentArc[tail]
		}
	}
	return flows
}

// sweepOrigins shifts each origin's flow towards its shortest paths, and returns the excess cost that it observed.
func (a *assignment) sweepOrigins(ctx context.Context) (excess float64) {
	for first, end := range a.iterateOriginBlocks {
		if ctx.Err() != nil {
			break
		}
		a.searchBlock(first, end, func(_, origin int, paths routing.ShortestPaths) {
			a.findNonShortestArcs(&a.blockSearches[origin-first], a.origins[origin].flows, paths)
		})
		for i, search := range a.blockSearches[:end-first] {
			excess += search.excess
			for _, candidate := range search.nonShortestArcs {
				a.shiftFlowOffArc(first+i, candidate.arc, search.parentArc)
			}
		}
	}
	return excess
}

// findNonShortestArcs fills search for an origin with the given flows. Most such arcs have a negligible part of the
// excess cost, and are left to a later sweep.
func (a *assignment) findNonShortestArcs(search *originSearch, flows arcFlows, paths routing.ShortestPaths) {
	const tieFactor = 1 + 0x1p-50 // distances have a few units of rounding error
	arcs, total := search.nonShortestArcs[:0], 0.0
	flows, costs, distance := flows[:len(a.Arcs)], a.classCosts[:len(a.Arcs)], paths.Distance
	for i, arc := range a.Arcs {
		// One rarely true condition is faster than two that are often true.
		if excess := flows[i] * (distance[arc.Tail] + costs[i] - tieFactor*distance[arc.Head]); excess > 0 && paths.ParentArc[arc.Head] != int32(i) {
			arcs, total = append(arcs, arcExcess{int32(i), excess}), total+excess
		}
	}
	// An arc is kept if it has minExcessShare of the total, or minExcessRatio times the mean.
	const minExcessShare, minExcessRatio = 1.0 / 400, 1.5
	threshold := total * min(minExcessShare, minExcessRatio/float64(len(arcs)+1))
	if !slices.ContainsFunc(arcs, func(candidate arcExcess) bool { return candidate.excess >= threshold }) {
		threshold = 0
	}
	search.nonShortestArcs = slices.DeleteFunc(arcs, func(candidate arcExcess) bool { return candidate.excess < threshold })
	search.parentArc, search.excess = append(search.parentArc[:0], paths.ParentArc...), total
}
