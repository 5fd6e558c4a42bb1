package routing

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/settle.git/game"
	"example.com/settle.git/random"
)

// AtomicSpec describes a game in which each pair sends all its trips along one route.
type AtomicSpec struct {
	// Routes is the maximum number of routes per pair: the shortest loopless ones at free-flow costs.
	Routes int
	// PlayerCount is the number of pairs that are players, drawn using Seed. The others use their shortest route.
	// Zero means all pairs.
	PlayerCount int
	Seed        uint64
	// Each element of Contexts has a capacity factor for every link, in the network's order. A round draws one
	// context, or takes the next if InOrder is set.
	Contexts [][]float64
	InOrder  bool
}

// Limits on an [AtomicSpec].
const (
	MaxRoutes   = 64
	MaxContexts = 10_000
	// maxRouteLinks limits players × routes × links, to which the time of the route search is proportional.
	maxRouteLinks = 1 << 25
)

// Atomic is a finite game. A player's payoff is minus the cost of one of its trips.
type Atomic struct {
	network         *Game
	maxRouteCount   int
	players         []atomicPlayer
	backgroundFlows []float64   // the flow of the pairs that are not players, by arc
	capacities      [][]float64 // by context, then arc; a game with no context has one row of ones
	contextual      bool
	inOrder         bool
	maxPlayerArcs   int // the maximum length of a player's arcs
	totalDemand     float64
}

// An atomicPlayer is an origin-destination pair that chooses a route.
type atomicPlayer struct {
	flow   float64
	arcs   []int32   // the union of its routes' arcs
	routes [][]int32 // as indices into arcs
}

// NewAtomic returns the atomic game on a network and its demand, or a [game.InputError].
func NewAtomic(network *Game, spec AtomicSpec) (*Atomic, error) {
	playerCount := cmp.Or(spec.PlayerCount, len(network.Pairs))
	switch {
	case network.hasClasses() || network.capacityFactors != nil || network.HasEvents() || network.hasSkims || network.selectedLinks != nil:
		return nil, game.NewInputError("game.atomic", "an atomic game cannot have classes, events, skims or select_link")
	case spec.Routes < 1 || spec.Routes > MaxRoutes:
		return nil, game.NewInputError("game.routes", "must be from 1 to %d", MaxRoutes)
	case playerCount < 1 || playerCount > len(network.Pairs):
		return nil, game.NewInputError("game.choosers", "must be from 1 to the number of pairs, %d", len(network.Pairs))
	case playerCount*spec.Routes*len(network.Arcs) > maxRouteLinks:
		return nil, game.NewInputError("game.atomic", "%d pairs times %d routes times %d links is more than the limit of %d; reduce the number of players with game.choosers",
			playerCount, spec.Routes, len(network.Arcs), maxRouteLinks)
	}
	g := &Atomic{network: network, maxRouteCount: spec.Routes, backgroundFlows: make([]float64, len(network.Arcs)), contextual: spec.Contexts != nil, inOrder: spec.InOrder}
	if err := g.setCapacities(spec.Contexts); err != nil {
		return nil, err
	}
	keys, key := make([]random.Key, len(network.Pairs)), random.Seed(spec.Seed).For("choosers")
	for i := range keys {
		keys[i] = key.With(uint64(i))
	}
	maxPlayerKey, search, freeFlowCosts := slices.Sorted(slices.Values(keys))[playerCount-1], network.newDijkstraSearch(), make([]float64, len(network.Arcs))
	network.computeCosts(freeFlowCosts, g.backgroundFlows)
	for _, origin := range network.Origins {
		var tree TreeCache
		search.updateTree(&tree, origin.Node, freeFlowCosts)
		for i := origin.First; i < origin.End; i++ {
			pair := network.Pairs[i]
			first := network.extractPath(tree.ParentArc, pair.Destination, nil)
			if g.totalDemand += pair.Flow; keys[i] <= maxPlayerKey {
				g.addPlayer(pair.Flow, search.findShortestPaths(first, spec.Routes, freeFlowCosts))
				continue
			}
			for _, a := range first.arcs {
				g.backgroundFlows[a] += pair.Flow
			}
		}
	}
	return g, nil
}

func (g *Atomic) setCapacities(contexts [][]float64) error {
	links := len(g.network.links)
	if !g.contextual {
		contexts = [][]float64{slices.Repeat([]float64{1}, links)}
	}
	if len(contexts) == 0 || len(contexts) > MaxContexts {
		return game.NewInputError("game.contexts", "there must be from 1 to %d", MaxContexts)
	}
	for c, row := range contexts {
		if len(row) != links && len(row) != 1 {
			return game.NewInputError("game.contexts", "context %d has %d numbers; it needs one, or one for each of the %d links", c+1, len(row), links)
		}
		byArc := make([]float64, len(g.network.Arcs))
		for a, link := range g.network.linkOf {
			if byArc[a] = row[min(link, len(row)-1)]; !(minFactor <= byArc[a] && byArc[a] <= maxFactor) {
				return game.NewInputError("game.contexts", "context %d multiplies the capacity of link %d by %g, which must be from %g to %g", c+1, link+1, byArc[a], minFactor, maxFactor)
			}
		}
		g.capacities = append(g.capacities, byArc)
	}
	return nil
}

func (g *Atomic) addPlayer(flow float64, paths []path) {
	player := atomicPlayer{flow: flow, routes: make([][]int32, len(paths))}
	for k, p := range paths {
		for _, a := range p.arcs {
			if !slices.Contains(player.arcs, a) {
				player.arcs = append(player.arcs, a)
			}
			player.routes[k] = append(player.routes[k], int32(slices.Index(player.arcs, a)))
		}
	}
	g.players, g.maxPlayerArcs = append(g.players, player), max(g.maxPlayerArcs, len(player.arcs))
}

// DrawContexts returns count contexts, each with an independent capacity factor per link, uniform between low and
// high.
func DrawContexts(links, count int, low, high float64, seed uint64) [][]float64 {
	contexts := make([][]float64, count)
	for c := range contexts {
		key := random.Seed(seed).For("contexts").With(uint64(c))
		for link := range links {
			contexts[c] = append(contexts[c], low+(high-low)*key.With(uint64(link)).Uniform())
		}
	}
	return contexts
}

// Groups implements [game.Game]. Routes are numbered in order of free-flow cost.
func (g *Atomic) Groups() []game.Group {
	routes := make([]string, g.maxRouteCount)
	for k := range routes {
		routes[k] = fmt.Sprint("route ", k+1)
	}
	return []game.Group{game.NewFiniteGroup("pair", len(g.players), "route", routes)}
}
