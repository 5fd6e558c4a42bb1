package tape

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/settle.git/internal/kernel/jit"
)

// Random programs compute on small integers, whose sums and products are exact in any order and with any
// fusion. The tape must therefore equal the reference evaluator exactly, also after comparisons.
const (
	maxOperandMagnitude = 1 << 16
	modulus             = 61 // prime, so that a product of residues rarely collapses to zero
)

// A node is one operation, both recorded on the tape and defined for the reference evaluator.
type node struct {
	value        *Value
	crowd        *Crowd // nil if all players share the value
	size         int
	maxMagnitude float64
	evaluate     func(player, component int) float64
	results      []float64 // of the current round and replicate, by player and component
}

func (n *node) playerCount() int {
	if n.crowd == nil {
		return 1
	}
	return n.crowd.PlayerCount()
}

// at returns a result, broadcast over the axes that n lacks.
func (n *node) at(player, component int) float64 {
	return n.results[min(player, n.playerCount()-1)*n.size+min(component, n.size-1)]
}

func (n *node) computeResults() {
	n.results = n.results[:0]
	for p := range n.playerCount() {
		for k := range n.size {
			n.results = append(n.results, n.evaluate(p, k))
		}
	}
}

type testVariable struct {
	*Var
	start, next *node
	state       []float64
}

type randomProgram struct {
	rng       *rand.Rand
	batch     *Batch
	crowds    []*Crowd
	nodes     []*node // in dependency order
	variables []*testVariable
	round     int
}

func (g *randomProgram) addNode(value *Value, crowd *Crowd, size int, maxMagnitude float64, evaluate func(p, k int) float64) *node {
	n := &node{value: value, crowd: crowd, size: size, maxMagnitude: maxMagnitude, evaluate: evaluate}
	g.nodes = append(g.nodes, n)
	return n
}

// addModuloIfLarge returns n, or n reduced by the modulus if its magnitude may exceed limit.
func (g *randomProgram) addModuloIfLarge(n *node, limit float64) *node {
	if n.maxMagnitude <= limit {
		return n
	}
	quotient := n.value.Div(g.batch.Number(modulus)).Floor()
	return g.addNode(n.value.Sub(quotient.Times(modulus)).Plus(-modulus/2), n.crowd, n.size, modulus, func(p, k int) float64 {
		return float64((int64(n.at(p, k))%modulus+modulus)%modulus - modulus/2)
	})
}

// chooseNode returns a node that can be broadcast to the shape, with a preference for recent ones.
func (g *randomProgram) chooseNode(crowd *Crowd, size int) *node {
	for {
		n := g.nodes[max(g.rng.IntN(len(g.nodes)), g.rng.IntN(len(g.nodes)))]
		if (n.crowd == nil || n.crowd == crowd) && (n.size == 1 || n.size == size) && n.maxMagnitude <= maxOperandMagnitude {
			return n
		}
	}
}

// addElementwise adds an operation on operands that can be broadcast to the shape.
func (g *randomProgram) addElementwise(crowd *Crowd, size int) *node {
	a, b, c := g.chooseNode(crowd, size), g.chooseNode(crowd, size), g.chooseNode(crowd, size)
	u, v, w := a.value, b.value, c.value
	toFloat := map[bool]float64{true: 1}
	// The offset keeps integral results away from the steps of Floor, where the last bit would matter.
	quantize := func(x *Value) *Value { return x.Times(8).Plus(1 / math.Pi).Floor() }
	quantizeFloat := func(x float64) float64 { return math.Floor(8*x + 1/math.Pi) }
	sum, product := a.maxMagnitude+b.maxMagnitude+c.maxMagnitude, a.maxMagnitude*b.maxMagnitude
	operations := []struct {
		arity        int
		maxMagnitude float64
		record       func() *Value
		evaluate     func(x, y, z float64) float64
	}{
		{2, sum, func() *Value { return u.Add(v) }, func(x, y, _ float64) float64 { return x + y }},
		{2, sum, func() *Value { return u.Sub(v) }, func(x, y, _ float64) float64 { return x - y }},
		{2, product, func() *Value { return u.Mul(v) }, func(x, y, _ float64) float64 { return x * y }},
		{3, product + sum, func() *Value { return u.Mul(v).Add(w) }, func(x, y, z float64) float64 { return x*y + z }},
		{3, product + sum*sum, func() *Value { return u.Mul(v).Add(w.Mul(u)) }, func(x, y, z float64) float64 { return x*y + z*x }},
		{3, product*sum + sum, func() *Value { return u.Mul(v).Mul(w).Add(v) }, func(x, y, z float64) float64 { return x*y*z + y }},
		{2, sum, func() *Value { return u.Min(v) }, func(x, y, _ float64) float64 { return min(x, y) }},
		{3, sum, func() *Value { return u.Sub(v).Max(w) }, func(x, y, z float64) float64 { return max(x-y, z) }},
		{3, sum, func() *Value { return u.Clip(v.Min(w), v.Max(w)) }, func(x, y, z float64) float64 { return min(max(x, min(y, z)), max(y, z)) }},
		{2, 1, func() *Value { return u.Less(v) }, func(x, y, _ float64) float64 { return toFloat[x < y] }},
		{2, 1, func() *Value { return u.LessEqual(v) }, func(x, y, _ float64) float64 { return toFloat[x <= y] }},
		{2, 1, func() *Value { return u.Equal(v) }, func(x, y, _ float64) float64 { return toFloat[x == y] }},
		{3, sum, func() *Value { return Where(u.Positive(), v, w) }, func(x, y, z float64) float64 { return y*toFloat[x > 0] + z*toFloat[x <= 0] }},
		{1, sum, func() *Value { return u.Apply(math.Abs) }, func(x, _, _ float64) float64 { return math.Abs(x) }},
		{1, 8 * sum, func() *Value { return quantize(u.Abs().Sqrt()) }, func(x, _, _ float64) float64 { return quantizeFloat(math.Sqrt(math.Abs(x))) }},
		{1, 8 * sum, func() *Value { return quantize(u.Abs().Plus(1).Log()) }, func(x, _, _ float64) float64 { return quantizeFloat(math.Log1p(math.Abs(x))) }},
		{1, 9, func() *Value { return quantize(u.Abs().Times(-0.1).Exp()) }, func(x, _, _ float64) float64 { return quantizeFloat(math.Exp(-0.1 * math.Abs(x))) }},
	}
	operation := operations[g.rng.IntN(len(operations))]
	crowd, size = nil, 1
	for _, operand := range []*node{a, b, c}[:operation.arity] {
		if size = max(size, operand.size); operand.crowd != nil {
			crowd = operand.crowd
		}
	}
	// Where may return an operand, which has fewer axes than the node.
	return g.addNode(operation.record().Repeat(size), crowd, size, operation.maxMagnitude, func(p, k int) float64 {
		return operation.evaluate(a.at(p, k), b.at(p, k), c.at(p, k))
	})
}

// addReduction adds a sum or a maximum over the components of a, or over the players of crowd.
func (g *randomProgram) addReduction(crowd *Crowd, a *node) *node {
	isSum := g.rng.IntN(2) == 0
	reduce := func(count int, getItem func(i int) float64) float64 {
		result := getItem(0)
		for i := 1; i < count; i++ {
			if isSum {
				result += getItem(i)
			} else {
				result = max(result, getItem(i))
			}
		}
		return result
	}
	if g.rng.IntN(2) == 0 {
		record := map[bool]func() *Value{true: a.value.SumComponents, false: a.value.MaxComponent}[isSum]
		return g.addNode(record(), a.crowd, 1, a.maxMagnitude*float64(a.size), func(p, _ int) float64 {
			return reduce(a.size, func(k int) float64 { return a.at(p, k) })
		})
	}
	record := map[bool]func(*Value) *Value{true: crowd.SumOverPlayers, false: crowd.MaxOverPlayers}[isSum]
	return g.addNode(record(a.value), nil, a.size, a.maxMagnitude*float64(crowd.PlayerCount()), func(_, k int) float64 {
		return reduce(crowd.PlayerCount(), func(p int) float64 { return a.at(p, k) })
	})
}

// addRotation adds a cyclic shift of the components of a, by slices and their concatenation.
func (g *randomProgram) addRotation(a *node) *node {
	if a.size == 1 {
		return a
	}
	offset := 1 + g.rng.IntN(a.size-1)
	return g.addNode(Concat(a.value.Slice(offset, a.size-offset), a.value.Slice(0, offset)), a.crowd, a.size, a.maxMagnitude, func(p, k int) float64 {
		return a.at(p, (k+offset)%a.size)
	})
}

func (g *randomProgram) addVariable(crowd *Crowd, size int) {
	newVar := g.batch.Var
	if crowd != nil {
		newVar = crowd.Var
	}
	v := &testVariable{Var: newVar(size, g.batch.Number(0))}
	v.start = g.addNode(v.Get(), crowd, size, modulus, func(p, k int) float64 { return v.state[p*size+k] })
	g.variables = append(g.variables, v)
}

// newRandomProgram records operations on two crowds and on shared values, and assigns every variable.
func newRandomProgram(rng *rand.Rand, b *Batch, playerCounts [2]int, size int) *randomProgram {
	const operationCount = 30
	g := &randomProgram{rng: rng, batch: b, crowds: []*Crowd{b.Crowd(0, playerCounts[0], size), b.Crowd(playerCounts[0], playerCounts[1], size)}}
	for _, x := range []float64{0, 1, -3} {
		g.addNode(b.Number(x), nil, 1, 3, func(_, _ int) float64 { return x })
	}
	g.addNode(b.Round(), nil, 1, 1000, func(_, _ int) float64 { return float64(g.round) })
	getEntry := func(p, k int) float64 { return float64((7*p+3*k)%11 - 5) }
	g.addNode(g.crowds[0].Table(size, getEntry).Repeat(size), g.crowds[0], size, 5, getEntry)
	for _, crowd := range []*Crowd{nil, g.crowds[0], g.crowds[0], g.crowds[1]} {
		g.addVariable(crowd, 1)
		g.addVariable(crowd, size)
	}
	for range operationCount {
		crowd := g.crowds[rng.IntN(3)/2]
		var n *node
		switch rng.IntN(8) {
		case 0, 1:
			n = g.addReduction(crowd, g.chooseNode(crowd, size))
		case 2:
			n = g.addRotation(g.chooseNode(crowd, size))
		default:
			n = g.addElementwise(crowd, size)
		}
		g.addModuloIfLarge(n, maxOperandMagnitude)
	}
	for _, v := range g.variables {
		v.next = g.addModuloIfLarge(g.chooseNode(v.start.crowd, v.start.size), modulus)
		v.Set(v.next.value)
	}
	return g
}

// evaluateRounds runs the reference evaluator from the variables' state.
func (g *randomProgram) evaluateRounds(firstRound, count int) {
	for g.round = firstRound; g.round < firstRound+count; g.round++ {
		for _, n := range g.nodes {
			n.computeResults()
		}
		for _, v := range g.variables {
			for i := range v.state {
				v.state[i] = v.next.at(i/v.start.size, i%v.start.size)
			}
		}
	}
}

// assertMatchesReference runs the program from a random state, and compares one random replicate.
func (g *randomProgram) assertMatchesReference(t *testing.T) {
	t.Helper()
	replicate := g.rng.IntN(g.batch.ReplicateCount())
	readState := func(v *testVariable) []float64 { return slices.Concat(CopyRows([]Array{v.Array()}, replicate)...) }
	for _, v := range g.variables {
		v.Edit(func(a Array) {
			for i := range a.Data {
				a.Data[i] = float64(g.rng.IntN(modulus) - modulus/2)
			}
		})
		v.state = readState(v)
	}
	program := g.batch.Compile()
	for _, interval := range [][2]int{{1, 1}, {roundTableLength - 1, 4}} { // the second passes the end of the round table
		if err := program.Run(interval[0], interval[1]); err != nil {
			t.Fatal(err)
		}
		g.evaluateRounds(interval[0], interval[1])
		for i, v := range g.variables {
			if actual := readState(v); !slices.Equal(actual, v.state) {
				t.Fatalf("variable %d after round %d: got %v, expected %v", i, g.round-1, actual[:min(len(actual), 12)], v.state[:min(len(actual), 12)])
			}
		}
	}
}

func TestRandomProgramsMatchAReferenceEvaluator(t *testing.T) {
	for i, c := range []struct {
		playerCounts                           [2]int
		replicateCount, threadCount, seedCount int
	}{
		{[2]int{1, 1}, 1, 1, 120},
		{[2]int{1, 2}, 3, 1, 90},
		{[2]int{5, 1}, 1, 1, 120},
		{[2]int{16, 33}, 1, 2, 60},
		{[2]int{7, 3}, 40, 2, 60},
		{[2]int{600, 3}, 1, 1, 18},   // several tiles
		{[2]int{4100, 700}, 1, 3, 6}, // several threads
	} {
		for seed := range c.seedCount {
			target := targets[seed%len(targets)]
			t.Run(fmt.Sprintf("%+v/%v/%d", c, target.Name, seed), func(t *testing.T) {
				rng := rand.New(rand.NewPCG(uint64(i), uint64(seed)))
				b := NewBatch(Options{Replicates: c.replicateCount, Threads: c.threadCount})
				defer b.Close()
				b.target = target
				sizes := []int{2, 3, 5, 19}
				if c.playerCounts[0] > maxTileSize {
					sizes = sizes[:2] // bounds the time of the reference evaluator
				}
				newRandomProgram(rng, b, c.playerCounts, sizes[rng.IntN(len(sizes))]).assertMatchesReference(t)
			})
		}
	}
}

var targets = jit.ListEagerTargets()
