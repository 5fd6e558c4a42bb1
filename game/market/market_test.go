package market

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
)

func mustNewGame(t testing.TB, s Spec) *Game {
	t.Helper()
	g, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func newLinearPlant(name string, bus int, capacity, cost float64) Plant {
	return Plant{Name: name, Bus: bus, MaxOutput: capacity, Linear: cost}
}

// newTwoBusGrid can send 100 MW from the cheap west to the east, whose demand is 250.
func newTwoBusGrid() Grid {
	return Grid{
		Buses: []string{"west", "east"}, Lines: []Line{{From: 0, To: 1, Susceptance: 1, MinFlow: -100, MaxFlow: 100}}, Demand: [][]float64{{50, 250}},
		Plants: []Plant{newLinearPlant("a", 0, 200, 10), newLinearPlant("b", 0, 200, 15), newLinearPlant("c", 1, 200, 30), newLinearPlant("d", 1, 100, 50)},
	}
}

func getCell(tables []game.Table, name, column string, row int) any {
	table := tables[slices.IndexFunc(tables, func(t game.Table) bool { return t.Name == name })]
	return table.Rows[row][slices.Index(table.Columns, column)]
}

func TestPaymentsMatchClosedForms(t *testing.T) {
	// a bids 12 and c 36, and each sells 150. Without a, b sells that at 15. Without c, d sells 100 at 50 and 50 are shed at 200.
	for rule, expected := range map[Rule]struct{ a, c, payment float64 }{
		Nodal: {150 * 2, 150 * 6, 50*12 + 250*36}, Uniform: {150 * 26, 150 * 6, 300 * 36},
		PayAsBid: {150 * 2, 150 * 6, 150*12 + 150*36}, VCG: {150 * 5, 15000 - 150*30, 150*15 + 15000},
	} {
		g := mustNewGame(t, Spec{Grid: newTwoBusGrid(), Rule: rule, Markups: []float64{1, 1.2}, PriceCap: 200})
		metrics, tables, err := g.ComputeOutcome(t.Context(), [][]float64{{0, 1}, {1, 0}, {0, 1}, {1, 0}})
		if err != nil {
			t.Fatal(err)
		}
		got := []float64{getCell(tables, "firms", "profit", 0).(float64), getCell(tables, "firms", "profit", 2).(float64), metrics["consumer_payment"], metrics["total_cost"], metrics["bid_cost"]}
		if !floats.EqualApprox(got, []float64{expected.a, expected.c, expected.payment, 6000, 7200}, 1e-9) {
			t.Errorf("%s: got %v, expected %v", rule, got, expected)
		}
		if getCell(tables, "firms", "pivotal", 2) != "yes" || metrics["pivotal_firms"] != 1 || getCell(tables, "lines", "congested", 0) != 1.0 {
			t.Errorf("%s: c alone is pivotal, behind a congested line, and the tables are %v", rule, tables)
		}
		if rule == Nodal && math.Abs(metrics["congestion_rent"]-100*24) > 1e-6 {
			t.Errorf("the rent is %v", metrics["congestion_rent"])
		}
	}
}

// generateRandomGrid is a ring with a chord, whose firms own two plants each, of all kinds of cost.
func generateRandomGrid(r *rand.Rand, firms int) Grid {
	const buses = 5
	g := Grid{Buses: strings.Split("abcde", ""), Demand: [][]float64{make([]float64, buses)}}
	for i := range buses + 1 {
		limit := float64(firms) * (5 + 20*r.Float64())
		g.Lines = append(g.Lines, Line{From: i % buses, To: (i + 1 + i/buses) % buses, Susceptance: 1 + r.Float64(), MinFlow: -limit, MaxFlow: limit})
		g.Demand[0][i%buses] = float64(firms) * 35 * r.Float64()
	}
	for i := range 2 * firms {
		p := newLinearPlant("", r.IntN(buses), 40+60*r.Float64(), 10+30*r.Float64())
		switch p.Firm, p.Fixed = string(rune('A'+i%firms)), 100*r.Float64(); r.IntN(4) {
		case 0:
			p.Quadratic = r.Float64() / 10
		case 1:
			p.MinOutput, p.Kinks = 10, []Kink{{5, p.Linear + 1}, {30, p.Linear + 9}}
		}
		g.Plants = append(g.Plants, p)
	}
	return g
}

// Deviations start from the round's dispatch, and many are not cleared at all.
func TestDeviationsPayWhatAFreshClearingDoes(t *testing.T) {
	rejections := 0
	for seed := range uint64(60) {
		r, rule := rand.New(rand.NewPCG(seed, 0)), Rules[seed%4]
		s := Spec{Grid: generateRandomGrid(r, 4), Rule: rule, Markups: []float64{0.8, 1, 1.3, 2}, PriceCap: 150}
		if seed%20 >= 16 { // enough sloped offers to be aggregated
			s.Grid = generateRandomGrid(r, 40)
			for i := range s.Plants {
				s.Plants[i].Quadratic, s.Plants[i].Kinks = 0.3+r.Float64()/5, nil
			}
		} else if seed%3 == 0 {
			s.Adders, s.Withhold, s.Elasticity = []float64{0, 7, CapAdder}, []float64{0, 0.3}, float64(seed/12%2)/5
			s.Plants[0].Availability = []float64{70 * r.Float64()}
		}
		g := mustNewGame(t, s)
		bids := make([]*bid, len(g.firms))
		for i := range bids {
			bids[i] = g.choiceBids[r.IntN(len(g.choiceBids))]
		}
		got, err := g.computeMeanPayoffs(t.Context(), g.buildPeriodScenarios(bids))
		base, fresh := g.newMarketClearing(), g.newMarketClearing()
		if err != nil || base.clearAndPay(0, bids) != nil {
			t.Fatal(err)
		}
		for i := range bids {
			for k, markup := range g.choiceBids {
				other := slices.Clone(bids)
				other[i] = markup
				if err := fresh.clearAndPay(0, other); err != nil || math.Abs(fresh.computeProfit(i)-got[i][k]) > 1e-4 {
					t.Fatalf("seed %d, %s: firm %d at %v earns %v, and by deviation %v (%v)", seed, rule, i, markup, fresh.computeProfit(i), got[i][k], err)
				}
				if rule == VCG && got[i][k] > got[i][1]+1e-4 {
					t.Errorf("seed %d: firm %d gains by a lie under VCG: %v", seed, i, got[i])
				}
				if base.isRejected(i, markup) {
					if rejections++; !fresh.isRejected(i, bids[i]) || math.Abs(fresh.computeProfit(i)-base.computeProfit(i)) > 1e-4 {
						t.Errorf("seed %d, %s: firm %d is told that %v is like %v, and it is not", seed, rule, i, markup, bids[i])
					}
				}
			}
		}
	}
	if rejections < 30 {
		t.Errorf("only %d rejections were tried", rejections)
	}
}

func TestInfeasibleDemandIsExplainedOrShed(t *testing.T) {
	for expected, demand := range map[string][][]float64{
		"in period 2, the demand of 800 MW is above the capacity of 700 MW": {{50, 250}, {400, 400}},
		"the lines cannot carry it":                                         {{0, 450}},
		"below the plants' minimum output":                                  {{-20, 10}},
	} {
		s := Spec{Grid: newTwoBusGrid(), Rule: Nodal, Markups: []float64{1}}
		s.Demand = demand
		if _, err := New(s); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
		s.PriceCap = 500
		mustNewGame(t, s)
	}
	s := Spec{Grid: newTwoBusGrid(), Rule: Nodal, Markups: []float64{1}, PriceCap: 500}
	s.Demand = [][]float64{{0, 450}}
	metrics, tables, err := mustNewGame(t, s).ComputeOutcome(t.Context(), [][]float64{{1}, {1}, {1}, {1}})
	got := []float64{metrics["unserved"], metrics["consumer_payment"], getCell(tables, "prices", "price", 0).(float64), getCell(tables, "prices", "price", 1).(float64)}
	if err != nil || !floats.EqualApprox(got, []float64{50, 400 * 500, 10, 500}, 1e-9) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestASampledOutcomeIsNearTheExactOne(t *testing.T) {
	g := mustNewGame(t, Spec{Grid: generateRandomGrid(rand.New(rand.NewPCG(3, 0)), 6), Rule: Nodal, Markups: []float64{1, 1.1, 1.25, 1.5, 2}, PriceCap: 150})
	var exact outcomeTotals
	c := g.newMarketClearing()
	if err := c.forEachScenario(g.enumerateProfiles(g.buildUniformStrategies(), math.MaxInt32), func(weight float64) error { exact.add(weight, c.computeTotals()); return nil }); err != nil {
		t.Fatal(err)
	}
	metrics, _, err := g.ComputeOutcome(t.Context(), g.buildUniformStrategies())
	if g.isSmallEnoughToTabulate() || err != nil || math.Abs(metrics["consumer_payment"]/exact[payment]-1) > 0.01 {
		t.Errorf("consumers pay %v by the sample, and %v exactly (%v)", metrics["consumer_payment"], exact[payment], err)
	}
}
