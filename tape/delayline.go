package tape

import (
	"slices"

	"example.com/settle.git/internal/kernel/jit"
)

// Delay returns, for each player, the sum of the values of message that are due in this round, or zero. A message
// is due after its own delay, an integer from 0 to maxDelay. It is recorded once for a batch, and holds
// maxDelay + 1 messages in memory.
func (c *Crowd) Delay(message, delay *Value, maxDelay int) *Value {
	b, length := c.batch, maxDelay+1
	if delay.IsLiteral(0) {
		return message
	}
	if delay.kind == literal && message.IsLiteral(1) {
		return delay.Less(b.round)
	} else if delay.kind == literal {
		length = int(delay.number)
	}
	// The messages wait in a ring, with a slot for each round.
	slotCount := b.Number(float64(length))
	now := b.round.Sub(b.round.Div(slotCount).Floor().Mul(slotCount))
	due := now
	if delay.kind != literal {
		due = now.Add(delay)
		due = Where(due.Less(slotCount), due, due.Sub(slotCount))
	}
	message = c.Broadcast(message, message.Size)
	ring := b.Var(length*message.countSlotLanes()/b.width, b.Number(0))
	ring.slotCount = length
	return b.appendValue(Value{kind: delayExchange, Shape: message.Shape, variability: dynamic, args: []*Value{message, now, due}, table: ring.start.data, from: length})
}

// countSlotLanes returns the memory that v takes in a ring.
func (v *Value) countSlotLanes() int { return roundUp(v.Size*v.stride(), jit.MaxLanes) }

// copySlots copies a ring whose messages may have had fewer components.
func (v *Var) copySlots(old *Var) {
	getSlots := func(ring *Var) [][]float64 {
		data := ring.start.data[:ring.start.Size*ring.start.stride()]
		return slices.Collect(slices.Chunk(data, len(data)/ring.slotCount))
	}
	slots := getSlots(v)
	for i, messages := range getSlots(old) {
		copy(slots[i], messages)
	}
}

// loadSlotOffsets returns the position of a slot in t's ring.
func (l *lowering) loadSlotOffsets(t, slot *task) jit.Value {
	index := l.load(slot, jit.At(0)).Max(jit.Constant(0)).Min(jit.Constant(float64(t.from - 1)))
	return index.MulAdd(jit.Constant(float64(t.countSlotLanes())), jit.Constant(0x1p52)).Xor(jit.Constant(0x1p52))
}

// locateCurrentSlots finds the round's slot in each ring of the stages, ahead of the loops that read it.
func (l *lowering) locateCurrentSlots(stages ...*stage) {
	for t := range iterateTasks(stages...) {
		if t.kind == delayExchange {
			t.currentSlot = l.StoreOffsets(l.loadSlotOffsets(t, t.inputs[1]))
		}
	}
}

func (l *lowering) recordDelayExchange(t *task) {
	const costPerComponent, componentsPerScatter = 24, 4
	message, now, due := t.inputs[0], t.inputs[1], t.inputs[2]
	locate := func(k jit.Position) jit.Address { return l.Offset(l.locateInArray(t.table, t.crowd), k, t.stride()) }
	locateSlot := func(slot *task, k jit.Position) jit.Address {
		if slot == now {
			return l.OffsetByLane(locate(k), t.currentSlot, 0)
		}
		return l.OffsetByLane(locate(k), l.StoreOffsets(l.loadSlotOffsets(t, slot)), 0)
	}
	// Reading back what was just added would stall, so a message without delay bypasses the ring.
	receive := func(current jit.Address, k jit.Position) (sent jit.Value) {
		received := l.Load(current, l.parts)
		if !l.fillsLanes(t) {
			received = l.Broadcast(current)
		}
		if sent = l.load(message, k); due != now {
			received = received.Add(sent.And(l.load(due, jit.At(0)).Equal(l.load(now, jit.At(0)))))
		}
		l.store(t, k, received)
		return sent
	}
	if due.variability == roundDependent || l.width == 1 && due.crowd == nil {
		l.forEachComponent(t, t.Size, costPerComponent, func(k jit.Position) {
			current := locateSlot(now, k)
			sent := receive(current, k)
			if due != now {
				later := locateSlot(due, k)
				l.Store(later, l.Load(later, l.parts).Add(sent), l.parts)
				sent = jit.Constant(0)
			}
			l.Store(current, sent, l.parts)
		})
		return
	}
	l.For(t.Size, componentsPerScatter, componentsPerScatter*costPerComponent*l.parts, func(first jit.Position, count int) {
		current, sent := locateSlot(now, first), make([]jit.Value, count)
		for i := range sent {
			sent[i] = receive(current.Plus(i*t.stride()), first.Plus(i))
		}
		l.ScatterAdd(locate(first), l.loadSlotOffsets(t, due), sent, t.stride(), l.laneCount)
		for i := range sent {
			l.Store(current.Plus(i*t.stride()), jit.Constant(0), l.parts)
		}
	})
}
