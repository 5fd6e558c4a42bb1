package routing

import (
	"example.com/settle.git/certify"
	"example.com/settle.git/game"
)

// WorkerPool distributes work over threads. A [tape.Batch] is one.
type WorkerPool interface {
	// ParallelFor calls f for each i from 0 to n-1, and returns when all calls are done. worker is less than the
	// pool's size.
	ParallelFor(n int, f func(worker, i int))
	WorkerCount() int
}

// Certificate measures how close link flows are to equilibrium.
type Certificate struct {
	// RelativeGap is the fraction of the total cost that trips would save by taking the shortest routes in the
	// full network at the current costs.
	RelativeGap float64
	// totalCost excludes tolls. RelativeGap and beckmann include them, as route choice does.
	totalCost, costWithTolls, tollRevenue float64
	// beckmann is the sum of the integrals of the link costs, which an equilibrium minimises.
	beckmann float64

	game *Game
}

const (
	// BeckmannMetric names the sum of the integrals of the link costs.
	BeckmannMetric = "beckmann"
	revenueName    = "toll_revenue"
)

// Gap returns the relative gap with its labels.
func (c Certificate) Gap() certify.Gap {
	return certify.Gap{Value: c.RelativeGap, Measure: game.RelativeMeasure, Kind: game.Exact}
}

// Metrics returns the total cost, the Beckmann objective, and any toll revenue and unreachable trips, by metric name.
func (c Certificate) Metrics() map[string]float64 {
	metrics := map[string]float64{}
	for _, m := range c.listMetrics() {
		metrics[m.name] = m.value
	}
	return metrics
}

type namedValue struct {
	name  string
	value float64
}

// listMetrics returns the same names for all certificates of a game.
func (c Certificate) listMetrics() []namedValue {
	metrics := []namedValue{{game.TotalCostMetric, c.totalCost}, {BeckmannMetric, c.beckmann}}
	if c.game.tolled {
		metrics = append(metrics, namedValue{revenueName, c.tollRevenue})
	}
	if c.game.skipsUnreachable {
		count := 0.0
		for _, class := range c.game.Classes {
			count += class.unreachableTrips
		}
		metrics = append(metrics, namedValue{"unreachable_trips", count})
	}
	return metrics
}

// Certifier computes certificates. It caches shortest-path trees between calls, which changes no result.
type Certifier struct {
	game              *Game
	trees             []TreeCache
	finder            *PathFinder
	costs, classCosts []float64
	sums              []float64 // by origin
}

// NewCertifier returns a certifier for a pool of the given number of threads.
func (g *Game) NewCertifier(threads int) *Certifier {
	return &Certifier{
		game: g, trees: make([]TreeCache, len(g.Origins)), finder: g.NewPathFinder(threads),
		costs: make([]float64, len(g.Arcs)), classCosts: make([]float64, len(g.Arcs)), sums: make([]float64, len(g.Origins)),
	}
}

// AdoptTree transfers a recent tree of origin to the certifier, since updating a tree is faster than building one.
// The caller must not use tree again.
func (a *Certifier) AdoptTree(origin int, tree TreeCache) { a.trees[origin] = tree }

// Certify returns the certificate of flows, which must satisfy the demand. classFlows has each class's part of them,
// and may be left out if no class has offsets.
func (a *Certifier) Certify(pool WorkerPool, flows []float64, classFlows ...[]float64) Certificate {
	c := a.game.sumCosts(flows, classFlows)
	if a.game.computeCosts(a.costs, flows); c.costWithTolls != 0 {
		c.RelativeGap = max(c.costWithTolls-a.sumTripCosts(pool, a.costs, true), 0) / c.costWithTolls
	}
	return c
}

// sumCosts returns the certificate of flows without its gap.
func (g *Game) sumCosts(flows []float64, classFlows [][]float64) Certificate {
	c := Certificate{game: g}
	for arc, flow := range flows {
		if flow != 0 { // a closed arc has an infinite cost
			c.costWithTolls += flow * g.CostFunctions[arc].Cost(flow)
			c.totalCost += flow * g.travelCosts[arc].Cost(flow)
			c.beckmann += g.CostFunctions[arc].integrateCost(flow)
		}
	}
	if !g.hasClasses() || classFlows == nil {
		c.tollRevenue = c.costWithTolls - c.totalCost
		return c
	}
	for k, class := range g.Classes {
		for arc, flow := range classFlows[k] {
			if offsetCost := flow * getOrZero(class.Offsets, arc); flow != 0 {
				c.costWithTolls, c.beckmann = c.costWithTolls+offsetCost, c.beckmann+offsetCost
				c.totalCost += flow * getOrZero(class.travelOffsets, arc)
				c.tollRevenue += flow / class.pce * g.computeToll(arc, flows[arc])
			}
		}
	}
	return c
}

// sumTripCosts returns the cost of all trips on their shortest paths at costs, plus their class's offsets if
// usesOffsets.
func (a *Certifier) sumTripCosts(pool WorkerPool, costs []float64, usesOffsets bool) (total float64) {
	for k := range a.game.Classes {
		classCosts := costs
		if usesOffsets {
			classCosts = a.game.Classes[k].ApplyOffsets(a.classCosts, costs)
		}
		total += a.sumShortestPathCosts(pool, k, classCosts, func(p Pair) float64 { return p.Flow })
	}
	return total
}

// sumShortestPathCosts returns the sum over the pairs of class of weight times the shortest-path cost at costs.
func (a *Certifier) sumShortestPathCosts(pool WorkerPool, class int, costs []float64, weight func(Pair) float64) (total float64) {
	first, end := a.game.Classes[class].First, a.game.Classes[class].End
	a.finder.SetCosts(costs)
	pool.ParallelFor(end-first, func(worker, offset int) {
		i := first + offset
		origin, sum := a.game.Origins[i], 0.0
		distance := a.finder.FindPaths(worker, origin.Node, &a.trees[i]).Distance
		for _, pair := range a.game.Pairs[origin.First:origin.End] {
			if w := weight(pair); w != 0 { // a pair that is cut off has an infinite distance
				sum += w * distance[pair.Destination]
			}
		}
		a.sums[i] = sum
	})
	for _, sum := range a.sums[first:end] {
		total += sum
	}
	return total
}
