package market

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
)

// newWindGrid has 100 MW of free wind, and 100 MW of gas at 50.
func newWindGrid(demands ...float64) Grid {
	g := Grid{Buses: []string{"all"}, Plants: []Plant{newLinearPlant("wind", 0, 100, 0), newLinearPlant("gas", 0, 100, 50)}}
	for _, demand := range demands {
		g.Demand = append(g.Demand, []float64{demand})
	}
	return g
}

// computePureOutcome gives each firm the choice with a label.
func computePureOutcome(t *testing.T, s Spec, labels ...string) (map[string]float64, []game.Table) {
	t.Helper()
	g := mustNewGame(t, s)
	strategies := make([][]float64, len(labels))
	for firm, label := range labels {
		strategies[firm] = make([]float64, g.ChoiceCount())
		strategies[firm][slices.Index(g.ChoiceLabels(), label)] = 1
	}
	metrics, tables, err := g.ComputeOutcome(t.Context(), strategies)
	if err != nil {
		t.Fatal(err)
	}
	return metrics, tables
}

func assertMetrics(t *testing.T, name string, metrics, expected map[string]float64) {
	t.Helper()
	for metric, value := range expected {
		if math.Abs(metrics[metric]-value) > 1e-8*max(math.Abs(value), 100) {
			t.Errorf("%s: %s is %v, expected %v", name, metric, metrics[metric], value)
		}
	}
}

func TestGainAloneMatchesClosedForms(t *testing.T) {
	sloped := newWindGrid(90)
	sloped.Plants[1].Quadratic = 1 // the price is 50 + 2 (90 - q), so wind sells 57.5 at 115
	for name, c := range map[string]struct {
		grid               Grid
		priceCap, expected float64
	}{
		"undercutting gas":  {newWindGrid(90), 0, 90 * 50},
		"the same, capped":  {newWindGrid(90), 300, 90 * 50},
		"pivotal":           {newWindGrid(150), 300, 50*300 - 100*50},
		"a mean of periods": {newWindGrid(90, 150), 300, (90*50 + 50*300 - 100*50) / 2},
		"an interior peak":  {sloped, 0, 57.5 * 115},
	} {
		_, tables := computePureOutcome(t, Spec{Grid: c.grid, Rule: Nodal, Markups: []float64{1}, PriceCap: c.priceCap}, "1", "1")
		if gain := getCell(tables, "firms", "gain_alone", 0).(float64); math.Abs(gain/c.expected-1) > 1e-5 {
			t.Errorf("%s: wind gains %v, expected %v", name, gain, c.expected)
		}
	}
}

func TestGainAloneIsNoLessThanAGridOfAddersFinds(t *testing.T) {
	const priceCap, gridSize = 150, 60
	for seed := range uint64(24) {
		grid := generateRandomGrid(rand.New(rand.NewPCG(seed, 1)), 4)
		for i := 0; seed%2 == 0 && i < len(grid.Plants); i++ {
			grid.Plants[i].Firm = string(rune('A' + i))
		}
		g := mustNewGame(t, Spec{Grid: grid, Rule: Rules[seed/2%3], Markups: []float64{1}, PriceCap: priceCap})
		gains, err := g.computeGainsAlone(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		c := g.newMarketClearing()
		for firm, gain := range gains {
			bids, profits := g.buildTruthfulBids(), []float64(nil)
			for adder := 0.0; adder < priceCap-60; adder += 90.0 / gridSize { // no offer passes the cap
				bids[firm] = &bid{markup: 1, adder: adder}
				if err := c.clearAndPay(0, bids); err != nil {
					t.Fatal(err)
				}
				profits = append(profits, c.computeProfit(firm))
			}
			if expected := floats.Max(profits) - profits[0]; gain < expected*(1-2e-3)-1e-2 {
				t.Errorf("seed %d, %s: firm %d gains %v by the search, and %v on the grid", seed, g.Rule, firm, gain, expected)
			}
		}
	}
}

func TestAddersAndWithholdingSetThePrice(t *testing.T) {
	s := Spec{Grid: newWindGrid(90), Rule: Nodal, Markups: []float64{1, 2}, Adders: []float64{0, 20, CapAdder}, Withhold: []float64{0, 0.25}, PriceCap: 300}
	for labels, expected := range map[[2]string]map[string]float64{
		{"2+20", "1"}:                 {"price": 20, "total_cost": 0, "bid_cost": 90 * 20},
		{"1 withhold 0.25", "2+20"}:   {"price": 120, "total_cost": 15 * 50, "profit": 90*120 - 15*50},
		{"cap", "cap"}:                {"price": 300, "total_cost": 0, "unserved": 0},
		{"cap", "1 withhold 0.25"}:    {"price": 300, "total_cost": 75 * 50, "unserved": 0},
		{"cap withhold 0.25", "2+20"}: {"price": 120, "total_cost": 90 * 50},
	} {
		metrics, _ := computePureOutcome(t, s, labels[:]...)
		assertMetrics(t, labels[0]+" against "+labels[1], metrics, expected)
	}
}

func TestAvailabilityLimitsPiecewisePlantsByPeriod(t *testing.T) {
	grid := newWindGrid(90, 90, 40)
	grid.Plants[0].Availability = []float64{100, 10, 500}
	grid.Plants[1].Availability, grid.Plants[1].MinOutput, grid.Plants[1].Kinks = []float64{5, 100, 0}, 30, []Kink{{20, 60}, {70, 80}}
	// Gas runs at its availability of 5, at 80 in its third piece, and not at all.
	metrics, tables := computePureOutcome(t, Spec{Grid: grid, Rule: Nodal, Markups: []float64{1}}, "1", "1")
	assertMetrics(t, "fixed", metrics, map[string]float64{"total_cost": (5*50 + 20*50 + 50*60 + 10*80) / 3.0, "spilled": (15 + 20 + 60) / 3.0})
	for period, expected := range []float64{0, 80, 0} {
		if price := getCell(tables, "period_prices", "price", period).(float64); math.Abs(price-expected) > 1e-9 {
			t.Errorf("period %d has a price of %v, expected %v", period+1, price, expected)
		}
	}
}

func TestSurplusIsSpilledWithinTheCapUnlessCommitmentIsRelaxed(t *testing.T) {
	grid := newWindGrid(20)
	grid.Plants[1].MinOutput = 80
	for _, rule := range Rules {
		s := Spec{Grid: grid, Rule: rule, Markups: []float64{1}, PriceCap: 100}
		metrics, _ := computePureOutcome(t, s, "1", "1")
		assertMetrics(t, string(rule), metrics, map[string]float64{"spilled": 60, "price": map[bool]float64{false: -100, true: 100}[rule == PayAsBid]})
		s.IsCommitmentRelaxed = true
		metrics, _ = computePureOutcome(t, s, "1", "1")
		assertMetrics(t, string(rule)+", relaxed", metrics, map[string]float64{"spilled": 0, "total_cost": 0})
	}
}

func TestLoopFlowsDoNotTakeAPriceBeyondTheCap(t *testing.T) {
	// One more MW at c takes two more from b and one less from a, for 170. Nothing can be shed there.
	grid := Grid{
		Buses: []string{"a", "b", "c"}, Demand: [][]float64{{0, 100, 0}},
		Lines:  []Line{{From: 0, To: 1, Susceptance: 1, MinFlow: -1e3, MaxFlow: 1e3}, {From: 1, To: 2, Susceptance: 1, MinFlow: -1e3, MaxFlow: 1e3}, {From: 0, To: 2, Susceptance: 1, MinFlow: -20, MaxFlow: 20}},
		Plants: []Plant{newLinearPlant("a", 0, 200, 10), newLinearPlant("b", 1, 200, 90)},
	}
	for priceCap, expected := range map[float64]float64{0: 170, 100: 100} {
		_, tables := computePureOutcome(t, Spec{Grid: grid, Rule: Nodal, Markups: []float64{1}, PriceCap: priceCap}, "1", "1")
		if price := getCell(tables, "prices", "price", 2).(float64); math.Abs(price-expected) > 1e-9 {
			t.Errorf("with a cap of %v the price is %v, expected %v", priceCap, price, expected)
		}
	}
}

func TestElasticDemandFallsAlongItsLine(t *testing.T) {
	// The demand is 150 at the competitive price of 50, and falls by 0.2 × 150 / 50 for each unit of price.
	s := Spec{Grid: newWindGrid(150), Rule: Nodal, Markups: []float64{1, 1.5}, Elasticity: 0.2, PriceCap: 300}
	metrics, tables := computePureOutcome(t, s, "1", "1.5")
	assertMetrics(t, "marked up", metrics, map[string]float64{
		"competitive_price": 50, "competitive_cost": 50 * 50, "price": 75, "consumer_payment": 135 * 75, "total_cost": 35*50 + 15*62.5, "unserved": 0,
	})
	// Gas sells 50 - 0.6 m at a margin of m, which pays most at m = 125/3.
	if gain, expected := getCell(tables, "firms", "gain_alone", 1).(float64), 25*125.0/3; math.Abs(gain/expected-1) > 1e-5 {
		t.Errorf("gas gains %v, expected %v", gain, expected)
	}
}

func TestPivotalFirmsAreJudgedInTheirTightestPeriods(t *testing.T) {
	grid := newWindGrid(90, 60)
	grid.Plants[0].Availability = []float64{100, 30}
	_, tables := computePureOutcome(t, Spec{Grid: grid, Rule: Nodal, Markups: []float64{1}}, "1", "1")
	if getCell(tables, "firms", "pivotal", 0) != "no" || getCell(tables, "firms", "pivotal", 1) != "yes" || getCell(tables, "firms", "residual_supply", 1) != 0.5 {
		t.Errorf("gas alone is pivotal, in the calm period, and the table is %v", tables[1])
	}
}
