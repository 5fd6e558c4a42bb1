package market

import (
	"encoding/csv"
	"math"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/testutil/shareddata"
)

const triangle = `function mpc = triangle
mpc.version = '2'; mpc.baseMVA = 100;
%{
mpc.bus(:, 3) = 0;
%}
mpc.bus = [
	10 3 0   0 0;
	20 1 0   0 0   % no semicolon
	30 1 140 0 10; 40 4 99 0 0
];
mpc.gen = [
	10 0 0 0 0 1 100 1 Inf 0;
	20, 0, 0, 0, 0, 1, 100, 1, ...
		200, 10;
	30 0 0 0 0 1 100 0 200 0;
];
mpc.branch = [
	10 20 0 0.1  0 0  0 0 0 0 1 0 0;
	20 30 0 0.05 0 0  0 0 2 0 1 -360 360;
	10 30 0 0.1  0 80 0 0 0 0 1 0 0;
	30 40 0 0.1  0 0  0 0 0 0 1 0 0;
];
mpc.gencost = [
	2 0 0 2 10 7;
	1 0 0 3 20 400 40 800 100 2600;
	2 0 0 4 1 1 1 1;
];
mpc.bus_name = { 'it''s 50% }'; 'b' };
`

func clearCompetitively(t *testing.T, name string, data []byte) (cost float64, prices []float64) {
	t.Helper()
	grid, err := ReadCase(name, data)
	if err != nil {
		t.Fatal(err)
	}
	g := mustNewGame(t, Spec{Grid: grid, Rule: Nodal, Markups: []float64{1}})
	truthful, err := g.computeOutcomeDetails(g.buildPeriodScenarios(g.buildTruthfulBids()))
	if err != nil {
		t.Fatal(err)
	}
	return g.competitive[totalCost], truthful.prices
}

func TestTriangleMatchesClosedForm(t *testing.T) {
	// The short line carries 2/3 of the first output and 1/3 of the second, which so are 90 and 60.
	cost, prices := clearCompetitively(t, "triangle.m", []byte(strings.ReplaceAll(triangle, "\n", "\r\n")))
	if !floats.EqualApprox(prices, []float64{10, 30, 50}, 1e-9) || math.Abs(cost-907-1400) > 1e-6 {
		t.Errorf("the prices are %v, and the cost %v", prices, cost)
	}
	// An angle of 0.08 radians is the same limit, and a shift of 0.03 moves 10 MW off the line.
	angled := strings.Replace(triangle, "80 0 0 0 0 1 0 0", "0 0 0 0 0 1 -30 4.583662361046586", 1)
	shifted := strings.Replace(triangle, "80 0 0 0 0 1", "80 0 0 0 1.7188733853924696 1", 1)
	for text, expected := range map[string]float64{angled: 2307, shifted: 1207 + 600} {
		if cost, _ := clearCompetitively(t, "triangle.m", []byte(text)); math.Abs(cost-expected) > 1e-6 {
			t.Errorf("the cost is %v, expected %v", cost, expected)
		}
	}
}

func TestBadCasesAreRefusedByLine(t *testing.T) {
	for _, c := range [][3]string{
		{"mpc.bus_name", "k = 2 * 500;\nmpc.bus(:, 3) = mpc.bus(:, 3) / k;\nmpc.bus_name", "t.m:28: this is MATLAB code, which Settle does not run, and the tables may be wrong without it; line 29 changes the table bus"},
		{"99 0 0\n]", "99 0 0\n] / 1000", "t.m:10: this is MATLAB code"},
		{"140", "280/2", `t.m:9: "280/2" in the table bus`},
		{"140", "NaN", "t.m:9: column 3 of bus"},
		{"10 20 0 0.1", "10 25 0 0.1", "t.m:18: there is no bus 25"},
		{"10 20 0 0.1", "10 20 0 0 0.1", "t.m:18: this row of branch has 14 values"},
		{"100 2600", "100 900", "t.m:25: the cost of gen 2 must be convex"},
		{"2 0 0 2 10 7", "2 0 0 4 1 0 10 7", "t.m:24: the cost of gen 1 has degree 3"},
		{"2 0 0 2 10 7;", "", "t.m:23: gencost has 2 rows for 3"},
		{"mpc.gencost", "mpc.costs", "there is no mpc.gencost"},
		{"'b' };", "", "t.m:28: this table has no closing }"},
	} {
		if _, err := ReadCase("t.m", []byte(strings.Replace(triangle, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, expected %q", err, c[2])
		}
	}
}

func readTables(plants, demand string) (g Grid, err error) {
	if err = g.ReadLines("lines.csv", []byte("from,to,limit\nwest,east,100\n")); err == nil {
		err = g.ReadPlants("plants.csv", []byte(plants))
	}
	if err == nil {
		err = g.ReadDemand("demand.csv", []byte(demand))
	}
	return g, err
}

func TestPeriodsKeepTheirNames(t *testing.T) {
	const plants = "bus,capacity,cost\nwest,200,10\neast,100,30\n"
	for _, demand := range []string{"day,hour,bus,load\nMon,07:00,west,5\nMon,07:00,east,20\nMon,08:00,east,30\n", "day,hour,east,west\nMon,07:00,20,5\nMon,08:00,30,0\n"} {
		g, err := readTables(plants, demand)
		if err != nil || g.ScaleDemand([]float64{1, 2}) != nil || strings.Join(g.Periods, "|") != "Mon 07:00 × 1|Mon 08:00 × 1|Mon 07:00 × 2|Mon 08:00 × 2" {
			t.Errorf("got %q, %v", g.Periods, err)
		}
	}
}

func TestGridTablesAreReadAndValidated(t *testing.T) {
	const plants = "Plant,Owner,Bus,Capacity (MW),Marginal cost [$/MWh],Year\na,Acme,West,200,10,1990\nb,ACME,east,100,30,2001\n"
	for _, demand := range []string{"day,hour,bus,load\n1,1,west,5\n1,1,east,20\n2,1,east,30\n", "hour;east;west\n1;20;5\n2;30;0\n"} {
		g, err := readTables(plants, demand)
		if err != nil || !reflect.DeepEqual(g.Demand, [][]float64{{5, 20}, {0, 30}}) || !reflect.DeepEqual(g.Plants[1], Plant{Name: "b", Firm: "Acme", Bus: 1, MaxOutput: 100, Linear: 30}) {
			t.Errorf("got %+v, %v", g, err)
		}
	}
	for _, c := range [][3]string{
		{strings.Replace(plants, "Year", "quadratc", 1), "", `did you mean "quadratic"`},
		{strings.Replace(plants, "West", "Wets", 1), "", `plants.csv:2: column "Bus": there is no bus "Wets"`},
		{plants, "bus,demand\nwest,1\nwest,2\n", `demand.csv:3: column "bus": bus "west" has a demand already`},
		{plants, "bus,demand (GW)\nwest,1\n", "power is in MW"},
		{plants, "demand\n100\n", "a total does not say at which buses"},
		{plants, "west,eats\n1,2\n", `did you mean "east"`},
	} {
		if _, err := readTables(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, expected %q", err, c[2])
		}
	}
}

func TestPublicCasesHaveTheirKnownCostsAndPrices(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile(shareddata.Dir(t, "matpower/"+name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	rows, err := csv.NewReader(strings.NewReader(string(read("expected.csv")))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	byBus := map[string][]float64{
		"matpower/t_case9_opf.m": {19.6598, 24.035, 15, 19.6598, 18.0235, 15, 25.3156, 24.035, 21.1715},
		"matpower/case5.m":       {16.9774, 26.3845, 30, 39.9427, 10},
	}
	for _, row := range rows[1:] {
		var expected [3]float64
		for i := range expected {
			expected[i], _ = strconv.ParseFloat(row[i+1], 64)
		}
		cost, prices := clearCompetitively(t, row[0], read(row[0]))
		if math.Abs(cost/expected[0]-1) > 1e-6 || math.Abs(floats.Min(prices)-expected[1]) > 1e-4 || math.Abs(floats.Max(prices)-expected[2]) > 1e-4 {
			t.Errorf("%s costs %v with prices from %v to %v, expected %v", row[0], cost, floats.Min(prices), floats.Max(prices), expected)
		}
		if known := byBus[row[0]]; known != nil && floats.Distance(prices, known, math.Inf(1)) > 1e-4 {
			t.Errorf("%s has the prices %v, expected %v", row[0], prices, known)
		}
	}
	if _, err := ReadCase("case33bw.m", read("matpower/case33bw.m")); err == nil || !strings.Contains(err.Error(), "case33bw.m:115: ") {
		t.Errorf("got %v", err)
	}
}
