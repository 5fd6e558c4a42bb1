package cfr

import (
	"errors"
	"fmt"
	"math"

	"example.com/settle.git/feedback"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// DefaultExploration is the share of uniform play that Lanctot and others found best for outcome sampling.
const DefaultExploration = 0.6

// MCCFR is Monte Carlo CFR with outcome sampling (Lanctot, Waugh, Zinkevich and Bowling, 2009). The players take
// turns by round. In its turn a player explores, and then runs regret matching along its path, on the estimate
//
//	value of the path = (payoff - mean payoff so far) / (own sampling probability × reception)
//
// In the other rounds it plays its strategy and learns nothing, so that the others learn against that strategy.
type MCCFR struct {
	// Explore is the share of uniform play at each infoset. The default is [DefaultExploration].
	Explore learn.Schedule
}

// Name implements [learn.Rule].
func (MCCFR) Name() string { return "mccfr" }

// Needs implements [learn.Rule].
func (MCCFR) Needs() learn.Needs { return learn.Needs{Feedback: feedback.Payoff, Tree: true} }

// Start implements [learn.Rule].
func (r MCCFR) Start(seat learn.Seat) (learn.Learner, error) {
	if err := r.Explore.Validate(); err != nil {
		return nil, fmt.Errorf("explore: %w", err)
	}
	if r.Explore.Initial > 1 {
		return nil, errors.New("explore: must be at most 1")
	}
	l, err := newEpisodeLearner(seat)
	if err != nil {
		return nil, err
	}
	b, turn, turnCount := l.batch, seat.Tree.Turn, seat.Tree.TurnCount
	share := b.Number(DefaultExploration)
	if r.Explore.IsSet() {
		share = r.Explore.CurrentValue(seat).Clip(b.Number(0), b.Number(1))
	}
	l.recordDecision = func() learn.Decision { // the turn is computed in the call, so that a round needs no kernel
		outputs := b.Apply([]*tape.Value{share}, []tape.Shape{{Size: len(l.start)}, {Size: 1}, {Size: 1}}, func(round int, in, out []tape.Array) error {
			l.updateAction(round, out[0].Data)
			if out[1].Data[0], out[2].Data[0] = 0, 0; (round-1)%turnCount == turn {
				out[1].Data[0], out[2].Data[0] = in[0].Data[0], 1
			}
			return nil
		})
		return learn.Decision{Action: outputs[0], Exploration: outputs[1], Memo: outputs[2:]}
	}
	state := &sampledRegrets{Regrets: make([]float64, len(l.start))}
	b.Remember(state)
	l.updatePath = func(path []int32, m *message) { state.updatePath(l, path, m) }
	return mccfrLearner{l}, nil
}

type mccfrLearner struct{ *episodeLearner }

// Learn ignores an episode that was played in another player's turn.
func (l mccfrLearner) Learn(memo []*tape.Value, o learn.Outcome) { l.queueMessage(o, memo[0]) }

// sampledRegrets is stored in checkpoints.
type sampledRegrets struct {
	Regrets []float64
	// MeanPayoff is a baseline, which makes the variance of the estimates independent of a constant in the payoffs.
	MeanPayoff, EpisodeCount float64
}

func (s *sampledRegrets) updatePath(l *episodeLearner, path []int32, m *message) {
	const minProbability = 1e-150 // keeps the regrets finite on a path of hundreds of steps
	advantage := m.Payoff - s.MeanPayoff
	s.EpisodeCount++
	if s.MeanPayoff += advantage / s.EpisodeCount; s.EpisodeCount == 1 {
		return // there was no baseline
	}
	value := advantage / max(m.Probability*m.Reception, minProbability)
	for _, taken := range path {
		step := &l.steps[taken]
		s.Regrets[taken] += value
		value *= l.Probabilities[taken]
		regrets := s.Regrets[step.first:step.end]
		strategy, total := l.Probabilities[step.first:][:len(regrets)], 0.0
		for k := range regrets {
			regrets[k] -= value
			strategy[k] = regrets[k] + math.Abs(regrets[k]) // twice the positive part, with no branch
			total += strategy[k]
		}
		if total == 0 {
			copy(strategy, l.start[step.first:])
			continue
		}
		for k, scale := 0, 1/total; k < len(strategy); k++ {
			strategy[k] *= scale
		}
	}
}
