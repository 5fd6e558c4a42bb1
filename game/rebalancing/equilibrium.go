package rebalancing

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
)

// Equilibrium is a fixed placement, judged on all the days.
type Equilibrium struct {
	Placement []int
	// Gap is the most that one truck gains in a day by moving, and Payoff is what a truck earns in one.
	Gap, Payoff float64
	Trips       int
	Benchmark   Benchmark
	Tables      []game.Table
}

// FindEquilibrium lets one truck after another move to its best station, from the best fixed placement, until
// none gains by moving. Under [EqualShare] they may never stop, so the moves are limited.
func (g *Game) FindEquilibrium(ctx context.Context) Equilibrium {
	const maxTurns, rounding = 50, 1e-9
	all, r := period{0, g.dayCount}, g.newReplay()
	rest := Equilibrium{Benchmark: g.computePlacementBenchmark(all)}
	rest.Placement = slices.Clone(rest.Benchmark.Best)
	for turn, moved := 0, true; moved; turn++ {
		moved, rest.Gap, rest.Payoff = false, 0, 0
		mayMove := turn < maxTurns && ctx.Err() == nil
		for truck, station := range rest.Placement {
			payoffs := make([]float64, len(g.stations))
			for day := range g.dayCount {
				r.addDeviationPayoffs(payoffs, 0, day, truck, rest.Placement)
			}
			rest.Payoff += payoffs[station] / float64(g.dayCount*g.Trucks)
			if gain := floats.Max(payoffs) - payoffs[station]; gain > rounding && mayMove {
				rest.Placement[truck], moved = floats.MaxIdx(payoffs), true
			} else if gain > rounding {
				rest.Gap = max(rest.Gap, gain/float64(g.dayCount))
			}
		}
	}
	filled := make([]float64, len(g.stations))
	for _, station := range rest.Placement {
		filled[station]++
	}
	for day := range g.dayCount {
		rest.Trips += r.countServedTrips(day, rest.Placement)
	}
	rest.Tables = r.buildTables(all, "this equilibrium", rest.Trips, filled)
	return rest
}
