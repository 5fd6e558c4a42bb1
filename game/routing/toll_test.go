package routing_test

import (
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	settle "example.com/settle.git"
	"example.com/settle.git/feedback"
	"example.com/settle.git/game/routing"
	"example.com/settle.git/internal/testutil/roadtest"
	"example.com/settle.git/internal/testutil/spectest"
)

func runTolledGame(t *testing.T, g *routing.Game, until float64) (result *settle.Result, cost, revenue float64) {
	t.Helper()
	result = spectest.Run(t, settle.Experiment{Game: g, Until: until, Feedback: feedback.Channel{Loss: halfLoss}, Threads: 1})
	costs, _ := result.Final("total_cost")
	revenues, _ := result.Final("toll_revenue")
	return result, costs.Mean, revenues.Mean
}

// At the optimum three trips take each outer route, and each pays 3 × 10 + 3 × 1.
func TestMarginalTollsRemoveBraessParadox(t *testing.T) {
	result, cost, revenue := runTolledGame(t, newBraessCase().NewGame(t).WithMarginalTolls(), 1e-11)
	if flows := roadtest.ExtractFlows(result.Tables[0]); !floats.EqualApprox([]float64{cost, revenue}, []float64{498, 6 * 33}, 1e-8) ||
		!floats.EqualApprox(flows, []float64{3, 3, 3, 0, 3}, 1e-8) {
		t.Errorf("the flows %v cost %v and pay %v", flows, cost, revenue)
	}
}

func TestMarginalTollsReachSiouxFallsOptimum(t *testing.T) {
	_, cost, _ := runTolledGame(t, roadtest.ReadReferenceNetwork(t, "SiouxFalls/SiouxFalls").NewGame(t).WithMarginalTolls(), 1e-8)
	if !scalar.EqualWithinAbs(cost, 7194256.0529, 0.1) {
		t.Errorf("the total cost is %v", cost)
	}
}

func TestFixedOptimalTollsReproduceOptimum(t *testing.T) {
	network := roadtest.NewGrid(3, 4, 4, 300, 1, 4).NewGame(t)
	optimum, minCost, _ := runTolledGame(t, network.WithMarginalTolls(), 1e-10)
	var tolls []routing.Toll
	for _, row := range optimum.Tables[1].Rows {
		tolls = append(tolls, routing.Toll{From: row[0].(int), To: row[1].(int), Amount: row[2].(float64)})
	}
	fixed, err := network.WithTolls(tolls)
	if err != nil {
		t.Fatal(err)
	}
	_, untolledCost, _ := runTolledGame(t, network, 1e-10)
	if _, cost, _ := runTolledGame(t, fixed, 1e-10); !scalar.EqualWithinRel(cost, minCost, 1e-7) || untolledCost < 1.001*minCost {
		t.Errorf("the total cost is %v with fixed tolls, %v with marginal ones and %v with none", cost, minCost, untolledCost)
	}
}

// With a toll of T < 13 on the shortcut, (13 - T) / 6.5 trips take it.
func TestTollsAreReadFromFile(t *testing.T) {
	tolls, _, err := routing.ReadTolls("tolls.csv", []byte("Toll;From;To\r\n6,5;3;4\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	g, err := newBraessCase().NewGame(t).WithTolls(tolls)
	if err != nil {
		t.Fatal(err)
	}
	result, _, revenue := runTolledGame(t, g, 1e-11)
	if flows := roadtest.ExtractFlows(result.Tables[0]); !floats.EqualApprox(append(flows, revenue), []float64{3.5, 2.5, 2.5, 1, 3.5, 6.5}, 1e-7) {
		t.Errorf("the flows %v pay %v", flows, revenue)
	}
}

func TestInvalidTollErrorsNameLine(t *testing.T) {
	for row, expected := range map[string]string{
		"4,3,1": "no link from 4 to 3", "1,3,2": "2 tolls from 1 to 3", "3,4,-11": "is a subsidy above", "3.5,4,1": "non-negative integers", "3,4,free": "free",
	} {
		tolls, _, err := routing.ReadTolls("tolls.csv", []byte("from,to,toll\n1,3,1\n"+row+"\n"))
		if err == nil {
			_, err = newBraessCase().NewGame(t).WithTolls(tolls)
		}
		if err == nil || !strings.Contains(err.Error(), expected) || !strings.Contains(err.Error(), "tolls.csv:3") {
			t.Errorf("%s: got %v", row, err)
		}
	}
}
