package tape

import (
	"math"
	"reflect"
	"testing"

	"example.com/settle.git/internal/kernel/jit"
)

// runMixedProgram runs a recording that uses every kind of value, and returns a replicate's final state.
func runMixedProgram(t *testing.T, o Options, target *jit.Target, players, replicate int) (state [][]float64) {
	t.Helper()
	const size = 3
	b := NewBatch(o)
	defer b.Close()
	b.target = target
	c := b.Crowd(2, players, size)
	weights := c.Table(size, func(p, k int) float64 { return 1 + float64((p+2*k)%7)/10 })
	x, previous, shared := c.Var(size, weights), c.Var(size, b.Number(0)), b.Var(size, b.Vector([]float64{1, 2, 3}))
	program := b.Record(func() {
		mean := c.SumOverPlayers(x.Get()).Times(1 / float64(players))
		spread := c.MaxOverPlayers(x.Get().Sub(mean).Square().SumComponents())
		perturbation := c.Draws("kick", size).Uniform().Mul(c.Draws("heard", 1).Bernoulli(weights.Slice(1, 1).Times(0.5)))
		point := previous.Get().Add(perturbation.Mul(b.Round().Reciprocal())).Add(shared.Get().Mul(spread))
		previous.Set(x.Get())
		zero, one := b.Number(0), b.Number(1)
		x.Set(point.Sub(ProjectionShift(point, zero, weights, one, b.Number(2))).Clip(zero, weights))
		shared.Set(Concat(shared.Get().Slice(1, 2), mean.MaxComponent().Div(shared.Get().SumComponents())))
	})
	for _, interval := range [][2]int{{1, 3}, {4, 1}, {5, 300}} {
		if err := program.Run(interval[0], interval[1]); err != nil {
			t.Fatal(err)
		}
	}
	for p := range players {
		state = append(state, x.Array().ReadPlayer(make([]float64, size), p, replicate-o.FirstReplicate))
	}
	return append(state, shared.Array().ReadPlayer(make([]float64, size), 0, replicate-o.FirstReplicate))
}

func TestResultsDoNotDependOnBatchesThreadsOrKernels(t *testing.T) {
	for _, players := range []int{1, 5, 40, 4200} {
		expected := runMixedProgram(t, Options{Seed: 3, FirstReplicate: 7, Replicates: 1}, jit.Best, players, 7)
		configurations := []Options{{FirstReplicate: 7, Replicates: 1, Threads: 3}, {FirstReplicate: 5, Replicates: 3}, {Replicates: 20}}
		if players > minTileSize {
			configurations = configurations[:1]
		}
		for _, target := range targets {
			for _, o := range configurations {
				o.Seed = 3
				if actual := runMixedProgram(t, o, target, players, 7); !reflect.DeepEqual(actual, expected) {
					t.Errorf("%d players, %+v, %v: got %v, expected %v", players, o, target.Name, actual[0], expected[0])
				}
			}
		}
	}
}

func TestProgramEqualsAPlainLoop(t *testing.T) {
	for _, players := range []int{1, 7, 5000} {
		b := NewBatch(Options{Replicates: 1, Threads: 2})
		defer b.Close()
		c, cost := b.Crowd(0, players, 1), func(p, _ int) float64 { return float64(p%11) / 11 }
		x, y := c.Var(1, b.Number(0.5)), c.Var(1, c.Table(1, cost))
		program := b.Record(func() {
			coupling := c.SumOverPlayers(x.Get().Mul(c.SumOverPlayers(y.Get()))).Times(1 / float64(players*players))
			next := y.Get().Add(c.Table(1, cost).Sub(coupling).Mul(b.Round().PowScalar(-0.6)))
			y.Set(x.Get()) // a swap: neither store may overwrite the other's source
			x.Set(next.Clip(b.Number(0), b.Number(1)))
		})
		if err := program.Run(1, 20); err != nil {
			t.Fatal(err)
		}
		xs, ys := make([]float64, players), make([]float64, players)
		for p := range xs {
			xs[p], ys[p] = 0.5, cost(p, 0)
		}
		for round := 1.0; round <= 20; round++ {
			var sumX, sumY float64
			for p := range xs {
				sumX, sumY = sumX+xs[p], sumY+ys[p]
			}
			for p := range xs {
				next := ys[p] + (cost(p, 0)-sumX*sumY/float64(players*players))*math.Pow(round, -0.6)
				xs[p], ys[p] = min(max(next, 0), 1), xs[p]
			}
		}
		for p := range xs {
			if actual := x.Array().At(p, 0, 0); !(math.Abs(actual-xs[p]) < 1e-11) {
				t.Fatalf("player %d of %d: got %v, expected %v", p, players, actual, xs[p])
			}
		}
	}
}

// Products of draws from adjacent players, key blocks, rounds and purposes must average to zero.
func TestDrawsAreIndependent(t *testing.T) {
	const players, rounds = 3 * keyBlockSize, 400
	b := NewBatch(Options{Seed: 1, Replicates: 1})
	c := b.Crowd(0, players, 1)
	draw, other := c.Var(1, b.Number(0)), c.Var(1, b.Number(0))
	program := b.Record(func() {
		draw.Set(c.Draws("one", 1).Normal())
		other.Set(c.Draws("other", 1).Uniform().Plus(-0.5).Times(math.Sqrt(12)))
	})
	means, before := map[string]float64{}, make([]float64, players)
	for round := 1; round <= rounds; round++ {
		if err := program.Run(round, 1); err != nil {
			t.Fatal(err)
		}
		now := draw.Array().Data
		for p, x := range now[:players] {
			next := (p + 1) % players
			for name, product := range map[string]float64{
				"mean": x, "variance": (x*x - 1) / math.Sqrt2, "kurtosis": (x*x*x*x - 3) / math.Sqrt(96),
				"player": x * now[next], "key block": x * now[(p+keyBlockSize)%players], "round": x * before[p],
				"rectangle": x * now[next] * before[p] * before[next], "purpose": x * other.Array().Data[p],
			} {
				means[name] += product / math.Sqrt(players*rounds)
			}
		}
		copy(before, now)
	}
	for name, sigmas := range means {
		if math.Abs(sigmas) > 4 {
			t.Errorf("%s is off by %.1f standard errors", name, sigmas)
		}
	}
}

func TestRunOnReplicatesComputesTheListedOnesAndEveryConstant(t *testing.T) {
	const replicateCount = 100
	b := NewBatch(Options{Replicates: replicateCount})
	defer b.Close()
	step := b.Vector([]float64{1, 2}).SumComponents() // a constant that is first computed under the selection
	sum := b.Var(1, b.Number(0))
	program := b.Record(func() { sum.Add(step) })
	var err error
	b.RunOnReplicates([]int{70}, func() { err = program.Run(1, 2) })
	if err != nil || program.Run(3, 1) != nil {
		t.Fatal("the program failed")
	}
	if first, selected := sum.Array().At(0, 0, 0), sum.Array().At(0, 0, 70); first != 3 || selected != 9 {
		t.Errorf("replicates 0 and 70 have %v and %v, expected 3 and 9", first, selected)
	}
}
