package jit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var specialValues = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, 2, 0x1p52, 5e-324, -5e-324, 1e-310, -1e-310, 1e-160, 1e-307, 1e308, -1e308,
	math.Inf(1), math.Inf(-1), math.NaN(),
}

func drawNumber(rng *rand.Rand) float64 {
	if rng.IntN(8) == 0 {
		return specialValues[rng.IntN(len(specialValues))]
	}
	return 4 * rng.NormFloat64()
}

const (
	bufferCount  = 16   // more than the registers for pointers
	bufferLength = 1024 // in lanes
	vectorStride = MaxLanes * MaxParts
	// farOffset, in lanes, is beyond the short displacements of every target.
	farOffset = 1<<13 + 3
)

// testMemory holds a random program's buffers. The payload of a NaN differs between targets, so only integers, which
// never derive from one, are compared as bits.
type testMemory struct {
	numbers  [bufferCount][]float64
	integers []float64
}

func newTestMemory(rng *rand.Rand) *testMemory {
	m := &testMemory{integers: make([]float64, 4*bufferLength)}
	for i := range m.numbers {
		m.numbers[i] = make([]float64, bufferLength)
		for k := range m.numbers[i] {
			m.numbers[i][k] = drawNumber(rng)
		}
	}
	m.numbers[0] = slices.Repeat(m.numbers[0], farOffset/bufferLength+2)
	return m
}

// A randomBlock records random instructions between two loop boundaries.
type randomBlock struct {
	*Builder
	rng            *rand.Rand
	memory         *testMemory
	usesExternals  bool // in place of temporaries, so that none shares memory
	partCount      int
	position       Position
	temporaries    []Address
	numbers, masks []Value
	integers       []Value
}

func (g *randomBlock) choose(values []Value) Value { return values[g.rng.IntN(len(values))] }

func (g *randomBlock) chooseAddress() Address {
	index := g.rng.IntN(bufferCount)
	address := g.Buffer(g.memory.numbers[index]).Plus(g.rng.IntN(8)*vectorStride + g.rng.IntN(4)/3*g.rng.IntN(9))
	if index == 0 {
		address = address.Plus(farOffset)
	}
	if g.rng.IntN(16) == 0 { // a negative displacement
		return g.Offset(address, g.Parameter(), bufferLength).Plus(-bufferLength)
	}
	return g.Offset(address, g.position, g.rng.IntN(2)*vectorStride)
}

func (g *randomBlock) recordNumber() Value {
	a, b, c := g.choose(g.numbers), g.choose(g.numbers), g.choose(g.numbers)
	binary := []func(Value, Value) Value{Value.Add, Value.Sub, Value.Mul, Value.Div, Value.Min, Value.Max}
	switch kind := g.rng.IntN(18); kind {
	case 6, 7:
		return a.MulAdd(b, c)
	case 8:
		return a.Sqrt()
	case 9:
		return a.Floor()
	case 10:
		return g.choose(g.masks).Blend(a, b)
	case 11:
		return a.SwapLanes(min(1<<g.rng.IntN(3), g.Lanes()/2))
	case 12:
		return g.Gather(g.chooseAddress(), g.choose(g.integers).And(Integer(127)))
	case 13:
		return g.Broadcast(g.chooseAddress())
	case 14:
		return Constant(drawNumber(g.rng))
	case 15:
		return g.Load(g.temporaries[g.rng.IntN(len(g.temporaries))], g.partCount)
	case 16, 17:
		return g.Load(g.chooseAddress(), g.partCount)
	default:
		return binary[kind](a, b)
	}
}

func (g *randomBlock) recordInteger() Value {
	a, b, x := g.choose(g.integers), g.choose(g.integers), g.choose(g.numbers)
	binary := []func(Value, Value) Value{Value.And, Value.Or, Value.Xor, Value.AddInt, Value.MulLow32, Value.MulInt}
	switch kind := g.rng.IntN(11); kind {
	case 6:
		return a.ShiftLeft(1 + g.rng.IntN(63))
	case 7:
		return a.ShiftRight(1 + g.rng.IntN(63))
	case 8:
		return g.ReadPosition(g.position).AddInt(g.choose(g.masks))
	case 9, 10:
		return x.Abs().LessEqual(Constant(math.Inf(1))).And(x) // zero in place of NaN
	default:
		return binary[kind](a, b)
	}
}

func (g *randomBlock) recordStore() {
	x := g.choose(g.numbers)
	switch g.rng.IntN(6) {
	case 0:
		g.StoreUniform(g.chooseAddress(), g.Broadcast(g.chooseAddress()).Mul(Constant(drawNumber(g.rng))))
	case 1:
		offsets := g.Materialize(g.choose(g.integers)).And(Integer(127))
		g.ScatterAdd(g.chooseAddress(), offsets, []Value{x, g.choose(g.numbers)}, g.rng.IntN(4), 1+g.rng.IntN(g.Lanes()))
	case 2:
		offsets := g.StoreOffsets(g.choose(g.integers).And(Integer(127)))
		g.Store(g.OffsetByLane(g.chooseAddress(), offsets, g.rng.IntN(g.Lanes())), x, g.partCount)
	case 3:
		g.Store(g.temporaries[g.rng.IntN(len(g.temporaries))], x, g.partCount)
	default:
		g.Store(g.chooseAddress(), x, g.partCount)
	}
}

// recordBlock stores its values only at its end, so they are all live at once.
func (g *randomBlock) recordBlock(length int) {
	g.numbers = []Value{g.Load(g.chooseAddress(), g.partCount), g.Load(g.chooseAddress(), g.partCount)}
	g.masks, g.integers = []Value{g.numbers[0].Less(g.numbers[1])}, []Value{Integer(g.rng.Uint64())}
	comparisons := []func(Value, Value) Value{Value.Less, Value.LessEqual, Value.Equal, Value.NotEqual}
	for range length {
		switch g.rng.IntN(10) {
		case 0:
			g.recordStore()
		case 1:
			g.masks = append(g.masks, comparisons[g.rng.IntN(len(comparisons))](g.choose(g.numbers), g.choose(g.numbers)))
		case 2, 3, 4:
			g.integers = append(g.integers, g.recordInteger())
		default:
			g.numbers = append(g.numbers, g.recordNumber())
		}
	}
	for _, x := range slices.Concat(g.masks, g.integers) {
		// The sum keeps the results of all blocks and iterations.
		sum := g.Buffer(g.memory.integers).Plus(g.rng.IntN(len(g.memory.integers)/vectorStride) * vectorStride)
		if g.rng.IntN(2) == 0 {
			g.Store(sum, g.Load(sum, g.partCount).AddInt(x), g.partCount)
		}
	}
	for _, x := range g.numbers {
		if g.rng.IntN(2) == 0 {
			g.Store(g.chooseAddress(), x, g.partCount)
		}
	}
}

func (g *randomBlock) addTemporary() {
	var address Address
	if g.usesExternals {
		address = g.Buffer(make([]float64, vectorStride))
	} else {
		address = g.Temporary(vectorStride)
	}
	g.Store(address, g.Load(g.chooseAddress(), g.partCount), g.partCount)
	g.temporaries = append(slices.Clone(g.temporaries[max(len(g.temporaries)-2, 0):]), address)
}

// recordLoops records blocks with loops between them. A loop works on a copy of g, whose temporaries end with it.
func (g randomBlock) recordLoops(depth int) (mask Value) {
	for range g.rng.IntN(depth + 1) {
		g.addTemporary()
		g.recordBlock(g.rng.IntN(30))
		if g.rng.IntN(2) == 0 {
			g.DoWhile(3, func() Value { return g.recordLoops(depth - 1) })
			continue
		}
		g.For(2+g.rng.IntN(2), 1, maxUnrolledCost, func(first Position, _ int) {
			inner := g
			inner.position = first
			inner.recordLoops(depth - 1)
		})
	}
	g.addTemporary()
	g.recordBlock(g.rng.IntN(100))
	return g.Load(g.chooseAddress(), 1).Less(Constant(-5))
}

func runRandomProgram(target *Target, seed uint64, usesExternals bool) (*Kernel, *testMemory) {
	rng := rand.New(rand.NewPCG(seed, 1))
	g := randomBlock{rng: rng, memory: newTestMemory(rng), usesExternals: usesExternals, partCount: 1 + rng.IntN(MaxParts)}
	kernel := Build(target, func(b *Builder, iteration Position) {
		g.Builder, g.position = b, iteration
		g.recordLoops(2)
	})
	kernel.SetParameter(1)
	kernel.Run(1, 2)
	return kernel, g.memory
}

func isSameNumber(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

// assertMatchesInterpreter compares a random program with the interpreter's result for vectors of the same length.
func assertMatchesInterpreter(t *testing.T, target *Target, seed uint64) *Kernel {
	t.Helper()
	_, expected := runRandomProgram(&Target{Lanes: target.Lanes, hasMulInt: true}, seed, true)
	kernel, actual := runRandomProgram(target, seed, false)
	if !slices.Equal(reinterpret[uint64](actual.integers), reinterpret[uint64](expected.integers)) {
		t.Fatalf("%s, seed %d: the integers differ", target.Name, seed)
	}
	for i, numbers := range actual.numbers {
		for k, x := range numbers {
			if !isSameNumber(x, expected.numbers[i][k]) {
				t.Fatalf("%s, seed %d: entry %d of buffer %d is %v, expected %v", target.Name, seed, k, i, x, expected.numbers[i][k])
			}
		}
	}
	return kernel
}

func TestRandomProgramsMatchTheInterpreter(t *testing.T) {
	for _, target := range ListEagerTargets() {
		isRecorded, spillLength := map[opcode]bool{opMulInt: !target.hasMulInt}, 0
		for seed := range uint64(40) {
			kernel := assertMatchesInterpreter(t, target, seed)
			for _, in := range kernel.program.instructions {
				isRecorded[in.op] = true
			}
			if kernel.code != nil {
				spillLength += kernel.code.spillLength
			}
		}
		for op := range opRemoved {
			if !isRecorded[op] {
				t.Errorf("%s: no program has opcode %d", target.Name, op)
			}
		}
		if target.newEncoder != nil && spillLength == 0 {
			t.Errorf("%s: no program was assembled with spills", target.Name)
		}
	}
}
