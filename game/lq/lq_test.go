package lq

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/random"
	"example.com/settle.git/tape"
)

// newRandomGame returns a game in which player i has i+1 inputs.
func newRandomGame(t *testing.T, states, players int, observed ...[]int) *Game {
	t.Helper()
	key := random.Seed(uint64(states))
	draw := func(rows, columns int, scale float64) [][]float64 {
		entries := make([]float64, rows*columns)
		for k := range entries {
			key = key.With(1)
			entries[k] = scale * key.Normal()
		}
		return slices.Collect(slices.Chunk(entries, columns))
	}
	definite := func(n int) [][]float64 {
		var square mat.Dense
		root := mat.NewDense(n, n, slices.Concat(draw(n, n, 0.5)...))
		square.Mul(root, root.T())
		square.Add(&square, newIdentity(n))
		return slices.Collect(slices.Chunk(square.RawMatrix().Data, n))
	}
	s := Spec{A: draw(states, states, 1/math.Sqrt(float64(states))), StartCovariance: definite(states), Rollouts: 10}
	for i := range players {
		if s.Players = append(s.Players, Player{B: draw(states, i+1, 1), Q: definite(states), R: definite(i + 1)}); observed != nil {
			s.Players[i].ObservedStates = observed[i]
		}
	}
	g, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func computeFullGain(g *Game, i int, gains [][]float64) *mat.Dense {
	var gain mat.Dense
	p := g.players[i]
	gain.Mul(mat.NewDense(p.inputCount, len(p.observed), gains[i]), g.buildObservationMatrix(p))
	return &gain
}

func computeClosedLoop(g *Game, gains [][]float64, without int) *mat.Dense {
	closed := mat.DenseCopyOf(g.a)
	for i, p := range g.players {
		var shift mat.Dense
		if shift.Mul(p.b, computeFullGain(g, i, gains)); i != without {
			closed.Sub(closed, &shift)
		}
	}
	return closed
}

// sumCostByStep adds up a player's cost along the covariance of the state.
func sumCostByStep(g *Game, gains [][]float64, i int) (cost float64) {
	var weight mat.Dense
	gain, closed := computeFullGain(g, i, gains), computeClosedLoop(g, gains, -1)
	weight.Product(gain.T(), g.players[i].r, gain)
	weight.Add(&weight, g.players[i].q)
	for covariance := g.startCovariance; mat.Norm(covariance, 1) > 1e-17; {
		var next mat.Dense
		cost += floats.Dot(weight.RawMatrix().Data, covariance.RawMatrix().Data)
		next.Product(closed, covariance, closed.T())
		covariance = &next
	}
	return cost
}

func TestCostsAndGradientsMatchAPlainSumAndItsDifferences(t *testing.T) {
	for _, g := range []*Game{newRandomGame(t, 1, 2), newRandomGame(t, 2, 1), newRandomGame(t, 3, 3), newRandomGame(t, 18, 2), newRandomGame(t, 4, 2, []int{0, 2, 3}, []int{0, 1, 2})} {
		f := g.NewEquilibriumFinder()
		defer f.Close()
		z := f.field.Flatten(g.perturbGains(g.nominalGains, g.margin/2, random.Seed(1)))
		payoffs, gradient := f.field.ComputePayoffs(z), f.field.ComputeGradient(f.field.NewVector(), z)
		for k := 0; k < len(z); k += 1 + len(z)/12 {
			const step = 1e-6
			i := f.field.FindOwner(k)
			cost := func(by float64) float64 {
				moved := slices.Clone(z)
				moved[k] += by
				return sumCostByStep(g, f.field.SplitByPlayer(moved), i)
			}
			if expected := -cost(0); math.Abs(payoffs[i]/expected-1) > 1e-12 {
				t.Errorf("%d states: player %d has the payoff %v, expected %v", g.stateCount, i, payoffs[i], expected)
			}
			if expected := (cost(-step) - cost(step)) / 2 / step; math.Abs(gradient[k]-expected) > 1e-7*floats.Norm(gradient, 2) {
				t.Errorf("%d states: entry %d of the gradient is %v, expected %v", g.stateCount, k, gradient[k], expected)
			}
		}
	}
}

// computeMinCost runs the Riccati recursion of one player against the others' gains.
func computeMinCost(g *Game, gains [][]float64, i int) float64 {
	p, open := g.players[i], computeClosedLoop(g, gains, i)
	value := newIdentity(g.stateCount)
	for range 300 {
		var curvature, weightedInput, gain, saved, next mat.Dense
		curvature.Product(p.b.T(), value, p.b)
		curvature.Add(&curvature, p.r)
		weightedInput.Product(p.b.T(), value, open)
		_ = gain.Solve(&curvature, &weightedInput)
		saved.Mul(weightedInput.T(), &gain)
		next.Product(open.T(), value, open)
		next.Sub(&next, &saved)
		value.Add(&next, next.T())
		value.Scale(0.5, value)
		value.Add(value, p.q)
	}
	return floats.Dot(value.RawMatrix().Data, g.startCovariance.RawMatrix().Data)
}

func TestTheGapIsThatOfTheRiccatiRecursion(t *testing.T) {
	for _, g := range []*Game{newRandomGame(t, 1, 2), newRandomGame(t, 2, 2), newRandomGame(t, 5, 3)} {
		f := g.NewEquilibriumFinder()
		defer f.Close()
		gains, expected := g.perturbGains(g.nominalGains, g.margin, random.Seed(2)), 0.0
		for i := range gains {
			expected = max(expected, sumCostByStep(g, gains, i)-computeMinCost(g, gains, i))
		}
		meter := certify.NewGapMeter(f.field.Groups, f.field.Arena, f.field.LoadProfile(f.field.Flatten(gains)))
		if err := meter.Measure(1); err != nil {
			t.Fatal(err)
		}
		if gap := meter.LabelGap(meter.AppendMetrics(nil, 0)[0]); math.Abs(gap.Value/expected-1) > 1e-10 || gap.Kind != game.Exact {
			t.Errorf("%d states: the gap is %v, expected %v", g.stateCount, gap, expected)
		}
	}
}

func TestStabilityAgreesWithTheEigenvalues(t *testing.T) {
	for states := 1; states <= 4; states++ {
		g, stable := newRandomGame(t, states, 2), 0
		f := g.NewEquilibriumFinder()
		defer f.Close()
		for trial := range uint64(200) {
			gains := g.perturbGains(g.nominalGains, float64(trial)/100, random.Seed(trial))
			if finite := tape.IsFinite(f.field.ComputePayoffs(f.field.Flatten(gains))[0]); finite != (g.SpectralRadius(gains) < 1) {
				t.Errorf("%d states: at the radius %v, finite is %v", states, g.SpectralRadius(gains), finite)
			} else if finite {
				stable++
			}
		}
		if stable < 10 || stable > 190 {
			t.Errorf("%d states: %d of 200 trials were stable, which tests one side only", states, stable)
		}
	}
}

func TestRolloutsAverageToTheCost(t *testing.T) {
	const rounds = 5000
	g, b := newRandomGame(t, 3, 2), tape.NewBatch(tape.Options{Seed: 1, Replicates: 1})
	mean := b.Var(1, b.Number(0))
	mean.Add(g.newArena(b).SampleRolloutPayoffs(game.Profile{b.Vector(g.nominalGains[0]), b.Vector(g.nominalGains[1])})[1].Times(-1.0 / rounds))
	if err := b.Compile().Run(1, rounds); err != nil {
		t.Fatal(err)
	}
	if actual, expected := mean.Array().Data[0], sumCostByStep(g, g.nominalGains, 1); math.Abs(actual/expected-1) > 0.02 {
		t.Errorf("rollouts cost %v on average, expected %v", actual, expected)
	}
}

func TestInvalidGamesAreRejectedWithTheCause(t *testing.T) {
	for expected, mutate := range map[string]func(*Spec){
		"game.A: must be 2×2, and the length of row 2 is 1": func(s *Spec) { s.A[1] = []float64{1} },
		"game.B[0]: must be 2×1":                            func(s *Spec) { s.Players[0].B = [][]float64{{1}} },
		"game.B[0]: is zero":                                func(s *Spec) { s.Players[0].B = [][]float64{{0}, {0}} },
		"game.Q[0]: must be symmetric":                      func(s *Spec) { s.Players[0].Q[0][1] = 0.5 },
		"game.N[0]: must be 2×1":                            func(s *Spec) { s.Players[0].N = [][]float64{{1, 2}, {2, 1}} },
		"game.discount: must be":                            func(s *Spec) { s.Discount = 1.1 },
		"game.R[0]: must be positive definite":              func(s *Spec) { s.Players[0].R[0][0] = 0 },
		"game.start_covariance: must be positive definite":  func(s *Spec) { s.StartCovariance = [][]float64{{1, 1}, {1, 1}} },
		"game.sees[0]: must list":                           func(s *Spec) { s.Players[0].ObservedStates = []int{1, 1} },
		"no gains were found that stabilise":                func(s *Spec) { s.Players[0].B[0][0] = 0 },
	} {
		s := Spec{A: [][]float64{{2, 0}, {0, 0.5}}, Players: []Player{{B: [][]float64{{1}, {1}}, Q: [][]float64{{1, 0}, {0, 1}}, R: [][]float64{{1}}}}}
		mutate(&s)
		if _, err := New(s); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}
