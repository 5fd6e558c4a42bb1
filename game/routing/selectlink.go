package routing

import (
	"fmt"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/tape"
)

// selectedLink is a link whose users are traced to their origins and destinations.
type selectedLink struct {
	label      string
	indicators []float64 // by arc, 1 for the link and 0 for the others
}

// WithSelectedLinks returns the game whose tables include the trips that use each of links, and their flows, or a
// [game.InputError].
func (g *Game) WithSelectedLinks(links []Endpoints) (*Game, error) {
	const key, maxLinks = "game.select_link", 100
	if len(links) > maxLinks {
		return nil, game.NewInputError(key, "%d links are more than the limit of %d", len(links), maxLinks)
	}
	changed := *g
	changed.selectedLinks = nil
	for _, l := range links {
		arcs, err := g.findArcs(key, []Endpoints{l})
		if err != nil {
			return nil, err
		}
		selected := selectedLink{fmt.Sprintf("%d to %d", l.From, l.To), make([]float64, len(g.Arcs))}
		for _, a := range arcs {
			selected.indicators[a] = 1
		}
		changed.selectedLinks = append(changed.selectedLinks, selected)
	}
	return &changed, nil
}

// A linkTracer adds to arcFlows the flows of the trips from origin that use the arcs of indicators, and adds to
// fractions the share of each pair that does.
type linkTracer func(origin int, indicators, arcFlows, fractions []float64)

func (g *Game) buildSelectLinkTables(traceOrigin linkTracer) []game.Table {
	if g.selectedLinks == nil {
		return nil
	}
	flows := game.Table{Name: "select_link_flows", Columns: []string{"link", "from", "to", "flow"}}
	trips := game.Table{Name: "select_link_trips", Columns: g.insertClassHeading("link", "from", "to", "trips")}
	ids := g.mapNodesToZones()
	for _, selected := range g.selectedLinks {
		arcFlows, fractions := make([]float64, len(g.Arcs)), make([]float64, len(g.Pairs))
		for i, o := range g.Origins {
			traceOrigin(i, selected.indicators, arcFlows, fractions)
			for p := o.First; p < o.End; p++ {
				if count := fractions[p] * g.Pairs[p].Flow / g.Classes[o.Class].pce; count > 0 {
					trips.Rows = append(trips.Rows, g.insertClassName(o.Class, selected.label, ids[o.Node], ids[g.Pairs[p].Destination], count))
				}
			}
		}
		for i, flow := range g.orderByLink(arcFlows, 0) {
			if flow > 0 {
				flows.Rows = append(flows.Rows, []any{selected.label, g.links[i].From, g.links[i].To, flow})
			}
		}
	}
	return []game.Table{flows, trips}
}

// newRouteTracer returns the tracer of the routes that the players use with shares.
func (a *arena) newRouteTracer(shares []tape.Array) linkTracer {
	return func(origin int, indicators, arcFlows, fractions []float64) {
		trie, class, w := a.tries[origin], a.Origins[origin].Class, a.workers[0]
		useCounts := trie.computePrefixCosts(indicators, w.reserveStepValues(&trie))
		trie.Routes = slices.DeleteFunc(slices.Clone(trie.Routes), func(r route) bool { return useCounts[r.End] == 0 })
		for _, r := range trie.Routes {
			fractions[a.Classes[class].firstPair+int(r.Pair)] += shares[class].At(int(r.Pair), int(r.Slot), 0)
		}
		trie.accumulateFlows(arcFlows, a.getClassPairs(class), shares[class].Data, shares[class].Stride, useCounts)
	}
}

// BuildSelectLinkTables returns the tables of the selected links, given the flow of each origin on each arc. Those do
// not determine the routes, so it assumes that an origin's trips arrive at a node in the same proportions, wherever
// they go next.
func (g *Game) BuildSelectLinkTables(originFlows [][]float64) []game.Table {
	return g.buildSelectLinkTables(func(origin int, indicators, arcFlows, fractions []float64) {
		t := proportionTracer{g, originFlows[origin], indicators, make([]float64, g.NodeCount), make([]nodeFractions, g.NodeCount)}
		for a, flow := range t.flows {
			t.inflows[g.Arcs[a].Head] += flow
		}
		for a, flow := range t.flows {
			if flow > 0 { // a route cannot use the link both before and after the arc
				arcFlows[a] += flow * min(indicators[a]+t.computeUpstream(g.Arcs[a].Tail)+t.computeDownstream(g.Arcs[a].Head), 1)
			}
		}
		for p := g.Origins[origin].First; p < g.Origins[origin].End; p++ {
			fractions[p] = t.computeUpstream(g.Pairs[p].Destination)
		}
	})
}

// proportionTracer follows one origin's flows through the selected arcs.
type proportionTracer struct {
	*Game
	flows, indicators, inflows []float64
	fractions                  []nodeFractions
}

// nodeFractions has the shares of the flow into a node that have used a selected arc, and that will use one.
type nodeFractions struct {
	upstream, downstream       float64
	hasUpstream, hasDownstream bool
}

func (t *proportionTracer) computeUpstream(node int32) float64 {
	f := &t.fractions[node]
	if !f.hasUpstream {
		f.hasUpstream = true
		for _, a := range t.IncomingArcs(node) {
			if t.flows[a] > 0 {
				f.upstream += t.flows[a] / t.inflows[node] * max(t.indicators[a], t.computeUpstream(t.Arcs[a].Tail))
			}
		}
	}
	return f.upstream
}

func (t *proportionTracer) computeDownstream(node int32) float64 {
	f := &t.fractions[node]
	if !f.hasDownstream && t.inflows[node] > 0 {
		f.hasDownstream = true
		for a := t.firstOut[node]; a < t.firstOut[node+1]; a++ {
			if t.flows[a] > 0 {
				f.downstream += t.flows[a] / t.inflows[node] * max(t.indicators[a], t.computeDownstream(t.Arcs[a].Head))
			}
		}
	}
	return f.downstream
}
