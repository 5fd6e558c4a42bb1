package stage

import (
	"math"

	"example.com/settle.git/certify"
	"example.com/settle.git/game"
	"example.com/settle.git/rundata"
	"example.com/settle.git/tape"
)

// blackBox queries a game that is known only by its replies, some of which may be missing.
type blackBox struct {
	noOpStage
	arena game.BlackBox
	// By group, the number of rounds in which each player received its payoff, and in which it received
	// the replies to all its queries.
	payoffCounts, completeCounts []*tape.Var
	received                     []*tape.Value // by group, 1 if every query of the round so far was answered
}

func newBlackBoxStage(state *State) Stage {
	arena := state.Capabilities.BlackBox
	if arena == nil {
		return nil
	}
	state.IsBlackBox = true
	s, zero := &blackBox{noOpStage: noOpStage{state}, arena: arena, received: make([]*tape.Value, len(state.Groups))}, state.Batch.Number(0)
	for _, set := range state.Arena.Sets() {
		s.payoffCounts, s.completeCounts = append(s.payoffCounts, set.Crowd.Var(1, zero)), append(s.completeCounts, set.Crowd.Var(1, zero))
	}
	return s
}

// AnswerQuery asks the arena. A player who probes needs both its replies.
func (s *blackBox) AnswerQuery(q *Query) bool {
	q.Replies = s.arena.QueryFeedback(q.Actions, q.Choices, s.AnyGroupReceivesGradient())
	for i, reply := range q.Replies {
		if q.Index == 0 {
			s.received[i] = reply.Received
			s.payoffCounts[i].Add(reply.Received)
		} else if s.GroupStates[i].Capabilities.Prober != nil {
			s.received[i] = s.received[i].Mul(reply.Received)
		}
	}
	return true
}

// FilterFeedbackArrivals treats a missing reply as lost feedback, with the frequency so far as its probability.
func (s *blackBox) FilterFeedbackArrivals() {
	for i, received := range s.received {
		o, frequency := &s.GroupStates[i].Outcome, s.completeCounts[i].Add(received).MaxScalar(1).Div(s.Batch.Round())
		o.Arrived, o.Reception = o.Arrived.Mul(received), o.Reception.Mul(frequency)
	}
}

// AdjustReplicateResult averages over the replies received, and removes the claims that they cannot support.
func (s *blackBox) AdjustReplicateResult(replicate *rundata.Replicate, lane int, metricNames []string) {
	hasIdlePlayer := false
	for i := range replicate.PayoffStats {
		stats, payoffCounts, receivedCount := &replicate.PayoffStats[i], s.payoffCounts[i].Array(), 0.0
		for p := range payoffCounts.Players {
			receivedCount += payoffCounts.At(p, 0, lane)
			hasIdlePlayer = hasIdlePlayer || s.completeCounts[i].Array().At(p, 0, lane) == 0 || !s.GroupStates[i].UsesFeedback
		}
		queryCount := float64(replicate.Rounds * payoffCounts.Players)
		stats.Payoff, stats.Regret = stats.Payoff*(queryCount/receivedCount), stats.Regret*(queryCount/receivedCount)
		if receivedCount < queryCount {
			stats.PayoffKind = game.Estimate
		}
		if !s.AnyGroupReceivesGradient() {
			stats.Regret, stats.RegretKind = math.Inf(1), game.UpperBound
		}
	}
	// No movement is no evidence of an equilibrium if some player cannot learn.
	_, maxLoss := s.Feedback.Loss.Rate.Range()
	if metricNames[0] == game.Movement && replicate.Trend.Status == certify.Converged && (hasIdlePlayer || maxLoss == 1) {
		replicate.Trend.Status = certify.Stalled
	}
}
