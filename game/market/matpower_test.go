package market

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/testutil/shareddata"
)

// twoBusCase sends 40 MW at a cost of 10 to a load of 100 MW, whose local plant costs 30.
const twoBusCase = `function mpc = two_bus
mpc.version = '2';
mpc.baseMVA = 100;
mpc.bus = [1 3 0 0 0; 2 1 100 0 0];
mpc.gen = [
	1 0 0 0 0 1 100 1 200 0;
	2 0 0 0 0 1 100 1 200 0; %gen
];
mpc.branch = [
	1 2 0 0.1 0 40 0 0 0 0 1 -360 360; %branch
];
mpc.gencost = [
	2 0 0 2 10 0;
	2 0 0 2 30 0; %cost
];
%end
`

func editCase(replacements ...string) []byte {
	return []byte(strings.NewReplacer(replacements...).Replace(twoBusCase))
}

func clearCase(t *testing.T, data []byte, rule Rule) (map[string]float64, []game.Table) {
	t.Helper()
	grid, err := ReadCase("case.m", data)
	if err != nil {
		t.Fatal(err)
	}
	g := mustNewGame(t, Spec{Grid: grid, Rule: rule, Markups: []float64{1}})
	metrics, tables, err := g.ComputeOutcome(t.Context(), g.buildUniformStrategies())
	if err != nil {
		t.Fatal(err)
	}
	return metrics, tables
}

func TestCaseVariantsMatchClosedForms(t *testing.T) {
	const cheapCosts, solvedFlows = "gencost = [2 0 0 2 1 0; 2 0 0 2 3 0];\n", "1 1 2"
	for name, c := range map[string]struct {
		replacements []string
		expected     float64
	}{
		"DC line":                 {[]string{"%end", "mpc.dcline = [1 2 1 0 0 0 0 1 1 0 30 0 0 0 0 0 0];"}, 1600},
		"DC line out of service":  {[]string{"%end", "mpc.dcline = [1 2 0 0 0 0 0 1 1 0 30 0 0 0 0 0 0];"}, 2200},
		"DC line without a limit": {[]string{"%end", "mpc.dcline = [1 2 1 0 0 0 0 1 1 -Inf Inf 0 0 0 0 0 0];"}, 1000},
		"DC line with losses":     {[]string{"%end", "mpc.dcline = [1 2 1 0 0 0 0 1 1 0 30 0 0 0 0 1 0.1];"}, 700 + 30*34},
		"DC line in reverse":      {[]string{"%end", "mpc.dcline = [2 1 1 0 0 0 0 1 1 -30 0 0 0 0 0 0 0.25];"}, 700 + 30*20},
		"DC line with a cost":     {[]string{"%end", "mpc.dcline = [1 2 1 0 0 0 0 1 1 0 30 0 0 0 0 0 0];\nmpc.dclinecost = [2 0 0 3 1 0 7];"}, 2200 - 200 + 107},
		"DC line between islands": {[]string{"0 0 1 -360", "0 0 0 -360", "%end", "mpc.dcline = [1 2 1 0 0 0 0 1 1 0 30 0 0 0 0 0 0];"}, 2400},
		"zero reactance":          {[]string{"0.1", "0"}, 2200},
		"parallel zero reactance": {[]string{"0.1", "0", "%branch", "2 1 0 0 0 20 0 0 0 0 1 0 0"}, 1800},
		"line shorted by a tie":   {[]string{"%branch", "2 1 0 0 0 20 0 0 0 0 1 0 0"}, 2600},
		"tie with a phase shift":  {[]string{"%branch", "1 2 0 0 0 20 0 0 0 0.5729577951308232 1 0 0"}, 2400},
		"zero capacity":           {[]string{"%gen", "2 0 0 0 0 1 100 1 0 0", "%cost", "1 0 0 2 0 0 0 0"}, 2200},
		"repeated cost point":     {[]string{"2 0 0 2 10 0", "1 0 0 3 0 0 0 0 200 2000"}, 2200},
		"fixed output":            {[]string{"%gen", "2 0 0 0 0 1 100 1 10 10", "%cost", "1 0 0 2 10 50 10 50"}, 1950},
		"angle limit":             {[]string{"-360 360", "-360 0.5729577951308232"}, 2800},
		"version 1 struct":        {[]string{"'2'", "'1'", "1 -360 360", solvedFlows}, 2200},
		"no version":              {[]string{"mpc.version = '2';", "", "1 -360 360", solvedFlows}, 2200},
		"version 1 variables":     {[]string{"function mpc", "function [baseMVA, bus, gen, branch, areas, gencost]", "mpc.", "", "1 -360 360", solvedFlows}, 2200},
		"other struct":            {[]string{"%end", "old." + cheapCosts}, 2200},
		"other variable":          {[]string{"%end", cheapCosts + "A = 1;"}, 2200},
		"renamed struct":          {[]string{"mpc", "grid", "%end", "mpc." + cheapCosts}, 2200},
		"script":                  {[]string{"function mpc = two_bus", "", "mpc", "grid", "%end", "old." + cheapCosts}, 2200},
		"local function":          {[]string{"%end", "function mpc = unused(x)\nif x, disp(x); end\nmpc." + cheapCosts}, 2200},
		"closed local function":   {[]string{"%end", "end\nfunction mpc = unused\nmpc." + cheapCosts + "end"}, 2200},
		"after a nested function": {[]string{"%end", "function unused\nfor i = 1:2\nend\nend\nmpc." + cheapCosts + "end"}, 220},
	} {
		t.Run(name, func(t *testing.T) {
			for _, rule := range Rules {
				if metrics, _ := clearCase(t, editCase(c.replacements...), rule); math.Abs(metrics["total_cost"]-c.expected) > 1e-4 {
					t.Errorf("%s: total_cost is %v, expected %v", rule, metrics["total_cost"], c.expected)
				}
			}
		})
	}
}

func TestMalformedCasesNameTheLine(t *testing.T) {
	for expected, replacements := range map[string][]string{
		"case.m:7: this row of gen has 11 values":      {"2 0 0 0 0 1", "2 0 0 0 0 0 1"},
		"case.m:14: this row of gencost has 7 values":  {"2 30 0", "2 0 30 0"},
		"case.m:16: a row of dcline needs at least 17": {"%end", "mpc.dcline = [1 2 1];"},
		"case.m:16: there is no bus 3":                 {"%end", "mpc.dcline = [1 3 1 0 0 0 0 1 1 0 30 0 0 0 0 0 0];"},
		"case.m:16: the DC line's LOSS1":               {"%end", "mpc.dcline = [1 2 1 0 0 0 0 1 1 0 30 0 0 0 0 0 5];"},
		"case.m:14: the cost of gen 2 needs points":    {"2 0 0 2 30 0", "1 0 0 2 0 0 0 0"},
		`case.m:17: "mpc.baseMVA" is assigned after`:   {"%end", "end\nmpc.baseMVA = 1;"},
		"there is no mpc.gencost":                      {"mpc.gencost", "old.gencost"},
	} {
		if _, err := ReadCase("case.m", editCase(replacements...)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestDispatchableLoadIsAConsumer(t *testing.T) {
	// The load at bus 1 has a marginal benefit of 50 - q, and so takes 40 MW at the price of 10.
	data := editCase("%gen", "1 0 0 0 0 1 100 1 0 -100", "%cost", "2 0 0 3 0.5 50 0")
	for rule, expectedPayment := range map[Rule]float64{Nodal: 400 + 3000, Uniform: 140 * 30, PayAsBid: 800 + 1800} {
		metrics, tables := clearCase(t, data, rule)
		actual := []float64{metrics["consumer_payment"], metrics["price"], metrics["total_cost"], getCell(tables, "loads", "demand", 0).(float64), getCell(tables, "prices", "demand", 0).(float64)}
		expected := []float64{expectedPayment, expectedPayment / 140, 2600 - 1200, 40, 40}
		if firmCount := len(tables[1].Rows); !floats.EqualApprox(actual, expected, 1e-6) || firmCount != 2 {
			t.Errorf("%s: got %v and %d firms, expected %v and 2", rule, actual, firmCount, expected)
		}
	}
}

// The expected flows and multipliers are those of the DC OPF in MATPOWER's own test, t_dcline.
func TestDCLinesMatchMATPOWER(t *testing.T) {
	data, err := os.ReadFile(shareddata.Dir(t, "matpower/matpower/t_case9_opf.m"))
	if err != nil {
		t.Fatal(err)
	}
	grid, err := ReadCase("t_case9_opf.m", data)
	if err != nil {
		t.Fatal(err)
	}
	grid.Plants[0].MinOutput = 10
	grid.Lines[4].MinFlow, grid.Lines[4].MaxFlow = -100, 100
	grid.Lines[0].MaxFlow = grid.Lines[0].Susceptance * 2.48 * math.Pi / 180
	grid.Lines[8].MinFlow = grid.Lines[8].Susceptance * -2 * math.Pi / 180
	grid.DCLines = []DCLine{
		{From: 2, To: 3, MinFlow: 1, MaxFlow: 10, FixedLoss: 1, LossFactor: 0.01},
		{From: 6, To: 8, MinFlow: 2, MaxFlow: 10},
		{From: 4, To: 8, MaxFlow: 10, LossFactor: 0.05},
	}
	g := mustNewGame(t, Spec{Grid: grid, Rule: Nodal, Markups: []float64{1}})
	a, err := g.computeOutcomeDetails(g.buildPeriodScenarios(g.buildTruthfulBids()))
	if err != nil {
		t.Fatal(err)
	}
	actual, expected := slices.Concat(a.flows[len(g.Lines):], a.shadow[len(g.Lines):]), []float64{10, 2, 10, 1.8602, 1.8507, 0.2681}
	if floats.Distance(actual, expected, math.Inf(1)) > 1e-4 {
		t.Errorf("the flows and shadow prices are %v, expected %v", actual, expected)
	}
}
