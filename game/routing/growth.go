package routing

import (
	"math"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/memory"
	"example.com/settle.git/tape"
)

const (
	slotInUse = math.MaxInt // see routingState.freeAfter
	// maxSlotEntries limits pairs × slots.
	maxSlotEntries = 1 << 27
)

func (a *arena) addInitialRoutes() {
	a.computeCosts(a.costs, a.flows)
	for k, class := range a.Classes {
		costs := slices.Clone(class.ApplyOffsets(a.classCosts, a.costs))
		a.boundClosedCosts(costs) // a pair that is cut off needs a route too
		a.finder.SetCosts(costs)
		a.batch.ParallelFor(class.End-class.First, func(thread, offset int) {
			w, trie, origin := a.workers[thread], &a.tries[class.First+offset], a.Origins[class.First+offset]
			trie.Steps = make([]trieStep, 1)
			paths := a.finder.FindPaths(thread, origin.Node, &trie.Tree)
			trie.mapNodesToSteps(w.stepTo, a.Arcs, paths.ParentArc, origin.Node)
			for pair := origin.First; pair < origin.End; pair++ {
				a.addRoute(w, trie, paths.ParentArc, k, pair, 0)
			}
		})
	}
}

// addRoute assigns slot to the shortest-path tree's route for pair. w.stepTo must have been set by
// trie.mapNodesToSteps.
func (a *arena) addRoute(w *worker, trie *routeTrie, parentArc []int32, class, pair, slot int) {
	player := pair - a.Classes[class].firstPair
	trie.Routes = append(trie.Routes, route{int32(player), int32(slot), trie.insertTreeRoute(a.Pairs[pair].Destination, w.stepTo, a.Arcs, parentArc)})
	a.setRouteSlot(class, player, slot, 1, slotInUse)
}

// setRouteSlot opens or closes a slot of the pair with the index player in class.
func (a *arena) setRouteSlot(class, player, slot int, open float64, freeAfter int) {
	isOpen, pair := a.isOpen[class].Array(), a.Classes[class].firstPair+player
	isOpen.Data[isOpen.DataIndex(player, slot, 0)], a.freeAfter[slot*len(a.Pairs)+pair] = open, freeAfter
}

// NextGenerationRound implements [game.ColumnGenerator]. The interval between searches grows with the time since
// a change, as later searches find fewer routes, and with the cost of a search relative to a round.
func (a *arena) NextGenerationRound(round int) int {
	const (
		maxInterval       = 32
		roundsPerDoubling = 16 // the interval doubles once this many intervals have passed
		arcsPerPairRound  = 8  // arcs that a search scans in the time of one pair's round
	)
	s := &a.base.schedule
	phase := s.findPhase(round)
	start := s.getPhaseStart(phase)
	interval, elapsed := 2, round-start
	for interval < maxInterval && (roundsPerDoubling*interval <= elapsed || 2*interval*arcsPerPairRound*len(a.Pairs) <= len(a.Origins)*len(a.Arcs)) {
		interval *= 2
	}
	next := start + (elapsed/interval+1)*interval
	if phase < len(s.changeRounds) {
		return min(next, s.changeRounds[phase])
	}
	return next
}

// An excessCost is a part of the gap, in units of cost.
type excessCost struct {
	total          float64
	dueToFullSlots float64 // the saving on shorter routes for which pairs have no free slot
}

// GenerateColumns implements [game.ColumnGenerator]. A pair drops its unused routes that are not shortest, and
// adds a shortest route if it has none.
//
// All pairs have the same slot count, to which a round's cost is proportional. So slots are added only when full
// slots cause enough of the gap.
func (a *arena) GenerateColumns(round, delay int, strategies []tape.Array) (resized bool) {
	a.computeCosts(a.costs, a.computeFlows(strategies))
	var total excessCost
	for k := range a.Classes {
		costs := a.Classes[k].ApplyOffsets(a.classCosts, a.costs)
		a.finder.SetCosts(costs)
		a.forEachPartition(k, func(w *worker, p *partition) {
			p.excess = excessCost{}
			for i := p.first; i < p.end; i++ {
				a.updateOriginRoutes(w, i, strategies[k], costs, round, delay, &p.excess)
			}
		})
		for _, p := range a.partitions[k] {
			total.total, total.dueToFullSlots = total.total+p.excess.total, total.dueToFullSlots+p.excess.dueToFullSlots
		}
	}
	maxExcessFraction, addedSlots := a.chooseGrowthRule()
	if total.dueToFullSlots <= maxExcessFraction*total.total || (a.slotCount+addedSlots)*len(a.Pairs) > maxSlotEntries {
		return false
	}
	a.slotCount, a.freeAfter = a.slotCount+addedSlots, append(a.freeAfter, make([]int, addedSlots*len(a.Pairs))...)
	return true
}

// chooseGrowthRule returns the fraction of the gap that full slots may cause, and the number of slots to add beyond it.
func (a *arena) chooseGrowthRule() (maxExcessFraction float64, addedSlots int) {
	const minLargeEntries = 1 << 23 // pairs × slots from which a run takes gigabytes, and memory matters more than rounds
	if a.slotCount*len(a.Pairs) >= minLargeEntries {
		return 0.5, 1
	}
	return 0.25, 1 + a.slotCount/4
}

// updateOriginRoutes performs GenerateColumns for origin i, and adds its excess cost to gap.
func (a *arena) updateOriginRoutes(w *worker, i int, shares tape.Array, costs []float64, round, delay int, gap *excessCost) {
	const tieFactor = 1 + 1e-13 // costs within rounding error count as equal
	trie, origin := &a.tries[i], a.Origins[i]
	paths := a.finder.FindPaths(w.index, origin.Node, &trie.Tree)
	prefixCosts, routeCount := trie.computePrefixCosts(costs, w.reserveStepValues(trie)), len(trie.Routes)
	w.minRouteCosts = memory.ResizeBuffer(w.minRouteCosts, origin.End-origin.First)
	for p := range w.minRouteCosts {
		w.minRouteCosts[p] = math.Inf(1)
	}
	excess, firstPair := 0.0, a.Classes[origin.Class].firstPair
	trie.Routes = slices.DeleteFunc(trie.Routes, func(r route) bool {
		pair, cost := firstPair+int(r.Pair), prefixCosts[r.End]
		share, minCost := shares.Data[shares.DataIndex(int(r.Pair), int(r.Slot), 0)], paths.Distance[a.Pairs[pair].Destination]
		if minCost > math.MaxFloat64 { // the pair is cut off
			return false
		}
		if share == 0 && cost > minCost*tieFactor {
			a.setRouteSlot(origin.Class, int(r.Pair), int(r.Slot), 0, round+delay)
			return true
		}
		excess += a.Pairs[pair].Flow * share * (cost - minCost)
		w.minRouteCosts[pair-origin.First] = min(w.minRouteCosts[pair-origin.First], cost)
		return false
	})
	if gap.total += excess; len(trie.Routes) < routeCount {
		w.indexMap = trie.pruneUnusedSteps(w.indexMap)
	}
	aligned := false
	for p, best := range w.minRouteCosts {
		pair := origin.First + p
		minCost := paths.Distance[a.Pairs[pair].Destination]
		if best <= minCost*tieFactor {
			continue
		}
		slot, freeAfter := a.findOldestFreeSlot(pair)
		if freeAfter == slotInUse {
			gap.dueToFullSlots += a.Pairs[pair].Flow * (best - minCost)
		} else if freeAfter < round {
			if !aligned {
				trie.mapNodesToSteps(w.stepTo, a.Arcs, paths.ParentArc, origin.Node)
				aligned = true
			}
			a.addRoute(w, trie, paths.ParentArc, origin.Class, pair, slot)
		}
	}
}

// findOldestFreeSlot returns the slot of pair that has been closed longest, in which a lazy learner retains least
// of the previous route's score.
func (a *arena) findOldestFreeSlot(pair int) (slot, freeAfter int) {
	freeAfter = slotInUse
	for k := range a.slotCount {
		if after := a.freeAfter[k*len(a.Pairs)+pair]; after < freeAfter {
			slot, freeAfter = k, after
		}
	}
	return slot, freeAfter
}

// ReopenOnBatch implements [game.ColumnGenerator].
func (a *arena) ReopenOnBatch(b *tape.Batch) game.Arena { return a.openArena(b) }
