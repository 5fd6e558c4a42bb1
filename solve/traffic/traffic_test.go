package traffic_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/testutil/roadtest"
	"example.com/settle.git/internal/testutil/shareddata"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/traffic"
)

func mustSolve(t *testing.T, c roadtest.Case, o solve.Options) *solve.Solution {
	t.Helper()
	o.Threads = max(o.Threads, 1)
	s, err := traffic.Solve(t.Context(), c.NewGame(t), o)
	if err != nil {
		t.Fatal(err)
	}
	if s.Status != certify.Converged || s.Gap.Value > 1e-10 {
		t.Fatalf("%s, at %g", s.Reason, s.Gap.Value)
	}
	return s
}

func readPublishedFlows(t *testing.T, stem string) (flows []float64) {
	t.Helper()
	data, err := source.Read(shareddata.Dir(t, "tntp", stem+"_flow.tntp"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if flow, err := strconv.ParseFloat(strings.Fields(line)[2], 64); err == nil {
			flows = append(flows, flow)
		}
	}
	return flows
}

func TestFlowsMatchPublishedSolutions(t *testing.T) {
	for _, n := range []struct {
		stem                                string
		beckmann, total, perToll, perLength float64
		unique                              bool
	}{
		{"Braess-Example/Braess", 386, 552, 0, 0, false},
		{"SiouxFalls/SiouxFalls", 4231335.287107, 7480225.3449, 0, 0, true},
		{"Anaheim/Anaheim", 1286032.171096, 1419913.8511, 0, 0, true},
		{"Barcelona/Barcelona", 1265654.922032, 1365715.6838, 0, 0, false},
		{"Chicago-Sketch/ChicagoSketch", 17313018.738748, 18935450.2616, 0.02, 0.04, true},
	} {
		t.Run(n.stem, func(t *testing.T) {
			c := roadtest.ReadReferenceNetwork(t, n.stem)
			c.TollFactor, c.DistanceFactor = n.perToll, n.perLength
			s := mustSolve(t, c, solve.Options{Until: 1e-13})
			if !scalar.EqualWithinAbsOrRel(s.Metrics["beckmann"], n.beckmann, 1e-6, 1e-12) || !scalar.EqualWithinRel(s.Metrics["total_cost"], n.total, 1e-9) {
				t.Errorf("got %v, expected %v and %v", s.Metrics, n.beckmann, n.total)
			}
			if n.unique {
				if deviation := floats.Distance(roadtest.ExtractFlows(s.Tables[0]), readPublishedFlows(t, n.stem), math.Inf(1)); deviation > 0.01 {
					t.Errorf("a link's flow is off by %g", deviation)
				}
			}
		})
	}
}

func TestGapMatchesReferenceImplementation(t *testing.T) {
	for name, c := range map[string]roadtest.Case{
		"light":          roadtest.NewGrid(1, 8, 12, 10, 4),
		"congested":      roadtest.NewGrid(2, 7, 14, 1000, 4),
		"two pairs":      roadtest.NewGrid(3, 12, 2, 5000, 4),
		"mixed powers":   roadtest.NewGrid(4, 8, 12, 100, 0, 1, 1.5, 4.4, 16),
		"concave curves": roadtest.NewGrid(5, 8, 12, 500, 0.2, 0.5),
		"many origins":   roadtest.NewGrid(10, 16, 80, 1, 4, 5.5),
		"overloaded":     roadtest.NewGrid(11, 10, 40, 60, 5.5),
		"constant costs": roadtest.NewGrid(6, 8, 12, 100, 0),
	} {
		t.Run(name, func(t *testing.T) {
			s := mustSolve(t, c, solve.Options{})
			if gap := c.ComputeGap(t, roadtest.ExtractFlows(s.Tables[0])); math.Abs(gap-s.Gap.Value) > 1e-13 {
				t.Errorf("the gap is %g, and is given as %g", gap, s.Gap.Value)
			}
		})
	}
}

func TestParallelLinksShareTheirFlow(t *testing.T) {
	c := roadtest.Case{
		Links: []routing.Link{
			{From: 1, To: 2, Capacity: 1, FreeFlowTime: 1, B: 1, Power: 2},
			{From: 1, To: 2, Capacity: 1, FreeFlowTime: 10},
			{From: 1, To: 2, FreeFlowTime: 1, B: 1, Power: 2},
			{From: 1, To: 2, Capacity: 1, FreeFlowTime: math.Inf(1)},
		},
		Trips: []routing.Trips{{From: 1, To: 2, Flow: 5}},
	}
	if flows := roadtest.ExtractFlows(mustSolve(t, c, solve.Options{}).Tables[0]); !floats.EqualApprox(flows, []float64{3, 2, 0, 0}, 1e-9) {
		t.Errorf("the flows are %v", flows)
	}
}

func TestResultIsIndependentOfThreads(t *testing.T) {
	c := roadtest.NewGrid(7, 9, 60, 3, 4)
	if one, three := mustSolve(t, c, solve.Options{Threads: 1}), mustSolve(t, c, solve.Options{Threads: 3}); !reflect.DeepEqual(one, three) {
		t.Errorf("one thread ends at %v, and three at %v", one.Gap, three.Gap)
	}
}

func TestAnInterruptedSolveCarriesAllTrips(t *testing.T) {
	c := roadtest.NewGrid(8, 7, 14, 300, 4)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s, err := traffic.Solve(ctx, c.NewGame(t), solve.Options{})
	if err != nil || s.Status != certify.Interrupted {
		t.Fatal(s, err)
	}
	if gap := c.ComputeGap(t, roadtest.ExtractFlows(s.Tables[0])); !scalar.EqualWithinRel(gap, s.Gap.Value, 1e-12) {
		t.Errorf("the gap is %g, and is given as %g", gap, s.Gap.Value)
	}
}

func TestUnsupportedOptionsAreRejected(t *testing.T) {
	g := roadtest.NewGrid(9, 3, 2, 1, 4).NewGame(t)
	for _, o := range []solve.Options{{Concept: solve.Correlated}, {Until: -1}} {
		_, err := traffic.Solve(t.Context(), g, o)
		if _, ok := errors.AsType[*game.InputError](err); !ok {
			t.Errorf("%+v gives %v", o, err)
		}
	}
}
