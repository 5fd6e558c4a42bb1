// Package roadtest provides road networks for tests, and a reference computation of the gap that shares no code
// with package routing.
package roadtest

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/testutil/shareddata"
)

// Case is a network and its demand.
type Case struct {
	routing.Network
	routing.Demand
}

// ReadReferenceNetwork reads a network of the reference data, such as "SiouxFalls/SiouxFalls".
func ReadReferenceNetwork(t testing.TB, stem string) Case {
	t.Helper()
	return Case{readFile(t, stem+"_net.tntp", routing.ReadNetwork), readFile(t, stem+"_trips.tntp", routing.ReadDemand)}
}

func readFile[T any](t testing.TB, name string, parse func(string, []byte) (T, error)) T {
	t.Helper()
	data, err := source.Read(shareddata.Dir(t, "tntp", name))
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := parse(name, data)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// NewGrid returns a side × side grid of two-way links, with random trips of mean flow between zones of its nodes.
// Each link's power is drawn from powers, and one link in ten has zero free-flow time.
func NewGrid(seed uint64, side, zones int, flow float64, powers ...float64) Case {
	var c Case
	r := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // test data
	addTwoWayLink := func(a, b int) {
		for _, endpoints := range [][2]int{{a, b}, {b, a}} {
			c.Links = append(c.Links, routing.Link{
				From: endpoints[0], To: endpoints[1], Capacity: 50 + 450*r.Float64(), FreeFlowTime: float64(r.IntN(10)), B: 0.15, Power: powers[r.IntN(len(powers))],
			})
		}
	}
	for node := range side * side {
		if node%side > 0 {
			addTwoWayLink(node, node-1)
		}
		if node >= side {
			addTwoWayLink(node, node-side)
		}
	}
	zoneNodes := r.Perm(side * side)[:zones]
	for _, from := range zoneNodes {
		for _, to := range zoneNodes {
			c.Trips = append(c.Trips, routing.Trips{From: from, To: to, Flow: flow * r.ExpFloat64()})
		}
	}
	return c
}

// NewGame returns the case's game.
func (c Case) NewGame(t testing.TB) *routing.Game {
	t.Helper()
	g, err := routing.New(c.Network, c.Demand)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// ExtractFlows returns the flows in a table.
func ExtractFlows(table game.Table) []float64 {
	flows := make([]float64, len(table.Rows))
	for i, row := range table.Rows {
		flows[i], _ = row[2].(float64)
	}
	return flows
}

// ComputeGap returns the relative gap of flows. It fails the test unless flow is conserved at every node.
func (c Case) ComputeGap(t testing.TB, flows []float64) float64 {
	t.Helper()
	costs, surplus := make([]float64, len(flows)), map[int]float64{}
	var total, shortestPathCost, trips float64
	for i, l := range c.Links {
		costs[i] = l.FreeFlowTime*(1+l.B*math.Pow(flows[i]/l.Capacity, l.Power)) + c.TollFactor*l.Toll + c.DistanceFactor*l.Length
		total += flows[i] * costs[i]
		surplus[l.From] -= flows[i]
		surplus[l.To] += flows[i]
		if flows[i] < 0 {
			t.Fatalf("link %d has a flow of %g", i, flows[i])
		}
	}
	distances := map[int]map[int]float64{}
	for _, trip := range c.Trips {
		if distances[trip.From] == nil {
			distances[trip.From] = c.runBellmanFord(trip.From, costs)
		}
		shortestPathCost, trips = shortestPathCost+trip.Flow*distances[trip.From][trip.To], trips+trip.Flow
		surplus[trip.From] += trip.Flow
		surplus[trip.To] -= trip.Flow
	}
	for node, imbalance := range surplus {
		if !(math.Abs(imbalance) <= 1e-12*trips) {
			t.Fatalf("the flow imbalance is %g at node %d, expected 0", imbalance, node)
		}
	}
	return (total - shortestPathCost) / total
}

func (c Case) runBellmanFord(origin int, costs []float64) map[int]float64 {
	distance := map[int]float64{origin: 0}
	for changed := true; changed; {
		changed = false
		for i, l := range c.Links {
			from, reached := distance[l.From]
			if !reached || l.From < c.FirstThruNode && l.From != origin {
				continue
			}
			if to, known := distance[l.To]; !known || from+costs[i] < to {
				distance[l.To], changed = from+costs[i], true
			}
		}
	}
	return distance
}
