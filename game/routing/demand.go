package routing

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"example.com/settle.git/tape"
)

// sortTrips returns the trips that use the network, sorted by origin and destination, and their total flow.
func (d Demand) sortTrips() (trips []Trips, total float64, err error) {
	trips = make([]Trips, 0, len(d.Trips))
	for _, t := range d.Trips {
		if !(t.Flow >= 0 && tape.IsFinite(t.Flow)) {
			return nil, 0, d.newTripsError(t, "number %g, which must be finite and 0 or more", t.Flow)
		}
		if t.Flow > 0 && t.From != t.To {
			trips, total = append(trips, t), total+t.Flow
		}
	}
	slices.SortFunc(trips, compareTrips)
	for i := 1; i < len(trips); i++ {
		if t, previous := trips[i], trips[i-1]; t.From == previous.From && t.To == previous.To {
			return nil, 0, d.newTripsError(t, "are given twice, as %g and as %g", previous.Flow, t.Flow)
		}
	}
	return trips, total, nil
}

func compareTrips(a, b Trips) int { return cmp.Or(a.From-b.From, a.To-b.To, a.Line-b.Line) }

// SumDemands returns the demand in which the trips of parts are added by pair. Each part may list a pair once.
func SumDemands(parts ...Demand) (Demand, error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	var sum Demand
	var all []Trips
	var files []string
	for _, part := range parts {
		trips, _, err := part.sortTrips()
		if err != nil {
			return sum, err
		}
		if part.ByZone != parts[0].ByZone {
			return sum, newInputError("game.trips", part.File, 0, "one of this file and %s has zones, and the other has nodes; give both the same columns", parts[0].File)
		}
		all, files = append(all, trips...), append(files, part.File)
		sum.ByZone, sum.Notices = part.ByZone, append(sum.Notices, part.Notices...)
	}
	slices.SortStableFunc(all, compareTrips)
	sum.File, sum.Trips = strings.Join(slices.Compact(files), " + "), all[:0]
	for _, t := range all {
		if last := len(sum.Trips) - 1; last >= 0 && sum.Trips[last].From == t.From && sum.Trips[last].To == t.To {
			sum.Trips[last].Flow += t.Flow
		} else {
			sum.Trips = append(sum.Trips, Trips{From: t.From, To: t.To, Flow: t.Flow})
		}
	}
	return sum, nil
}

// iterateOriginTrips yields the runs of sorted trips that have the same origin.
func iterateOriginTrips(trips []Trips) iter.Seq[[]Trips] {
	return func(yield func([]Trips) bool) {
		for first, end := 0, 0; first < len(trips); first = end {
			for end < len(trips) && trips[end].From == trips[first].From {
				end++
			}
			if !yield(trips[first:end]) {
				return
			}
		}
	}
}

// addClassPairs appends c to the game, with a pair for each of the sorted trips of spec that has a route.
func (g *Game) addClassPairs(n Network, nodes nodeIndex, c Class, spec ClassSpec, trips []Trips) error {
	const skipAdvice = "; `unreachable: skip` leaves such trips out"
	d, search, byID := spec.Demand, g.newReachSearch(), nodes.selectIDs(spec.Demand.ByZone)
	c.First, c.firstPair, g.Pairs = len(g.Origins), len(g.Pairs), slices.Grow(g.Pairs, len(trips))
	for originTrips := range iterateOriginTrips(trips) {
		from, first := byID[originTrips[0].From], len(g.Pairs)
		if from != nil {
			search.searchFrom(from.exit)
		}
		for _, t := range originTrips {
			switch to := byID[t.To]; {
			case from != nil && to != nil && search.isReached(to.entry):
				g.registerZone(from, t.From)
				g.registerZone(to, t.To)
				g.Pairs = append(g.Pairs, Pair{to.entry, t.Flow * spec.Share * c.pce})
			case n.SkipsUnreachable:
				c.unreachableTrips += t.Flow * spec.Share
			case from != nil && to != nil:
				return d.newTripsError(t, "have no route%s%s", n.explainUnreachable(t), skipAdvice)
			case d.ByZone && nodes.byZone != nil:
				return d.newTripsError(t, "name a zone that is the zone_id of no node on a link%s", skipAdvice)
			default:
				return d.newTripsError(t, "name a node that is on no link of the network")
			}
		}
		if len(g.Pairs) > first {
			g.Origins = append(g.Origins, Origin{Node: from.exit, First: first, End: len(g.Pairs), Class: len(g.Classes)})
		}
	}
	if c.End, c.endPair = len(g.Origins), len(g.Pairs); c.End == c.First {
		return newInputError("game.trips", d.File, 0, "none of the trips has a route in the network")
	}
	g.Classes = append(g.Classes, c)
	return nil
}

// registerZone records that trips start or end at node, and name it by id.
func (g *Game) registerZone(node *splitNode, id int) {
	if !node.isZone {
		node.isZone, g.zones = true, append(g.zones, zone{id, *node})
	}
}

// mapNodesToZones returns the ID by which trips name each node that is an origin or a destination.
func (g *Game) mapNodesToZones() []int {
	ids := make([]int, g.NodeCount)
	for _, z := range g.zones {
		ids[z.entry], ids[z.exit] = z.id, z.id
	}
	return ids
}

// reachSearch finds the nodes that open arcs lead to.
type reachSearch struct {
	game       *Game
	lastSearch []int // by node, the last search that reached it
	count      int
	queue      []int32
}

func (g *Game) newReachSearch() *reachSearch {
	return &reachSearch{game: g, lastSearch: make([]int, g.NodeCount)}
}

func (s *reachSearch) searchFrom(origin int32) {
	s.count++
	s.queue = append(s.queue[:0], origin)
	g, queue, lastSearch, count := s.game, s.queue, s.lastSearch, s.count
	lastSearch[origin] = count
	for next := 0; next < len(queue); next++ {
		for a := g.firstOut[queue[next]]; a < g.firstOut[queue[next]+1]; a++ {
			if head := g.Arcs[a].Head; lastSearch[head] != count && !g.isArcClosed(int(a)) {
				queue, lastSearch[head] = append(queue, head), count
			}
		}
	}
	s.queue = queue
}

func (s *reachSearch) isReached(node int32) bool { return s.lastSearch[node] == s.count }
