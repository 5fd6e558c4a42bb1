package jit

// Position is an integer that may depend on the counter of a loop.
type Position struct {
	counter       slot // zeroSlot if it is constant
	scale, offset int
}

// At returns a constant position.
func At(offset int) Position { return Position{offset: offset} }

// Plus returns p + n.
func (p Position) Plus(n int) Position {
	p.offset += n
	return p
}

// Constant returns the value of p. ok is false if it depends on a loop.
func (p Position) Constant() (value int, ok bool) { return p.offset, p.counter == zeroSlot }

// Parameter returns the integer that [Kernel.SetParameter] sets.
func (b *Builder) Parameter() Position { return Position{counter: parameterSlot, scale: 1} }

// ReadPosition returns p as an integer in every lane. It is below 2³².
func (b *Builder) ReadPosition(p Position) Value {
	counter := b.Broadcast(Address{buffer: slotBuffer, offset: int(p.counter)})
	return counter.MulLow32(Integer(uint64(p.scale))).AddInt(Integer(uint64(p.offset)))
}

// Costs, in instructions, that decide how far a loop is unrolled.
const (
	// maxUnrolledCost keeps several unrolled loops within the processor's cache of decoded instructions.
	maxUnrolledCost = 320
	// minLoopCost hides the scalar instructions of an iteration.
	minLoopCost = 48
)

// For records body for consecutive ranges of step items, and then for the rest of count. cost is about the number of
// instructions that body records for a range. A short loop is unrolled, so that its values stay in registers.
func (b *Builder) For(count, step, cost int, body func(first Position, count int)) {
	unroll, done := max(minLoopCost/max(cost, 1), 1), 0
	if tripCount := count / step / unroll; tripCount > 1 && count/step*cost > maxUnrolledCost {
		b.recordLoop(zeroSlot, b.getIntegerSlot(tripCount), tripCount, func(counter slot) valueID {
			for i := range unroll {
				body(Position{counter, step * unroll, step * i}, step)
			}
			return 0
		})
		done = tripCount * unroll * step
	}
	for ; done < count; done += step {
		body(At(done), min(step, count-done))
	}
}

// DoWhile records body, which repeats while the mask that it returns holds in any lane, up to maxCount times.
func (b *Builder) DoWhile(maxCount int, body func() (mask Value)) {
	const usualCount = 4
	b.recordLoop(zeroSlot, b.getIntegerSlot(maxCount), usualCount, func(slot) valueID {
		mask := b.Materialize(body())
		union := mask.Part(0)
		for i := 1; i < mask.count; i++ {
			union = union.Or(mask.Part(i))
		}
		return union.parts[0]
	})
}

func (b *Builder) recordLoop(first, end slot, tripCount int, body func(counter slot) (mask valueID)) {
	counter := b.appendSlot(0)
	start := b.appendInstruction(instruction{op: opBeginLoop, operands: [4]int32{counter, first}})
	b.blockStart, b.tripCount = start, b.tripCount*tripCount
	mask := body(counter)
	b.blockStart = b.appendInstruction(instruction{op: opEndLoop, args: [3]valueID{mask}, operands: [4]int32{counter, end, start}})
	b.tripCount /= tripCount
}
