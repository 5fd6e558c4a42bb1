package social_test

import (
	"math"
	"testing"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/solve"
	"example.com/settle.git/solve/social"
)

func measureLearnedEfficiency(t *testing.T, experiment string) *social.Efficiency {
	t.Helper()
	doc := spectest.Load(t, "%s", experiment)
	e := spectest.ReadExperiment(t, doc)
	e.Threads = 1
	result := spectest.Run(t, e)
	return doc.MeasureRunEfficiency(t.Context(), result, 1, false)
}

const (
	cournot = `game: {players: [{count: 3, actions: {q: [0, 1]}, reward: q * (1 - sum(q))}]`
	pigou   = "game:\n  type: routing\n  network: |\n    1 2 1 0 1 0 1\n    1 2 1 0 1e-9 1e9 1\n  trips: |\n    Origin 1\n    2 : 1;\n"
)

// Each has the welfare at equilibrium, the optimum and any bound, all in closed form.
var closedForms = map[string]struct {
	game                    string
	welfare, optimum, bound float64
	kind                    game.Kind
}{
	"firms' profits":       {cournot + "}", 3.0 / 16, 1.0 / 4, 0, game.Exact},
	"with buyers' surplus": {cournot + `, welfare: sum(q) - sum(q)^2 / 2}`, 15.0 / 32, 1.0 / 2, 0, game.Exact},
	"under a shared cap":   {cournot + `, constraints: [sum(q) <= 0.4]}`, 0.24, 0.24, 0, game.Exact},
	"two hills": {
		`game: {players: [{actions: {x: [0, 1]}, reward: -x}, {actions: {y: [0, 1]}, reward: 1 + 3 * x^4 - y}]}`, 1, 3, 0, game.Estimate,
	},
	"a dilemma":          {`game: {type: finite, payoffs: [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]}`, 2, 6, 1.0 / 3, game.Exact},
	"a dilemma's grid":   {`game: {players: [{count: 3, actions: {x: {points: [0, 1]}}, reward: 1 + 2 * mean(x) - x}]}`, 3, 6, 0.5, game.Exact},
	"a grid's welfare":   {`game: {players: [{count: 3, actions: {x: {points: [0, 1]}}, reward: -x}], welfare: 10 - (sum(x) - 2)^2}`, 6, 10, 0, game.Exact},
	"Pigou's two roads":  {pigou, -1, -0.75, 0.75, game.Exact},
	"one state, no push": {`game: {type: lq, A: [[0]], B: [[[1]], [[1]]], Q: [[[1]], [[2]]], R: [[[1]], [[1]]]}`, -3, -3, 0, game.Exact},
	"a repeated dilemma": {
		"game:\n  type: markov\n  discount: 0.5\n  file: |\n    state,a_1,a_2,u_1,u_2,to_state\n    s,c,c,3,3,s\n    s,c,d,0,5,s\n    s,d,c,5,0,s\n    s,d,d,1,1,s\n", 4, 12, 0, game.Exact,
	},
	// Each is paid what it adds. The slope at twice the sets is e^-0.4 of that at zero.
	"valid utility": {
		`game: {players: [{count: 2, actions: {x: [0, 0.1]}, reward: exp(x - sum(x)) - exp(-sum(x))}], welfare: 1 - exp(-sum(x))}`,
		1 - math.Exp(-0.2), 1 - math.Exp(-0.2), 1 / (2 - math.Exp(-0.4)), game.Exact,
	},
}

func TestEfficiencyMatchesClosedForms(t *testing.T) {
	for name, c := range closedForms {
		t.Run(name, func(t *testing.T) {
			doc := spectest.Load(t, "%s", c.game)
			found, err := doc.Solve(t.Context(), solve.Options{Threads: 1})
			if err != nil {
				t.Fatal(err)
			}
			for tolerance, e := range map[float64]*social.Efficiency{1e-6: doc.MeasureSolutionEfficiency(t.Context(), found, 1), 1e-2: measureLearnedEfficiency(t, c.game)} {
				if e == nil || e.Ratio == nil {
					t.Fatalf("got %+v", e)
				}
				bound, ratio := 0.0, min(c.welfare/c.optimum, c.optimum/c.welfare)
				if e.Bound != nil {
					bound = e.Bound.Ratio
				}
				if math.Abs(e.Welfare/c.welfare-1) > tolerance || math.Abs(*e.Ratio-ratio) > tolerance ||
					math.Abs(*e.Optimum-c.optimum) > 1e-6 || math.Abs(bound-c.bound) > 1e-6 || e.Kind != c.kind {
					t.Errorf("got welfare %v of %v (%s), a ratio of %v and a bound of %v", e.Welfare, *e.Optimum, e.Kind, *e.Ratio, bound)
				}
			}
		})
	}
}

// Two identical controllers together act as one with b² = 2, whose value solves 2p² - 4p - 2 = 0.
func TestLinearQuadraticOptimumMatchesReference(t *testing.T) {
	e := measureLearnedEfficiency(t, `game: {type: lq, A: [[1]], B: [[[1]], [[1]]], Q: [[[1]], [[1]]], R: [[[1]], [[1]]]}`)
	if math.Abs(*e.Optimum+1+math.Sqrt2) > 1e-9 || *e.Ratio > 0.999 {
		t.Errorf("got %v of %v", e.Welfare, *e.Optimum)
	}
}

func TestEfficiencyIsMeasuredOnGridTooLargeForTable(t *testing.T) {
	e := measureLearnedEfficiency(t, `{game: {players: [{count: 30, actions: {x: {points: [0, 1]}}, reward: 1 + 2 * mean(x) - x}]}, efficiency: true, rounds: 50}`)
	if math.Abs(*e.Optimum-60) > 1e-9 || e.Kind != game.Estimate {
		t.Errorf("got %v, %s", *e.Optimum, e.Kind)
	}
}

// After a link of 2, both pairs would use the road whose cost is its flow, for 2 each. One should take the road of 2.5.
func TestAtomicRoutingEfficiencyMatchesKnownValue(t *testing.T) {
	e := measureLearnedEfficiency(t, "game:\n  type: routing\n  atomic: true\n  routes: 2\n  network: |\n    1 3 1 0 2 0 1\n    2 3 1 0 2 0 1\n    3 4 1 0 1e-9 1e9 1\n    3 4 1 0 2.5 0 1\n"+
		"  trips: |\n    Origin 1\n    4 : 1;\n    Origin 2\n    4 : 1;\nrounds: 500\n")
	if golden := (3 + math.Sqrt(5)) / 2; math.Abs(*e.Ratio-7.5/8) > 1e-2 || math.Abs(e.Bound.Ratio-1/golden) > 1e-9 {
		t.Errorf("got %v of %v, and a bound of %v", e.Welfare, *e.Optimum, e.Bound.Ratio)
	}
}

// Each player gains 1 by its own action, and costs the other 3.
func TestTeamOptimumIsFoundInDynamicGame(t *testing.T) {
	e := measureLearnedEfficiency(t, `{game: {type: dynamic, horizon: 2, state: {s: {range: [0, 1], start: 0, next: s}}, players: [
  {name: a, actions: {x: [0, 1]}, reward: 4 + a.x - 3 * b.x}, {name: b, actions: {x: [0, 1]}, reward: 4 + b.x - 3 * a.x}]}, learner: fixed, rounds: 1, efficiency: true}`)
	if math.Abs(e.Welfare-12) > 0.1 || math.Abs(*e.Optimum-16) > 0.2 {
		t.Errorf("got %v of %v", e.Welfare, *e.Optimum)
	}
}

func TestLargeGameIsSkippedUnlessRequested(t *testing.T) {
	const large = "{game: {players: [{count: 999, actions: {q: [0, 1]}, reward: q * (1 - mean(q))}]}, rounds: 100"
	if e := measureLearnedEfficiency(t, large+"}"); e.Optimum != nil {
		t.Errorf("got %v", *e.Optimum)
	}
	if e := measureLearnedEfficiency(t, large+", efficiency: true}"); math.Abs(*e.Optimum-999.0/4) > 1e-6 {
		t.Errorf("got %v", *e.Optimum)
	}
	if e := measureLearnedEfficiency(t, cournot+"}\nefficiency: false"); e != nil {
		t.Errorf("got %+v", e)
	}
}

func TestOptimumOfAnAuctionBeatsTheAssortativeAllocation(t *testing.T) {
	const auction = `game:
  params: {quality: [1, 2, 3, 4, 5]}
  players: [{count: 8, params: {taste: {from: 1, to: 3}}, actions: {bid: {size: 5, total: 1}}, reward: "total(taste * quality * bid / (0.1 + sum(bid)))"}]
rounds: 100`
	// The four keenest bidders each take one of the best resources, and the others share the last.
	expected := (1 + 9.0/7 + 11.0/7 + 13.0/7) / 4.1
	for rank := range 4 {
		expected += (3 - 2*float64(rank)/7) * float64(5-rank) / 1.1
	}
	if actual := *measureLearnedEfficiency(t, auction).Optimum; actual < expected {
		t.Errorf("the optimum is %v, expected at least %v", actual, expected)
	}
}
