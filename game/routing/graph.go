package routing

import (
	"cmp"
	"slices"
	"sync"

	"example.com/settle.git/internal/memory"
)

// maxOriginLinks limits origins × links, to which memory is proportional.
const maxOriginLinks = 1 << 28

// Game is a network and its demand, with dense node and arc indices. Its exported fields are read-only, for
// solvers.
//
// A node that routes may not pass through is split into an entry node and an exit node, so that searches need no
// special case for it.
type Game struct {
	NodeCount int
	// Arcs are the open links, sorted by tail. CostFunctions has the cost of each, including any toll.
	Arcs          []Arc
	CostFunctions []CostFunction
	// Pairs are the players, in order of class, origin and destination.
	Pairs   []Pair
	Origins []Origin
	// Classes has at least one element.
	Classes []Class

	travelCosts  []CostFunction // by arc, without tolls
	tolled       bool
	links        []Link
	coordinates  []NodeCoordinates
	linkOf       []int   // by arc
	firstOut     []int32 // the offset of each node's outgoing arcs, followed by the arc count
	incomingArcs []int32 // the arcs, sorted by head
	firstIn      []int32 // the offset of each node in incomingArcs, followed by the arc count

	zones                       []zone
	skipsUnreachable            bool
	fixedTolls, capacityFactors []float64 // by arc, or nil
	schedule                    schedule
	start                       *warmStart // nil if play starts at free-flow costs
	hasSkims                    bool
	selectedLinks               []selectedLink

	getHierarchy func() *hierarchy // builds it on the first call
}

// Arc is a link between two of a [Game]'s nodes.
type Arc struct{ Tail, Head int32 }

// Origin is a node at which the trips of Pairs[First:End] start.
type Origin struct {
	Node       int32
	First, End int
	Class      int // the index in [Game.Classes]
}

// Pair is the flow from an origin to one destination, in passenger-car units.
type Pair struct {
	Destination int32
	Flow        float64
}

// New returns the game of demand d on network n, or a [game.InputError].
func New(n Network, d Demand) (*Game, error) {
	return NewWithClasses(n, []ClassSpec{{Demand: d, Share: 1}})
}

// NewWithClasses returns the game of several classes of drivers on network n, or a [game.InputError].
func NewWithClasses(n Network, specs []ClassSpec) (*Game, error) {
	if err := validateClasses(n, specs); err != nil {
		return nil, err
	}
	classTrips, totalFlow, originCount := make([][]Trips, len(specs)), 0.0, 0
	for k, s := range specs {
		trips, total, err := s.Demand.sortTrips()
		if err != nil {
			return nil, err
		} else if len(trips) == 0 {
			return nil, newInputError("game.trips", s.Demand.File, 0, "there are no trips from one node to another")
		}
		classTrips[k], totalFlow = trips, totalFlow+total*s.Share*cmp.Or(s.PCE, 1)
		for range iterateOriginTrips(trips) {
			originCount++
		}
	}
	if n.Zones != nil && slices.ContainsFunc(specs, func(s ClassSpec) bool { return s.Demand.ByZone }) {
		n = n.connectZones()
	}
	g, nodes := &Game{links: slices.Clone(n.Links), coordinates: slices.Clone(n.Coordinates), skipsUnreachable: n.SkipsUnreachable}, indexNodes(n)
	g.NodeCount = nodes.count
	if err := cmp.Or(g.addArcs(n, nodes, totalFlow), g.checkSize(originCount, specs[0].Demand.File)); err != nil {
		return nil, err
	}
	for k, s := range specs {
		class, err := g.newClass(n, s, totalFlow)
		if err == nil {
			err = g.addClassPairs(n, nodes, class, s, classTrips[k])
		}
		if err != nil {
			return nil, err
		}
	}
	g.getHierarchy = sync.OnceValue(g.buildHierarchy)
	return g, nil
}

// checkSize returns an error at tripsFile if the game is too large with originCount origins.
func (g *Game) checkSize(originCount int, tripsFile string) error {
	if originCount*len(g.links) > maxOriginLinks {
		return newInputError("game.trips", tripsFile, 0, "%d origins times %d links is more than the limit of %d", originCount, len(g.links), maxOriginLinks)
	}
	// Each origin has a flow on every link, and a tree of routes.
	if err := memory.CheckAvailable(float64(originCount) * float64(8*len(g.Arcs)+8*g.NodeCount)); err != nil {
		return newInputError("game.trips", tripsFile, 0, "a network of %d origins and %d links %v", originCount, len(g.links), err)
	}
	return nil
}

func (g *Game) addArcs(n Network, nodes nodeIndex, maxFlow float64) error {
	for i, l := range n.Links {
		if !l.isClosed() {
			g.linkOf = append(g.linkOf, i)
		}
	}
	slices.SortStableFunc(g.linkOf, func(i, j int) int {
		return cmp.Compare(nodes.byID[n.Links[i].From].exit, nodes.byID[n.Links[j].From].exit)
	})
	g.firstOut = make([]int32, g.NodeCount+1)
	for _, i := range g.linkOf {
		l := n.Links[i]
		costFunction, err := n.buildCostFunction(l, maxFlow)
		if err != nil {
			return err
		}
		arc := Arc{nodes.byID[l.From].exit, nodes.byID[l.To].entry}
		g.Arcs, g.CostFunctions = append(g.Arcs, arc), append(g.CostFunctions, costFunction)
		g.firstOut[arc.Tail+1]++
	}
	for node := range g.NodeCount {
		g.firstOut[node+1] += g.firstOut[node]
	}
	g.travelCosts = g.CostFunctions
	g.indexIncomingArcs()
	return nil
}

func (g *Game) indexIncomingArcs() {
	g.firstIn, g.incomingArcs = make([]int32, g.NodeCount+1), make([]int32, len(g.Arcs))
	for _, arc := range g.Arcs {
		g.firstIn[arc.Head]++
	}
	for node := range g.NodeCount {
		g.firstIn[node+1] += g.firstIn[node]
	}
	for i, arc := range slices.Backward(g.Arcs) {
		g.firstIn[arc.Head]--
		g.incomingArcs[g.firstIn[arc.Head]] = int32(i)
	}
}

// IncomingArcs returns the arcs whose head is node. The caller must not modify them.
func (g *Game) IncomingArcs(node int32) []int32 {
	return g.incomingArcs[g.firstIn[node]:g.firstIn[node+1]]
}

// computeCosts sets costs to the cost of each arc at flows.
func (g *Game) computeCosts(costs, flows []float64) {
	for a := range g.CostFunctions {
		costs[a] = g.CostFunctions[a].Cost(flows[a])
	}
}
