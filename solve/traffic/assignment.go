package traffic

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game/routing"
)

// assignment holds each origin's flow on each arc, and the resulting costs.
type assignment struct {
	*routing.Game
	origins              []originState
	flows, costs, slopes []float64 // by arc
	classCosts           []float64 // by arc, for the class of the current block
	costBuffer           []float64
	segmentPairs         segmentPairSet
	smoothing            smoothing
	tracer
	dampingFactor float64 // scales the damping of a joint step
	flowTolerance float64 // a flow up to this may be rounding error

	pool          routing.WorkerPool
	finder        *routing.PathFinder
	blockSearches []originSearch // by origin of the current block
}

type originState struct {
	flows     arcFlows
	treeCache routing.TreeCache
}

func newAssignment(g *routing.Game, pool routing.WorkerPool) *assignment {
	arcs := len(g.Arcs)
	a := &assignment{
		Game: g, origins: make([]originState, len(g.Origins)), tracer: newSegmentTracer(g), pool: pool, finder: g.NewPathFinder(pool.WorkerCount()),
		flows: make([]float64, arcs), costs: make([]float64, arcs), slopes: make([]float64, arcs), costBuffer: make([]float64, arcs),
		segmentPairs: segmentPairSet{byKey: map[uint64]*segmentPair{}}, smoothing: newSmoothing(), dampingFactor: 1,
	}
	a.blockSearches = make([]originSearch, chooseBlockSize(g, a.finder))
	a.recomputeCosts()
	a.loadOrigins()
	const machineEpsilon = 0x1p-52
	a.flowTolerance = machineEpsilon * floats.Max(a.flows)
	return a
}

// recomputeFlows recomputes the total flows from the origins' flows, so that rounding error does not accumulate.
func (a *assignment) recomputeFlows() {
	clear(a.flows)
	for _, o := range a.origins {
		floats.Add(a.flows, o.flows)
	}
	a.recomputeCosts()
}

// listOriginFlows returns each origin's flow on each arc.
func (a *assignment) listOriginFlows() [][]float64 {
	flows := make([][]float64, len(a.origins))
	for i, o := range a.origins {
		flows[i] = o.flows
	}
	return flows
}

// computeClassFlows returns each class's flow on each arc.
func (a *assignment) computeClassFlows() (flows [][]float64) {
	if len(a.Classes) == 1 {
		return [][]float64{a.flows}
	}
	originFlows := a.listOriginFlows()
	for _, class := range a.Classes {
		flows = append(flows, routing.SumFlows(originFlows[class.First:class.End]))
	}
	return flows
}

// computeTotalCost returns the cost of all trips, with their classes' offsets.
func (a *assignment) computeTotalCost() (total float64) {
	if total = floats.Dot(a.flows, a.costs); math.IsNaN(total) { // a closed arc has no flow and an infinite cost
		total = 0
		for arc, flow := range a.flows {
			total += flow * min(a.costs[arc], math.MaxFloat64)
		}
	}
	for i, o := range a.origins {
		if offsets := a.getOffsets(i); offsets != nil {
			total += floats.Dot(o.flows, offsets)
		}
	}
	return total
}

// getOffsets returns what the class of origin adds to each arc's cost, or nil.
func (a *assignment) getOffsets(origin int) arcFlows {
	return a.Classes[a.Origins[origin].Class].Offsets
}

func (a *assignment) recomputeCosts() {
	for arc, flow := range a.flows {
		a.setFlow(int32(arc), flow)
	}
}

// setFlow sets the total flow of arc, and its cost and slope. The slope at zero flow is set to 0, although that of
// a concave cost function is infinite.
func (a *assignment) setFlow(arc int32, flow float64) {
	costFunction, smoothedFlow := &a.CostFunctions[arc], a.smoothing.smoothFlow(arc, flow)
	congestion, slope := costFunction.Congestion(smoothedFlow), 0.0
	if congestion > 0 {
		slope = a.smoothing.weight * costFunction.Power * congestion / smoothedFlow
	}
	a.flows[arc], a.costs[arc], a.slopes[arc] = max(flow, 0), costFunction.Fixed+congestion, slope
}
