package feedback

import (
	"slices"

	"example.com/settle.git/tape"
)

// A calendarQueue keeps the messages that are due in each future round, so its memory grows with the messages in
// transit and not with the maximum delay. Checkpoints store its exported fields by name.
//
// Whether a message is sent, and whether it is a player's first in a round, is random. The loops therefore do
// not branch on either.
type calendarQueue struct {
	Buckets []bucket // by round, cyclically
	Sizes   []int    // of the fields

	pending     []pendingMessage // those of the current round's bucket that have yet to be delivered
	firstByLane []int            // the offset of the oldest of them
	sentLanes   []int32
	rows        [][]float64 // of the fields being read or written, by component
	spare       []bucket    // emptied ones, for reuse
}

// A bucket holds messages in the order of sending. Each is its lane, and then the components of its fields.
type bucket []float64

type pendingMessage struct{ lane, offset int }

func (calendar *calendarQueue) getBucket(round int) *bucket {
	return &calendar.Buckets[round%len(calendar.Buckets)]
}

// listRows returns the lanes of each component of fields.
func (calendar *calendarQueue) listRows(fields []tape.Array) [][]float64 {
	calendar.rows = calendar.rows[:0]
	for f := range fields {
		for k := range fields[f].Size {
			calendar.rows = append(calendar.rows, fields[f].Data[k*fields[f].Stride:])
		}
	}
	return calendar.rows
}

// extendBuckets makes room for bucketCount rounds from round on, for a [Delay.Formula] that exceeds its estimated maximum.
func (calendar *calendarQueue) extendBuckets(round, bucketCount int) {
	extended := make([]bucket, bucketCount)
	for offset := range calendar.Buckets {
		extended[(round+offset)%bucketCount] = *calendar.getBucket(round + offset)
	}
	calendar.Buckets = extended
}

// resizeFields pads the messages in transit with zeros, to the sizes of fields.
func (calendar *calendarQueue) resizeFields(g *GroupChannel, fields []*tape.Value) {
	if calendar.Buckets == nil {
		calendar.Buckets, calendar.Sizes = make([]bucket, g.Delay.MaxRounds()+1), make([]int, len(fields))
	}
	for i := range calendar.Buckets {
		var resized bucket
		for old := calendar.Buckets[i]; len(old) > 0; {
			resized, old = append(resized, old[0]), old[1:]
			for f, size := range calendar.Sizes {
				resized, old = append(append(resized, old[:size]...), make([]float64, fields[f].Size-size)...), old[size:]
			}
		}
		calendar.Buckets[i] = resized
	}
	for f, field := range fields {
		calendar.Sizes[f] = field.Size
	}
}

// enqueueMessages queues the round's messages, and then lists those that are due.
func (calendar *calendarQueue) enqueueMessages(round, replicates int, delays, sent tape.Array, fields []tape.Array) {
	now, rows := round%len(calendar.Buckets), calendar.listRows(fields)
	for _, lane := range calendar.listSentLanes(sent, replicates) {
		delay := int(delays.Data[lane])
		if delay >= len(calendar.Buckets) {
			calendar.extendBuckets(round, 2*delay)
			now = round % len(calendar.Buckets)
		}
		index := now + delay
		if index >= len(calendar.Buckets) {
			index -= len(calendar.Buckets)
		}
		b := &calendar.Buckets[index]
		offset := len(*b)
		if offset+1+len(rows) > cap(*b) {
			calendar.growBucket(b, 1+len(rows))
		}
		*b = (*b)[:offset+1+len(rows)]
		message := (*b)[offset:]
		message[0] = float64(lane)
		for k, row := range rows {
			message[1+k] = row[lane]
		}
	}
	pending, due := calendar.pending[:0], calendar.Buckets[now]
	for offset := 0; offset < len(due); offset += 1 + len(rows) {
		pending = append(pending, pendingMessage{int(due[offset]), offset + 1})
	}
	calendar.pending = pending
}

func (calendar *calendarQueue) growBucket(b *bucket, length int) {
	if last := len(calendar.spare) - 1; len(*b) == 0 && last >= 0 {
		*b, calendar.spare = calendar.spare[last], calendar.spare[:last]
	}
	*b = slices.Grow(*b, length)
}

func (calendar *calendarQueue) listSentLanes(sent tape.Array, replicates int) []int32 {
	if laneCount := sent.Players * sent.Width; len(calendar.sentLanes) < laneCount {
		calendar.sentLanes, calendar.firstByLane = make([]int32, laneCount), make([]int, laneCount)
	}
	lanes, count := calendar.sentLanes, 0
	for first := 0; first < sent.Players*sent.Width; first += sent.Width {
		for r, isSent := range sent.Data[first:][:replicates] {
			lanes[count] = int32(first + r)
			count += int(isSent)
		}
	}
	return lanes[:count]
}

// deliverMessages gives each player its oldest message of the round, and leaves the others pending.
func (calendar *calendarQueue) deliverMessages(round int, arrived tape.Array, fields []tape.Array) {
	clear(arrived.Data)
	b, pending, rows, firstByLane, keptCount := calendar.getBucket(round), calendar.pending, calendar.listRows(fields), calendar.firstByLane, 0
	for _, message := range slices.Backward(pending) {
		firstByLane[message.lane] = message.offset
	}
	due := *b
	for _, message := range pending {
		first := firstByLane[message.lane]
		arrived.Data[message.lane], pending[keptCount] = 1, message
		keptCount += min(message.offset-first, 1)
		for k, row := range rows {
			row[message.lane] = due[first+k]
		}
	}
	if calendar.pending = pending[:keptCount]; keptCount == 0 && len(due) > 0 {
		// A reused bucket may wait long for its round with few messages, so a large one is left to the collector.
		const maxSpareLength = 1 << 11
		if *b = nil; cap(due) <= maxSpareLength {
			calendar.spare = append(calendar.spare, due[:0])
		}
	}
}
