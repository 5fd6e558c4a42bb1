package tape

import (
	"math"

	"example.com/settle.git/internal/kernel/jit"
)

// Indices returns the constant vector 0, 1, … of the given size.
func (b *Batch) Indices(size int) *Value {
	if b.indices[size] == nil {
		b.indices[size] = b.newTable(Shape{Size: size}, func(_, k int) float64 { return float64(k) })
	}
	return b.indices[size]
}

// OneHot returns a vector that is 1 in component v and 0 in the others.
func (v *Value) OneHot(size int) *Value { return v.batch.Indices(size).Equal(v) }

// SampleIndex returns the index of one of v's components, which are probabilities, given a uniform draw. It
// never selects a zero probability, even if the probabilities sum to slightly less than 1.
func (v *Value) SampleIndex(draw *Value) *Value {
	if v.Size == 1 {
		return v.batch.Number(0)
	}
	s := joinShapes(v, draw)
	return v.batch.recordOp(Value{kind: indexSampling, Shape: Shape{s.crowd, 1}, args: []*Value{v.broadcastTo(s), draw}})
}

// Lookup returns table[v], for integer v. An index outside table is clamped to its range.
// The table is not copied, and must not change.
func (v *Value) Lookup(table []float64) *Value {
	return v.batch.appendValue(Value{kind: lookup, Shape: v.Shape, variability: v.nonTabulatedVariability(), args: []*Value{v}, table: table})
}

func (l *lowering) lookUpEntries(table []float64, index jit.Value) jit.Value {
	index = index.Max(jit.Constant(0)).Min(jit.Constant(float64(len(table) - 1))) // zero for NaN
	return l.Gather(l.Buffer(table), index.Floor().ToInteger())
}

// recordSampleIndex finds the last positive component before which the components sum to at most the draw.
func (l *lowering) recordSampleIndex(t *task) {
	const costPerComponent = 7
	zero := jit.Constant(0)
	cumulative, selected, index := l.newScratch(zero), l.newScratch(zero), l.newScratch(zero)
	l.For(t.inputs[0].Size, 1, costPerComponent*l.parts, func(k jit.Position, _ int) {
		probability := l.load(t.inputs[0], k)
		isCandidate := zero.Less(probability).And(cumulative.get().LessEqual(l.load(t.inputs[1], jit.At(0))))
		selected.set(isCandidate.Blend(index.get(), selected.get()))
		cumulative.set(cumulative.get().Add(probability))
		index.set(index.get().AddInt(jit.Integer(1)))
	})
	l.store(t, jit.At(0), selected.get().ToFloat())
}

// Gather returns the given components of a value that belongs to no crowd.
func (v *Value) Gather(components []int) *Value {
	if len(components) == 1 {
		return v.Slice(components[0], 1)
	}
	if v.Size == 1 {
		return v.Repeat(len(components))
	}
	indices, isIdentity := make([]float64, roundUp(len(components), jit.MaxLanes)), len(components) == v.Size
	for k, from := range components {
		indices[k], isIdentity = math.Float64frombits(uint64(from)), isIdentity && from == k
	}
	if isIdentity {
		return v
	}
	return v.batch.appendValue(Value{kind: gather, Size: len(components), variability: v.nonTabulatedVariability(), args: []*Value{v}, table: indices})
}

func (l *lowering) recordGather(t *task) {
	l.forEachComponent(t, t.Size, 2, func(k jit.Position) {
		source, stride := l.locateVector(t.inputs[0])
		indices := l.Offset(l.Buffer(t.table), k, 1)
		if l.isPacked {
			l.store(t, k, l.Gather(source, l.Load(indices, l.parts)))
			return
		}
		if component, ok := k.Constant(); ok {
			source = source.Plus(int(math.Float64bits(t.table[component])) * stride)
		} else {
			source = l.OffsetByLane(source, l.StoreOffsets(l.Broadcast(indices).MulLow32(jit.Integer(uint64(stride)))), 0)
		}
		l.store(t, k, l.Load(source, l.parts))
	})
}
