package tape

import (
	"example.com/settle.git/internal/memory"
)

// Var is state that persists between rounds.
type Var struct {
	start     *Value // as the round begins
	current   *Value
	slotCount int    // if it is the ring of a [Crowd.Delay]
	name      string // see [Var.Named]
}

// Var returns a variable with size components for each player, set to the current value of initial.
func (c *Crowd) Var(size int, initial *Value) *Var { return c.batch.newVar(c.Shape(size), initial) }

// Var returns a variable with size components that all players share.
func (b *Batch) Var(size int, initial *Value) *Var { return b.newVar(Shape{Size: size}, initial) }

func (b *Batch) newVar(s Shape, initial *Value) *Var {
	start := b.newLeaf(s, dynamic)
	switch {
	case initial.IsLiteral(0):
	case initial.kind == literal:
		fillFloats(start.data, initial.number)
	case initial.kind == stored && initial.Shape == s:
		copy(start.data, initial.data)
	default:
		b.runStoresOnce([]store{{start, initial.copyWithShape(s)}}, initial.variability)
	}
	v := &Var{start: start, current: start}
	b.vars = append(b.vars, v)
	return v
}

// Get returns the value last set in this recording, or else the one that the round begins with.
func (v *Var) Get() *Value { return v.current }

// Set records the variable's next value, and returns it.
func (v *Var) Set(next *Value) *Value {
	b := v.start.batch
	if next = next.broadcastTo(v.start.Shape); b.isAtPeriodEnd {
		next = ChooseByPeriod(next, v.current)
	}
	v.current, b.assignedVars = next, append(b.assignedVars, v)
	return v.current
}

// SetWhere is Set where the condition is not zero.
func (v *Var) SetWhere(condition, next *Value) *Value {
	return v.Set(Where(condition, next, v.current))
}

// Add records adding to the variable, and returns the sum.
func (v *Var) Add(increment *Value) *Value { return v.Set(v.current.Add(increment)) }

// Array returns the variable's own memory, to read between runs.
func (v *Var) Array() Array { return v.start.newArray(v.start.data) }

// Edit lets f change the variable between runs.
func (v *Var) Edit(f func(Array)) { f(v.Array()) }

// Fill sets each component to the same number for all players and replicates, between runs.
func (v *Var) Fill(components ...float64) {
	stride := v.start.stride()
	for k, x := range components {
		fillFloats(v.start.data[k*stride:][:stride], x)
	}
}

// CopyStateFrom copies the state of a batch that was recorded in the same way. A vector that has grown
// since keeps its initial value in the new components.
func (b *Batch) CopyStateFrom(old *Batch) {
	for i, v := range old.vars {
		if v.slotCount > 0 {
			b.vars[i].copySlots(v)
			continue
		}
		from := v.Array()
		b.vars[i].Edit(func(to Array) { copy(to.Data, from.Data[:from.Size*from.Stride]) })
	}
}

// Array computes a constant and returns it, to read.
func (v *Value) Array() Array {
	if v.variability != constant {
		panic("tape: Array of a value that changes")
	}
	v.batch.foldConstants([]*Value{v})
	return v.newArray(v.leafData())
}

// IsConstant reports whether v is the same in every round.
func (v *Value) IsConstant() bool { return v.variability == constant }

// IsAlwaysTrue reports whether a condition is known to hold for every player, component and round, and in every
// replicate of any batch.
func (v *Value) IsAlwaysTrue() bool {
	if !v.IsConstant() || v.isPerReplicate {
		return false
	}
	a := v.Array()
	for k := range a.Size {
		for p := range a.Players {
			if a.Data[a.DataIndex(p, k, 0)] == 0 {
				return false
			}
		}
	}
	return true
}

// leafData returns the data of a leaf.
func (v *Value) leafData() []float64 {
	if v.data == nil && v.kind == literal {
		v.data = memory.MakeFloats(v.bufferLength())
		fillFloats(v.data, v.number)
	}
	return v.data
}

func fillFloats(data []float64, x float64) {
	data[0] = x
	for filled := 1; filled < len(data); filled *= 2 {
		copy(data[filled:], data[:filled])
	}
}
