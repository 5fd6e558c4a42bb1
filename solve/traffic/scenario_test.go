package traffic_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/output/plot"
	"example.com/settle.git/internal/testutil/roadtest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gradient"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/traffic"
)

// requireSuccess returns a function that fails the test if err is not nil, and otherwise returns value.
func requireSuccess[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func solveTables(t *testing.T, g *routing.Game) []game.Table {
	t.Helper()
	return requireSuccess(traffic.Solve(t.Context(), g, solve.Options{Until: 1e-13, Threads: 1}))(t).Tables
}

func runLearners(t *testing.T, g *routing.Game, loss float64, rounds int, until float64) *settle.Result {
	t.Helper()
	return requireSuccess(settle.Run(t.Context(), settle.Experiment{
		Game: g, Feedback: feedback.Channel{Loss: feedback.Loss{Rate: game.Same(loss)}}, Rounds: rounds, Until: until, Threads: 1,
		Learners: []learn.Rule{gradient.OGD{Reweight: gradient.KnownReception}},
	}))(t)
}

func getColumn(t *testing.T, tables []game.Table, name, column string) []float64 {
	t.Helper()
	frame, found := plot.Input{Tables: tables}.FindTable(name, column)
	if !found {
		t.Fatalf("no table %s with the column %s", name, column)
	}
	return frame.GetNumbers(column)
}

func checkColumn(t *testing.T, tables []game.Table, name, column string, expected []float64, tolerance float64) {
	t.Helper()
	if actual := getColumn(t, tables, name, column); !floats.EqualApprox(actual, expected, tolerance) {
		t.Errorf("%s of %s is %v, expected %v", column, name, actual, expected)
	}
}

// The toll lane takes 10 + x/150 minutes and the free road 12 + (4600 − x)/250. Commuters value the toll at 6 minutes
// and use both, so x = 1350.
func TestValuesOfTimeMatchClosedForm(t *testing.T) {
	network := routing.Network{Links: []routing.Link{
		{From: 1, To: 2, Capacity: 1500, Length: 9, FreeFlowTime: 10, B: 1, Power: 1, Toll: 3},
		{From: 1, To: 2, Capacity: 3000, Length: 7, FreeFlowTime: 12, B: 1, Power: 1},
	}}
	demand := routing.Demand{Trips: []routing.Trips{{From: 1, To: 2, Flow: 4000}}}
	specs := []routing.ClassSpec{
		{Name: "business", Demand: demand, Share: 0.2, TollFactor: new(1.0)},
		{Name: "commuter", Demand: demand, Share: 0.7, TollFactor: new(2.0)},
		{Name: "truck", Demand: demand, Share: 0.1, PCE: 2.5, TollFactor: new(5.0)},
	}
	g := requireSuccess(requireSuccess(routing.NewWithClasses(network, specs))(t).WithSkims())(t)
	network.Links[0].Toll = 0
	tolls := []routing.Toll{{From: 1, To: 2, Amount: 3}, {From: 1, To: 2}}
	withFixedTolls := requireSuccess(requireSuccess(routing.NewWithClasses(network, specs))(t).WithTolls(tolls))(t)
	for _, tables := range [][]game.Table{solveTables(t, g), solveTables(t, withFixedTolls), runLearners(t, g, 0.5, 0, 1e-13).Tables} {
		checkColumn(t, tables, "flows", "flow:business", []float64{800, 0}, 1e-8)
		checkColumn(t, tables, "flows", "flow:commuter", []float64{550, 2250}, 1e-8)
		checkColumn(t, tables, "flows", "flow:truck", []float64{0, 1000}, 1e-8)
		checkColumn(t, tables, "flows", "volume_capacity", []float64{0.9, 3250.0 / 3000}, 1e-8)
		checkColumn(t, tables, "classes", "mean_cost", []float64{22, 25, 25}, 1e-8)
	}
	if skims := getColumn(t, solveTables(t, g), "skims", "travel_time"); math.Abs(skims[0]-19) > 1e-8 || !math.IsInf(skims[1], 1) {
		t.Errorf("the business times are %v, expected 19 and no way back", skims[:2])
	}
}

func TestIdenticalClassesMatchOneClass(t *testing.T) {
	for name, load := range map[string]func(*testing.T) roadtest.Case{
		"grid":        func(*testing.T) roadtest.Case { return roadtest.NewGrid(3, 5, 6, 60, 4) },
		"Sioux Falls": func(t *testing.T) roadtest.Case { return roadtest.ReadReferenceNetwork(t, "SiouxFalls/SiouxFalls") },
	} {
		t.Run(name, func(t *testing.T) {
			c := load(t)
			for i := range c.Links { // so that the flows are unique
				c.Links[i].FreeFlowTime = max(c.Links[i].FreeFlowTime, 1)
			}
			g := requireSuccess(routing.NewWithClasses(c.Network, []routing.ClassSpec{
				{Name: "car", Demand: c.Demand, Share: 0.4}, {Name: "truck", Demand: c.Demand, Share: 0.3, PCE: 2}, {Name: "none", Demand: c.Demand},
			}))(t)
			checkColumn(t, solveTables(t, g), "flows", "flow", getColumn(t, solveTables(t, c.NewGame(t)), "flows", "flow"), 1e-7)
		})
	}
}

func TestLearnersRecoverFromLastingClosure(t *testing.T) {
	c := roadtest.NewGrid(5, 5, 7, 60, 4)
	initialFlows := getColumn(t, solveTables(t, c.NewGame(t)), "flows", "flow")
	busiest := floats.MaxIdx(initialFlows)
	link := []routing.Endpoints{{From: c.Links[busiest].From, To: c.Links[busiest].To}}
	g := requireSuccess(c.NewGame(t).WithEvents([]routing.Event{{From: 10, Links: link, CapacityFactor: new(0.0)}}, 0))(t)
	result := runLearners(t, requireSuccess(traffic.StartAtEquilibrium(t.Context(), g))(t), 0.5, 0, 1e-9)

	closed := c
	closed.Links = slices.Delete(slices.Clone(c.Links), busiest, busiest+1)
	for _, tables := range [][]game.Table{result.Tables, solveTables(t, g)} {
		if gap := closed.ComputeGap(t, slices.Delete(getColumn(t, tables, "flows", "flow"), busiest, busiest+1)); gap > 1.1e-9 {
			t.Errorf("the gap in the closed network is %g", gap)
		}
	}
	checkColumn(t, result.Tables, "flows", "flow", result.Replicates[0].Profile, 0)
	gaps, costs := getColumn(t, result.Tables, "timeline", "gap"), getColumn(t, result.Tables, "timeline", "total_cost")
	if maxGap := floats.Max(gaps[:9]); maxGap > 1e-8 {
		t.Errorf("the gap before the closure reaches %g", maxGap)
	}
	recovered := 9 + slices.IndexFunc(gaps[9:], func(gap float64) bool { return gap <= routing.DefaultRecoveryGap })
	checkColumn(t, result.Tables, "recovery", "rounds_to_recover", []float64{getColumn(t, result.Tables, "timeline", "round")[recovered] - 10}, 0)
	checkColumn(t, result.Tables, "recovery", "peak_cost", []float64{floats.Max(costs[9:])}, 0)
}

func TestTemporaryEventsEnd(t *testing.T) {
	c := roadtest.NewGrid(8, 4, 5, 60, 4)
	c.SkipsUnreachable = true
	var exits []routing.Endpoints // closing them cuts off an origin
	for _, l := range c.Links {
		if l.From == c.Trips[0].From {
			exits = append(exits, routing.Endpoints{From: l.From, To: l.To})
		}
	}
	g := requireSuccess(c.NewGame(t).WithEvents([]routing.Event{
		{To: 30, Links: exits, CapacityFactor: new(0.0)}, {From: 20, To: 60, DemandFactor: new(1.5)}, {From: 40, To: 50, Links: exits, Toll: new(9.0)},
	}, 0))(t)
	for _, started := range []*routing.Game{g, requireSuccess(traffic.StartAtEquilibrium(t.Context(), g))(t)} {
		if gap := c.ComputeGap(t, getColumn(t, runLearners(t, started, 0, 0, 1e-9).Tables, "flows", "flow")); gap > 1.1e-9 {
			t.Errorf("the gap after the events is %g", gap)
		}
	}
	during := roadtest.Case{Network: c.Network}
	for _, trips := range c.Trips {
		if trips.Flow *= 1.5; trips.From != c.Trips[0].From {
			during.Trips = append(during.Trips, trips)
		}
	}
	during.ComputeGap(t, getColumn(t, runLearners(t, g, 0, 25, 0).Tables, "flows", "flow")) // which tests conservation
}

func TestSelectedLinkCarriesItsTrips(t *testing.T) {
	c := roadtest.NewGrid(5, 5, 7, 60, 4)
	busiest := floats.MaxIdx(getColumn(t, solveTables(t, c.NewGame(t)), "flows", "flow"))
	g := requireSuccess(c.NewGame(t).WithSelectedLinks([]routing.Endpoints{{From: c.Links[busiest].From, To: c.Links[busiest].To}}))(t)
	for _, tables := range [][]game.Table{solveTables(t, g), runLearners(t, g, 0, 200, 0).Tables} {
		surplus := make([]float64, 25) // by node
		for table, sign := range map[[2]string]float64{{"select_link_flows", "flow"}: 1, {"select_link_trips", "trips"}: -1} {
			from, to := getColumn(t, tables, table[0], "from"), getColumn(t, tables, table[0], "to")
			for row, flow := range getColumn(t, tables, table[0], table[1]) {
				surplus[int(from[row])] += sign * flow
				surplus[int(to[row])] -= sign * flow
			}
		}
		total, expected := floats.Sum(getColumn(t, tables, "select_link_trips", "trips")), getColumn(t, tables, "flows", "flow")[busiest]
		if math.Abs(total-expected) > 1e-8 || floats.Norm(surplus, 1) > 1e-8 {
			t.Errorf("the link has %g trips, expected %g, and the nodes' surplus is %v", total, expected, surplus)
		}
	}
}
