package engine

import (
	"reflect"
	"slices"

	"example.com/settle.git/feedback"
	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// delayBuffers holds the messages in transit, by group and then by the group's turn in a round.
type delayBuffers [][]feedback.DelayBuffer

func newDelayBuffers(s *setup.Setup) (buffers delayBuffers) {
	for group := range s.Groups {
		buffers = append(buffers, make([]feedback.DelayBuffer, countTurns(s, group)))
	}
	return buffers
}

// hasQueue reports whether a round may leave messages that are due in a queue.
func (buffers delayBuffers) hasQueue() bool {
	return slices.ContainsFunc(buffers, func(turns []feedback.DelayBuffer) bool { return turns[0].HasQueue() })
}

// hasPending reports whether some queue still holds a message that is due in the current round.
func (buffers delayBuffers) hasPending() bool {
	for _, turns := range buffers {
		for i := range turns {
			if turns[i].HasPending() {
				return true
			}
		}
	}
	return false
}

// delivery passes outcomes to the learners, through a delay buffer if feedback is late.
type delivery struct {
	groups  []*stage.GroupState
	buffers delayBuffers
	// maySumSignals is false against a user's program, where a learner plays bit for bit as a live agent does.
	maySumSignals bool
	valueCount    int // that a replicate puts in a queue in each round
}

// recordGroupLearning records a learner's update: from this round's outcome or, if isDelayed, from one
// that is due.
func (d *delivery) recordGroupLearning(t turn, isDelayed bool) {
	switch g, buffer := d.groups[t.group], &d.buffers[t.group][t.indexInGroup]; {
	case !g.UsesFeedback:
	case !isDelayed:
		g.Learner.Learn(g.Decision.Memo, g.Outcome)
	case d.maySumSignals && canLearnFromSum(g):
		count, sum := g.Channel.SendAndReceiveSum(g.Outcome.Arrived, g.Outcome.Signal)
		outcome := g.Outcome
		if outcome.Arrived, outcome.Signal = count.Positive(), sum; mergesSignals(g) {
			outcome.Signal, outcome.SignalCount = sum.Mul(count.MaxScalar(1).Reciprocal()), count
		}
		g.Learner.Learn(nil, outcome)
	default:
		message := buildDelayedMessage(g)
		arrived, received := buffer.SendAndReceive(g.Channel, g.Outcome.Arrived, message)
		learnFromMessage(g, arrived, received)
		for _, field := range append(message, arrived) {
			if buffer.HasQueue() && t.indexInGroup == 0 { // each player sends in one turn only
				d.valueCount += g.Players * field.Size
			}
		}
	}
}

// canLearnFromSum reports whether one update from the sum of the signals that are due in a round equals an update
// from each, or the learner asks for it. The round then needs no queue, and stays one fused loop.
func canLearnFromSum(g *stage.GroupState) bool {
	message, crowd := buildDelayedMessage(g), g.Set.Crowd
	if len(message) != 1 || message[0] != g.Outcome.Signal || !g.Channel.CanSumMessages(message[0].Size) {
		return false
	}
	return mergesSignals(g) || crowd.IsAdditive(message[0].Size, func(signal *tape.Value) { learnFromMessage(g, crowd.Batch().Number(1), []*tape.Value{signal}) })
}

func mergesSignals(g *stage.GroupState) bool {
	return g.Capabilities.SignalMerger != nil && g.Capabilities.SignalMerger.MergesSignals()
}

// recordLearningFromBacklog records learning from one more of the messages that are due in a round.
func (d *delivery) recordLearningFromBacklog() {
	for i, g := range d.groups {
		for turnIndex := range d.buffers[i] {
			if buffer := &d.buffers[i][turnIndex]; buffer.HasQueue() {
				arrived, received := buffer.ReceiveNext(g.Channel)
				learnFromMessage(g, arrived, received)
			}
		}
	}
}

// buildDelayedMessage lists the values to delay: the fields of the group's outcome, and the memo of its decision.
func buildDelayedMessage(g *stage.GroupState) (message []*tape.Value) {
	for _, field := range listMessageFields(&g.Outcome) {
		message = append(message, *field)
	}
	return append(message, g.Decision.Memo...)
}

// learnFromMessage records learning from a message in the form that buildDelayedMessage gives.
func learnFromMessage(g *stage.GroupState, arrived *tape.Value, message []*tape.Value) {
	outcome := g.Outcome
	for _, field := range listMessageFields(&outcome) {
		*field, message = message[0], message[1:]
	}
	outcome.Arrived = arrived
	g.Learner.Learn(message, outcome)
}

// listMessageFields returns the fields of o that differ from one message to the next: those that are set,
// in the order of their declaration, and then Reception unless it is constant. The delay buffer handles
// Arrived itself. Reflection lets [learn.Outcome] gain a field with no change here.
func listMessageFields(o *learn.Outcome) (fields []**tape.Value) {
	for _, value := range reflect.ValueOf(o).Elem().Fields() {
		if field := value.Addr().Interface().(**tape.Value); *field != nil && field != &o.Arrived && field != &o.Reception {
			fields = append(fields, field)
		}
	}
	if !o.Reception.IsConstant() {
		fields = append(fields, &o.Reception)
	}
	return fields
}
