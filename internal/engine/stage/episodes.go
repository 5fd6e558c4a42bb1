package stage

import (
	"example.com/settle.git/game"
	"example.com/settle.git/internal/numeric/regretstats"
	"example.com/settle.git/learn"
	"example.com/settle.git/tape"
)

// episodes gives the players of a Markov game sampled steps or action values as their feedback.
type episodes struct {
	noOpStage
	arena game.Episodic
	model game.KnownModel // nil if the rewards and transitions are unknown

	steps           []game.Steps                 // of the round being recorded, if they are sampled
	certifiedPolicy *regretstats.CertifiedPolicy // if a learner's guarantee is for it
}

func newEpisodeStage(state *State) Stage {
	arena := state.Capabilities.Episodic
	if arena == nil {
		return nil
	}
	s := &episodes{noOpStage: noOpStage{state}, arena: arena, model: state.Capabilities.KnownModel}
	if state.Traits.Continuing {
		return &periods{episodes: s, arena: state.Capabilities.Continuing}
	}
	return s
}

// ConfigureLearner tells a player its discount and horizon.
func (s *episodes) ConfigureLearner(group int, seat *learn.Seat, rule learn.Rule) learn.Rule {
	seat.Discount, seat.Horizon = s.arena.DiscountAndHorizon(group)
	return rule
}

// Initialize refuses alternating updates from sampled episodes, which are drawn once a round.
func (s *episodes) Initialize() error {
	if s.Alternates && !s.HasFullFeedback() {
		return game.NewInputError("updates", "all the players learn from the same episodes; set updates to simultaneous, or feedback.kind to full")
	}
	return nil
}

// AfterFirstQuery records the round's episodes.
func (s *episodes) AfterFirstQuery(q *Query) {
	if !s.HasFullFeedback() {
		s.steps = s.arena.SampleEpisodes(q.Strategies)
	}
	for i := range q.Strategies {
		if s.model != nil && s.certifiedPolicy == nil && s.Rule(i).Needs().Replay {
			s.certifiedPolicy = regretstats.NewCertifiedPolicy(s.model, s.Arena.Sets(), q.Strategies)
		}
	}
}

// SelectSignal returns the rewards of the sampled steps, or the action values under a critic's values.
func (s *episodes) SelectSignal(group int, q *Query, reply *game.Reply) (signal *tape.Value) {
	g := s.GroupStates[group]
	switch {
	case q.Index > 0:
		return nil
	case !s.ReceivesGradient(group):
		steps := s.steps[group]
		signal, g.Outcome.Choice, g.Outcome.NextState = steps.Reward, steps.Choice, steps.Next
	case g.Decision.Values != nil:
		signal = s.model.ComputeActionValues(q.Strategies, group, g.Decision.Values)
	default:
		return nil
	}
	reply.Metric = nil // it belongs to the gradient
	return g.Channel.AddNoise(signal, signal.Size, 0)
}

// AddMetrics adds the gap of the certified policy, and the number of sampled steps.
func (s *episodes) AddMetrics(m *Measurement) {
	if s.certifiedPolicy != nil {
		m.Metrics = append(m.Metrics, game.Metric{Name: game.CCEGapMetric, Value: s.certifiedPolicy.Gap()})
	}
	if s.steps != nil {
		m.Metrics = append(m.Metrics, game.Metric{Name: game.TransitionsMetric, Value: s.Batch.Round().Times(float64(s.arena.TransitionCount()))})
	}
}
