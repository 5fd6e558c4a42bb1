package routing_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	settle "example.com/settle.git"
	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/testutil/roadtest"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
)

func runFixedRoutes(t *testing.T, c roadtest.Case, spec routing.AtomicSpec, start game.PerPlayer) *settle.Result {
	t.Helper()
	g, err := routing.NewAtomic(c.NewGame(t), spec)
	if err != nil {
		t.Fatal(err)
	}
	return spectest.Run(t, settle.Experiment{Game: g, Learners: []learn.Rule{learn.Fixed{}}, Start: start, Rounds: 4, Threads: 1})
}

// enumerateRoutes maps each route without loops, formatted as in the table of routes, to its free-flow time.
func enumerateRoutes(links []routing.Link, visited []int, time float64, times map[string]float64) {
	times[strings.ReplaceAll(strings.Trim(fmt.Sprint(visited), "[]"), " ", " > ")] = time
	for _, l := range links {
		if l.From == visited[len(visited)-1] && !slices.Contains(visited, l.To) {
			enumerateRoutes(links, append(slices.Clip(visited), l.To), time+l.FreeFlowTime, times)
		}
	}
}

func TestRoutesMatchExhaustiveEnumeration(t *testing.T) {
	const routeCount = 6
	c, times := roadtest.NewGrid(3, 4, 5, 10, 4), map[string]float64{}
	for node := range 16 {
		enumerateRoutes(c.Links, []int{node}, 0, times)
	}
	formatEndpoints := func(route string) string {
		nodes := strings.Split(route, " > ")
		return nodes[0] + " " + nodes[len(nodes)-1]
	}
	all, found := map[string][]float64{}, map[string][]float64{}
	for route, time := range times {
		all[formatEndpoints(route)] = append(all[formatEndpoints(route)], time)
	}
	for _, row := range runFixedRoutes(t, c, routing.AtomicSpec{Routes: routeCount}, game.PerPlayer{}).Tables[1].Rows {
		route := row[3].(string)
		found[formatEndpoints(route)] = append(found[formatEndpoints(route)], times[route])
		delete(times, route) // so that a duplicate fails
	}
	for pair, got := range found {
		expected := slices.Sorted(slices.Values(all[pair]))[:routeCount]
		for len(expected) > 1 && expected[len(expected)-1] >= 3*expected[0] {
			expected = expected[:len(expected)-1]
		}
		if !floats.Equal(got, expected) {
			t.Errorf("between %s the routes take %v, expected %v", pair, got, expected)
		}
	}
	if len(found) != 20 {
		t.Errorf("%d pairs have routes", len(found))
	}
}

// Ten trips share the road from 2 to 3 with twenty more, or bypass it in 5 minutes.
func TestAtomicPayoffsMatchClosedForm(t *testing.T) {
	c := roadtest.Case{
		Links: []routing.Link{
			{From: 1, To: 2, Capacity: 1, FreeFlowTime: 1, Power: 1},
			{From: 2, To: 3, Capacity: 30, FreeFlowTime: 1, B: 1, Power: 2},
			{From: 1, To: 3, Capacity: 1, FreeFlowTime: 5, Power: 1},
		},
		Trips: []routing.Trips{{From: 1, To: 3, Flow: 10}, {From: 2, To: 3, Flow: 20}},
	}
	// The shared road takes 2 minutes, and 5 in the context in which its capacity is halved.
	result := runFixedRoutes(t, c, routing.AtomicSpec{Routes: 2, Contexts: [][]float64{{1}, {1, 0.5, 1}}, InOrder: true}, game.Same(1, 0))
	congestion, _ := result.Final("mean_congestion")
	got := []float64{result.PayoffStats[0].Payoff, result.Gap.Value, congestion.Mean}
	if expected := []float64{-(3 + 6 + 2 + 5) / 4.0, 0.5, (1 + 4) / 2.0 / 3}; floats.Distance(got, expected, math.Inf(1)) > 1e-12 {
		t.Errorf("the payoff, gap and congestion are %v, expected %v", got, expected)
	}
}
