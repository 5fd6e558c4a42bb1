package lp_test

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

func newDense(rows ...[]float64) *lp.Dense {
	return lp.NewDense(len(rows), len(rows[0]), func(i int, row []float64) { copy(row, rows[i]) })
}

func newNonNegativeRanges(n int) []lp.Range { return slices.Repeat([]lp.Range{lp.AtLeast(0)}, n) }

func TestSolveFindsKnownOptima(t *testing.T) {
	for name, c := range map[string]struct {
		problem   lp.Problem
		x, prices []float64
	}{
		"two products": {lp.Problem{
			Matrix: newDense([]float64{1, 0}, []float64{0, 2}, []float64{3, 2}), Objective: []float64{3, 5},
			Columns: newNonNegativeRanges(2), Rows: []lp.Range{lp.AtMost(4), lp.AtMost(12), lp.AtMost(18)},
		}, []float64{2, 6}, []float64{0, 1.5, 1}},
		"merit order": {lp.Problem{
			Matrix: newDense([]float64{1, 1, 1}), Objective: []float64{-30, -10, -20},
			Columns: []lp.Range{{0, 5}, {0, 5}, {0, 5}}, Rows: []lp.Range{{7, 7}},
		}, []float64{0, 5, 2}, []float64{-20}},
		"Beale's cycle": {lp.Problem{
			Matrix:    newDense([]float64{0.25, -8, -1, 9}, []float64{0.5, -12, -0.5, 3}, []float64{0, 0, 1, 0}),
			Objective: []float64{0.75, -20, 0.5, -6},
			Columns:   newNonNegativeRanges(4), Rows: []lp.Range{lp.AtMost(0), lp.AtMost(0), lp.AtMost(1)},
		}, []float64{1, 0, 1, 0}, []float64{0, 1.5, 1.25}},
	} {
		got, err := c.problem.Solve(t.Context())
		if err != nil || !floats.EqualApprox(got.X, c.x, 1e-12) || !floats.EqualApprox(got.Prices, c.prices, 1e-12) {
			t.Errorf("%s: got %+v, %v; expected %v at prices %v", name, got, err, c.x, c.prices)
		}
	}
}

func TestFailuresReturnSentinelErrors(t *testing.T) {
	p := lp.Problem{
		Matrix: newDense([]float64{1, -1}, []float64{-1, 1}), Objective: []float64{1, 1},
		Columns: newNonNegativeRanges(2), Rows: []lp.Range{lp.AtMost(1), lp.AtMost(1)},
	}
	if _, err := p.Solve(t.Context()); !errors.Is(err, lp.ErrUnbounded) {
		t.Errorf("an open strip gave %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Solve(cancelled); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
	p.Rows[1] = lp.AtMost(-2)
	if _, err := p.Solve(t.Context()); !errors.Is(err, lp.ErrInfeasible) {
		t.Errorf("an empty strip gave %v", err)
	}
}

// newPlantedProblem returns a problem constructed from a point and prices that meet the optimality conditions, with
// many ties and every kind of range, and its optimal value.
func newPlantedProblem(rng *rand.Rand, m, n int) (lp.Problem, float64) {
	small := func() float64 { return float64(rng.IntN(5) - 2) }
	around := func(value, price float64) lp.Range {
		ends := []float64{0, 1, 3, math.Inf(1)}
		r := lp.Range{Low: value - ends[rng.IntN(4)], High: value + ends[rng.IntN(4)]}
		if price > 0 {
			r.High = value
		} else if price < 0 {
			r.Low = value
		}
		return r
	}
	p := lp.Problem{Objective: make([]float64, n), Matrix: lp.NewDense(m, n, func(_ int, row []float64) {
		for j := range row {
			row[j] = small() * float64(rng.IntN(2))
		}
	})}
	x, activity, prices := make([]float64, n), make([]float64, m), make([]float64, m)
	for j := range x {
		x[j] = small()
	}
	p.Matrix.Apply(activity, x)
	for i := range prices {
		prices[i] = small() * float64(rng.IntN(2))
		p.Rows = append(p.Rows, around(activity[i], prices[i]))
	}
	p.Matrix.ApplyTransposed(p.Objective, prices)
	for j := range x {
		reducedCost := small() * float64(rng.IntN(2))
		p.Objective[j] += reducedCost
		p.Columns = append(p.Columns, around(x[j], reducedCost))
	}
	return p, floats.Dot(p.Objective, x)
}

func TestPlantedOptimaAreFoundFromAnyStart(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 1500 {
		m, n := 1+rng.IntN(40), 1+rng.IntN(40)
		p, expected := newPlantedProblem(rng, m, n)
		if trial%2 == 1 {
			p.WarmStart = lp.WarmStart{Columns: rng.Perm(n)[:rng.IntN(n+1)], Rows: rng.Perm(m)[:rng.IntN(m+1)]}
		}
		got, err := p.Solve(t.Context())
		if value := floats.Dot(p.Objective, got.X); err != nil || math.Abs(value-expected) > 1e-7 {
			t.Fatalf("trial %d: value %v, %v; expected %v", trial, value, err, expected)
		}
		activity := make([]float64, m)
		p.Matrix.Apply(activity, got.X)
		values := slices.Concat(got.X, activity)
		for v, r := range slices.Concat(p.Columns, p.Rows) {
			if values[v] < r.Low-1e-8 || values[v] > r.High+1e-8 {
				t.Fatalf("trial %d: variable %d is %v, outside %v", trial, v, values[v], r)
			}
		}
	}
}

func TestOptimalWarmStartNeedsNoPivot(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	p := lp.Problem{
		Objective: slices.Repeat([]float64{1}, 60), Columns: newNonNegativeRanges(60), Rows: slices.Repeat([]lp.Range{lp.AtMost(1)}, 50),
		Matrix: lp.NewDense(50, 60, func(_ int, row []float64) {
			for j := range row {
				row[j] = 1 + rng.Float64()
			}
		}),
	}
	cold, _ := p.Solve(t.Context())
	p.WarmStart = cold.Basis
	warm, err := p.Solve(t.Context())
	if err != nil || cold.Pivots == 0 || warm.Pivots != 0 || !floats.EqualApprox(warm.X, cold.X, 1e-12) {
		t.Errorf("%d pivots cold, then %d warm, with error %v", cold.Pivots, warm.Pivots, err)
	}
}

func TestProductIsIndependentOfThreads(t *testing.T) {
	const rows, columns = 1003, 900
	rng, x := rand.New(rand.NewPCG(5, 6)), make([]float64, columns)
	for j := range x {
		x[j] = rng.NormFloat64()
	}
	expected, serial, parallel := make([]float64, rows), make([]float64, rows), make([]float64, rows)
	m := lp.NewDense(rows, columns, func(i int, row []float64) {
		for j := range row {
			row[j] = rng.Float64()
		}
		expected[i] = floats.Dot(row, x)
	})
	m.Apply(serial, x)
	m.Threads = 3
	m.Transposed().ApplyTransposed(parallel, x)
	if !slices.Equal(serial, parallel) || !floats.EqualApprox(serial, expected, 1e-11) {
		t.Errorf("one thread ends in %v and three in %v, expected %v", serial[rows-3:], parallel[rows-3:], expected[rows-3:])
	}
}
