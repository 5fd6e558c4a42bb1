package feedback

import "example.com/settle.git/tape"

// DelayBuffer holds a crowd's messages in transit. A message is a list of fields, which arrive together.
//
// It persists across recordings. If a field has grown since a message was sent, the new components arrive
// as zero. The zero value is empty.
type DelayBuffer struct {
	calendar calendarQueue // unused if the messages wait on the tape, in [tape.Crowd.Delay]
}

// Limits on the numbers that wait on the tape, which has room for the longest delay of every message.
const (
	maxFixedRingSize  = 1 << 27
	maxSummedRingSize = 1 << 23
)

// SendAndReceive records sending this round's messages where sent is 1, and receiving at most one due message for
// each player. Where none is due, arrived is 0 and the fields hold finite values.
func (buffer *DelayBuffer) SendAndReceive(g *GroupChannel, sent *tape.Value, fields []*tape.Value) (arrived *tape.Value, delivered []*tape.Value) {
	b, entryCount := g.crowd.Batch(), g.crowd.PlayerCount()
	delay, isOnTime := g.recordDelay()
	inputs := []*tape.Value{sent.Mul(isOnTime)}
	for _, field := range fields {
		inputs, entryCount = append(inputs, g.crowd.Broadcast(field, field.Size)), entryCount+g.crowd.PlayerCount()*field.Size
	}
	if maxRounds := g.Delay.MaxRounds(); !g.Delay.IsRandom() && g.TurnCount*maxRounds*entryCount*b.Width() <= maxFixedRingSize {
		for i, input := range inputs {
			inputs[i] = g.crowd.Delay(input, delay, maxRounds)
		}
		return inputs[0], inputs[1:]
	}
	inputs[0] = g.crowd.Broadcast(inputs[0], 1)
	b.Remember(&buffer.calendar)
	buffer.calendar.resizeFields(g, inputs[1:])
	outputs := b.Apply(append([]*tape.Value{g.crowd.Broadcast(delay, 1)}, inputs...), listFieldShapes(inputs), func(round int, in, out []tape.Array) error {
		buffer.calendar.enqueueMessages(round, b.ReplicateCount(), in[0], in[1], in[2:])
		buffer.calendar.deliverMessages(round, out[0], out[1:])
		return nil
	})
	return outputs[0], outputs[1:]
}

// CanSumMessages reports whether [GroupChannel.SendAndReceiveSum] has room for signals of the given size. The
// answer does not depend on the batch.
func (g *GroupChannel) CanSumMessages(size int) bool {
	entryCount := g.totalPlayerCount * size
	return g.Delay.IsRandom() && g.Delay.Formula == nil &&
		g.TurnCount*(g.Delay.MaxRounds()+1)*entryCount*tape.MaxReplicatesPerBatch(g.totalPlayerCount, entryCount) <= maxSummedRingSize
}

// SendAndReceiveSum records sending a signal where sent is 1, and receiving the count and the sum of all that are due.
func (g *GroupChannel) SendAndReceiveSum(sent, signal *tape.Value) (count, sum *tape.Value) {
	delay, isOnTime := g.recordDelay()
	sent = sent.Mul(isOnTime)
	sums := g.crowd.Delay(tape.Concat(sent, tape.Where(sent, signal, sent.Batch().Number(0)).Repeat(signal.Size)), delay, g.Delay.MaxRounds())
	return sums.Slice(0, 1), sums.Slice(1, signal.Size)
}

// HasQueue reports whether the messages wait in a queue, from which a round may take several.
func (buffer *DelayBuffer) HasQueue() bool { return buffer.calendar.Buckets != nil }

// HasPending reports whether more messages are due in the current round, because a player had several.
func (buffer *DelayBuffer) HasPending() bool {
	return len(buffer.calendar.pending) > 0
}

// ReceiveNext records receiving one more of the messages that are due, for each player who has one.
func (buffer *DelayBuffer) ReceiveNext(g *GroupChannel) (arrived *tape.Value, delivered []*tape.Value) {
	shapes := []tape.Shape{g.crowd.Shape(1)}
	for _, size := range buffer.calendar.Sizes {
		shapes = append(shapes, g.crowd.Shape(size))
	}
	outputs := g.crowd.Batch().Apply(nil, shapes, func(round int, _, out []tape.Array) error {
		buffer.calendar.deliverMessages(round, out[0], out[1:])
		return nil
	})
	return outputs[0], outputs[1:]
}

func listFieldShapes(values []*tape.Value) []tape.Shape {
	shapes := make([]tape.Shape, len(values))
	for i, v := range values {
		shapes[i] = v.Shape
	}
	return shapes
}
