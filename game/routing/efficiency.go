package routing

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// findMaxCostExponent returns the maximum power among the links whose cost increases with flow.
func (g *Game) findMaxCostExponent() (power float64) {
	for _, c := range g.travelCosts {
		if c.Coefficient > 0 {
			power = max(power, c.Power)
		}
	}
	return power
}

// ComputeEfficiencyBound returns a lower bound on the ratio of the minimum total cost to an equilibrium's, or 0 if
// none is known. Without tolls it is Roughgarden's bound (2003).
func (g *Game) ComputeEfficiencyBound() (ratio float64, reason string) {
	switch power := g.findMaxCostExponent(); {
	case slices.Equal(g.CostFunctions, g.WithMarginalTolls().CostFunctions):
		return 1, "as each trip pays for all the delay that it causes"
	case slices.Equal(g.CostFunctions, g.travelCosts):
		return 1 - power*math.Pow(power+1, -(power+1)/power), fmt.Sprintf("as on any network whose costs rise with powers of up to %g", power)
	}
	return 0, ""
}

// ComputeEfficiencyBound is [Game.ComputeEfficiencyBound] for unsplittable flows. It is 1/x^(d+1), where d is the
// maximum power and x solves (x+1)^d = x^(d+1) (Aland, Dumrauf, Gairing, Monien and Schoppmann, 2006).
func (g *Atomic) ComputeEfficiencyBound() (ratio float64, reason string) {
	power := g.network.findMaxCostExponent()
	if g.contextual || g.network.tolled || slices.ContainsFunc(g.network.travelCosts, func(c CostFunction) bool { return c.Coefficient > 0 && c.Power != math.Floor(c.Power) }) {
		return 0, ""
	}
	x, previous := 1.0, 0.0
	for x > previous {
		x, previous = math.Pow(x+1, power/(power+1)), x
	}
	return math.Pow(x, -(power + 1)), fmt.Sprintf("as in any weighted congestion game with powers of up to %g", power)
}

// ContextCount returns the number of contexts, which is 1 in a game that has none.
func (g *Atomic) ContextCount() int { return len(g.capacities) }

// EstimateMinCost returns the mean over the contexts of the total cost found by local search, which moves one pair
// at a time to the route of minimum marginal cost.
func (g *Atomic) EstimateMinCost(ctx context.Context) (mean float64) {
	const maxPasses = 20 // bounds the time if the search has not converged
	for _, capacities := range g.capacities {
		flows, choices := slices.Clone(g.backgroundFlows), slices.Repeat([]int{-1}, len(g.players))
		cost := func(arc int32, flow float64) float64 {
			return flow * g.network.travelCosts[arc].Cost(flow/capacities[arc])
		}
		for pass, moved := 0, true; moved && pass < maxPasses && (pass == 0 || ctx.Err() == nil); pass++ {
			moved = false
			for i, player := range g.players {
				if pass > 0 {
					player.addRouteFlow(choices[i], -player.flow, flows)
				}
				best := player.findMinMarginalCostRoute(flows, cost)
				player.addRouteFlow(best, player.flow, flows)
				choices[i], moved = best, moved || best != choices[i]
			}
		}
		for arc, flow := range flows {
			mean += cost(int32(arc), flow) / float64(len(g.capacities))
		}
	}
	return mean
}

func (player atomicPlayer) addRouteFlow(route int, flow float64, flows []float64) {
	for _, index := range player.routes[route] {
		flows[player.arcs[index]] += flow
	}
}

// findMinMarginalCostRoute returns the route on which player adds least to the total cost.
func (player atomicPlayer) findMinMarginalCostRoute(flows []float64, cost func(arc int32, flow float64) float64) (best int) {
	minAdded := math.Inf(1)
	for k, route := range player.routes {
		added := 0.0
		for _, index := range route {
			arc := player.arcs[index]
			added += cost(arc, flows[arc]+player.flow) - cost(arc, flows[arc])
		}
		if added < minAdded {
			best, minAdded = k, added
		}
	}
	return best
}
