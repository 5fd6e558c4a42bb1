package stage

import "example.com/settle.git/game"

// rollouts gives players who see only payoffs those of the round's own rollouts, instead of their means.
type rollouts struct {
	noOpStage
	sampler game.RolloutSampler
}

func newRolloutStage(state *State) Stage {
	sampler := state.Capabilities.RolloutSampler
	if sampler == nil || state.HasFullFeedback() || state.IsBlackBox || state.SamplesChoices() {
		return nil
	}
	return &rollouts{noOpStage{state}, sampler}
}

// FilterReplies replaces the payoffs.
func (s *rollouts) FilterReplies(q *Query) {
	for i, payoff := range s.sampler.SampleRolloutPayoffs(q.Actions) {
		q.Replies[i].Payoff = payoff
	}
}
