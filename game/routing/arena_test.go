package routing_test

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	settle "example.com/settle.git"
	"example.com/settle.git/certify"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/testutil/roadtest"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/gradient"
)

var halfLoss = feedback.Loss{Rate: game.Same(0.5)}

func runCase(t *testing.T, c roadtest.Case, e settle.Experiment) *settle.Result {
	t.Helper()
	e.Game, e.Threads = c.NewGame(t), max(e.Threads, 1)
	return spectest.Run(t, e)
}

func newBraessCase() roadtest.Case {
	linear := func(from, to int, freeFlowTime, perTrip float64) routing.Link {
		return routing.Link{From: from, To: to, Capacity: 1, FreeFlowTime: freeFlowTime, B: perTrip / freeFlowTime, Power: 1}
	}
	return roadtest.Case{
		Links: []routing.Link{
			linear(1, 3, 1e-12, 10), linear(1, 4, 50, 1), linear(3, 2, 50, 1), linear(3, 4, 10, 1), linear(4, 2, 1e-12, 10),
		},
		Trips: []routing.Trips{{From: 1, To: 2, Flow: 6}},
	}
}

func TestBraessNetworkReachesKnownEquilibrium(t *testing.T) {
	result := runCase(t, newBraessCase(), settle.Experiment{Until: 1e-11, Feedback: feedback.Channel{Loss: halfLoss}})
	if flows := roadtest.ExtractFlows(result.Tables[0]); !floats.EqualApprox(flows, []float64{4, 2, 2, 2, 4}, 1e-8) {
		t.Errorf("the flows are %v", flows)
	}
	for metric, expected := range map[string]float64{"total_cost": 552, "beckmann": 386} {
		if got, _ := result.Final(metric); !scalar.EqualWithinRel(got.Mean, expected, 1e-9) {
			t.Errorf("%s is %v, expected %v", metric, got.Mean, expected)
		}
	}
}

// All six trips stay on the middle route, at 60 + 16 + 60. An outer one would have cost 60 + 50.
func TestRegretCountsRoutesThatWereNotTaken(t *testing.T) {
	e := runCase(t, newBraessCase(), settle.Experiment{Rounds: 50, Learners: []learn.Rule{learn.Fixed{}}}).PayoffStats[0]
	if math.Abs(e.Payoff+136) > 1e-9 || math.Abs(e.Regret-26) > 1e-9 || e.RegretKind != game.Exact {
		t.Errorf("got %+v", e)
	}
}

func TestLearnersReachPublishedObjectives(t *testing.T) {
	for _, n := range []struct {
		stem            string
		until, beckmann float64
	}{{"SiouxFalls/SiouxFalls", 1e-8, 4231335.287107}, {"Anaheim/Anaheim", 1e-5, 1286032.171096}} {
		result := runCase(t, roadtest.ReadReferenceNetwork(t, n.stem), settle.Experiment{Until: n.until, Feedback: feedback.Channel{Loss: halfLoss}})
		if got, _ := result.Final("beckmann"); result.Status != certify.Converged || !scalar.EqualWithinRel(got.Mean, n.beckmann, 2*n.until) {
			t.Errorf("%s: %s, with an objective of %v", n.stem, result.Reason, got.Mean)
		}
	}
}

func TestLearnersConvergeUnderEveryChannel(t *testing.T) {
	c, rogd := roadtest.NewGrid(1, 6, 8, 40, 4), gradient.OGD{Reweight: gradient.KnownReception}
	for name, s := range map[string]struct {
		rule    gradient.OGD
		channel feedback.Channel
		until   float64
	}{
		"ogd":          {gradient.OGD{}, feedback.Channel{}, 1e-7},
		"erogd":        {gradient.OGD{Reweight: gradient.EstimatedReception}, feedback.Channel{Loss: halfLoss}, 1e-7},
		"eager":        {gradient.OGD{Reweight: gradient.KnownReception, Eager: true}, feedback.Channel{Loss: halfLoss}, 1e-7},
		"bursts":       {rogd, feedback.Channel{Loss: feedback.Loss{Rate: game.Same(0.5), Burst: 20}}, 1e-7},
		"fixed delay":  {rogd, feedback.Channel{Loss: halfLoss, Delay: feedback.Delay{Mean: game.Same(5)}}, 1e-6},
		"random delay": {rogd, feedback.Channel{Loss: halfLoss, Delay: feedback.Delay{Law: feedback.Geometric, Mean: game.Same(3)}}, 1e-6},
		"noise":        {rogd, feedback.Channel{Loss: halfLoss, Noise: feedback.Noise{SD: game.Same(0.5)}}, 2e-3},
	} {
		t.Run(name, func(t *testing.T) {
			result := runCase(t, c, settle.Experiment{Until: s.until, Rounds: 100_000, Feedback: s.channel, Learners: []learn.Rule{s.rule}})
			t.Log(result.Reason)
			if gap := c.ComputeGap(t, roadtest.ExtractFlows(result.Tables[0])); result.Status != certify.Converged || math.Abs(gap-result.Gap.Value) > 1e-12 {
				t.Errorf("%s; the reference computation gives %g", result.Reason, gap)
			}
		})
	}
}

func TestResultIsIndependentOfThreadsAndMeasurements(t *testing.T) {
	c := roadtest.NewGrid(2, 20, 48, 10, 4)
	e := settle.Experiment{Rounds: 60, Feedback: feedback.Channel{Loss: halfLoss}}
	expected := runCase(t, c, e)
	e.Threads, e.Until = 3, 1e-30
	if got := runCase(t, c, e); !reflect.DeepEqual(got.Tables, expected.Tables) || got.Gap != expected.Gap {
		t.Errorf("got a gap of %v, expected %v", got.Gap, expected.Gap)
	}
}

func TestStartAndReferenceAreRejected(t *testing.T) {
	g, split := newBraessCase().NewGame(t), game.Same(0.5, 0.5)
	for key, e := range map[string]settle.Experiment{"start": {Game: g, Start: split}, "reference": {Game: g, Reference: split}} {
		if _, err := settle.Run(t.Context(), e); err == nil || !strings.HasPrefix(err.Error(), key+": cannot be given") {
			t.Errorf("got %v", err)
		}
	}
}

// A shareDroppingRule starts with shares that sum to 1/2.
type shareDroppingRule struct{ learn.Fixed }

func (s shareDroppingRule) Start(seat learn.Seat) (learn.Learner, error) {
	seat.Start = seat.Start.Times(0.5)
	return s.Fixed.Start(seat)
}

func TestLostTripsAreNotCertified(t *testing.T) {
	_, err := settle.Run(t.Context(), settle.Experiment{Game: newBraessCase().NewGame(t), Learners: []learn.Rule{shareDroppingRule{}}})
	if err == nil || !strings.Contains(err.Error(), "do not add up to 1") {
		t.Errorf("got %v", err)
	}
}
