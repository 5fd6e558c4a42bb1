package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func forEachISA(t *testing.T, test func(t *testing.T, isa ISA)) {
	t.Helper()
	for isa := Plain; isa <= Best; isa++ {
		t.Run(isa.String(), func(t *testing.T) { test(t, isa) })
	}
}

func newRandomLanes(rng *rand.Rand, n int, draw func() float64) []float64 {
	values := make([]float64, RoundUpToBlocks(n))
	for i := range values {
		values[i] = draw()
		if i >= n && rng.IntN(2) == 0 {
			values[i] = math.NaN() // padding must not leak into results
		}
	}
	return values
}

func TestProductMatchesALoop(t *testing.T) {
	forEachISA(t, func(t *testing.T, isa ISA) {
		rng := rand.New(rand.NewPCG(7, 8))
		for trial := range 180 {
			p := Product{Rows: 1 + rng.IntN(14), Columns: 1 + trial/3, AStride: []int{1, Block, 3 * Block}[trial%3]}
			p.BStride = p.Columns + rng.IntN(3)
			p.A = newRandomLanes(rng, p.Rows*p.AStride, func() float64 { return max(rng.NormFloat64(), 0) })
			p.B = newRandomLanes(rng, RoundUpToBlocks(p.Rows*p.BStride+Block), rng.NormFloat64)
			p.Dst = slices.Repeat([]float64{math.NaN()}, RoundUpToBlocks(p.Columns*p.AStride))
			p.Run(isa)
			for at, actual := range p.Dst[:p.Columns*p.AStride] {
				expected := 0.0
				for j := range p.Rows {
					expected = math.FMA(p.A[j*p.AStride+at%p.AStride], p.B[j*p.BStride+at/p.AStride], expected)
				}
				if actual != expected {
					t.Fatalf("%d by %d in %d lanes: entry %d is %v, expected %v", p.Rows, p.Columns, p.AStride, at, actual, expected)
				}
			}
		}
	})
}

func TestSweepMatchesPlainGo(t *testing.T) {
	const n = 50
	rng, m := rand.New(rand.NewPCG(13, 14)), Sparse{RowOffsets: []int32{0}}
	for row := range n {
		m.RowOffsets = append(m.RowOffsets, m.RowOffsets[row]+int32(row%14))
	}
	for range m.RowOffsets[n] + SparseUnroll {
		m.Columns, m.Entries = append(m.Columns, rng.Int32N(n)), append(m.Entries, rng.NormFloat64())
	}
	base := newRandomLanes(rng, n, rng.NormFloat64)[:n]
	swept := func(isa ISA) []float64 {
		x := slices.Clone(base)
		(&Sweep{0.3, m, x, base, x, 0, 1}).Run(isa)
		(&Sweep{0.3, m, x, base, x, n - 1, -1}).Run(isa)
		return x
	}
	forEachISA(t, func(t *testing.T, isa ISA) {
		if actual, expected := swept(isa), swept(Plain); !slices.Equal(actual, expected) || slices.Equal(actual, base) {
			t.Errorf("%v, not %v", actual, expected)
		}
	})
}

// newRandomSampler has two players. Each list is partitioned uniformly, or into ranges of 1 to 3.
func newRandomSampler(lanes, width int, isUniform bool) *EpisodeSampler {
	const states, steps, maxSpanLength = 7, 6, 3
	rng := rand.New(rand.NewPCG(15, uint64(lanes)))
	spans := func(owners int, size func(owner int) int) (Spans, []int) {
		first := []int{0}
		for owner := range owners {
			first = append(first, first[owner]+size(owner))
		}
		return NewSpans(first), first
	}
	spanLength := func(int) int { return map[bool]int{true: maxSpanLength, false: 1 + rng.IntN(maxSpanLength)}[isUniform] }
	list := func() []float64 { // with invalid values beyond its end
		return append(newRandomLanes(rng, lanes*steps, rng.Float64)[:lanes*steps], slices.Repeat([]float64{math.NaN(), -1e9, 1e9, 1}, Block/4)...)
	}
	w := &EpisodeSampler{StateCount: states, Width: float64(width), Lanes: lanes, Steps: steps, StateBits: 3, CurrentStates: make([]float64, RoundUpToBlocks(lanes))}
	w.Scratch = make([]float64, EpisodeScratchRows*len(w.CurrentStates))
	w.StartDraws, w.TransitionDraws, w.NextStates = list(), list(), list()
	for lane := range w.CurrentStates {
		w.ReplicateOffsets = append(w.ReplicateOffsets, float64(lane%width))
	}
	var choices [2][]int
	for i := range choices {
		p := EpisodePlayer{Policy: newRandomLanes(rng, maxSpanLength*states*width, rng.Float64), Rows: maxSpanLength, Stride: states * width, Draws: list(), SampledChoices: list(), SampledRewards: list()}
		p.Rewards = newRandomLanes(rng, states*maxSpanLength*maxSpanLength, rng.Float64)
		p.Choices, choices[i] = spans(states, spanLength)
		w.Players = append(w.Players, p)
	}
	var outcomes, aliasOffsets []int
	w.Outcomes, outcomes = spans(states, func(s int) int { return (choices[0][s+1] - choices[0][s]) * (choices[1][s+1] - choices[1][s]) })
	w.Transitions, aliasOffsets = spans(outcomes[states], spanLength)
	for range aliasOffsets[len(aliasOffsets)-1] {
		w.AliasTable = append(w.AliasTable, NewAliasEntry(rng.Float64(), rng.IntN(states+1), rng.IntN(states+1), 3))
	}
	return w
}

func TestEpisodeSamplerMatchesPlainGo(t *testing.T) {
	forEachISA(t, func(t *testing.T, isa ISA) {
		for trial, size := range [][2]int{{1, 1}, {10, 1}, {37, 1}, {40, 1}, {48, 16}, {64, 32}} {
			var steps [2][]float64
			for k, isa := range []ISA{isa, Plain} {
				w := newRandomSampler(size[0], size[1], trial%2 == 1)
				w.Run(isa)
				n := w.Lanes * w.Steps
				steps[k] = slices.Concat(w.Players[0].SampledRewards[:n], w.Players[1].SampledRewards[:n], w.NextStates[:n], w.Players[0].SampledChoices[:n], w.Players[1].SampledChoices[:n])
			}
			if !slices.Equal(steps[0], steps[1]) {
				t.Errorf("%d lanes: %v, not %v", size[0], steps[0], steps[1])
			}
		}
	})
}

func TestDotAndAddScaledMatchALoop(t *testing.T) {
	rng := rand.New(rand.NewPCG(17, 18))
	for n := range 70 {
		a, b := newRandomLanes(rng, n, rng.NormFloat64)[:n], newRandomLanes(rng, n, rng.NormFloat64)
		sums, expected := slices.Clone(a), 0.0
		AddScaled(sums, 0.3, b)
		for i := range a {
			if expected += a[i] * b[i]; sums[i] != math.FMA(0.3, b[i], a[i]) {
				t.Fatalf("sum %d of %d is %v, expected %v", i, n, sums[i], math.FMA(0.3, b[i], a[i]))
			}
		}
		if actual := Dot(a, b); actual != computePlainDot(a, b) || !(math.Abs(actual-expected) < 1e-13) {
			t.Fatalf("%d terms: got %v, and %v in plain Go; expected %v", n, actual, computePlainDot(a, b), expected)
		}
	}
}
