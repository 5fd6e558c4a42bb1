package tape

import (
	"fmt"

	"example.com/settle.git/internal/kernel/lanewise"
	"example.com/settle.git/internal/memory"
)

// Value is an immutable recorded quantity. Mutable state is a [Var].
type Value struct {
	Shape
	batch       *Batch
	id          int // greater than those of its arguments
	kind        kind
	variability variability
	// isPerReplicate says that a constant may differ from one replicate to the next.
	isPerReplicate bool
	op             lanewise.Op
	args           []*Value

	number float64   // of a literal
	data   []float64 // of a leaf
	from   int       // the first component of a slice, the inner size of a product, or the slots of a ring
	layout layout
	apply  func(float64) float64
	call   func(in []Array)
	table  []float64 // of a lookup, the indices of a gather as integer bits, or the ring of a delay
	matrix *Matrix
	links  []Link
	task   *task // while a program is being compiled
}

type kind uint8

const (
	literal kind = iota
	stored       // a table, a constant already computed, or a variable as the round begins
	roundNumber
	output // of a call, which is its argument
	elementwise
	periodic
	goFunction
	lookup
	overPlayers
	overTile // a part of overPlayers, for each tile
	overComponents
	slice
	concatenation
	projectionShift
	simplexShift
	indexSampling
	vectorMatrixProduct
	matrixProduct
	neighbourSum
	gather
	delayExchange
	call
)

// layout is how a crowd reads a shared vector.
type layout uint8

const (
	byComponent layout = iota
	keyTable           // a key for each player of a key block and each of the reader's components
	perKeyBlock        // a component for each key block
)

// variability is how often a value changes.
type variability uint8

const (
	constant       variability = iota
	roundDependent             // a single number that depends on the round alone
	dynamic
)

// A valueIdentity has no pointers and no padding, which makes it quick to hash.
type valueIdentity struct {
	crowdID, size int32
	operation     int32 // the kind and the op
	argIDs        [3]int32
	extra         uint64
}

func (b *Batch) appendValue(v Value) *Value {
	b.valueCount++
	v.batch, v.id = b, b.valueCount
	for _, arg := range v.args {
		v.isPerReplicate = v.isPerReplicate || arg.isPerReplicate
	}
	b.updateSignature(&v)
	return &v
}

// newLeaf returns a value with its own zeroed buffer.
func (b *Batch) newLeaf(s Shape, p variability) *Value {
	v := b.appendValue(Value{kind: stored, Shape: s, variability: p})
	v.data = memory.MakeFloats(v.bufferLength())
	return v
}

// internValue returns the value recorded earlier for the same operation and arguments, or else appends v.
func (b *Batch) internValue(v Value, extra uint64) *Value {
	key := valueIdentity{size: int32(v.Size), operation: int32(v.op)<<8 | int32(v.kind), extra: extra}
	if len(v.args) > len(key.argIDs) || v.apply != nil {
		return b.appendValue(v)
	}
	if v.crowd != nil {
		key.crowdID = int32(v.crowd.id)
	}
	for i, arg := range v.args {
		key.argIDs[i] = int32(arg.id)
	}
	existing := b.valuesByIdentity[key]
	if existing == nil {
		existing = b.appendValue(v)
		b.valuesByIdentity[key] = existing
	}
	return existing
}

// recordOp records an operation on other values.
func (b *Batch) recordOp(v Value) *Value {
	v.variability = combineVariability(v.args...)
	if v.variability == roundDependent && (v.kind != elementwise && v.kind != goFunction || v.Shape != scalar) {
		v.variability = dynamic
	}
	return b.internValue(v, uint64(v.from))
}

func combineVariability(args ...*Value) variability {
	maxVariability, isRoundOnly := constant, true
	for _, arg := range args {
		maxVariability = max(maxVariability, arg.variability)
		isRoundOnly = isRoundOnly && (arg.kind == literal || arg.variability == roundDependent)
	}
	if maxVariability == roundDependent && !isRoundOnly {
		return dynamic
	}
	return maxVariability
}

func joinShapes(args ...*Value) Shape {
	joint := scalar
	for _, arg := range args {
		if arg.crowd != nil && joint.crowd != nil && arg.crowd != joint.crowd {
			panic("tape: values of two crowds in one operation")
		}
		if arg.Size > 1 && joint.Size > 1 && arg.Size != joint.Size {
			panic(fmt.Sprintf("tape: vectors of %d and %d components in one operation", joint.Size, arg.Size))
		}
		if arg.crowd != nil {
			joint.crowd = arg.crowd
		}
		joint.Size = max(joint.Size, arg.Size)
	}
	return joint
}

func recordElementwise(op lanewise.Op, args ...*Value) *Value {
	numbers := make([]float64, 0, 3)
	for _, arg := range args {
		if arg.kind == literal {
			numbers = append(numbers, arg.number)
		}
	}
	b := args[0].batch
	if len(numbers) == len(args) {
		return b.Number(op.Evaluate(numbers...))
	}
	return b.recordOp(Value{kind: elementwise, op: op, Shape: joinShapes(args...), args: args})
}

// broadcastTo returns v broadcast over the axes of s that it lacks.
func (v *Value) broadcastTo(s Shape) *Value {
	if v.Shape == s {
		return v
	}
	return v.copyWithShape(s)
}

func (v *Value) copyWithShape(s Shape) *Value {
	if joinShapes(v, &Value{Shape: s}) != s {
		panic("tape: a value has more axes than its destination")
	}
	return v.batch.recordOp(Value{kind: elementwise, op: lanewise.Copy, Shape: s, args: []*Value{v}})
}

// blockLength aligns the components of a crowd's value, and is the minimum width of a batch of several replicates.
const blockLength = 16

func roundUp(n, powerOfTwo int) int { return (n + powerOfTwo - 1) &^ (powerOfTwo - 1) }

// stride is the distance from one component to the next.
func (v *Value) stride() int {
	if v.crowd != nil {
		return roundUp(v.crowd.playerCount*v.batch.width, blockLength)
	}
	return v.batch.width
}

// bufferLength includes padding for kernels that write a whole vector from the last lane. A multiple of the
// block length also makes Go's allocator align the buffer to cache lines.
func (v *Value) bufferLength() int { return roundUp(v.Size*v.stride(), blockLength) + blockLength }

// Batch returns the batch that v was recorded on.
func (v *Value) Batch() *Batch { return v.batch }

// IsLiteral reports whether v is known to be the number x for every player, replicate and round.
func (v *Value) IsLiteral(x float64) bool { return v.kind == literal && v.number == x }
