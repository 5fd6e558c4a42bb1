package tape

import (
	"math"

	"example.com/settle.git/internal/kernel/jit"
)

// MatMul returns the product of two matrices that belong to no crowd. All three are in row-major order. inner
// is the column count of a, and the row count of b.
func MatMul(a, b *Value, inner int) *Value {
	switch {
	case inner == 1 && (a.Size == 1 || b.Size == 1):
		return a.Mul(b)
	case a.Size == inner && b.Size == inner:
		return a.Dot(b)
	}
	size := a.Size / inner * (b.Size / inner)
	return a.batch.recordOp(Value{kind: matrixProduct, Size: size, args: []*Value{a, b}, from: inner})
}

// OuterProduct returns the product of each component of a with each of b, with those of a varying slowest.
// Neither belongs to a crowd.
func OuterProduct(a, b *Value) *Value { return MatMul(a, b, 1) }

// A contraction is count sums of inner products, which share their first factors. Terms are added in order,
// and rounded once each.
type contraction struct {
	count, inner int
	loadShared   func(k jit.Position) jit.Value
	loadOwn      func(i, k jit.Position) jit.Value
	storeSum     func(i jit.Position, sum jit.Value)
}

func (l *lowering) recordContraction(c contraction) {
	const accumulatorCount = 8 // two units, each with a latency of four
	blockSize := max(accumulatorCount/l.parts, 1)
	l.For(c.count, blockSize, c.inner*accumulatorCount, func(first jit.Position, count int) {
		sums := make([]scratch, count)
		for i := range sums {
			sums[i] = l.newScratch(jit.Constant(0))
		}
		l.For(c.inner, 1, count*l.parts, func(k jit.Position, _ int) {
			shared := c.loadShared(k)
			for i, sum := range sums {
				sum.set(shared.MulAdd(c.loadOwn(first.Plus(i), k), sum.get()))
			}
		})
		for i, sum := range sums {
			c.storeSum(first.Plus(i), sum.get())
		}
	})
}

// locateEntry returns the address of an entry of a row-major matrix.
func (l *lowering) locateEntry(t *task, columnCount int, row, column jit.Position) jit.Address {
	first, stride := l.locateVector(t)
	return l.Offset(l.Offset(first, row, columnCount*stride), column, stride)
}

func (l *lowering) recordMatMul(t *task) {
	a, b, inner := t.inputs[0], t.inputs[1], t.from
	rows, columns := a.Size/inner, b.Size/inner
	if l.width > 1 {
		l.For(rows, 1, columns*inner*l.parts, func(i jit.Position, _ int) {
			l.recordContraction(contraction{
				columns, inner,
				func(k jit.Position) jit.Value { return l.Load(l.locateEntry(a, inner, i, k), l.parts) },
				func(j, k jit.Position) jit.Value { return l.Load(l.locateEntry(b, columns, k, j), l.parts) },
				func(j jit.Position, sum jit.Value) { l.Store(l.locateEntry(t, columns, i, j), sum, l.parts) },
			})
		})
		return
	}
	// The last chunk of a row overruns into the next row, so it comes first.
	tail := (columns - 1) / l.countChunkLanes() * l.countChunkLanes()
	for _, span := range [][2]int{{tail, columns - tail}, {0, tail}} {
		l.forEachChunk(span[1], true, rows*inner, func(j jit.Position) {
			j = j.Plus(span[0])
			l.recordContraction(contraction{
				rows, inner,
				func(k jit.Position) jit.Value { return l.Load(l.locateEntry(b, columns, k, j), l.parts) },
				func(i, k jit.Position) jit.Value { return l.Broadcast(l.locateEntry(a, inner, i, k)) },
				func(i jit.Position, sum jit.Value) { l.Store(l.locateEntry(t, columns, i, j), sum, l.parts) },
			})
		})
	}
}

// Link is a weight with which player To counts the value of player From. Players count from the crowd's first.
type Link struct {
	From, To int32
	Weight   float64
}

// Limits of [Crowd.SumOverNeighbours], whose code has an instruction for each link, or for each pair of players.
const (
	MaxNeighbourLinks   = 1024
	MaxNeighbourPlayers = minTileSize
)

// SumOverNeighbours returns each player's weighted sum of v over its links, which are sorted by To and then by From.
// The crowd has at least two players.
func (c *Crowd) SumOverNeighbours(v *Value, links []Link) *Value {
	return c.batch.appendValue(Value{kind: neighbourSum, Shape: c.Shape(v.Size), variability: v.nonTabulatedVariability(), args: []*Value{c.Broadcast(v, v.Size)}, links: links})
}

func (l *lowering) recordNeighbourSum(t *task) {
	input, playerCount := t.inputs[0], t.crowd.playerCount
	locate := func(t *task, player, k jit.Position) jit.Address {
		l.player = player
		defer func() { l.player = jit.At(0) }()
		return l.locate(t, k)
	}
	if l.width > 1 {
		l.For(t.Size, 1, len(t.links)*l.parts, func(k jit.Position, _ int) {
			for to, links := 0, t.links; to < playerCount; to++ {
				sum := jit.Constant(0)
				for ; len(links) > 0 && int(links[0].To) == to; links = links[1:] {
					sum = l.Load(locate(input, jit.At(int(links[0].From)), k), l.parts).MulAdd(jit.Constant(links[0].Weight), sum)
				}
				l.Store(locate(t, jit.At(to), k), sum, l.parts)
			}
		})
		return
	}
	// The masks keep an infinite value from the players that have no link to it.
	stride := roundUp(playerCount, jit.MaxLanes)
	weights, masks := make([]float64, playerCount*stride), make([]float64, playerCount*stride)
	for _, link := range t.links {
		at := int(link.From)*stride + int(link.To)
		weights[at], masks[at] = link.Weight, math.Float64frombits(math.MaxUint64)
	}
	l.For(t.Size, 1, playerCount*playerCount, func(k jit.Position, _ int) {
		l.forEachChunk(playerCount, true, 2*playerCount, func(to jit.Position) {
			loadColumn := func(table []float64, from jit.Position) jit.Value {
				return l.Load(l.Offset(l.Offset(l.Buffer(table), from, stride), to, 1), l.parts)
			}
			l.recordContraction(contraction{
				1, playerCount,
				func(from jit.Position) jit.Value {
					return l.Broadcast(locate(input, from, k)).And(loadColumn(masks, from))
				},
				func(_, from jit.Position) jit.Value { return loadColumn(weights, from) },
				func(_ jit.Position, sum jit.Value) { l.Store(locate(t, to, k), sum, l.parts) },
			})
		})
	})
}
