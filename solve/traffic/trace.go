package traffic

import "example.com/settle.git/game/routing"

// tracer is the scratch memory for finding segment pairs.
type tracer struct {
	marks   []mark // by node
	traceID int    // identifies the current trace
	costly  segment
	cheap   segment
}

// mark records that a trace reached a node, and after how many arcs of which segment.
type mark struct {
	traceID    int
	steps      int32
	onTreePath bool
}

func newSegmentTracer(g *routing.Game) tracer {
	return tracer{marks: make([]mark, g.NodeCount)}
}

// shiftFlowOffArc shifts the flow of origin i off arc, which is on no shortest path. The flow may arrive by
// several paths, which are processed in turn until arc has no flow or costs no more than the tree's route.
func (a *assignment) shiftFlowOffArc(i int, arc int32, parentArc []int32) {
	const maxAttempts = 16 // any remaining flow is left to the next sweep
	o := &a.origins[i]
	for attempts := 0; attempts < maxAttempts && o.flows[arc] > 0; attempts++ {
		costly, cheap := a.traceSegments(o, arc, parentArc)
		if costly == nil {
			continue
		}
		available := o.flows.findMinFlow(costly)
		moved := available
		if len(cheap) == 0 {
			a.shiftTotalFlow(costly, nil, moved)
		} else {
			offset := a.getOffsets(i).computeDifference(costly, cheap)
			saving, slope := a.compareSegments(costly, cheap, offset)
			moved = a.equaliseCosts(costly, cheap, offset, saving, min(saving/slope, available))
			a.segmentPairs.registerPair(costly, cheap, offset, int32(i))
		}
		if o.flows.shiftFlow(costly, cheap, moved); moved < available {
			return
		}
	}
}

// traceSegments follows the origin's largest flows backwards from arc, until they meet the tree's route to the
// arc's head, and returns the two segments from that node. If the flows form a cycle, costly is that cycle and
// cheap is empty. If they are only rounding error, it removes them and returns nil segments.
func (a *assignment) traceSegments(o *originState, arc int32, parentArc []int32) (costly, cheap segment) {
	a.traceID++
	a.costly, a.cheap = a.costly[:0], a.cheap[:0]
	for node := a.Arcs[arc].Head; ; {
		a.marks[node] = mark{a.traceID, int32(len(a.cheap)), true}
		last := parentArc[node]
		if last == routing.NoArc {
			break
		}
		a.cheap, node = append(a.cheap, last), a.Arcs[last].Tail
	}
	for {
		a.costly = append(a.costly, arc)
		node := a.Arcs[arc].Tail
		if m := a.marks[node]; m.traceID == a.traceID && m.onTreePath {
			return a.costly, a.cheap[:m.steps]
		} else if m.traceID == a.traceID {
			return a.costly[m.steps:], nil
		}
		a.marks[node] = mark{a.traceID, int32(len(a.costly)), false}
		maxFlow, predecessor := 0.0, int32(routing.NoArc)
		for _, in := range a.IncomingArcs(node) {
			if o.flows[in] > maxFlow {
				maxFlow, predecessor = o.flows[in], in
			}
		}
		if predecessor == routing.NoArc {
			o.flows.shiftFlow(a.costly, nil, o.flows.findMinFlow(a.costly))
			return nil, nil
		}
		arc = predecessor
	}
}
