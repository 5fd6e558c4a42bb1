package tape

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/settle.git/random"
)

// forEachLayout runs test on a new batch for each target, with players or with replicates along the vectors.
func forEachLayout(t *testing.T, test func(t *testing.T, b *Batch)) {
	t.Helper()
	for _, target := range targets {
		for _, replicateCount := range []int{1, 3, 40} {
			t.Run(fmt.Sprintf("%s/%d replicates", target.Name, replicateCount), func(t *testing.T) {
				b := NewBatch(Options{Replicates: replicateCount})
				defer b.Close()
				b.target = target
				test(t, b)
			})
		}
	}
}

// An entryFunc gives the entry of a player, a component and a replicate.
type entryFunc func(p, k, r int) float64

// newIntegers returns pseudorandom integers from -8 to 8, whose sums and products are exact in any order.
func newIntegers(seed int) entryFunc {
	return func(p, k, r int) float64 {
		return float64(random.Seed(uint64(seed)).With(uint64(p)).With(uint64(k)).With(uint64(r))%17) - 8
	}
}

func newTestVar(b *Batch, c *Crowd, size int) (v *Var, playerCount int) {
	if c == nil {
		return b.Var(size, b.Number(0)), 1
	}
	return c.Var(size, b.Number(0)), c.PlayerCount()
}

// newInput returns a variable's value, which the compiler cannot fold. c is nil for a value of no crowd.
func newInput(b *Batch, c *Crowd, size int, getEntry entryFunc) *Value {
	v, playerCount := newTestVar(b, c, size)
	v.Edit(func(a Array) {
		for i := range playerCount * size * b.ReplicateCount() {
			p, k, r := i%playerCount, i/playerCount%size, i/playerCount/size
			a.Data[a.DataIndex(p, k, r)] = getEntry(p, k, r)
		}
	})
	return v.Get()
}

// assertEntries records a value, runs roundCount rounds, and compares the last one.
func assertEntries(t *testing.T, b *Batch, c *Crowd, size, roundCount int, record func() *Value, getExpected entryFunc) {
	t.Helper()
	result, playerCount := newTestVar(b, c, size)
	if err := b.Record(func() { result.Set(record()) }).Run(1, roundCount); err != nil {
		t.Fatal(err)
	}
	for _, r := range []int{0, b.ReplicateCount() / 2, b.ReplicateCount() - 1} {
		for i := range playerCount * size {
			p, k := i/size, i%size
			if actual, expected := result.Array().At(p, k, r), getExpected(p, k, r); !(math.Abs(actual-expected) < 1e-12) {
				t.Fatalf("player %d of %d, component %d of %d, replicate %d: got %v, expected %v", p, playerCount, k, size, r, actual, expected)
			}
		}
	}
}

func sumTerms(count int, getTerm func(i int) float64) (sum float64) {
	for i := range count {
		sum += getTerm(i)
	}
	return sum
}

// forEachShape runs test for values of no crowd, and for crowds within one vector and beyond it.
func forEachShape(t *testing.T, sizes []int, test func(t *testing.T, b *Batch, c *Crowd, size int)) {
	t.Helper()
	for _, playerCount := range []int{0, 1, 3, 37} {
		for _, size := range sizes {
			forEachLayout(t, func(t *testing.T, b *Batch) {
				var c *Crowd
				if playerCount > 0 {
					c = b.Crowd(0, playerCount, size)
				}
				test(t, b, c, size)
			})
		}
	}
}

func TestSimplexShiftMatchesSorting(t *testing.T) {
	const total = 7
	forEachShape(t, []int{1, 2, 5, 70}, func(t *testing.T, b *Batch, c *Crowd, size int) {
		x := newIntegers(size)
		point := newInput(b, c, size, x)
		assertEntries(t, b, c, 1, 1, func() *Value { return SimplexShift(point, b.Number(total)) }, func(p, _, r int) float64 {
			sorted := make([]float64, size)
			for k := range sorted {
				sorted[k] = x(p, k, r)
			}
			slices.Sort(sorted)
			shift := math.Inf(-1)
			for count := 1; count <= size; count++ {
				shift = max(shift, (sumTerms(count, func(i int) float64 { return sorted[size-1-i] })-total)/float64(count))
			}
			return shift
		})
	})
}

func TestSampleIndexMatchesQuantileIndex(t *testing.T) {
	forEachShape(t, []int{2, 5, 150}, func(t *testing.T, b *Batch, c *Crowd, size int) {
		// Many weights are zero, and the draw may equal a partial sum or exceed the total.
		getWeight := func(p, k, r int) float64 { return max(newIntegers(1)(p, k, r), float64(max(k-size+2, 0))) / 1024 }
		getDraw := func(p, _, r int) float64 { return float64(size) * (newIntegers(2)(p, 0, r) + 8) / 4096 }
		weights, draw := newInput(b, c, size, getWeight), newInput(b, c, 1, getDraw)
		assertEntries(t, b, c, 1, 1, func() *Value { return weights.SampleIndex(draw) }, func(p, _, r int) float64 {
			probabilities := make([]float64, size)
			for k := range probabilities {
				probabilities[k] = getWeight(p, k, r)
			}
			return float64(random.QuantileIndex(probabilities, getDraw(p, 0, r)))
		})
	})
}

func TestLongReductionsMatchALoop(t *testing.T) {
	x := newIntegers(3)
	getNegative := func(p, k, r int) float64 { return x(p, k, r) - 9 - float64((p+k+r)%101) } // padding must not win a maximum
	reduce := func(count int, getItem func(i int) float64) float64 {
		maximum := math.Inf(-1)
		for i := range count {
			maximum = max(maximum, getItem(i))
		}
		return sumTerms(count, getItem) + maximum/256
	}
	forEachShape(t, []int{17, 333}, func(t *testing.T, b *Batch, c *Crowd, size int) {
		v := newInput(b, c, size, getNegative)
		assertEntries(t, b, c, 1, 1, func() *Value { return v.SumComponents().Add(v.MaxComponent().Times(1.0 / 256)) }, func(p, _, r int) float64 {
			return reduce(size, func(k int) float64 { return getNegative(p, k, r) })
		})
	})
	for _, playerCount := range []int{9, 130, 1500} {
		forEachLayout(t, func(t *testing.T, b *Batch) {
			c := b.Crowd(0, playerCount, 2)
			v := newInput(b, c, 2, getNegative)
			assertEntries(t, b, nil, 2, 1, func() *Value { return c.SumOverPlayers(v).Add(c.MaxOverPlayers(v).Times(1.0 / 256)) }, func(_, k, r int) float64 {
				return reduce(playerCount, func(p int) float64 { return getNegative(p, k, r) })
			})
		})
	}
}

func TestDelayDeliversEachMessageOnce(t *testing.T) {
	const maxDelay, roundCount = 4, 13
	x, offset := newIntegers(4), func(p, k, r int) float64 { return newIntegers(5)(p, k, r) + 8 }
	for _, kind := range []string{"constant", "by round", "by player"} {
		forEachShape(t, []int{1, 3}, func(t *testing.T, b *Batch, c *Crowd, size int) {
			if c == nil {
				return
			}
			message, offsets, sum := newInput(b, c, size, x), newInput(b, c, 1, offset), c.Var(size, b.Number(0))
			getRemainder := func(v *Value) *Value { return v.Sub(v.Div(b.Number(maxDelay + 1)).Floor().Times(maxDelay + 1)) }
			assertEntries(t, b, c, size, roundCount, func() *Value {
				delay := map[string]*Value{"constant": b.Number(3), "by round": getRemainder(b.Round().Square()), "by player": getRemainder(b.Round().Mul(offsets))}[kind]
				sum.Add(c.Delay(message.Add(b.Round()), delay, maxDelay).Mul(b.Round()))
				return sum.Get()
			}, func(p, k, r int) float64 {
				return sumTerms(roundCount, func(i int) float64 {
					sent := i + 1
					due := sent + map[string]int{"constant": 3, "by round": sent * sent, "by player": sent * int(offset(p, 0, r))}[kind]%(maxDelay+1)
					if due > roundCount {
						return 0
					}
					return (x(p, k, r) + float64(sent)) * float64(due)
				})
			})
		})
	}
}

func TestSumOverNeighboursMatchesALoop(t *testing.T) {
	forEachShape(t, []int{1, 3}, func(t *testing.T, b *Batch, c *Crowd, size int) {
		if c == nil || c.PlayerCount() < 2 {
			return
		}
		x, getWeight := newIntegers(6), func(to, from int) float64 { return max(newIntegers(7)(to, from, 0)-3, 0) }
		var links []Link
		for i := range c.PlayerCount() * c.PlayerCount() {
			if to, from := i/c.PlayerCount(), i%c.PlayerCount(); getWeight(to, from) != 0 {
				links = append(links, Link{int32(from), int32(to), getWeight(to, from)})
			}
		}
		v := newInput(b, c, size, x)
		assertEntries(t, b, c, size, 1, func() *Value { return c.SumOverNeighbours(v, links) }, func(p, k, r int) float64 {
			return sumTerms(c.PlayerCount(), func(from int) float64 { return getWeight(p, from) * x(from, k, r) })
		})
	})
}

func TestGatherSelectsComponents(t *testing.T) {
	for _, count := range []int{1, 7, 400} {
		forEachLayout(t, func(t *testing.T, b *Batch) {
			const size = 23
			x, components := newIntegers(8), make([]int, count)
			for i := range components {
				components[i] = (i*i + 5) % size
			}
			v := newInput(b, nil, size, x)
			assertEntries(t, b, nil, count, 1, func() *Value { return v.Gather(components) }, func(_, k, r int) float64 { return x(0, components[k], r) })
		})
	}
}

func TestMatrixProductsMatchALoop(t *testing.T) {
	x, y := newIntegers(9), newIntegers(10)
	for _, sizes := range [][3]int{{1, 1, 1}, {2, 3, 2}, {5, 4, 9}, {3, 100, 11}, {6, 35, 50}} {
		rows, inner, columns := sizes[0], sizes[1], sizes[2]
		forEachLayout(t, func(t *testing.T, b *Batch) {
			left, right := newInput(b, nil, rows*inner, x), newInput(b, nil, inner*columns, y)
			assertEntries(t, b, nil, rows*columns, 1, func() *Value { return MatMul(left, right, inner) }, func(_, k, r int) float64 {
				return sumTerms(inner, func(j int) float64 { return x(0, k/columns*inner+j, r) * y(0, j*columns+k%columns, r) })
			})
		})
		forEachLayout(t, func(t *testing.T, b *Batch) {
			entries := make([]float64, inner*columns)
			for i := range entries {
				entries[i] = y(0, i, 0)
			}
			weights, transposed := newInput(b, nil, inner, x), NewMatrix(inner, columns, entries, func(row int) int { return row }, inner)
			assertEntries(t, b, nil, columns, 1, func() *Value { return weights.MulMatrix(transposed) }, func(_, k, r int) float64 {
				return sumTerms(inner, func(j int) float64 { return x(0, j, r) * entries[j+k*inner] })
			})
		})
	}
}

func TestIsAdditiveAcceptsOnlyLinearGains(t *testing.T) {
	b := NewBatch(Options{Replicates: 1})
	defer b.Close()
	c := b.Crowd(0, 3, 2)
	x, y := c.Var(2, b.Number(0)), c.Var(2, b.Number(1))
	for name, test := range map[string]struct {
		update   func(message *Value)
		expected bool
	}{
		"scaled sum":            {func(m *Value) { x.Add(m.Div(b.Round())) }, true},
		"function of the sum":   {func(m *Value) { x.Add(m); y.Set(x.Get().Exp()) }, true},
		"square":                {func(m *Value) { x.Add(m.Square()) }, false},
		"count":                 {func(m *Value) { x.Add(m.Plus(1)) }, false},
		"projection":            {func(m *Value) { x.Set(x.Get().Add(m).Max(b.Number(0))) }, false},
		"decay":                 {func(m *Value) { x.Set(x.Get().Times(0.5).Add(m)) }, false},
		"last message":          {func(m *Value) { x.Set(m) }, false},
		"sum of sums":           {func(m *Value) { x.Add(m); y.Add(x.Get()) }, false},
		"factor that is summed": {func(m *Value) { x.Add(m.Mul(y.Get())); y.Add(m) }, false},
	} {
		before := x.Get()
		if actual := c.IsAdditive(2, test.update); actual != test.expected || x.Get() != before {
			t.Errorf("%s: got %v, expected %v and the assignments undone", name, actual, test.expected)
		}
	}
}
