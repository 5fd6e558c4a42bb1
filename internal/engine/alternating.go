package engine

import (
	"slices"

	"example.com/settle.git/internal/engine/setup"
	"example.com/settle.git/internal/engine/stage"
	"example.com/settle.git/tape"
)

// turn is the part of an alternating round in which one player, or all of a nonatomic group, updates.
type turn struct {
	group int
	// isUpdating is 1 for the group's players who update, and 0 for the others. It is nil if all do.
	isUpdating *tape.Value
	// indexInGroup counts the earlier turns of the round that belong to the group.
	indexInGroup int
}

// countTurns returns the number of times in a round that a group sends and receives feedback.
func countTurns(s *setup.Setup, group int) int {
	if !s.Alternates || s.Traits.Nonatomic {
		return 1
	}
	return s.Groups[group].Players
}

// listTurns returns the turns of a round in the order of the players. A player who uses no feedback has none.
func (r *roundRecorder) listTurns() (turns []turn) {
	for i, g := range r.GroupStates {
		switch {
		case !g.UsesFeedback:
		case countTurns(r.Setup, i) == 1:
			turns = append(turns, turn{group: i})
		default:
			playerIndex := g.Set.Crowd.Table(1, func(player, _ int) float64 { return float64(player) })
			for player := range g.Players {
				turns = append(turns, turn{i, playerIndex.Equal(r.Batch.Number(float64(player))), player})
			}
		}
	}
	return turns
}

// selectUpdating records updated for the players of the turn, and other for the rest of its group.
func (t turn) selectUpdating(updated, other *tape.Value) *tape.Value {
	if t.isUpdating == nil {
		return updated
	}
	return tape.Where(t.isUpdating, updated, other)
}

// recordAlternatingUpdates records the channel and the learning of one player after another. The first
// learns from the round's first query. Each later one learns from a query of its own, in which the
// earlier players use their new strategies.
func (r *roundRecorder) recordAlternatingUpdates(first *stage.Query, lossRates []*tape.Value) {
	var arrived, reception *tape.Value
	q, strategies := first, slices.Clone(first.Strategies)
	for index, t := range r.listTurns() {
		g := r.GroupStates[t.group]
		if index > 0 {
			q = r.recordGameEvaluation(&stage.Query{Turn: index, Strategies: slices.Clone(strategies)})
			r.chargeConstraintPrices(q)
		}
		if t.indexInGroup == 0 {
			arrived, reception = g.Channel.ApplyLoss(lossRates[t.group])
		}
		r.recordOutcome(t.group, q)
		g.Outcome.Arrived, g.Outcome.Reception = t.selectUpdating(arrived, r.Batch.Number(0)), reception
		for _, s := range r.stages {
			s.AddObservations(q)
		}
		r.recordTurnProbe(t, q)
		r.delivery.recordGroupLearning(t, r.Feedback.Delay.IsEnabled())
		if g.Capabilities.BlockLearner == nil { // whose action is fixed until its next block starts
			strategies[t.group] = t.selectUpdating(r.recordAction(t.group, g.Learner.Decide()), strategies[t.group])
		}
	}
}

// recordTurnProbe records the second query of a turn, if its learner makes one. All others repeat their actions in q.
func (r *roundRecorder) recordTurnProbe(t turn, q *stage.Query) {
	g := r.GroupStates[t.group]
	if g.Capabilities.Prober == nil {
		return
	}
	probes := slices.Clone(q.Strategies)
	probes[t.group] = t.selectUpdating(recordProbeAction(g), probes[t.group])
	r.recordProbeSignals(&stage.Query{Index: 1, Turn: q.Turn, Strategies: probes}, []int{t.group})
}
