package routing_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"example.com/settle.git/internal/catalog"
	"example.com/settle.git/internal/testutil/spectest"
	"example.com/settle.git/solve"
)

func TestBraessShortcutSlowsEveryTrip(t *testing.T) {
	for factor, minutes := range map[string]float64{"0": 90, "100": 71} {
		doc, result := spectest.OpenAndRun(t, "braess", "game.toll_factor="+factor)
		solution, err := doc.Solve(t.Context(), solve.Options{})
		if err != nil {
			t.Fatal(err)
		}
		learned, _ := result.Final("total_cost")
		for _, total := range []float64{learned.Mean, solution.Metrics["total_cost"]} {
			if !scalar.EqualWithinRel(total/5000, minutes, 1e-6) {
				t.Errorf("at a toll factor of %s a trip takes %v, expected %v", factor, total/5000, minutes)
			}
		}
	}
}

func TestTripsFileIsInferredFromNetworkPath(t *testing.T) {
	network := spectest.WriteTempFile(t, "town_net.tntp", "<DISTANCE FACTOR> 2\n1 2 1 10 3 0 1\n")
	trips, experiment := strings.Replace(network, "_net", "_trips", 1), filepath.Join(filepath.Dir(network), "town.yaml")
	for name, text := range map[string]string{trips: "Origin 1\n2 : 4\n", experiment: "game: {type: routing, network: town_net.tntp, distance_factor: 0}"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for input, expected := range map[string]float64{network: 4 * 23, trips: 4 * 23, experiment: 4 * 3} {
		_, result := spectest.OpenAndRun(t, input, "rounds=1")
		if got, _ := result.Final("total_cost"); got.Mean != expected {
			t.Errorf("%s costs %v, expected %v", input, got.Mean, expected)
		}
	}
}

func TestAnErrorInInlineTextNamesTheExperimentsLine(t *testing.T) {
	_, err := catalog.Builtin.Load(spectest.WriteTempFile(t, "e.yaml", "game:\n  type: routing\n  network: |\n    1 2 1 1 1 0 1\n    2 3 x 1 1 0 1\n"), nil)
	if err == nil || !strings.Contains(err.Error(), "e.yaml:5: the capacity") {
		t.Errorf("got %v", err)
	}
}

// From 1 to 2, one road takes 10 + x/100 minutes, and the other, through node 3, 20 + x/200.
func TestANetworkMayBeSpreadsheets(t *testing.T) {
	links := spectest.WriteTempFile(t, "links.csv", "Town\r\nName;From;To;Capacity;Free-flow time;alpha;beta\r\nHigh St;1;2;1000;10;1;1\r\nRing;1;3;2000;20;0,5;1\r\nRamp;3;2;1;0;0;1\r\n")
	for _, c := range []struct {
		trips, more string
		expected    float64
	}{
		{"origin,destination,demand\n1,2,3000\n2,1,0\n", "", 80_000},
		{"from\\to,1,2\n1,0,3000\n2,0,0\n", "", 80_000},
		{",1,2,3\n1,0,3000,0\n2,0,0,0\n3,0,0,0\n", "", 80_000},
		{"to,from,trips\n2,1,2000\n", "demand_factor: 1.5", 80_000},
		{"from,to,trips\n1,2,3000\n", "first_thru_node: 4", 120_000},
	} {
		_, result := spectest.OpenAndRun(t, spectest.WriteTempFile(t, "town.yaml", fmt.Sprintf("game: {type: routing, network: %q, trips: %q, %s}\nuntil: 1e-12", links, spectest.WriteTempFile(t, "trips.csv", c.trips), c.more)))
		if got, _ := result.Final("total_cost"); !scalar.EqualWithinRel(got.Mean, c.expected, 1e-9) {
			t.Errorf("%+v costs %v", c, got.Mean)
		}
	}
	for trips, expected := range map[string]string{
		"0,3000\n0,0\n": "nodes as labels", "from,to,trips\n1.5,2,1\n": "trips.csv:2: node numbers must be non-negative integers", "from\\to,1,B\n1,0,5\n": "not a node's number",
	} {
		spectest.AssertInputError(t, spectest.TryRun(t, spectest.WriteInput(t, fmt.Sprintf("game: {type: routing, network: %q, trips: %q}", links, spectest.WriteTempFile(t, "trips.csv", trips)))), expected)
	}
}
