package market

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/numeric/lp"
)

// generateRandomTransferGrid returns a grid with linear costs, DC lines, zero reactances and dispatchable loads.
// Its numbers are round, so that ties and exactly binding limits are common.
func generateRandomTransferGrid(r *rand.Rand) Grid {
	busCount := 2 + r.IntN(8)
	g := Grid{Buses: make([]string, busCount), Demand: [][]float64{make([]float64, busCount)}}
	drawPower := func(n int) float64 { return float64(10 * r.IntN(n)) }
	for bus := range busCount {
		g.Demand[0][bus] = drawPower(4)
		g.Plants = append(g.Plants, newLinearPlant(string(rune('a'+bus)), r.IntN(busCount), 30+drawPower(9), drawPower(6)))
		for range r.IntN(3) {
			limit := []float64{20, 40, 70, math.Inf(1)}[r.IntN(4)]
			g.Lines = append(g.Lines, Line{From: bus, To: r.IntN(busCount), Susceptance: []float64{1, 3, math.Inf(1)}[r.IntN(3)], MinFlow: -limit, MaxFlow: limit})
		}
		if r.IntN(2) == 0 {
			l := DCLine{From: bus, To: r.IntN(busCount), MinFlow: 5 - drawPower(4), MaxFlow: 10 + drawPower(4), FixedLoss: float64(r.IntN(2))}
			l.LossFactor, l.Linear = float64(r.IntN(2))/20, float64(r.IntN(2))
			g.DCLines = append(g.DCLines, l)
		}
		if r.IntN(3) == 0 {
			g.DispatchableLoads = append(g.DispatchableLoads, Plant{Bus: bus, MinOutput: -10 - drawPower(4), Linear: drawPower(8)})
		}
	}
	return g
}

// solveReferenceDispatch returns the minimum cost from a linear program in the angles, flows and outputs.
func solveReferenceDispatch(ctx context.Context, g Grid) (float64, error) {
	const maxMagnitude = 1e4 // of an angle or an unlimited flow
	var problem lp.Problem
	var columns []map[int]float64 // each variable's coefficients, by row: the buses and then the lines
	addVariable := func(low, high, cost float64) map[int]float64 {
		problem.Columns = append(problem.Columns, lp.Range{Low: max(low, -maxMagnitude), High: min(high, maxMagnitude)})
		problem.Objective, columns = append(problem.Objective, -cost), append(columns, map[int]float64{})
		return columns[len(columns)-1]
	}
	demand := append(slices.Clone(g.Demand[0]), make([]float64, len(g.Lines))...)
	for range g.Buses {
		addVariable(-maxMagnitude, maxMagnitude, 0)
	}
	for i, l := range g.Lines {
		flow, row := addVariable(l.MinFlow, l.MaxFlow, 0), len(g.Buses)+i
		flow[l.From]--
		flow[l.To]++
		flow[row] = -1 / l.Susceptance
		columns[l.From][row]++
		columns[l.To][row]--
	}
	for _, l := range g.DCLines {
		flow := addVariable(l.MinFlow, l.MaxFlow, l.Linear)
		flow[l.From]--
		flow[l.To] += 1 - l.LossFactor
		demand[l.To] += l.FixedLoss
	}
	for _, p := range slices.Concat(g.Plants, g.DispatchableLoads) {
		addVariable(p.MinOutput, p.MaxOutput, p.Linear)[p.Bus] = 1
	}
	for _, value := range demand {
		problem.Rows = append(problem.Rows, lp.Range{Low: value, High: value})
	}
	problem.Matrix = lp.NewDense(len(demand), len(columns), func(i int, row []float64) {
		for j, column := range columns {
			row[j] = column[i]
		}
	})
	solution, err := problem.Solve(ctx)
	if err != nil {
		return 0, err
	}
	return -floats.Dot(solution.X, problem.Objective), nil
}

func TestTransfersAndLoadsMatchALinearProgram(t *testing.T) {
	const seedCount, tolerance = 1000, 1e-3
	feasibleCount := 0
	for seed := range uint64(seedCount) {
		grid := generateRandomTransferGrid(rand.New(rand.NewPCG(seed, 0)))
		expected, referenceErr := solveReferenceDispatch(t.Context(), grid)
		g, err := New(Spec{Grid: grid, Rule: Rules[seed%4], Markups: []float64{1, 1.5}})
		if errors.Is(referenceErr, lp.ErrInfeasible) && err != nil {
			continue
		} else if err != nil || referenceErr != nil {
			t.Fatalf("seed %d: the market gives %v, and the linear program %v", seed, err, referenceErr)
		}
		feasibleCount++
		if actual := g.competitive[totalCost]; g.competitive[unserved] == 0 && math.Abs(actual-expected) > tolerance {
			t.Errorf("seed %d: total_cost is %v, expected %v", seed, actual, expected)
		}
		if _, err := g.computeMeanPayoffs(t.Context(), g.buildPeriodScenarios(g.buildTruthfulBids())); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		c := g.newMarketClearing()
		if err := c.clearMarket(0, g.buildTruthfulBids()); err != nil {
			t.Fatal(err)
		}
		busPrices := g.computeBusPrices(c.Prices)
		for j, o := range g.offers[:g.firstSheddingOffer] {
			if !o.IsTransfer() && math.Abs(busPrices[o.Bus]-c.ComputeOfferPrice(j)) > tolerance {
				t.Errorf("seed %d: bus %d has the price %v, expected %v", seed, o.Bus, busPrices[o.Bus], c.ComputeOfferPrice(j))
			}
			if x, margin := c.Outputs[j], c.ComputeOfferPrice(j)-o.Price; margin > tolerance && x < o.MaxOutput-tolerance || margin < -tolerance && x > o.MinOutput+tolerance {
				t.Errorf("seed %d: the price %v does not support the output %v of %+v", seed, c.ComputeOfferPrice(j), x, o)
			}
		}
	}
	if feasibleCount < seedCount/2 {
		t.Errorf("only %d of %d grids were feasible", feasibleCount, seedCount)
	}
}
