package stage

import (
	"math"

	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/rundata"
	"example.com/settle.git/tape"
)

// coupling adds the constraints of a Markov game to the feedback of the learners that ask for them.
type coupling struct {
	noOpStage
	arena            game.Coupled
	constraintArenas []game.ModelArena

	// The remaining fields belong to query, so that each call is recorded once for all the groups.
	query   *Query
	excess  *tape.Value
	replies [][]game.Reply // by constraint
	steps   [][]game.Steps
}

func newCouplingStage(state *State) Stage {
	s := &coupling{noOpStage: noOpStage{state}, arena: state.Capabilities.Coupled}
	if s.arena == nil {
		return nil
	}
	for k := range s.arena.DescribeCoupling().Names {
		s.constraintArenas = append(s.constraintArenas, s.arena.ConstraintArena(k))
	}
	return s
}

// ConfigureLearner tells a player of the constraints, and of what all need to take turns.
func (s *coupling) ConfigureLearner(group int, seat *learn.Seat, rule learn.Rule) learn.Rule {
	seat.Coupling = &learn.Coupling{
		Coupling: s.arena.DescribeCoupling(), Player: group, PlayerCount: len(s.Groups), Channel: s.Feedback, IsAnyoneNoisy: s.IsNoisy(),
		NewOwnModel: func() game.OwnModel { return s.arena.NewOwnModel(group) },
	}
	if !s.HasFullFeedback() {
		for _, g := range s.Groups {
			seat.Coupling.RoundsPerSweep = max(seat.Coupling.RoundsPerSweep, float64(g.ComponentCount())/float64(s.Capabilities.Episodic.TransitionCount()))
		}
	}
	return rule
}

// CompleteOutcome adds the constraints' values, charges a learner's own prices, or replaces the signal by its model.
func (s *coupling) CompleteOutcome(group int, q *Query) {
	g, needsModel := s.GroupStates[group], s.Rule(group).Needs().OwnModel
	switch {
	case needsModel && s.ReceivesGradient(group):
		rewards, rest := s.arena.RecordOwnModel(q.Strategies, group)
		g.Outcome.Signal, g.Outcome.Metric = g.Channel.AddNoise(rewards, rewards.Size, 0), rest
	case needsModel || g.Decision.Prices != nil:
		s.recordConstraints(q)
		signals := s.recordConstraintSignals(group)
		if g.Outcome.ConstraintExcess = s.excess; !s.ReceivesGradient(group) {
			g.Outcome.ConstraintExcess = tape.Concat(signals...)
		}
		for k := 0; k < len(signals) && !needsModel; k++ {
			g.Outcome.Signal = g.Outcome.Signal.Sub(signals[k].Mul(g.Decision.Prices.Slice(k, 1)))
		}
	}
}

// recordConstraints records the constraints' games at q. The parts that no group reads are not computed.
func (s *coupling) recordConstraints(q *Query) {
	if q == s.query {
		return
	}
	s.query, s.excess, s.replies, s.steps = q, s.arena.RecordCouplingExcess(q.Strategies), nil, nil
	for _, arena := range s.constraintArenas {
		if s.replies = append(s.replies, arena.Play(q.Strategies)); !s.HasFullFeedback() {
			s.steps = append(s.steps, arena.SampleEpisodes(q.Strategies))
		}
	}
}

// recordConstraintSignals records what each constraint's value would add to a group's signal, if it were a reward.
func (s *coupling) recordConstraintSignals(group int) (signals []*tape.Value) {
	values := s.GroupStates[group].Decision.Values
	for k, arena := range s.constraintArenas {
		switch {
		case !s.ReceivesGradient(group):
			signals = append(signals, s.steps[k][group].Reward)
		case values != nil: // the critic's values already include the later steps
			signals = append(signals, arena.ComputeActionValues(s.query.Strategies, group, s.Batch.Number(0)))
		default:
			signals = append(signals, s.replies[k][group].Gradient)
		}
	}
	return signals
}

// AdjustPayoffStats reports the regret as unknown, since it compares with policies that need not keep the constraints.
func (s *coupling) AdjustPayoffStats(stats *rundata.PayoffStats, _, _ int) {
	stats.Regret, stats.RegretKind = math.Inf(1), game.UpperBound
}
